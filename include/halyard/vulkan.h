// Generated from the Rust sources; scripts/update-headers rewrites it.
#ifndef HALYARD_HALYARD_VULKAN_H_
#define HALYARD_HALYARD_VULKAN_H_

#include "halyard/halyard.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct halyard_vulkan_advice_t halyard_vulkan_advice_t;
typedef struct halyard_vulkan_buffer_t halyard_vulkan_buffer_t;
typedef struct halyard_vulkan_device_t halyard_vulkan_device_t;
typedef struct halyard_vulkan_handles_t halyard_vulkan_handles_t;
typedef struct halyard_vulkan_image_t halyard_vulkan_image_t;
typedef struct halyard_vulkan_queue_lock_t halyard_vulkan_queue_lock_t;

#include "halyard/detail/vulkan.h"

// A lock on the queues that the host shares with Halyard, which calls both functions around each use of one, on any
// thread. They must not call Halyard, and nor must the host while it holds the lock.
struct halyard_vulkan_queue_lock_t {
  void (*lock)(void *user_data, VkQueue queue);
  void (*unlock)(void *user_data, VkQueue queue);
  void *user_data;
};

// A device that the host has made.
struct halyard_vulkan_device_t {
  // NULL stands for the system's loader.
  const iree_hal_vulkan_syms_t *syms;
  VkInstance instance;
  // The instance's apiVersion, which is 1.2 or later.
  uint32_t api_version;
  VkPhysicalDevice physical_device;
  VkDevice device;
  // What vkCreateDevice was given, which is read only during the call. It has the feature timelineSemaphore.
  const VkDeviceCreateInfo *create_info;
  // The queues that Halyard may use. It takes the first two.
  iree_hal_vulkan_queue_set_t queues;
  // All zeros if the host does not use those queues.
  struct halyard_vulkan_queue_lock_t queue_lock;
};

// The handles of a device on the vulkan back end.
struct halyard_vulkan_handles_t {
  VkInstance instance;
  VkPhysicalDevice physical_device;
  VkDevice device;
  uint32_t queue_family_index;
  // File descriptors can be shared only with a device that has the same one, in Vulkan or CUDA.
  uint8_t device_uuid[16];
};

// A range of a VkBuffer.
struct halyard_vulkan_buffer_t {
  VkDevice device;
  VkBuffer buffer;
  // Its VkBufferUsageFlags.
  uint32_t usage;
  iree_device_size_t offset;
  iree_device_size_t length;
};

// A VkImage with one sample a texel, which is in VK_IMAGE_LAYOUT_GENERAL whenever Halyard's work begins or ends.
struct halyard_vulkan_image_t {
  VkDevice device;
  VkImage image;
  // Its VkImageUsageFlags.
  uint32_t usage;
};

// -------------------------------------------------------------------------------------------------
// The host's own VkDevice.
// -------------------------------------------------------------------------------------------------

// Finds out all that Halyard can use of a physical device, for the host to turn on. `syms` and `api_version` are as in
// halyard_vulkan_device_t.
// Ownership: release the result.
// Threads: any.
iree_status_t halyard_vulkan_advice_create(const iree_hal_vulkan_syms_t *syms,
                                           VkInstance instance,
                                           uint32_t api_version,
                                           VkPhysicalDevice physical_device,
                                           iree_allocator_t host_allocator,
                                           halyard_vulkan_advice_t **out_advice);

// The queues, extensions and chain of features, to give to vkCreateDevice as they are or to add to the host's own.
// Ownership: the result lasts as long as `advice`.
// Threads: any.
const VkDeviceCreateInfo *halyard_vulkan_advice_create_info(const halyard_vulkan_advice_t *advice);

// Frees advice. NULL is allowed.
// Ownership: consumes `advice`.
// Threads: any.
void halyard_vulkan_advice_release(halyard_vulkan_advice_t *advice);

// Makes a HAL device on the host's, with the features that the host turned on. The options that choose a device and a
// back end have no effect.
// Ownership: borrows its arguments. Vulkan's objects stay the host's, and must outlast all that is made from them.
// Threads: any.
iree_status_t halyard_vulkan_wrap_device(const struct halyard_vulkan_device_t *host_device,
                                         const halyard_options_t *options,
                                         iree_allocator_t host_allocator,
                                         iree_hal_device_t **out_device);

