// Generated from the Rust sources; scripts/update-headers rewrites it.
#ifndef HALYARD_IREE_HAL_DRIVERS_VULKAN_API_H_
#define HALYARD_IREE_HAL_DRIVERS_VULKAN_API_H_

#include "iree/hal/api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct iree_hal_vulkan_device_options_t iree_hal_vulkan_device_options_t;
typedef struct iree_hal_vulkan_driver_options_t iree_hal_vulkan_driver_options_t;
typedef struct iree_hal_vulkan_queue_set_t iree_hal_vulkan_queue_set_t;
typedef struct iree_hal_vulkan_syms_t iree_hal_vulkan_syms_t;

enum iree_hal_vulkan_feature_bits_t {
// Halyard's own instance gets the validation layer, where that is installed.
  IREE_HAL_VULKAN_FEATURE_ENABLE_VALIDATION_LAYERS = 1,
// The rest have no effect: Halyard uses names, robustness and addresses wherever there are
// any, has tracing of its own, and has no sparse buffers.
  IREE_HAL_VULKAN_FEATURE_ENABLE_DEBUG_UTILS = 2,
  IREE_HAL_VULKAN_FEATURE_ENABLE_TRACING = 4,
  IREE_HAL_VULKAN_FEATURE_ENABLE_ROBUST_BUFFER_ACCESS = 8,
  IREE_HAL_VULKAN_FEATURE_ENABLE_SPARSE_BINDING = 16,
  IREE_HAL_VULKAN_FEATURE_ENABLE_SPARSE_RESIDENCY_ALIASED = 48,
  IREE_HAL_VULKAN_FEATURE_ENABLE_BUFFER_DEVICE_ADDRESSES = 64,
};

typedef enum iree_hal_vulkan_extensibility_set_e {
  IREE_HAL_VULKAN_EXTENSIBILITY_INSTANCE_LAYERS_REQUIRED = 0,
  IREE_HAL_VULKAN_EXTENSIBILITY_INSTANCE_LAYERS_OPTIONAL = 1,
  IREE_HAL_VULKAN_EXTENSIBILITY_INSTANCE_EXTENSIONS_REQUIRED = 2,
  IREE_HAL_VULKAN_EXTENSIBILITY_INSTANCE_EXTENSIONS_OPTIONAL = 3,
  IREE_HAL_VULKAN_EXTENSIBILITY_DEVICE_EXTENSIONS_REQUIRED = 4,
  IREE_HAL_VULKAN_EXTENSIBILITY_DEVICE_EXTENSIONS_OPTIONAL = 5,
  IREE_HAL_VULKAN_EXTENSIBILITY_SET_COUNT = 6,
} iree_hal_vulkan_extensibility_set_t;

enum iree_hal_vulkan_device_flag_bits_t {
  IREE_HAL_VULKAN_DEVICE_FLAG_NONE = 0,
// A driver's devices use a queue family that cannot draw, where there is one.
  IREE_HAL_VULKAN_DEVICE_FLAG_DEDICATED_COMPUTE_QUEUE = 1,
};

#include "iree/hal/drivers/vulkan/detail/handles.h"

typedef uint32_t iree_hal_vulkan_device_flags_t;

struct iree_hal_vulkan_device_options_t {
  iree_hal_vulkan_device_flags_t flags;
};

// Queues of one family, with a bit for each one's index.
struct iree_hal_vulkan_queue_set_t {
  uint32_t queue_family_index;
  uint64_t queue_indices;
};

typedef uint32_t iree_hal_vulkan_features_t;

struct iree_hal_vulkan_driver_options_t {
  // That of the host's instance, or the least that the driver's own must have.
  uint32_t api_version;
  iree_hal_vulkan_features_t requested_features;
  // It has no effect. The validation layer has its own settings.
  int32_t debug_verbosity;
  struct iree_hal_vulkan_device_options_t device_options;
};

// -------------------------------------------------------------------------------------------------
// HAL devices and drivers on the host's VkDevice or VkInstance. They are always on the vulkan back end, and take their
// other options from the HALYARD_* variables.
// -------------------------------------------------------------------------------------------------

// Sets the defaults.
// Ownership: borrows its arguments. Vulkan's objects stay the host's, and must outlast all that is made from them.
// Threads: any.
void iree_hal_vulkan_device_options_initialize(iree_hal_vulkan_device_options_t *out_options);

