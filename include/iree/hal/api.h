// Generated from the Rust sources; scripts/update-headers rewrites it.
#ifndef HALYARD_IREE_HAL_API_H_
#define HALYARD_IREE_HAL_API_H_

#include "iree/base/api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct iree_hal_allocator_memory_heap_t iree_hal_allocator_memory_heap_t;
typedef struct iree_hal_allocator_statistics_t iree_hal_allocator_statistics_t;
typedef struct iree_hal_allocator_t iree_hal_allocator_t;
typedef struct iree_hal_allocator_vtable_t iree_hal_allocator_vtable_t;
typedef struct iree_hal_buffer_barrier_t iree_hal_buffer_barrier_t;
typedef struct iree_hal_buffer_binding_t iree_hal_buffer_binding_t;
typedef struct iree_hal_buffer_binding_table_t iree_hal_buffer_binding_table_t;
typedef struct iree_hal_buffer_mapping_impl_t iree_hal_buffer_mapping_impl_t;
typedef struct iree_hal_buffer_mapping_t iree_hal_buffer_mapping_t;
typedef struct iree_hal_buffer_params_t iree_hal_buffer_params_t;
typedef struct iree_hal_buffer_ref_t iree_hal_buffer_ref_t;
typedef struct iree_hal_buffer_release_callback_t iree_hal_buffer_release_callback_t;
typedef struct iree_hal_buffer_t iree_hal_buffer_t;
typedef struct iree_hal_buffer_view_t iree_hal_buffer_view_t;
typedef struct iree_hal_buffer_vtable_t iree_hal_buffer_vtable_t;
typedef struct iree_hal_channel_params_t iree_hal_channel_params_t;
typedef struct iree_hal_channel_provider_t iree_hal_channel_provider_t;
typedef struct iree_hal_channel_provider_vtable_t iree_hal_channel_provider_vtable_t;
typedef struct iree_hal_channel_t iree_hal_channel_t;
typedef struct iree_hal_channel_vtable_t iree_hal_channel_vtable_t;
typedef union iree_hal_collective_op_t iree_hal_collective_op_t;
typedef struct iree_hal_command_buffer_t iree_hal_command_buffer_t;
typedef struct iree_hal_command_buffer_vtable_t iree_hal_command_buffer_vtable_t;
typedef struct iree_hal_descriptor_set_layout_binding_t iree_hal_descriptor_set_layout_binding_t;
typedef struct iree_hal_descriptor_set_layout_t iree_hal_descriptor_set_layout_t;
typedef struct iree_hal_descriptor_set_layout_vtable_t iree_hal_descriptor_set_layout_vtable_t;
typedef struct iree_hal_device_info_t iree_hal_device_info_t;
typedef struct iree_hal_device_list_t iree_hal_device_list_t;
typedef struct iree_hal_device_profiling_options_t iree_hal_device_profiling_options_t;
typedef struct iree_hal_device_t iree_hal_device_t;
typedef struct iree_hal_device_vtable_t iree_hal_device_vtable_t;
typedef struct iree_hal_driver_factory_t iree_hal_driver_factory_t;
typedef struct iree_hal_driver_info_t iree_hal_driver_info_t;
typedef struct iree_hal_driver_registry_t iree_hal_driver_registry_t;
typedef struct iree_hal_driver_t iree_hal_driver_t;
typedef struct iree_hal_driver_vtable_t iree_hal_driver_vtable_t;
typedef struct iree_hal_event_t iree_hal_event_t;
typedef struct iree_hal_event_vtable_t iree_hal_event_vtable_t;
typedef struct iree_hal_executable_cache_t iree_hal_executable_cache_t;
typedef struct iree_hal_executable_cache_vtable_t iree_hal_executable_cache_vtable_t;
typedef struct iree_hal_executable_params_t iree_hal_executable_params_t;
typedef struct iree_hal_executable_t iree_hal_executable_t;
typedef struct iree_hal_executable_vtable_t iree_hal_executable_vtable_t;
typedef struct iree_hal_external_buffer_t iree_hal_external_buffer_t;
typedef struct iree_hal_fence_t iree_hal_fence_t;
typedef struct iree_hal_file_t iree_hal_file_t;
typedef struct iree_hal_file_vtable_t iree_hal_file_vtable_t;
typedef struct iree_hal_label_color_t iree_hal_label_color_t;
typedef struct iree_hal_label_location_t iree_hal_label_location_t;
typedef struct iree_hal_memory_barrier_t iree_hal_memory_barrier_t;
typedef struct iree_hal_pipeline_layout_t iree_hal_pipeline_layout_t;
typedef struct iree_hal_pipeline_layout_vtable_t iree_hal_pipeline_layout_vtable_t;
typedef struct iree_hal_resource_t iree_hal_resource_t;
typedef struct iree_hal_resource_vtable_t iree_hal_resource_vtable_t;
typedef struct iree_hal_semaphore_list_t iree_hal_semaphore_list_t;
typedef struct iree_hal_semaphore_t iree_hal_semaphore_t;
typedef struct iree_hal_semaphore_vtable_t iree_hal_semaphore_vtable_t;
typedef struct iree_hal_transfer_buffer_t iree_hal_transfer_buffer_t;
typedef struct iree_hal_transfer_command_t iree_hal_transfer_command_t;

enum iree_hal_access_scope_bits_t {
  IREE_HAL_ACCESS_SCOPE_INDIRECT_COMMAND_READ = 1,
  IREE_HAL_ACCESS_SCOPE_CONSTANT_READ = 2,
  IREE_HAL_ACCESS_SCOPE_DISPATCH_READ = 4,
  IREE_HAL_ACCESS_SCOPE_DISPATCH_WRITE = 8,
  IREE_HAL_ACCESS_SCOPE_TRANSFER_READ = 0x10,
  IREE_HAL_ACCESS_SCOPE_TRANSFER_WRITE = 0x20,
  IREE_HAL_ACCESS_SCOPE_HOST_READ = 0x40,
  IREE_HAL_ACCESS_SCOPE_HOST_WRITE = 0x80,
  IREE_HAL_ACCESS_SCOPE_MEMORY_READ = 0x100,
  IREE_HAL_ACCESS_SCOPE_MEMORY_WRITE = 0x200,
};

enum iree_hal_allocator_pool_bits_t {
  IREE_HAL_ALLOCATOR_POOL_DEFAULT = 0,
};

enum iree_hal_buffer_compatibility_bits_t {
  IREE_HAL_BUFFER_COMPATIBILITY_NONE = 0,
  IREE_HAL_BUFFER_COMPATIBILITY_ALLOCATABLE = 1,
  IREE_HAL_BUFFER_COMPATIBILITY_IMPORTABLE = 2,
  IREE_HAL_BUFFER_COMPATIBILITY_EXPORTABLE = 4,
  IREE_HAL_BUFFER_COMPATIBILITY_QUEUE_TRANSFER = 0x400,
  IREE_HAL_BUFFER_COMPATIBILITY_QUEUE_DISPATCH = 0x800,
  IREE_HAL_BUFFER_COMPATIBILITY_LOW_PERFORMANCE = 0x100000,
};

typedef enum iree_hal_buffer_overlap_e {
  IREE_HAL_BUFFER_OVERLAP_DISJOINT = 0,
  IREE_HAL_BUFFER_OVERLAP_PARTIAL = 1,
  IREE_HAL_BUFFER_OVERLAP_COMPLETE = 2,
} iree_hal_buffer_overlap_t;

enum iree_hal_buffer_usage_bits_t {
  IREE_HAL_BUFFER_USAGE_NONE = 0,
  IREE_HAL_BUFFER_USAGE_TRANSFER_SOURCE = 1,
  IREE_HAL_BUFFER_USAGE_TRANSFER_TARGET = 2,
  IREE_HAL_BUFFER_USAGE_TRANSFER = 3,
  IREE_HAL_BUFFER_USAGE_DISPATCH_INDIRECT_PARAMS = 0x100,
  IREE_HAL_BUFFER_USAGE_DISPATCH_UNIFORM_READ = 0x200,
  IREE_HAL_BUFFER_USAGE_DISPATCH_STORAGE_READ = 0x400,
  IREE_HAL_BUFFER_USAGE_DISPATCH_STORAGE_WRITE = 0x800,
  IREE_HAL_BUFFER_USAGE_DISPATCH_STORAGE = 0xc00,
  IREE_HAL_BUFFER_USAGE_DISPATCH_IMAGE_READ = 0x1000,
  IREE_HAL_BUFFER_USAGE_DISPATCH_IMAGE_WRITE = 0x2000,
  IREE_HAL_BUFFER_USAGE_DISPATCH_IMAGE = 0x3000,
  IREE_HAL_BUFFER_USAGE_DISPATCH = 0x3f00,
  IREE_HAL_BUFFER_USAGE_SHARING_EXPORT = 0x10000,
  IREE_HAL_BUFFER_USAGE_SHARING_REPLICATE = 0x20000,
  IREE_HAL_BUFFER_USAGE_SHARING_CONCURRENT = 0x40000,
  IREE_HAL_BUFFER_USAGE_SHARING_IMMUTABLE = 0x80000,
  IREE_HAL_BUFFER_USAGE_MAPPING_SCOPED = 0x1000000,
  IREE_HAL_BUFFER_USAGE_MAPPING_PERSISTENT = 0x2000000,
  IREE_HAL_BUFFER_USAGE_MAPPING_OPTIONAL = 0x4000000,
  IREE_HAL_BUFFER_USAGE_MAPPING_ACCESS_RANDOM = 0x8000000,
  IREE_HAL_BUFFER_USAGE_MAPPING_ACCESS_SEQUENTIAL_WRITE = 0x10000000,
  IREE_HAL_BUFFER_USAGE_MAPPING = 0x9000000,
  IREE_HAL_BUFFER_USAGE_DEFAULT = 0xc03,
};

enum iree_hal_channel_flag_bits_t {
  IREE_HAL_CHANNEL_FLAG_NONE = 0,
};

enum iree_hal_collective_element_type_e {
  IREE_HAL_COLLECTIVE_ELEMENT_TYPE_SINT_8 = 0,
  IREE_HAL_COLLECTIVE_ELEMENT_TYPE_UINT_8 = 1,
  IREE_HAL_COLLECTIVE_ELEMENT_TYPE_SINT_16 = 2,
  IREE_HAL_COLLECTIVE_ELEMENT_TYPE_UINT_16 = 3,
  IREE_HAL_COLLECTIVE_ELEMENT_TYPE_SINT_32 = 4,
  IREE_HAL_COLLECTIVE_ELEMENT_TYPE_UINT_32 = 5,
  IREE_HAL_COLLECTIVE_ELEMENT_TYPE_SINT_64 = 6,
  IREE_HAL_COLLECTIVE_ELEMENT_TYPE_UINT_64 = 7,
  IREE_HAL_COLLECTIVE_ELEMENT_TYPE_FLOAT_16 = 8,
  IREE_HAL_COLLECTIVE_ELEMENT_TYPE_FLOAT_32 = 9,
  IREE_HAL_COLLECTIVE_ELEMENT_TYPE_FLOAT_64 = 10,
  IREE_HAL_COLLECTIVE_ELEMENT_TYPE_BFLOAT_16 = 11,
  IREE_HAL_COLLECTIVE_ELEMENT_TYPE_MAX_VALUE = 11,
};

enum iree_hal_collective_kind_e {
  IREE_HAL_COLLECTIVE_KIND_ALL_GATHER = 0,
  IREE_HAL_COLLECTIVE_KIND_ALL_REDUCE = 1,
  IREE_HAL_COLLECTIVE_KIND_ALL_TO_ALL = 2,
  IREE_HAL_COLLECTIVE_KIND_BROADCAST = 3,
  IREE_HAL_COLLECTIVE_KIND_REDUCE = 4,
  IREE_HAL_COLLECTIVE_KIND_REDUCE_SCATTER = 5,
  IREE_HAL_COLLECTIVE_KIND_SEND = 6,
  IREE_HAL_COLLECTIVE_KIND_RECV = 7,
  IREE_HAL_COLLECTIVE_KIND_SEND_RECV = 8,
  IREE_HAL_COLLECTIVE_KIND_MAX_VALUE = 8,
};

enum iree_hal_collective_reduction_e {
  IREE_HAL_COLLECTIVE_REDUCTION_NONE = 0,
  IREE_HAL_COLLECTIVE_REDUCTION_SUM = 1,
  IREE_HAL_COLLECTIVE_REDUCTION_PRODUCT = 2,
  IREE_HAL_COLLECTIVE_REDUCTION_MINIMUM = 3,
  IREE_HAL_COLLECTIVE_REDUCTION_MAXIMUM = 4,
  IREE_HAL_COLLECTIVE_REDUCTION_AVERAGE = 5,
  IREE_HAL_COLLECTIVE_REDUCTION_MAX_VALUE = 5,
};

enum iree_hal_command_buffer_mode_bits_t {
  IREE_HAL_COMMAND_BUFFER_MODE_ONE_SHOT = 1,
  IREE_HAL_COMMAND_BUFFER_MODE_ALLOW_INLINE_EXECUTION = 0x10,
  IREE_HAL_COMMAND_BUFFER_MODE_UNVALIDATED = 0x20,
};

enum iree_hal_command_category_bits_t {
  IREE_HAL_COMMAND_CATEGORY_TRANSFER = 1,
  IREE_HAL_COMMAND_CATEGORY_DISPATCH = 2,
  IREE_HAL_COMMAND_CATEGORY_ANY = 3,
};

enum iree_hal_descriptor_flag_bits_t {
  IREE_HAL_DESCRIPTOR_FLAG_NONE = 0,
  IREE_HAL_DESCRIPTOR_FLAG_READ_ONLY = 1,
};

enum iree_hal_descriptor_set_layout_flag_bits_t {
  IREE_HAL_DESCRIPTOR_SET_LAYOUT_FLAG_NONE = 0,
  IREE_HAL_DESCRIPTOR_SET_LAYOUT_FLAG_INDIRECT = 1,
};

typedef enum iree_hal_descriptor_type_e {
  IREE_HAL_DESCRIPTOR_TYPE_UNIFORM_BUFFER = 6,
  IREE_HAL_DESCRIPTOR_TYPE_STORAGE_BUFFER = 7,
} iree_hal_descriptor_type_t;