// Gives the handles of a device, whether the host's or Halyard's own.
// Ownership: they last as long as the device.
// Threads: any.
iree_status_t halyard_vulkan_device_handles(iree_hal_device_t *device,
                                            struct halyard_vulkan_handles_t *out_handles);

// -------------------------------------------------------------------------------------------------
// Buffers and images that both the host's work and Halyard's use, with no copy. Order the two with semaphores. Those of
// the host's are owned by Halyard's queue family, or are shared with it by VK_SHARING_MODE_CONCURRENT.
// -------------------------------------------------------------------------------------------------

// Makes a HAL buffer of a range whose offset and length are multiples of 4. It needs the usage STORAGE_BUFFER, and the
// others only where a kernel takes it in their ways.
// Ownership: release the result. The host keeps the VkBuffer until `release_callback`, which may be null.
// Threads: any.
iree_status_t halyard_vulkan_wrap_buffer(iree_hal_device_t *device,
                                         const struct halyard_vulkan_buffer_t *host_buffer,
                                         iree_hal_buffer_release_callback_t release_callback,
                                         iree_hal_buffer_t **out_buffer);

// Says where a HAL buffer or subspan is. The rest of that VkBuffer belongs to others.
// Ownership: borrows its arguments. A handle lasts as long as the object that it came from.
// Threads: any.
iree_status_t halyard_vulkan_buffer_handle(iree_hal_buffer_t *buffer,
                                           struct halyard_vulkan_buffer_t *out_handle);

// As halyard_image_create, with the first mip level of the host's image, which has that format and size. It needs the
// usage STORAGE or SAMPLED, and both TRANSFER usages to be read or written from the host.
// Ownership: release the result. The host keeps the VkImage until then, and until the work that uses it has finished.
// Threads: any.
iree_status_t halyard_vulkan_wrap_image(iree_hal_device_t *device,
                                        const struct halyard_vulkan_image_t *host_image,
                                        const char *format,
                                        iree_host_size_t dimensions,
                                        const uint32_t *size,
                                        uint32_t layers,
                                        halyard_image_t **out_image);

// Gives an image's VkImage.
// Ownership: borrows its arguments. A handle lasts as long as the object that it came from.
// Threads: any.
iree_status_t halyard_vulkan_image_handle(halyard_image_t *image,
                                          struct halyard_vulkan_image_t *out_handle);

// -------------------------------------------------------------------------------------------------
// Timeline semaphores that order Halyard's work with the host's, with CUDA's or with another process's, on the device.
// iree_hal_vulkan_semaphore_handle gives the VkSemaphore of a HAL semaphore. For memory's file descriptors, see
// iree_hal_allocator_import_buffer and iree_hal_allocator_export_buffer.
// -------------------------------------------------------------------------------------------------

// Makes a HAL semaphore of a timeline semaphore of `owner`'s.
// Ownership: release the result. The host keeps the VkSemaphore until then, and until the work that uses it has finished.
// Threads: any.
iree_status_t halyard_vulkan_wrap_semaphore(iree_hal_device_t *device,
                                            VkDevice owner,
                                            VkSemaphore host_semaphore,
                                            iree_hal_semaphore_t **out_semaphore);

// Gives an opaque file descriptor of a HAL semaphore's timeline. The device needs VK_KHR_external_semaphore_fd.
// Ownership: close the result, or give it to whatever imports it.
// Threads: any.
iree_status_t halyard_vulkan_export_semaphore(iree_hal_semaphore_t *semaphore,
                                              int *out_fd);

// Makes a HAL semaphore from the opaque file descriptor of a timeline semaphore.
// Ownership: release the result. On success it closes `fd`.
// Threads: any.
iree_status_t halyard_vulkan_import_semaphore(iree_hal_device_t *device,
                                              int fd,
                                              iree_hal_semaphore_t **out_semaphore);

#ifdef __cplusplus
}
#endif

#endif
