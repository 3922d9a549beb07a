// Doubles four numbers ten times in a stream, with a gain that is set by name.
#include <stdio.h>
#include "halyard/halyard.h"

static const char source[] =
    "struct Settings { gain: f32 }"
    "@group(0) @binding(0) var<storage, read_write> data: array<f32>;"
    "@group(0) @binding(1) var<uniform> settings: Settings;"
    "@compute @workgroup_size(4) fn scale(@builtin(global_invocation_id) id: vec3u) {"
    "  data[id.x] *= settings.gain;"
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

  halyard_stream_t* stream;
  IREE_CHECK_OK(halyard_stream_create(device, &stream));
  IREE_CHECK_OK(halyard_kernel_set_f32(kernel, "settings.gain", 2));
  for (int step = 0; step < 10; ++step) {
    IREE_CHECK_OK(halyard_stream_launch(stream, kernel, 1, 1, 1));
  }
  IREE_CHECK_OK(halyard_stream_read(stream, buffer, 0, data, sizeof data));
  printf("%g %g %g %g\n", data[0], data[1], data[2], data[3]);
  halyard_stream_release(stream);

  halyard_kernel_release(kernel);
  iree_hal_buffer_release(buffer);
  iree_hal_device_release(device);
}
