// Members by name, addresses, arrays of resources, indirect launches, debugPrintf and source.

#include "fixture.h"
#include "kernel/arrays.h"
#include "kernel/members.h"
#include "kernel/prints.h"
#include "kernel/views.h"

#define F32 IREE_HAL_ELEMENT_TYPE_FLOAT_32
#define FLOATS(...) ((const float[]){__VA_ARGS__})
#define WORDS_OF(...) ((const uint32_t[]){__VA_ARGS__})

static const char scaled[] =
    "struct Inner { @align(32) shift: vec3f, turn: mat3x2f }\n"
    "struct Settings { @size(8) gain: f32, inner: Inner }\n"
    "@group(0) @binding(0) var<storage, read_write> o: array<f32>;\n"
    "@group(0) @binding(1) var<uniform> s: Settings;\n"
    "@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {\n"
    "  o[id.x] = s.gain * s.inner.shift.z + s.inner.turn[2].x;\n"
    "}";

static iree_hal_buffer_t* set_members(halyard_kernel_t* kernel) {
  const struct { float low; int32_t high; } step = {1, 700};
  OK(halyard_kernel_set_f32(kernel, "settings.range.low", 15));
  OK(halyard_kernel_set_i32(kernel, "range.high", -4));
  OK(halyard_kernel_set_values(kernel, "settings.columns", F32, FLOATS(1, 2, 3, 4, 5, 6), 6));
  OK(halyard_kernel_set_values(kernel, "settings.rows[0]", F32, FLOATS(1, 2, 3), 3));
  OK(halyard_kernel_set_values(kernel, "settings.rows[1]", F32, FLOATS(4, 5, 6), 3));
  OK(halyard_kernel_set_values(kernel, "settings.weights", F32, FLOATS(1, 2, 3), 3));
  OK(halyard_kernel_set_f32(kernel, "1.weights[2]", 7));
  OK(halyard_kernel_set_bytes(kernel, "settings.steps[0]", &step, sizeof step));
  OK(halyard_kernel_set_f32(kernel, "settings.steps[1].low", 0.5f));
  OK(halyard_kernel_set_f32(kernel, "pushed.gain", 3));
  OK(halyard_kernel_set_f32(kernel, "window.low", 0.25f));
  OK(halyard_kernel_set_i32(kernel, "pushed.window.high", 5));
  OK(halyard_kernel_set_values(kernel, "turn", F32, FLOATS(100, 200, 300, 400), 4));
  return give_buffer(kernel, "o", NULL, 24);
}

KERNEL_TEST(members_are_laid_out_from_reflection_and_each_must_be_set) {
  halyard_kernel_t* kernel = new_kernel(BLOB(members_spv));
  iree_hal_buffer_t* out = set_members(kernel);
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "not set: `settings.steps[1].high`", halyard_kernel_run(kernel, 1, 1, 1));
  OK(halyard_kernel_set_i32(kernel, "settings.steps[1].high", 0));
  REFUSED(IREE_STATUS_NOT_FOUND, "no member `lo`; it has `low`, `high`", halyard_kernel_set_f32(kernel, "settings.range.lo", 1));
  REFUSED(IREE_STATUS_NOT_FOUND, "`settings.range.low`", halyard_kernel_set_f32(kernel, "setings.range.low", 1));
  REFUSED(TOO_BIG, "no element 3; it has 3", halyard_kernel_set_f32(kernel, "settings.weights[3]", 1));
  REFUSED(INVALID, "takes f32, and was given i32", halyard_kernel_set_i32(kernel, "settings.range.low", 1));
  REFUSED(INVALID, "takes 6 x f32", halyard_kernel_set_values(kernel, "settings.rows", F32, ramp(8, 1), 8));
  REFUSED(INVALID, "each of `low`, `high`", halyard_kernel_set_f32(kernel, "settings.range", 1));
  REFUSED(INVALID, "given a buffer", halyard_kernel_set_buffer(kernel, "settings.range.low", out));
  REFUSED(INVALID, "4 were given", halyard_kernel_set_bytes(kernel, "settings", "abc", 4));
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  EXPECT_BYTES(floats_of(out), FLOATS(11, 26, 24, 71, 700.5f, 315.25f), 24);

  const struct { float gain, low; int32_t high; float padding, turn[4]; } packed = {2, 1, 3, 0, {0, 0, 50, 0}};
  OK(halyard_kernel_set_bytes(kernel, "pushed", &packed, sizeof packed));
  OK(halyard_kernel_set_f32(kernel, "window.low", 4));
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  EXPECT(floats_of(out)[5] == 60);
}

KERNEL_TEST(a_block_takes_members_bytes_or_a_buffer_and_each_launch_keeps_its_own) {
  halyard_kernel_t* kernel = new_kernel(text_blob(scaled));
  iree_hal_buffer_t* out = give_buffer(kernel, "o", NULL, 16);
  halyard_stream_t* stream = NULL;
  OK(halyard_stream_create(device, &stream));
  OK(halyard_kernel_set_f32(kernel, "s.gain", 2));
  OK(halyard_kernel_set_values(kernel, "s.inner.shift", F32, FLOATS(1, 2, 3), 3));
  OK(halyard_kernel_set_values(kernel, "s.inner.turn", F32, ramp(6, 10), 6));
  OK(halyard_stream_launch(stream, kernel, 4, 1, 1));
  OK(halyard_kernel_set_bytes(kernel, "s", ramp(24, 1), 96));
  OK(halyard_stream_launch(stream, kernel, 3, 1, 1));
  OK(halyard_kernel_set_f32(kernel, "gain", 100));
  OK(halyard_stream_launch(stream, kernel, 2, 1, 1));
  give_buffer(kernel, "s", ramp(24, 2), 96);
  OK(halyard_stream_launch(stream, kernel, 1, 1, 1));
  OK(halyard_stream_synchronize(stream, iree_infinite_timeout()));
  halyard_stream_release(stream);
  EXPECT_BYTES(floats_of(out), FLOATS(32, 1016, 16, 46), 16);
  OK(halyard_kernel_set_f32(kernel, "s.gain", 1));
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "`s.inner.shift`, `s.inner.turn`", halyard_kernel_run(kernel, 1, 1, 1));
}

