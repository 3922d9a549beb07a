// Generated from the Rust sources; scripts/update-headers rewrites it.
#ifndef HALYARD_HALYARD_HALYARD_H_
#define HALYARD_HALYARD_HALYARD_H_

#include "iree/hal/api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct halyard_argument_info_t halyard_argument_info_t;
typedef struct halyard_binding_info_t halyard_binding_info_t;
typedef struct halyard_cache_counts_t halyard_cache_counts_t;
typedef struct halyard_entry_point_info_t halyard_entry_point_info_t;
typedef struct halyard_function_info_t halyard_function_info_t;
typedef struct halyard_graph_t halyard_graph_t;
typedef struct halyard_image_t halyard_image_t;
typedef struct halyard_kernel_t halyard_kernel_t;
typedef struct halyard_model_t halyard_model_t;
typedef struct halyard_msl_request_t halyard_msl_request_t;
typedef struct halyard_msl_resource_t halyard_msl_resource_t;
typedef struct halyard_msl_t halyard_msl_t;
typedef struct halyard_options_t halyard_options_t;
typedef struct halyard_parameters_t halyard_parameters_t;
typedef struct halyard_place_t halyard_place_t;
typedef struct halyard_program_t halyard_program_t;
typedef struct halyard_sampler_t halyard_sampler_t;
typedef struct halyard_specialization_info_t halyard_specialization_info_t;
typedef struct halyard_spirv_builder_t halyard_spirv_builder_t;
typedef struct halyard_spirv_kernel_t halyard_spirv_kernel_t;
typedef struct halyard_stream_t halyard_stream_t;
typedef struct halyard_supplied_value_info_t halyard_supplied_value_info_t;
typedef struct halyard_value_info_t halyard_value_info_t;
typedef struct halyard_value_t halyard_value_t;
typedef struct halyard_webgpu_host_t halyard_webgpu_host_t;
typedef struct iree_hal_builtin_executable_t iree_hal_builtin_executable_t;
typedef struct iree_hal_webgpu_device_options_t iree_hal_webgpu_device_options_t;
typedef struct iree_hal_webgpu_driver_options_t iree_hal_webgpu_driver_options_t;
typedef struct iree_hal_webgpu_entry_point_t iree_hal_webgpu_entry_point_t;
typedef struct iree_hal_webgpu_set_binding_info_t iree_hal_webgpu_set_binding_info_t;
typedef struct iree_hal_webgpu_staging_buffer_t iree_hal_webgpu_staging_buffer_t;

enum halyard_spirv_builder_flag_bits_t {
// Each kernel's entry point must be `main`, and its arguments all buffers.
  HALYARD_SPIRV_BUILDER_WEBGPU = 1,
};

enum halyard_spirv_kernel_flag_bits_t {
// The scalars are in a uniform buffer, bound after the others, instead of push constants.
  HALYARD_SPIRV_KERNEL_SCALARS_IN_UNIFORM = 1,
};

typedef enum halyard_cache_kind_e {
  HALYARD_CACHE_KIND_VERDICT = 0,
  HALYARD_CACHE_KIND_TRANSLATION = 1,
  HALYARD_CACHE_KIND_CLSPV = 2,
  HALYARD_CACHE_KIND_PIPELINE = 3,
} halyard_cache_kind_t;

enum iree_hal_webgpu_device_flag_bits_t {
  IREE_HAL_WEBGPU_DEVICE_RESERVED = 0,
};

typedef enum iree_hal_webgpu_driver_backend_e {
  IREE_HAL_WEBGPU_DRIVER_BACKEND_ANY = 0,
  IREE_HAL_WEBGPU_DRIVER_BACKEND_D3D12 = 1,
  IREE_HAL_WEBGPU_DRIVER_BACKEND_METAL = 2,
  IREE_HAL_WEBGPU_DRIVER_BACKEND_VULKAN = 3,
} iree_hal_webgpu_driver_backend_t;

typedef enum iree_hal_webgpu_driver_log_level_e {
  IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_OFF = 0,
  IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_ERROR = 1,
  IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_WARNING = 2,
  IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_INFO = 3,
  IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_DEBUG = 4,
  IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_TRACE = 5,
} iree_hal_webgpu_driver_log_level_t;

enum halyard_addressing_e {
  HALYARD_ADDRESSING_CLAMP_TO_EDGE = 0,
// Zero, but for an alpha of 1 where the format has none.
  HALYARD_ADDRESSING_CLAMP_TO_BORDER = 1,
  HALYARD_ADDRESSING_REPEAT = 2,
  HALYARD_ADDRESSING_MIRRORED_REPEAT = 3,
};

enum halyard_sampler_flag_bits_t {
// Blends neighbouring texels, rather than taking the nearest.
  HALYARD_SAMPLER_LINEAR = 1,
// Coordinates count texels, rather than running from 0 to 1.
  HALYARD_SAMPLER_UNNORMALIZED = 2,
};

typedef enum halyard_value_kind_e {
  HALYARD_VALUE_TENSOR = 0,
  HALYARD_VALUE_INTEGER = 1,
  HALYARD_VALUE_REAL = 2,
} halyard_value_kind_t;

enum halyard_msl_stage_bits_t {
  HALYARD_MSL_STAGE_VERTEX = 1,
  HALYARD_MSL_STAGE_FRAGMENT = 2,
  HALYARD_MSL_STAGE_COMPUTE = 4,
};

// A layout takes the kinds up to EXTERNAL_TEXTURE. The others appear only in results.
enum halyard_msl_resource_kind_e {
  HALYARD_MSL_UNIFORM_BUFFER = 0,
  HALYARD_MSL_STORAGE_BUFFER = 1,
  HALYARD_MSL_SAMPLER = 2,
  HALYARD_MSL_TEXTURE = 3,
  HALYARD_MSL_STORAGE_TEXTURE = 4,
  HALYARD_MSL_EXTERNAL_TEXTURE = 5,
  HALYARD_MSL_VERTEX_BUFFER = 6,
  HALYARD_MSL_IMMEDIATES = 7,
  HALYARD_MSL_BUFFER_LENGTHS = 8,
};

// MTLMathMode's values.
enum halyard_msl_math_mode_e {
  HALYARD_MSL_MATH_SAFE = 0,
  HALYARD_MSL_MATH_FAST = 2,
};

enum halyard_msl_setting_e {
// Switches, 1 by default. With RENAME_SYMBOLS at 0, only what MSL reserves is renamed.
  HALYARD_MSL_RENAME_SYMBOLS = 0,
  HALYARD_MSL_ROBUSTNESS = 1,
  HALYARD_MSL_ZERO_WORKGROUP_MEMORY = 2,
  HALYARD_MSL_GUARD_DIVISION = 3,
// Switches, 0 by default.
  HALYARD_MSL_STRICT_MATH = 4,
  HALYARD_MSL_VERTEX_PULLING = 5,
  HALYARD_MSL_POINT_SIZE = 6,
// The samples that a fragment may cover; all by default.
  HALYARD_MSL_SAMPLE_MASK = 7,
// The buffer index of the table of lengths; 30 by default.
  HALYARD_MSL_LENGTHS_INDEX = 8,
// Limits; by default 1024, and 32768 bytes of memory.
  HALYARD_MSL_MAX_WORKGROUP_SIZE_X = 9,
  HALYARD_MSL_MAX_WORKGROUP_SIZE_Y = 10,
  HALYARD_MSL_MAX_WORKGROUP_SIZE_Z = 11,
  HALYARD_MSL_MAX_WORKGROUP_INVOCATIONS = 12,
  HALYARD_MSL_MAX_WORKGROUP_MEMORY = 13,
// To require full subgroups, the device's largest subgroup size; 0 by default.
  HALYARD_MSL_FULL_SUBGROUP_SIZE = 14,
};

typedef enum halyard_binding_kind_e {
  HALYARD_BINDING_STORAGE_BUFFER = 0,
  HALYARD_BINDING_UNIFORM_BUFFER = 1,
  HALYARD_BINDING_SAMPLED_IMAGE = 2,
  HALYARD_BINDING_COMBINED_IMAGE = 3,
  HALYARD_BINDING_STORAGE_IMAGE = 4,
  HALYARD_BINDING_SAMPLER = 5,
  HALYARD_BINDING_UNIFORM_TEXELS = 6,
  HALYARD_BINDING_STORAGE_TEXELS = 7,
} halyard_binding_kind_t;

typedef enum halyard_argument_kind_e {
// The compiler removed it and did not say what it was.
  HALYARD_ARGUMENT_UNKNOWN = 0,
  HALYARD_ARGUMENT_BUFFER = 1,
// A scalar, a vector or a struct.
  HALYARD_ARGUMENT_VALUE = 2,
// A size of workgroup memory.
  HALYARD_ARGUMENT_LOCAL = 3,
  HALYARD_ARGUMENT_IMAGE = 4,
  HALYARD_ARGUMENT_SAMPLER = 5,
  HALYARD_ARGUMENT_TEXELS = 6,
} halyard_argument_kind_t;

typedef enum halyard_place_kind_e {
// The compiler found it unused.
  HALYARD_PLACE_NONE = 0,
// Bound at `set` and `binding`.
  HALYARD_PLACE_BINDING = 1,
// At `offset` in the push constants.
  HALYARD_PLACE_PUSH_CONSTANTS = 2,
// At `offset` in a buffer that the runtime binds at `set` and `binding`.
  HALYARD_PLACE_BLOCK = 3,
// The specialisation constant `index`, once divided by `unit`.
  HALYARD_PLACE_SPECIALIZATION = 4,
// At `index` in the table of buffer addresses.
  HALYARD_PLACE_ADDRESS_TABLE = 5,
} halyard_place_kind_t;

