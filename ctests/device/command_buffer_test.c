// Reuse, binding tables, and what recorded work keeps alive.

#include "support/mirror.h"

#define SLOT iree_hal_make_indirect_buffer_ref
#define TABLE(...)                                                                                              \
  (&(iree_hal_buffer_binding_table_t){sizeof((iree_hal_buffer_binding_t[]){__VA_ARGS__}) /                      \
                                          sizeof(iree_hal_buffer_binding_t),                                    \
                                      (iree_hal_buffer_binding_t[]){__VA_ARGS__}})

DEVICE_TEST(an_empty_command_buffer_runs) {
  iree_hal_command_buffer_t* commands = begin();
  EXPECT(iree_hal_command_buffer_mode(commands) & ONE_SHOT);
  EXPECT_EQ(iree_hal_command_buffer_allowed_categories(commands), IREE_HAL_COMMAND_CATEGORY_ANY);
  finish(commands);
}

DEVICE_TEST(debug_groups_and_discards_leave_other_work_alone) {
  mirror_t memory = new_mirror(1, 64);
  iree_hal_command_buffer_t* commands = begin();
  iree_hal_command_buffer_begin_debug_group(commands, IREE_SV("group"), iree_hal_label_color_unspecified(), NULL);
  OK(iree_hal_command_buffer_discard_buffer(commands, whole(new_buffer(NULL, 64))));
  mirror_fill(commands, memory, 4, 8, 7, 4);
  iree_hal_command_buffer_end_debug_group(commands);
  finish(commands);
  EXPECT_MIRRORED(memory);
}

STEP_TEST(inline_and_unvalidated_modes_give_the_same_results) {
  const iree_hal_command_buffer_mode_t modes[] = {ONE_SHOT | IREE_HAL_COMMAND_BUFFER_MODE_ALLOW_INLINE_EXECUTION,
                                                  ONE_SHOT | IREE_HAL_COMMAND_BUFFER_MODE_UNVALIDATED};
  mirror_t memory = new_mirror(2, 768);
  for (size_t i = 0; i < COUNT_OF(modes); ++i) {
    iree_hal_command_buffer_t* commands = begin_with(modes[i], 0);
    mirror_step(commands, step, memory, 0, 512, 512, 256, 3);
    finish(commands);
    EXPECT_MIRRORED(memory);
  }
}

// The odd update and the binding at offset 4 need memory of the driver's own, which must last too.
STEP_TEST(a_reusable_command_buffer_replays_on_new_data) {
  iree_hal_buffer_t *buffer = new_buffer(NULL, 512), *input = new_buffer(NULL, 4);
  iree_hal_command_buffer_t* commands = begin_with(REUSABLE, 0);
  OK(iree_hal_command_buffer_update_buffer(commands, "abc", 0, range(buffer, 257, 3)));
  OK(record_step(commands, step, range(buffer, 4, 4), whole(input), range(buffer, 4, 4), 7));
  OK(iree_hal_command_buffer_end(commands));
  uint32_t expected = 0;
  for (uint32_t round = 0; round < 20; ++round) {
    upload(input, 0, &round, 4);
    upload(buffer, 256, "....", 4);
    OK(execute(commands, NULL));
    expected = step_of(expected, round, 7);
    EXPECT_EQ(word_at(buffer, 1), expected);
    EXPECT_BYTES(download(buffer, 256, 4), ".abc", 4);
    expect_step_works(step);
  }
}

STEP_TEST(a_reusable_command_buffer_may_be_queued_many_times_at_once) {
  enum { COUNT = 100 };
  iree_hal_buffer_ref_t word = whole(new_buffer(NULL, 4)), zero = whole(new_buffer(NULL, 4));
  iree_hal_command_buffer_t* commands = begin_with(REUSABLE, 0);
  OK(record_step(commands, step, word, zero, word, 1));
  OK(iree_hal_command_buffer_end(commands));
  iree_hal_semaphore_t* timeline = new_semaphore();
  uint32_t expected = 0;
  for (uint64_t i = 0; i < COUNT; ++i) {
    OK(submit(AT(timeline, i), commands, AT(timeline, i + 1)));
    expected = step_of(expected, 0, 1);
  }
  release_now(commands);
  REACHES(timeline, COUNT);
  EXPECT_EQ(word_at(word.buffer, 0), expected);
}

