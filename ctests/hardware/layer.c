// A Vulkan layer that makes lavapipe describe itself as other hardware, and notes what is then asked of it.
//
// IMITATE lists the traits to show, such as "mali split_memory". Each is the word in one or more `has` calls below.

#include "layer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

#define EACH(it, chain) for (VkBaseOutStructure* it = (void*)(chain); it; it = it->pNext)
#define TYPE(name) VK_STRUCTURE_TYPE_##name
#define NEXT(name) ((PFN_vk##name)next_for_instance(instance, "vk" #name))
#define NEXT_ON(device, name) ((PFN_vk##name)next_for_device(device, "vk" #name))

// VK_KHR_cooperative_matrix is newer than Debian's headers.
#define MATRIX_EXTENSION "VK_KHR_cooperative_matrix"
enum { kMatrixFeatures = 1000506000, kFloat16 = 0, kFloat32 = 1, kSubgroupScope = 3 };
typedef struct {
  VkBaseOutStructure header;
  uint32_t m, n, k, a_type, b_type, c_type, result_type, saturates, scope;
} matrix_properties_t;

seen_t seen;
static PFN_vkGetInstanceProcAddr next_for_instance;
static PFN_vkGetDeviceProcAddr next_for_device;
static VkInstance instance;

static bool has(const char* trait) { return getenv("IMITATE") && strstr(getenv("IMITATE"), trait); }

//===----------------------------------------------------------------------===//
// What the device says of itself
//===----------------------------------------------------------------------===//

static PFN_vkGetPhysicalDeviceProperties next_GetPhysicalDeviceProperties;
static PFN_vkGetPhysicalDeviceProperties2 next_GetPhysicalDeviceProperties2;
static PFN_vkGetPhysicalDeviceFeatures2 next_GetPhysicalDeviceFeatures2;
static PFN_vkGetPhysicalDeviceQueueFamilyProperties next_GetPhysicalDeviceQueueFamilyProperties;
static PFN_vkGetPhysicalDeviceMemoryProperties next_GetPhysicalDeviceMemoryProperties;
static PFN_vkEnumerateDeviceExtensionProperties next_EnumerateDeviceExtensionProperties;

static void disguise(VkPhysicalDeviceProperties* it) {
  if (has("nvidia")) it->vendorID = 0x10DE;
  if (has("vulkan_1_1")) it->apiVersion = VK_API_VERSION_1_1;
  if (has("few_allocations")) it->limits.maxMemoryAllocationCount = 64;
  if (has("small_workgroups")) it->limits.maxComputeWorkGroupInvocations = it->limits.maxComputeWorkGroupSize[0] = 128;
}

static void GetPhysicalDeviceProperties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties* out) {
  next_GetPhysicalDeviceProperties(gpu, out);
  disguise(out);
}

static void GetPhysicalDeviceProperties2(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2* out) {
  next_GetPhysicalDeviceProperties2(gpu, out);
  disguise(&out->properties);
  EACH(it, out->pNext) {
    if (it->sType == TYPE(PHYSICAL_DEVICE_DRIVER_PROPERTIES)) {
      VkPhysicalDeviceDriverProperties* driver = (void*)it;
      if (has("not_conformant")) driver->conformanceVersion.major = 0;
      if (has("mali")) driver->driverID = VK_DRIVER_ID_ARM_PROPRIETARY, strcpy(driver->driverInfo, "v1.r38p1");
    } else if (it->sType == TYPE(PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES) && has("intel")) {
      ((VkPhysicalDeviceVulkan11Properties*)it)->subgroupSize = 32;
    } else if (it->sType == TYPE(PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES) && has("exclusive_features")) {
      ((VkPhysicalDeviceVulkan12Properties*)it)->robustBufferAccessUpdateAfterBind = VK_FALSE;
    } else if (it->sType == TYPE(PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES) && has("intel")) {
      VkPhysicalDeviceSubgroupSizeControlProperties* sizes = (void*)it;
      sizes->minSubgroupSize = 8, sizes->maxSubgroupSize = 32, sizes->maxComputeWorkgroupSubgroups = 56;
      sizes->requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT;
    }
  }
}

static void GetPhysicalDeviceFeatures2(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2* out) {
  next_GetPhysicalDeviceFeatures2(gpu, out);
  EACH(it, out->pNext) {
    if ((int)it->sType == kMatrixFeatures) *(VkBool32*)(it + 1) = VK_TRUE;
    if (it->sType == TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES) && has("exclusive_features")) {
      VkPhysicalDeviceVulkan12Features* features = (void*)it;
      features->descriptorBindingStorageBufferUpdateAfterBind = features->vulkanMemoryModel = VK_TRUE;
      features->vulkanMemoryModelDeviceScope = VK_FALSE;
    }
  }
}

static void GetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice gpu, uint32_t* count, VkQueueFamilyProperties* out) {
  next_GetPhysicalDeviceQueueFamilyProperties(gpu, count, out);
  if (out && has("compute_only")) out->queueFlags &= ~VK_QUEUE_GRAPHICS_BIT;
}

