// A host with its own Vulkan device. HOST_TEST makes one with all that Halyard advises, wraps it as
// `device`, and destroys it once Halyard has let go, where the validation layers see any object that
// is left or destroyed twice.

#ifndef HALYARD_CTESTS_VULKAN_HOST_H_
#define HALYARD_CTESTS_VULKAN_HOST_H_

#include <vulkan/vulkan.h>

#include "halyard/vulkan.h"
#include "kernel/fixture.h"
#include "support/kernels.h"

#define VK_OK(call) EXPECT_EQ((call), VK_SUCCESS)
#define INFO(type, tag, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##tag, __VA_ARGS__})
#define STORAGE VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
#define TRANSFERS (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)
#define NO_CALLBACK iree_hal_buffer_release_callback_null()

typedef struct {
  VkBuffer buffer;
  VkDeviceMemory memory;
  uint32_t* words;
} host_buffer_t;

static struct {
  VkInstance instance;
  VkPhysicalDevice physical;
  VkDevice device;
  uint32_t family;
  VkQueue queue;
  VkCommandPool pool;
  halyard_vulkan_advice_t* advice;
  VkSemaphore timeline;
  host_buffer_t buffers[8];
  size_t buffer_count;
} host;

static inline void host_choose_device(uint32_t version) {
  memset(&host, 0, sizeof host);
  VK_OK(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, .enabledExtensionCount = 1,
                              .ppEnabledExtensionNames = (const char*[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME},
                              .pApplicationInfo = INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = version)),
                         NULL, &host.instance));
  EXPECT(vkEnumeratePhysicalDevices(host.instance, &(uint32_t){1}, &host.physical) >= 0);
  OK(halyard_vulkan_advice_create(NULL, host.instance, version, host.physical, iree_allocator_system(), &host.advice));
  host.family = halyard_vulkan_advice_create_info(host.advice)->pQueueCreateInfos[0].queueFamilyIndex;
}

static inline void host_start(const VkDeviceCreateInfo* info) {
  VK_OK(vkCreateDevice(host.physical, info, NULL, &host.device));
  vkGetDeviceQueue(host.device, host.family, 0, &host.queue);
  VK_OK(vkCreateCommandPool(host.device,
                            INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = host.family),
                            NULL, &host.pool));
  void* type = INFO(VkSemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO, .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE);
  VK_OK(vkCreateSemaphore(host.device, INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO, .pNext = type), NULL,
                          &host.timeline));
}

static inline void host_stop(void) {
  VK_OK(vkDeviceWaitIdle(host.device));
  for (size_t i = 0; i < host.buffer_count; ++i) {
    vkDestroyBuffer(host.device, host.buffers[i].buffer, NULL);
    vkFreeMemory(host.device, host.buffers[i].memory, NULL);
  }
  vkDestroySemaphore(host.device, host.timeline, NULL);
  vkDestroyCommandPool(host.device, host.pool, NULL);
  vkDestroyDevice(host.device, NULL);
  halyard_vulkan_advice_release(host.advice);
  vkDestroyInstance(host.instance, NULL);
}

// With every queue of `info`.
static inline halyard_vulkan_device_t description_of(const VkDeviceCreateInfo* info, uint32_t version) {
  return (halyard_vulkan_device_t){.instance = host.instance,
                                   .api_version = version,
                                   .physical_device = host.physical,
                                   .device = host.device,
                                   .create_info = info,
                                   .queues = {host.family, (1u << info->pQueueCreateInfos[0].queueCount) - 1}};
}

static inline halyard_vulkan_device_t advised(void) {
  return description_of(halyard_vulkan_advice_create_info(host.advice), VK_API_VERSION_1_3);
}

static inline iree_hal_device_t* wrap(halyard_vulkan_device_t description) {
  iree_hal_device_t* wrapped = NULL;
  OK(halyard_vulkan_wrap_device(&description, NULL, host_allocator, &wrapped));
  return OWN(wrapped);
}

static inline iree_hal_device_t* wrap_advised(void) { return wrap(advised()); }

#define HOST_TEST(name)                                         \
  static void host_body_##name(void);                           \
  static void body_##name(void) {                               \
    host_body_##name();                                         \
    release_kept();                                             \
  }                                                             \
  TEST(name) {                                                  \
    host_choose_device(VK_API_VERSION_1_3);                     \
    host_start(halyard_vulkan_advice_create_info(host.advice)); \
    run_on(wrap_advised, body_##name);                          \
    host_stop();                                                \
  }                                                             \
  static void host_body_##name(void)

static inline VkDeviceMemory host_memory(VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
  VkPhysicalDeviceMemoryProperties properties;
  vkGetPhysicalDeviceMemoryProperties(host.physical, &properties);
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1) || (properties.memoryTypes[type].propertyFlags & flags) != flags) ++type;
  VkDeviceMemory memory;
  VK_OK(vkAllocateMemory(
      host.device, INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type),
      NULL, &memory));
  return memory;
}