typedef enum halyard_supplied_kind_e {
// These seven are 32-bit numbers of the launch, for the axis `index`.
  HALYARD_SUPPLIED_LOCAL_SIZE = 0,
  HALYARD_SUPPLIED_ENQUEUED_LOCAL_SIZE = 1,
  HALYARD_SUPPLIED_GLOBAL_OFFSET = 2,
  HALYARD_SUPPLIED_GLOBAL_SIZE = 3,
  HALYARD_SUPPLIED_WORKGROUP_COUNT = 4,
  HALYARD_SUPPLIED_REGION_OFFSET = 5,
  HALYARD_SUPPLIED_REGION_GROUP_OFFSET = 6,
  HALYARD_SUPPLIED_WORK_DIMENSIONS = 7,
  HALYARD_SUPPLIED_SUBGROUP_SIZE = 8,
// TVM's packGridDimX.
  HALYARD_SUPPLIED_LAST_GROUP_X = 9,
// These two are buffers that start as `data`.
  HALYARD_SUPPLIED_CONSTANT_DATA = 10,
  HALYARD_SUPPLIED_PROGRAM_VARIABLES = 11,
// A literal sampler, described by `sampler_mask`.
  HALYARD_SUPPLIED_SAMPLER = 12,
// These three are OpenCL's numbers for the argument at position `index`.
  HALYARD_SUPPLIED_CHANNEL_ORDER = 13,
  HALYARD_SUPPLIED_CHANNEL_TYPE = 14,
  HALYARD_SUPPLIED_SAMPLER_MASK = 15,
  HALYARD_SUPPLIED_PRINT_BUFFER = 16,
} halyard_supplied_kind_t;

#include "halyard/detail/webgpu.h"

// Replaces a kernel's code. `out_code` starts as `code`; what it is set to must last until
// halyard_spirv_builder_add_kernel returns, and is copied.
typedef iree_status_t (*halyard_spirv_post_processor_t)(void *user_data,
                                                        iree_string_view_t name,
                                                        iree_const_byte_span_t code,
                                                        iree_const_byte_span_t *out_code);

// A kernel and its function info. Start from zeros.
struct halyard_spirv_kernel_t {
  iree_string_view_t name;
  iree_const_byte_span_t code;
  // TVM's names: "handle" for each buffer, then "int32", "float32" and so on for each scalar.
  iree_host_size_t argument_count;
  const iree_string_view_t *argument_types;
  // Such as "blockIdx.x" and "threadIdx.x".
  iree_host_size_t launch_tag_count;
  const iree_string_view_t *launch_tags;
  // What the code was generated from. It is dumped, and not kept.
  iree_string_view_t source;
  // halyard_spirv_kernel_flag_bits_t.
  uint32_t flags;
  uint64_t reserved[4];
};

// Gives the bytes stored under `name`, in memory from `allocator`, which the library frees. For a
// miss, leave `*out_data` empty. A failure counts as a miss.
typedef iree_status_t (*halyard_cache_load_fn_t)(void *user_data,
                                                 const char *name,
                                                 iree_allocator_t allocator,
                                                 iree_byte_span_t *out_data);

// Keeps a copy of `data` under `name`, which is safe as a file name. A failure is only logged.
typedef iree_status_t (*halyard_cache_store_fn_t)(void *user_data,
                                                  const char *name,
                                                  iree_const_byte_span_t data);

struct halyard_cache_counts_t {
  uint64_t hits;
  // Entries that were missing, damaged or unreadable.
  uint64_t misses;
  uint64_t stores;
};

typedef uint32_t halyard_addressing_t;

typedef uint32_t halyard_sampler_flags_t;

// Receives the text of one printf, which is not terminated and lasts until the call returns.
typedef void (*halyard_print_fn_t)(void *user_data, iree_string_view_t text);

// An input or an output. Only the field that `kind` names counts, so `{.tensor = t}` is a tensor.
struct halyard_value_t {
  halyard_value_kind_t kind;
  iree_hal_buffer_view_t *tensor;
  // A scalar of any integer type, or a boolean.
  int64_t integer;
  // A scalar of any floating-point type.
  double real;
};

// The type of a function's input or output, as far as the model's file tells it.
struct halyard_value_info_t {
  const char *name;
  // As MLIR writes it, such as `tensor<?x16xf32>`.
  const char *type_name;
  halyard_value_kind_t kind;
  // IREE_HAL_ELEMENT_TYPE_NONE if it is not known.
  iree_hal_element_type_t element_type;
  // 0 for a scalar, and -1 if it is not known.
  int64_t rank;
  // A dynamic dimension is -1.
  const int64_t *shape;
};

// One of a model's functions.
struct halyard_function_info_t {
  const char *name;
  iree_host_size_t input_count;
  const struct halyard_value_info_t *inputs;
  iree_host_size_t output_count;
  const struct halyard_value_info_t *outputs;
};

// An argument of a translated entry point. An index that it does not have is -1.
struct halyard_msl_resource_t {
  // A halyard_msl_resource_kind_e.
  uint32_t kind;
  uint32_t group;
  // For a vertex buffer, its slot.
  uint32_t binding;
  int32_t buffer_index;
  // For an external texture, the first of three.
  int32_t texture_index;
  int32_t sampler_index;
  uint32_t reserved[2];
};

// A translated entry point. Only the library makes one, and a later version may add fields.
struct halyard_msl_t {
  // For newLibraryWithSource:.
  const char *source;
  // For newFunctionWithName:.
  const char *entry_point;
  iree_host_size_t resource_count;
  const struct halyard_msl_resource_t *resources;
  iree_host_size_t threadgroup_allocation_count;
  // Bytes for setThreadgroupMemoryLength:, by index.
  const uint32_t *threadgroup_allocations;
  // One of halyard_msl_stage_bits_t.
  uint32_t stage;
  // Zeros unless it is a kernel.
  uint32_t workgroup_size[3];
  // A halyard_msl_math_mode_e, to compile with.
  uint32_t math_mode;
  // The oldest MTLLanguageVersion to compile with.
  uint32_t language_version;
  // Whether HALYARD_MSL_BUFFER_LENGTHS is among the resources: a uint32_t for each buffer index,
  // with the length in bytes of what is bound there.
  bool needs_lengths;
  // Whether to compile with preserveInvariance.
  bool has_invariant;
};

// Is told of one executable. Its arguments last until it returns; an error ends the listing.
typedef iree_status_t (*halyard_executable_visitor_t)(void *user_data,
                                                      iree_string_view_t name,
                                                      iree_string_view_t format,
                                                      iree_const_byte_span_t bytes);

// Where a value goes. A buffer whose place is among bytes is passed by its 64-bit address.
struct halyard_place_t {
  halyard_place_kind_t kind;
  uint32_t set;
  uint32_t binding;
  uint32_t offset;
  uint32_t index;
  uint32_t unit;
};

// One kernel. Sizes are those with specialisation constants at their defaults.
struct halyard_entry_point_info_t {
  iree_string_view_t name;
  // An axis is 0 if it waits for an override's value.
  uint32_t workgroup_size[3];
  // OpenCL's reqd_work_group_size, or zeros.
  uint32_t required_workgroup_size[3];
  uint64_t workgroup_memory_size;
  // Bytes, from offset 0.
  uint32_t push_constant_size;
  // The least subgroup size that it is right with; 0 if it assumes nothing of subgroups.
  uint32_t min_subgroup_size;
  // The only subgroup size that it is right with, or 0.
  uint32_t required_subgroup_size;
  // How many buffers it takes through a table of addresses.
  uint32_t address_count;
  // Where the constants of iree_hal_command_buffer_push_constants begin.
  struct halyard_place_t constants_place;
  iree_host_size_t binding_count;
  iree_host_size_t specialization_count;
  iree_host_size_t argument_count;
  iree_host_size_t supplied_value_count;
  iree_host_size_t feature_count;
  uint64_t reserved[8];
};

// A resource that a kernel uses.
struct halyard_binding_info_t {
  // May be empty.
  iree_string_view_t name;
  halyard_binding_kind_t kind;
  uint32_t set;
  uint32_t binding;
  // What the code does, rather than what it declares.
  bool reads;
  bool writes;
  // For an image: 1, 2 or 3.
  uint8_t image_dimensions;
  bool image_arrayed;
  // The least size of a buffer: its fixed part.
  uint64_t min_size;
  // What an image's texels are read as: FLOAT_32, SINT_32 or UINT_32.
  iree_hal_element_type_t texel_type;
  // GLSL's name, such as "rgba32f", if the code gives one. NUL-terminated.
  char image_format[20];
  uint64_t reserved[4];
};

// A specialisation constant or a WGSL override.
struct halyard_specialization_info_t {
  // May be empty.
  iree_string_view_t name;
  uint32_t id;
  // A boolean has 32 bits.
  iree_hal_element_type_t element_type;
  // The bits of the default, in the constant's own type.
  uint64_t default_bits;
  bool has_default;
  uint64_t reserved[4];
};

// One of a kernel's parameters.
struct halyard_argument_info_t {
  iree_string_view_t name;
  // As its source language writes it; may be empty.
  iree_string_view_t type_name;
  halyard_argument_kind_t kind;
  // A value's bytes.
  uint32_t size;
  // These two are given for a value that is known to be a scalar or a vector.
  iree_hal_element_type_t element_type;
  uint32_t element_count;
  struct halyard_place_t place;
  uint64_t reserved[4];
};

// A value that the runtime gives a kernel.
struct halyard_supplied_value_info_t {
  halyard_supplied_kind_t kind;
  // An axis or an argument's position: see the kinds.
  uint32_t index;
  // Bytes in the number or the buffer.
  uint64_t size;
  iree_const_byte_span_t data;
  struct halyard_place_t place;
  // OpenCL C's CLK_ flags: 1 for normalised coordinates; addressing none 0, clamp to edge 2,
  // clamp 4, repeat 6 or mirrored repeat 8; and filter nearest 0x10 or linear 0x20.
  uint32_t sampler_mask;
  uint64_t reserved[4];
};

