// Bindings, constants and workgroup counts.

#include <stdint.h>

#include "shaders/sparse_bindings.h"
#include "support/mirror.h"

// Counts its workgroups, and records the grid's size.
static kernel_t grid_kernel(void) {
  const char* source =
      "@group(0) @binding(0) var<storage, read_write> output: array<atomic<u32>, 4>;\n"
      "@compute @workgroup_size(1) fn main(@builtin(num_workgroups) grid: vec3<u32>) {\n"
      "  atomicAdd(&output[0], 1u);\n"
      "  for (var i = 0; i < 3; i++) { atomicMax(&output[i + 1], grid[i]); }\n"
      "}";
  return load("wgsl", text_blob(source), new_layout("w", 0));
}

static const uint32_t* run_grid(kernel_t kernel, uint32_t x, uint32_t y, uint32_t z) {
  iree_hal_buffer_ref_t output = whole(new_buffer(NULL, 16));
  iree_hal_command_buffer_t* commands = begin();
  OK(bind_all(commands, kernel, 1, &output));
  OK(iree_hal_command_buffer_dispatch(commands, kernel.executable, 0, x, y, z));
  finish(commands);
  return download(output.buffer, 0, 16);
}
#define EXPECT_GRID(words, x, y, z) EXPECT_BYTES((words), ((uint32_t[]){(x) * (y) * (z), (x), (y), (z)}), 16)

DEVICE_TEST(every_workgroup_of_a_grid_runs_once) {
  kernel_t kernel = grid_kernel();
  EXPECT_GRID(run_grid(kernel, 7, 5, 3), 7, 5, 3);
  EXPECT_GRID(run_grid(kernel, 1, 65535, 1), 1, 65535, 1);
}

DEVICE_TEST(zero_workgroups_do_nothing) {
  kernel_t kernel = grid_kernel();
  EXPECT_GRID(run_grid(kernel, 0, 1, 1), 0, 0, 0);
  EXPECT_GRID(run_grid(kernel, 1, 0, 1), 0, 0, 0);
  EXPECT_GRID(run_grid(kernel, 1, 1, 0), 0, 0, 0);
}

DEVICE_TEST(an_indirect_dispatch_reads_counts_written_just_before_it) {
  kernel_t kernel = grid_kernel(), step = spirv_step();
  iree_hal_buffer_t* source = new_buffer((uint32_t[]){1, 2, 0}, 12);
  const uint32_t expected[][3] = {{4, 3, 2}, {5, 5, 5}, {5, 9, 1}};
  for (int writer = 0; writer < 3; ++writer) {
    iree_hal_buffer_ref_t counts = range(new_buffer(NULL, 512), writer == 2 ? 256 : 20, 12);
    iree_hal_buffer_ref_t output = whole(new_buffer(NULL, 16));
    iree_hal_command_buffer_t* commands = begin();
    if (writer == 0) OK(iree_hal_command_buffer_update_buffer(commands, expected[0], 0, counts));
    if (writer == 1) OK(fill_words(commands, counts, 5));
    if (writer == 2) OK(record_step(commands, step, whole(source), whole(source), counts, 1));
    barrier(commands);
    OK(bind_all(commands, kernel, 1, &output));
    OK(iree_hal_command_buffer_dispatch_indirect(commands, kernel.executable, 0, counts));
    barrier(commands);
    OK(fill_words(commands, counts, 0));
    finish(commands);
    EXPECT_GRID(download(output.buffer, 0, 16), expected[writer][0], expected[writer][1], expected[writer][2]);
  }
}

DEVICE_TEST(a_replayed_indirect_dispatch_takes_its_counts_from_the_binding_table) {
  kernel_t kernel = grid_kernel();
  iree_hal_buffer_t* counts = new_buffer((uint32_t[]){2, 3, 4, 6, 1, 5}, 24);
  iree_hal_buffer_ref_t output = whole(new_buffer(NULL, 16));
  iree_hal_command_buffer_t* commands = begin_with(REUSABLE, 1);
  OK(fill_words(commands, output, 0));
  barrier(commands);
  OK(bind_all(commands, kernel, 1, &output));
  OK(iree_hal_command_buffer_dispatch_indirect(commands, kernel.executable, 0,
                                               iree_hal_make_indirect_buffer_ref(0, 0, 12)));
  OK(iree_hal_command_buffer_end(commands));
  OK(execute(commands, &(iree_hal_buffer_binding_table_t){1, &(iree_hal_buffer_binding_t){counts, 0, 12}}));
  EXPECT_GRID(download(output.buffer, 0, 16), 2, 3, 4);
  OK(execute(commands, &(iree_hal_buffer_binding_table_t){1, &(iree_hal_buffer_binding_t){counts, 12, 12}}));
  EXPECT_GRID(download(output.buffer, 0, 16), 6, 1, 5);
}

