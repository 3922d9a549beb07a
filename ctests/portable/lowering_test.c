// The paths that only the portable back end has. Small buffers share a block, which DX12 keeps in
// one state at a time.

#include "kernel/fixture.h"
#include "support/kernels.h"

static void open_portable(void) {
  halyard_options_t* options = NULL;
  OK(halyard_options_create(host_allocator, &options));
  OK(halyard_options_set(options, "portable", "1"));
  iree_status_t status = halyard_device_create(options, host_allocator, &device);
  halyard_options_release(options);
  OK(status);
  (void)OWN(device);
  EXPECT_EQ(query("halyard", "portable"), 1);
}

#define PORTABLE_TEST(name)                \
  static void portable_body_##name(void);  \
  KERNEL_TEST(name) {                      \
    open_portable();                       \
    portable_body_##name();                \
  }                                        \
  static void portable_body_##name(void)

PORTABLE_TEST(a_uniform_that_was_just_written_may_share_a_buffer_with_the_output) {
  kernel_t kernel = load("wgsl",
                         text_blob("@group(0) @binding(0) var<uniform> before: vec4u;"
                                   "@group(0) @binding(1) var<storage, read_write> after: vec4u;"
                                   "@compute @workgroup_size(1) fn main() { after = before.yzwx * 2; }"),
                         NULL);
  enum { LINKS = 6, APART = 256 };
  iree_hal_buffer_t* buffer = new_buffer(NULL, (LINKS + 1) * APART);
  upload(buffer, 0, (uint32_t[]){1, 2, 3, 4}, 16);
  iree_hal_command_buffer_t* commands = begin();
  for (size_t at = 0; at < LINKS * APART; at += APART) {
    OK(bind_all(commands, kernel, 2, (iree_hal_buffer_ref_t[]){range(buffer, at, 16), range(buffer, at + APART, 16)}));
    OK(dispatch(commands, kernel, 1));
    barrier(commands);
  }
  finish(commands);
  EXPECT_BYTES(download(buffer, LINKS * APART, 16), ((uint32_t[]){192, 256, 64, 128}), 16);
}

PORTABLE_TEST(a_kernel_sees_its_indirect_counts_and_may_write_the_next_ones_beside_them) {
  kernel_t kernel = load("wgsl",
                         text_blob("@group(0) @binding(0) var<storage, read_write> next: array<atomic<u32>, 4>;"
                                   "@compute @workgroup_size(1) fn main(@builtin(num_workgroups) count: vec3u) {"
                                   "  for (var axis = 0; axis < 3; axis++) { atomicMax(&next[axis], count[axis] + 1); }"
                                   "  atomicAdd(&next[3], 1);"
                                   "}"),
                         NULL);
  iree_hal_buffer_t* buffer = new_buffer(NULL, 768);
  upload(buffer, 0, (uint32_t[]){3, 2, 1}, 12);
  iree_hal_command_buffer_t* commands = begin();
  for (size_t at = 0; at < 512; at += 256) {
    OK(bind_all(commands, kernel, 1, (iree_hal_buffer_ref_t[]){range(buffer, at + 256, 16)}));
    OK(iree_hal_command_buffer_dispatch_indirect(commands, kernel.executable, 0, range(buffer, at, 12)));
    barrier(commands);
  }
  finish(commands);
  EXPECT_BYTES(download(buffer, 512, 16), ((uint32_t[]){5, 4, 3, 4 * 3 * 2}), 16);
}

PORTABLE_TEST(a_copy_within_one_buffer_may_be_longer_than_the_memory_that_it_passes_through) {
  enum { HALF = (9 << 20) + 12 };
  const uint8_t* bytes = random_bytes(5, HALF);
  iree_hal_buffer_t* buffer = new_buffer_in(HOST_MEMORY, 2 * HALF);
  upload(buffer, 0, bytes, HALF);
  iree_hal_command_buffer_t* commands = begin();
  OK(iree_hal_command_buffer_copy_buffer(commands, range(buffer, 0, HALF), range(buffer, HALF, HALF)));
  finish(commands);
  EXPECT_BYTES(download(buffer, HALF, HALF), bytes, HALF);
}

PORTABLE_TEST(a_list_of_several_pieces_keeps_its_order_each_time_it_is_lowered) {
  enum { LINKS = 300, RUNS = 2 };
  kernel_t step = wgsl_step();
  iree_hal_buffer_ref_t value = whole(new_buffer((uint32_t[]){1}, 4)), zero = whole(new_buffer(NULL, 4));
  iree_hal_command_buffer_t* commands = begin_with(REUSABLE, 0);
  for (uint32_t link = 0; link < LINKS; ++link) {
    OK(record_step(commands, step, value, zero, value, link));
    barrier(commands);
  }
  OK(iree_hal_command_buffer_end(commands));
  uint32_t expected = 1;
  for (int run = 0; run < RUNS; ++run) {
    OK(execute(commands, NULL));
    for (uint32_t link = 0; link < LINKS; ++link) expected = step_of(expected, 0, link);
    EXPECT_EQ(word_at(value.buffer, 0), expected);
  }
}