// Is told of one dispatch. `name` lasts for the call; `start_ns` counts from an arbitrary origin.
typedef void (*halyard_dispatch_time_fn_t)(void *user_data,
                                           iree_string_view_t name,
                                           uint64_t start_ns,
                                           uint64_t duration_ns);

typedef uint32_t iree_hal_webgpu_device_flags_t;

// Halyard stages constants in pooled memory as it needs to, so neither field has an effect.
struct iree_hal_webgpu_device_options_t {
  iree_hal_webgpu_device_flags_t flags;
  iree_device_size_t queue_uniform_buffer_size;
};

// No function takes these; Halyard's own options do the same jobs.
struct iree_hal_webgpu_driver_options_t {
  iree_hal_webgpu_driver_log_level_t log_level;
  iree_hal_webgpu_driver_backend_t backend_preference;
  struct iree_hal_webgpu_device_options_t device_options;
  WGPUPowerPreference power_preference;
};

struct iree_hal_webgpu_entry_point_t {
  WGPUComputePipeline pipeline;
  iree_hal_pipeline_layout_t *layout;
};

typedef uint32_t iree_hal_webgpu_binding_mask_t;

// A layout's first four sets. Each mask has a bit for each of bindings 0 to 31.
struct iree_hal_webgpu_set_binding_info_t {
  iree_host_size_t set_count;
  WGPUBindGroupLayout set_layouts[4];
  iree_hal_webgpu_binding_mask_t set_masks[4];
};

// A device that the host has made.
struct halyard_webgpu_host_t {
  WGPUInstance instance;
  // It gives the device's name and subgroup sizes, and may be NULL.
  WGPUAdapter adapter;
  WGPUDevice device;
  // Gives the function with a name such as "wgpuDeviceGetQueue", or NULL. `dlsym` will do, with the library as
  // `user_data`.
  void *(*resolve)(void *user_data, const char *name);
  // Both or neither. Halyard calls them around its uses of the device, on any thread, which a host needs if its
  // implementation is not thread-safe. The host must not call Halyard while it holds that lock.
  void (*lock)(void *user_data);
  void (*unlock)(void *user_data);
  void *user_data;
};

// -------------------------------------------------------------------------------------------------
// SPIR-V tools and the module builder, which need no GPU. A Vulkan version is encoded as by
// VK_MAKE_API_VERSION, and a SPIR-V version as in a module's header; 0 means 1.0.
// -------------------------------------------------------------------------------------------------

// Validates a module for an environment. The status holds the validator's diagnostic.
// Ownership: borrows its arguments.
// Threads: any; one at a time for each builder.
iree_status_t halyard_spirv_validate(iree_const_byte_span_t code,
                                     uint32_t vulkan_version,
                                     uint32_t spirv_version);

// Appends a module's disassembly, indented and with friendly names.
// Ownership: borrows its arguments.
// Threads: any; one at a time for each builder.
iree_status_t halyard_spirv_disassemble(iree_const_byte_span_t code, iree_string_builder_t *text);

// Starts an empty module. `flags` are halyard_spirv_builder_flag_bits_t. Beside the options, it reads
// TVM_VULKAN_DEBUG_SHADER_SAVEPATH and TVM_VULKAN_DISABLE_SHADER_VALIDATION.
// Ownership: release the result.
// Threads: any; one at a time for each builder.
iree_status_t halyard_spirv_builder_create(uint32_t vulkan_version,
                                           uint32_t spirv_version,
                                           uint32_t flags,
                                           const halyard_options_t *options,
                                           iree_allocator_t host_allocator,
                                           halyard_spirv_builder_t **out_builder);

// Frees a builder. NULL is allowed.
// Ownership: consumes `builder`.
// Threads: any; one at a time for each builder.
void halyard_spirv_builder_release(halyard_spirv_builder_t *builder);

// Sets what is done to each kernel that is added afterwards, or with NULL, nothing.
// Ownership: `user_data` must last while kernels are added.
// Threads: any; one at a time for each builder.
iree_status_t halyard_spirv_builder_set_post_processor(halyard_spirv_builder_t *builder,
                                                       halyard_spirv_post_processor_t post_processor,
                                                       void *user_data);

// Dumps a kernel, validates it, post-processes it and validates the result, which is copied into
// the module. On failure the module is unchanged.
// Ownership: borrows its arguments.
// Threads: any; one at a time for each builder.
iree_status_t halyard_spirv_builder_add_kernel(halyard_spirv_builder_t *builder,
                                               const struct halyard_spirv_kernel_t *kernel);

// How many kernels have been added.
// Ownership: borrows its arguments.
// Threads: any; one at a time for each builder.
iree_host_size_t halyard_spirv_builder_kernel_count(const halyard_spirv_builder_t *builder);

// A kernel as post-processed, by the order that they were added in.
// Ownership: the result's views last as long as the builder.
// Threads: any; one at a time for each builder.
iree_status_t halyard_spirv_builder_kernel(const halyard_spirv_builder_t *builder,
                                           iree_host_size_t index,
                                           struct halyard_spirv_kernel_t *out_kernel);

// The kernels' disassemblies, joined.
// Ownership: the result lasts until the next kernel is added, or the builder is released.
// Threads: any; one at a time for each builder.
iree_string_view_t halyard_spirv_builder_source(const halyard_spirv_builder_t *builder);

// The module as TVM saves one, which is the format `tvm`.
// Ownership: free the result's data with `allocator`.
// Threads: any; one at a time for each builder.
iree_status_t halyard_spirv_builder_save(const halyard_spirv_builder_t *builder,
                                         iree_allocator_t allocator,
                                         iree_byte_span_t *out_bytes);

// As halyard_spirv_builder_save, to a file.
// Ownership: borrows its arguments.
// Threads: any; one at a time for each builder.
iree_status_t halyard_spirv_builder_save_file(const halyard_spirv_builder_t *builder,
                                              const char *path);

// -------------------------------------------------------------------------------------------------
// The built-in fill and copy kernels. A command buffer picks between these and the device's transfer
// commands by itself; these functions always use the kernels.
// -------------------------------------------------------------------------------------------------

// Compiles the kernels for a device.
// Ownership: free the result with iree_hal_builtin_executable_destroy.
// Threads: any for the executable; one at a time for each command buffer.
iree_status_t iree_hal_builtin_executable_create(iree_hal_device_t *device,
                                                 iree_allocator_t host_allocator,
                                                 iree_hal_builtin_executable_t **out_executable);

// Frees the executable. Recorded commands still run. NULL is allowed.
// Ownership: consumes `executable`.
// Threads: any for the executable; one at a time for each command buffer.
void iree_hal_builtin_executable_destroy(iree_hal_builtin_executable_t *executable);

// Records a fill with a pattern of 1, 2 or 4 bytes, of which the offset and length are multiples.
// Ownership: borrows its arguments. A recorded command holds its buffers.
// Threads: any for the executable; one at a time for each command buffer.
iree_status_t iree_hal_builtin_executable_fill_buffer(const iree_hal_builtin_executable_t *executable,
                                                      iree_hal_command_buffer_t *command_buffer,
                                                      iree_hal_buffer_t *target_buffer,
                                                      iree_device_size_t target_offset,
                                                      iree_device_size_t length,
                                                      const void *pattern,
                                                      iree_host_size_t pattern_length);

// Records a copy at any alignment, between ranges that do not overlap.
// Ownership: borrows its arguments. A recorded command holds its buffers.
// Threads: any for the executable; one at a time for each command buffer.
iree_status_t iree_hal_builtin_executable_copy_buffer(const iree_hal_builtin_executable_t *executable,
                                                      iree_hal_command_buffer_t *command_buffer,
                                                      iree_hal_buffer_t *source_buffer,
                                                      iree_device_size_t source_offset,
                                                      iree_hal_buffer_t *target_buffer,
                                                      iree_device_size_t target_offset,
                                                      iree_device_size_t length);

// -------------------------------------------------------------------------------------------------
// The cache of validation verdicts, translations, clspv's output and drivers' pipelines. It is off
// until the option `cache_dir` or these callbacks are set.
// -------------------------------------------------------------------------------------------------

// Has the host keep the cache's entries, instead of a folder. Two NULLs undo that. The library
// checks what `load` gives it, so the host need not.
// Ownership: `user_data` must outlive everything that is made with these options.
// Threads: any. The callbacks run on any thread, several at once.
iree_status_t halyard_options_set_cache_callbacks(halyard_options_t *options,
                                                  halyard_cache_load_fn_t load,
                                                  halyard_cache_store_fn_t store,
                                                  void *user_data);

// What this process has asked of the cache so far, for one kind of entry.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_cache_counts(halyard_cache_kind_t kind,
                                   struct halyard_cache_counts_t *out_counts);

// -------------------------------------------------------------------------------------------------
// OpenCL C, through the clspv compiler.
// -------------------------------------------------------------------------------------------------

// Compiles OpenCL C to SPIR-V by running the clspv program, which is the `clspv` option or is in PATH.
// `clspv_options` may be NULL; it is split at white space outside quotes, and no shell sees it.
// clspv is stopped at `timeout`. If it fails, the status has its log.
// Ownership: free the result's data with iree_allocator_free.
// Threads: any.
iree_status_t halyard_clspv_compile(const halyard_options_t *options,
                                    iree_string_view_t source,
                                    const char *clspv_options,
                                    iree_timeout_t timeout,
                                    iree_allocator_t host_allocator,
                                    iree_byte_span_t *out_spirv);