STEP_TEST(one_range_may_be_bound_read_only_and_writable) {
  mirror_t memory = new_mirror(1, 4096);
  iree_hal_command_buffer_t* commands = begin();
  mirror_step(commands, step, memory, 0, 2048, 0, 1000, 1);
  barrier(commands);
  mirror_step(commands, step, memory, 2048, 2048, 2048, 2048, 2);
  finish(commands);
  EXPECT_MIRRORED(memory);
}

STEP_TEST(a_binding_may_start_at_any_multiple_of_four) {
  mirror_t memory = new_mirror(2, 4096);
  iree_hal_command_buffer_t* commands = begin();
  for (uint32_t offset = 4; offset <= 72; offset += 4) {
    mirror_step(commands, step, memory, 2048 + offset, 1024, 2 * offset - 4, 300, offset);
    barrier(commands);
    mirror_step(commands, step, memory, 2 * offset - 4, 1028, 2048 + offset, 300, offset);
    barrier(commands);
    mirror_step(commands, step, memory, offset, offset, offset, 100, 1);
    barrier(commands);
  }
  finish(commands);
  EXPECT_MIRRORED(memory);
}

DEVICE_TEST(a_kernel_sees_the_length_of_its_binding) {
  const char* source =
      "@group(0) @binding(0) var<storage, read_write> output: array<u32>;\n"
      "@compute @workgroup_size(1) fn main() { output[0] = arrayLength(&output); }";
  kernel_t kernel = load("wgsl", text_blob(source), NULL);
  iree_hal_buffer_t* buffer = new_buffer(NULL, 2048);
  iree_hal_buffer_ref_t refs[] = {range(buffer, 0, 40), range(buffer, 260, 12),
                                  range(new_subspan(buffer, 512, 400), 256, IREE_WHOLE_BUFFER),
                                  range(buffer, 1024, IREE_WHOLE_BUFFER)};
  iree_hal_command_buffer_t* commands = begin();
  for (size_t i = 0; i < COUNT_OF(refs); ++i) {
    OK(bind_all(commands, kernel, 1, &refs[i]));
    OK(dispatch(commands, kernel, 1));
  }
  finish(commands);
  EXPECT_EQ(word_at(buffer, 0), 10);
  EXPECT_EQ(word_at(buffer, 260 / 4), 3);
  EXPECT_EQ(word_at(buffer, 768 / 4), (400 - 256) / 4);
  EXPECT_EQ(word_at(buffer, 1024 / 4), 256);
}

DEVICE_TEST(a_length_counts_only_the_elements_that_are_bound_whole) {
  const char* source =
      "@group(0) @binding(0) var<storage> input: array<u32>;\n"
      "@group(0) @binding(1) var<storage, read_write> output: u32;\n"
      "@compute @workgroup_size(1) fn main() { output = 100 + arrayLength(&input); }";
  kernel_t kernel = load("wgsl", text_blob(source), NULL);
  iree_hal_buffer_t* output = new_buffer(NULL, 4);
  for (size_t bytes = 0; bytes <= 6; bytes += 6) {
    iree_hal_command_buffer_t* commands = begin();
    OK(bind_all(commands, kernel, 2, (iree_hal_buffer_ref_t[]){range(new_buffer(NULL, 8), 0, bytes), whole(output)}));
    if (PORTABLE_REFUSES("only whole words", dispatch(commands, kernel, 1))) continue;
    finish(commands);
    EXPECT_EQ(word_at(output, 0), 100 + bytes / 4);
  }
}

