// Kernels, images and samplers that are released when their test ends.

#ifndef HALYARD_CTESTS_KERNEL_FIXTURE_H_
#define HALYARD_CTESTS_KERNEL_FIXTURE_H_

#include "support/containers.h"

#define INVALID IREE_STATUS_INVALID_ARGUMENT
#define TOO_BIG IREE_STATUS_OUT_OF_RANGE
#define SIZES(...) ((const size_t[]){__VA_ARGS__})

enum { MOST_KEPT = 1024 };
static struct {
  halyard_kernel_t* kernel;
  halyard_image_t* image;
  halyard_sampler_t* sampler;
} kept[MOST_KEPT];
static size_t kept_count;

static inline size_t next_kept(void) {
  EXPECT(kept_count < MOST_KEPT);
  memset(&kept[kept_count], 0, sizeof *kept);
  return kept_count++;
}

static inline void release_kept(void) {
  for (; kept_count > 0; --kept_count) {
    halyard_kernel_release(kept[kept_count - 1].kernel);
    halyard_image_release(kept[kept_count - 1].image);
    halyard_sampler_release(kept[kept_count - 1].sampler);
  }
}

#define KERNEL_TEST(name)                \
  static void kernel_body_##name(void);  \
  DEVICE_TEST(name) {                    \
    kernel_body_##name();                \
    release_kept();                      \
  }                                      \
  static void kernel_body_##name(void)

static inline halyard_kernel_t* new_kernel(blob_t code) {
  halyard_kernel_t** kernel = &kept[next_kept()].kernel;
  OK(halyard_kernel_load(device, code.data, code.data_length, NULL, kernel));
  return *kernel;
}

static inline halyard_kernel_t* kernel_from_file(const char* path) {
  halyard_kernel_t** kernel = &kept[next_kept()].kernel;
  OK(halyard_kernel_load_file(device, path, NULL, kernel));
  return *kernel;
}

// Sets an argument to a new buffer of `data`, or of zeros if that is NULL.
static inline iree_hal_buffer_t* give_buffer(halyard_kernel_t* kernel, const char* name, const void* data, size_t size) {
  iree_hal_buffer_t* buffer = NULL;
  OK(halyard_buffer_create(device, data, size, &buffer));
  OK(halyard_kernel_set_buffer(kernel, name, buffer));
  return OWN(buffer);
}

static inline float* floats_of(iree_hal_buffer_t* buffer) {
  size_t size = iree_hal_buffer_byte_length(buffer);
  float* values = scratch(size);
  OK(halyard_buffer_read(device, buffer, values, size));
  return values;
}

// 0, step, 2 * step and so on.
static inline float* ramp(size_t count, float step) {
  float* values = scratch(count * sizeof *values);
  for (size_t i = 0; i < count; ++i) values[i] = step * (float)i;
  return values;
}

// `texels` may be NULL.
static inline halyard_image_t* new_image(const char* format, size_t dimensions, const uint32_t* size, uint32_t layers,
                                         const void* texels) {
  halyard_image_t** image = &kept[next_kept()].image;
  OK(halyard_image_create(device, format, dimensions, size, layers, image));
  if (texels) OK(halyard_image_write(*image, texels, halyard_image_byte_length(*image)));
  return *image;
}

static inline void* texels_of(halyard_image_t* image) {
  void* texels = scratch(halyard_image_byte_length(image));
  OK(halyard_image_read(image, texels, halyard_image_byte_length(image)));
  return texels;
}

static inline halyard_sampler_t* new_sampler(halyard_addressing_t addressing, halyard_sampler_flags_t flags) {
  halyard_sampler_t** sampler = &kept[next_kept()].sampler;
  OK(halyard_sampler_create(device, addressing, flags, sampler));
  return *sampler;
}

#endif  // HALYARD_CTESTS_KERNEL_FIXTURE_H_
