#include "engine.h"

#include <stdio.h>
#include <stdlib.h>

#include "samples.h"

#define CHECK(call) check((call), #call)
// A pointer to one of Vulkan's structures, whose sType is VK_STRUCTURE_TYPE_<tag>.
#define INFO(type, tag, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##tag, __VA_ARGS__})

static void check(VkResult result, const char* call) {
  if (result >= 0) return;
  fprintf(stderr, "%s gave %d\n", call, result);
  exit(1);
}

void engine_choose_device(engine_t* engine) {
  VkApplicationInfo* application = INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2);
  CHECK(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = application), NULL,
                         &engine->instance));
  CHECK(vkEnumeratePhysicalDevices(engine->instance, &(uint32_t){1}, &engine->physical_device));
}

static engine_buffer_t create_buffer(engine_t* engine, VkMemoryPropertyFlags flags) {
  engine_buffer_t made;
  CHECK(vkCreateBuffer(engine->device,
                       INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = ENGINE_BUFFER_SIZE, .usage = ENGINE_USAGE),
                       NULL, &made.buffer));
  VkMemoryRequirements needs;
  VkPhysicalDeviceMemoryProperties memory;
  vkGetBufferMemoryRequirements(engine->device, made.buffer, &needs);
  vkGetPhysicalDeviceMemoryProperties(engine->physical_device, &memory);
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1) || (memory.memoryTypes[type].propertyFlags & flags) != flags) ++type;
  CHECK(vkAllocateMemory(
      engine->device,
      INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = needs.size, .memoryTypeIndex = type), NULL,
      &made.memory));
  CHECK(vkBindBufferMemory(engine->device, made.buffer, made.memory, 0));
  return made;
}

static void create_pipeline(engine_t* engine) {
  VkDevice device = engine->device;
  VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
  CHECK(vkCreateDescriptorSetLayout(device,
                                    INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                         .bindingCount = 1, .pBindings = &binding),
                                    NULL, &engine->set_layout));
  CHECK(vkCreateDescriptorPool(device,
                               INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                    .poolSizeCount = 1, .pPoolSizes = &(VkDescriptorPoolSize){binding.descriptorType, 1}),
                               NULL, &engine->sets));
  CHECK(vkCreatePipelineLayout(device,
                               INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                    .pSetLayouts = &engine->set_layout),
                               NULL, &engine->layout));
  VkPipelineShaderStageCreateInfo* stage = INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main");
  CHECK(vkCreateShaderModule(
      device,
      INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = sizeof samples_spv, .pCode = samples_spv),
      NULL, &stage->module));
  CHECK(vkCreateComputePipelines(
      device, VK_NULL_HANDLE, 1,
      INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .stage = *stage, .layout = engine->layout), NULL,
      &engine->pipeline));
  vkDestroyShaderModule(device, stage->module, NULL);
}

void engine_start(engine_t* engine, const VkDeviceCreateInfo* create_info) {
  uint32_t family = create_info->pQueueCreateInfos[0].queueFamilyIndex;
  CHECK(vkCreateDevice(engine->physical_device, create_info, NULL, &engine->device));
  vkGetDeviceQueue(engine->device, family, 0, &engine->queue);
  CHECK(vkCreateCommandPool(engine->device,
                            INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family), NULL,
                            &engine->commands));
  void* type = INFO(VkSemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO, .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE);
  CHECK(vkCreateSemaphore(engine->device, INFO(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO, .pNext = type), NULL,
                          &engine->timeline));
  engine->samples = create_buffer(engine, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  engine->readback = create_buffer(engine, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  create_pipeline(engine);
}

static VkCommandBuffer begin(engine_t* engine) {
  VkCommandBuffer commands;
  CHECK(vkAllocateCommandBuffers(engine->device,
                                 INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO,
                                      .commandPool = engine->commands, .commandBufferCount = 1),
                                 &commands));
  CHECK(vkBeginCommandBuffer(commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = 0)));
  return commands;
}

