// What the portable back end cannot run is refused by name. The other programs run these on Vulkan.

#include "launch.h"

static void open_portable(void) {
  halyard_options_t* options = NULL;
  OK(halyard_options_create(host_allocator, &options));
  OK(halyard_options_set(options, "portable", "1"));
  OK(halyard_device_create(options, host_allocator, &device));
  halyard_options_release(options);
  add_owned(device, 0);
}

static iree_status_t try_kernel(const char* module, const char* name) {
  iree_const_byte_span_t spirv = module_named(module);
  return halyard_kernel_load(device, spirv.data, spirv.data_length, name, &held.kernels[next_held()]);
}

KERNEL_TEST(variable_pointers_and_addresses_are_refused_by_name) {
  open_portable();
  const char* cases[][2] = {{"pointers", "variablePointers"}, {"pointers_address", "bufferDeviceAddress"}};
  for (size_t i = 0; i < COUNT_OF(cases); ++i) {
    halyard_kernel_t* kernel = new_kernel(cases[i][0], "choose");
    give_buffer(kernel, "even", NULL, 8);
    give_buffer(kernel, "odd", NULL, 8);
    OK(halyard_kernel_set_u32(kernel, "addend", 1));
    REFUSED(IREE_STATUS_UNAVAILABLE, cases[i][1], run_items(kernel, 4, 4));
  }
  REFUSED(IREE_STATUS_UNAVAILABLE, "bufferDeviceAddress", try_kernel("variables", "tally"));
}

KERNEL_TEST(image_features_that_wgpu_lacks_are_refused_by_name) {
  open_portable();
  REFUSED(IREE_STATUS_UNAVAILABLE, "unnormalised", try_kernel("literal_samplers", "sample"));
  REFUSED(IREE_STATUS_UNAVAILABLE, "texel buffers",
          halyard_kernel_set_texels(new_kernel("texels", "swap_texels"), "from", "rgba32f", new_buffer(NULL, 16), 0, 16));
}
