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
typedef struct halyard_options_t halyard_options_t;
typedef struct halyard_place_t halyard_place_t;
typedef struct halyard_program_t halyard_program_t;
typedef struct halyard_specialization_info_t halyard_specialization_info_t;
typedef struct halyard_supplied_value_info_t halyard_supplied_value_info_t;
typedef struct iree_hal_builtin_executable_t iree_hal_builtin_executable_t;
typedef struct iree_hal_webgpu_device_options_t iree_hal_webgpu_device_options_t;
typedef struct iree_hal_webgpu_driver_options_t iree_hal_webgpu_driver_options_t;
typedef struct iree_hal_webgpu_entry_point_t iree_hal_webgpu_entry_point_t;
typedef struct iree_hal_webgpu_set_binding_info_t iree_hal_webgpu_set_binding_info_t;
typedef struct iree_hal_webgpu_staging_buffer_t iree_hal_webgpu_staging_buffer_t;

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
// Ways to a device.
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
// The functions of IREE's experimental WebGPU driver. A WGPUDevice must be one that Halyard gave
// out; the other WGPU handles only tell objects apart.
// -------------------------------------------------------------------------------------------------

// Opens a device and gives its WGPUDevice.
// Ownership: release the result with halyard_webgpu_device_release.
// Threads: any.
iree_status_t halyard_webgpu_device_create(const halyard_options_t *options,
                                           WGPUDevice *out_device);

// Gives up a WGPUDevice. What was made from it goes on working. NULL is allowed.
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

// An entry point's pipeline and layout, or NULL past the last. It works for every format.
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

#ifdef __cplusplus
}
#endif

#endif
