// Vulkan's handles, as vulkan.h declares them on 64-bit systems. It may be included before, after
// or not at all. Include iree/hal/drivers/vulkan/api.h instead of this file.
#ifndef HALYARD_IREE_HAL_DRIVERS_VULKAN_DETAIL_HANDLES_H_
#define HALYARD_IREE_HAL_DRIVERS_VULKAN_DETAIL_HANDLES_H_

typedef struct VkInstance_T* VkInstance;
typedef struct VkPhysicalDevice_T* VkPhysicalDevice;
typedef struct VkDevice_T* VkDevice;
typedef struct VkDeviceMemory_T* VkDeviceMemory;
typedef struct VkBuffer_T* VkBuffer;
typedef struct VkSemaphore_T* VkSemaphore;

#endif
