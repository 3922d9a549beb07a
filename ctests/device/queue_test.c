// The queue never blocks its caller, runs work when its waits are met, and passes failure on.

#include "support/device.h"

static iree_hal_command_buffer_t* setting(iree_hal_buffer_t* buffer, uint32_t word) {
  iree_hal_command_buffer_t* commands = begin();
  OK(fill_words(commands, whole(buffer), word));
  OK(iree_hal_command_buffer_end(commands));
  return commands;
}

static iree_status_t cause(void) { return iree_make_status(IREE_STATUS_DATA_LOSS, "the cause"); }
#define FAILS(semaphore, value, part) \
  REFUSED(IREE_STATUS_ABORTED, (part), iree_hal_semaphore_wait((semaphore), (value), PATIENTLY))

DEVICE_TEST(a_submission_without_commands_signals) {
  iree_hal_semaphore_t *a = new_semaphore(), *b = new_semaphore();
  OK(submit(NOTHING, NULL, NOTHING));
  OK(submit(NOTHING, NULL, BOTH(a, 3, b, 4)));
  OK(iree_hal_device_queue_barrier(device, ANY_QUEUE, BOTH(a, 1, b, 4), AT(a, 7)));
  OK(iree_hal_device_queue_flush(device, ANY_QUEUE));
  REACHES(a, 7);
  EXPECT_EQ(value_of(a), 7);
  EXPECT_EQ(value_of(b), 4);
}

DEVICE_TEST(work_runs_only_once_all_its_waits_are_met) {
  iree_hal_buffer_t* word = new_buffer(NULL, 4);
  iree_hal_semaphore_t *by_host = new_semaphore(), *by_device = new_semaphore(), *done = new_semaphore();
  OK(submit(BOTH(by_host, 2, by_device, 1), setting(word, 1), AT(done, 1)));
  OK(submit(NOTHING, setting(new_buffer(NULL, 4), 1), AT(by_device, 1)));
  REACHES(by_device, 1);
  OK(iree_hal_semaphore_signal(by_host, 1));
  STAYS_BELOW(done, 1);
  EXPECT_EQ(word_at(word, 0), 0);
  OK(iree_hal_semaphore_signal(by_host, 10));
  REACHES(done, 1);
  EXPECT_EQ(word_at(word, 0), 1);
}

DEVICE_TEST(waiters_on_one_semaphore_go_as_their_values_are_passed) {
  const uint64_t values[] = {3, 1, 2, 2};
  iree_hal_semaphore_t *gate = new_semaphore(), *done[4];
  iree_hal_buffer_t* words[4];
  for (int i = 0; i < 4; ++i) {
    done[i] = new_semaphore();
    words[i] = new_buffer(NULL, 4);
    OK(submit(AT(gate, values[i]), setting(words[i], 1), AT(done[i], 1)));
  }
  for (uint64_t value = 1; value <= 3; ++value) {
    // From the host and from the device in turn.
    OK(value % 2 ? iree_hal_semaphore_signal(gate, value) : submit(NOTHING, NULL, AT(gate, value)));
    for (int i = 0; i < 4; ++i) {
      if (values[i] <= value) REACHES(done[i], 1);
      if (values[i] > value) STAYS_BELOW(done[i], 1);
      EXPECT_EQ(word_at(words[i], 0), values[i] <= value);
    }
  }
}

DEVICE_TEST(the_host_waits_for_any_or_all_of_device_and_host_signals) {
  iree_hal_semaphore_t *by_host = new_semaphore(), *by_device = new_semaphore();
  iree_hal_semaphore_list_t both = BOTH(by_host, 1, by_device, 1);
  OK(submit(NOTHING, setting(new_buffer(NULL, 1 << 22), 1), AT(by_device, 1)));
  OK(iree_hal_device_wait_semaphores(device, IREE_HAL_WAIT_MODE_ANY, both, PATIENTLY));
  EXPECT_EQ(value_of(by_device), 1);
  REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "",
          iree_hal_device_wait_semaphores(device, IREE_HAL_WAIT_MODE_ALL, both, BRIEFLY));
  OK(iree_hal_semaphore_signal(by_host, 1));
  OK(iree_hal_device_wait_semaphores(device, IREE_HAL_WAIT_MODE_ALL, both, PATIENTLY));
}

DEVICE_TEST(queries_alone_see_work_finish) {
  iree_hal_buffer_t* buffer = new_buffer(NULL, 1 << 20);
  iree_hal_semaphore_t* timeline = new_semaphore();
  for (uint64_t i = 3; i-- > 0;) OK(submit(AT(timeline, i), setting(buffer, (uint32_t)i), AT(timeline, i + 1)));
  EVENTUALLY(value_of(timeline) == 3);
  EXPECT_EQ(word_at(buffer, 1000), 2);
}