// As halyard_clspv_compile, for a file. Its includes are looked for beside it.
// Ownership: free the result's data with iree_allocator_free.
// Threads: any.
iree_status_t halyard_clspv_compile_file(const halyard_options_t *options,
                                         const char *path,
                                         const char *clspv_options,
                                         iree_timeout_t timeout,
                                         iree_allocator_t host_allocator,
                                         iree_byte_span_t *out_spirv);

// Loads clspv's SPIR-V for iree_hal_command_buffer_dispatch. The format is "clspv" or empty. Without layouts in
// `executable_params`, iree_hal_webgpu_executable_lookup_entry_point gives reflected ones. Constants 0 to 2 are
// the local size. A kernel that needs more than buffers and values is refused by name: use halyard_kernel_t.
// Ownership: release the result, which copies the data and holds the layouts.
// Threads: any.
iree_status_t iree_hal_clspv_executable_create(iree_hal_device_t *device,
                                               const iree_hal_executable_params_t *executable_params,
                                               iree_allocator_t host_allocator,
                                               iree_hal_executable_t **out_executable);

// -------------------------------------------------------------------------------------------------
// Ways to a device, and to an executable on it.
// -------------------------------------------------------------------------------------------------

// Opens the device that the options name, or else the most capable.
// Ownership: release the result.
// Threads: any.
iree_status_t halyard_device_create(const halyard_options_t *options,
                                    iree_allocator_t host_allocator,
                                    iree_hal_device_t **out_device);

// The factory of the `webgpu` driver, to register in any copy of IREE.
// Ownership: the result is static.
// Threads: any.
const iree_hal_driver_factory_t *halyard_driver_factory(void);

// Registers the `webgpu` driver. The registry may be that of the host's own copy of IREE.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_webgpu_driver_module_register(iree_hal_driver_registry_t *registry);

// Loads a module that the builder saved. `executable_format` is empty, or names any format that holds SPIR-V.
// Pipeline layouts may be left out, and are then inferred.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_spirv_executable_create(iree_hal_device_t *device,
                                               const iree_hal_executable_params_t *executable_params,
                                               iree_allocator_t host_allocator,
                                               iree_hal_executable_t **out_executable);

// -------------------------------------------------------------------------------------------------
// Images and samplers, for kernels' arguments. A format has GLSL's name: r, rg or rgba, then 8, 8_snorm,
// 8ui, 8i, 16, 16_snorm, 16ui, 16i, 16f, 32ui, 32i or 32f.
// -------------------------------------------------------------------------------------------------

// Makes an image of zeros, with 1 to 3 `dimensions` and that many numbers in `size`. With `layers`
// other than 0, it is an array of that many 1D or 2D images.
// Ownership: release the result.
// Threads: any.
iree_status_t halyard_image_create(iree_hal_device_t *device,
                                   const char *format,
                                   iree_host_size_t dimensions,
                                   const uint32_t *size,
                                   uint32_t layers,
                                   halyard_image_t **out_image);

// The bytes in all its texels.
// Ownership: borrows its arguments.
// Threads: any.
iree_host_size_t halyard_image_byte_length(const halyard_image_t *image);

// Sets every texel from tightly packed rows, then planes or layers. It follows the work that the
// device has already started, and returns when it is done.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_image_write(halyard_image_t *image,
                                  const void *data,
                                  iree_host_size_t length);

// Gets every texel, in the order and at the time that halyard_image_write would set them.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_image_read(halyard_image_t *image, void *data, iree_host_size_t length);

// Adds a reference. NULL is allowed.
// Ownership: borrows its arguments.
// Threads: any.
void halyard_image_retain(halyard_image_t *image);

// Drops a reference. Kernels and recorded commands keep their own. NULL is allowed.
// Ownership: consumes `image`.
// Threads: any.
void halyard_image_release(halyard_image_t *image);

// Makes a sampler. One that repeats cannot be unnormalised.
// Ownership: release the result.
// Threads: any.
iree_status_t halyard_sampler_create(iree_hal_device_t *device,
                                     halyard_addressing_t addressing,
                                     halyard_sampler_flags_t flags,
                                     halyard_sampler_t **out_sampler);

// Adds a reference. NULL is allowed.
// Ownership: borrows its arguments.
// Threads: any.
void halyard_sampler_retain(halyard_sampler_t *sampler);

// Drops a reference. Kernels and recorded commands keep their own. NULL is allowed.
// Ownership: consumes `sampler`.
// Threads: any.
void halyard_sampler_release(halyard_sampler_t *sampler);

// -------------------------------------------------------------------------------------------------
// A kernel's arguments. `name` is an argument's name, its position in decimal, such as "0", or a member
// of a uniform or push-constant block, such as "settings.lights[2].colour". A value stays
// set until it is set again; one that is refused changes nothing.
// -------------------------------------------------------------------------------------------------

// Sets a buffer argument to a whole buffer. A pointer or a 64-bit integer takes its address.
// Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
// Threads: any.
iree_status_t halyard_kernel_set_buffer(halyard_kernel_t *kernel,
                                        const char *name,
                                        iree_hal_buffer_t *buffer);

// Sets a buffer argument to a range, whose `length` may be IREE_WHOLE_BUFFER.
// Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
// Threads: any.
iree_status_t halyard_kernel_set_buffer_range(halyard_kernel_t *kernel,
                                              const char *name,
                                              iree_hal_buffer_t *buffer,
                                              iree_device_size_t offset,
                                              iree_device_size_t length);

// Sets a 32-bit integer. An unsigned argument takes it too, if it fits.
// Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
// Threads: any.
iree_status_t halyard_kernel_set_i32(halyard_kernel_t *kernel, const char *name, int32_t value);

// Sets a 32-bit unsigned integer. A signed argument takes it too, if it fits.
// Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
// Threads: any.
iree_status_t halyard_kernel_set_u32(halyard_kernel_t *kernel, const char *name, uint32_t value);

// Sets a 64-bit integer.
// Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
// Threads: any.
iree_status_t halyard_kernel_set_i64(halyard_kernel_t *kernel, const char *name, int64_t value);

// Sets a 64-bit unsigned integer.
// Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
// Threads: any.
iree_status_t halyard_kernel_set_u64(halyard_kernel_t *kernel, const char *name, uint64_t value);

// Sets a 32-bit real.
// Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
// Threads: any.
iree_status_t halyard_kernel_set_f32(halyard_kernel_t *kernel, const char *name, float value);

// Sets a 64-bit real.
// Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
// Threads: any.
iree_status_t halyard_kernel_set_f64(halyard_kernel_t *kernel, const char *name, double value);

// Sets a vector, a matrix or an array from `count` numbers with no padding, in the order that the source indexes them;
// or with 1, a scalar of any type. INT types count as signed.
// Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
// Threads: any.
iree_status_t halyard_kernel_set_values(halyard_kernel_t *kernel,
                                        const char *name,
                                        iree_hal_element_type_t element_type,
                                        const void *values,
                                        iree_host_size_t count);

// Sets a struct, a whole block or any other value, in the kernel's layout. Only its size is checked.
// Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
// Threads: any.
iree_status_t halyard_kernel_set_bytes(halyard_kernel_t *kernel,
                                       const char *name,
                                       const void *data,
                                       iree_host_size_t length);

// Sets how many bytes of workgroup memory a `__local` argument has.
// Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
// Threads: any.
iree_status_t halyard_kernel_set_local_memory(halyard_kernel_t *kernel,
                                              const char *name,
                                              iree_host_size_t length);

// Sets a sampled or storage image.
// Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
// Threads: any.
iree_status_t halyard_kernel_set_image(halyard_kernel_t *kernel,
                                       const char *name,
                                       halyard_image_t *image);

// Sets a sampler.
// Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
// Threads: any.
iree_status_t halyard_kernel_set_sampler(halyard_kernel_t *kernel,
                                         const char *name,
                                         halyard_sampler_t *sampler);

// Sets an argument that is both an image and a sampler, such as GLSL's `sampler2D`.
// Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
// Threads: any.
iree_status_t halyard_kernel_set_image_sampler(halyard_kernel_t *kernel,
                                               const char *name,
                                               halyard_image_t *image,
                                               halyard_sampler_t *sampler);

// Sets a texel buffer to a range of a buffer, read in one of the images' formats.
// Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
// Threads: any.
iree_status_t halyard_kernel_set_texels(halyard_kernel_t *kernel,
                                        const char *name,
                                        const char *format,
                                        iree_hal_buffer_t *buffer,
                                        iree_device_size_t offset,
                                        iree_device_size_t length);

// Sets a specialisation constant or a WGSL override. Here `name` is its name, or its id in decimal.
// Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
// Threads: any.
iree_status_t halyard_kernel_specialize(halyard_kernel_t *kernel,
                                        const char *name,
                                        iree_hal_element_type_t element_type,
                                        const void *value);

// -------------------------------------------------------------------------------------------------
// Short ways to make and read a kernel's buffers. Any buffer of the device's will do as well.
// -------------------------------------------------------------------------------------------------

// Makes a buffer in the device's memory that holds a copy of `data`, or zeros if that is NULL.
// Ownership: release the result with iree_hal_buffer_release.
// Threads: any.
iree_status_t halyard_buffer_create(iree_hal_device_t *device,
                                    const void *data,
                                    iree_host_size_t length,
                                    iree_hal_buffer_t **out_buffer);

// As halyard_buffer_create, with a name that RenderDoc and the validation layers show. Other buffers share their
// VkBuffers, and are quicker to make.
// Ownership: release the result with iree_hal_buffer_release.
// Threads: any.
iree_status_t halyard_buffer_create_named(iree_hal_device_t *device,
                                          const char *name,
                                          const void *data,
                                          iree_host_size_t length,
                                          iree_hal_buffer_t **out_buffer);

// Copies a buffer's first `length` bytes to `data`. Wait first for the work that writes them.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_buffer_read(iree_hal_device_t *device,
                                  iree_hal_buffer_t *buffer,
                                  void *data,
                                  iree_host_size_t length);

