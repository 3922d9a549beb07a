// Records a command buffer once, and runs it twice on the queue, in an order that a semaphore gives.
#include <stdio.h>
#include "halyard/halyard.h"

static const char source[] =
    "@group(0) @binding(0) var<storage, read_write> data: array<f32>;"
    "@compute @workgroup_size(4) fn scale(@builtin(global_invocation_id) id: vec3u) {"
    "  data[id.x] *= 10.0;"
    "}";

static iree_hal_command_buffer_t* record(iree_hal_device_t* device, halyard_kernel_t* kernel,
                                         iree_hal_buffer_t* buffer) {
  iree_hal_command_buffer_t* commands;
  IREE_CHECK_OK(iree_hal_command_buffer_create(device, /*mode=*/0, IREE_HAL_COMMAND_CATEGORY_ANY,
                                               IREE_HAL_QUEUE_AFFINITY_ANY, /*binding_capacity=*/0, &commands));
  IREE_CHECK_OK(iree_hal_command_buffer_begin(commands));

  float seven = 7;
  iree_hal_buffer_ref_t first = iree_hal_make_buffer_ref(buffer, /*offset=*/0, sizeof seven);
  IREE_CHECK_OK(iree_hal_command_buffer_fill_buffer(commands, first, &seven, sizeof seven));
  IREE_CHECK_OK(iree_hal_command_buffer_execution_barrier(commands, IREE_HAL_EXECUTION_STAGE_TRANSFER,
                                                          IREE_HAL_EXECUTION_STAGE_DISPATCH, 0, 0, NULL, 0, NULL));
  IREE_CHECK_OK(halyard_kernel_record(kernel, commands, 1, 1, 1));

  IREE_CHECK_OK(iree_hal_command_buffer_end(commands));
  return commands;
}

static void run_twice(iree_hal_device_t* device, iree_hal_command_buffer_t* commands) {
  iree_hal_semaphore_t* timeline;
  IREE_CHECK_OK(iree_hal_semaphore_create(device, /*initial_value=*/0, &timeline));

  for (uint64_t start = 1; start <= 2; ++start) {
    uint64_t end = start + 1;
    iree_hal_semaphore_list_t waits = {1, &timeline, &start}, signals = {1, &timeline, &end};
    IREE_CHECK_OK(iree_hal_device_queue_execute(device, IREE_HAL_QUEUE_AFFINITY_ANY, waits, signals, 1, &commands,
                                                /*binding_tables=*/NULL));
  }

  IREE_CHECK_OK(iree_hal_semaphore_signal(timeline, 1));
  IREE_CHECK_OK(iree_hal_semaphore_wait(timeline, 3, iree_infinite_timeout()));
  iree_hal_semaphore_release(timeline);
}

int main(void) {
  float data[4] = {1, 2, 3, 4};
  iree_hal_device_t* device;
  iree_hal_buffer_t* buffer;
  halyard_kernel_t* kernel;
  IREE_CHECK_OK(halyard_device_create(NULL, iree_allocator_system(), &device));
  IREE_CHECK_OK(halyard_buffer_create(device, data, sizeof data, &buffer));
  IREE_CHECK_OK(halyard_kernel_load(device, source, sizeof source - 1, "scale", &kernel));
  IREE_CHECK_OK(halyard_kernel_set_buffer(kernel, "data", buffer));

  iree_hal_command_buffer_t* commands = record(device, kernel, buffer);
  run_twice(device, commands);
  IREE_CHECK_OK(halyard_buffer_read(device, buffer, data, sizeof data));
  printf("%g %g %g %g\n", data[0], data[1], data[2], data[3]);

  iree_hal_command_buffer_release(commands);
  halyard_kernel_release(kernel);
  iree_hal_buffer_release(buffer);
  iree_hal_device_release(device);
}