// 1024 mapped words, each of which starts as its index.
static inline host_buffer_t host_buffer(VkBufferUsageFlags usage) {
  host_buffer_t made;
  VK_OK(vkCreateBuffer(host.device, INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = 4096, .usage = usage), NULL,
                       &made.buffer));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(host.device, made.buffer, &needs);
  made.memory = host_memory(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  VK_OK(vkBindBufferMemory(host.device, made.buffer, made.memory, 0));
  VK_OK(vkMapMemory(host.device, made.memory, 0, VK_WHOLE_SIZE, 0, (void**)&made.words));
  for (uint32_t i = 0; i < 1024; ++i) made.words[i] = i;
  return host.buffers[host.buffer_count++] = made;
}

static inline iree_hal_buffer_t* wrap_range(host_buffer_t buffer, VkBufferUsageFlags usage, size_t offset, size_t length) {
  iree_hal_buffer_t* wrapped = NULL;
  OK(halyard_vulkan_wrap_buffer(device, &(halyard_vulkan_buffer_t){host.device, buffer.buffer, usage, offset, length},
                                NO_CALLBACK, &wrapped));
  return OWN(wrapped);
}

static inline VkCommandBuffer host_begin(void) {
  VkCommandBuffer commands;
  VK_OK(vkAllocateCommandBuffers(
      host.device,
      INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = host.pool, .commandBufferCount = 1),
      &commands));
  VK_OK(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = 0)));
  return commands;
}

static inline void host_barrier(VkCommandBuffer commands) {
  VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  vkCmdPipelineBarrier(commands, all, all | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                            .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT),
                       0, NULL, 0, NULL);
}

// Submits the host's commands between two values of a semaphore.
static inline void host_submit(VkSemaphore semaphore, uint64_t wait, VkCommandBuffer commands, uint64_t signal) {
  host_barrier(commands);
  VK_OK(vkEndCommandBuffer(commands));
  void* values = INFO(VkTimelineSemaphoreSubmitInfo, TIMELINE_SEMAPHORE_SUBMIT_INFO, .waitSemaphoreValueCount = 1,
                      .pWaitSemaphoreValues = &wait, .signalSemaphoreValueCount = 1, .pSignalSemaphoreValues = &signal);
  VK_OK(vkQueueSubmit(host.queue, 1,
                      INFO(VkSubmitInfo, SUBMIT_INFO, .pNext = values, .waitSemaphoreCount = 1,
                           .pWaitSemaphores = &semaphore,
                           .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                           .commandBufferCount = 1, .pCommandBuffers = &commands, .signalSemaphoreCount = 1,
                           .pSignalSemaphores = &semaphore),
                      VK_NULL_HANDLE));
}

static inline VkResult host_wait(VkSemaphore semaphore, uint64_t value, uint64_t milliseconds) {
  return vkWaitSemaphores(host.device,
                          INFO(VkSemaphoreWaitInfo, SEMAPHORE_WAIT_INFO, .semaphoreCount = 1, .pSemaphores = &semaphore,
                               .pValues = &value),
                          milliseconds * 1000 * 1000);
}
#define HOST_SEES(semaphore, value) VK_OK(host_wait((semaphore), (value), 60 * 1000))

static inline void host_signal(VkSemaphore semaphore, uint64_t value) {
  VK_OK(vkSignalSemaphore(host.device,
                          INFO(VkSemaphoreSignalInfo, SEMAPHORE_SIGNAL_INFO, .semaphore = semaphore, .value = value)));
}

// Runs the host's commands, and waits for them.
static inline void host_finish(VkCommandBuffer commands) {
  uint64_t value;
  VK_OK(vkGetSemaphoreCounterValue(host.device, host.timeline, &value));
  host_submit(host.timeline, value, commands, value + 1);
  HOST_SEES(host.timeline, value + 1);
}

// Reads a VkBuffer with the host's own commands, after all that has finished.
static inline const uint32_t* host_read(VkBuffer source, size_t offset, size_t length) {
  host_buffer_t target = host_buffer(TRANSFERS);
  VkCommandBuffer commands = host_begin();
  host_barrier(commands);
  vkCmdCopyBuffer(commands, source, target.buffer, 1, &(VkBufferCopy){offset, 0, length});
  host_finish(commands);
  return target.words;
}

#endif  // HALYARD_CTESTS_VULKAN_HOST_H_