enum iree_hal_device_feature_bits_t {
  IREE_HAL_DEVICE_FEATURE_NONE = 0,
  IREE_HAL_DEVICE_FEATURE_SUPPORTS_DEBUGGING = 1,
  IREE_HAL_DEVICE_FEATURE_SUPPORTS_COVERAGE = 2,
  IREE_HAL_DEVICE_FEATURE_SUPPORTS_PROFILING = 4,
};

enum iree_hal_device_profiling_mode_bits_t {
  IREE_HAL_DEVICE_PROFILING_MODE_NONE = 0,
  IREE_HAL_DEVICE_PROFILING_MODE_QUEUE_OPERATIONS = 1,
  IREE_HAL_DEVICE_PROFILING_MODE_DISPATCH_COUNTERS = 2,
  IREE_HAL_DEVICE_PROFILING_MODE_EXECUTABLE_COUNTERS = 4,
};

enum iree_hal_element_types_t {
  IREE_HAL_ELEMENT_TYPE_NONE = 0,
  IREE_HAL_ELEMENT_TYPE_OPAQUE_8 = 8,
  IREE_HAL_ELEMENT_TYPE_OPAQUE_16 = 0x10,
  IREE_HAL_ELEMENT_TYPE_OPAQUE_32 = 0x20,
  IREE_HAL_ELEMENT_TYPE_OPAQUE_64 = 0x40,
  IREE_HAL_ELEMENT_TYPE_BOOL_8 = 0x13000008,
  IREE_HAL_ELEMENT_TYPE_INT_4 = 0x10000004,
  IREE_HAL_ELEMENT_TYPE_SINT_4 = 0x11000004,
  IREE_HAL_ELEMENT_TYPE_UINT_4 = 0x12000004,
  IREE_HAL_ELEMENT_TYPE_INT_8 = 0x10000008,
  IREE_HAL_ELEMENT_TYPE_SINT_8 = 0x11000008,
  IREE_HAL_ELEMENT_TYPE_UINT_8 = 0x12000008,
  IREE_HAL_ELEMENT_TYPE_INT_16 = 0x10000010,
  IREE_HAL_ELEMENT_TYPE_SINT_16 = 0x11000010,
  IREE_HAL_ELEMENT_TYPE_UINT_16 = 0x12000010,
  IREE_HAL_ELEMENT_TYPE_INT_32 = 0x10000020,
  IREE_HAL_ELEMENT_TYPE_SINT_32 = 0x11000020,
  IREE_HAL_ELEMENT_TYPE_UINT_32 = 0x12000020,
  IREE_HAL_ELEMENT_TYPE_INT_64 = 0x10000040,
  IREE_HAL_ELEMENT_TYPE_SINT_64 = 0x11000040,
  IREE_HAL_ELEMENT_TYPE_UINT_64 = 0x12000040,
  IREE_HAL_ELEMENT_TYPE_FLOAT_16 = 0x21000010,
  IREE_HAL_ELEMENT_TYPE_FLOAT_32 = 0x21000020,
  IREE_HAL_ELEMENT_TYPE_FLOAT_64 = 0x21000040,
  IREE_HAL_ELEMENT_TYPE_BFLOAT_16 = 0x22000010,
  IREE_HAL_ELEMENT_TYPE_COMPLEX_FLOAT_64 = 0x23000040,
  IREE_HAL_ELEMENT_TYPE_COMPLEX_FLOAT_128 = 0x23000080,
};

enum iree_hal_encoding_types_t {
  IREE_HAL_ENCODING_TYPE_OPAQUE = 0,
  IREE_HAL_ENCODING_TYPE_DENSE_ROW_MAJOR = 1,
};

enum iree_hal_executable_caching_mode_bits_t {
  IREE_HAL_EXECUTABLE_CACHING_MODE_ALIAS_PROVIDED_DATA = 1,
  IREE_HAL_EXECUTABLE_CACHING_MODE_ALLOW_PERSISTENT_CACHING = 2,
  IREE_HAL_EXECUTABLE_CACHING_MODE_ALLOW_OPTIMIZATION = 4,
  IREE_HAL_EXECUTABLE_CACHING_MODE_ENABLE_DEBUGGING = 8,
  IREE_HAL_EXECUTABLE_CACHING_MODE_ENABLE_COVERAGE = 0x10,
  IREE_HAL_EXECUTABLE_CACHING_MODE_ENABLE_PROFILING = 0x20,
  IREE_HAL_EXECUTABLE_CACHING_MODE_DISABLE_VERIFICATION = 0x40,
};

enum iree_hal_execution_barrier_flag_bits_t {
  IREE_HAL_EXECUTION_BARRIER_FLAG_NONE = 0,
};

enum iree_hal_execution_stage_bits_t {
  IREE_HAL_EXECUTION_STAGE_COMMAND_ISSUE = 1,
  IREE_HAL_EXECUTION_STAGE_COMMAND_PROCESS = 2,
  IREE_HAL_EXECUTION_STAGE_DISPATCH = 4,
  IREE_HAL_EXECUTION_STAGE_TRANSFER = 8,
  IREE_HAL_EXECUTION_STAGE_COMMAND_RETIRE = 0x10,
  IREE_HAL_EXECUTION_STAGE_HOST = 0x20,
};

enum iree_hal_external_buffer_flag_bits_t {
  IREE_HAL_EXTERNAL_BUFFER_FLAG_NONE = 0,
};

typedef enum iree_hal_external_buffer_type_e {
  IREE_HAL_EXTERNAL_BUFFER_TYPE_NONE = 0,
  IREE_HAL_EXTERNAL_BUFFER_TYPE_HOST_ALLOCATION = 1,
  IREE_HAL_EXTERNAL_BUFFER_TYPE_DEVICE_ALLOCATION = 2,
  IREE_HAL_EXTERNAL_BUFFER_TYPE_OPAQUE_FD = 3,
  IREE_HAL_EXTERNAL_BUFFER_TYPE_OPAQUE_WIN32 = 4,
} iree_hal_external_buffer_type_t;

enum iree_hal_external_file_flag_bits_t {
  IREE_HAL_EXTERNAL_FILE_FLAG_NONE = 0,
};

enum iree_hal_file_mode_bits_t {
  IREE_HAL_FILE_MODE_OPEN = 1,
};

enum iree_hal_mapping_mode_bits_t {
  IREE_HAL_MAPPING_MODE_SCOPED = 1,
  IREE_HAL_MAPPING_MODE_PERSISTENT = 2,
};

enum iree_hal_memory_access_bits_t {
  IREE_HAL_MEMORY_ACCESS_NONE = 0,
  IREE_HAL_MEMORY_ACCESS_READ = 1,
  IREE_HAL_MEMORY_ACCESS_WRITE = 2,
  IREE_HAL_MEMORY_ACCESS_DISCARD = 4,
  IREE_HAL_MEMORY_ACCESS_DISCARD_WRITE = 6,
  IREE_HAL_MEMORY_ACCESS_MAY_ALIAS = 8,
  IREE_HAL_MEMORY_ACCESS_UNALIGNED = 0x10,
  IREE_HAL_MEMORY_ACCESS_ANY = 0x20,
  IREE_HAL_MEMORY_ACCESS_ALL = 7,
};

enum iree_hal_memory_type_bits_t {
  IREE_HAL_MEMORY_TYPE_NONE = 0,
  IREE_HAL_MEMORY_TYPE_OPTIMAL = 1,
  IREE_HAL_MEMORY_TYPE_HOST_VISIBLE = 2,
  IREE_HAL_MEMORY_TYPE_HOST_COHERENT = 4,
  IREE_HAL_MEMORY_TYPE_HOST_CACHED = 8,
  IREE_HAL_MEMORY_TYPE_HOST_LOCAL = 0x46,
  IREE_HAL_MEMORY_TYPE_OPTIMAL_FOR_HOST = 0x47,
  IREE_HAL_MEMORY_TYPE_DEVICE_VISIBLE = 0x10,
  IREE_HAL_MEMORY_TYPE_DEVICE_LOCAL = 0x30,
  IREE_HAL_MEMORY_TYPE_OPTIMAL_FOR_DEVICE = 0x31,
};

enum iree_hal_numerical_type_bits_t {
  IREE_HAL_NUMERICAL_TYPE_UNKNOWN = 0,
  IREE_HAL_NUMERICAL_TYPE_INTEGER = 0x10,
  IREE_HAL_NUMERICAL_TYPE_INTEGER_SIGNED = 0x11,
  IREE_HAL_NUMERICAL_TYPE_INTEGER_UNSIGNED = 0x12,
  IREE_HAL_NUMERICAL_TYPE_BOOLEAN = 0x13,
  IREE_HAL_NUMERICAL_TYPE_FLOAT = 0x20,
  IREE_HAL_NUMERICAL_TYPE_FLOAT_IEEE = 0x21,
  IREE_HAL_NUMERICAL_TYPE_FLOAT_BRAIN = 0x22,
  IREE_HAL_NUMERICAL_TYPE_FLOAT_COMPLEX = 0x23,
};

enum iree_hal_semaphore_compatibility_bits_t {
  IREE_HAL_SEMAPHORE_COMPATIBILITY_NONE = 0,
  IREE_HAL_SEMAPHORE_COMPATIBILITY_HOST_WAIT = 1,
  IREE_HAL_SEMAPHORE_COMPATIBILITY_DEVICE_WAIT = 2,
  IREE_HAL_SEMAPHORE_COMPATIBILITY_HOST_SIGNAL = 4,
  IREE_HAL_SEMAPHORE_COMPATIBILITY_DEVICE_SIGNAL = 8,
  IREE_HAL_SEMAPHORE_COMPATIBILITY_HOST_ONLY = 5,
  IREE_HAL_SEMAPHORE_COMPATIBILITY_ALL = 0xf,
};

enum iree_hal_transfer_buffer_flag_bits_t {
  IREE_HAL_TRANSFER_BUFFER_FLAG_DEFAULT = 0,
};

typedef enum iree_hal_transfer_command_type_t {
  IREE_HAL_TRANSFER_COMMAND_TYPE_FILL = 0,
  IREE_HAL_TRANSFER_COMMAND_TYPE_COPY = 1,
  IREE_HAL_TRANSFER_COMMAND_TYPE_UPDATE = 2,
} iree_hal_transfer_command_type_t;

typedef enum iree_hal_wait_mode_e {
  IREE_HAL_WAIT_MODE_ALL = 0,
  IREE_HAL_WAIT_MODE_ANY = 1,
} iree_hal_wait_mode_t;

#include "iree/hal/detail/layouts.h"

typedef uint32_t iree_hal_buffer_usage_t;

typedef uint64_t iree_hal_queue_affinity_t;

typedef size_t iree_hal_device_id_t;

typedef uint32_t iree_hal_buffer_compatibility_t;

typedef uint32_t iree_hal_allocator_pool_t;

typedef uint32_t iree_hal_external_buffer_flags_t;

typedef uint16_t iree_hal_memory_access_t;

typedef uint32_t iree_hal_memory_type_t;

// What a buffer is wanted for. A field left zero takes its default.
struct iree_hal_buffer_params_t {
  iree_hal_buffer_usage_t usage;
  iree_hal_memory_access_t access;
  iree_hal_memory_type_t type;
  iree_hal_queue_affinity_t queue_affinity;
  iree_device_size_t min_alignment;
};

struct iree_hal_allocator_memory_heap_t {
  iree_hal_memory_type_t type;
  iree_hal_buffer_usage_t allowed_usage;
  iree_device_size_t max_allocation_size;
  iree_device_size_t min_alignment;
};

struct iree_hal_allocator_statistics_t {
  iree_device_size_t host_bytes_peak;
  iree_device_size_t host_bytes_allocated;
  iree_device_size_t host_bytes_freed;
  iree_device_size_t device_bytes_peak;
  iree_device_size_t device_bytes_allocated;
  iree_device_size_t device_bytes_freed;
};

// The start of every HAL object. `reserved` is padding in IREE; leave it zero.
struct iree_hal_resource_t {
  iree_atomic_ref_count_t ref_count;
  uint32_t reserved;
  const void *vtable;
};

// The start of every buffer. Read it through the accessors; implementations fill it in with
// iree_hal_buffer_initialize.
struct iree_hal_buffer_t {
  struct iree_hal_resource_t resource;
  struct iree_hal_buffer_t *allocated_buffer;
  iree_device_size_t allocation_size;
  iree_device_size_t byte_offset;
  iree_device_size_t byte_length;
  iree_allocator_t host_allocator;
  iree_hal_allocator_t *device_allocator;
  iree_hal_memory_type_t memory_type;
  iree_hal_buffer_usage_t allowed_usage;
  iree_hal_memory_access_t allowed_access;
  uint16_t flags;
};

typedef void (*iree_hal_buffer_release_fn_t)(void *user_data, struct iree_hal_buffer_t *buffer);

// Called, from any thread, once nothing uses wrapped or imported memory.
struct iree_hal_buffer_release_callback_t {
  iree_hal_buffer_release_fn_t fn;
  void *user_data;
};

struct iree_hal_allocator_vtable_t {
  void (*destroy)(iree_hal_allocator_t *allocator);
  iree_allocator_t (*host_allocator)(const iree_hal_allocator_t *allocator);
  iree_status_t (*trim)(iree_hal_allocator_t *allocator);
  void (*query_statistics)(iree_hal_allocator_t *allocator,
                           struct iree_hal_allocator_statistics_t *out_statistics);
  iree_status_t (*query_memory_heaps)(iree_hal_allocator_t *allocator,
                                      iree_host_size_t capacity,
                                      struct iree_hal_allocator_memory_heap_t *heaps,
                                      iree_host_size_t *out_count);
  iree_hal_buffer_compatibility_t (*query_buffer_compatibility)(iree_hal_allocator_t *allocator,
                                                                struct iree_hal_buffer_params_t *params,
                                                                iree_device_size_t *allocation_size);
  iree_status_t (*allocate_buffer)(iree_hal_allocator_t *allocator,
                                   const struct iree_hal_buffer_params_t *params,
                                   iree_device_size_t allocation_size,
                                   struct iree_hal_buffer_t **out_buffer);
  void (*deallocate_buffer)(iree_hal_allocator_t *allocator, struct iree_hal_buffer_t *buffer);
  iree_status_t (*import_buffer)(iree_hal_allocator_t *allocator,
                                 const struct iree_hal_buffer_params_t *params,
                                 struct iree_hal_external_buffer_t *external_buffer,
                                 struct iree_hal_buffer_release_callback_t release_callback,
                                 struct iree_hal_buffer_t **out_buffer);
  iree_status_t (*export_buffer)(iree_hal_allocator_t *allocator,
                                 struct iree_hal_buffer_t *buffer,
                                 iree_hal_external_buffer_type_t requested_type,
                                 iree_hal_external_buffer_flags_t requested_flags,
                                 struct iree_hal_external_buffer_t *out_external_buffer);
};

