// Loading kernels, and setting their arguments and specialisation constants.

#include "fixture.h"
#include "kernel/addresses.h"
#include "kernel/arguments.h"

#define F32 IREE_HAL_ELEMENT_TYPE_FLOAT_32
#define I32 IREE_HAL_ELEMENT_TYPE_SINT_32

enum { COUNT = 24 };
static const float weights[] = {100, 200, 300, -1};
static iree_hal_buffer_t* target;

static halyard_kernel_t* ready_kernel(void) {
  halyard_kernel_t* kernel = new_kernel(BLOB(arguments_spv));
  struct { int32_t whole; float part; } pair = {-3, 0.25f};
  give_buffer(kernel, "source", ramp(COUNT, 1), 4 * COUNT);
  give_buffer(kernel, "table", ramp(4, 1000), 16);
  target = give_buffer(kernel, "target", NULL, 4 * COUNT);
  OK(halyard_kernel_set_values(kernel, "weights", F32, weights, 3));
  OK(halyard_kernel_set_u32(kernel, "shift", 7));
  OK(halyard_kernel_set_bytes(kernel, "pair", &pair, sizeof pair));
  OK(halyard_kernel_set_f32(kernel, "scale", 2));
  return kernel;
}

// The first `count` elements are computed, and the rest are still zero.
static void expect_sums(iree_hal_buffer_t* buffer, int count, float scale, float bias, float sign) {
  const float* sums = floats_of(buffer);
  for (int i = 0; i < COUNT; ++i) {
    EXPECT(sums[i] == (i < count ? sign * (scale * i + weights[i % 3] + 7 + 3000 - 2.75f + bias) : 0));
  }
}

KERNEL_TEST(glslang_arguments_are_set_by_name_across_sparse_sets) {
  OK(halyard_kernel_run(ready_kernel(), 5, 1, 1));
  expect_sums(target, 20, 2, 1, 1);
}

KERNEL_TEST(a_position_stands_for_a_name) {
  halyard_kernel_t* kernel = ready_kernel();
  EXPECT_EQ(halyard_kernel_argument_count(kernel), 7);
  EXPECT_TEXT(iree_make_cstring_view(halyard_kernel_argument_name(kernel, 6)), "scale");
  EXPECT(!halyard_kernel_argument_name(kernel, 7));
  OK(halyard_kernel_set_f32(kernel, "6", 5));
  OK(halyard_kernel_set_values(kernel, "3", F32, weights, 4));
  OK(halyard_kernel_run_range(kernel, 1, SIZES(COUNT), NULL, NULL));
  expect_sums(target, COUNT, 5, 1, 1);
}

KERNEL_TEST(a_range_of_a_buffer_may_start_at_any_word) {
  halyard_kernel_t* kernel = ready_kernel();
  iree_hal_buffer_t* wide = new_buffer(NULL, 4 * COUNT + 4);
  OK(halyard_kernel_set_buffer_range(kernel, "target", wide, 4, IREE_WHOLE_BUFFER));
  OK(halyard_kernel_run(kernel, 6, 1, 1));
  EXPECT_EQ(word_at(wide, 0), 0);
  expect_sums(new_subspan(wide, 4, 4 * COUNT), COUNT, 2, 1, 1);
}

KERNEL_TEST(constants_are_specialised_by_name_or_id) {
  halyard_kernel_t* kernel = ready_kernel();
  OK(halyard_kernel_specialize(kernel, "BIAS", I32, &(int32_t){-50}));
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  expect_sums(target, 4, 2, -50, 1);
  OK(halyard_kernel_specialize(kernel, "4", IREE_HAL_ELEMENT_TYPE_BOOL_8, &(bool){true}));
  OK(halyard_kernel_specialize(kernel, "7", I32, &(int32_t){11}));
  OK(halyard_kernel_run(kernel, 2, 1, 1));
  expect_sums(target, 22, 2, -50, -1);
}