// -------------------------------------------------------------------------------------------------
// Launching a kernel. A launch takes the arguments as they are then; setting them later does not change it.
// -------------------------------------------------------------------------------------------------

// Records a grid of workgroups into a command buffer. As with any dispatch, put a barrier between
// it and the commands that it depends on.
// Ownership: borrows its arguments. A recorded launch holds all that it uses.
// Threads: any for the kernel; one at a time for each command buffer.
iree_status_t halyard_kernel_record(halyard_kernel_t *kernel,
                                    iree_hal_command_buffer_t *command_buffer,
                                    uint32_t x,
                                    uint32_t y,
                                    uint32_t z);

// Records an NDRange of 1 to 3 `dimensions`, counted in invocations. With a NULL `local_size`, the
// kernel's own is used or one is chosen. A NULL `offset` is zero.
// Ownership: borrows its arguments. A recorded launch holds all that it uses.
// Threads: any for the kernel; one at a time for each command buffer.
iree_status_t halyard_kernel_record_range(halyard_kernel_t *kernel,
                                          iree_hal_command_buffer_t *command_buffer,
                                          iree_host_size_t dimensions,
                                          const size_t *global_size,
                                          const size_t *local_size,
                                          const size_t *offset);

// Records as many workgroups as the three 32-bit words at `offset` in `counts` say when the launch runs.
// Ownership: borrows its arguments. A recorded launch holds all that it uses.
// Threads: any for the kernel; one at a time for each command buffer.
iree_status_t halyard_kernel_record_indirect(halyard_kernel_t *kernel,
                                             iree_hal_command_buffer_t *command_buffer,
                                             iree_hal_buffer_t *counts,
                                             iree_device_size_t offset);

// Runs a grid of workgroups after the work that the device has already started, and waits for it.
// Ownership: borrows its arguments. A recorded launch holds all that it uses.
// Threads: any for the kernel; one at a time for each command buffer.
iree_status_t halyard_kernel_run(halyard_kernel_t *kernel, uint32_t x, uint32_t y, uint32_t z);

// As halyard_kernel_run, for the range that halyard_kernel_record_range takes.
// Ownership: borrows its arguments. A recorded launch holds all that it uses.
// Threads: any for the kernel; one at a time for each command buffer.
iree_status_t halyard_kernel_run_range(halyard_kernel_t *kernel,
                                       iree_host_size_t dimensions,
                                       const size_t *global_size,
                                       const size_t *local_size,
                                       const size_t *offset);

// Sends what later launches print to `callback`, or with NULL to the standard output. It is called on
// any thread, before the submission's semaphores are signalled, and must not wait for the device.
// Ownership: `user_data` must last until those launches have run for the last time.
// Threads: any for the kernel; one at a time for each command buffer.
iree_status_t halyard_kernel_set_print_callback(halyard_kernel_t *kernel,
                                                halyard_print_fn_t callback,
                                                void *user_data);

// -------------------------------------------------------------------------------------------------
// Kernels: one entry point of any format, on one device, with the arguments that have been set. A
// kernel is compiled when it is first launched, and again for each new specialisation.
// -------------------------------------------------------------------------------------------------

// Makes a kernel of the entry point with this name. NULL names the only one.
// Ownership: release the result. It holds the device and the program.
// Threads: any.
iree_status_t halyard_kernel_create(iree_hal_device_t *device,
                                    halyard_program_t *program,
                                    const char *entry_point,
                                    halyard_kernel_t **out_kernel);

// As halyard_kernel_create, from an executable of any format, which is read with the device's options.
// Ownership: release the result. It does not refer to `data`.
// Threads: any.
iree_status_t halyard_kernel_load(iree_hal_device_t *device,
                                  const void *data,
                                  iree_host_size_t length,
                                  const char *entry_point,
                                  halyard_kernel_t **out_kernel);

// As halyard_kernel_load, from a file. A .comp, .glsl, .hlsl, .slang or .cl file is compiled first, as
// halyard_source_compile_file does with no options.
// Ownership: release the result.
// Threads: any.
iree_status_t halyard_kernel_load_file(iree_hal_device_t *device,
                                       const char *path,
                                       const char *entry_point,
                                       halyard_kernel_t **out_kernel);

// How many arguments it has.
// Ownership: borrows its arguments.
// Threads: any.
iree_host_size_t halyard_kernel_argument_count(const halyard_kernel_t *kernel);

// The name of the argument at a position, or NULL if there is none.
// Ownership: the result lasts as long as the kernel.
// Threads: any.
const char *halyard_kernel_argument_name(const halyard_kernel_t *kernel, iree_host_size_t position);

// Adds a reference. NULL is allowed.
// Ownership: borrows its arguments.
// Threads: any.
void halyard_kernel_retain(halyard_kernel_t *kernel);

// Drops a reference. Recorded launches still run. NULL is allowed.
// Ownership: consumes `kernel`.
// Threads: any.
void halyard_kernel_release(halyard_kernel_t *kernel);

// -------------------------------------------------------------------------------------------------
// Calling a model. A NULL function is the only one, or else `main`. After a failure the outputs are zeros, and
// the model can be called again.
// -------------------------------------------------------------------------------------------------

// Calls a function, and returns when its results are ready. They stay on the device, and can be another call's
// inputs. At `timeout` the call ends with DEADLINE_EXCEEDED, though kernels that have started still finish.
// Ownership: borrows its arguments. Release each output's tensor with iree_hal_buffer_view_release.
// Threads: any. One model's calls run one after another; give each thread a clone.
iree_status_t halyard_model_call(halyard_model_t *model,
                                 const char *function,
                                 iree_host_size_t input_count,
                                 const struct halyard_value_t *inputs,
                                 iree_host_size_t output_count,
                                 struct halyard_value_t *outputs,
                                 iree_timeout_t timeout);

// Queues a call behind `wait_fence` and the model's earlier calls. The outputs are given at once, and their
// elements are ready when `signal_fence` is. Either fence may be NULL. If the work fails, so does `signal_fence`;
// if this returns an error, the fence is left as it was.
// It blocks, up to `timeout`, only where the program needs a value from the device to go on.
// Ownership: borrows its arguments. Release each output's tensor with iree_hal_buffer_view_release.
// Threads: any. One model's calls run one after another; give each thread a clone.
iree_status_t halyard_model_queue_call(halyard_model_t *model,
                                       const char *function,
                                       iree_host_size_t input_count,
                                       const struct halyard_value_t *inputs,
                                       iree_host_size_t output_count,
                                       struct halyard_value_t *outputs,
                                       iree_hal_fence_t *wait_fence,
                                       iree_hal_fence_t *signal_fence,
                                       iree_timeout_t timeout);

// Calls a function in order with a stream's other work, and returns once it is queued. It blocks only where the
// program needs a value from the device to go on. A function that does, or that changes the model's state, cannot be
// captured; a replay of any other reads the same input tensors and writes the same output tensors.
// Ownership: borrows its arguments. Release each output's tensor with iree_hal_buffer_view_release.
// Threads: any. One model's calls run one after another; give each thread a clone.
iree_status_t halyard_stream_call(halyard_stream_t *stream,
                                  halyard_model_t *model,
                                  const char *function,
                                  iree_host_size_t input_count,
                                  const struct halyard_value_t *inputs,
                                  iree_host_size_t output_count,
                                  struct halyard_value_t *outputs);

// -------------------------------------------------------------------------------------------------
// Models: a .vmfb from IREE's compiler on one device, with the state that lasts between its calls.
// -------------------------------------------------------------------------------------------------

// Verifies a .vmfb, compiles its kernels and puts its weights on the device. `parameters` may be NULL.
// Ownership: release the result. It holds the device, and does not refer to `data`.
// Threads: any.
iree_status_t halyard_model_load(iree_hal_device_t *device,
                                 const void *data,
                                 iree_host_size_t length,
                                 halyard_parameters_t *parameters,
                                 halyard_model_t **out_model);

// As halyard_model_load, from a file. It is mapped, and must not change until this returns.
// Ownership: release the result.
// Threads: any.
iree_status_t halyard_model_load_file(iree_hal_device_t *device,
                                      const char *path,
                                      halyard_parameters_t *parameters,
                                      halyard_model_t **out_model);

// Makes another instance, for another thread. It shares the kernels and constant weights, and starts with a copy
// of the state that `model` has. This waits for `model`'s queued calls.
// Ownership: release the result, before or after `model`.
// Threads: any.
iree_status_t halyard_model_clone(halyard_model_t *model,
                                  halyard_model_t **out_model);

// How many functions can be called.
// Ownership: borrows its arguments.
// Threads: any.
iree_host_size_t halyard_model_function_count(const halyard_model_t *model);

// The name and types of the function at an index, or NULL if there is none.
// Ownership: the result lasts as long as the model.
// Threads: any.
const halyard_function_info_t *halyard_model_function(const halyard_model_t *model,
                                                      iree_host_size_t index);

// Adds a reference. NULL is allowed.
// Ownership: borrows its arguments.
// Threads: any.
void halyard_model_retain(halyard_model_t *model);

// Drops a reference. Queued calls still run, and results stay usable. NULL is allowed.
// Ownership: consumes `model`.
// Threads: any.
void halyard_model_release(halyard_model_t *model);

// -------------------------------------------------------------------------------------------------
// Parameters: weights that are kept outside a model, each under a scope and a key. A NULL scope is the empty one.
// -------------------------------------------------------------------------------------------------

// Makes an empty set of parameters.
// Ownership: release the result.
// Threads: any.
iree_status_t halyard_parameters_create(iree_allocator_t host_allocator,
                                        halyard_parameters_t **out_parameters);

// Adds those of an .irpa, .safetensors or GGUF file to a scope. A key that the scope has already is refused.
// The file is mapped, and must not change while anything holds these parameters.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_parameters_add_file(halyard_parameters_t *parameters,
                                          const char *scope,
                                          const char *path);