typedef uint32_t iree_hal_mapping_mode_t;

// Mapped bytes. `impl` is the library's.
struct iree_hal_buffer_mapping_t {
  iree_byte_span_t contents;
  struct iree_hal_buffer_t *buffer;
  struct iree_hal_buffer_mapping_impl_t impl;
};

// Offsets given to these functions count from the start of the allocation.
struct iree_hal_buffer_vtable_t {
  void (*recycle)(struct iree_hal_buffer_t *buffer);
  void (*destroy)(struct iree_hal_buffer_t *buffer);
  iree_status_t (*map_range)(struct iree_hal_buffer_t *buffer,
                             iree_hal_mapping_mode_t mapping_mode,
                             iree_hal_memory_access_t memory_access,
                             iree_device_size_t local_byte_offset,
                             iree_device_size_t local_byte_length,
                             struct iree_hal_buffer_mapping_t *mapping);
  iree_status_t (*unmap_range)(struct iree_hal_buffer_t *buffer,
                               iree_device_size_t local_byte_offset,
                               iree_device_size_t local_byte_length,
                               struct iree_hal_buffer_mapping_t *mapping);
  iree_status_t (*invalidate_range)(struct iree_hal_buffer_t *buffer,
                                    iree_device_size_t local_byte_offset,
                                    iree_device_size_t local_byte_length);
  iree_status_t (*flush_range)(struct iree_hal_buffer_t *buffer,
                               iree_device_size_t local_byte_offset,
                               iree_device_size_t local_byte_length);
};

// Fills `mapping->contents`, which it borrows.
typedef iree_status_t (*iree_hal_buffer_view_generator_callback_t)(struct iree_hal_buffer_mapping_t *mapping,
                                                                   void *user_data);

typedef uint32_t iree_hal_element_type_t;

typedef uint32_t iree_hal_encoding_type_t;

typedef uint32_t iree_hal_channel_flags_t;

typedef uint8_t iree_hal_collective_kind_t;

typedef uint8_t iree_hal_collective_reduction_t;

typedef uint8_t iree_hal_collective_element_type_t;

struct iree_hal_channel_params_t {
  iree_hal_channel_flags_t flags;
  iree_const_byte_span_t id;
  iree_string_view_t group;
  int32_t rank;
  int32_t count;
};

struct iree_hal_channel_vtable_t {
  void (*destroy)(iree_hal_channel_t *channel);
  iree_status_t (*split)(iree_hal_channel_t *base_channel,
                         int32_t color,
                         int32_t key,
                         iree_hal_channel_flags_t flags,
                         iree_hal_channel_t **out_split_channel);
  void (*query_rank_and_count)(const iree_hal_channel_t *channel,
                               int32_t *out_rank,
                               int32_t *out_count);
};

struct iree_hal_channel_provider_vtable_t {
  void (*destroy)(iree_hal_channel_provider_t *channel_provider);
  iree_status_t (*query_default_rank_and_count)(iree_hal_channel_provider_t *channel_provider,
                                                int32_t *out_rank,
                                                int32_t *out_count);
  iree_status_t (*exchange_default_id)(iree_hal_channel_provider_t *channel_provider,
                                       iree_byte_span_t id);
};

typedef uint32_t iree_hal_command_buffer_mode_t;

typedef uint32_t iree_hal_command_category_t;

typedef uint32_t iree_hal_execution_stage_t;

typedef uint32_t iree_hal_execution_barrier_flags_t;

typedef uint32_t iree_hal_access_scope_t;

struct iree_hal_buffer_binding_t {
  struct iree_hal_buffer_t *buffer;
  iree_device_size_t offset;
  iree_device_size_t length;
};

// The buffers for a command buffer's slots, given at submission.
struct iree_hal_buffer_binding_table_t {
  iree_host_size_t count;
  const struct iree_hal_buffer_binding_t *bindings;
};

struct iree_hal_memory_barrier_t {
  iree_hal_access_scope_t source_scope;
  iree_hal_access_scope_t target_scope;
};

struct iree_hal_buffer_barrier_t {
  iree_hal_access_scope_t source_scope;
  iree_hal_access_scope_t target_scope;
  struct iree_hal_buffer_ref_t buffer_ref;
};

struct iree_hal_label_color_t {
  uint8_t r;
  uint8_t g;
  uint8_t b;
  uint8_t a;
};

struct iree_hal_label_location_t {
  iree_string_view_t file;
  int line;
};

struct iree_hal_event_vtable_t {
  void (*destroy)(iree_hal_event_t *event);
};

// The start of every command buffer. Implementations fill it in with
// iree_hal_command_buffer_initialize.
struct iree_hal_command_buffer_t {
  struct iree_hal_resource_t resource;
  iree_hal_command_buffer_mode_t mode;
  iree_hal_command_category_t allowed_categories;
  iree_hal_queue_affinity_t queue_affinity;
  uint32_t binding_capacity;
  uint32_t binding_count;
  void *validation_state;
};

struct iree_hal_command_buffer_vtable_t {
  void (*destroy)(struct iree_hal_command_buffer_t *command_buffer);
  iree_status_t (*begin)(struct iree_hal_command_buffer_t *command_buffer);
  iree_status_t (*end)(struct iree_hal_command_buffer_t *command_buffer);
  void (*begin_debug_group)(struct iree_hal_command_buffer_t *command_buffer,
                            iree_string_view_t label,
                            struct iree_hal_label_color_t label_color,
                            const struct iree_hal_label_location_t *location);
  void (*end_debug_group)(struct iree_hal_command_buffer_t *command_buffer);
  iree_status_t (*execution_barrier)(struct iree_hal_command_buffer_t *command_buffer,
                                     iree_hal_execution_stage_t source_stage_mask,
                                     iree_hal_execution_stage_t target_stage_mask,
                                     iree_hal_execution_barrier_flags_t flags,
                                     iree_host_size_t memory_barrier_count,
                                     const struct iree_hal_memory_barrier_t *memory_barriers,
                                     iree_host_size_t buffer_barrier_count,
                                     const struct iree_hal_buffer_barrier_t *buffer_barriers);
  iree_status_t (*signal_event)(struct iree_hal_command_buffer_t *command_buffer,
                                iree_hal_event_t *event,
                                iree_hal_execution_stage_t source_stage_mask);
  iree_status_t (*reset_event)(struct iree_hal_command_buffer_t *command_buffer,
                               iree_hal_event_t *event,
                               iree_hal_execution_stage_t source_stage_mask);
  iree_status_t (*wait_events)(struct iree_hal_command_buffer_t *command_buffer,
                               iree_host_size_t event_count,
                               const iree_hal_event_t **events,
                               iree_hal_execution_stage_t source_stage_mask,
                               iree_hal_execution_stage_t target_stage_mask,
                               iree_host_size_t memory_barrier_count,
                               const struct iree_hal_memory_barrier_t *memory_barriers,
                               iree_host_size_t buffer_barrier_count,
                               const struct iree_hal_buffer_barrier_t *buffer_barriers);
  iree_status_t (*discard_buffer)(struct iree_hal_command_buffer_t *command_buffer,
                                  struct iree_hal_buffer_ref_t buffer_ref);
  iree_status_t (*fill_buffer)(struct iree_hal_command_buffer_t *command_buffer,
                               struct iree_hal_buffer_ref_t target_ref,
                               const void *pattern,
                               iree_host_size_t pattern_length);
  iree_status_t (*update_buffer)(struct iree_hal_command_buffer_t *command_buffer,
                                 const void *source_buffer,
                                 iree_host_size_t source_offset,
                                 struct iree_hal_buffer_ref_t target_ref);
  iree_status_t (*copy_buffer)(struct iree_hal_command_buffer_t *command_buffer,
                               struct iree_hal_buffer_ref_t source_ref,
                               struct iree_hal_buffer_ref_t target_ref);
  iree_status_t (*collective)(struct iree_hal_command_buffer_t *command_buffer,
                              iree_hal_channel_t *channel,
                              iree_hal_collective_op_t op,
                              uint32_t param,
                              struct iree_hal_buffer_ref_t send_ref,
                              struct iree_hal_buffer_ref_t recv_ref,
                              iree_device_size_t element_count);
  iree_status_t (*push_constants)(struct iree_hal_command_buffer_t *command_buffer,
                                  iree_hal_pipeline_layout_t *pipeline_layout,
                                  iree_host_size_t offset,
                                  const void *values,
                                  iree_host_size_t values_length);
  iree_status_t (*push_descriptor_set)(struct iree_hal_command_buffer_t *command_buffer,
                                       iree_hal_pipeline_layout_t *pipeline_layout,
                                       uint32_t set,
                                       iree_host_size_t binding_count,
                                       const struct iree_hal_buffer_ref_t *bindings);
  iree_status_t (*dispatch)(struct iree_hal_command_buffer_t *command_buffer,
                            iree_hal_executable_t *executable,
                            int32_t entry_point,
                            uint32_t workgroup_x,
                            uint32_t workgroup_y,
                            uint32_t workgroup_z);
  iree_status_t (*dispatch_indirect)(struct iree_hal_command_buffer_t *command_buffer,
                                     iree_hal_executable_t *executable,
                                     int32_t entry_point,
                                     struct iree_hal_buffer_ref_t workgroups_ref);
};

typedef uint32_t iree_hal_device_feature_t;

typedef uint32_t iree_hal_device_profiling_mode_t;

typedef uint32_t iree_hal_external_file_flags_t;

typedef uint32_t iree_hal_file_mode_t;

struct iree_hal_device_profiling_options_t {
  iree_hal_device_profiling_mode_t mode;
  const char *file_path;
};

struct iree_hal_file_vtable_t {
  void (*destroy)(iree_hal_file_t *file);
};

typedef uint32_t iree_hal_descriptor_set_layout_flags_t;

typedef uint32_t iree_hal_descriptor_flags_t;

struct iree_hal_descriptor_set_layout_binding_t {
  uint32_t binding;
  iree_hal_descriptor_type_t type;
  iree_hal_descriptor_flags_t flags;
};

typedef uint32_t iree_hal_semaphore_compatibility_t;

// Semaphores with a value for each. Both arrays are borrowed.
struct iree_hal_semaphore_list_t {
  iree_host_size_t count;
  iree_hal_semaphore_t **semaphores;
  uint64_t *payload_values;
};

struct iree_hal_device_vtable_t {
  void (*destroy)(iree_hal_device_t *device);
  iree_string_view_t (*id)(iree_hal_device_t *device);
  iree_allocator_t (*host_allocator)(iree_hal_device_t *device);
  iree_hal_allocator_t *(*device_allocator)(iree_hal_device_t *device);
  void (*replace_device_allocator)(iree_hal_device_t *device, iree_hal_allocator_t *new_allocator);
  void (*replace_channel_provider)(iree_hal_device_t *device,
                                   iree_hal_channel_provider_t *new_provider);
  iree_status_t (*trim)(iree_hal_device_t *device);
  iree_status_t (*query_i64)(iree_hal_device_t *device,
                             iree_string_view_t category,
                             iree_string_view_t key,
                             int64_t *out_value);
  iree_status_t (*create_channel)(iree_hal_device_t *device,
                                  iree_hal_queue_affinity_t queue_affinity,
                                  struct iree_hal_channel_params_t params,
                                  iree_hal_channel_t **out_channel);
  iree_status_t (*create_command_buffer)(iree_hal_device_t *device,
                                         iree_hal_command_buffer_mode_t mode,
                                         iree_hal_command_category_t command_categories,
                                         iree_hal_queue_affinity_t queue_affinity,
                                         iree_host_size_t binding_capacity,
                                         struct iree_hal_command_buffer_t **out_command_buffer);
  iree_status_t (*create_descriptor_set_layout)(iree_hal_device_t *device,
                                                iree_hal_descriptor_set_layout_flags_t flags,
                                                iree_host_size_t binding_count,
                                                const struct iree_hal_descriptor_set_layout_binding_t *bindings,
                                                iree_hal_descriptor_set_layout_t **out_descriptor_set_layout);
  iree_status_t (*create_event)(iree_hal_device_t *device, iree_hal_event_t **out_event);
  iree_status_t (*create_executable_cache)(iree_hal_device_t *device,
                                           iree_string_view_t identifier,
                                           iree_loop_t loop,
                                           iree_hal_executable_cache_t **out_executable_cache);
  iree_status_t (*import_file)(iree_hal_device_t *device,
                               iree_hal_queue_affinity_t queue_affinity,
                               iree_hal_memory_access_t access,
                               iree_io_file_handle_t *handle,
                               iree_hal_external_file_flags_t flags,
                               iree_hal_file_t **out_file);
  iree_status_t (*create_pipeline_layout)(iree_hal_device_t *device,
                                          iree_host_size_t push_constants,
                                          iree_host_size_t set_layout_count,
                                          iree_hal_descriptor_set_layout_t *const *set_layouts,
                                          iree_hal_pipeline_layout_t **out_pipeline_layout);
  iree_status_t (*create_semaphore)(iree_hal_device_t *device,
                                    uint64_t initial_value,
                                    iree_hal_semaphore_t **out_semaphore);
  iree_hal_semaphore_compatibility_t (*query_semaphore_compatibility)(iree_hal_device_t *device,
                                                                      iree_hal_semaphore_t *semaphore);
  iree_status_t (*queue_alloca)(iree_hal_device_t *device,
                                iree_hal_queue_affinity_t queue_affinity,
                                struct iree_hal_semaphore_list_t wait_semaphore_list,
                                struct iree_hal_semaphore_list_t signal_semaphore_list,
                                iree_hal_allocator_pool_t pool,
                                struct iree_hal_buffer_params_t params,
                                iree_device_size_t allocation_size,
                                struct iree_hal_buffer_t **out_buffer);
  iree_status_t (*queue_dealloca)(iree_hal_device_t *device,
                                  iree_hal_queue_affinity_t queue_affinity,
                                  struct iree_hal_semaphore_list_t wait_semaphore_list,
                                  struct iree_hal_semaphore_list_t signal_semaphore_list,
                                  struct iree_hal_buffer_t *buffer);
  iree_status_t (*queue_read)(iree_hal_device_t *device,
                              iree_hal_queue_affinity_t queue_affinity,
                              struct iree_hal_semaphore_list_t wait_semaphore_list,
                              struct iree_hal_semaphore_list_t signal_semaphore_list,
                              iree_hal_file_t *source_file,
                              uint64_t source_offset,
                              struct iree_hal_buffer_t *target_buffer,
                              iree_device_size_t target_offset,
                              iree_device_size_t length,
                              uint32_t flags);
  iree_status_t (*queue_write)(iree_hal_device_t *device,
                               iree_hal_queue_affinity_t queue_affinity,
                               struct iree_hal_semaphore_list_t wait_semaphore_list,
                               struct iree_hal_semaphore_list_t signal_semaphore_list,
                               struct iree_hal_buffer_t *source_buffer,
                               iree_device_size_t source_offset,
                               iree_hal_file_t *target_file,
                               uint64_t target_offset,
                               iree_device_size_t length,
                               uint32_t flags);
  iree_status_t (*queue_execute)(iree_hal_device_t *device,
                                 iree_hal_queue_affinity_t queue_affinity,
                                 struct iree_hal_semaphore_list_t wait_semaphore_list,
                                 struct iree_hal_semaphore_list_t signal_semaphore_list,
                                 iree_host_size_t command_buffer_count,
                                 struct iree_hal_command_buffer_t *const *command_buffers,
                                 const struct iree_hal_buffer_binding_table_t *binding_tables);
  iree_status_t (*queue_flush)(iree_hal_device_t *device, iree_hal_queue_affinity_t queue_affinity);
  iree_status_t (*wait_semaphores)(iree_hal_device_t *device,
                                   iree_hal_wait_mode_t wait_mode,
                                   struct iree_hal_semaphore_list_t semaphore_list,
                                   iree_timeout_t timeout);
  iree_status_t (*profiling_begin)(iree_hal_device_t *device,
                                   const struct iree_hal_device_profiling_options_t *options);
  iree_status_t (*profiling_flush)(iree_hal_device_t *device);
  iree_status_t (*profiling_end)(iree_hal_device_t *device);
};

