// Eight threads on one device.

#include "support/mirror.h"

enum { THREADS = 8, ROUNDS = 40 };

static kernel_t shared_step;

static void on_each_thread(void* (*body)(void*)) {
  pthread_t threads[THREADS];
  for (uintptr_t i = 0; i < THREADS; ++i) threads[i] = spawn(body, (void*)i);
  for (int i = 0; i < THREADS; ++i) pthread_join(threads[i], NULL);
}

static void* work_alone(void* index) {
  uint64_t seed = (uintptr_t)index;
  for (int round = 0; round < ROUNDS; ++round) {
    mirror_t memory = new_mirror(random_word(&seed), 3 * 4096);
    iree_hal_command_buffer_t* commands = begin();
    mirror_fill(commands, memory, random_below(&seed, 2000), random_below(&seed, 2000), random_word(&seed), 1);
    barrier(commands);
    mirror_step(commands, shared_step, memory, 0, 4096, 8192, 4096, random_word(&seed));
    barrier(commands);
    mirror_copy(commands, memory, 8192 + random_below(&seed, 99), memory, random_below(&seed, 99), 3000);
    finish(commands);
    EXPECT_MIRRORED(memory);
    release_now(memory.buffer);
  }
  return NULL;
}

STEP_TEST(threads_that_record_submit_and_wait_get_right_results) {
  shared_step = step;
  on_each_thread(work_alone);
}

static void* load_and_run(void* index) {
  for (uintptr_t round = 0; round < 3; ++round) {
    expect_step_works(((uintptr_t)index + round) % 2 ? spirv_step() : wgsl_step());
  }
  return NULL;
}

DEVICE_TEST(threads_load_executables_at_once) { on_each_thread(load_and_run); }

static iree_hal_semaphore_t* timeline;
static iree_hal_buffer_ref_t state;

// Thread i submits turns i, i + 8 and so on without waiting, so most waits come before their signals.
static void* take_turns(void* index) {
  for (uint32_t turn = (uint32_t)(uintptr_t)index; turn < THREADS * ROUNDS; turn += THREADS) {
    iree_hal_command_buffer_t* commands = begin();
    OK(record_step(commands, shared_step, state, range(state.buffer, 256, 4), state, turn));
    OK(iree_hal_command_buffer_end(commands));
    OK(submit(AT(timeline, turn), commands, AT(timeline, turn + 1)));
    release_now(commands);
  }
  REACHES(timeline, THREADS * ROUNDS);
  return NULL;
}

STEP_TEST(one_timeline_orders_the_submissions_of_all_threads) {
  shared_step = step;
  timeline = new_semaphore();
  state = range(new_buffer(NULL, 260), 0, 4);
  on_each_thread(take_turns);
  uint32_t expected = 0;
  for (uint32_t turn = 0; turn < THREADS * ROUNDS; ++turn) expected = step_of(expected, 0, turn);
  EXPECT_EQ(word_at(state.buffer, 0), expected);
}

static iree_hal_command_buffer_t* shared_commands;

static void* replay(void* index) {
  uint32_t expected = (uint32_t)(uintptr_t)index;
  iree_hal_buffer_binding_t own = {new_buffer(&expected, 4), 0, 4};
  for (int round = 0; round < ROUNDS; ++round) {
    OK(execute(shared_commands, &(iree_hal_buffer_binding_table_t){1, &own}));
    expected = step_of(expected, 5, 1);
  }
  EXPECT_EQ(word_at(own.buffer, 0), expected);
  return NULL;
}

STEP_TEST(threads_replay_one_command_buffer_with_their_own_tables) {
  iree_hal_buffer_ref_t slot = iree_hal_make_indirect_buffer_ref(0, 0, 4);
  shared_commands = begin_with(REUSABLE, 1);
  OK(record_step(shared_commands, step, slot, whole(new_buffer((uint32_t[]){5}, 4)), slot, 1));
  OK(iree_hal_command_buffer_end(shared_commands));
  on_each_thread(replay);
}
