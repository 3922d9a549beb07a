// Chains in which each command depends on those before it. A missing barrier gives wrong bytes on a
// real GPU, and a hazard report from the validation layer on any device.

#include "support/mirror.h"

enum { FILL, COPY, UPDATE, SPIRV, WGSL, KINDS };
enum { REGIONS = 3, REGION = 1 << 16 };

typedef struct {
  mirror_t memory;
  kernel_t steps[2];
  const uint8_t* noise;
  uint64_t seed;
} chain_t;

static chain_t new_chain(uint64_t seed) {
  return (chain_t){new_mirror(seed, REGIONS * REGION), {spirv_step(), wgsl_step()}, random_bytes(~seed, REGION), seed};
}

// Writes most of region `to`, from region `from` if this kind of command reads.
static void add_link(chain_t* chain, iree_hal_command_buffer_t* commands, int kind, size_t from, size_t to) {
  uint64_t* seed = &chain->seed;
  size_t grain = (size_t[]){1, 4, 256}[random_below(seed, 3)];
  if (kind >= SPIRV && grain < 4) grain = 256;
  size_t source = from * REGION + grain * random_below(seed, 4), target = to * REGION + grain * random_below(seed, 4);
  size_t length = REGION - 1024 - grain * random_below(seed, 64);
  switch (kind) {
    case FILL: mirror_fill(commands, chain->memory, target, length, random_word(seed), grain < 4 ? 1 : 4); break;
    case COPY: mirror_copy(commands, chain->memory, source, chain->memory, target, length); break;
    case UPDATE: mirror_update(commands, chain->noise, random_below(seed, 999), chain->memory, target, length); break;
    default:
      mirror_step(commands, chain->steps[kind - SPIRV], chain->memory, source, target, target, length,
                  random_word(seed));
  }
}

// Mostly commands that read, so that an early error is carried to the end rather than overwritten.
static void add_random_link(chain_t* chain, iree_hal_command_buffer_t* commands) {
  size_t from = random_below(&chain->seed, REGIONS), to = (from + 1 + random_below(&chain->seed, 2)) % REGIONS;
  uint32_t roll = random_below(&chain->seed, 3 * KINDS);
  add_link(chain, commands, roll < KINDS ? (int)roll : SPIRV + (int)(roll % 2), from, to);
}

DEVICE_TEST(a_barrier_orders_every_pair_of_command_kinds) {
  chain_t chain = new_chain(1);
  // The second command's regions, after one from 0 to 1: read after write, write after read, write after write.
  const size_t hazards[][2] = {{1, 2}, {2, 0}, {2, 1}};
  for (int first = 0; first < KINDS; ++first) {
    for (int second = 0; second < KINDS; ++second) {
      for (size_t h = 0; h < COUNT_OF(hazards); ++h) {
        iree_hal_command_buffer_t* commands = begin();
        add_link(&chain, commands, first, 0, 1);
        barrier(commands);
        add_link(&chain, commands, second, hazards[h][0], hazards[h][1]);
        finish(commands);
        EXPECT_MIRRORED(chain.memory);
      }
    }
  }
}

DEVICE_TEST(a_barrier_still_holds_after_unrelated_commands) {
  chain_t chain = new_chain(2), unrelated = new_chain(3);
  for (int kinds = 0; kinds < KINDS * KINDS * KINDS; ++kinds) {
    iree_hal_command_buffer_t* commands = begin();
    add_link(&chain, commands, kinds % KINDS, 0, 1);
    barrier(commands);
    add_link(&unrelated, commands, kinds / KINDS % KINDS, 0, 1);
    if (kinds % 2) barrier(commands);
    add_link(&chain, commands, kinds / KINDS / KINDS, 1, 0);
    finish(commands);
    EXPECT_MIRRORED(chain.memory);
  }
  EXPECT_MIRRORED(unrelated.memory);
}

