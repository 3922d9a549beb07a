// Streams and graphs.

#include "support/device.h"

static const char source[] =
    "@group(0) @binding(0) var<storage, read_write> data: array<u32>;\n"
    "var<immediate> addend: u32;\n"
    "@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {\n"
    "  data[id.x] = 3 * data[id.x] + addend;\n"
    "}\n";

// Each test has these, and releases any other stream itself.
static halyard_stream_t* stream;
static halyard_kernel_t* kernel;
static iree_hal_buffer_t* data;

#define STREAM_TEST(name)                                                       \
  static void stream_##name(void);                                              \
  DEVICE_TEST(name) {                                                           \
    OK(halyard_stream_create(device, &stream));                                 \
    OK(halyard_kernel_load(device, source, sizeof source - 1, NULL, &kernel));  \
    data = new_buffer(scratch(4096), 4096);                                     \
    OK(halyard_kernel_set_buffer(kernel, "data", data));                        \
    stream_##name();                                                            \
    halyard_kernel_release(kernel);                                             \
    halyard_stream_release(stream);                                             \
  }                                                                             \
  static void stream_##name(void)

static void step(halyard_stream_t* in, uint32_t addend) {
  OK(halyard_kernel_set_u32(kernel, "addend", addend));
  OK(halyard_stream_launch(in, kernel, 1, 1, 1));
}

static uint32_t read_word(halyard_stream_t* in, size_t index) {
  uint32_t word;
  OK(halyard_stream_read(in, data, 4 * index, &word, 4));
  return word;
}

STREAM_TEST(every_kind_of_work_runs_in_order) {
  uint32_t word = 5;
  OK(halyard_stream_fill(stream, data, 0, 16, &word, 4));
  step(stream, 1);
  OK(halyard_stream_copy(stream, data, 0, data, 8, 4));
  word = 100;
  OK(halyard_stream_write(stream, data, 0, &word, 4));
  word = 0;
  OK(halyard_stream_launch_range(stream, kernel, 1, (size_t[]){3}, NULL, NULL));
  uint32_t words[4];
  OK(halyard_stream_read(stream, data, 0, words, sizeof words));
  EXPECT_BYTES(words, ((uint32_t[]){301, 16, 49, 5}), sizeof words);
}

STREAM_TEST(interleaved_chains_stay_in_order_over_many_batches) {
  uint32_t expected[8] = {0};
  for (uint32_t i = 0; i < 2000; ++i) {
    OK(halyard_kernel_set_buffer_range(kernel, "data", data, 256 * (i % 8), 4));
    step(stream, i);
    expected[i % 8] = 3 * expected[i % 8] + i;
  }
  for (int chain = 0; chain < 8; ++chain) EXPECT_EQ(read_word(stream, 64 * chain), expected[chain]);
}

STREAM_TEST(work_behind_a_semaphore_holds_up_neither_the_caller_nor_another_stream) {
  iree_hal_semaphore_t *gate = new_semaphore(), *done = new_semaphore();
  halyard_stream_t* other = NULL;
  OK(halyard_stream_create(device, &other));
  OK(halyard_stream_wait_semaphore(stream, gate, 1));
  OK(halyard_stream_write(stream, data, 0, (uint32_t[]){10}, 4));
  step(stream, 2);
  OK(halyard_stream_signal_semaphore(stream, done, 7));
  step(other, 4);
  EXPECT_EQ(read_word(other, 0), 4);
  REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "", halyard_stream_synchronize(stream, BRIEFLY));

  OK(halyard_stream_wait_stream(other, stream));
  step(other, 1);
  OK(halyard_stream_flush(other));
  OK(iree_hal_semaphore_signal(gate, 1));
  EXPECT_EQ(read_word(other, 0), 97);
  EXPECT_EQ(value_of(done), 7);
  halyard_stream_release(other);
}