KERNEL_TEST(buffers_are_passed_by_address_and_kept_alive) {
  halyard_kernel_t* kernel = new_kernel(BLOB(views_spv));
  iree_hal_buffer_t *source = NULL, *out = give_buffer(kernel, "target", NULL, 4);
  OK(halyard_buffer_create(device, WORDS_OF(5, 60, 700), 12, &source));
  OK(halyard_kernel_set_buffer_range(kernel, "sources.source.words", source, 4, 8));
  OK(halyard_kernel_set_buffer(kernel, "sources.bias", source));
  OK(halyard_kernel_set_u32(kernel, "sources.source.index", 1));
  iree_hal_buffer_release(source);
  new_buffer(WORDS_OF(9, 9, 9), 12);
  if (PORTABLE_REFUSES("bufferDeviceAddress", halyard_kernel_run(kernel, 1, 1, 1))) return;
  EXPECT_EQ(word_at(out, 0), 705);
}

KERNEL_TEST(each_invocation_may_index_arrays_of_buffers_and_images_differently) {
  halyard_kernel_t* kernel = new_kernel(BLOB(arrays_spv));
  const char *parts[] = {"parts[0]", "parts[1]", "parts[2]"}, *tiles[] = {"tiles[0]", "tiles[1]", "tiles[2]"};
  iree_hal_buffer_t* buffers[3];
  EXPECT_EQ(halyard_kernel_argument_count(kernel), 8);
  EXPECT_TEXT(iree_make_cstring_view(halyard_kernel_argument_name(kernel, 4)), "tiles[1]");
  for (uint32_t i = 0; i < 3; ++i) {
    buffers[i] = give_buffer(kernel, parts[i], NULL, 8 + 4 * i);
    OK(halyard_kernel_set_image(kernel, tiles[i], new_image("r32ui", 2, WORDS_OF(1, 1), 0, WORDS_OF(10 * i))));
  }
  OK(halyard_kernel_set_u32(kernel, "biases[0].value", 1000));
  OK(halyard_kernel_set_u32(kernel, "biases[1].value", 7));
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  const uint32_t expected[3][2] = {{3, 27}, {3, 17}, {0, 7}};
  for (int i = 0; i < 3; ++i) EXPECT_BYTES(download(buffers[i], 0, 8), expected[i], 8);
}

KERNEL_TEST(an_indirect_launch_reads_its_counts_when_it_runs) {
  halyard_kernel_t* kernel = new_kernel(text_blob(scaled));
  iree_hal_buffer_t *out = give_buffer(kernel, "o", NULL, 16), *counts = NULL;
  OK(halyard_buffer_create(device, NULL, 16, &counts));
  OK(halyard_kernel_set_bytes(kernel, "s", ramp(24, 1), 96));
  halyard_stream_t* stream = NULL;
  OK(halyard_stream_create(device, &stream));
  OK(halyard_stream_write(stream, counts, 4, WORDS_OF(3, 1, 1), 12));
  OK(halyard_stream_launch_indirect(stream, kernel, counts, 4));
  REFUSED(TOO_BIG, "take 12 bytes", halyard_stream_launch_indirect(stream, kernel, counts, 8));
  OK(halyard_stream_write(stream, counts, 0, WORDS_OF(1, 1, 1), 12));
  OK(halyard_stream_synchronize(stream, iree_infinite_timeout()));
  halyard_stream_release(stream);

  OK(halyard_kernel_set_f32(kernel, "s.gain", 1));
  iree_hal_command_buffer_t* commands = begin();
  OK(halyard_kernel_record_indirect(kernel, commands, counts, 0));
  iree_hal_buffer_release(counts);
  finish(commands);
  EXPECT_BYTES(floats_of(out), FLOATS(26, 16, 16, 0), 16);
}

static char printed[256];
static size_t print_count;

static void collect(void* user_data, iree_string_view_t text) {
  (void)user_data;
  if (++print_count > 2) printed[0] = 0;
  strncat(printed, text.data, text.size);
}

KERNEL_TEST(debug_printf_reaches_the_callback_and_says_when_it_overflows) {
  halyard_kernel_t* kernel = new_kernel(BLOB(prints_spv));
  iree_hal_buffer_t* data = give_buffer(kernel, "data", (int32_t[]){-3, 0}, 8);
  EXPECT_EQ(halyard_kernel_argument_count(kernel), 1);
  OK(halyard_kernel_set_print_callback(kernel, collect, NULL));
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  EXPECT_TEXT(iree_make_cstring_view(printed), "-3 -1.5 3,4 1\ndone\n");
  EXPECT_EQ(word_at(data, 1), 1);
  OK(halyard_kernel_run(kernel, 40000, 1, 1));
  EXPECT(print_count > 70000 && strstr(printed, "the print buffer was full"));
}
