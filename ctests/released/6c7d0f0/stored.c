// Runs the release's packed executable and built module, with a copy of the cache folder that it wrote.
#include <stdio.h>
#include "halyard/halyard.h"

static int scales(iree_hal_device_t* device, const char* path) {
  float data[4] = {1, 2, 3, 4};
  iree_hal_buffer_t* buffer;
  halyard_kernel_t* kernel;
  IREE_CHECK_OK(halyard_buffer_create(device, data, sizeof data, &buffer));
  IREE_CHECK_OK(halyard_kernel_load_file(device, path, NULL, &kernel));
  IREE_CHECK_OK(halyard_kernel_set_buffer(kernel, halyard_kernel_argument_name(kernel, 0), buffer));
  IREE_CHECK_OK(halyard_kernel_run(kernel, 1, 1, 1));
  IREE_CHECK_OK(halyard_buffer_read(device, buffer, data, sizeof data));
  halyard_kernel_release(kernel);
  iree_hal_buffer_release(buffer);
  printf("%s: %g %g %g %g\n", path, data[0], data[1], data[2], data[3]);
  return data[0] == 10 && data[1] == 20 && data[2] == 30 && data[3] == 40;
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  halyard_options_t* options;
  iree_hal_device_t* device;
  IREE_CHECK_OK(halyard_options_create(iree_allocator_system(), &options));
  const char* keys[] = {"device", "low_power", "cache_size", "clspv", "log", "dump_dir", "disable_validation", "checked"};
  for (size_t i = 0; i < sizeof keys / sizeof *keys; ++i) IREE_CHECK_OK(halyard_options_set(options, keys[i], ""));
  IREE_CHECK_OK(halyard_options_set(options, "cache_dir", argv[1]));
  IREE_CHECK_OK(halyard_device_create(options, iree_allocator_system(), &device));
  int right = scales(device, argv[2]) && scales(device, argv[3]);
  halyard_cache_counts_t counts;
  IREE_CHECK_OK(halyard_cache_counts(HALYARD_CACHE_KIND_VERDICT, &counts));
  iree_hal_device_release(device);
  halyard_options_release(options);
  return right && counts.hits + counts.misses > 0 ? 0 : 1;
}