STEP_TEST(constants_and_bindings_stay_until_they_are_replaced) {
  iree_hal_buffer_t *input = new_buffer((uint32_t[]){10}, 4), *output = new_buffer(NULL, 1024);
  iree_hal_command_buffer_t* commands = begin();
  OK(record_step(commands, step, whole(input), whole(input), range(output, 0, 4), 1));

  iree_hal_buffer_ref_t next = {.ordinal = 2, .buffer = output, .offset = 256, .length = 4};
  OK(iree_hal_command_buffer_push_descriptor_set(commands, step.layout, 0, 1, &next));
  OK(iree_hal_command_buffer_push_constants(commands, step.layout, 4, &(uint32_t){2}, 4));
  OK(dispatch(commands, step, 1));

  // An odd fill is itself a kernel, with bindings and constants of its own.
  next.offset = 512;
  OK(iree_hal_command_buffer_push_descriptor_set(commands, step.layout, 0, 1, &next));
  OK(iree_hal_command_buffer_fill_buffer(commands, range(output, 769, 2), "\xAB", 1));
  OK(dispatch(commands, step, 1));
  finish(commands);
  EXPECT_EQ(word_at(output, 0), 41);
  EXPECT_EQ(word_at(output, 64), 42);
  EXPECT_EQ(word_at(output, 128), 42);
  EXPECT_EQ(word_at(output, 192), 0x00ABAB00);
}

DEVICE_TEST(bindings_may_be_sparse_uniform_and_in_several_sets) {
  const char* wgsl =
      "@group(0) @binding(5) var<storage, read> source: array<u32>;\n"
      "@group(1) @binding(1) var<uniform> scale: vec4<u32>;\n"
      "@group(2) @binding(3) var<storage, read_write> product: array<u32>;\n"
      "@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {\n"
      "  product[i] = source[i] * scale[i];\n"
      "}";
  iree_hal_descriptor_set_layout_t* sets[] = {new_set_layout("-----r"), new_set_layout("-u"), new_set_layout("---w")};
  iree_hal_pipeline_layout_t* layout = NULL;
  OK(iree_hal_pipeline_layout_create(device, 0, 3, sets, &layout));
  kernel_t kernels[] = {load("spirv", BLOB(sparse_bindings_spv), OWN(layout)),
                        load("spirv", BLOB(sparse_bindings_spv), NULL), load("wgsl", text_blob(wgsl), layout),
                        load("wgsl", text_blob(wgsl), NULL)};
  for (size_t i = 0; i < COUNT_OF(kernels); ++i) {
    iree_hal_buffer_ref_t refs[] = {{.ordinal = 5, .buffer = new_buffer((uint32_t[]){1, 2, 3, 4}, 16), .length = 16},
                                    {.ordinal = 1, .buffer = new_buffer(NULL, 16), .length = 16},
                                    {.ordinal = 3, .buffer = new_buffer(NULL, 16), .length = 16}};
    iree_hal_command_buffer_t* commands = begin();
    OK(iree_hal_command_buffer_update_buffer(commands, (uint32_t[]){5, 6, 7, 8}, 0, refs[1]));
    barrier(commands);
    for (uint32_t set = 3; set-- > 0;) {
      OK(iree_hal_command_buffer_push_descriptor_set(commands, kernels[i].layout, set, 1, &refs[set]));
    }
    OK(dispatch(commands, kernels[i], 1));
    finish(commands);
    EXPECT_BYTES(download(refs[2].buffer, 0, 16), ((uint32_t[]){5, 12, 21, 32}), 16);
  }
}

DEVICE_TEST(layouts_may_be_empty) {
  iree_hal_descriptor_set_layout_t* empty = new_set_layout("");
  iree_hal_pipeline_layout_t* layouts[2] = {NULL};
  OK(iree_hal_pipeline_layout_create(device, 0, 0, NULL, &layouts[0]));
  OK(iree_hal_pipeline_layout_create(device, 5, 1, &empty, &layouts[1]));
  for (int i = 0; i < 2; ++i) {
    kernel_t idle = load("wgsl", text_blob("@compute @workgroup_size(1) fn main() {}"), OWN(layouts[i]));
    iree_hal_command_buffer_t* commands = begin();
    OK(dispatch(commands, idle, 1));
    finish(commands);
  }
}
