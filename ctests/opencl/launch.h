// Short ways to use the kernel API. What they make is released at the end of a KERNEL_TEST.

#ifndef HALYARD_CTESTS_OPENCL_LAUNCH_H_
#define HALYARD_CTESTS_OPENCL_LAUNCH_H_

#include "modules.h"

static struct {
  halyard_kernel_t* kernels[32];
  halyard_image_t* images[32];
  halyard_sampler_t* samplers[32];
  size_t count;
} held;

static inline size_t next_held(void) {
  EXPECT(held.count < COUNT_OF(held.kernels));
  return held.count++;
}

static inline void run_and_release(void (*body)(void)) {
  memset(&held, 0, sizeof held);
  body();
  for (size_t i = 0; i < held.count; ++i) {
    halyard_kernel_release(held.kernels[i]);
    halyard_image_release(held.images[i]);
    halyard_sampler_release(held.samplers[i]);
  }
}

#define KERNEL_TEST(name)                               \
  static void kernel_##name(void);                      \
  DEVICE_TEST(name) { run_and_release(kernel_##name); } \
  static void kernel_##name(void)

static inline void run_on_vulkan(void (*body)(void)) {
  halyard_options_t* options = NULL;
  OK(halyard_options_create(host_allocator, &options));
  OK(halyard_options_set(options, "backend", "vulkan"));
  OK(halyard_device_create(options, host_allocator, &device));
  halyard_options_release(options);
  add_owned(device, 0);
  run_and_release(body);
}

// For what the portable back end refuses. It runs on the Vulkan one, whatever the environment says.
#define VULKAN_TEST(name)                             \
  static void kernel_##name(void);                    \
  DEVICE_TEST(name) { run_on_vulkan(kernel_##name); } \
  static void kernel_##name(void)

static inline halyard_kernel_t* kernel_in(iree_const_byte_span_t spirv, const char* name) {
  halyard_kernel_t** kernel = &held.kernels[next_held()];
  OK(halyard_kernel_load(device, spirv.data, spirv.data_length, name, kernel));
  return *kernel;
}

static inline halyard_kernel_t* new_kernel(const char* module, const char* name) {
  printf("       %s of %s\n", name, module);
  return kernel_in(module_named(module), name);
}

// Sets an argument to a new buffer that holds `data`, or zeros if that is NULL.
static inline iree_hal_buffer_t* give_buffer(halyard_kernel_t* kernel, const char* name, const void* data, size_t size) {
  iree_hal_buffer_t* buffer = new_buffer(data, size);
  OK(halyard_kernel_set_buffer(kernel, name, buffer));
  return buffer;
}

#define SIZES(...) ((const size_t[]){__VA_ARGS__})

// One dimension. A `local` of 0 leaves the choice to Halyard.
static inline iree_status_t run_items(halyard_kernel_t* kernel, size_t global, size_t local) {
  return halyard_kernel_run_range(kernel, 1, &global, local ? &local : NULL, NULL);
}

// Consumes a launch's status: OK, or for a module that takes addresses a refusal on the portable back end.
static inline bool is_refused(const char* module, iree_status_t status) {
  if (strstr(module, "_address")) return PORTABLE_REFUSES("bufferDeviceAddress", status);
  OK(status);
  return false;
}

// Checks that a buffer starts with these values of a type.
#define EXPECT_HOLDS(buffer, type, ...)                                              \
  do {                                                                               \
    const type expected_[] = {__VA_ARGS__};                                          \
    EXPECT_BYTES(download(buffer, 0, sizeof expected_), expected_, sizeof expected_); \
  } while (0)

// With NULL `texels`, it holds zeros.
static inline halyard_image_t* new_image(const char* format, size_t dimensions, const uint32_t* size, uint32_t layers,
                                         const void* texels) {
  halyard_image_t** image = &held.images[next_held()];
  OK(halyard_image_create(device, format, dimensions, size, layers, image));
  if (texels) OK(halyard_image_write(*image, texels, halyard_image_byte_length(*image)));
  return *image;
}

#define EXTENT(...) COUNT_OF(((uint32_t[]){__VA_ARGS__})), ((uint32_t[]){__VA_ARGS__})

#endif  // HALYARD_CTESTS_OPENCL_LAUNCH_H_
