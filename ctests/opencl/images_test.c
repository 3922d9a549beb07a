// Images, samplers and texel buffers as OpenCL C uses them.

#include <math.h>

#include "launch.h"

// 4 by 2, and 4 by 2 by 2.
static const float ramp[] = {10, 20, 30, 40, 50, 60, 70, 80, 110, 120, 130, 140, 150, 160, 170, 180};

static void give_sampler(halyard_kernel_t* kernel, halyard_addressing_t addressing, halyard_sampler_flags_t flags) {
  halyard_sampler_t** sampler = &held.samplers[next_held()];
  OK(halyard_sampler_create(device, addressing, flags, sampler));
  OK(halyard_kernel_set_sampler(kernel, "sampler", *sampler));
}

static const void* texels_of(halyard_image_t* image) {
  void* texels = scratch(halyard_image_byte_length(image));
  OK(halyard_image_read(image, texels, halyard_image_byte_length(image)));
  return texels;
}

VULKAN_TEST(a_float_image_is_read_through_each_sampler_argument) {
  const struct {
    halyard_addressing_t addressing;
    halyard_sampler_flags_t flags;
    float point[2], red;
  } cases[] = {
      {HALYARD_ADDRESSING_CLAMP_TO_EDGE, HALYARD_SAMPLER_UNNORMALIZED, {2.5f, 1.5f}, 70},
      {HALYARD_ADDRESSING_CLAMP_TO_EDGE, HALYARD_SAMPLER_UNNORMALIZED | HALYARD_SAMPLER_LINEAR, {1, 1}, 35},
      {HALYARD_ADDRESSING_CLAMP_TO_EDGE, 0, {1.375f, 0.25f}, 40},
      {HALYARD_ADDRESSING_CLAMP_TO_BORDER, 0, {1.375f, 0.25f}, 0},
      {HALYARD_ADDRESSING_REPEAT, 0, {1.375f, 0.25f}, 20},
      {HALYARD_ADDRESSING_MIRRORED_REPEAT, 0, {1.375f, 0.25f}, 30},
  };
  halyard_kernel_t* kernel = new_kernel("images", "sample");
  OK(halyard_kernel_set_image(kernel, "image", new_image("r32f", EXTENT(4, 2), 0, ramp)));
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 16);
  for (size_t i = 0; i < COUNT_OF(cases); ++i) {
    give_sampler(kernel, cases[i].addressing, cases[i].flags);
    give_buffer(kernel, "points", cases[i].point, 8);
    OK(run_items(kernel, 1, 1));
    EXPECT_HOLDS(out, float, cases[i].red, 0, 0, 1);
  }
}

VULKAN_TEST(literal_samplers_address_and_filter_as_declared) {
  halyard_kernel_t* kernel = new_kernel("literal_samplers", "sample");
  OK(halyard_kernel_set_image(kernel, "image", new_image("r32f", EXTENT(4, 2), 0, ramp)));
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 24);
  OK(run_items(kernel, 1, 1));
  EXPECT_HOLDS(out, float, 70, 40, 0, 25, 20, 30);
}

VULKAN_TEST(an_integer_image_has_a_border_of_zero) {
  halyard_kernel_t* kernel = new_kernel("literal_samplers", "sample_integers");
  OK(halyard_kernel_set_image(kernel, "image", new_image("r32ui", EXTENT(2, 1), 0, (uint32_t[]){5, 6})));
  iree_hal_buffer_t* out = give_buffer(kernel, "out", (uint32_t[]){9, 9}, 8);
  OK(run_items(kernel, 1, 1));
  EXPECT_HOLDS(out, uint32_t, 6, 0);
}

// Consumes the status of a launch that writes an image, to which clspv gives no format.
static bool is_refused_by_webgpu(iree_status_t status) {
  if (!query("halyard", "webgpu")) return OK(status), false;
  return REFUSED(IREE_STATUS_UNAVAILABLE, "shaderStorageImageWriteWithoutFormat", status), true;
}