DEVICE_TEST(a_failure_travels_down_a_chain_and_its_work_never_runs) {
  iree_hal_buffer_t* word = new_buffer(NULL, 4);
  iree_hal_semaphore_t *links[5], *never = new_semaphore(), *branch = new_semaphore(), *late = new_semaphore();
  for (int i = 0; i < 5; ++i) links[i] = new_semaphore();
  for (int i = 3; i >= 0; --i) OK(submit(AT(links[i], 1), setting(word, 1), AT(links[i + 1], 1)));
  OK(submit(BOTH(never, 1, links[2], 1), setting(word, 1), AT(branch, 1)));
  iree_hal_semaphore_fail(links[0], cause());
  for (int i = 4; i >= 0; --i) FAILS(links[i], 1, "the cause");
  FAILS(branch, 1, "the cause");

  OK(submit(AT(links[4], 1), setting(word, 1), AT(late, 1)));
  FAILS(late, 1, "the cause");
  EXPECT_EQ(word_at(word, 0), 0);
  EXPECT_EQ(value_of(never), 0);
  OK(execute(setting(word, 2), NULL));
  EXPECT_EQ(word_at(word, 0), 2);
}

DEVICE_TEST(a_very_long_chain_resolves_without_exhausting_the_stack) {
  enum { LENGTH = 50000 };
  for (int failing = 0; failing < 2; ++failing) {
    iree_hal_semaphore_t *first = new_semaphore(), *last = first;
    for (int i = 0; i < LENGTH; ++i) {
      iree_hal_semaphore_t* next = new_semaphore();
      OK(submit(AT(last, 1), NULL, AT(next, 1)));
      last = next;
    }
    if (failing) {
      iree_hal_semaphore_fail(first, cause());
      FAILS(last, 1, "the cause");
    } else {
      OK(iree_hal_semaphore_signal(first, 1));
      REACHES(last, 1);
    }
  }
}

DEVICE_TEST(two_devices_wait_on_each_others_semaphores) {
  enum { TURNS = 20 };
  iree_hal_device_t* devices[] = {device, new_device()};
  iree_hal_semaphore_t* timelines[2];
  iree_hal_buffer_t* words[2];
  for (int d = 0; d < 2; ++d) {
    device = devices[d];
    timelines[d] = new_semaphore();
    words[d] = new_buffer(NULL, 4);
  }
  // Each device waits on its own semaphore and signals the other's.
  for (uint32_t turn = TURNS; turn > 0; --turn) {
    int d = turn % 2;
    device = devices[d];
    OK(submit(AT(timelines[d], turn), setting(words[d], turn), AT(timelines[1 - d], turn + 1)));
  }
  STAYS_BELOW(timelines[0], 2);
  OK(iree_hal_semaphore_signal(timelines[1], 1));
  OK(iree_hal_device_wait_semaphores(devices[0], IREE_HAL_WAIT_MODE_ALL,
                                     BOTH(timelines[0], TURNS, timelines[1], TURNS + 1), PATIENTLY));
  for (int d = 0; d < 2; ++d) {
    device = devices[d];
    EXPECT_EQ(word_at(words[d], 0), TURNS - d);
  }

  iree_hal_semaphore_t* after = new_semaphore();
  OK(submit(AT(timelines[0], 99), NULL, AT(after, 1)));
  iree_hal_semaphore_fail(timelines[0], cause());
  FAILS(after, 1, "the cause");
}

DEVICE_TEST(finished_work_is_reclaimed_with_no_call_from_the_host) {
  iree_hal_semaphore_t* gate = new_semaphore();
  iree_hal_buffer_t* word = new_buffer(NULL, 4);
  int idle = live_allocations();
  iree_hal_buffer_t* temporary = new_buffer_in(DEVICE_MEMORY, 1 << 22);
  iree_hal_command_buffer_t* commands = begin();
  OK(fill_words(commands, whole(temporary), 1));
  barrier(commands);
  OK(iree_hal_command_buffer_copy_buffer(commands, range(temporary, 1000, 4), whole(word)));
  OK(iree_hal_command_buffer_end(commands));
  OK(submit(AT(gate, 1), commands, NOTHING));
  release_now(commands);
  release_now(temporary);
  EXPECT(live_allocations() > idle);
  OK(iree_hal_semaphore_signal(gate, 1));
  EVENTUALLY(live_allocations() <= idle);
  EXPECT_EQ(word_at(word, 0), 1);
}