// A fixed number of places for devices, which it holds references to.
struct iree_hal_device_list_t {
  iree_allocator_t host_allocator;
  iree_host_size_t capacity;
  iree_host_size_t count;
  iree_hal_device_t *devices[0];
};

struct iree_hal_device_info_t {
  iree_hal_device_id_t device_id;
  iree_string_view_t path;
  iree_string_view_t name;
};

struct iree_hal_driver_vtable_t {
  void (*destroy)(iree_hal_driver_t *driver);
  iree_status_t (*query_available_devices)(iree_hal_driver_t *driver,
                                           iree_allocator_t host_allocator,
                                           iree_host_size_t *out_device_info_count,
                                           struct iree_hal_device_info_t **out_device_infos);
  iree_status_t (*dump_device_info)(iree_hal_driver_t *driver,
                                    iree_hal_device_id_t device_id,
                                    iree_string_builder_t *builder);
  iree_status_t (*create_device_by_id)(iree_hal_driver_t *driver,
                                       iree_hal_device_id_t device_id,
                                       iree_host_size_t param_count,
                                       const iree_string_pair_t *params,
                                       iree_allocator_t host_allocator,
                                       iree_hal_device_t **out_device);
  iree_status_t (*create_device_by_path)(iree_hal_driver_t *driver,
                                         iree_string_view_t driver_name,
                                         iree_string_view_t device_path,
                                         iree_host_size_t param_count,
                                         const iree_string_pair_t *params,
                                         iree_allocator_t host_allocator,
                                         iree_hal_device_t **out_device);
};

typedef uint8_t iree_hal_numerical_type_t;

typedef uint32_t iree_hal_executable_caching_mode_t;

// Start from iree_hal_executable_params_initialize. There is one layout for each entry point;
// Halyard's executable cache also takes none, and then goes by the code. Constant i gives the
// specialisation constant with id i its value.
struct iree_hal_executable_params_t {
  iree_hal_executable_caching_mode_t caching_mode;
  iree_string_view_t executable_format;
  iree_const_byte_span_t executable_data;
  iree_host_size_t pipeline_layout_count;
  iree_hal_pipeline_layout_t *const *pipeline_layouts;
  iree_host_size_t constant_count;
  const uint32_t *constants;
};

struct iree_hal_descriptor_set_layout_vtable_t {
  void (*destroy)(iree_hal_descriptor_set_layout_t *descriptor_set_layout);
};

struct iree_hal_pipeline_layout_vtable_t {
  void (*destroy)(iree_hal_pipeline_layout_t *pipeline_layout);
};

struct iree_hal_executable_vtable_t {
  void (*destroy)(iree_hal_executable_t *executable);
};

struct iree_hal_executable_cache_vtable_t {
  void (*destroy)(iree_hal_executable_cache_t *executable_cache);
  bool (*can_prepare_format)(iree_hal_executable_cache_t *executable_cache,
                             iree_hal_executable_caching_mode_t caching_mode,
                             iree_string_view_t executable_format);
  iree_status_t (*prepare_executable)(iree_hal_executable_cache_t *executable_cache,
                                      const struct iree_hal_executable_params_t *executable_params,
                                      iree_hal_executable_t **out_executable);
};

// `capacity` semaphore pointers follow it, and then as many values. In a large fence that Halyard made, an index of
// them comes last.
struct iree_hal_fence_t {
  iree_atomic_ref_count_t ref_count;
  uint32_t reserved;
  iree_allocator_t host_allocator;
  uint16_t capacity;
  uint16_t count;
};

struct iree_hal_driver_info_t {
  iree_string_view_t driver_name;
  iree_string_view_t full_name;
};

// What `enumerate` gives stays the factory's.
struct iree_hal_driver_factory_t {
  void *self;
  iree_status_t (*enumerate)(void *self,
                             iree_host_size_t *out_driver_info_count,
                             const struct iree_hal_driver_info_t **out_driver_infos);
  iree_status_t (*try_create)(void *self,
                              iree_string_view_t driver_name,
                              iree_allocator_t host_allocator,
                              iree_hal_driver_t **out_driver);
};

struct iree_hal_resource_vtable_t {
  void (*destroy)(struct iree_hal_resource_t *resource);
};

struct iree_hal_semaphore_vtable_t {
  void (*destroy)(iree_hal_semaphore_t *semaphore);
  iree_status_t (*query)(iree_hal_semaphore_t *semaphore, uint64_t *out_value);
  iree_status_t (*signal)(iree_hal_semaphore_t *semaphore, uint64_t new_value);
  void (*fail)(iree_hal_semaphore_t *semaphore, iree_status_t status);
  iree_status_t (*wait)(iree_hal_semaphore_t *semaphore, uint64_t value, iree_timeout_t timeout);
};

typedef iree_device_size_t iree_hal_dim_t;

typedef uint32_t iree_hal_transfer_buffer_flags_t;

// One end of a transfer: the device buffer, or host memory if that is NULL.
struct iree_hal_transfer_buffer_t {
  iree_byte_span_t host_buffer;
  struct iree_hal_buffer_t *device_buffer;
};

// -------------------------------------------------------------------------------------------------
// Allocators of buffers.
// -------------------------------------------------------------------------------------------------

// Makes an allocator of plain host memory, whose buffers no GPU can use.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_allocator_create_heap(iree_string_view_t identifier,
                                             iree_allocator_t data_allocator,
                                             iree_allocator_t host_allocator,
                                             iree_hal_allocator_t **out_allocator);

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_hal_allocator_retain(iree_hal_allocator_t *allocator);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_hal_allocator_release(iree_hal_allocator_t *allocator);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `allocator`.
// Threads: no other may be using it.
void iree_hal_allocator_destroy(iree_hal_allocator_t *allocator);

// Where its objects' own memory comes from.
// Ownership: borrows its arguments.
// Threads: any.
iree_allocator_t iree_hal_allocator_host_allocator(const iree_hal_allocator_t *allocator);

// Gives unused pooled memory back.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_allocator_trim(iree_hal_allocator_t *allocator);

// Bytes allocated and freed so far.
// Ownership: borrows its arguments.
// Threads: any.
void iree_hal_allocator_query_statistics(iree_hal_allocator_t *allocator,
                                         iree_hal_allocator_statistics_t *out_statistics);

// Appends the statistics as a table.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_allocator_statistics_format(const iree_hal_allocator_statistics_t *statistics,
                                                   iree_string_builder_t *builder);

// Prints the statistics as a table.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_allocator_statistics_fprint(FILE *file, iree_hal_allocator_t *allocator);

// Lists the kinds of memory, best first. OUT_OF_RANGE, with the count, if `capacity` is too small.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_allocator_query_memory_heaps(iree_hal_allocator_t *allocator,
                                                    iree_host_size_t capacity,
                                                    iree_hal_allocator_memory_heap_t *heaps,
                                                    iree_host_size_t *out_count);

// What such a buffer could do and, unless that is nothing, the parameters and size that it would
// have. Both outputs may be NULL.
// Ownership: borrows its arguments.
// Threads: any.
iree_hal_buffer_compatibility_t iree_hal_allocator_query_buffer_compatibility(iree_hal_allocator_t *allocator,
                                                                              iree_hal_buffer_params_t params,
                                                                              iree_device_size_t allocation_size,
                                                                              iree_hal_buffer_params_t *out_params,
                                                                              iree_device_size_t *out_allocation_size);

// Allocates a buffer with unspecified contents.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_allocator_allocate_buffer(iree_hal_allocator_t *allocator,
                                                 iree_hal_buffer_params_t params,
                                                 iree_device_size_t allocation_size,
                                                 iree_hal_buffer_t **out_buffer);

// Takes back a buffer that has no references left. For allocators that wrap others.
// Ownership: consumes `buffer`.
// Threads: any.
void iree_hal_allocator_deallocate_buffer(iree_hal_allocator_t *allocator,
                                          iree_hal_buffer_t *buffer);

// Makes a buffer over the caller's memory, or gives UNAVAILABLE where that cannot be done.
// Ownership: release the result. On success the memory must live until the callback runs.
// Threads: any.
iree_status_t iree_hal_allocator_import_buffer(iree_hal_allocator_t *allocator,
                                               iree_hal_buffer_params_t params,
                                               iree_hal_external_buffer_t *external_buffer,
                                               iree_hal_buffer_release_callback_t release_callback,
                                               iree_hal_buffer_t **out_buffer);

// Gives a handle to a buffer's memory.
// Ownership: a pointer lasts as long as the buffer. A file descriptor is the caller's to close.
// Threads: any.
iree_status_t iree_hal_allocator_export_buffer(iree_hal_allocator_t *allocator,
                                               iree_hal_buffer_t *buffer,
                                               iree_hal_external_buffer_type_t requested_type,
                                               iree_hal_external_buffer_flags_t requested_flags,
                                               iree_hal_external_buffer_t *out_external_buffer);

// -------------------------------------------------------------------------------------------------
// Buffers.
// -------------------------------------------------------------------------------------------------

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_hal_buffer_retain(iree_hal_buffer_t *buffer);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_hal_buffer_release(iree_hal_buffer_t *buffer);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `buffer`.
// Threads: no other may be using it.
void iree_hal_buffer_destroy(iree_hal_buffer_t *buffer);

// Hands a buffer with no references to its allocator, or destroys it if it has none. For vtables.
// Ownership: consumes `buffer`.
// Threads: any.
void iree_hal_buffer_recycle(iree_hal_buffer_t *buffer);

// Fills in the header of a host's own buffer, with one reference.
// Ownership: retains `allocated_buffer` unless that is `buffer` itself.
// Threads: any.
void iree_hal_buffer_initialize(iree_allocator_t host_allocator,
                                iree_hal_allocator_t *device_allocator,
                                iree_hal_buffer_t *allocated_buffer,
                                iree_device_size_t allocation_size,
                                iree_device_size_t byte_offset,
                                iree_device_size_t byte_length,
                                iree_hal_memory_type_t memory_type,
                                iree_hal_memory_access_t allowed_access,
                                iree_hal_buffer_usage_t allowed_usage,
                                const iree_hal_buffer_vtable_t *vtable,
                                iree_hal_buffer_t *buffer);

// The buffer that owns the memory.
// Ownership: the result is borrowed.
// Threads: any.
iree_hal_buffer_t *iree_hal_buffer_allocated_buffer(const iree_hal_buffer_t *buffer);

// The size of the whole allocation.
// Ownership: borrows its arguments.
// Threads: any.
iree_device_size_t iree_hal_buffer_allocation_size(const iree_hal_buffer_t *buffer);

// Where the buffer starts in its allocation.
// Ownership: borrows its arguments.
// Threads: any.
iree_device_size_t iree_hal_buffer_byte_offset(const iree_hal_buffer_t *buffer);

// The buffer's size.
// Ownership: borrows its arguments.
// Threads: any.
iree_device_size_t iree_hal_buffer_byte_length(const iree_hal_buffer_t *buffer);

// What memory it is in.
// Ownership: borrows its arguments.
// Threads: any.
iree_hal_memory_type_t iree_hal_buffer_memory_type(const iree_hal_buffer_t *buffer);

// How it may be accessed.
// Ownership: borrows its arguments.
// Threads: any.
iree_hal_memory_access_t iree_hal_buffer_allowed_access(const iree_hal_buffer_t *buffer);

// What it may be used for.
// Ownership: borrows its arguments.
// Threads: any.
iree_hal_buffer_usage_t iree_hal_buffer_allowed_usage(const iree_hal_buffer_t *buffer);

// PERMISSION_DENIED unless the type has all the expected bits.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_buffer_validate_memory_type(iree_hal_memory_type_t actual_memory_type,
                                                   iree_hal_memory_type_t expected_memory_type);

// PERMISSION_DENIED unless the required access is allowed.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_buffer_validate_access(iree_hal_memory_access_t allowed_memory_access,
                                              iree_hal_memory_access_t required_memory_access);

// PERMISSION_DENIED unless the required usage is allowed.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_buffer_validate_usage(iree_hal_buffer_usage_t allowed_usage,
                                             iree_hal_buffer_usage_t required_usage);

// OUT_OF_RANGE unless the range lies within the buffer.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_buffer_validate_range(iree_hal_buffer_t *buffer,
                                             iree_device_size_t byte_offset,
                                             iree_device_size_t byte_length);

