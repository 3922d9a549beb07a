// Stands for the host's own renderer: plain Vulkan that knows nothing of Halyard.
#ifndef ENGINE_H_
#define ENGINE_H_

#include <vulkan/vulkan.h>

typedef struct {
  VkBuffer buffer;
  VkDeviceMemory memory;
} engine_buffer_t;

enum { ENGINE_BUFFER_SIZE = 256 };
#define ENGINE_USAGE \
  (VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)

typedef struct {
  VkInstance instance;
  VkPhysicalDevice physical_device;
  VkDevice device;
  VkQueue queue;
  VkCommandPool commands;
  VkSemaphore timeline;
  engine_buffer_t samples, readback;
  VkDescriptorSetLayout set_layout;
  VkDescriptorPool sets;
  VkPipelineLayout layout;
  VkPipeline pipeline;
} engine_t;

// Makes an instance of Vulkan 1.2, and chooses a device.
void engine_choose_device(engine_t* engine);

// Makes the device and all that is on it. It uses the first queue of `create_info`.
void engine_start(engine_t* engine, const VkDeviceCreateInfo* create_info);

// Submits a kernel that writes four floats to `samples`, and then signals the timeline.
void engine_submit_samples(engine_t* engine, uint64_t signal);

// Submits a copy to `readback` that waits for the timeline, and then signals it.
void engine_submit_readback(engine_t* engine, uint64_t wait, VkBuffer source, VkDeviceSize offset, VkDeviceSize length,
                            uint64_t signal);

// Waits for the timeline, and gives what is in `readback`.
const float* engine_results(engine_t* engine, uint64_t wait);

void engine_stop(engine_t* engine);

#endif  // ENGINE_H_