// Adds a copy of `data` as one parameter.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_parameters_add(halyard_parameters_t *parameters,
                                     const char *scope,
                                     const char *key,
                                     const void *data,
                                     iree_host_size_t length);

// Copies a parameter's first `length` bytes to `data`, with any changes that models have made to it.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_parameters_read(halyard_parameters_t *parameters,
                                      const char *scope,
                                      const char *key,
                                      void *data,
                                      iree_host_size_t length);

// Drops the caller's reference. A model that still needs the parameters keeps them. NULL is allowed.
// Ownership: consumes `parameters`.
// Threads: any.
void halyard_parameters_release(halyard_parameters_t *parameters);

// -------------------------------------------------------------------------------------------------
// Short ways to make and read a model's tensors. A tensor is a buffer view, and any of the device's will do.
// -------------------------------------------------------------------------------------------------

// Makes a tensor in the device's memory from an array whose last axis varies fastest. `length` is its size in
// bytes, and must be what the shape and type need. Elements of fewer than 8 bits are packed.
// Ownership: release the result with iree_hal_buffer_view_release.
// Threads: any.
iree_status_t halyard_tensor_create(iree_hal_device_t *device,
                                    iree_hal_element_type_t element_type,
                                    iree_host_size_t rank,
                                    const iree_hal_dim_t *shape,
                                    const void *data,
                                    iree_host_size_t length,
                                    iree_hal_buffer_view_t **out_tensor);

// Copies all of a tensor's elements to an array of just their size. After a queued call, wait for its fence first.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_tensor_read(iree_hal_device_t *device,
                                  iree_hal_buffer_view_t *tensor,
                                  void *data,
                                  iree_host_size_t length);

// -------------------------------------------------------------------------------------------------
// Translation to the Metal Shading Language. It needs no GPU, and works on every platform.
// -------------------------------------------------------------------------------------------------

// Makes a request with the defaults. It holds a pipeline's state, and can serve each of its stages.
// Ownership: release the result.
// Threads: any.
iree_status_t halyard_msl_request_create(iree_allocator_t host_allocator,
                                         halyard_msl_request_t **out_request);

// Frees a request. NULL is allowed.
// Ownership: consumes `request`.
// Threads: any.
void halyard_msl_request_release(halyard_msl_request_t *request);

// Changes a halyard_msl_setting_e.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_msl_request_set(halyard_msl_request_t *request,
                                      uint32_t setting,
                                      uint32_t value);

// Gives a value to the override with this name or decimal id.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_msl_request_set_override(halyard_msl_request_t *request,
                                               const char *key,
                                               double value);

// Adds a binding to the pipeline layout, visible to `stages`. Each stage numbers the bindings that
// it sees in order of group and binding. A request with none numbers what the entry point uses.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_msl_request_add_binding(halyard_msl_request_t *request,
                                              uint32_t group,
                                              uint32_t binding,
                                              uint32_t kind,
                                              uint32_t stages);

// Describes a vertex buffer, for HALYARD_MSL_VERTEX_PULLING. With a stride of 0, every vertex reads
// the first element.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_msl_request_add_vertex_buffer(halyard_msl_request_t *request,
                                                    uint32_t slot,
                                                    uint32_t stride,
                                                    bool per_instance);

// Adds an attribute to a vertex buffer. `format` is WebGPU's name for it, such as "float32x3".
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_msl_request_add_vertex_attribute(halyard_msl_request_t *request,
                                                       uint32_t slot,
                                                       uint32_t location,
                                                       const char *format,
                                                       uint32_t offset);

// Says which colour attachment holds a member of a fragment function's `var<pixel_local>`. Members count from 0.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_msl_request_set_pixel_local_attachment(halyard_msl_request_t *request,
                                                             uint32_t member,
                                                             uint32_t attachment);

// Translates one entry point of any stage. `entry_point` may be NULL if the code has only one, and
// `request` may be NULL for the defaults.
// Ownership: free the result with iree_allocator_free.
// Threads: any.
iree_status_t halyard_msl_from_wgsl(iree_const_byte_span_t wgsl,
                                    const char *entry_point,
                                    const halyard_msl_request_t *request,
                                    const halyard_options_t *options,
                                    iree_allocator_t host_allocator,
                                    struct halyard_msl_t **out_msl);

// Translates a kernel of any format, with its specialisation constants at their defaults. Names are
// kept, the math mode is safe, and indices are checked only with the option `checked`.
// Ownership: free the result with iree_allocator_free.
// Threads: any.
iree_status_t halyard_msl_from_program(const halyard_program_t *program,
                                       iree_host_size_t entry,
                                       const halyard_options_t *options,
                                       iree_allocator_t host_allocator,
                                       struct halyard_msl_t **out_msl);

// As halyard_msl_from_program, with values as halyard_wgsl_from_program_with_values takes them.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_msl_from_program_with_values(const halyard_program_t *program,
                                                   iree_host_size_t entry,
                                                   iree_host_size_t value_count,
                                                   const iree_string_pair_t *values,
                                                   const halyard_options_t *options,
                                                   iree_allocator_t host_allocator,
                                                   struct halyard_msl_t **out_msl);

// -------------------------------------------------------------------------------------------------
// Options. Wherever a function takes them, NULL gives the defaults and the environment.
// -------------------------------------------------------------------------------------------------

// The library's version, as MAJOR.MINOR.PATCH.
// Ownership: the result is static.
// Threads: any.
const char *halyard_version(void);

// Makes options from the defaults and the HALYARD_* variables.
// Ownership: release the result.
// Threads: any.
iree_status_t halyard_options_create(iree_allocator_t host_allocator,
                                     halyard_options_t **out_options);

// Sets the option whose variable is HALYARD_<KEY>. An unknown key lists the known ones.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_options_set(halyard_options_t *options, const char *key, const char *value);

// Frees options. What was made with them keeps its own copy. NULL is allowed.
// Ownership: consumes `options`.
// Threads: any.
void halyard_options_release(halyard_options_t *options);

// -------------------------------------------------------------------------------------------------
// Programs: kernels of any format, read and validated without a GPU.
// -------------------------------------------------------------------------------------------------

// Reads a program from bytes, which it does not keep. `executable` picks one of a .vmfb's by name,
// and may be NULL if only one can be loaded. With a NULL `format`, the bytes decide.
// Ownership: release the result.
// Threads: any. A program never changes.
iree_status_t halyard_program_load(iree_const_byte_span_t bytes,
                                   const char *executable,
                                   const char *format,
                                   const halyard_options_t *options,
                                   iree_allocator_t host_allocator,
                                   halyard_program_t **out_program);

// As halyard_program_load, from a file. A TVM .vulkan file's .tvm_meta.json is found beside it.
// Without a `format`, a .comp, .glsl, .hlsl, .slang or .cl file is compiled first.
// Ownership: release the result.
// Threads: any. A program never changes.
iree_status_t halyard_program_load_file(const char *path,
                                        const char *executable,
                                        const char *format,
                                        const halyard_options_t *options,
                                        iree_allocator_t host_allocator,
                                        halyard_program_t **out_program);

// Adds a reference. NULL is allowed.
// Ownership: borrows its arguments.
// Threads: any. A program never changes.
void halyard_program_retain(halyard_program_t *program);

// Drops a reference. Kernels and executables made from the program stay usable. NULL is allowed.
// Ownership: consumes a reference to `program`.
// Threads: any. A program never changes.
void halyard_program_release(halyard_program_t *program);

// Calls `visitor` for each executable in a .vmfb, even those that cannot be loaded.
// Ownership: borrows its arguments.
// Threads: any. A program never changes.
iree_status_t halyard_vmfb_list_executables(iree_const_byte_span_t bytes,
                                            halyard_executable_visitor_t visitor,
                                            void *user_data);

// Compiles every entry point for iree_hal_command_buffer_dispatch, with layouts that are inferred:
// see iree_hal_webgpu_executable_lookup_entry_point. Constant i specialises the constant with id i.
// Ownership: release the result.
// Threads: any. A program never changes.
iree_status_t halyard_program_create_executable(const halyard_program_t *program,
                                                iree_hal_device_t *device,
                                                iree_host_size_t constant_count,
                                                const uint32_t *constants,
                                                iree_allocator_t host_allocator,
                                                iree_hal_executable_t **out_executable);

// -------------------------------------------------------------------------------------------------
// Reflection. An `entry` is an ordinal, and an `index` is below the count in its entry point's record.
// -------------------------------------------------------------------------------------------------

// The name of the format that it was read from.
// Ownership: the views in a result last as long as the program.
// Threads: any.
iree_string_view_t halyard_program_format(const halyard_program_t *program);

// How many entry points it has.
// Ownership: the views in a result last as long as the program.
// Threads: any.
iree_host_size_t halyard_program_entry_point_count(const halyard_program_t *program);

// An entry point's ordinal. A wrong name is NOT_FOUND, and lists the right ones.
// Ownership: the views in a result last as long as the program.
// Threads: any.
iree_status_t halyard_program_find_entry_point(const halyard_program_t *program,
                                               const char *name,
                                               iree_host_size_t *out_entry);

// Describes an entry point.
// Ownership: the views in a result last as long as the program.
// Threads: any.
iree_status_t halyard_program_entry_point(const halyard_program_t *program,
                                          iree_host_size_t entry,
                                          halyard_entry_point_info_t *out_info);

// Describes a resource that the code uses. They are in order of set and binding.
// Ownership: the views in a result last as long as the program.
// Threads: any.
iree_status_t halyard_program_binding(const halyard_program_t *program,
                                      iree_host_size_t entry,
                                      iree_host_size_t index,
                                      halyard_binding_info_t *out_info);

