// Memory levels off under work that is never waited for, and under calls of a model.
#include <malloc.h>

#include "model/fixture.h"
#include "support/kernels.h"

enum { ROUNDS = 50000, WARM_UP = 5000 };

// Lavapipe's device memory is on the C heap too.
static size_t heap_in_use(void) {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

DEVICE_TEST(fifty_thousand_rounds_level_off_in_memory) {
  const kernel_t step = spirv_step();
  iree_hal_buffer_t* total = new_buffer(scratch(256), 256);
  iree_hal_semaphore_t* timeline = new_semaphore();
  size_t early_peak = 0, late_peak = 0;
  for (uint32_t round = 0; round < ROUNDS; ++round) {
    uint32_t words[1024];
    for (size_t i = 0; i < 64; ++i) words[i] = round;
    iree_hal_buffer_t* input = NULL;
    iree_hal_command_buffer_t* commands = NULL;
    OK(halyard_buffer_create(device, words, sizeof words, &input));
    OK(iree_hal_command_buffer_create(device, ONE_SHOT, IREE_HAL_COMMAND_CATEGORY_ANY, ANY_QUEUE, 0, &commands));
    OK(iree_hal_command_buffer_begin(commands));
    OK(record_step(commands, step, range(input, 0, 256), range(total, 0, 256), range(total, 0, 256), 1));
    OK(iree_hal_command_buffer_end(commands));
    OK(submit(AT(timeline, round), commands, AT(timeline, round + 1)));
    iree_hal_command_buffer_release(commands);
    iree_hal_buffer_release(input);
    size_t* peak = round < WARM_UP ? &early_peak : &late_peak;
    if (round % 100 == 0 && heap_in_use() > *peak) *peak = heap_in_use();
  }
  REACHES(timeline, ROUNDS);
  EXPECT_EQ(word_at(total, 63), (uint32_t)(3ull * ROUNDS * (ROUNDS - 1) / 2 + ROUNDS));
  printf("heap: %zu KiB at most in the first %d rounds, %zu KiB after\n", early_peak >> 10, WARM_UP, late_peak >> 10);
  // Keeping each round's input alone would take 180 MiB.
  EXPECT(late_peak < early_peak + (16 << 20));
}

MODEL_TEST(ten_thousand_calls_of_a_model_level_off_in_memory) {
  enum { CALLS = 10000, EARLY = 1000 };
  halyard_model_t* model = toolbox();
  halyard_value_t one = tensor(F32, SHAPE(4), FLOATS(1, 2, 3, 4)), outputs[2];
  size_t early = 0;
  for (int i = 1; i <= CALLS; ++i) {
    OK(halyard_model_queue_call(model, "accumulate", 1, &one, 2, outputs, NULL, NULL, PATIENTLY));
    release(outputs[0]);
    // These shapes are dynamic, so the call records its commands and allocates its result afresh.
    release(call(model, "scale", VALUES(tensor(F32, SHAPE(1 + i % 2, 2), (float[4]){0}, 8 + i % 2 * 8), REAL(2))));
    if (i == EARLY) early = heap_in_use();
  }
  const size_t late = heap_in_use();
  printf("heap: %zu KiB after %d calls, %zu KiB after %d\n", early >> 10, EARLY, late >> 10, CALLS);
  // Keeping 64 bytes from each call would take more.
  EXPECT(late < early + (512 << 10));
  release(one);
  accumulate(model, 0, CALLS, CALLS + 1);
}