KERNEL_TEST(a_float_image_is_written_and_knows_its_size) {
  halyard_kernel_t* kernel = new_kernel("images", "paint");
  halyard_image_t* image = new_image("rgba32f", EXTENT(5, 3), 0, NULL);
  OK(halyard_kernel_set_image(kernel, "image", image));
  if (is_refused_by_webgpu(halyard_kernel_run_range(kernel, 2, SIZES(5, 3), NULL, NULL))) return;
  const float* texels = texels_of(image);
  for (int i = 0; i < 15; ++i) EXPECT_BYTES(texels + 4 * i, ((float[]){i % 5, i / 5, 5, 3}), 16);
}

VULKAN_TEST(a_3d_integer_image_is_written_and_then_sampled) {
  halyard_kernel_t *paint = new_kernel("volumes", "paint_volume"), *read = new_kernel("volumes", "read_volume");
  halyard_image_t* volume = new_image("rgba32i", EXTENT(4, 3, 2), 0, NULL);
  OK(halyard_kernel_set_image(paint, "volume", volume));
  OK(halyard_kernel_set_image(read, "volume", volume));
  give_sampler(read, HALYARD_ADDRESSING_CLAMP_TO_EDGE, HALYARD_SAMPLER_UNNORMALIZED);
  iree_hal_buffer_t* out = give_buffer(read, "out", NULL, 24 * 16);
  iree_hal_command_buffer_t* commands = begin();
  OK(halyard_kernel_record_range(paint, commands, 3, SIZES(4, 3, 2), NULL, NULL));
  barrier(commands);
  OK(halyard_kernel_record_range(read, commands, 3, SIZES(4, 3, 2), NULL, NULL));
  finish(commands);
  const int32_t* got = download(out, 0, 24 * 16);
  for (int i = 0; i < 24; ++i) {
    EXPECT_BYTES(got + 4 * i, ((int32_t[]){400 + i % 4, 300 + i / 4 % 3, 200 + i / 12, -7}), 16);
  }
}

// Vulkan samples 3D images only by normalised coordinates, so the kernel scales them if it is told to.
VULKAN_TEST(a_3d_image_is_sampled_by_either_kind_of_coordinate) {
  const struct {
    halyard_sampler_flags_t flags;
    float point[4], red;
  } cases[] = {
      {0, {0.625f, 0.25f, 0.75f}, 130},
      {HALYARD_SAMPLER_UNNORMALIZED, {2.5f, 0.5f, 1.5f}, 130},
      {HALYARD_SAMPLER_UNNORMALIZED | HALYARD_SAMPLER_LINEAR, {1, 0.5f, 1}, 65},
  };
  halyard_kernel_t* kernel = new_kernel("volume_sampler", "sample_volume");
  OK(halyard_kernel_set_image(kernel, "volume", new_image("r32f", EXTENT(4, 2, 2), 0, ramp)));
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 16);
  for (size_t i = 0; i < COUNT_OF(cases); ++i) {
    give_sampler(kernel, HALYARD_ADDRESSING_CLAMP_TO_EDGE, cases[i].flags);
    OK(halyard_kernel_set_values(kernel, "point", IREE_HAL_ELEMENT_TYPE_FLOAT_32, cases[i].point, 4));
    OK(run_items(kernel, 1, 1));
    EXPECT(fabsf(*(float*)download(out, 0, 4) - cases[i].red) < 0.5f);
  }
}

VULKAN_TEST(a_3d_image_is_sampled_by_an_unnormalised_literal_sampler) {
  halyard_kernel_t* kernel = new_kernel("literal_samplers", "sample_volume");
  OK(halyard_kernel_set_image(kernel, "volume", new_image("r32f", EXTENT(4, 2, 2), 0, ramp)));
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 8);
  OK(run_items(kernel, 1, 1));
  EXPECT_HOLDS(out, float, 130, 60);
}

