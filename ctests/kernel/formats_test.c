// Kernels from each compiler, called by their arguments.

#include "fixture.h"

static halyard_kernel_t* tvm_kernel(const char* kind, const char* name, const char* extension) {
  char path[128];
  snprintf(path, sizeof path, "corpus/tvm/%s_%s/module.%s", kind, name, extension);
  return kernel_from_file(path);
}

static const char* const kinds[] = {"vulkan", "webgpu"};

KERNEL_TEST(a_tvm_blob_library_and_archive_give_the_same_sums) {
  enum { COUNT = 1000, ROOM = 1024 };
  const char* const extensions[] = {"tvmbin", "so", "tar"};
  float* expected = ramp(ROOM, 3.5f);
  memset(expected + COUNT, 0, 4 * (ROOM - COUNT));
  for (size_t i = 0; i < COUNT_OF(kinds) * COUNT_OF(extensions); ++i) {
    halyard_kernel_t* kernel = tvm_kernel(kinds[i % 2], "vadd_dyn", extensions[i / 2]);
    give_buffer(kernel, "0", ramp(ROOM, 0.5f), 4 * ROOM);
    give_buffer(kernel, "1", ramp(ROOM, 3), 4 * ROOM);
    iree_hal_buffer_t* sums = give_buffer(kernel, "2", NULL, 4 * ROOM);
    OK(halyard_kernel_set_i32(kernel, "3", COUNT));
    OK(halyard_kernel_run(kernel, 16, 1, 1));
    EXPECT_BYTES(floats_of(sums), expected, 4 * ROOM);
  }
}

KERNEL_TEST(tvm_scalars_of_mixed_types_reach_their_slots) {
  for (size_t kind = 0; kind < COUNT_OF(kinds); ++kind) {
    halyard_kernel_t* kernel = tvm_kernel(kinds[kind], "axpy_scalars", "tvmbin");
    give_buffer(kernel, "0", ramp(128, 1), 512);
    iree_hal_buffer_t* out = give_buffer(kernel, "1", NULL, 512);
    OK(halyard_kernel_set_f32(kernel, "2", 1.5f));
    OK(halyard_kernel_set_i32(kernel, "3", -4));
    OK(kind == 0 ? halyard_kernel_set_i64(kernel, "4", 100) : halyard_kernel_set_i32(kernel, "n", 100));
    OK(halyard_kernel_run(kernel, 2, 1, 1));
    const float* values = floats_of(out);
    for (int i = 0; i < 128; ++i) EXPECT(values[i] == (i < 100 ? 1.5f * i - 4 : 0));
  }
}

KERNEL_TEST(seventeen_tvm_scalars_go_in_a_uniform_buffer) {
  for (size_t kind = 0; kind < COUNT_OF(kinds); ++kind) {
    halyard_kernel_t* kernel = tvm_kernel(kinds[kind], "many_scalars", "tvmbin");
    float points[128], expected = 0;
    for (int i = 0; i < 128; ++i) points[i] = 2;
    give_buffer(kernel, "0", points, sizeof points);
    iree_hal_buffer_t* out = give_buffer(kernel, "1", NULL, sizeof points);
    for (int i = 0; i < 17; ++i) {
      OK(halyard_kernel_set_f32(kernel, halyard_kernel_argument_name(kernel, 2 + i), i + 1));
      expected = 2 * expected + i + 1;
    }
    OK(halyard_kernel_run(kernel, 2, 1, 1));
    EXPECT(floats_of(out)[127] == expected);
  }
}

// The kernel's own bound takes in the guard, so only the grid keeps a block from running there. It
// works in place, so a block that ran twice would show.
static void add_one_in_place(uint32_t blocks) {
  const size_t count = 64 * (size_t)blocks, room = count + 256;
  halyard_kernel_t* kernel = tvm_kernel("webgpu", "axpy_scalars", "tvmbin");
  iree_hal_buffer_t* data = give_buffer(kernel, "0", ramp(room, 1), 4 * room);
  OK(halyard_kernel_set_buffer(kernel, "1", data));
  OK(halyard_kernel_set_f32(kernel, "alpha", 1));
  OK(halyard_kernel_set_i32(kernel, "bias", 1));
  OK(halyard_kernel_set_i32(kernel, "n", (int32_t)room));
  REFUSED(INVALID, "uses z", halyard_kernel_run(kernel, 1, 1, 2));
  OK(halyard_kernel_run(kernel, blocks, 1, 1));
  const float* values = floats_of(data);
  for (size_t i = 0; i < room; ++i) EXPECT_EQ(values[i], i + (i < count));
}