KERNEL_TEST(a_wgsl_override_without_a_default_must_be_given) {
  halyard_kernel_t* kernel = new_kernel(text_blob(
      "override width: u32; @id(9) override value = 1.0;"
      "@group(0) @binding(0) var<storage, read_write> out: array<f32>;"
      "@compute @workgroup_size(width) fn main(@builtin(local_invocation_index) i: u32) { out[i] = value; }"));
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 16);
  REFUSED(INVALID, "width", halyard_kernel_run(kernel, 1, 1, 1));
  OK(halyard_kernel_specialize(kernel, "width", I32, &(int32_t){3}));
  OK(halyard_kernel_specialize(kernel, "9", F32, &(float){2.5f}));
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  EXPECT_BYTES(floats_of(out), ((float[]){2.5f, 2.5f, 2.5f, 0}), 16);
}

static void record_two_and_release(iree_hal_command_buffer_t* commands) {
  halyard_kernel_t* kernel = ready_kernel();
  iree_hal_buffer_t* first = target;
  OK(halyard_kernel_record(kernel, commands, 6, 1, 1));
  iree_hal_buffer_t* second = give_buffer(kernel, "target", NULL, 4 * COUNT);
  OK(halyard_kernel_set_f32(kernel, "scale", 3));
  OK(halyard_kernel_specialize(kernel, "BIAS", I32, &(int32_t){9}));
  OK(halyard_kernel_record_range(kernel, commands, 1, SIZES(8), SIZES(4), SIZES(0)));
  OK(halyard_kernel_set_f32(kernel, "scale", 4));
  release_kept();
  OK(iree_hal_command_buffer_end(commands));
  OK(execute(commands, &(iree_hal_buffer_binding_table_t){0, NULL}));
  expect_sums(first, COUNT, 2, 1, 1);
  expect_sums(second, 8, 3, 9, 1);
}

KERNEL_TEST(a_recorded_launch_is_a_snapshot_that_outlives_its_kernel) {
  record_two_and_release(begin());
  record_two_and_release(begin_with(REUSABLE, 0));
  record_two_and_release(begin_with(REUSABLE, 2));
}

KERNEL_TEST(addresses_and_wide_values_go_in_push_constants) {
  halyard_kernel_t* kernel = new_kernel(BLOB(addresses_spv));
  iree_hal_buffer_t* out = new_buffer(NULL, 32);
  OK(halyard_kernel_set_buffer_range(kernel, "target", out, 8, 24));
  OK(halyard_kernel_set_i64(kernel, "low", -5000000000));
  OK(halyard_kernel_set_u64(kernel, "high", UINT64_MAX));
  OK(halyard_kernel_set_f64(kernel, "real", 1e15 + 1));
  if (PORTABLE_REFUSES("bufferDeviceAddress", halyard_kernel_run(kernel, 1, 1, 1))) return;
  EXPECT_BYTES(download(out, 0, 32), ((int64_t[]){0, -5000000000, INT64_MAX, 1000000000000001}), 32);
}

KERNEL_TEST(a_wrong_name_lists_the_right_ones) {
  halyard_kernel_t* kernel = ready_kernel();
  REFUSED(IREE_STATUS_NOT_FOUND, "no argument `sacle`; it has `source`, `table`, `target`, `weights`",
          halyard_kernel_set_f32(kernel, "sacle", 1));
  REFUSED(TOO_BIG, "position 7; it has 7", halyard_kernel_set_f32(kernel, "7", 1));
  REFUSED(IREE_STATUS_NOT_FOUND, "`BIAS`", halyard_kernel_specialize(kernel, "bias", I32, &(int32_t){0}));
  REFUSED(IREE_STATUS_NOT_FOUND, "`NEGATE`", halyard_kernel_specialize(kernel, "", I32, &(int32_t){0}));
}

