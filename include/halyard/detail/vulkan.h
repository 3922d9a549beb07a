// More of Vulkan's names, as vulkan.h declares them. Include halyard/vulkan.h instead of this file.
#ifndef HALYARD_HALYARD_DETAIL_VULKAN_H_
#define HALYARD_HALYARD_DETAIL_VULKAN_H_

#include "iree/hal/drivers/vulkan/api.h"

typedef struct VkQueue_T* VkQueue;
typedef struct VkImage_T* VkImage;
typedef struct VkDeviceCreateInfo VkDeviceCreateInfo;

#endif
