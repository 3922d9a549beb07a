// Images, samplers and texel buffers, from GLSL and WGSL.

#include <math.h>

#include "fixture.h"
#include "kernel/mirror_reals.h"
#include "kernel/mirror_signed.h"
#include "kernel/mirror_unsigned.h"
#include "kernel/sample.h"
#include "kernel/texels.h"

#define EDGE HALYARD_ADDRESSING_CLAMP_TO_EDGE
#define BORDER HALYARD_ADDRESSING_CLAMP_TO_BORDER

typedef enum { REALS, SIGNED, UNSIGNED } texel_kind_t;

// `value` is what a channel whose bytes are all 0xB4 is read as.
static const struct {
  const char *glsl, *wgsl;
  texel_kind_t kind;
  double value;
} channels[] = {
    {"8", "8unorm", REALS, 180 / 255.0},       {"8_snorm", "8snorm", REALS, -76 / 127.0},
    {"8ui", "8uint", UNSIGNED, 180},           {"8i", "8sint", SIGNED, -76},
    {"16", "16unorm", REALS, 46260 / 65535.0}, {"16_snorm", "16snorm", REALS, -19276 / 32767.0},
    {"16ui", "16uint", UNSIGNED, 46260},       {"16i", "16sint", SIGNED, -19276},
    {"16f", "16float", REALS, -0x1.2Dp-2},     {"32ui", "32uint", UNSIGNED, 3031741620.0},
    {"32i", "32sint", SIGNED, -1263225676},    {"32f", "32float", REALS, -0x1.696968p-22},
};
static const char* const orders[] = {"r", "rg", "rgba"};

static const uint32_t extent[] = {5, 3, 2};
static const struct { size_t dimensions; uint32_t layers; } shapes[] = {{1, 0}, {2, 0}, {2, 2}, {3, 0}, {1, 3}};

// Runs a kernel like shaders/mirror.comp on the first `shape_count` shapes. `sampler` may be NULL.
static void expect_mirrored(halyard_kernel_t* kernel, size_t channel, size_t order, size_t shape_count,
                            halyard_sampler_t* sampler) {
  char format[32], name[32];
  snprintf(format, sizeof format, "%s%s", orders[order], channels[channel].glsl);
  // These bits keep out NaNs, subnormals and the second -1 of signed normalised formats.
  uint8_t* texels = random_bytes(3 * channel + order, 512);
  for (size_t i = 0; i < 512; ++i) texels[i] = i < 4 ? 0xB4 : (texels[i] & 0xBF) | 0x10;

  halyard_image_t* targets[COUNT_OF(shapes)];
  for (size_t i = 0; i < shape_count; ++i) {
    halyard_image_t* source = new_image(format, shapes[i].dimensions, extent, shapes[i].layers, texels);
    snprintf(name, sizeof name, "source%zu", i);
    OK(sampler ? halyard_kernel_set_image_sampler(kernel, name, source, sampler)
               : halyard_kernel_set_image(kernel, name, source));
    targets[i] = new_image(format, shapes[i].dimensions, extent, shapes[i].layers, NULL);
    snprintf(name, sizeof name, "target%zu", i);
    OK(halyard_kernel_set_image(kernel, name, targets[i]));
  }
  iree_hal_buffer_t* first = give_buffer(kernel, "first", NULL, 16);
  OK(halyard_kernel_run(kernel, extent[0], extent[1], extent[2]));

  EXPECT(fabs(floats_of(first)[0] / channels[channel].value - 1) < 1e-3);
  const size_t row = halyard_image_byte_length(targets[0]), size = row / extent[0];
  for (size_t i = 0; i < shape_count; ++i) {
    const uint8_t* mirrored = texels_of(targets[i]);
    for (size_t at = 0; at < halyard_image_byte_length(targets[i]); at += size) {
      EXPECT_BYTES(mirrored + at, texels + at / row * row + (row - size - at % row), size);
    }
  }
}