// Describes a specialisation constant or a WGSL override.
// Ownership: the views in a result last as long as the program.
// Threads: any.
iree_status_t halyard_program_specialization(const halyard_program_t *program,
                                             iree_host_size_t entry,
                                             iree_host_size_t index,
                                             halyard_specialization_info_t *out_info);

// Describes the argument at a position. For OpenCL C, these are the rows of the descriptor map.
// Ownership: the views in a result last as long as the program.
// Threads: any.
iree_status_t halyard_program_argument(const halyard_program_t *program,
                                       iree_host_size_t entry,
                                       iree_host_size_t index,
                                       halyard_argument_info_t *out_info);

// Describes a value that the runtime gives the kernel, such as a global offset or a literal sampler.
// Ownership: the views in a result last as long as the program.
// Threads: any.
iree_status_t halyard_program_supplied_value(const halyard_program_t *program,
                                             iree_host_size_t entry,
                                             iree_host_size_t index,
                                             halyard_supplied_value_info_t *out_info);

// Something that the device must have, by Vulkan's name, such as `shaderFloat16`.
// Ownership: the views in a result last as long as the program.
// Threads: any.
iree_status_t halyard_program_feature(const halyard_program_t *program,
                                      iree_host_size_t entry,
                                      iree_host_size_t index,
                                      iree_string_view_t *out_name);

// -------------------------------------------------------------------------------------------------
// GLSL, HLSL, Slang and OpenCL C, through their own compilers: glslang, slangc and clspv. Each is named by the option
// with its name, or is in PATH.
// -------------------------------------------------------------------------------------------------

// Compiles source to SPIR-V for halyard_kernel_load. `language` is "glsl", "hlsl", "slang" or "opencl".
// `compiler_options`, such as "-DSIZE=4 -Ishaders", may be NULL; it is split at white space outside quotes, and no shell
// sees it. The compiler is stopped at `timeout`. If it fails, the status has its messages.
// Ownership: free the result's data with iree_allocator_free.
// Threads: any.
iree_status_t halyard_source_compile(const halyard_options_t *options,
                                     const char *language,
                                     iree_string_view_t source,
                                     const char *compiler_options,
                                     iree_timeout_t timeout,
                                     iree_allocator_t host_allocator,
                                     iree_byte_span_t *out_spirv);

// As halyard_source_compile, for a .comp, .glsl, .hlsl, .slang or .cl file. Its includes are looked for beside it.
// Ownership: free the result's data with iree_allocator_free.
// Threads: any.
iree_status_t halyard_source_compile_file(const halyard_options_t *options,
                                          const char *path,
                                          const char *compiler_options,
                                          iree_timeout_t timeout,
                                          iree_allocator_t host_allocator,
                                          iree_byte_span_t *out_spirv);

// -------------------------------------------------------------------------------------------------
// Streams: launches, model calls, fills, copies, writes and reads that run in the order of their calls. Work is submitted
// in batches, so it may not start until the stream is flushed, read or waited for. Two streams, or a stream and a queue
// call, are ordered only by the calls that wait and signal.
// -------------------------------------------------------------------------------------------------

// Ownership: release the result. It holds the device.
// Threads: any. One stream's calls run one after another.
iree_status_t halyard_stream_create(iree_hal_device_t *device, halyard_stream_t **out_stream);

// Adds a reference. NULL is allowed.
// Ownership: borrows its arguments. Work in a stream or a graph holds all that it uses.
// Threads: any. One stream's calls run one after another.
void halyard_stream_retain(halyard_stream_t *stream);

// Drops a reference. The stream's work still runs. NULL is allowed.
// Ownership: consumes `stream`.
// Threads: any. One stream's calls run one after another.
void halyard_stream_release(halyard_stream_t *stream);

// Launches a grid of workgroups, with the arguments that the kernel has now.
// Ownership: borrows its arguments. Work in a stream or a graph holds all that it uses.
// Threads: any. One stream's calls run one after another.
iree_status_t halyard_stream_launch(halyard_stream_t *stream,
                                    halyard_kernel_t *kernel,
                                    uint32_t x,
                                    uint32_t y,
                                    uint32_t z);

// As halyard_stream_launch, for the range that halyard_kernel_record_range takes.
// Ownership: borrows its arguments. Work in a stream or a graph holds all that it uses.
// Threads: any. One stream's calls run one after another.
iree_status_t halyard_stream_launch_range(halyard_stream_t *stream,
                                          halyard_kernel_t *kernel,
                                          iree_host_size_t dimensions,
                                          const size_t *global_size,
                                          const size_t *local_size,
                                          const size_t *offset);

// As halyard_stream_launch, with as many workgroups as the three 32-bit words at `offset` in `counts` say when it runs.
// Ownership: borrows its arguments. Work in a stream or a graph holds all that it uses.
// Threads: any. One stream's calls run one after another.
iree_status_t halyard_stream_launch_indirect(halyard_stream_t *stream,
                                             halyard_kernel_t *kernel,
                                             iree_hal_buffer_t *counts,
                                             iree_device_size_t offset);

// Fills a range with a pattern of 1, 2 or 4 bytes, of which the offset and length are multiples.
// Ownership: borrows its arguments. Work in a stream or a graph holds all that it uses.
// Threads: any. One stream's calls run one after another.
iree_status_t halyard_stream_fill(halyard_stream_t *stream,
                                  iree_hal_buffer_t *target,
                                  iree_device_size_t offset,
                                  iree_device_size_t length,
                                  const void *pattern,
                                  iree_host_size_t pattern_length);

// Copies at any alignment, between ranges that do not overlap.
// Ownership: borrows its arguments. Work in a stream or a graph holds all that it uses.
// Threads: any. One stream's calls run one after another.
iree_status_t halyard_stream_copy(halyard_stream_t *stream,
                                  iree_hal_buffer_t *source,
                                  iree_device_size_t source_offset,
                                  iree_hal_buffer_t *target,
                                  iree_device_size_t target_offset,
                                  iree_device_size_t length);

// Sets `length` bytes of a buffer. It does not wait for the stream.
// Ownership: `data` is copied before it returns.
// Threads: any. One stream's calls run one after another.
iree_status_t halyard_stream_write(halyard_stream_t *stream,
                                   iree_hal_buffer_t *target,
                                   iree_device_size_t offset,
                                   const void *data,
                                   iree_host_size_t length);

// Waits as halyard_stream_synchronize does, and then copies `length` bytes of a buffer to `data`.
// Ownership: borrows its arguments. Work in a stream or a graph holds all that it uses.
// Threads: any. One stream's calls run one after another.
iree_status_t halyard_stream_read(halyard_stream_t *stream,
                                  iree_hal_buffer_t *source,
                                  iree_device_size_t offset,
                                  void *data,
                                  iree_host_size_t length);

// Submits the work so far, and does not wait for it.
// Ownership: borrows its arguments. Work in a stream or a graph holds all that it uses.
// Threads: any. One stream's calls run one after another.
iree_status_t halyard_stream_flush(halyard_stream_t *stream);

// Submits the work so far, and waits for it. After work fails, the stream runs no more until this has returned the
// cause.
// Ownership: borrows its arguments. Work in a stream or a graph holds all that it uses.
// Threads: any. One stream's calls run one after another.
iree_status_t halyard_stream_synchronize(halyard_stream_t *stream,
                                         iree_timeout_t timeout);

// Holds the stream's later work back until all that `other` has been given so far is done. It may be on any device.
// Ownership: borrows its arguments. Work in a stream or a graph holds all that it uses.
// Threads: any. One stream's calls run one after another.
iree_status_t halyard_stream_wait_stream(halyard_stream_t *stream,
                                         halyard_stream_t *other);

// Holds the stream's later work back until a semaphore of any driver's reaches `value`. The caller does not wait.
// Ownership: borrows its arguments. Work in a stream or a graph holds all that it uses.
// Threads: any. One stream's calls run one after another.
iree_status_t halyard_stream_wait_semaphore(halyard_stream_t *stream,
                                            iree_hal_semaphore_t *semaphore,
                                            uint64_t value);

// Submits the work so far, and has a semaphore signalled when it is done, or failed if it fails.
// Ownership: borrows its arguments. Work in a stream or a graph holds all that it uses.
// Threads: any. One stream's calls run one after another.
iree_status_t halyard_stream_signal_semaphore(halyard_stream_t *stream,
                                              iree_hal_semaphore_t *semaphore,
                                              uint64_t value);

// From now on, work goes into a graph and does not run. Meanwhile the stream cannot flush, read, wait or signal.
// Ownership: borrows its arguments. Work in a stream or a graph holds all that it uses.
// Threads: any. One stream's calls run one after another.
iree_status_t halyard_stream_begin_capture(halyard_stream_t *stream);

// Gives the graph. It has the buffers, values and written bytes that were given, and reads the buffers when it runs.
// Ownership: release the result with halyard_graph_release.
// Threads: any. One stream's calls run one after another.
iree_status_t halyard_stream_end_capture(halyard_stream_t *stream,
                                         halyard_graph_t **out_graph);

// Runs a graph in any stream of its device's, as often as is wanted.
// Ownership: borrows its arguments. Work in a stream or a graph holds all that it uses.
// Threads: any. One stream's calls run one after another.
iree_status_t halyard_stream_replay(halyard_stream_t *stream, halyard_graph_t *graph);

// Frees a graph. Replays of it still run. NULL is allowed.
// Ownership: consumes `graph`.
// Threads: any. One stream's calls run one after another.
void halyard_graph_release(halyard_graph_t *graph);

// -------------------------------------------------------------------------------------------------
// Timestamps and traces.
// -------------------------------------------------------------------------------------------------

// Has the device timestamp each dispatch that starts from now on, which slows it a little.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_device_timing_begin(iree_hal_device_t *device);

