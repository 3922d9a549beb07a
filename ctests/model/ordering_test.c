// Calls that are queued behind fences, and instances on several threads.

#include "fixture.h"

static iree_hal_fence_t* new_fence(void) {
  iree_hal_fence_t* fence = NULL;
  OK(iree_hal_fence_create_at(new_semaphore(), 1, host_allocator, &fence));
  return fence;
}

// Queues `accumulate`, and gives the total that it will have.
static halyard_value_t queue_accumulate(halyard_model_t* model, halyard_value_t input, iree_hal_fence_t* wait,
                                        iree_hal_fence_t* signal) {
  halyard_value_t outputs[2];
  OK(halyard_model_queue_call(model, "accumulate", 1, &input, 2, outputs, wait, signal, PATIENTLY));
  return outputs[0];
}

MODEL_TEST(a_queued_call_reads_its_argument_only_after_its_fence) {
  halyard_model_t* model = toolbox();
  iree_hal_fence_t *start = new_fence(), *done = new_fence();
  halyard_value_t input = tensor(F32, SHAPE(4), FLOATS(0, 0, 0, 0));
  release(queue_accumulate(model, input, start, NULL));
  halyard_value_t total = queue_accumulate(model, input, NULL, done);
  REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "", iree_hal_fence_wait(done, BRIEFLY));

  upload(iree_hal_buffer_view_buffer(input.tensor), 0, FLOATS(1, 2, 3, 4));
  release(input);
  release_model(model);
  OK(iree_hal_fence_signal(start));
  OK(iree_hal_fence_wait(done, PATIENTLY));
  expect_tensor(total, FLOATS(2, 4, 6, 8));
  iree_hal_fence_release(start);
  iree_hal_fence_release(done);
}

MODEL_TEST(one_models_fence_starts_anothers_call) {
  halyard_model_t* trend = load_model("../examples/model/model.vmfb", NULL);
  halyard_model_t* twin = clone_of(trend);
  iree_hal_fence_t* fences[3] = {new_fence(), new_fence(), new_fence()};
  halyard_value_t input = tensor(F32, SHAPE(1, 4), FLOATS(1, 2, 3, 4)), scores[2];
  OK(halyard_model_queue_call(trend, NULL, 1, &input, 1, &scores[0], fences[0], fences[1], PATIENTLY));
  OK(halyard_model_queue_call(twin, NULL, 1, &input, 1, &scores[1], fences[1], fences[2], PATIENTLY));
  REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "", iree_hal_fence_wait(fences[2], BRIEFLY));
  OK(iree_hal_fence_signal(fences[0]));
  OK(iree_hal_fence_wait(fences[2], PATIENTLY));
  for (int i = 0; i < 2; ++i) {
    float got[3];
    OK(halyard_tensor_read(device, scores[i].tensor, got, sizeof got));
    // The softmax of 4, 0 and 1.
    EXPECT(got[0] > 0.9362f && got[0] < 0.9363f);
    release(scores[i]);
  }
  release(input);
  for (int i = 0; i < 3; ++i) iree_hal_fence_release(fences[i]);
}

MODEL_TEST(a_failed_fence_fails_the_call_and_the_state_goes_back) {
  halyard_model_t* model = toolbox();
  accumulate(model, 1, 1, 1);
  iree_hal_fence_t *start = new_fence(), *done = new_fence();
  halyard_value_t input = tensor(F32, SHAPE(4), FLOATS(9, 9, 9, 9));
  release(queue_accumulate(model, input, start, done));
  release(input);
  iree_hal_fence_fail(start, iree_make_status(IREE_STATUS_CANCELLED, "the camera stopped"));
  REFUSED(IREE_STATUS_ABORTED, "the camera stopped", iree_hal_fence_wait(done, PATIENTLY));
  accumulate(model, 1, 2, 2);
  iree_hal_fence_release(start);
  iree_hal_fence_release(done);
}

MODEL_TEST(a_queued_call_that_needs_a_value_waits_only_until_its_deadline) {
  halyard_model_t* model = toolbox();
  iree_hal_fence_t* never = new_fence();
  halyard_value_t divisors = tensor(IREE_HAL_ELEMENT_TYPE_INT_32, SHAPE(2), (int32_t[]){1, 2}, 8), result;
  REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "divide",
          halyard_model_queue_call(model, "divide", VALUES(INTEGER(8), divisors), 1, &result, never, NULL, BRIEFLY));
  EXPECT_EQ(call(model, "divide", VALUES(INTEGER(8), divisors)).integer, 4);
  iree_hal_fence_release(never);
}

MODEL_TEST(a_clone_starts_with_the_state_and_then_has_its_own) {
  halyard_model_t* model = toolbox();
  accumulate(model, 1, 1, 1);
  halyard_model_t* clone = clone_of(model);
  accumulate(model, 10, 11, 2);
  accumulate(model, 10, 21, 3);
  release_model(model);
  accumulate(clone, 2, 3, 2);
}

static void* accumulate_often(void* model) {
  for (int i = 1; i <= 50; ++i) accumulate(model, 2, 2.0f * (float)i, i);
  return NULL;
}

MODEL_TEST(each_thread_runs_its_own_instance) {
  halyard_model_t* model = toolbox();
  pthread_t threads[4];
  for (size_t i = 0; i < COUNT_OF(threads); ++i) threads[i] = spawn(accumulate_often, clone_of(model));
  for (size_t i = 0; i < COUNT_OF(threads); ++i) pthread_join(threads[i], NULL);
  accumulate(model, 1, 1, 1);
}

static void* accumulate_unchecked(void* model) {
  halyard_value_t input = tensor(F32, SHAPE(4), FLOATS(1, 2, 3, 4));
  for (int i = 0; i < 25; ++i) release(queue_accumulate(model, input, NULL, NULL));
  release(input);
  return NULL;
}

MODEL_TEST(threads_that_share_an_instance_take_turns) {
  halyard_model_t* model = toolbox();
  pthread_t threads[4];
  for (size_t i = 0; i < COUNT_OF(threads); ++i) threads[i] = spawn(accumulate_unchecked, model);
  for (size_t i = 0; i < COUNT_OF(threads); ++i) pthread_join(threads[i], NULL);
  accumulate(model, 1, 101, 101);
}