KERNEL_TEST(a_wrong_type_or_size_is_named_and_changes_nothing) {
  halyard_kernel_t* kernel = ready_kernel();
  REFUSED(INVALID, "argument `scale`", halyard_kernel_set_i32(kernel, "scale", 1));
  REFUSED(INVALID, "takes f32, and was given f64", halyard_kernel_set_f64(kernel, "scale", 1));
  REFUSED(INVALID, "takes 3 x f32, and was given 2 x f32", halyard_kernel_set_values(kernel, "weights", F32, weights, 2));
  REFUSED(TOO_BIG, "takes u32, which cannot hold", halyard_kernel_set_i32(kernel, "shift", -1));
  REFUSED(INVALID, "takes 8 bytes, and 12", halyard_kernel_set_bytes(kernel, "pair", weights, 12));
  REFUSED(INVALID, "takes a buffer, and was given f32", halyard_kernel_set_f32(kernel, "source", 1));
  REFUSED(INVALID, "takes f32, and was given a buffer", halyard_kernel_set_buffer(kernel, "scale", target));
  REFUSED(INVALID, "given a size of workgroup memory", halyard_kernel_set_local_memory(kernel, "source", 4));
  REFUSED(TOO_BIG, "has 8 bytes, and the kernel's type needs 16",
          halyard_kernel_set_buffer_range(kernel, "table", target, 0, 8));
  REFUSED(TOO_BIG, "`target`", halyard_kernel_set_buffer_range(kernel, "target", target, 4, 4 * COUNT));
  REFUSED(INVALID, "not aligned", halyard_kernel_set_buffer_range(kernel, "target", target, 2, 8));
  REFUSED(INVALID, "element type", halyard_kernel_set_values(kernel, "scale", IREE_HAL_ELEMENT_TYPE_BFLOAT_16, weights, 1));
  REFUSED(INVALID, "takes i32, and was given f32", halyard_kernel_specialize(kernel, "BIAS", F32, weights));
  OK(halyard_kernel_set_i32(kernel, "shift", 7));
  OK(halyard_kernel_run(kernel, 6, 1, 1));
  expect_sums(target, COUNT, 2, 1, 1);
}

KERNEL_TEST(unset_arguments_are_named) {
  halyard_kernel_t* kernel = new_kernel(BLOB(arguments_spv));
  give_buffer(kernel, "table", NULL, 16);
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "not set: `source`, `target`, `weights`", halyard_kernel_run(kernel, 1, 1, 1));
}

KERNEL_TEST(a_range_that_the_kernel_cannot_run_is_refused) {
  halyard_kernel_t* kernel = ready_kernel();
  REFUSED(INVALID, "1 to 3 axes, not 0", halyard_kernel_run_range(kernel, 0, NULL, NULL, NULL));
  REFUSED(INVALID, "not 4", halyard_kernel_run_range(kernel, 4, SIZES(4, 1, 1, 1), NULL, NULL));
  REFUSED(INVALID, "non-uniform", halyard_kernel_run_range(kernel, 1, SIZES(6), NULL, NULL));
  REFUSED(INVALID, "requires [4, 1, 1]", halyard_kernel_run_range(kernel, 1, SIZES(8), SIZES(8), NULL));
  REFUSED(INVALID, "has a zero", halyard_kernel_run_range(kernel, 1, SIZES(8), SIZES(0), NULL));
  REFUSED(IREE_STATUS_UNIMPLEMENTED, "global offset", halyard_kernel_run_range(kernel, 1, SIZES(8), NULL, SIZES(4)));
  REFUSED(TOO_BIG, "4294967295", halyard_kernel_run_range(kernel, 1, SIZES(SIZE_MAX), NULL, NULL));
  REFUSED(TOO_BIG, "device's limit", halyard_kernel_run(kernel, 1, UINT32_MAX, 1));
  OK(halyard_kernel_run(kernel, 0, 1, 1));
  OK(halyard_kernel_run_range(kernel, 2, SIZES(4, 0), NULL, NULL));
  expect_sums(target, 0, 0, 0, 0);
}

