// Small jobs that between them touch each format and each kind of object. Each passes on the first
// failure, releases all that it made, and leaves its output in `result`.
#pragma once
#include "support/device.h"

enum { BYTES = 1 << 16 };
#define TRY(call) (status = iree_status_is_ok(status) ? (call) : status)

typedef struct workload_t {
  iree_status_t (*run)(const struct workload_t*, uint8_t* result);
  const char* path;
  uint32_t groups;
  // For the arguments that are not buffers, in order.
  uint32_t words[6];
} workload_t;

static const void* input(void) {
  static float values[BYTES / 4];
  for (int i = 0; i < BYTES / 4; ++i) values[i] = (float)(i % 23) - 7;
  return values;
}

// Gives each buffer argument the same input, and folds what changed in each into the result.
static iree_status_t run_kernel(const workload_t* workload, uint8_t* result) {
  iree_status_t status = iree_ok_status();
  halyard_kernel_t* kernel = NULL;
  iree_hal_buffer_t* buffers[8] = {0};
  TRY(halyard_kernel_load_file(device, workload->path, NULL, &kernel));
  size_t count = 0;
  for (size_t i = 0; iree_status_is_ok(status) && i < halyard_kernel_argument_count(kernel); ++i) {
    const char* name = halyard_kernel_argument_name(kernel, i);
    if (iree_status_consume_code(halyard_kernel_set_bytes(kernel, name, &workload->words[i - count], 4))) {
      TRY(halyard_buffer_create(device, input(), BYTES, &buffers[count]));
      TRY(halyard_kernel_set_buffer(kernel, name, buffers[count]));
      ++count;
    }
  }
  TRY(halyard_kernel_run(kernel, workload->groups, 1, 1));
  for (size_t i = 0; i < count; ++i) {
    static uint8_t bytes[BYTES];
    const void* given = input();
    TRY(halyard_buffer_read(device, buffers[i], bytes, BYTES));
    for (size_t at = 0; at < BYTES; ++at) result[at] = (uint8_t)(3 * result[at] + bytes[at] - ((const uint8_t*)given)[at]);
    iree_hal_buffer_release(buffers[i]);
  }
  halyard_kernel_release(kernel);
  return status;
}

static iree_status_t run_image_kernel(const workload_t* workload, uint8_t* result) {
  iree_status_t status = iree_ok_status();
  halyard_kernel_t* kernel = NULL;
  halyard_image_t* images[2] = {0};
  TRY(halyard_kernel_load_file(device, workload->path, NULL, &kernel));
  for (size_t i = 0; i < 2; ++i) {
    TRY(halyard_image_create(device, "rgba32f", 2, (uint32_t[]){64, 64}, 0, &images[i]));
    TRY(halyard_kernel_set_image(kernel, halyard_kernel_argument_name(kernel, i), images[i]));
  }
  TRY(halyard_image_write(images[0], input(), BYTES));
  TRY(halyard_kernel_run_range(kernel, 2, (size_t[]){64, 64}, NULL, NULL));
  TRY(halyard_image_read(images[1], result, BYTES));
  for (size_t i = 0; i < 2; ++i) halyard_image_release(images[i]);
  halyard_kernel_release(kernel);
  return status;
}

