// Calls of a model in a stream.

#include "fixture.h"

static iree_hal_buffer_t* buffer_of(halyard_value_t value) { return iree_hal_buffer_view_buffer(value.tensor); }

static void expect_in(halyard_stream_t* stream, halyard_value_t value, const float* expected, size_t size) {
  void* got = scratch(size);
  OK(halyard_stream_read(stream, buffer_of(value), 0, got, size));
  EXPECT_BYTES(got, expected, size);
}

MODEL_TEST(calls_follow_the_streams_writes_and_one_another) {
  halyard_model_t* model = toolbox();
  halyard_stream_t* stream = NULL;
  iree_hal_semaphore_t* gate = new_semaphore();
  halyard_value_t input = tensor(F32, SHAPE(1, 2), FLOATS(0, 0)), doubled, tripled;
  OK(halyard_stream_create(device, &stream));
  OK(halyard_stream_wait_semaphore(stream, gate, 1));
  OK(halyard_stream_write(stream, buffer_of(input), 0, FLOATS(1, 2)));
  OK(halyard_stream_call(stream, model, "scale", VALUES(input, REAL(2)), 1, &doubled));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "scale", halyard_stream_call(stream, model, "scale", VALUES(input), 1, &tripled));
  OK(halyard_stream_call(stream, model, "scale", VALUES(doubled, REAL(3)), 1, &tripled));
  OK(halyard_stream_copy(stream, buffer_of(tripled), 4, buffer_of(input), 0, 4));
  OK(iree_hal_semaphore_signal(gate, 1));
  expect_in(stream, tripled, FLOATS(6, 12));
  expect_in(stream, input, FLOATS(12, 2));
  halyard_stream_release(stream);
  release(input), release(doubled), release(tripled);
}

MODEL_TEST(a_captured_call_is_replayed_on_new_contents) {
  halyard_model_t* model = toolbox();
  halyard_stream_t* stream = NULL;
  halyard_graph_t* graph = NULL;
  halyard_value_t input = tensor(F32, SHAPE(1, 2), FLOATS(0, 0)), output;
  OK(halyard_stream_create(device, &stream));
  OK(halyard_stream_begin_capture(stream));
  OK(halyard_stream_call(stream, model, "scale", VALUES(input, REAL(2)), 1, &output));
  OK(halyard_stream_end_capture(stream, &graph));
  release_model(model);
  for (float x = 1; x < 4; ++x) {
    OK(halyard_stream_write(stream, buffer_of(input), 0, FLOATS(x, -x)));
    OK(halyard_stream_replay(stream, graph));
    expect_in(stream, output, FLOATS(2 * x, -2 * x));
  }
  halyard_graph_release(graph);
  halyard_stream_release(stream);
  release(input), release(output);
}

MODEL_TEST(a_call_that_a_replay_could_not_repeat_is_not_captured) {
  halyard_model_t* model = toolbox();
  halyard_stream_t* stream = NULL;
  halyard_value_t step = tensor(F32, SHAPE(4), FLOATS(9, 9, 9, 9)), outputs[2];
  halyard_value_t divisors = tensor(IREE_HAL_ELEMENT_TYPE_INT_32, SHAPE(2), (int32_t[]){1, 2}, 8);
  OK(halyard_stream_create(device, &stream));
  OK(halyard_stream_begin_capture(stream));
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "changes the model's state",
          halyard_stream_call(stream, model, "accumulate", 1, &step, 2, outputs));
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "reads a value",
          halyard_stream_call(stream, model, "divide", VALUES(INTEGER(8), divisors), 1, outputs));
  halyard_stream_release(stream);
  accumulate(model, 1, 1, 1);
  release(step), release(divisors);
}