KERNEL_TEST(glsl_reads_and_writes_every_format_in_every_dimension) {
  if (PORTABLE_REFUSES("1D images with layers",
                       halyard_image_create(device, "r8", 1, extent, 2, &kept[next_kept()].image))) {
    return;
  }
  halyard_kernel_t* kernels[] = {new_kernel(BLOB(mirror_reals_spv)), new_kernel(BLOB(mirror_signed_spv)),
                                 new_kernel(BLOB(mirror_unsigned_spv))};
  halyard_sampler_t* sampler = new_sampler(EDGE, 0);
  for (size_t i = 0; i < 3 * COUNT_OF(channels); ++i) {
    expect_mirrored(kernels[channels[i / 3].kind], i / 3, i % 3, COUNT_OF(shapes), sampler);
  }
}

static halyard_kernel_t* wgsl_mirror(size_t channel, size_t order) {
  const char *dimensions[] = {"1d", "2d", "2d_array", "3d"}, *types[] = {"f32", "i32", "u32"};
  char* source = scratch(4096);
  char* end = source;
  for (int i = 0; i < 4; ++i) {
    end += sprintf(end,
                   "@group(0) @binding(%d) var source%d: texture_%s<%s>;"
                   "@group(1) @binding(%d) var target%d: texture_storage_%s<%s%s, write>;",
                   i, i, dimensions[i], types[channels[channel].kind], i, i, dimensions[i], orders[order],
                   channels[channel].wgsl);
  }
  strcpy(end,
         "@group(2) @binding(0) var<storage, read_write> first: vec4f;"
         "@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) at: vec3u) {"
         "  let to = vec3(textureDimensions(source0) - 1 - at.x, at.yz);"
         "  if all(at == vec3(0)) { first = vec4f(textureLoad(source0, 0, 0)); }"
         "  if all(at.yz == vec2(0)) { textureStore(target0, to.x, textureLoad(source0, at.x, 0)); }"
         "  if at.z == 0 { textureStore(target1, to.xy, textureLoad(source1, at.xy, 0)); }"
         "  textureStore(target2, to.xy, to.z, textureLoad(source2, at.xy, at.z, 0));"
         "  textureStore(target3, to, textureLoad(source3, at, 0));"
         "}");
  return new_kernel(text_blob(source));
}

KERNEL_TEST(wgsl_reads_and_writes_every_format_in_every_dimension) {
  for (size_t i = 0; i < 3 * COUNT_OF(channels); ++i) expect_mirrored(wgsl_mirror(i / 3, i % 3), i / 3, i % 3, 4, NULL);
}

KERNEL_TEST(a_new_image_is_zero_and_lasts_while_it_is_retained) {
  halyard_image_t* image = new_image("RG16F", 2, extent, 4, NULL);
  halyard_sampler_t* sampler = new_sampler(EDGE, 0);
  halyard_image_retain(image);
  halyard_sampler_retain(sampler);
  release_kept();
  EXPECT_EQ(halyard_image_byte_length(image), 4 * 5 * 3 * 4);
  EXPECT_BYTES(texels_of(image), scratch(240), 240);
  halyard_image_release(image);
  halyard_sampler_release(sampler);
}

static const uint32_t four_wide[] = {4, 1, 1};
static const float reds[] = {10, 20, 30, 40};
static iree_hal_buffer_t* sampled;

static halyard_kernel_t* sample_kernel(void) {
  halyard_kernel_t* kernel = new_kernel(BLOB(sample_spv));
  OK(halyard_kernel_set_image(kernel, "counts", new_image("r8ui", 2, four_wide, 0, (uint8_t[]){1, 2, 3, 4})));
  OK(halyard_kernel_set_image(kernel, "volume", new_image("rgba8", 3, four_wide, 0, "~~~~~~~~~~~~~~~~")));
  OK(halyard_kernel_set_sampler(kernel, "counts_sampler", new_sampler(BORDER, 0)));
  OK(halyard_kernel_set_sampler(kernel, "volume_sampler", new_sampler(BORDER, HALYARD_SAMPLER_LINEAR)));
  sampled = give_buffer(kernel, "result", NULL, 48);
  return kernel;
}

static iree_status_t try_sample(halyard_kernel_t* kernel, halyard_addressing_t addressing,
                                halyard_sampler_flags_t flags, float x) {
  halyard_image_t* picture = new_image("r32f", 2, four_wide, 0, reds);
  OK(halyard_kernel_set_image_sampler(kernel, "picture", picture, new_sampler(addressing, flags)));
  OK(halyard_kernel_set_f32(kernel, "x", x));
  return halyard_kernel_run(kernel, 1, 1, 1);
}