// Checks a range against `max_length`, adds `base_offset` and resolves IREE_WHOLE_BUFFER.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_buffer_calculate_range(iree_device_size_t base_offset,
                                              iree_device_size_t max_length,
                                              iree_device_size_t offset,
                                              iree_device_size_t length,
                                              iree_device_size_t *out_adjusted_offset,
                                              iree_device_size_t *out_adjusted_length);

// Whether two ranges share no, some or all of their bytes.
// Ownership: borrows its arguments.
// Threads: any.
iree_hal_buffer_overlap_t iree_hal_buffer_test_overlap(iree_hal_buffer_t *lhs_buffer,
                                                       iree_device_size_t lhs_offset,
                                                       iree_device_size_t lhs_length,
                                                       iree_hal_buffer_t *rhs_buffer,
                                                       iree_device_size_t rhs_offset,
                                                       iree_device_size_t rhs_length);

// A buffer over a range of this one.
// Ownership: release the result, which keeps the allocation alive.
// Threads: any.
iree_status_t iree_hal_buffer_subspan(iree_hal_buffer_t *buffer,
                                      iree_device_size_t byte_offset,
                                      iree_device_size_t byte_length,
                                      iree_hal_buffer_t **out_buffer);

// A new buffer over a range of an allocation. `device_allocator` may be NULL.
// Ownership: release the result, which keeps the allocation alive. `device_allocator` must outlive it.
// Threads: any.
iree_status_t iree_hal_subspan_buffer_create(iree_hal_buffer_t *allocated_buffer,
                                             iree_device_size_t byte_offset,
                                             iree_device_size_t byte_length,
                                             iree_hal_allocator_t *device_allocator,
                                             iree_allocator_t host_allocator,
                                             iree_hal_buffer_t **out_buffer);

// Makes a subspan in the caller's memory.
// Ownership: retains `allocated_buffer` until iree_hal_subspan_buffer_deinitialize.
// Threads: any.
void iree_hal_subspan_buffer_initialize(iree_hal_buffer_t *allocated_buffer,
                                        iree_device_size_t byte_offset,
                                        iree_device_size_t byte_length,
                                        iree_hal_allocator_t *device_allocator,
                                        iree_allocator_t host_allocator,
                                        iree_hal_buffer_t *out_buffer);

// Ends a subspan that is in the caller's memory.
// Ownership: releases its allocated buffer.
// Threads: any.
void iree_hal_subspan_buffer_deinitialize(iree_hal_buffer_t *buffer);

// A buffer over host memory, aligned to 64 bytes unless the access has UNALIGNED.
// Ownership: release the result. On success the memory must live until the callback runs.
// Threads: any.
iree_status_t iree_hal_heap_buffer_wrap(iree_hal_allocator_t *allocator,
                                        iree_hal_memory_type_t memory_type,
                                        iree_hal_memory_access_t allowed_access,
                                        iree_hal_buffer_usage_t allowed_usage,
                                        iree_device_size_t allocation_size,
                                        iree_byte_span_t data,
                                        iree_hal_buffer_release_callback_t release_callback,
                                        iree_hal_buffer_t **out_buffer);

// -------------------------------------------------------------------------------------------------
// Buffer views: a buffer with a shape and an element type.
// -------------------------------------------------------------------------------------------------

// Makes a view of a buffer.
// Ownership: release the result, which holds the buffer.
// Threads: any.
iree_status_t iree_hal_buffer_view_create(iree_hal_buffer_t *buffer,
                                          iree_host_size_t shape_rank,
                                          const iree_hal_dim_t *shape,
                                          iree_hal_element_type_t element_type,
                                          iree_hal_encoding_type_t encoding_type,
                                          iree_allocator_t host_allocator,
                                          iree_hal_buffer_view_t **out_buffer_view);

// Makes a view with another's shape and type.
// Ownership: release the result, which holds the buffer.
// Threads: any.
iree_status_t iree_hal_buffer_view_create_like(iree_hal_buffer_t *buffer,
                                               iree_hal_buffer_view_t *like_view,
                                               iree_allocator_t host_allocator,
                                               iree_hal_buffer_view_t **out_buffer_view);

// Allocates a buffer for the shape and uploads any initial data, as much of it as fits.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_buffer_view_allocate_buffer_copy(iree_hal_device_t *device,
                                                        iree_hal_allocator_t *allocator,
                                                        iree_host_size_t shape_rank,
                                                        const iree_hal_dim_t *shape,
                                                        iree_hal_element_type_t element_type,
                                                        iree_hal_encoding_type_t encoding_type,
                                                        iree_hal_buffer_params_t buffer_params,
                                                        iree_const_byte_span_t initial_data,
                                                        iree_hal_buffer_view_t **out_buffer_view);

// Allocates a buffer for the shape and has the callback fill it.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_buffer_view_generate_buffer(iree_hal_device_t *device,
                                                   iree_hal_allocator_t *allocator,
                                                   iree_host_size_t shape_rank,
                                                   const iree_hal_dim_t *shape,
                                                   iree_hal_element_type_t element_type,
                                                   iree_hal_encoding_type_t encoding_type,
                                                   iree_hal_buffer_params_t buffer_params,
                                                   iree_hal_buffer_view_generator_callback_t callback,
                                                   void *user_data,
                                                   iree_hal_buffer_view_t **out_buffer_view);

// Allocates a view from text such as `2x2xf32=[1 2][3 4]`.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_buffer_view_parse(iree_string_view_t value,
                                         iree_hal_device_t *device,
                                         iree_hal_allocator_t *device_allocator,
                                         iree_hal_buffer_view_t **out_buffer_view);

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_hal_buffer_view_retain(iree_hal_buffer_view_t *buffer_view);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_hal_buffer_view_release(iree_hal_buffer_view_t *buffer_view);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `buffer_view`.
// Threads: no other may be using it.
void iree_hal_buffer_view_destroy(iree_hal_buffer_view_t *buffer_view);

// The buffer.
// Ownership: the result is borrowed.
// Threads: any.
iree_hal_buffer_t *iree_hal_buffer_view_buffer(const iree_hal_buffer_view_t *buffer_view);

// How many dimensions it has.
// Ownership: borrows its arguments.
// Threads: any.
iree_host_size_t iree_hal_buffer_view_shape_rank(const iree_hal_buffer_view_t *buffer_view);

// The dimensions.
// Ownership: the result is the view's.
// Threads: any.
const iree_hal_dim_t *iree_hal_buffer_view_shape_dims(const iree_hal_buffer_view_t *buffer_view);

// One dimension, or 0 past the last.
// Ownership: borrows its arguments.
// Threads: any.
iree_hal_dim_t iree_hal_buffer_view_shape_dim(const iree_hal_buffer_view_t *buffer_view,
                                              iree_host_size_t index);

// Copies the dimensions. OUT_OF_RANGE, with the rank, if they do not fit.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_buffer_view_shape(const iree_hal_buffer_view_t *buffer_view,
                                         iree_host_size_t rank_capacity,
                                         iree_hal_dim_t *out_shape,
                                         iree_host_size_t *out_shape_rank);

// Changes the dimensions, keeping the rank and the element count.
// Threads: no other may be using the view.
// Ownership: borrows its arguments.
iree_status_t iree_hal_buffer_view_reshape(iree_hal_buffer_view_t *buffer_view,
                                           const iree_hal_dim_t *shape,
                                           iree_host_size_t shape_rank);

// The product of the dimensions.
// Ownership: borrows its arguments.
// Threads: any.
iree_host_size_t iree_hal_buffer_view_element_count(const iree_hal_buffer_view_t *buffer_view);

// The elements' type.
// Ownership: borrows its arguments.
// Threads: any.
iree_hal_element_type_t iree_hal_buffer_view_element_type(const iree_hal_buffer_view_t *buffer_view);

// Bytes in an element.
// Ownership: borrows its arguments.
// Threads: any.
iree_host_size_t iree_hal_buffer_view_element_size(const iree_hal_buffer_view_t *buffer_view);

// How the elements are arranged.
// Ownership: borrows its arguments.
// Threads: any.
iree_hal_encoding_type_t iree_hal_buffer_view_encoding_type(const iree_hal_buffer_view_t *buffer_view);

// Bytes in all the elements.
// Ownership: borrows its arguments.
// Threads: any.
iree_device_size_t iree_hal_buffer_view_byte_length(const iree_hal_buffer_view_t *buffer_view);

// An element's byte offset.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_buffer_view_compute_offset(const iree_hal_buffer_view_t *buffer_view,
                                                  iree_host_size_t indices_count,
                                                  const iree_hal_dim_t *indices,
                                                  iree_device_size_t *out_offset);

// The bytes of a contiguous slice.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_buffer_view_compute_range(const iree_hal_buffer_view_t *buffer_view,
                                                 iree_host_size_t indices_count,
                                                 const iree_hal_dim_t *start_indices,
                                                 iree_host_size_t lengths_count,
                                                 const iree_hal_dim_t *lengths,
                                                 iree_device_size_t *out_start_offset,
                                                 iree_device_size_t *out_length);

// Bytes in a dense shape.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_buffer_compute_view_size(iree_host_size_t shape_rank,
                                                const iree_hal_dim_t *shape,
                                                iree_hal_element_type_t element_type,
                                                iree_hal_encoding_type_t encoding_type,
                                                iree_device_size_t *out_allocation_size);

// An element's byte offset in a dense shape.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_buffer_compute_view_offset(iree_host_size_t shape_rank,
                                                  const iree_hal_dim_t *shape,
                                                  iree_hal_element_type_t element_type,
                                                  iree_hal_encoding_type_t encoding_type,
                                                  iree_host_size_t indices_count,
                                                  const iree_hal_dim_t *indices,
                                                  iree_device_size_t *out_offset);

// The bytes of a contiguous slice of a dense shape.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_buffer_compute_view_range(iree_host_size_t shape_rank,
                                                 const iree_hal_dim_t *shape,
                                                 iree_hal_element_type_t element_type,
                                                 iree_hal_encoding_type_t encoding_type,
                                                 iree_host_size_t indices_count,
                                                 const iree_hal_dim_t *start_indices,
                                                 iree_host_size_t lengths_count,
                                                 const iree_hal_dim_t *lengths,
                                                 iree_device_size_t *out_start_offset,
                                                 iree_device_size_t *out_length);

// Writes the view as text. OUT_OF_RANGE, with the length, if `buffer` is NULL or too small.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_buffer_view_format(const iree_hal_buffer_view_t *buffer_view,
                                          iree_host_size_t max_element_count,
                                          iree_host_size_t buffer_capacity,
                                          char *buffer,
                                          iree_host_size_t *out_buffer_length);

// Appends the view as text.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_buffer_view_append_to_builder(iree_hal_buffer_view_t *buffer_view,
                                                     iree_host_size_t max_element_count,
                                                     iree_string_builder_t *builder);

// Prints the view as text.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_buffer_view_fprint(FILE *file,
                                          const iree_hal_buffer_view_t *buffer_view,
                                          iree_host_size_t max_element_count,
                                          iree_allocator_t host_allocator);

// -------------------------------------------------------------------------------------------------
// Collective channels, which Halyard's device answers with UNIMPLEMENTED.
// -------------------------------------------------------------------------------------------------

// Makes a channel.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_channel_create(iree_hal_device_t *device,
                                      iree_hal_queue_affinity_t queue_affinity,
                                      iree_hal_channel_params_t params,
                                      iree_hal_channel_t **out_channel);

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_hal_channel_retain(iree_hal_channel_t *channel);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_hal_channel_release(iree_hal_channel_t *channel);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `channel`.
// Threads: no other may be using it.
void iree_hal_channel_destroy(iree_hal_channel_t *channel);

// Splits a channel by colour. IREE_HAL_CHANNEL_NO_COLOR gives NULL.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_channel_split(iree_hal_channel_t *base_channel,
                                     int32_t color,
                                     int32_t key,
                                     iree_hal_channel_flags_t flags,
                                     iree_hal_channel_t **out_split_channel);

// This participant's rank, and how many there are. Either output may be NULL.
// Ownership: borrows its arguments.
// Threads: any.
void iree_hal_channel_query_rank_and_count(const iree_hal_channel_t *channel,
                                           int32_t *out_rank,
                                           int32_t *out_count);

// This participant's rank.
// Ownership: borrows its arguments.
// Threads: any.
int32_t iree_hal_channel_rank(const iree_hal_channel_t *channel);

// How many participants there are.
// Ownership: borrows its arguments.
// Threads: any.
int32_t iree_hal_channel_count(const iree_hal_channel_t *channel);

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_hal_channel_provider_retain(iree_hal_channel_provider_t *channel_provider);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_hal_channel_provider_release(iree_hal_channel_provider_t *channel_provider);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `channel_provider`.
// Threads: no other may be using it.
void iree_hal_channel_provider_destroy(iree_hal_channel_provider_t *channel_provider);

// The rank and count that channels get by default.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_channel_provider_query_default_rank_and_count(iree_hal_channel_provider_t *channel_provider,
                                                                     int32_t *out_rank,
                                                                     int32_t *out_count);

// Shares rank 0's id with the other participants.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_channel_provider_exchange_default_id(iree_hal_channel_provider_t *channel_provider,
                                                            iree_byte_span_t id);

// Bytes in an element; 0 for an unknown type.
// Ownership: borrows its arguments.
// Threads: any.
iree_device_size_t iree_hal_collective_element_byte_count(iree_hal_collective_element_type_t element_type);

// -------------------------------------------------------------------------------------------------
// Command buffers. Commands with no barrier between them may run at the same time.
// -------------------------------------------------------------------------------------------------

// Makes a command buffer.
// Ownership: release the result.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_create(iree_hal_device_t *device,
                                             iree_hal_command_buffer_mode_t mode,
                                             iree_hal_command_category_t command_categories,
                                             iree_hal_queue_affinity_t queue_affinity,
                                             iree_host_size_t binding_capacity,
                                             iree_hal_command_buffer_t **out_command_buffer);