enum { kSmallHeap = 256 << 20 };
static bool has_two_memory_types(void) { return has("split_memory") || has("small_heap"); }

static void GetPhysicalDeviceMemoryProperties(VkPhysicalDevice gpu, VkPhysicalDeviceMemoryProperties* out) {
  const VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
                              coherent = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  next_GetPhysicalDeviceMemoryProperties(gpu, out);
  if (has_two_memory_types()) out->memoryTypeCount = 2;
  if (has("split_memory")) {
    out->memoryTypes[0] = (VkMemoryType){local | visible | coherent, 0};
    out->memoryTypes[1] = (VkMemoryType){local | visible | cached, 0};
  } else if (has("small_heap")) {
    out->memoryHeapCount = 2;
    out->memoryHeaps[0].size = kSmallHeap, out->memoryHeaps[1] = (VkMemoryHeap){16ull << 30, 0};
    out->memoryTypes[0] = (VkMemoryType){local, 0};
    out->memoryTypes[1] = (VkMemoryType){visible | coherent | cached, 1};
  }
}

static VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice gpu, const char* layer, uint32_t* count,
                                                   VkExtensionProperties* out) {
  const VkResult result = next_EnumerateDeviceExtensionProperties(gpu, layer, count, out);
  if (layer || !has("intel")) return result;
  if (out) out[*count] = (VkExtensionProperties){MATRIX_EXTENSION, 2};
  ++*count;
  return result;
}

// Its one shape is 16 by 16 by 16, or else 8 by 8 by 16.
static VkResult GetPhysicalDeviceCooperativeMatrixPropertiesKHR(VkPhysicalDevice gpu, uint32_t* count, matrix_properties_t* out) {
  (void)gpu;
  const uint32_t side = has("wide_matrices") ? 16 : 8, sums[] = {kFloat16, kFloat32};
  *count = 2;
  for (int i = 0; out && i < 2; ++i) {
    out[i] = (matrix_properties_t){out[i].header, side, side, 16, kFloat16, kFloat16, sums[i], sums[i], 0, kSubgroupScope};
  }
  return VK_SUCCESS;
}

//===----------------------------------------------------------------------===//
// What is asked of it
//===----------------------------------------------------------------------===//

static pthread_key_t caller_key;
static pthread_t first_thread;

static void forget_caller(void* unused) {
  (void)unused;
  --seen.callers_alive;
}

__attribute__((constructor)) static void create_caller_key(void) {
  pthread_key_create(&caller_key, forget_caller);
  first_thread = pthread_self();
}

// Keeps something for the calling thread until it ends, as a driver does.
static void note_caller(void) {
  if (pthread_equal(pthread_self(), first_thread) || pthread_getspecific(caller_key)) return;
  pthread_setspecific(caller_key, &seen);
  ++seen.callers;
  ++seen.callers_alive;
}

static VkResult CreateDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* host, VkDevice* out) {
  EACH(it, info->pNext) {
    VkLayerDeviceCreateInfo* link = (void*)it;
    if (it->sType == TYPE(LOADER_DEVICE_CREATE_INFO) && link->function == VK_LAYER_LINK_INFO) {
      next_for_device = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
      link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    } else if (it->sType == TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)) {
      const VkPhysicalDeviceVulkan12Features* features = (void*)it;
      seen.has_update_after_bind = features->descriptorBindingStorageBufferUpdateAfterBind;
      seen.has_memory_model = features->vulkanMemoryModel;
    }
  }
  const char* names[256];
  VkDeviceCreateInfo real = *info;
  real.ppEnabledExtensionNames = names, real.enabledExtensionCount = 0;
  for (uint32_t i = 0; i < info->enabledExtensionCount; ++i) {
    const char* name = info->ppEnabledExtensionNames[i];
    if (strcmp(name, MATRIX_EXTENSION)) names[real.enabledExtensionCount++] = name;
  }
  return NEXT(CreateDevice)(gpu, &real, host, out);
}

static void GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements* out) {
  NEXT_ON(device, GetBufferMemoryRequirements)(device, buffer, out);
  if (has_two_memory_types()) out->memoryTypeBits = 3;
}

static VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks* host,
                               VkDeviceMemory* out) {
  note_caller();
  VkMemoryAllocateInfo real = *info;
  real.memoryTypeIndex = 0;
  if (++seen.allocations > seen.most_allocations) seen.most_allocations = seen.allocations;
  seen.allocations_over_their_heap += info->memoryTypeIndex == 0 && info->allocationSize > kSmallHeap;
  return NEXT_ON(device, AllocateMemory)(device, &real, host, out);
}

static void FreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* host) {
  seen.allocations -= memory != VK_NULL_HANDLE;
  NEXT_ON(device, FreeMemory)(device, memory, host);
}

static VkResult InvalidateMappedMemoryRanges(VkDevice device, uint32_t count, const VkMappedMemoryRange* ranges) {
  ++seen.invalidations;
  return NEXT_ON(device, InvalidateMappedMemoryRanges)(device, count, ranges);
}