// Long enough to be submitted in several pieces.
TRANSFER_TEST(a_long_mixed_chain_matches_the_model) {
  chain_t chain = new_chain(4);
  for (int round = 0; round < 3; ++round) {
    iree_hal_command_buffer_t* commands = begin();
    for (int i = 0; i < 400; ++i) {
      add_random_link(&chain, commands);
      barrier(commands);
    }
    finish(commands);
    EXPECT_MIRRORED(chain.memory);
  }
}

static iree_hal_command_buffer_t* recorded_link(chain_t* chain) {
  iree_hal_command_buffer_t* commands = begin();
  add_random_link(chain, commands);
  OK(iree_hal_command_buffer_end(commands));
  return commands;
}

DEVICE_TEST(semaphores_order_submissions_that_have_no_barriers) {
  chain_t chain = new_chain(5);
  iree_hal_semaphore_t* timeline = new_semaphore();
  for (uint64_t i = 0; i < 200; ++i) OK(submit(AT(timeline, i), recorded_link(&chain), AT(timeline, i + 1)));
  REACHES(timeline, 200);
  EXPECT_MIRRORED(chain.memory);
}

DEVICE_TEST(semaphores_order_submissions_made_in_reverse) {
  enum { COUNT = 60 };
  chain_t chain = new_chain(6);
  iree_hal_semaphore_t* timeline = new_semaphore();
  iree_hal_command_buffer_t* links[COUNT];
  for (int i = 0; i < COUNT; ++i) links[i] = recorded_link(&chain);
  for (uint64_t i = COUNT; i-- > 0;) OK(submit(AT(timeline, i), links[i], AT(timeline, i + 1)));
  REACHES(timeline, COUNT);
  EXPECT_MIRRORED(chain.memory);
}

DEVICE_TEST(a_barrier_reaches_into_the_next_command_buffer_of_a_submission) {
  enum { COUNT = 40 };
  chain_t chain = new_chain(7);
  iree_hal_command_buffer_t* links[COUNT];
  for (int i = 0; i < COUNT; ++i) {
    links[i] = begin();
    add_random_link(&chain, links[i]);
    barrier(links[i]);
    OK(iree_hal_command_buffer_end(links[i]));
  }
  iree_hal_semaphore_t* done = new_semaphore();
  OK(iree_hal_device_queue_execute(device, ANY_QUEUE, NOTHING, AT(done, 1), COUNT, links, NULL));
  REACHES(done, 1);
  EXPECT_MIRRORED(chain.memory);
}

DEVICE_TEST(events_order_commands_within_and_between_command_buffers) {
  const iree_hal_execution_stage_t work = IREE_HAL_EXECUTION_STAGE_DISPATCH | IREE_HAL_EXECUTION_STAGE_TRANSFER;
  chain_t chain = new_chain(8);
  iree_hal_event_t* event = NULL;
  OK(iree_hal_event_create(device, &event));
  const iree_hal_event_t* events[] = {OWN(event)};
  iree_hal_command_buffer_t* halves[] = {begin(), begin()};
  for (int i = 0; i < 20; ++i) {
    add_random_link(&chain, halves[i / 10]);
    OK(iree_hal_command_buffer_signal_event(halves[i / 10], event, work));
    iree_hal_command_buffer_t* next = halves[i >= 9];
    OK(iree_hal_command_buffer_wait_events(next, 1, events, work, work, 0, NULL, 0, NULL));
    OK(iree_hal_command_buffer_reset_event(next, event, work));
  }
  for (int i = 0; i < 2; ++i) OK(iree_hal_command_buffer_end(halves[i]));
  iree_hal_semaphore_t* done = new_semaphore();
  OK(iree_hal_device_queue_execute(device, ANY_QUEUE, NOTHING, AT(done, 1), 2, halves, NULL));
  REACHES(done, 1);
  EXPECT_MIRRORED(chain.memory);
}
