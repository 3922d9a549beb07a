// Tests of the webgpu back end that hold on every provider. The program defines WEBGPU_TEST.

#ifndef HALYARD_CTESTS_WEBGPU_RULES_H_
#define HALYARD_CTESTS_WEBGPU_RULES_H_

#include "kernel/fixture.h"
#include "shaders/stray.h"
#include "support/kernels.h"

enum { SECRET = 0x5EC2E7, WORDS = 64, SIZE = 4 * WORDS };

static uint32_t* repeated(uint32_t word, size_t count) {
  uint32_t* words = scratch(4 * count);
  for (size_t i = 0; i < count; ++i) words[i] = word;
  return words;
}

// `kernel` reads `own` far outside its bounds into `seen`, and writes there too. Secrets are on every side: in other
// buffers, in the same buffer, and in memory that was just freed.
static void expect_contained(halyard_kernel_t* kernel) {
  for (int i = 0; i < 16; ++i) release_now(new_buffer(repeated(SECRET, WORDS), SIZE));
  iree_hal_buffer_t* before = new_buffer(repeated(SECRET, WORDS), SIZE);
  iree_hal_buffer_t* around = new_buffer(repeated(SECRET, 3 * WORDS), 3 * SIZE);
  iree_hal_buffer_t* fresh = new_buffer_in(DEVICE_MEMORY, SIZE);
  iree_hal_buffer_t* after = new_buffer(repeated(SECRET, WORDS), SIZE);
  upload(around, SIZE, repeated(0, WORDS), SIZE);
  iree_hal_buffer_t* owns[] = {fresh, new_subspan(around, SIZE, SIZE)};
  for (size_t i = 0; i < COUNT_OF(owns); ++i) {
    iree_hal_buffer_t* seen = give_buffer(kernel, "seen", repeated(1, 1024), 4096);
    OK(halyard_kernel_set_buffer(kernel, "own", owns[i]));
    OK(halyard_kernel_run(kernel, 16, 1, 1));
    const uint32_t* words = download(seen, 0, 4096);
    for (size_t j = 0; j < 1024; ++j) EXPECT(words[j] == 0 || words[j] == 7);
  }
  const void* untouched[] = {download(before, 0, SIZE), download(after, 0, SIZE), download(around, 0, SIZE),
                             download(around, 2 * SIZE, SIZE)};
  for (size_t i = 0; i < COUNT_OF(untouched); ++i) EXPECT_BYTES(untouched[i], repeated(SECRET, WORDS), SIZE);
}

WEBGPU_TEST(wgsl_that_indexes_out_of_range_sees_and_changes_nothing_of_its_neighbours) {
  expect_contained(new_kernel(text_blob(
      "@group(0) @binding(0) var<storage, read_write> own: array<u32>;\n"
      "@group(0) @binding(1) var<storage, read_write> seen: array<u32>;\n"
      "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3<u32>) {\n"
      "  let near = i32(id.x) - 512;\n"
      "  seen[id.x] = own[near] | own[near * 4099];\n"
      "  own[near] = 7u;\n"
      "}\n")));
}

WEBGPU_TEST(nor_does_spirv) { expect_contained(new_kernel(BLOB(stray_spv))); }

WEBGPU_TEST(new_memory_is_zeros_wherever_it_is) {
  iree_hal_buffer_params_t kinds[] = {DEVICE_MEMORY, HOST_MEMORY};
  for (size_t round = 0; round < 8; ++round) {
    size_t size = round < 4 ? SIZE : 1 << 20;
    iree_hal_buffer_t* buffer = new_buffer_in(kinds[round % 2], size);
    EXPECT_BYTES(download(buffer, 0, size), scratch(size), size);
    upload(buffer, 0, repeated(SECRET, size / 4), size);
    release_now(buffer);
  }
}

WEBGPU_TEST(one_buffer_may_be_every_input_and_the_output) {
  const uint32_t* words = (uint32_t*)random_bytes(4, 3 * SIZE);
  kernel_t steps[] = {spirv_step(), wgsl_step()};
  for (size_t which = 0; which < 4; ++which) {
    // Side by side, and then in place.
    size_t output = which < 2 ? 2 : 0;
    iree_hal_buffer_t* buffer = new_buffer(words, 3 * SIZE);
    iree_hal_command_buffer_t* commands = begin();
    OK(record_step(commands, steps[which % 2], range(buffer, 0, SIZE), range(buffer, SIZE, SIZE),
                   range(buffer, output * SIZE, SIZE), 9));
    finish(commands);
    const uint32_t* result = download(buffer, 0, 3 * SIZE);
    for (size_t i = 0; i < 3 * WORDS; ++i) {
      EXPECT_EQ(result[i], i / WORDS == output ? step_of(words[i % WORDS], words[WORDS + i % WORDS], 9) : words[i]);
    }
  }
}