static VkResult CreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo* info, const VkAllocationCallbacks* host,
                                VkSemaphore* out) {
  EACH(it, info->pNext) seen.timeline_semaphores += it->sType == TYPE(SEMAPHORE_TYPE_CREATE_INFO);
  return NEXT_ON(device, CreateSemaphore)(device, info, host, out);
}

static PFN_vkCmdFillBuffer next_CmdFillBuffer;

static void CmdFillBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size, uint32_t word) {
  ++seen.fills;
  seen.large_unaligned_fills += size >= 4096 && offset % 16 != 0;
  if (has("crashing_fills")) _Exit(77);
  next_CmdFillBuffer(commands, buffer, offset, size, has("wrong_fills") ? ~word : word);
}

static VkResult CreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo* info, const VkAllocationCallbacks* host,
                                  VkCommandPool* out) {
  ++seen.command_pools_made;
  return NEXT_ON(device, CreateCommandPool)(device, info, host, out);
}

static VkResult CreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo* info, const VkAllocationCallbacks* host,
                                VkQueryPool* out) {
  if (++seen.query_pools > seen.most_query_pools) seen.most_query_pools = seen.query_pools;
  return NEXT_ON(device, CreateQueryPool)(device, info, host, out);
}

static void DestroyQueryPool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks* host) {
  --seen.query_pools;
  NEXT_ON(device, DestroyQueryPool)(device, pool, host);
}

// Lavapipe has neither Intel's subgroups nor its matrices, so those pipelines go no further.
static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo* info, const VkAllocationCallbacks* host, VkPipeline* out) {
  note_caller();
  if (!has("intel")) return NEXT_ON(device, CreateComputePipelines)(device, cache, count, info, host, out);
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo* size = info->stage.pNext;
  seen.subgroup_size = size ? size->requiredSubgroupSize : 0;
  seen.has_full_subgroups = info->stage.flags & VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  *out = VK_NULL_HANDLE;
  return VK_ERROR_UNKNOWN;
}

//===----------------------------------------------------------------------===//
// The loader's interface
//===----------------------------------------------------------------------===//

static VkResult CreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* host, VkInstance* out) {
  note_caller();
  EACH(it, info->pNext) {
    VkLayerInstanceCreateInfo* link = (void*)it;
    if (it->sType != TYPE(LOADER_INSTANCE_CREATE_INFO) || link->function != VK_LAYER_LINK_INFO) continue;
    next_for_instance = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
  }
  instance = NULL;
  const VkResult result = NEXT(CreateInstance)(info, host, out);
  if (result != VK_SUCCESS) return result;
  instance = *out;
#define FIND(name) next_##name = NEXT(name)
  FIND(GetPhysicalDeviceProperties), FIND(GetPhysicalDeviceProperties2), FIND(GetPhysicalDeviceFeatures2);
  FIND(GetPhysicalDeviceQueueFamilyProperties), FIND(GetPhysicalDeviceMemoryProperties);
  FIND(EnumerateDeviceExtensionProperties);
  return result;
}

#define OFFER(name) \
  if (!strcmp(wanted, "vk" #name) || !strcmp(wanted, "vk" #name "KHR")) return (PFN_vkVoidFunction)name

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* wanted) {
  next_CmdFillBuffer = NEXT_ON(device, CmdFillBuffer);
  OFFER(GetDeviceProcAddr);
  OFFER(GetBufferMemoryRequirements);
  OFFER(AllocateMemory);
  OFFER(FreeMemory);
  OFFER(InvalidateMappedMemoryRanges);
  OFFER(CreateSemaphore);
  OFFER(CmdFillBuffer);
  OFFER(CreateCommandPool);
  OFFER(CreateQueryPool);
  OFFER(DestroyQueryPool);
  OFFER(CreateComputePipelines);
  return next_for_device(device, wanted);
}

// A loader that is older than a function finds it this way.
static PFN_vkVoidFunction GetPhysicalDeviceProcAddr(VkInstance owner, const char* wanted) {
  (void)owner;
  OFFER(GetPhysicalDeviceCooperativeMatrixPropertiesKHR);
  return NULL;
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance owner, const char* wanted) {
  OFFER(GetInstanceProcAddr);
  OFFER(CreateInstance);
  OFFER(CreateDevice);
  OFFER(GetPhysicalDeviceProperties);
  OFFER(GetPhysicalDeviceProperties2);
  OFFER(GetPhysicalDeviceFeatures2);
  OFFER(GetPhysicalDeviceQueueFamilyProperties);
  OFFER(GetPhysicalDeviceMemoryProperties);
  OFFER(EnumerateDeviceExtensionProperties);
  OFFER(GetPhysicalDeviceCooperativeMatrixPropertiesKHR);
  return owner ? next_for_instance(owner, wanted) : NULL;
}

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* interface) {
  interface->loaderLayerInterfaceVersion = 2;
  interface->pfnGetInstanceProcAddr = GetInstanceProcAddr;
  interface->pfnGetDeviceProcAddr = GetDeviceProcAddr;
  interface->pfnGetPhysicalDeviceProcAddr = GetPhysicalDeviceProcAddr;
  return VK_SUCCESS;
}
