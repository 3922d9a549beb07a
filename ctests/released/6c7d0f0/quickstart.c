// Scales four numbers on the GPU with a WGSL kernel, and prints them.
#include <stdio.h>
#include "halyard/halyard.h"

static const char source[] =
    "@group(0) @binding(0) var<storage, read_write> data: array<f32>;"
    "@compute @workgroup_size(4) fn scale(@builtin(global_invocation_id) id: vec3u) {"
    "  data[id.x] *= 10.0;"
    "}";

int main(void) {
  float data[4] = {1, 2, 3, 4};
  iree_hal_device_t* device;
  iree_hal_buffer_t* buffer;
  halyard_kernel_t* kernel;
  IREE_CHECK_OK(halyard_device_create(NULL, iree_allocator_system(), &device));
  IREE_CHECK_OK(halyard_buffer_create(device, data, sizeof data, &buffer));
  IREE_CHECK_OK(halyard_kernel_load(device, source, sizeof source - 1, "scale", &kernel));

  IREE_CHECK_OK(halyard_kernel_set_buffer(kernel, "data", buffer));
  IREE_CHECK_OK(halyard_kernel_run(kernel, 1, 1, 1));
  IREE_CHECK_OK(halyard_buffer_read(device, buffer, data, sizeof data));
  printf("%g %g %g %g\n", data[0], data[1], data[2], data[3]);

  halyard_kernel_release(kernel);
  iree_hal_buffer_release(buffer);
  iree_hal_device_release(device);
}