KERNEL_TEST(a_1d_image_is_read_without_a_sampler_and_written) {
  halyard_kernel_t* kernel = new_kernel("images", "double_row");
  halyard_image_t* to = new_image("rgba16ui", EXTENT(2), 0, NULL);
  OK(halyard_kernel_set_image(kernel, "from", new_image("rgba8ui", EXTENT(2), 0, (uint8_t[]){1, 2, 3, 4, 5, 6, 7, 255})));
  OK(halyard_kernel_set_image(kernel, "to", to));
  if (is_refused_by_webgpu(run_items(kernel, 2, 0))) return;
  EXPECT_BYTES(texels_of(to), ((uint16_t[]){2, 4, 6, 8, 10, 12, 14, 510}), 16);
}

VULKAN_TEST(an_array_of_images_is_read_by_layer) {
  halyard_kernel_t* kernel = new_kernel("images", "read_layers");
  OK(halyard_kernel_set_image(kernel, "layers", new_image("r8ui", EXTENT(2, 1), 3, (uint8_t[]){1, 2, 3, 4, 5, 6})));
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 12);
  OK(run_items(kernel, 3, 0));
  EXPECT_HOLDS(out, uint32_t, 302, 304, 306);
}

KERNEL_TEST(channel_queries_give_opencls_numbers) {
  enum { CL_R = 0x10B0, CL_RG = 0x10B2, CL_RGBA = 0x10B5 };
  const struct {
    const char* format;
    int32_t order, type;
  } cases[] = {
      {"r8_snorm", CL_R, 0x10D0},  {"rg16_snorm", CL_RG, 0x10D1}, {"rgba8", CL_RGBA, 0x10D2},  {"r16", CL_R, 0x10D3},
      {"rg8i", CL_RG, 0x10D7},     {"r16i", CL_R, 0x10D8},        {"rgba32i", CL_RGBA, 0x10D9}, {"r8ui", CL_R, 0x10DA},
      {"rg16ui", CL_RG, 0x10DB},   {"r32ui", CL_R, 0x10DC},       {"rgba16f", CL_RGBA, 0x10DD}, {"r32f", CL_R, 0x10DE},
  };
  for (size_t i = 0; i < COUNT_OF(cases); ++i) {
    const char* integers = strchr(cases[i].format, 'u') ? "unsigned_channels" : "signed_channels";
    halyard_kernel_t* kernel = new_kernel("channels", strchr(cases[i].format, 'i') ? integers : "real_channels");
    iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 12);
    OK(halyard_kernel_set_image(kernel, "image", new_image(cases[i].format, EXTENT(1, 1), 0, NULL)));
    OK(run_items(kernel, 1, 1));
    EXPECT_HOLDS(out, int32_t, cases[i].order, cases[i].type);
  }
}

VULKAN_TEST(texel_buffers_are_read_and_written_in_their_formats) {
  halyard_kernel_t* kernel = new_kernel("texels", "swap_texels");
  iree_hal_buffer_t *from = new_buffer((float[]){0, 0.2f, 0.4f, 1, 1, 1, 0.8f, 0}, 32), *to = new_buffer(NULL, 8);
  OK(halyard_kernel_set_texels(kernel, "from", "rgba32f", from, 0, 32));
  OK(halyard_kernel_set_texels(kernel, "to", "rgba8", to, 0, 8));
  OK(run_items(kernel, 2, 0));
  EXPECT_HOLDS(to, uint8_t, 255, 102, 51, 0, 0, 204, 255, 255);
}

KERNEL_TEST(an_image_of_the_wrong_shape_or_type_is_refused) {
  halyard_kernel_t* kernel = new_kernel("images", "paint");
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "image",
          halyard_kernel_set_image(kernel, "image", new_image("rgba32f", EXTENT(2, 2, 2), 0, NULL)));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "image",
          halyard_kernel_set_image(kernel, "image", new_image("rgba32ui", EXTENT(2, 2), 0, NULL)));
}