// Makes, records and ends a command buffer of transfers.
// Ownership: release the result.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_create_transfer_command_buffer(iree_hal_device_t *device,
                                                      iree_hal_command_buffer_mode_t mode,
                                                      iree_hal_queue_affinity_t queue_affinity,
                                                      iree_host_size_t transfer_count,
                                                      const iree_hal_transfer_command_t *transfer_commands,
                                                      iree_hal_command_buffer_t **out_command_buffer);

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_hal_command_buffer_retain(iree_hal_command_buffer_t *command_buffer);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_hal_command_buffer_release(iree_hal_command_buffer_t *command_buffer);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `command_buffer`.
// Threads: no other may be using it.
void iree_hal_command_buffer_destroy(iree_hal_command_buffer_t *command_buffer);

// How many zeroed bytes a host's own command buffer must provide for validation.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_host_size_t iree_hal_command_buffer_validation_state_size(iree_hal_command_buffer_mode_t mode,
                                                               iree_host_size_t binding_capacity);

// Fills in the header of a host's own command buffer, with one reference.
// Ownership: `device_allocator` and `validation_state` must outlive it.
// Threads: one at a time while it records; any after it has ended.
void iree_hal_command_buffer_initialize(iree_hal_allocator_t *device_allocator,
                                        iree_hal_command_buffer_mode_t mode,
                                        iree_hal_command_category_t command_categories,
                                        iree_hal_queue_affinity_t queue_affinity,
                                        iree_host_size_t binding_capacity,
                                        void *validation_state,
                                        const iree_hal_command_buffer_vtable_t *vtable,
                                        iree_hal_command_buffer_t *command_buffer);

// The mode that it was made with.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_hal_command_buffer_mode_t iree_hal_command_buffer_mode(const iree_hal_command_buffer_t *command_buffer);

// The commands that it takes.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_hal_command_category_t iree_hal_command_buffer_allowed_categories(const iree_hal_command_buffer_t *command_buffer);

// Starts recording.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_begin(iree_hal_command_buffer_t *command_buffer);

// Ends recording, after which it can be submitted.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_end(iree_hal_command_buffer_t *command_buffer);

// Opens a labelled group. `location` may be NULL.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
void iree_hal_command_buffer_begin_debug_group(iree_hal_command_buffer_t *command_buffer,
                                               iree_string_view_t label,
                                               iree_hal_label_color_t label_color,
                                               const iree_hal_label_location_t *location);

// Closes the latest group.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
void iree_hal_command_buffer_end_debug_group(iree_hal_command_buffer_t *command_buffer);

// Makes later commands wait for earlier ones, and see what they wrote.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_execution_barrier(iree_hal_command_buffer_t *command_buffer,
                                                        iree_hal_execution_stage_t source_stage_mask,
                                                        iree_hal_execution_stage_t target_stage_mask,
                                                        iree_hal_execution_barrier_flags_t flags,
                                                        iree_host_size_t memory_barrier_count,
                                                        const iree_hal_memory_barrier_t *memory_barriers,
                                                        iree_host_size_t buffer_barrier_count,
                                                        const iree_hal_buffer_barrier_t *buffer_barriers);

// Sets an event once the earlier commands are done.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_signal_event(iree_hal_command_buffer_t *command_buffer,
                                                   iree_hal_event_t *event,
                                                   iree_hal_execution_stage_t source_stage_mask);

// Clears an event.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_reset_event(iree_hal_command_buffer_t *command_buffer,
                                                  iree_hal_event_t *event,
                                                  iree_hal_execution_stage_t source_stage_mask);

// Makes later commands wait for those that came before the events were set.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_wait_events(iree_hal_command_buffer_t *command_buffer,
                                                  iree_host_size_t event_count,
                                                  const iree_hal_event_t **events,
                                                  iree_hal_execution_stage_t source_stage_mask,
                                                  iree_hal_execution_stage_t target_stage_mask,
                                                  iree_host_size_t memory_barrier_count,
                                                  const iree_hal_memory_barrier_t *memory_barriers,
                                                  iree_host_size_t buffer_barrier_count,
                                                  const iree_hal_buffer_barrier_t *buffer_barriers);

// Says that a range's contents are no longer needed.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_discard_buffer(iree_hal_command_buffer_t *command_buffer,
                                                     iree_hal_buffer_ref_t buffer_ref);

// Fills a range with a pattern of 1, 2 or 4 bytes, of which its offset and length are multiples.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_fill_buffer(iree_hal_command_buffer_t *command_buffer,
                                                  iree_hal_buffer_ref_t target_ref,
                                                  const void *pattern,
                                                  iree_host_size_t pattern_length);

// Writes host bytes, as they are now, to a range.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_update_buffer(iree_hal_command_buffer_t *command_buffer,
                                                    const void *source_buffer,
                                                    iree_host_size_t source_offset,
                                                    iree_hal_buffer_ref_t target_ref);

// Copies between ranges of one length that do not overlap.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_copy_buffer(iree_hal_command_buffer_t *command_buffer,
                                                  iree_hal_buffer_ref_t source_ref,
                                                  iree_hal_buffer_ref_t target_ref);

// Records a collective operation.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_collective(iree_hal_command_buffer_t *command_buffer,
                                                 iree_hal_channel_t *channel,
                                                 iree_hal_collective_op_t op,
                                                 uint32_t param,
                                                 iree_hal_buffer_ref_t send_ref,
                                                 iree_hal_buffer_ref_t recv_ref,
                                                 iree_device_size_t element_count);

// Sets constants for later dispatches. `offset` and the length are in bytes.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_push_constants(iree_hal_command_buffer_t *command_buffer,
                                                     iree_hal_pipeline_layout_t *pipeline_layout,
                                                     iree_host_size_t offset,
                                                     const void *values,
                                                     iree_host_size_t values_length);

// Binds buffers for later dispatches. Each reference's `ordinal` is its binding.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_push_descriptor_set(iree_hal_command_buffer_t *command_buffer,
                                                          iree_hal_pipeline_layout_t *pipeline_layout,
                                                          uint32_t set,
                                                          iree_host_size_t binding_count,
                                                          const iree_hal_buffer_ref_t *bindings);

// Runs an entry point over a grid of workgroups. An empty grid does nothing.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_dispatch(iree_hal_command_buffer_t *command_buffer,
                                               iree_hal_executable_t *executable,
                                               int32_t entry_point,
                                               uint32_t workgroup_x,
                                               uint32_t workgroup_y,
                                               uint32_t workgroup_z);

// Runs an entry point over a grid whose three 32-bit counts are read from a buffer when it runs.
// They must be within the device's limits.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_dispatch_indirect(iree_hal_command_buffer_t *command_buffer,
                                                        iree_hal_executable_t *executable,
                                                        int32_t entry_point,
                                                        iree_hal_buffer_ref_t workgroups_ref);

// Checks a table against the slots that the commands use.
// Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
// Threads: one at a time while it records; any after it has ended.
iree_status_t iree_hal_command_buffer_validate_binding_table(iree_hal_command_buffer_t *command_buffer,
                                                             const iree_hal_buffer_binding_table_t *binding_table);

// Makes an event.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_event_create(iree_hal_device_t *device, iree_hal_event_t **out_event);

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_hal_event_retain(iree_hal_event_t *event);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_hal_event_release(iree_hal_event_t *event);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `event`.
// Threads: no other may be using it.
void iree_hal_event_destroy(iree_hal_event_t *event);

// -------------------------------------------------------------------------------------------------
// Devices.
// -------------------------------------------------------------------------------------------------

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_hal_device_retain(iree_hal_device_t *device);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_hal_device_release(iree_hal_device_t *device);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `device`.
// Threads: no other may be using it.
void iree_hal_device_destroy(iree_hal_device_t *device);

// The device's identifier.
// Ownership: the result is the device's.
// Threads: any.
iree_string_view_t iree_hal_device_id(iree_hal_device_t *device);

// Where its objects' own memory comes from.
// Ownership: borrows its arguments.
// Threads: any.
iree_allocator_t iree_hal_device_host_allocator(iree_hal_device_t *device);

// Its allocator of buffers.
// Ownership: the result is borrowed.
// Threads: any.
iree_hal_allocator_t *iree_hal_device_allocator(iree_hal_device_t *device);

// Swaps the allocator, usually for one that wraps it.
// Ownership: retains the new one and releases the old.
// Threads: no other may be using the device.
void iree_hal_device_replace_allocator(iree_hal_device_t *device,
                                       iree_hal_allocator_t *new_allocator);

// Sets the channel provider, which may be NULL.
// Ownership: retains the new one and releases the old.
// Threads: no other may be using the device.
void iree_hal_device_replace_channel_provider(iree_hal_device_t *device,
                                              iree_hal_channel_provider_t *new_provider);

// Gives unused pooled memory back.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_device_trim(iree_hal_device_t *device);

// Looks up a fact about the device. An unknown one is NOT_FOUND.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_device_query_i64(iree_hal_device_t *device,
                                        iree_string_view_t category,
                                        iree_string_view_t key,
                                        int64_t *out_value);

// How the device can use a semaphore.
// Ownership: borrows its arguments.
// Threads: any.
iree_hal_semaphore_compatibility_t iree_hal_device_query_semaphore_compatibility(iree_hal_device_t *device,
                                                                                 iree_hal_semaphore_t *semaphore);

// Blocks until all or any of the points are reached. ABORTED if one fails; DEADLINE_EXCEEDED if
// the time is up.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_device_wait_semaphores(iree_hal_device_t *device,
                                              iree_hal_wait_mode_t wait_mode,
                                              iree_hal_semaphore_list_t semaphore_list,
                                              iree_timeout_t timeout);

// Starts profiling. Halyard's device writes a trace to `file_path`, if there is one, at the end.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_device_profiling_begin(iree_hal_device_t *device,
                                              const iree_hal_device_profiling_options_t *options);

// Lets a long profile write out what it has.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_device_profiling_flush(iree_hal_device_t *device);

// Ends profiling.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_device_profiling_end(iree_hal_device_t *device);

// Makes an empty list with room for `capacity` devices.
// Ownership: free it with iree_hal_device_list_free.
// Threads: any.
iree_status_t iree_hal_device_list_allocate(iree_host_size_t capacity,
                                            iree_allocator_t host_allocator,
                                            iree_hal_device_list_t **out_list);

// Frees a list and releases its devices. NULL is allowed.
// Ownership: consumes `list`.
// Threads: any.
void iree_hal_device_list_free(iree_hal_device_list_t *list);

// Adds a device.
// Ownership: retains it.
// Threads: one at a time for each list.
iree_status_t iree_hal_device_list_push_back(iree_hal_device_list_t *list,
                                             iree_hal_device_t *device);

// A device, or NULL past the last.
// Ownership: the result is borrowed.
// Threads: any.
iree_hal_device_t *iree_hal_device_list_at(const iree_hal_device_list_t *list, iree_host_size_t i);

// -------------------------------------------------------------------------------------------------
// Drivers, and the registry that makes them.
// -------------------------------------------------------------------------------------------------

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_hal_driver_retain(iree_hal_driver_t *driver);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_hal_driver_release(iree_hal_driver_t *driver);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `driver`.
// Threads: no other may be using it.
void iree_hal_driver_destroy(iree_hal_driver_t *driver);

// Lists the devices.
// Ownership: free `*out_device_infos` with `host_allocator`.
// Threads: any.
iree_status_t iree_hal_driver_query_available_devices(iree_hal_driver_t *driver,
                                                      iree_allocator_t host_allocator,
                                                      iree_host_size_t *out_device_info_count,
                                                      iree_hal_device_info_t **out_device_infos);

// Appends a description of a device.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_driver_dump_device_info(iree_hal_driver_t *driver,
                                               iree_hal_device_id_t device_id,
                                               iree_string_builder_t *builder);

// Opens the driver's choice of device.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_driver_create_default_device(iree_hal_driver_t *driver,
                                                    iree_allocator_t host_allocator,
                                                    iree_hal_device_t **out_device);

// Opens a device by the id that the list gave.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_driver_create_device_by_id(iree_hal_driver_t *driver,
                                                  iree_hal_device_id_t device_id,
                                                  iree_host_size_t param_count,
                                                  const iree_string_pair_t *params,
                                                  iree_allocator_t host_allocator,
                                                  iree_hal_device_t **out_device);

// Opens a device by its place in the list.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_driver_create_device_by_ordinal(iree_hal_driver_t *driver,
                                                       iree_host_size_t device_ordinal,
                                                       iree_host_size_t param_count,
                                                       const iree_string_pair_t *params,
                                                       iree_allocator_t host_allocator,
                                                       iree_hal_device_t **out_device);

// Opens a device by path: for Halyard an index, part of a name, or empty.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_driver_create_device_by_path(iree_hal_driver_t *driver,
                                                    iree_string_view_t driver_name,
                                                    iree_string_view_t device_path,
                                                    iree_host_size_t param_count,
                                                    const iree_string_pair_t *params,
                                                    iree_allocator_t host_allocator,
                                                    iree_hal_device_t **out_device);

// Opens `driver://path?key=value&key=value`.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_driver_create_device_by_uri(iree_hal_driver_t *driver,
                                                   iree_string_view_t device_uri,
                                                   iree_allocator_t host_allocator,
                                                   iree_hal_device_t **out_device);

// Makes the driver that a URI names, and opens the device.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_create_device(iree_hal_driver_registry_t *registry,
                                     iree_string_view_t device_uri,
                                     iree_allocator_t host_allocator,
                                     iree_hal_device_t **out_device);

// The process's registry.
// Ownership: the result is static.
// Threads: any.
iree_hal_driver_registry_t *iree_hal_driver_registry_default(void);

// Makes an empty registry.
// Ownership: free it with iree_hal_driver_registry_free.
// Threads: any.
iree_status_t iree_hal_driver_registry_allocate(iree_allocator_t host_allocator,
                                                iree_hal_driver_registry_t **out_registry);

// Frees a registry. NULL is allowed.
// Ownership: consumes `registry`.
// Threads: any.
void iree_hal_driver_registry_free(iree_hal_driver_registry_t *registry);

// Adds a factory, up to 15.
// Ownership: it must live for as long as it is registered.
// Threads: any.
iree_status_t iree_hal_driver_registry_register_factory(iree_hal_driver_registry_t *registry,
                                                        const iree_hal_driver_factory_t *factory);

// Removes a factory.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_driver_registry_unregister_factory(iree_hal_driver_registry_t *registry,
                                                          const iree_hal_driver_factory_t *factory);

// Lists the drivers.
// Ownership: free `*out_driver_infos` with `host_allocator`.
// Threads: any.
iree_status_t iree_hal_driver_registry_enumerate(iree_hal_driver_registry_t *registry,
                                                 iree_allocator_t host_allocator,
                                                 iree_host_size_t *out_driver_info_count,
                                                 iree_hal_driver_info_t **out_driver_infos);