KERNEL_TEST(a_tvm_wgsl_kernel_over_65537_blocks_changes_each_element_once_and_spares_a_guard) {
  add_one_in_place(65537);
}

KERNEL_TEST(a_tvm_wgsl_grid_is_exact_on_each_side_of_the_fold) {
  add_one_in_place(1);
  add_one_in_place(65535);
  add_one_in_place(65536);
}

KERNEL_TEST(iree_kernels_take_bindings_or_an_address_table_and_then_constants) {
  enum { ROWS = 19, COLUMNS = 141, COUNT = ROWS * COLUMNS };
  const char* const paths[] = {"corpus/iree/dynamic-314/executable.fb", "corpus/iree/bda_dynamic-314/executable.fb"};
  const uint32_t constants[] = {COLUMNS, 0, ROWS, 0, COLUMNS, 0};
  for (size_t variant = 0; variant < 2 * COUNT_OF(paths); ++variant) {
    halyard_kernel_t* kernel = kernel_from_file(paths[variant % 2]);
    give_buffer(kernel, "0", ramp(COUNT, 3), 4 * COUNT);
    give_buffer(kernel, "1", ramp(COLUMNS, 0.5f), 4 * COLUMNS);
    iree_hal_buffer_t* out = give_buffer(kernel, "2", NULL, 4 * COUNT);
    for (size_t i = 0; i < COUNT_OF(constants); ++i) {
      OK(halyard_kernel_set_u32(kernel, halyard_kernel_argument_name(kernel, 3 + i), constants[i]));
    }
    iree_hal_command_buffer_t* commands = begin_with(ONE_SHOT, variant / 2);
    iree_status_t status = halyard_kernel_record(kernel, commands, 57, 1, 1);
    if (variant % 2 == 0) {
      OK(status);
    } else if (PORTABLE_REFUSES("bufferDeviceAddress", status)) {
      continue;
    }
    OK(iree_hal_command_buffer_end(commands));
    OK(execute(commands, &(iree_hal_buffer_binding_table_t){0, NULL}));
    const float* values = floats_of(out);
    for (int i = 0; i < COUNT; ++i) EXPECT(values[i] == 3.0f * i - 0.5f * (i % COLUMNS));
  }
}

KERNEL_TEST(an_iree_wgsl_kernel_takes_its_uniform_constants_as_arguments) {
  halyard_kernel_t* kernel = new_kernel(pack_wgsl(one_kernel(text_blob(
      "@group(0) @binding(0) var<storage, read_write> out: array<u32>;"
      "@group(3) @binding(0) var<uniform> constants: array<vec4u, 1>;"
      "@compute @workgroup_size(1) fn d0() { out[0] = 100 * constants[0].x + constants[0].w; }"))));
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 4);
  for (uint32_t i = 1; i <= 4; ++i) OK(halyard_kernel_set_u32(kernel, halyard_kernel_argument_name(kernel, i), i));
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  EXPECT_EQ(word_at(out, 0), 104);
}

KERNEL_TEST(a_slang_shader_runs_with_sparse_bindings_in_several_sets) {
  halyard_kernel_t* kernel = kernel_from_file("kernel/shaders/affine.spv");
  give_buffer(kernel, "source", ramp(16, 1), 64);
  give_buffer(kernel, "line", (float[4]){3, 0.5f}, 16);
  iree_hal_buffer_t* out = give_buffer(kernel, "target", NULL, 64);
  OK(halyard_kernel_set_u32(kernel, "count", 13));
  OK(halyard_kernel_specialize(kernel, "BIAS", IREE_HAL_ELEMENT_TYPE_INT_32, &(int32_t){100}));
  OK(halyard_kernel_run(kernel, 2, 1, 1));
  const float* values = floats_of(out);
  for (int i = 0; i < 16; ++i) EXPECT(values[i] == (i < 13 ? 3 * i + 100.5f : 0));
}