// Makes a HAL device on the host's, which is of Vulkan 1.2 or later and has the feature timelineSemaphore. It assumes no
// other feature, and that the host leaves the compute queues alone while any HAL work is queued;
// halyard_vulkan_wrap_device can be told more. `transfer_queue_set` may be NULL. Its queues are not used, but buffers are
// shared with its family.
// Ownership: borrows its arguments. Vulkan's objects stay the host's, and must outlast all that is made from them.
// Threads: any.
iree_status_t iree_hal_vulkan_wrap_device(iree_string_view_t identifier,
                                          const iree_hal_vulkan_device_options_t *options,
                                          const iree_hal_vulkan_syms_t *instance_syms,
                                          VkInstance instance,
                                          VkPhysicalDevice physical_device,
                                          VkDevice logical_device,
                                          const iree_hal_vulkan_queue_set_t *compute_queue_set,
                                          const iree_hal_vulkan_queue_set_t *transfer_queue_set,
                                          iree_allocator_t host_allocator,
                                          iree_hal_device_t **out_device);

// Sets the defaults, with Vulkan 1.2.
// Ownership: borrows its arguments. Vulkan's objects stay the host's, and must outlast all that is made from them.
// Threads: any.
void iree_hal_vulkan_driver_options_initialize(iree_hal_vulkan_driver_options_t *out_options);

// Makes a driver with a VkInstance of its own.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_vulkan_driver_create(iree_string_view_t identifier,
                                            const iree_hal_vulkan_driver_options_t *options,
                                            iree_hal_vulkan_syms_t *syms,
                                            iree_allocator_t host_allocator,
                                            iree_hal_driver_t **out_driver);

// Makes a driver whose devices are made on the host's VkInstance.
// Ownership: release the result, and its devices, before the instance is destroyed.
// Threads: any.
iree_status_t iree_hal_vulkan_driver_create_using_instance(iree_string_view_t identifier,
                                                           const iree_hal_vulkan_driver_options_t *options,
                                                           iree_hal_vulkan_syms_t *instance_syms,
                                                           VkInstance instance,
                                                           iree_allocator_t host_allocator,
                                                           iree_hal_driver_t **out_driver);

// -------------------------------------------------------------------------------------------------
// What a host turns on before iree_hal_vulkan_wrap_device. halyard_vulkan_advice_create gives more.
// -------------------------------------------------------------------------------------------------

// Lists layers or extensions. With `out_string_values` NULL it only counts them. None is required: the instance and the
// device must be of Vulkan 1.2 or later, with the feature timelineSemaphore.
// Ownership: the names are static.
// Threads: any.
iree_status_t iree_hal_vulkan_query_extensibility_set(iree_hal_vulkan_features_t requested_features,
                                                      iree_hal_vulkan_extensibility_set_t set,
                                                      iree_host_size_t string_capacity,
                                                      iree_host_size_t *out_string_count,
                                                      const char **out_string_values);

// -------------------------------------------------------------------------------------------------
// Vulkan's handles of the HAL's buffers and semaphores, on the vulkan back end.
// -------------------------------------------------------------------------------------------------

// Gives a VkBuffer that starts where the buffer does, which must not be a subspan. The memory is VK_NULL_HANDLE unless the
// buffer starts that too, and most buffers are parts of larger allocations. Either output may be NULL.
// Ownership: borrows its arguments. A handle lasts as long as the object that it came from.
// Threads: any.
iree_status_t iree_hal_vulkan_allocated_buffer_handle(iree_hal_buffer_t *allocated_buffer,
                                                      VkDeviceMemory *out_memory,
                                                      VkBuffer *out_handle);

// Gives a timeline semaphore with the semaphore's value, which the host's own work may wait for and signal. From then on,
// HAL work waits for it and signals it on the device.
// Ownership: borrows its arguments. A handle lasts as long as the object that it came from.
// Threads: any.
iree_status_t iree_hal_vulkan_semaphore_handle(iree_hal_semaphore_t *semaphore,
                                               VkSemaphore *out_handle);

// -------------------------------------------------------------------------------------------------
// The way to Vulkan's functions.
// -------------------------------------------------------------------------------------------------

// Takes the host's own vkGetInstanceProcAddr, which must last as long as all that is made with the result.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_vulkan_syms_create(void *get_instance_proc_addr,
                                          iree_allocator_t host_allocator,
                                          iree_hal_vulkan_syms_t **out_syms);

// Opens the system's Vulkan loader.
// Ownership: release the result.
// Threads: any.
iree_status_t iree_hal_vulkan_syms_create_from_system_loader(iree_allocator_t host_allocator,
                                                             iree_hal_vulkan_syms_t **out_syms);

// Adds a reference. NULL is allowed.
// Ownership: borrows its arguments.
// Threads: any.
void iree_hal_vulkan_syms_retain(iree_hal_vulkan_syms_t *syms);

// Drops a reference. Drivers and devices keep what they need. NULL is allowed.
// Ownership: consumes `syms`.
// Threads: any.
void iree_hal_vulkan_syms_release(iree_hal_vulkan_syms_t *syms);

#ifdef __cplusplus
}
#endif

#endif