// Makes a driver by name.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_driver_registry_try_create(iree_hal_driver_registry_t *registry,
                                                  iree_string_view_t driver_name,
                                                  iree_allocator_t host_allocator,
                                                  iree_hal_driver_t **out_driver);

// -------------------------------------------------------------------------------------------------
// Layouts, executables and their caches.
// -------------------------------------------------------------------------------------------------

// Describes a set of bindings.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_descriptor_set_layout_create(iree_hal_device_t *device,
                                                    iree_hal_descriptor_set_layout_flags_t flags,
                                                    iree_host_size_t binding_count,
                                                    const iree_hal_descriptor_set_layout_binding_t *bindings,
                                                    iree_hal_descriptor_set_layout_t **out_descriptor_set_layout);

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_hal_descriptor_set_layout_retain(iree_hal_descriptor_set_layout_t *descriptor_set_layout);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_hal_descriptor_set_layout_release(iree_hal_descriptor_set_layout_t *descriptor_set_layout);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `descriptor_set_layout`.
// Threads: no other may be using it.
void iree_hal_descriptor_set_layout_destroy(iree_hal_descriptor_set_layout_t *descriptor_set_layout);

// Describes an entry point's sets and its count of 32-bit constants.
// Ownership: release the result, which holds the set layouts.
// Threads: any.
iree_status_t iree_hal_pipeline_layout_create(iree_hal_device_t *device,
                                              iree_host_size_t push_constants,
                                              iree_host_size_t set_layout_count,
                                              iree_hal_descriptor_set_layout_t *const *set_layouts,
                                              iree_hal_pipeline_layout_t **out_pipeline_layout);

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_hal_pipeline_layout_retain(iree_hal_pipeline_layout_t *pipeline_layout);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_hal_pipeline_layout_release(iree_hal_pipeline_layout_t *pipeline_layout);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `pipeline_layout`.
// Threads: no other may be using it.
void iree_hal_pipeline_layout_destroy(iree_hal_pipeline_layout_t *pipeline_layout);

// Makes a cache, through which executables are loaded.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_executable_cache_create(iree_hal_device_t *device,
                                               iree_string_view_t identifier,
                                               iree_loop_t loop,
                                               iree_hal_executable_cache_t **out_executable_cache);

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_hal_executable_cache_retain(iree_hal_executable_cache_t *executable_cache);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_hal_executable_cache_release(iree_hal_executable_cache_t *executable_cache);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `executable_cache`.
// Threads: no other may be using it.
void iree_hal_executable_cache_destroy(iree_hal_executable_cache_t *executable_cache);

// Whether it loads this format.
// Ownership: borrows its arguments.
// Threads: any.
bool iree_hal_executable_cache_can_prepare_format(iree_hal_executable_cache_t *executable_cache,
                                                  iree_hal_executable_caching_mode_t caching_mode,
                                                  iree_string_view_t executable_format);

// Validates and compiles an executable.
// Ownership: release the result. Halyard's copies the data and holds the layouts.
// Threads: any.
iree_status_t iree_hal_executable_cache_prepare_executable(iree_hal_executable_cache_t *executable_cache,
                                                           const iree_hal_executable_params_t *executable_params,
                                                           iree_hal_executable_t **out_executable);

// Sets the defaults.
// Ownership: borrows its arguments.
// Threads: any.
void iree_hal_executable_params_initialize(iree_hal_executable_params_t *out_executable_params);

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_hal_executable_retain(iree_hal_executable_t *executable);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_hal_executable_release(iree_hal_executable_t *executable);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `executable`.
// Threads: no other may be using it.
void iree_hal_executable_destroy(iree_hal_executable_t *executable);

// -------------------------------------------------------------------------------------------------
// Fences: sets of semaphore timepoints. A NULL fence is an empty one.
// -------------------------------------------------------------------------------------------------

// Makes an empty fence with room for `capacity` timepoints.
// Ownership: release the result.
// Threads: any, while none inserts into it.
iree_status_t iree_hal_fence_create(iree_host_size_t capacity,
                                    iree_allocator_t host_allocator,
                                    iree_hal_fence_t **out_fence);

// Makes a fence of one timepoint.
// Ownership: release the result.
// Threads: any, while none inserts into it.
iree_status_t iree_hal_fence_create_at(iree_hal_semaphore_t *semaphore,
                                       uint64_t value,
                                       iree_allocator_t host_allocator,
                                       iree_hal_fence_t **out_fence);

// Makes a fence of all the others' timepoints, or NULL if they have none.
// Ownership: release the result.
// Threads: any, while none inserts into it.
iree_status_t iree_hal_fence_join(iree_host_size_t fence_count,
                                  iree_hal_fence_t **fences,
                                  iree_allocator_t host_allocator,
                                  iree_hal_fence_t **out_fence);

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_hal_fence_retain(iree_hal_fence_t *fence);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_hal_fence_release(iree_hal_fence_t *fence);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `fence`.
// Threads: no other may be using it.
void iree_hal_fence_destroy(iree_hal_fence_t *fence);

// Its timepoints.
// Ownership: the list points into the fence.
// Threads: any, while none inserts into it.
iree_hal_semaphore_list_t iree_hal_fence_semaphore_list(iree_hal_fence_t *fence);

// How many timepoints it has.
// Ownership: borrows its arguments. A fence holds its semaphores.
// Threads: any, while none inserts into it.
iree_host_size_t iree_hal_fence_timepoint_count(const iree_hal_fence_t *fence);

// Adds a timepoint, or raises the one that it has for this semaphore.
// Ownership: borrows its arguments. A fence holds its semaphores.
// Threads: any, while none inserts into it.
iree_status_t iree_hal_fence_insert(iree_hal_fence_t *fence,
                                    iree_hal_semaphore_t *semaphore,
                                    uint64_t value);

// Inserts all of another fence's timepoints.
// Ownership: borrows its arguments. A fence holds its semaphores.
// Threads: any, while none inserts into it.
iree_status_t iree_hal_fence_extend(iree_hal_fence_t *into_fence, iree_hal_fence_t *from_fence);

// OK if it is reached, DEFERRED if not yet, or a semaphore's failure.
// Ownership: borrows its arguments. A fence holds its semaphores.
// Threads: any, while none inserts into it.
iree_status_t iree_hal_fence_query(iree_hal_fence_t *fence);

// Raises each semaphore to its value.
// Ownership: borrows its arguments. A fence holds its semaphores.
// Threads: any, while none inserts into it.
iree_status_t iree_hal_fence_signal(iree_hal_fence_t *fence);

// Fails each semaphore.
// Ownership: consumes `signal_status`.
// Threads: any, while none inserts into it.
void iree_hal_fence_fail(iree_hal_fence_t *fence, iree_status_t signal_status);

// Blocks until it is reached, fails, or the time is up.
// Ownership: borrows its arguments. A fence holds its semaphores.
// Threads: any, while none inserts into it.
iree_status_t iree_hal_fence_wait(iree_hal_fence_t *fence, iree_timeout_t timeout);

// A wait source for the fence.
// Ownership: the fence must outlive the result.
// Threads: any, while none inserts into it.
iree_wait_source_t iree_hal_fence_await(iree_hal_fence_t *fence);

// -------------------------------------------------------------------------------------------------
// The host's access to buffers. None of this waits for queued work.
// -------------------------------------------------------------------------------------------------

// Maps a range.
// Ownership: a scoped mapping holds the buffer until iree_hal_buffer_unmap_range; a persistent one
// does not.
// Threads: any, on ranges that nothing else is writing; one at a time for each mapping.
iree_status_t iree_hal_buffer_map_range(iree_hal_buffer_t *buffer,
                                        iree_hal_mapping_mode_t mapping_mode,
                                        iree_hal_memory_access_t memory_access,
                                        iree_device_size_t byte_offset,
                                        iree_device_size_t byte_length,
                                        iree_hal_buffer_mapping_t *out_buffer_mapping);

// Ends a mapping and empties it. An empty one is allowed.
// Ownership: releases a scoped mapping's buffer.
// Threads: any, on ranges that nothing else is writing; one at a time for each mapping.
iree_status_t iree_hal_buffer_unmap_range(iree_hal_buffer_mapping_t *buffer_mapping);

// Makes the device's writes visible in a mapping that is not coherent.
// Ownership: borrows its arguments.
// Threads: any, on ranges that nothing else is writing; one at a time for each mapping.
iree_status_t iree_hal_buffer_mapping_invalidate_range(iree_hal_buffer_mapping_t *buffer_mapping,
                                                       iree_device_size_t byte_offset,
                                                       iree_device_size_t byte_length);

// Makes the host's writes to a mapping that is not coherent visible to the device.
// Ownership: borrows its arguments.
// Threads: any, on ranges that nothing else is writing; one at a time for each mapping.
iree_status_t iree_hal_buffer_mapping_flush_range(iree_hal_buffer_mapping_t *buffer_mapping,
                                                  iree_device_size_t byte_offset,
                                                  iree_device_size_t byte_length);

// A checked part of a mapping.
// Ownership: the span lasts as long as the mapping.
// Threads: any, on ranges that nothing else is writing; one at a time for each mapping.
iree_status_t iree_hal_buffer_mapping_subspan(iree_hal_buffer_mapping_t *buffer_mapping,
                                              iree_hal_memory_access_t memory_access,
                                              iree_device_size_t byte_offset,
                                              iree_device_size_t byte_length,
                                              iree_byte_span_t *out_span);

// Zeroes a range through a mapping.
// Ownership: borrows its arguments.
// Threads: any, on ranges that nothing else is writing; one at a time for each mapping.
iree_status_t iree_hal_buffer_map_zero(iree_hal_buffer_t *buffer,
                                       iree_device_size_t byte_offset,
                                       iree_device_size_t byte_length);

// Fills a range with a pattern of 1, 2 or 4 bytes through a mapping.
// Ownership: borrows its arguments.
// Threads: any, on ranges that nothing else is writing; one at a time for each mapping.
iree_status_t iree_hal_buffer_map_fill(iree_hal_buffer_t *buffer,
                                       iree_device_size_t byte_offset,
                                       iree_device_size_t byte_length,
                                       const void *pattern,
                                       iree_host_size_t pattern_length);

// Reads a range through a mapping.
// Ownership: borrows its arguments.
// Threads: any, on ranges that nothing else is writing; one at a time for each mapping.
iree_status_t iree_hal_buffer_map_read(iree_hal_buffer_t *source_buffer,
                                       iree_device_size_t source_offset,
                                       void *target_buffer,
                                       iree_device_size_t data_length);

// Writes a range through a mapping.
// Ownership: borrows its arguments.
// Threads: any, on ranges that nothing else is writing; one at a time for each mapping.
iree_status_t iree_hal_buffer_map_write(iree_hal_buffer_t *target_buffer,
                                        iree_device_size_t target_offset,
                                        const void *source_buffer,
                                        iree_device_size_t data_length);

// Copies between ranges that do not overlap, through mappings.
// Ownership: borrows its arguments.
// Threads: any, on ranges that nothing else is writing; one at a time for each mapping.
iree_status_t iree_hal_buffer_map_copy(iree_hal_buffer_t *source_buffer,
                                       iree_device_size_t source_offset,
                                       iree_hal_buffer_t *target_buffer,
                                       iree_device_size_t target_offset,
                                       iree_device_size_t data_length);

// A `map_range` through a staging buffer, for a host's own buffers.
// Ownership: the mapping holds the staging buffer until iree_hal_buffer_emulated_unmap_range.
// Threads: any, on ranges that nothing else is writing; one at a time for each mapping.
iree_status_t iree_hal_buffer_emulated_map_range(iree_hal_device_t *device,
                                                 iree_hal_buffer_t *buffer,
                                                 iree_hal_mapping_mode_t mapping_mode,
                                                 iree_hal_memory_access_t memory_access,
                                                 iree_device_size_t local_byte_offset,
                                                 iree_device_size_t local_byte_length,
                                                 iree_hal_buffer_mapping_t *mapping);

// The matching `unmap_range`, which writes back a writable mapping.
// Ownership: borrows its arguments.
// Threads: any, on ranges that nothing else is writing; one at a time for each mapping.
iree_status_t iree_hal_buffer_emulated_unmap_range(iree_hal_device_t *device,
                                                   iree_hal_buffer_t *buffer,
                                                   iree_device_size_t local_byte_offset,
                                                   iree_device_size_t local_byte_length,
                                                   iree_hal_buffer_mapping_t *mapping);

// Copies between buffers or host memory, and blocks until it is done.
// Ownership: borrows its arguments.
// Threads: any, on ranges that nothing else is writing; one at a time for each mapping.
iree_status_t iree_hal_device_transfer_range(iree_hal_device_t *device,
                                             iree_hal_transfer_buffer_t source,
                                             iree_device_size_t source_offset,
                                             iree_hal_transfer_buffer_t target,
                                             iree_device_size_t target_offset,
                                             iree_device_size_t data_length,
                                             iree_hal_transfer_buffer_flags_t flags,
                                             iree_timeout_t timeout);

// Uploads bytes, and blocks until it is done.
// Ownership: borrows its arguments.
// Threads: any, on ranges that nothing else is writing; one at a time for each mapping.
iree_status_t iree_hal_device_transfer_h2d(iree_hal_device_t *device,
                                           const void *source,
                                           iree_hal_buffer_t *target,
                                           iree_device_size_t target_offset,
                                           iree_device_size_t data_length,
                                           iree_hal_transfer_buffer_flags_t flags,
                                           iree_timeout_t timeout);

// Downloads bytes, and blocks until it is done.
// Ownership: borrows its arguments.
// Threads: any, on ranges that nothing else is writing; one at a time for each mapping.
iree_status_t iree_hal_device_transfer_d2h(iree_hal_device_t *device,
                                           iree_hal_buffer_t *source,
                                           iree_device_size_t source_offset,
                                           void *target,
                                           iree_device_size_t data_length,
                                           iree_hal_transfer_buffer_flags_t flags,
                                           iree_timeout_t timeout);