DEVICE_TEST(releasing_a_device_fails_the_work_that_still_waits) {
  iree_hal_semaphore_t *never = new_semaphore(), *first = new_semaphore(), *second = new_semaphore();
  OK(submit(AT(never, 1), setting(new_buffer(NULL, 4), 1), AT(first, 1)));
  OK(submit(AT(first, 1), NULL, AT(second, 1)));
  release_now(device);
  FAILS(first, 1, "");
  FAILS(second, 1, "");
  OK(iree_hal_semaphore_signal(never, 1));
}

DEVICE_TEST(releasing_a_device_lets_running_work_finish) {
  iree_hal_buffer_t* buffer = new_buffer_in(HOST_MEMORY, 1 << 24);
  iree_hal_semaphore_t* done = new_semaphore();
  OK(submit(NOTHING, setting(buffer, 77), AT(done, 1)));
  release_now(device);
  REACHES(done, 1);
  uint32_t last = 0;
  OK(iree_hal_buffer_map_read(buffer, (1 << 24) - 4, &last, 4));
  EXPECT_EQ(last, 77);
}

//===----------------------------------------------------------------------===//
// A semaphore that the host implements, which the driver knows only by its vtable
//===----------------------------------------------------------------------===//

typedef struct {
  iree_hal_resource_t resource;
  _Atomic uint64_t value;
  atomic_bool failed;
} own_semaphore_t;

static void own_destroy(iree_hal_semaphore_t* self) { iree_allocator_free(host_allocator, self); }

static iree_status_t own_query(iree_hal_semaphore_t* self, uint64_t* out_value) {
  *out_value = ((own_semaphore_t*)self)->value;
  return ((own_semaphore_t*)self)->failed ? cause() : iree_ok_status();
}

static iree_status_t own_signal(iree_hal_semaphore_t* self, uint64_t value) {
  ((own_semaphore_t*)self)->value = value;
  return iree_ok_status();
}

static void own_fail(iree_hal_semaphore_t* self, iree_status_t status) {
  iree_status_ignore(status);
  ((own_semaphore_t*)self)->failed = true;
}

static iree_status_t own_wait(iree_hal_semaphore_t* self, uint64_t value, iree_timeout_t timeout) {
  for (iree_time_t deadline = iree_timeout_as_deadline_ns(timeout);; sleep_ms(1)) {
    if (((own_semaphore_t*)self)->failed) return iree_status_from_code(IREE_STATUS_ABORTED);
    if (((own_semaphore_t*)self)->value >= value) return iree_ok_status();
    if (iree_time_now() >= deadline) return iree_status_from_code(IREE_STATUS_DEADLINE_EXCEEDED);
  }
}

static iree_hal_semaphore_t* new_own_semaphore(void) {
  static const iree_hal_semaphore_vtable_t vtable = {own_destroy, own_query, own_signal, own_fail, own_wait};
  own_semaphore_t* semaphore = NULL;
  OK(iree_allocator_malloc(host_allocator, sizeof *semaphore, (void**)&semaphore));
  iree_hal_resource_initialize(&vtable, &semaphore->resource);
  return OWN((iree_hal_semaphore_t*)semaphore);
}

DEVICE_TEST(the_queue_waits_on_and_signals_a_hosts_semaphore) {
  iree_hal_buffer_t* word = new_buffer(NULL, 4);
  iree_hal_semaphore_t *gate = new_own_semaphore(), *done = new_own_semaphore(), *idle = new_semaphore();
  OK(submit(AT(gate, 1), setting(word, 1), AT(done, 1)));
  OK(submit(AT(done, 1), setting(word, 2), AT(done, 2)));
  STAYS_BELOW(done, 1);
  EXPECT_EQ(word_at(word, 0), 0);
  OK(iree_hal_semaphore_signal(gate, 1));
  REACHES(done, 1);
  OK(iree_hal_device_wait_semaphores(device, IREE_HAL_WAIT_MODE_ANY, BOTH(idle, 1, done, 2), PATIENTLY));
  EXPECT_EQ(word_at(word, 0), 2);
}

DEVICE_TEST(failure_travels_from_and_to_a_hosts_semaphore) {
  iree_hal_semaphore_t *first = new_own_semaphore(), *middle = new_semaphore(), *last = new_own_semaphore();
  OK(submit(AT(first, 1), NULL, AT(middle, 1)));
  OK(submit(AT(middle, 1), NULL, AT(last, 1)));
  iree_hal_semaphore_fail(first, cause());
  FAILS(last, 1, "");
  FAILS(middle, 1, "");
}

DEVICE_TEST(releasing_a_device_does_not_wait_for_a_hosts_semaphore) {
  iree_hal_semaphore_t *never = new_own_semaphore(), *done = new_semaphore();
  OK(submit(AT(never, 1), NULL, AT(done, 1)));
  STAYS_BELOW(done, 1);
  release_now(device);
  FAILS(done, 1, "");
}