KERNEL_TEST(a_command_buffer_must_be_recording_dispatches_on_the_same_device) {
  halyard_kernel_t* kernel = ready_kernel();
  iree_hal_command_buffer_t *ended = begin(), *transfers = NULL;
  OK(iree_hal_command_buffer_end(ended));
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "recording", halyard_kernel_record(kernel, ended, 1, 1, 1));
  OK(iree_hal_command_buffer_create(device, ONE_SHOT, IREE_HAL_COMMAND_CATEGORY_TRANSFER, ANY_QUEUE, 0, &transfers));
  OK(iree_hal_command_buffer_begin(OWN(transfers)));
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "DISPATCH", halyard_kernel_record(kernel, transfers, 1, 1, 1));
  device = new_device();
  REFUSED(INVALID, "another device", halyard_kernel_record(kernel, begin(), 1, 1, 1));
  REFUSED(INVALID, "this device", halyard_kernel_set_buffer(kernel, "source", new_buffer(NULL, 4)));
}

KERNEL_TEST(an_entry_point_is_found_by_name) {
  const char source[] =
      "@group(0) @binding(0) var<storage, read_write> out: u32;"
      "@compute @workgroup_size(1) fn one() { out = 1; } @compute @workgroup_size(1) fn two() { out = 2; }";
  halyard_program_t* program = NULL;
  halyard_kernel_t* kernel = NULL;
  OK(halyard_program_load(text_blob(source), NULL, NULL, NULL, host_allocator, &program));
  REFUSED(INVALID, "`one`, `two`", halyard_kernel_create(device, program, NULL, &kernel));
  REFUSED(IREE_STATUS_NOT_FOUND, "`one`, `two`", halyard_kernel_create(device, program, "three", &kernel));
  OK(halyard_kernel_create(device, program, "two", &kernel));
  halyard_program_release(program);
  halyard_kernel_retain(kernel);
  halyard_kernel_release(kernel);
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 4);
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  halyard_kernel_release(kernel);
  EXPECT_EQ(word_at(out, 0), 2);
}

KERNEL_TEST(nulls_and_handles_of_the_wrong_kind_are_refused) {
  halyard_kernel_t *kernel = ready_kernel(), *none = kernel;
  REFUSED(IREE_STATUS_NOT_FOUND, "absent.spv", halyard_kernel_load_file(device, "absent.spv", NULL, &none));
  EXPECT(!none);
  REFUSED(INVALID, "path is NULL", halyard_kernel_load_file(device, NULL, NULL, &none));
  REFUSED(INVALID, "empty", halyard_kernel_load(device, NULL, 0, NULL, &none));
  REFUSED(INVALID, "device is NULL", halyard_kernel_load(NULL, "", 0, NULL, &none));
  REFUSED(INVALID, "not a program", halyard_kernel_create(device, (void*)kernel, NULL, &none));
  REFUSED(INVALID, "kernel is NULL", halyard_kernel_run(NULL, 1, 1, 1));
  REFUSED(INVALID, "not a kernel", halyard_kernel_set_f32((void*)target, "scale", 1));
  REFUSED(INVALID, "name is NULL", halyard_kernel_set_f32(kernel, NULL, 1));
  REFUSED(INVALID, "buffer is NULL", halyard_kernel_set_buffer(kernel, "source", NULL));
  REFUSED(INVALID, "not an image", halyard_kernel_set_image(kernel, "source", (void*)target));
  REFUSED(INVALID, "NULL", halyard_kernel_set_bytes(kernel, "pair", NULL, 8));
  REFUSED(INVALID, "NULL", halyard_kernel_record(kernel, NULL, 1, 1, 1));
  REFUSED(INVALID, "NULL", halyard_kernel_run_range(kernel, 1, NULL, NULL, NULL));
  REFUSED(INVALID, "NULL", halyard_kernel_set_print_callback(NULL, NULL, NULL));
  REFUSED(TOO_BIG, "", halyard_buffer_read(device, target, scratch(4 * COUNT + 1), 4 * COUNT + 1));
}