STEP_TEST(each_submission_resolves_slots_with_its_own_table) {
  enum { COUNT = 8, SIZE = 1024 };
  mirror_t input = new_mirror(3, SIZE), direct = new_mirror(4, 256), outputs[COUNT];
  iree_hal_command_buffer_t* commands = begin_with(REUSABLE, 3);
  OK(record_step(commands, step, SLOT(0, 0, 256), whole(direct.buffer), SLOT(2, 0, 256), 5));
  OK(iree_hal_command_buffer_fill_buffer(commands, SLOT(2, 513, 6), "\x77", 1));
  OK(iree_hal_command_buffer_update_buffer(commands, "hello", 0, SLOT(2, 601, 5)));
  OK(iree_hal_command_buffer_copy_buffer(commands, SLOT(0, 3, 21), SLOT(2, 702, 21)));
  OK(iree_hal_command_buffer_end(commands));

  // All wait at once, after their tables have gone.
  iree_hal_semaphore_t *gate = new_semaphore(), *done[COUNT];
  for (size_t i = 0; i < COUNT; ++i) {
    outputs[i] = new_mirror(10 + i, SIZE);
    done[i] = new_semaphore();
    size_t from = 64 * i, to = 4 * i;
    iree_hal_buffer_binding_t bindings[] = {{input.buffer, from, 256}, {0}, {outputs[i].buffer, to, IREE_WHOLE_BUFFER}};
    OK(iree_hal_device_queue_execute(device, ANY_QUEUE, AT(gate, 1), AT(done[i], 1), 1, &commands,
                                     &(iree_hal_buffer_binding_table_t){3, bindings}));
    memset(bindings, 0xFF, sizeof bindings);

    uint8_t* model = outputs[i].model + to;
    for (size_t w = 0; w < 64; ++w) {
      ((uint32_t*)model)[w] = step_of(((uint32_t*)(input.model + from))[w], ((uint32_t*)direct.model)[w], 5);
    }
    memset(model + 513, 0x77, 6);
    memcpy(model + 601, "hello", 5);
    memcpy(model + 702, input.model + from + 3, 21);
  }
  release_now(input.buffer);
  OK(iree_hal_semaphore_signal(gate, 1));
  for (size_t i = 0; i < COUNT; ++i) {
    REACHES(done[i], 1);
    EXPECT_MIRRORED(outputs[i]);
  }
}

DEVICE_TEST(a_table_that_does_not_serve_the_commands_is_refused) {
  iree_hal_buffer_t* buffer = new_buffer(NULL, 64);
  iree_hal_command_buffer_t* commands = begin_with(REUSABLE, 2);
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", fill_words(commands, SLOT(2, 0, 4), 1));
  OK(fill_words(commands, SLOT(1, 16, 16), 9));
  OK(iree_hal_command_buffer_end(commands));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", execute(commands, NULL));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", execute(commands, TABLE({buffer, 0, 64})));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", execute(commands, TABLE({buffer, 0, 64}, {0})));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", execute(commands, TABLE({0}, {buffer, 0, 28})));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", execute(commands, TABLE({0}, {buffer, 48, 32})));
  EXPECT_BYTES(download(buffer, 0, 64), scratch(64), 64);
  OK(execute(commands, TABLE({0}, {buffer, 32, 32})));
  EXPECT_EQ(word_at(buffer, 12), 9);
}

STEP_TEST(recorded_work_keeps_its_objects_alive) {
  enum { SIZE = 4096 };
  mirror_t input = new_mirror(5, SIZE);
  iree_hal_buffer_t *part = new_subspan(input.buffer, 256, 256), *between = new_buffer(NULL, SIZE);
  iree_hal_buffer_t* output = new_buffer(NULL, 256);
  iree_hal_semaphore_t *gate = new_semaphore(), *passed = new_semaphore(), *done = new_semaphore();
  iree_hal_command_buffer_t* commands = begin();
  OK(record_step(commands, step, whole(part), range(input.buffer, 0, 256), range(between, 0, 256), 6));
  barrier(commands);
  OK(iree_hal_command_buffer_copy_buffer(commands, range(between, 0, 256), whole(output)));
  void* recorded[] = {part, input.buffer, between, step.executable, step.layout};
  for (size_t i = 0; i < COUNT_OF(recorded); ++i) release_now(recorded[i]);
  OK(iree_hal_command_buffer_end(commands));
  OK(submit(AT(gate, 1), commands, AT(passed, 1)));
  OK(submit(AT(passed, 1), NULL, AT(done, 1)));
  release_now(commands);
  release_now(passed);

  // These would be given the same memory, had it been freed.
  OK(iree_hal_device_trim(device));
  mirror_t later[] = {new_mirror(6, SIZE), new_mirror(7, SIZE)};
  OK(iree_hal_semaphore_signal(gate, 1));
  REACHES(done, 1);
  const uint32_t *words = (uint32_t*)input.model, *results = download(output, 0, 256);
  for (int i = 0; i < 64; ++i) EXPECT_EQ(results[i], step_of(words[64 + i], words[i], 6));
  EXPECT_MIRRORED(later[0]);
  EXPECT_MIRRORED(later[1]);
}

STEP_TEST(a_command_buffer_that_is_never_submitted_does_nothing) {
  iree_hal_buffer_ref_t word = whole(new_buffer(NULL, 4));
  for (int ended = 0; ended < 2; ++ended) {
    iree_hal_command_buffer_t* commands = begin();
    for (int i = 0; i < 500; ++i) {
      OK(record_step(commands, step, word, word, word, 1));
      barrier(commands);
    }
    if (ended) OK(iree_hal_command_buffer_end(commands));
    release_now(commands);
  }
  finish(begin());
  EXPECT_EQ(word_at(word.buffer, 0), 0);
}