STREAM_TEST(a_failed_wait_stops_the_stream_until_it_is_reported) {
  iree_hal_semaphore_t *gate = new_semaphore(), *done = new_semaphore();
  OK(halyard_stream_wait_semaphore(stream, gate, 1));
  step(stream, 1);
  OK(halyard_stream_signal_semaphore(stream, done, 1));
  iree_hal_semaphore_fail(gate, iree_make_status(IREE_STATUS_DATA_LOSS, "no input"));
  step(stream, 2);
  REFUSED(IREE_STATUS_DATA_LOSS, "no input", halyard_stream_synchronize(stream, PATIENTLY));
  REFUSED(IREE_STATUS_ABORTED, "no input", iree_hal_semaphore_wait(done, 1, PATIENTLY));
  step(stream, 3);
  EXPECT_EQ(read_word(stream, 0), 3);
}

STREAM_TEST(a_graph_runs_only_when_it_is_replayed_and_keeps_its_values) {
  halyard_graph_t *graph = NULL, *twice = NULL;
  step(stream, 1);
  OK(halyard_stream_begin_capture(stream));
  step(stream, 2);
  OK(halyard_stream_write(stream, data, 4, (uint32_t[]){9}, 4));
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "capturing", halyard_stream_flush(stream));
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "already", halyard_stream_begin_capture(stream));
  OK(halyard_stream_end_capture(stream, &graph));
  EXPECT_EQ(read_word(stream, 0), 1);
  EXPECT_EQ(read_word(stream, 1), 0);

  OK(halyard_stream_begin_capture(stream));
  for (int i = 0; i < 2; ++i) OK(halyard_stream_replay(stream, graph));
  OK(halyard_stream_end_capture(stream, &twice));
  OK(halyard_stream_replay(stream, graph));
  step(stream, 0);
  OK(halyard_stream_replay(stream, twice));
  halyard_graph_release(graph);
  halyard_graph_release(twice);
  EXPECT_EQ(read_word(stream, 0), 3 * (3 * 15 + 2) + 2);
  EXPECT_EQ(read_word(stream, 1), 9);
}

STREAM_TEST(a_released_stream_still_runs_its_work) {
  halyard_stream_t* other = NULL;
  OK(halyard_stream_create(device, &other));
  halyard_stream_retain(other);
  halyard_stream_release(other);
  step(other, 6);
  halyard_stream_release(other);
  EXPECT_EQ(word_at(data, 0), 6);
}

STREAM_TEST(a_refused_call_leaves_the_stream_as_it_was) {
  const iree_status_code_t bad = IREE_STATUS_INVALID_ARGUMENT;
  halyard_graph_t* graph = NULL;
  halyard_stream_t* elsewhere = NULL;
  uint32_t word = 1;
  step(stream, 8);
  REFUSED(bad, "stream", halyard_stream_flush(NULL));
  REFUSED(bad, "not a halyard_stream_t", halyard_stream_flush((halyard_stream_t*)kernel));
  REFUSED(bad, "multiples", halyard_stream_fill(stream, data, 2, 4, &word, 4));
  REFUSED(bad, "overlaps", halyard_stream_copy(stream, data, 0, data, 2, 4));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "4096", halyard_stream_write(stream, data, 4094, &word, 4));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "4096", halyard_stream_read(stream, data, 4094, &word, 4));
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "not capturing", halyard_stream_end_capture(stream, &graph));

  OK(halyard_stream_create(new_device(), &elsewhere));
  REFUSED(bad, "another device", halyard_stream_launch(elsewhere, kernel, 1, 1, 1));
  REFUSED(bad, "this device", halyard_stream_write(elsewhere, data, 0, &word, 4));
  OK(halyard_stream_begin_capture(elsewhere));
  OK(halyard_stream_end_capture(elsewhere, &graph));
  REFUSED(bad, "another device", halyard_stream_replay(stream, graph));
  halyard_graph_release(graph);
  halyard_stream_release(elsewhere);
  EXPECT_EQ(read_word(stream, 0), 8);
}
