// Runs a model on the host's own VkDevice, between two pieces of the host's own work. One timeline
// semaphore orders all three on the device, and nothing passes through the host until the end.
#include <stdio.h>

#include "engine.h"
#include "halyard/vulkan.h"

enum { SAMPLES_WRITTEN = 1, MODEL_DONE, SCORES_COPIED };

// The engine's device, made with all that Halyard can use, as a HAL device.
static iree_hal_device_t* start(engine_t* engine) {
  halyard_vulkan_advice_t* advice;
  engine_choose_device(engine);
  IREE_CHECK_OK(halyard_vulkan_advice_create(NULL, engine->instance, VK_API_VERSION_1_2, engine->physical_device,
                                             iree_allocator_system(), &advice));
  const VkDeviceCreateInfo* create_info = halyard_vulkan_advice_create_info(advice);
  engine_start(engine, create_info);

  // Both submit to the first queue. A host that does so from other threads also gives a queue_lock.
  halyard_vulkan_device_t host = {.instance = engine->instance,
                                  .api_version = VK_API_VERSION_1_2,
                                  .physical_device = engine->physical_device,
                                  .device = engine->device,
                                  .create_info = create_info,
                                  .queues = {create_info->pQueueCreateInfos[0].queueFamilyIndex, 1}};
  iree_hal_device_t* device;
  IREE_CHECK_OK(halyard_vulkan_wrap_device(&host, NULL, iree_allocator_system(), &device));
  halyard_vulkan_advice_release(advice);
  return device;
}

int main(int argc, char** argv) {
  engine_t engine;
  iree_allocator_t allocator = iree_allocator_system();
  iree_hal_device_t* device = start(&engine);
  halyard_model_t* model;
  IREE_CHECK_OK(halyard_model_load_file(device, argc > 1 ? argv[1] : "model.vmfb", NULL, &model));

  // The engine's buffer becomes a tensor, and two values of its semaphore become fences.
  halyard_vulkan_buffer_t range = {engine.device, engine.samples.buffer, ENGINE_USAGE, 0, 4 * sizeof(float)};
  iree_hal_buffer_t* samples;
  iree_hal_semaphore_t* timeline;
  iree_hal_fence_t *written, *done;
  halyard_value_t input = {0}, output;
  IREE_CHECK_OK(halyard_vulkan_wrap_buffer(device, &range, iree_hal_buffer_release_callback_null(), &samples));
  IREE_CHECK_OK(iree_hal_buffer_view_create(samples, 2, (iree_hal_dim_t[]){1, 4}, IREE_HAL_ELEMENT_TYPE_FLOAT_32,
                                            IREE_HAL_ENCODING_TYPE_DENSE_ROW_MAJOR, allocator, &input.tensor));
  IREE_CHECK_OK(halyard_vulkan_wrap_semaphore(device, engine.device, engine.timeline, &timeline));
  IREE_CHECK_OK(iree_hal_fence_create_at(timeline, SAMPLES_WRITTEN, allocator, &written));
  IREE_CHECK_OK(iree_hal_fence_create_at(timeline, MODEL_DONE, allocator, &done));

  // None of these waits.
  engine_submit_samples(&engine, SAMPLES_WRITTEN);
  IREE_CHECK_OK(halyard_model_queue_call(model, "trend", 1, &input, 1, &output, written, done, iree_infinite_timeout()));
  IREE_CHECK_OK(halyard_vulkan_buffer_handle(iree_hal_buffer_view_buffer(output.tensor), &range));
  engine_submit_readback(&engine, MODEL_DONE, range.buffer, range.offset, range.length, SCORES_COPIED);

  const float* scores = engine_results(&engine, SCORES_COPIED);
  // A VkSemaphore cannot fail, so the fence says whether the model did.
  IREE_CHECK_OK(iree_hal_fence_wait(done, iree_infinite_timeout()));
  printf("rising %.2f, falling %.2f, level %.2f\n", scores[0], scores[1], scores[2]);

  iree_hal_fence_release(done);
  iree_hal_fence_release(written);
  iree_hal_semaphore_release(timeline);
  iree_hal_buffer_view_release(output.tensor);
  iree_hal_buffer_view_release(input.tensor);
  iree_hal_buffer_release(samples);
  halyard_model_release(model);
  iree_hal_device_release(device);
  engine_stop(&engine);
}