static const float* sample(halyard_kernel_t* kernel, halyard_addressing_t addressing, halyard_sampler_flags_t flags,
                           float x) {
  OK(try_sample(kernel, addressing, flags, x));
  return floats_of(sampled);
}

static bool is_refused_as_combined(halyard_kernel_t* kernel) {
  return PORTABLE_REFUSES("combined images and samplers", try_sample(kernel, EDGE, 0, 0));
}

KERNEL_TEST(samplers_address_and_filter_as_they_were_made_to) {
  halyard_kernel_t* kernel = sample_kernel();
  if (is_refused_as_combined(kernel)) return;
  EXPECT_EQ(sample(kernel, EDGE, 0, 0.375f)[4], 2);
  EXPECT_EQ(sample(kernel, EDGE, 0, 1.375f)[0], 40);
  EXPECT_EQ(sample(kernel, HALYARD_ADDRESSING_REPEAT, 0, 1.375f)[0], 20);
  EXPECT_EQ(sample(kernel, HALYARD_ADDRESSING_MIRRORED_REPEAT, 0, 1.375f)[0], 30);
  EXPECT_EQ(sample(kernel, EDGE, HALYARD_SAMPLER_LINEAR, 0.5f)[0], 25);
  EXPECT_EQ(sample(kernel, EDGE, HALYARD_SAMPLER_UNNORMALIZED, 2.5f)[0], 30);
  EXPECT_EQ(sample(kernel, EDGE, HALYARD_SAMPLER_UNNORMALIZED | HALYARD_SAMPLER_LINEAR, 3)[0], 35);
}

KERNEL_TEST(a_border_is_opaque_only_for_formats_without_alpha) {
  halyard_kernel_t* kernel = sample_kernel();
  if (is_refused_as_combined(kernel)) return;
  EXPECT_BYTES(sample(kernel, BORDER, 0, 2), ((float[]){0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0}), 48);
}

KERNEL_TEST(a_sampler_is_refused_for_an_image_that_it_cannot_sample) {
  halyard_kernel_t* kernel = sample_kernel();
  if (is_refused_as_combined(kernel)) return;
  OK(halyard_kernel_set_sampler(kernel, "counts_sampler", new_sampler(EDGE, HALYARD_SAMPLER_LINEAR)));
  REFUSED(IREE_STATUS_UNAVAILABLE, "cannot filter the format r8ui", halyard_kernel_run(kernel, 1, 1, 1));
  OK(halyard_kernel_set_sampler(kernel, "counts_sampler", new_sampler(EDGE, HALYARD_SAMPLER_UNNORMALIZED)));
  EXPECT_EQ(sample(kernel, EDGE, 0, 2.5f)[4], 3);
  OK(halyard_kernel_set_sampler(kernel, "volume_sampler", new_sampler(EDGE, HALYARD_SAMPLER_UNNORMALIZED)));
  REFUSED(IREE_STATUS_UNIMPLEMENTED, "3D image", halyard_kernel_run(kernel, 1, 1, 1));
}

KERNEL_TEST(wgsl_samples_with_a_separate_sampler) {
  halyard_kernel_t* kernel = new_kernel(text_blob(
      "@group(0) @binding(0) var picture: texture_2d<f32>; @group(0) @binding(1) var how: sampler;"
      "@group(0) @binding(2) var<storage, read_write> out: f32;"
      "@compute @workgroup_size(1) fn main() { out = textureSampleLevel(picture, how, vec2(0.25), 0).r; }"));
  OK(halyard_kernel_set_image(kernel, "picture", new_image("r32f", 2, four_wide, 0, reds)));
  OK(halyard_kernel_set_sampler(kernel, "how", new_sampler(EDGE, HALYARD_SAMPLER_LINEAR)));
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 4);
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  EXPECT_EQ(floats_of(out)[0], 15);
}

