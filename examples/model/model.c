// Runs a model that IREE compiled: it scores four samples as rising, falling or level.
#include <stdio.h>
#include "halyard/halyard.h"

int main(int argc, char** argv) {
  float samples[4] = {1, 2, 3, 4}, scores[3];
  iree_hal_device_t* device;
  halyard_model_t* model;
  halyard_value_t input = {0}, output;
  IREE_CHECK_OK(halyard_device_create(NULL, iree_allocator_system(), &device));
  IREE_CHECK_OK(halyard_model_load_file(device, argc > 1 ? argv[1] : "model.vmfb", NULL, &model));

  IREE_CHECK_OK(halyard_tensor_create(device, IREE_HAL_ELEMENT_TYPE_FLOAT_32, 2, (iree_hal_dim_t[]){1, 4},
                                      samples, sizeof samples, &input.tensor));
  IREE_CHECK_OK(halyard_model_call(model, "trend", 1, &input, 1, &output, iree_infinite_timeout()));
  IREE_CHECK_OK(halyard_tensor_read(device, output.tensor, scores, sizeof scores));
  printf("rising %.2f, falling %.2f, level %.2f\n", scores[0], scores[1], scores[2]);

  iree_hal_buffer_view_release(output.tensor);
  iree_hal_buffer_view_release(input.tensor);
  halyard_model_release(model);
  iree_hal_device_release(device);
}