WEBGPU_TEST(two_outputs_may_overlap_and_a_uniform_may_share_their_buffer) {
  halyard_kernel_t* kernel = new_kernel(text_blob(
      "@group(0) @binding(0) var<storage, read_write> even: array<u32>;\n"
      "@group(0) @binding(1) var<storage, read_write> odd: array<u32>;\n"
      "@group(2) @binding(5) var<uniform> k: vec4<u32>;\n"
      "@compute @workgroup_size(32) fn main(@builtin(local_invocation_index) i: u32) {\n"
      "  even[2u * i] += k.x;\n"
      "  odd[2u * i + 1u] = i;\n"
      "}\n"));
  iree_hal_buffer_t* buffer = give_buffer(kernel, "even", repeated(100, WORDS), SIZE);
  OK(halyard_kernel_set_buffer(kernel, "odd", buffer));
  OK(halyard_kernel_set_buffer(kernel, "k", buffer));
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  const uint32_t* result = download(buffer, 0, SIZE);
  for (uint32_t i = 0; i < WORDS; ++i) EXPECT_EQ(result[i], i % 2 ? i / 2 : 200);
}

WEBGPU_TEST(a_binding_may_be_shorter_than_one_element_of_its_array) {
  halyard_kernel_t* kernel = new_kernel(text_blob(
      "struct List { count: u32, items: array<vec4<u32>> }\n"
      "@group(0) @binding(0) var<storage, read_write> list: List;\n"
      "@compute @workgroup_size(1) fn main() { list.count += 1u + list.items[0].x; }\n"));
  iree_hal_buffer_t* buffer = new_buffer(repeated(41, WORDS), SIZE);
  OK(halyard_kernel_set_buffer_range(kernel, "list", buffer, 0, 16));
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  EXPECT_BYTES(download(buffer, 0, 20), ((uint32_t[]){42, 41, 41, 41, 41}), 20);
}

WEBGPU_TEST(mapped_memory_follows_work_that_is_still_running) {
  iree_hal_buffer_t* buffer = new_buffer_in(HOST_MEMORY, SIZE);
  iree_hal_buffer_mapping_t mapping;
  OK(iree_hal_buffer_map_range(buffer, IREE_HAL_MAPPING_MODE_PERSISTENT, IREE_HAL_MEMORY_ACCESS_ANY, 0, SIZE, &mapping));
  uint32_t *words = (uint32_t*)mapping.contents.data, expected = 3;
  words[5] = expected;
  kernel_t step = spirv_step();
  iree_hal_semaphore_t* done = new_semaphore();
  for (uint32_t turn = 0; turn < 10; ++turn) {
    iree_hal_command_buffer_t* commands = begin();
    OK(record_step(commands, step, whole(buffer), whole(buffer), whole(buffer), turn));
    OK(iree_hal_command_buffer_end(commands));
    OK(submit(AT(done, turn), commands, AT(done, turn + 1)));
    expected = step_of(expected, expected, turn);
  }
  REACHES(done, 10);
  EXPECT_EQ(words[5], expected);
  OK(iree_hal_buffer_unmap_range(&mapping));
}

WEBGPU_TEST(what_webgpu_refuses_is_a_status_and_the_device_goes_on) {
  halyard_kernel_t* kernel = new_kernel(text_blob(
      "@group(0) @binding(0) var source: texture_2d<u32>;\n"
      "@group(0) @binding(1) var result: texture_storage_2d<r32uint, write>;\n"
      "@compute @workgroup_size(3) fn main(@builtin(local_invocation_id) id: vec3<u32>) {\n"
      "  textureStore(result, id.xy, textureLoad(source, id.xy, 0) + 1u);\n"
      "}\n"));
  const uint32_t size[] = {3, 2}, texels[] = {1, 2, 3, 4, 5, 6};
  halyard_image_t *source = new_image("r32ui", 2, size, 0, texels), *result = new_image("r32ui", 2, size, 0, NULL);
  OK(halyard_kernel_set_image(kernel, "source", source));
  OK(halyard_kernel_set_image(kernel, "result", source));
  REFUSED(INVALID, "WebGPU refuses this", halyard_kernel_run(kernel, 1, 1, 1));
  OK(halyard_kernel_set_image(kernel, "result", result));
  REFUSED(TOO_BIG, "over the device's limit", halyard_kernel_run(kernel, 1, 1 << 20, 1));
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  EXPECT_BYTES(texels_of(result), ((uint32_t[]){2, 3, 4, 0, 0, 0}), sizeof texels);
}

#endif  // HALYARD_CTESTS_WEBGPU_RULES_H_