// Copies between ranges that do not overlap, and blocks until it is done.
// Ownership: borrows its arguments.
// Threads: any, on ranges that nothing else is writing; one at a time for each mapping.
iree_status_t iree_hal_device_transfer_d2d(iree_hal_device_t *device,
                                           iree_hal_buffer_t *source,
                                           iree_device_size_t source_offset,
                                           iree_hal_buffer_t *target,
                                           iree_device_size_t target_offset,
                                           iree_device_size_t data_length,
                                           iree_hal_transfer_buffer_flags_t flags,
                                           iree_timeout_t timeout);

// -------------------------------------------------------------------------------------------------
// Flags as text.
// -------------------------------------------------------------------------------------------------

// Reads compatibility flags joined by `|`.
// Ownership: borrows its arguments. Formatted text points into `out_temp`.
// Threads: any.
iree_status_t iree_hal_buffer_compatibility_parse(iree_string_view_t value,
                                                  iree_hal_buffer_compatibility_t *out_value);

// Names compatibility flags.
// Ownership: borrows its arguments. Formatted text points into `out_temp`.
// Threads: any.
iree_string_view_t iree_hal_buffer_compatibility_format(iree_hal_buffer_compatibility_t value,
                                                        iree_bitfield_string_temp_t *out_temp);

// Reads usage flags joined by `|`.
// Ownership: borrows its arguments. Formatted text points into `out_temp`.
// Threads: any.
iree_status_t iree_hal_buffer_usage_parse(iree_string_view_t value,
                                          iree_hal_buffer_usage_t *out_value);

// Names usage flags.
// Ownership: borrows its arguments. Formatted text points into `out_temp`.
// Threads: any.
iree_string_view_t iree_hal_buffer_usage_format(iree_hal_buffer_usage_t value,
                                                iree_bitfield_string_temp_t *out_temp);

// Reads access flags joined by `|`.
// Ownership: borrows its arguments. Formatted text points into `out_temp`.
// Threads: any.
iree_status_t iree_hal_memory_access_parse(iree_string_view_t value,
                                           iree_hal_memory_access_t *out_value);

// Names access flags.
// Ownership: borrows its arguments. Formatted text points into `out_temp`.
// Threads: any.
iree_string_view_t iree_hal_memory_access_format(iree_hal_memory_access_t value,
                                                 iree_bitfield_string_temp_t *out_temp);

// Reads memory type flags joined by `|`.
// Ownership: borrows its arguments. Formatted text points into `out_temp`.
// Threads: any.
iree_status_t iree_hal_memory_type_parse(iree_string_view_t value,
                                         iree_hal_memory_type_t *out_value);

// Names memory type flags.
// Ownership: borrows its arguments. Formatted text points into `out_temp`.
// Threads: any.
iree_string_view_t iree_hal_memory_type_format(iree_hal_memory_type_t value,
                                               iree_bitfield_string_temp_t *out_temp);

// Names a command buffer's mode.
// Ownership: borrows its arguments. Formatted text points into `out_temp`.
// Threads: any.
iree_string_view_t iree_hal_command_buffer_mode_format(iree_hal_command_buffer_mode_t value,
                                                       iree_bitfield_string_temp_t *out_temp);

// Names command categories.
// Ownership: borrows its arguments. Formatted text points into `out_temp`.
// Threads: any.
iree_string_view_t iree_hal_command_category_format(iree_hal_command_category_t value,
                                                    iree_bitfield_string_temp_t *out_temp);

// Names a collective operation.
// Ownership: borrows its arguments. Formatted text points into `out_temp`.
// Threads: any.
iree_string_view_t iree_hal_collective_op_format(const iree_hal_collective_op_t *op,
                                                 iree_bitfield_string_temp_t *out_temp);

// -------------------------------------------------------------------------------------------------
// Queues. Each operation returns at once, runs when its waits are reached, and then signals. If it
// or one of its waits fails, its signals fail too.
// -------------------------------------------------------------------------------------------------

// Runs command buffers in order. `binding_tables` is NULL or has one for each.
// Ownership: borrows its arguments, and holds the objects that it uses until it is done.
// Threads: any.
iree_status_t iree_hal_device_queue_execute(iree_hal_device_t *device,
                                            iree_hal_queue_affinity_t queue_affinity,
                                            iree_hal_semaphore_list_t wait_semaphore_list,
                                            iree_hal_semaphore_list_t signal_semaphore_list,
                                            iree_host_size_t command_buffer_count,
                                            iree_hal_command_buffer_t *const *command_buffers,
                                            const iree_hal_buffer_binding_table_t *binding_tables);

// Only waits and signals.
// Ownership: borrows its arguments, and holds the objects that it uses until it is done.
// Threads: any.
iree_status_t iree_hal_device_queue_barrier(iree_hal_device_t *device,
                                            iree_hal_queue_affinity_t queue_affinity,
                                            iree_hal_semaphore_list_t wait_semaphore_list,
                                            iree_hal_semaphore_list_t signal_semaphore_list);

// Gives a pooled buffer at once, to be used after the signals.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_device_queue_alloca(iree_hal_device_t *device,
                                           iree_hal_queue_affinity_t queue_affinity,
                                           iree_hal_semaphore_list_t wait_semaphore_list,
                                           iree_hal_semaphore_list_t signal_semaphore_list,
                                           iree_hal_allocator_pool_t pool,
                                           iree_hal_buffer_params_t params,
                                           iree_device_size_t allocation_size,
                                           iree_hal_buffer_t **out_buffer);

// Ends a buffer's use. Its memory returns to the pool when the waits are reached and the caller
// has released it.
// Ownership: borrows its arguments, and holds the objects that it uses until it is done.
// Threads: any.
iree_status_t iree_hal_device_queue_dealloca(iree_hal_device_t *device,
                                             iree_hal_queue_affinity_t queue_affinity,
                                             iree_hal_semaphore_list_t wait_semaphore_list,
                                             iree_hal_semaphore_list_t signal_semaphore_list,
                                             iree_hal_buffer_t *buffer);

// Fills a range with a pattern of 1, 2 or 4 bytes.
// Ownership: borrows its arguments, and holds the objects that it uses until it is done.
// Threads: any.
iree_status_t iree_hal_device_queue_fill(iree_hal_device_t *device,
                                         iree_hal_queue_affinity_t queue_affinity,
                                         iree_hal_semaphore_list_t wait_semaphore_list,
                                         iree_hal_semaphore_list_t signal_semaphore_list,
                                         iree_hal_buffer_t *target_buffer,
                                         iree_device_size_t target_offset,
                                         iree_device_size_t length,
                                         const void *pattern,
                                         iree_host_size_t pattern_length);

// Copies between ranges that do not overlap.
// Ownership: borrows its arguments, and holds the objects that it uses until it is done.
// Threads: any.
iree_status_t iree_hal_device_queue_copy(iree_hal_device_t *device,
                                         iree_hal_queue_affinity_t queue_affinity,
                                         iree_hal_semaphore_list_t wait_semaphore_list,
                                         iree_hal_semaphore_list_t signal_semaphore_list,
                                         iree_hal_buffer_t *source_buffer,
                                         iree_device_size_t source_offset,
                                         iree_hal_buffer_t *target_buffer,
                                         iree_device_size_t target_offset,
                                         iree_device_size_t length);

// Copies from a file to a buffer.
// Ownership: borrows its arguments, and holds the objects that it uses until it is done.
// Threads: any.
iree_status_t iree_hal_device_queue_read(iree_hal_device_t *device,
                                         iree_hal_queue_affinity_t queue_affinity,
                                         iree_hal_semaphore_list_t wait_semaphore_list,
                                         iree_hal_semaphore_list_t signal_semaphore_list,
                                         iree_hal_file_t *source_file,
                                         uint64_t source_offset,
                                         iree_hal_buffer_t *target_buffer,
                                         iree_device_size_t target_offset,
                                         iree_device_size_t length,
                                         uint32_t flags);

// Copies from a buffer to a file.
// Ownership: borrows its arguments, and holds the objects that it uses until it is done.
// Threads: any.
iree_status_t iree_hal_device_queue_write(iree_hal_device_t *device,
                                          iree_hal_queue_affinity_t queue_affinity,
                                          iree_hal_semaphore_list_t wait_semaphore_list,
                                          iree_hal_semaphore_list_t signal_semaphore_list,
                                          iree_hal_buffer_t *source_buffer,
                                          iree_device_size_t source_offset,
                                          iree_hal_file_t *target_file,
                                          uint64_t target_offset,
                                          iree_device_size_t length,
                                          uint32_t flags);

// Starts work that was held back. Halyard's device holds none back.
// Ownership: borrows its arguments, and holds the objects that it uses until it is done.
// Threads: any.
iree_status_t iree_hal_device_queue_flush(iree_hal_device_t *device,
                                          iree_hal_queue_affinity_t queue_affinity);

// Makes a file handle usable by queues.
// Ownership: release the result, which holds the handle.
// Threads: any.
iree_status_t iree_hal_file_import(iree_hal_device_t *device,
                                   iree_hal_queue_affinity_t queue_affinity,
                                   iree_hal_memory_access_t access,
                                   iree_io_file_handle_t *handle,
                                   iree_hal_external_file_flags_t flags,
                                   iree_hal_file_t **out_file);

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_hal_file_retain(iree_hal_file_t *file);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_hal_file_release(iree_hal_file_t *file);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `file`.
// Threads: no other may be using it.
void iree_hal_file_destroy(iree_hal_file_t *file);

// -------------------------------------------------------------------------------------------------
// Timeline semaphores.
// -------------------------------------------------------------------------------------------------

// Makes a semaphore.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_semaphore_create(iree_hal_device_t *device,
                                        uint64_t initial_value,
                                        iree_hal_semaphore_t **out_semaphore);

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_hal_semaphore_retain(iree_hal_semaphore_t *semaphore);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_hal_semaphore_release(iree_hal_semaphore_t *semaphore);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `semaphore`.
// Threads: no other may be using it.
void iree_hal_semaphore_destroy(iree_hal_semaphore_t *semaphore);

// The current value, or a copy of the status that it failed with.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_semaphore_query(iree_hal_semaphore_t *semaphore, uint64_t *out_value);

// Raises the value.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_semaphore_signal(iree_hal_semaphore_t *semaphore, uint64_t new_value);

// Fails the semaphore for good, with all that waits on it.
// Ownership: consumes `status`.
// Threads: any.
void iree_hal_semaphore_fail(iree_hal_semaphore_t *semaphore, iree_status_t status);

// Blocks until the value is reached. ABORTED if the semaphore fails; DEADLINE_EXCEEDED if the time
// is up.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_semaphore_wait(iree_hal_semaphore_t *semaphore,
                                      uint64_t value,
                                      iree_timeout_t timeout);

// A wait source for a value.
// Ownership: the semaphore must outlive the result.
// Threads: any.
iree_wait_source_t iree_hal_semaphore_await(iree_hal_semaphore_t *semaphore, uint64_t value);

// Raises each to its value.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_semaphore_list_signal(iree_hal_semaphore_list_t semaphore_list);

// Fails each.
// Ownership: consumes `signal_status`.
// Threads: any.
void iree_hal_semaphore_list_fail(iree_hal_semaphore_list_t semaphore_list,
                                  iree_status_t signal_status);

// Blocks until each has reached its value, under one timeout.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_semaphore_list_wait(iree_hal_semaphore_list_t semaphore_list,
                                           iree_timeout_t timeout);

// -------------------------------------------------------------------------------------------------
// Shapes, types and elements as text. Each `format` function gives OUT_OF_RANGE, with the length,
// if `buffer` is NULL or too small.
// -------------------------------------------------------------------------------------------------

// Reads `4x8`. OUT_OF_RANGE, with the rank, if it does not fit.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_parse_shape(iree_string_view_t value,
                                   iree_host_size_t shape_capacity,
                                   iree_host_size_t *out_shape_rank,
                                   iree_hal_dim_t *out_shape);

// Writes `4x8`.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_format_shape(iree_host_size_t shape_rank,
                                    const iree_hal_dim_t *shape,
                                    iree_host_size_t buffer_capacity,
                                    char *buffer,
                                    iree_host_size_t *out_buffer_length);

// Appends `4x8`.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_append_shape_string(iree_host_size_t shape_rank,
                                           const iree_hal_dim_t *shape,
                                           iree_string_builder_t *string_builder);

// Reads a type such as `f32`.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_parse_element_type(iree_string_view_t value,
                                          iree_hal_element_type_t *out_element_type);

// Writes a type such as `f32`.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_format_element_type(iree_hal_element_type_t element_type,
                                           iree_host_size_t buffer_capacity,
                                           char *buffer,
                                           iree_host_size_t *out_buffer_length);

// Appends a type such as `f32`.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_append_element_type_string(iree_hal_element_type_t element_type,
                                                  iree_string_builder_t *string_builder);

// Reads `4x8xf32`, ignoring anything from `=` on.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_parse_shape_and_element_type(iree_string_view_t value,
                                                    iree_host_size_t shape_capacity,
                                                    iree_host_size_t *out_shape_rank,
                                                    iree_hal_dim_t *out_shape,
                                                    iree_hal_element_type_t *out_element_type);

// Appends `4x8xf32`.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_append_shape_and_element_type_string(iree_host_size_t shape_rank,
                                                            const iree_hal_dim_t *shape,
                                                            iree_hal_element_type_t element_type,
                                                            iree_string_builder_t *string_builder);

// Reads one element: a number, or hex bytes for a type that has no decimal form.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_parse_element(iree_string_view_t data_str,
                                     iree_hal_element_type_t element_type,
                                     iree_byte_span_t data_ptr);

// Writes one element.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_format_element(iree_const_byte_span_t data,
                                      iree_hal_element_type_t element_type,
                                      iree_host_size_t buffer_capacity,
                                      char *buffer,
                                      iree_host_size_t *out_buffer_length);

// Reads elements between spaces, commas or brackets. No text gives zeros; one element is repeated.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_parse_buffer_elements(iree_string_view_t data_str,
                                             iree_hal_element_type_t element_type,
                                             iree_byte_span_t data_ptr);

// Writes up to `max_element_count` elements, with rows in brackets.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_hal_format_buffer_elements(iree_const_byte_span_t data,
                                              iree_host_size_t shape_rank,
                                              const iree_hal_dim_t *shape,
                                              iree_hal_element_type_t element_type,
                                              iree_host_size_t max_element_count,
                                              iree_host_size_t buffer_capacity,
                                              char *buffer,
                                              iree_host_size_t *out_buffer_length);

#ifdef __cplusplus
}
#endif

#include "iree/hal/detail/inline.h"

#endif