static void submit(engine_t* engine, uint64_t wait, VkCommandBuffer commands, uint64_t signal) {
  CHECK(vkEndCommandBuffer(commands));
  void* values = INFO(VkTimelineSemaphoreSubmitInfo, TIMELINE_SEMAPHORE_SUBMIT_INFO, .waitSemaphoreValueCount = 1,
                      .pWaitSemaphoreValues = &wait, .signalSemaphoreValueCount = 1, .pSignalSemaphoreValues = &signal);
  CHECK(vkQueueSubmit(engine->queue, 1,
                      INFO(VkSubmitInfo, SUBMIT_INFO, .pNext = values, .waitSemaphoreCount = 1,
                           .pWaitSemaphores = &engine->timeline,
                           .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                           .commandBufferCount = 1, .pCommandBuffers = &commands, .signalSemaphoreCount = 1,
                           .pSignalSemaphores = &engine->timeline),
                      VK_NULL_HANDLE));
}

void engine_submit_samples(engine_t* engine, uint64_t signal) {
  VkDescriptorSet set;
  CHECK(vkAllocateDescriptorSets(engine->device,
                                 INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO,
                                      .descriptorPool = engine->sets, .descriptorSetCount = 1,
                                      .pSetLayouts = &engine->set_layout),
                                 &set));
  vkUpdateDescriptorSets(engine->device, 1,
                         INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set, .descriptorCount = 1,
                              .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                              .pBufferInfo = &(VkDescriptorBufferInfo){engine->samples.buffer, 0, VK_WHOLE_SIZE}),
                         0, NULL);
  VkCommandBuffer commands = begin(engine);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, engine->pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, engine->layout, 0, 1, &set, 0, NULL);
  vkCmdDispatch(commands, 1, 1, 1);
  submit(engine, 0, commands, signal);
}

void engine_submit_readback(engine_t* engine, uint64_t wait, VkBuffer source, VkDeviceSize offset, VkDeviceSize length,
                            uint64_t signal) {
  VkCommandBuffer commands = begin(engine);
  vkCmdCopyBuffer(commands, source, engine->readback.buffer, 1, &(VkBufferCopy){offset, 0, length});
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                            .dstAccessMask = VK_ACCESS_HOST_READ_BIT),
                       0, NULL, 0, NULL);
  submit(engine, wait, commands, signal);
}

const float* engine_results(engine_t* engine, uint64_t wait) {
  CHECK(vkWaitSemaphores(engine->device,
                         INFO(VkSemaphoreWaitInfo, SEMAPHORE_WAIT_INFO, .semaphoreCount = 1,
                              .pSemaphores = &engine->timeline, .pValues = &wait),
                         UINT64_MAX));
  void* results;
  CHECK(vkMapMemory(engine->device, engine->readback.memory, 0, VK_WHOLE_SIZE, 0, &results));
  return results;
}

void engine_stop(engine_t* engine) {
  VkDevice device = engine->device;
  CHECK(vkDeviceWaitIdle(device));
  vkDestroyPipeline(device, engine->pipeline, NULL);
  vkDestroyPipelineLayout(device, engine->layout, NULL);
  vkDestroyDescriptorPool(device, engine->sets, NULL);
  vkDestroyDescriptorSetLayout(device, engine->set_layout, NULL);
  engine_buffer_t buffers[] = {engine->samples, engine->readback};
  for (int i = 0; i < 2; ++i) {
    vkDestroyBuffer(device, buffers[i].buffer, NULL);
    vkFreeMemory(device, buffers[i].memory, NULL);
  }
  vkDestroySemaphore(device, engine->timeline, NULL);
  vkDestroyCommandPool(device, engine->commands, NULL);
  vkDestroyDevice(device, NULL);
  vkDestroyInstance(engine->instance, NULL);
}