PORTABLE_TEST(images_start_as_zeros_and_keep_rows_of_any_length) {
  const uint32_t widths[] = {1, 3, 255, 256, 257};
  for (size_t i = 0; i < COUNT_OF(widths); ++i) {
    const uint32_t size[] = {widths[i], 3, 2};
    halyard_image_t* images[] = {new_image("r8ui", 1, size, 0, NULL), new_image("r8ui", 2, size, 0, NULL),
                                 new_image("r8ui", 2, size, 4, NULL), new_image("rg8ui", 3, size, 0, NULL),
                                 new_image("rgba32ui", 2, size, 2, NULL)};
    for (size_t j = 0; j < COUNT_OF(images); ++j) {
      size_t length = halyard_image_byte_length(images[j]);
      const uint8_t* texels = random_bytes(i + j, length);
      EXPECT_BYTES(texels_of(images[j]), scratch(length), length);
      OK(halyard_image_write(images[j], texels, length));
      EXPECT_BYTES(texels_of(images[j]), texels, length);
    }
  }
}

PORTABLE_TEST(samplers_address_as_they_were_made_to) {
  const struct {
    halyard_addressing_t addressing;
    float red;
  } cases[] = {{HALYARD_ADDRESSING_CLAMP_TO_EDGE, 40},
               {HALYARD_ADDRESSING_CLAMP_TO_BORDER, 0},
               {HALYARD_ADDRESSING_REPEAT, 20},
               {HALYARD_ADDRESSING_MIRRORED_REPEAT, 30}};
  halyard_kernel_t* kernel = new_kernel(text_blob(
      "@group(0) @binding(0) var picture: texture_2d<f32>; @group(2) @binding(7) var how: sampler;"
      "@group(1) @binding(3) var<storage, read_write> out: f32;"
      "@compute @workgroup_size(1) fn main() { out = textureSampleLevel(picture, how, vec2(1.375, 0.5), 0).r; }"));
  OK(halyard_kernel_set_image(kernel, "picture", new_image("r32f", 2, (uint32_t[]){4, 1}, 0, (float[]){10, 20, 30, 40})));
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 4);
  for (size_t i = 0; i < COUNT_OF(cases); ++i) {
    OK(halyard_kernel_set_sampler(kernel, "how", new_sampler(cases[i].addressing, 0)));
    OK(halyard_kernel_run(kernel, 1, 1, 1));
    EXPECT(floats_of(out)[0] == cases[i].red);
  }
}

PORTABLE_TEST(image_features_that_wgpu_lacks_are_refused_by_name) {
  const uint32_t size[] = {2, 1};
  halyard_image_t* image = NULL;
  halyard_sampler_t* sampler = NULL;
  REFUSED(IREE_STATUS_UNAVAILABLE, "1D images with layers", halyard_image_create(device, "r8", 1, size, 2, &image));
  REFUSED(IREE_STATUS_UNAVAILABLE, "unnormalised",
          halyard_sampler_create(device, HALYARD_ADDRESSING_CLAMP_TO_EDGE, HALYARD_SAMPLER_UNNORMALIZED, &sampler));

  halyard_kernel_t* kernel = new_kernel(text_blob(
      "@group(0) @binding(0) var source: texture_2d<u32>; @group(0) @binding(1) var copy: texture_storage_2d<r32uint, write>;"
      "@compute @workgroup_size(1) fn main() { textureStore(copy, vec2(1, 0), textureLoad(source, vec2(0), 0)); }"));
  image = new_image("r32ui", 2, size, 0, (uint32_t[]){7, 8});
  OK(halyard_kernel_set_image(kernel, "source", image));
  OK(halyard_kernel_set_image(kernel, "copy", image));
  REFUSED(IREE_STATUS_UNAVAILABLE, "both sampled and storage", halyard_kernel_run(kernel, 1, 1, 1));

  halyard_image_t* copy = new_image("r32ui", 2, size, 0, NULL);
  OK(halyard_kernel_set_image(kernel, "copy", copy));
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  EXPECT_BYTES(texels_of(copy), ((uint32_t[]){0, 7}), 8);
}

PORTABLE_TEST(it_claims_narrow_integers_and_nothing_that_needs_pointers) {
  const char* claimed[] = {"shaderInt8", "shaderInt16", "storageBuffer8BitAccess", "storageBuffer16BitAccess"};
  const char* lacking[] = {"variablePointers", "bufferDeviceAddress", "cooperativeMatrix"};
  for (size_t i = 0; i < COUNT_OF(claimed); ++i) EXPECT_EQ(query("halyard.feature", claimed[i]), 1);
  for (size_t i = 0; i < COUNT_OF(lacking); ++i) EXPECT_EQ(query("halyard.feature", lacking[i]), 0);
}