KERNEL_TEST(texel_buffers_are_read_and_written_in_their_formats) {
  halyard_kernel_t* kernel = new_kernel(BLOB(texels_spv));
  const uint8_t* bytes = random_bytes(1, 256 + 16);
  iree_hal_buffer_t *source = new_buffer(bytes, 256 + 16), *target = new_buffer(reds, sizeof reds);
  REFUSED(INVALID, "whole number", halyard_kernel_set_texels(kernel, "source", "rgba8ui", source, 0, 6));
  if (PORTABLE_REFUSES("texel buffers", halyard_kernel_set_texels(kernel, "source", "rgba8ui", source, 0, 8))) return;
  REFUSED(INVALID, "aligned", halyard_kernel_set_texels(kernel, "source", "rgba8ui", source, 2, 8));
  REFUSED(INVALID, "the kernel's is r32f", halyard_kernel_set_texels(kernel, "target", "rgba8", target, 0, 16));
  REFUSED(INVALID, "takes a texel buffer", halyard_kernel_set_buffer(kernel, "target", target));
  OK(halyard_kernel_set_texels(kernel, "source", "rgba8ui", source, 256, IREE_WHOLE_BUFFER));
  OK(halyard_kernel_set_texels(kernel, "target", "r32f", target, 0, 16));
  release_now(source);
  OK(halyard_kernel_run(kernel, 4, 1, 1));
  for (int i = 0; i < 4; ++i) EXPECT_EQ(floats_of(target)[i], reds[i] + bytes[256 + 4 * i] + 1000 * bytes[259 + 4 * i]);
}

KERNEL_TEST(an_image_that_is_not_what_the_kernel_takes_is_refused) {
  halyard_kernel_t *kernel = sample_kernel(), *wgsl = wgsl_mirror(0, 2);
  halyard_image_t* flat = new_image("r32f", 2, four_wide, 0, NULL);
  REFUSED(INVALID, "is 2D, and the kernel's is 3D", halyard_kernel_set_image(kernel, "volume", flat));
  REFUSED(INVALID, "holds reals, and the kernel takes unsigned", halyard_kernel_set_image(kernel, "counts", flat));
  REFUSED(INVALID, "takes an image with a sampler", halyard_kernel_set_image(kernel, "picture", flat));
  REFUSED(INVALID, "takes a sampler, and was given an image", halyard_kernel_set_image(kernel, "counts_sampler", flat));
  REFUSED(INVALID, "is r32f, and the kernel's is rgba8", halyard_kernel_set_image(wgsl, "target1", flat));
  REFUSED(INVALID, "2D with layers", halyard_kernel_set_image(wgsl, "source2", flat));
  device = new_device();
  REFUSED(INVALID, "another device", halyard_kernel_set_image(wgsl, "source1", new_image("r8", 2, extent, 0, NULL)));
  REFUSED(INVALID, "another device", halyard_kernel_set_sampler(kernel, "counts_sampler", new_sampler(EDGE, 0)));
}

KERNEL_TEST(impossible_images_and_samplers_are_refused) {
  halyard_image_t* image = NULL;
  halyard_sampler_t* sampler = NULL;
  REFUSED(INVALID, "`rgb8` is not an image format", halyard_image_create(device, "rgb8", 2, extent, 0, &image));
  REFUSED(INVALID, "not 4", halyard_image_create(device, "r8", 4, extent, 0, &image));
  REFUSED(INVALID, "counting any layers", halyard_image_create(device, "r8", 3, extent, 2, &image));
  REFUSED(INVALID, "has a zero", halyard_image_create(device, "r8", 2, (uint32_t[]){4, 0}, 0, &image));
  REFUSED(TOO_BIG, "a side", halyard_image_create(device, "r8", 1, (uint32_t[]){UINT32_MAX}, 0, &image));
  REFUSED(TOO_BIG, "layers", halyard_image_create(device, "r8", 1, extent, UINT32_MAX, &image));
  REFUSED(INVALID, "NULL", halyard_image_create(device, "r8", 1, NULL, 0, &image));
  REFUSED(INVALID, "has 5 bytes, and 4", halyard_image_write(new_image("r8", 1, extent, 0, NULL), "1234", 4));
  REFUSED(INVALID, "not an image", halyard_image_read((void*)device, scratch(4), 4));
  REFUSED(INVALID, "addressing mode", halyard_sampler_create(device, 4, 0, &sampler));
  REFUSED(INVALID, "sampler flag", halyard_sampler_create(device, EDGE, 4, &sampler));
  REFUSED(INVALID, "needs normalised",
          halyard_sampler_create(device, HALYARD_ADDRESSING_REPEAT, HALYARD_SAMPLER_UNNORMALIZED, &sampler));
}
