// The webgpu back end on the provider that is built in, which is the mode for kernels that are not trusted.

#include <stdint.h>

#include "shaders/leftovers.h"
#include "support/device.h"

static iree_hal_device_t* open_webgpu(void) {
  halyard_options_t* options = NULL;
  iree_hal_device_t* created = NULL;
  OK(halyard_options_create(host_allocator, &options));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "vulkan, portable or webgpu", halyard_options_set(options, "backend", "metal"));
  OK(halyard_options_set(options, "backend", "webgpu"));
  OK(halyard_device_create(options, host_allocator, &created));
  halyard_options_release(options);
  return OWN(created);
}

#define WEBGPU_TEST(name)                          \
  static void webgpu_body_##name(void);            \
  static void body_##name(void) {                  \
    EXPECT_EQ(query("halyard", "webgpu"), 1);      \
    webgpu_body_##name();                          \
    release_kept();                                \
  }                                                \
  TEST(name) { run_on(open_webgpu, body_##name); } \
  static void webgpu_body_##name(void)

#include "rules.h"

WEBGPU_TEST(workgroup_memory_starts_as_zeros_and_arrays_in_it_are_bounded) {
  halyard_kernel_t* kernel = new_kernel(BLOB(leftovers_spv));
  iree_hal_buffer_t* seen = give_buffer(kernel, "seen", repeated(1, 1024), 4096);
  for (int round = 0; round < 2; ++round) OK(halyard_kernel_run(kernel, 16, 1, 1));
  EXPECT_BYTES(download(seen, 0, 4096), scratch(4096), 4096);
}

WEBGPU_TEST(it_has_no_buffers_to_share_with_a_host) {
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "not on a host's WGPUDevice",
          halyard_webgpu_buffer_handle(new_buffer(NULL, 4), &(WGPUBuffer){0}, &(iree_device_size_t){0}));
}