// Ends timing, and calls back, in order, for each dispatch that has finished. Wait for them first.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_device_timing_end(iree_hal_device_t *device,
                                        halyard_dispatch_time_fn_t callback,
                                        void *user_data);

// Starts a trace of all loading and execution in this process.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_trace_begin(void);

// Ends the trace, and writes it to `path` as JSON that Perfetto opens.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t halyard_trace_end(const char *path);

// -------------------------------------------------------------------------------------------------
// Translation to WGSL and SPIR-V, and packing. halyard_msl_from_program gives MSL. None needs a GPU.
// What would not give the same results in the other language is UNIMPLEMENTED, by name.
// -------------------------------------------------------------------------------------------------

// One entry point as standard WGSL, with its specialisation constants at their defaults. Push
// constants become a uniform buffer at group 3, binding 0. A NUL follows the text and is not counted.
// Ownership: borrows its arguments. Free the result's data with `allocator`.
// Threads: any.
iree_status_t halyard_wgsl_from_program(const halyard_program_t *program,
                                        iree_host_size_t entry,
                                        const halyard_options_t *options,
                                        iree_allocator_t allocator,
                                        iree_byte_span_t *out_text);

// As halyard_wgsl_from_program, with values for overrides or specialisation constants. Each key is a
// name or an id, and each value is text such as "64", "0.5" or "true".
// Ownership: borrows its arguments. Free the result's data with `allocator`.
// Threads: any.
iree_status_t halyard_wgsl_from_program_with_values(const halyard_program_t *program,
                                                    iree_host_size_t entry,
                                                    iree_host_size_t value_count,
                                                    const iree_string_pair_t *values,
                                                    const halyard_options_t *options,
                                                    iree_allocator_t allocator,
                                                    iree_byte_span_t *out_text);

// One entry point as a SPIR-V module for Vulkan, with its own sets and bindings.
// Ownership: borrows its arguments. Free the result's data with `allocator`.
// Threads: any.
iree_status_t halyard_spirv_from_program(const halyard_program_t *program,
                                         iree_host_size_t entry,
                                         const halyard_options_t *options,
                                         iree_allocator_t allocator,
                                         iree_byte_span_t *out_code);

// As halyard_spirv_from_program, with values as halyard_wgsl_from_program_with_values takes them. They
// become the defaults of SPIR-V's own specialisation constants.
// Ownership: borrows its arguments. Free the result's data with `allocator`.
// Threads: any.
iree_status_t halyard_spirv_from_program_with_values(const halyard_program_t *program,
                                                     iree_host_size_t entry,
                                                     iree_host_size_t value_count,
                                                     const iree_string_pair_t *values,
                                                     const halyard_options_t *options,
                                                     iree_allocator_t allocator,
                                                     iree_byte_span_t *out_code);

// Every entry point of WGSL, SPIR-V or IREE programs, in order, as one `webgpu-wgsl-fb` executable.
// Ownership: borrows its arguments. Free the result's data with `allocator`.
// Threads: any.
iree_status_t halyard_pack_programs(iree_host_size_t program_count,
                                    halyard_program_t *const *programs,
                                    const halyard_options_t *options,
                                    iree_allocator_t allocator,
                                    iree_byte_span_t *out_executable);

// As halyard_pack_programs, with values as halyard_wgsl_from_program_with_values takes them. Each goes
// to every kernel that has such a constant.
// Ownership: borrows its arguments. Free the result's data with `allocator`.
// Threads: any.
iree_status_t halyard_pack_programs_with_values(iree_host_size_t program_count,
                                                halyard_program_t *const *programs,
                                                iree_host_size_t value_count,
                                                const iree_string_pair_t *values,
                                                const halyard_options_t *options,
                                                iree_allocator_t allocator,
                                                iree_byte_span_t *out_executable);

// -------------------------------------------------------------------------------------------------
// The functions of IREE's experimental WebGPU driver. A WGPUDevice must be one that Halyard gave
// out, or the host's after halyard_webgpu_device_register. The handles of layouts only tell objects apart.
// -------------------------------------------------------------------------------------------------

// Opens a device and gives its WGPUDevice.
// Ownership: release the result with halyard_webgpu_device_release.
// Threads: any.
iree_status_t halyard_webgpu_device_create(const halyard_options_t *options,
                                           WGPUDevice *out_device);

// Gives up a WGPUDevice that was created or registered. What was made from it goes on working. NULL is allowed.
// Ownership: consumes `device`.
// Threads: any.
void halyard_webgpu_device_release(WGPUDevice device);

// A HAL device's WGPUDevice, or NULL if it is another driver's.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
WGPUDevice halyard_device_webgpu_handle(iree_hal_device_t *device);

// Sets the defaults.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
void iree_hal_webgpu_device_options_initialize(struct iree_hal_webgpu_device_options_t *out_options);

// Sets the defaults.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
void iree_hal_webgpu_driver_options_initialize(struct iree_hal_webgpu_driver_options_t *out_options);

// Makes a HAL device, with a queue of its own, on a WGPUDevice.
// Ownership: release the result, which keeps the WGPUDevice open.
// Threads: any.
iree_status_t iree_hal_webgpu_wrap_device(iree_string_view_t identifier,
                                          const struct iree_hal_webgpu_device_options_t *options,
                                          WGPUDevice handle,
                                          iree_allocator_t host_allocator,
                                          iree_hal_device_t **out_device);

// Loads a `webgpu-wgsl-fb`, with one layout for each entry point.
// Ownership: release the result, which copies the data and holds the layouts.
// Threads: any.
iree_status_t iree_hal_webgpu_executable_create(WGPUDevice device,
                                                const iree_hal_executable_params_t *executable_params,
                                                iree_allocator_t host_allocator,
                                                iree_hal_executable_t **out_executable);

// An entry point's pipeline and layout, or NULL past the last. It works for every format. On a host's WGPUDevice the
// pipeline is a real one, whose layouts wgpuComputePipelineGetBindGroupLayout gives; elsewhere it is opaque.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
const struct iree_hal_webgpu_entry_point_t *iree_hal_webgpu_executable_lookup_entry_point(iree_hal_executable_t *executable,
                                                                                          uint32_t ordinal);

// As iree_hal_descriptor_set_layout_create.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_webgpu_descriptor_set_layout_create(WGPUDevice device,
                                                           iree_hal_descriptor_set_layout_flags_t flags,
                                                           iree_host_size_t binding_count,
                                                           const iree_hal_descriptor_set_layout_binding_t *bindings,
                                                           iree_allocator_t host_allocator,
                                                           iree_hal_descriptor_set_layout_t **out_descriptor_set_layout);

// The set layout's WGPU handle.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
WGPUBindGroupLayout iree_hal_webgpu_descriptor_set_layout_handle(iree_hal_descriptor_set_layout_t *layout);

// A bit for each of bindings 0 to 31 that the layout has.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
iree_hal_webgpu_binding_mask_t iree_hal_webgpu_descriptor_set_layout_binding_mask(iree_hal_descriptor_set_layout_t *layout);

// As iree_hal_pipeline_layout_create. `staging_buffer` must be NULL: Halyard has none.
// Ownership: release the result, which holds the set layouts.
// Threads: any.
iree_status_t iree_hal_webgpu_pipeline_layout_create(WGPUDevice device,
                                                     iree_host_size_t set_layout_count,
                                                     iree_hal_descriptor_set_layout_t *const *set_layouts,
                                                     iree_host_size_t push_constant_count,
                                                     struct iree_hal_webgpu_staging_buffer_t *staging_buffer,
                                                     iree_allocator_t host_allocator,
                                                     iree_hal_pipeline_layout_t **out_pipeline_layout);

// The pipeline layout's WGPU handle.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
WGPUPipelineLayout iree_hal_webgpu_pipeline_layout_handle(iree_hal_pipeline_layout_t *layout);

// How many 32-bit constants the layout has.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
iree_host_size_t iree_hal_webgpu_pipeline_layout_push_constant_count(iree_hal_pipeline_layout_t *layout);

// The layout's own sets. Unlike IREE's, it has no entry for the constants' group.
// Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
// Threads: any.
const struct iree_hal_webgpu_set_binding_info_t *iree_hal_webgpu_pipeline_layout_set_binding_info(iree_hal_pipeline_layout_t *layout);

// -------------------------------------------------------------------------------------------------
// The host's own WGPUDevice, from Dawn, wgpu-native or another implementation of the stable webgpu.h.
// -------------------------------------------------------------------------------------------------

// Has iree_hal_webgpu_wrap_device and its relatives take the host's WGPUDevice, which then runs on the webgpu back end.
// Halyard processes the instance's events, so the host's callbacks may run on its threads.
// Ownership: it adds references to the instance and the device. Undo it with halyard_webgpu_device_release.
// Threads: any.
iree_status_t halyard_webgpu_device_register(const struct halyard_webgpu_host_t *host,
                                             const halyard_options_t *options);

// Makes a HAL buffer of whole words of the host's, with no copy. It needs the usage Storage, and the others only where a
// kernel takes it in their ways. Both sides submit to one queue, so their work runs in the order of its submission.
// Ownership: release the result, which adds a reference to `buffer`. The host must not destroy that meanwhile.
// Threads: any.
iree_status_t halyard_webgpu_wrap_buffer(iree_hal_device_t *device,
                                         WGPUBuffer buffer,
                                         iree_device_size_t offset,
                                         iree_device_size_t length,
                                         iree_hal_buffer_t **out_buffer);

// Says where a device-local HAL buffer or subspan is.
// Ownership: the WGPUBuffer lasts as long as the HAL buffer, or as a reference that the host adds.
// Threads: any.
iree_status_t halyard_webgpu_buffer_handle(iree_hal_buffer_t *buffer,
                                           WGPUBuffer *out_handle,
                                           iree_device_size_t *out_offset);

#ifdef __cplusplus
}
#endif

#endif