// As a compiled model does: layouts, an executable, weights from a file, and a replayed command buffer.
static iree_status_t run_through_the_hal(const workload_t* workload, uint8_t* result) {
  static uint8_t bytes[1 << 14];
  FILE* stream = fopen(workload->path, "rb");
  const size_t length = fread(bytes, 1, sizeof bytes, stream);
  fclose(stream);

  iree_status_t status = iree_ok_status();
  iree_hal_descriptor_set_layout_t* set = NULL;
  iree_hal_pipeline_layout_t* layout = NULL;
  iree_hal_executable_cache_t* cache = NULL;
  iree_hal_executable_t* executable = NULL;
  iree_io_file_handle_t* handle = NULL;
  iree_hal_file_t* file = NULL;
  iree_hal_semaphore_t* timeline = NULL;
  iree_hal_buffer_t *buffer = NULL, *subspan = NULL;
  iree_hal_command_buffer_t* commands = NULL;
  iree_hal_fence_t* fence = NULL;

  const iree_hal_descriptor_type_t storage = IREE_HAL_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const iree_hal_descriptor_set_layout_binding_t bindings[] = {{0, storage, 0}, {1, storage, 0}, {2, storage, 0}};
  TRY(iree_hal_descriptor_set_layout_create(device, 0, 3, bindings, &set));
  TRY(iree_hal_pipeline_layout_create(device, 4, 1, &set, &layout));
  TRY(iree_hal_executable_cache_create(device, IREE_SV("faults"), iree_loop_null(), &cache));
  const iree_hal_executable_params_t params = {
      .executable_format = iree_make_cstring_view(strstr(workload->path, "wgsl") ? "webgpu-wgsl-fb" : "vulkan-spirv-fb"),
      .executable_data = {bytes, length}, .pipeline_layout_count = 1, .pipeline_layouts = &layout};
  TRY(iree_hal_executable_cache_prepare_executable(cache, &params, &executable));

  TRY(iree_io_file_handle_wrap_host_allocation(IREE_IO_FILE_ACCESS_READ, iree_make_byte_span((void*)input(), BYTES),
                                               iree_io_file_handle_release_callback_null(), host_allocator, &handle));
  TRY(iree_hal_file_import(device, ANY_QUEUE, IREE_HAL_MEMORY_ACCESS_READ, handle, 0, &file));
  TRY(iree_hal_semaphore_create(device, 0, &timeline));
  TRY(iree_hal_device_queue_alloca(device, ANY_QUEUE, NOTHING, AT(timeline, 1), 0, DEVICE_MEMORY, BYTES, &buffer));
  TRY(iree_hal_device_queue_read(device, ANY_QUEUE, AT(timeline, 1), AT(timeline, 2), file, 0, buffer, 0, BYTES, 0));
  TRY(iree_hal_buffer_subspan(buffer, 1028, 256, &subspan));

  const iree_hal_buffer_ref_t refs[] = {{0, 0, buffer, 0, 256}, {1, 0, buffer, 256, 256}, {2, 0, subspan, 0, 256}};
  TRY(iree_hal_command_buffer_create(device, REUSABLE, IREE_HAL_COMMAND_CATEGORY_ANY, ANY_QUEUE, 0, &commands));
  TRY(iree_hal_command_buffer_begin(commands));
  TRY(iree_hal_command_buffer_fill_buffer(commands, range(buffer, 4099, 1001), "x", 1));
  TRY(iree_hal_command_buffer_update_buffer(commands, "update", 0, range(buffer, 8193, 6)));
  TRY(iree_hal_command_buffer_push_constants(commands, layout, 0, workload->words, 16));
  TRY(iree_hal_command_buffer_push_descriptor_set(commands, layout, 0, 3, refs));
  TRY(iree_hal_command_buffer_dispatch(commands, executable, 0, 1, 1, 1));
  TRY(iree_hal_command_buffer_end(commands));
  TRY(iree_hal_device_queue_execute(device, ANY_QUEUE, AT(timeline, 2), AT(timeline, 3), 1, &commands, NULL));
  TRY(iree_hal_fence_create_at(timeline, 3, host_allocator, &fence));
  TRY(iree_hal_fence_wait(fence, PATIENTLY));
  TRY(iree_hal_buffer_map_read(buffer, 0, result, BYTES));

  iree_hal_fence_release(fence);
  iree_io_file_handle_release(handle);
  void* resources[] = {set, layout, cache, executable, file, timeline, buffer, subspan, commands};
  for (size_t i = 0; i < COUNT_OF(resources); ++i) iree_hal_resource_release(resources[i]);
  return status;
}

// Loads a model and its weights, and calls a clone of it with one input of 4 by 16 floats.
static iree_status_t run_model(const workload_t* workload, uint8_t* result) {
  iree_status_t status = iree_ok_status();
  halyard_parameters_t* parameters = NULL;
  halyard_model_t *model = NULL, *clone = NULL;
  halyard_value_t argument = {0}, output = {0};
  TRY(halyard_parameters_create(host_allocator, &parameters));
  TRY(halyard_parameters_add_file(parameters, "model", "corpus/models/irpa-3.14/weights.irpa"));
  TRY(halyard_model_load_file(device, workload->path, parameters, &model));
  TRY(halyard_model_clone(model, &clone));
  TRY(halyard_tensor_create(device, IREE_HAL_ELEMENT_TYPE_FLOAT_32, 2, (iree_hal_dim_t[]){4, 16}, input(), 256,
                            &argument.tensor));
  TRY(halyard_model_call(clone, NULL, 1, &argument, 1, &output, PATIENTLY));
  TRY(halyard_tensor_read(device, output.tensor, result, iree_hal_buffer_view_byte_length(output.tensor)));
  iree_hal_buffer_view_release(argument.tensor);
  iree_hal_buffer_view_release(output.tensor);
  halyard_model_release(model);
  halyard_model_release(clone);
  halyard_parameters_release(parameters);
  return status;
}

#define TWO 0x40000000
static const workload_t workloads[] = {
    {run_through_the_hal, "../benches/step.spve", 1, {2, 9}},
    {run_through_the_hal, "../benches/step.wgslfb", 1, {2, 9}},
    {run_kernel, "corpus/iree/dynamic-314/executable.fb", 57, {141, 0, 19, 0, 141, 0}},
    {run_kernel, "corpus/iree/bda_dynamic-314/executable.fb", 57, {141, 0, 19, 0, 141, 0}},
    {run_kernel, "corpus/tvm/vulkan_relu_vec4/kernel.spv", 1, {0}},
    {run_kernel, "../benches/step.wgsl", 1, {0}},
    {run_kernel, "corpus/tvm/webgpu_axpy_scalars/module.tvmbin", 5, {TWO, 3, 300}},
    {run_kernel, "corpus/tvm/vulkan_softmax/module.tvmbin", 10, {0}},
    {run_kernel, "corpus/clspv/constant_table_buffer/kernel.spv", 4, {0}},
    {run_image_kernel, "corpus/clspv/image_literal_sampler/kernel.spv", 0, {0}},
    {run_model, "corpus/models/irpa-3.14/model.vmfb", 0, {0}},
};
