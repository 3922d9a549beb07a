// The device's semaphores, as the host sees them.

#include "support/device.h"

static iree_status_t wait_for(iree_hal_wait_mode_t mode, iree_hal_semaphore_list_t list, iree_timeout_t timeout) {
  return iree_hal_device_wait_semaphores(device, mode, list, timeout);
}
#define ALL IREE_HAL_WAIT_MODE_ALL
#define ANY IREE_HAL_WAIT_MODE_ANY

static iree_status_t cause(void) { return iree_make_status(IREE_STATUS_DATA_LOSS, "the cause"); }

DEVICE_TEST(a_semaphore_starts_at_its_initial_value_and_only_rises) {
  iree_hal_semaphore_t* semaphore = NULL;
  OK(iree_hal_semaphore_create(device, 12, &semaphore));
  EXPECT_EQ(value_of(OWN(semaphore)), 12);
  OK(iree_hal_semaphore_signal(semaphore, UINT64_C(1) << 40));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", iree_hal_semaphore_signal(semaphore, 13));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", iree_hal_semaphore_signal(semaphore, UINT64_C(1) << 40));
  EXPECT_EQ(value_of(semaphore), UINT64_C(1) << 40);
  EXPECT_EQ(iree_hal_device_query_semaphore_compatibility(device, semaphore), IREE_HAL_SEMAPHORE_COMPATIBILITY_ALL);
}

DEVICE_TEST(a_value_already_reached_needs_no_time) {
  iree_hal_semaphore_t* semaphore = new_semaphore();
  OK(iree_hal_semaphore_signal(semaphore, 2));
  for (uint64_t value = 0; value <= 2; ++value) {
    OK(iree_hal_semaphore_wait(semaphore, value, iree_immediate_timeout()));
    OK(iree_hal_semaphore_wait(semaphore, value, iree_infinite_timeout()));
    OK(iree_hal_semaphore_wait(semaphore, value, iree_make_deadline(1)));
  }
  OK(wait_for(ALL, NOTHING, iree_immediate_timeout()));
  OK(wait_for(ANY, NOTHING, iree_infinite_timeout()));
}

DEVICE_TEST(a_timeout_is_never_taken_for_success) {
  iree_hal_semaphore_t* semaphore = new_semaphore();
  const iree_timeout_t timeouts[] = {iree_immediate_timeout(), iree_make_timeout_ns(1), BRIEFLY, iree_make_deadline(1),
                                     iree_make_deadline(iree_time_now() + 1000000)};
  for (size_t i = 0; i < COUNT_OF(timeouts); ++i) {
    REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "", iree_hal_semaphore_wait(semaphore, 1, timeouts[i]));
    REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "", wait_for(ALL, AT(semaphore, 1), timeouts[i]));
    REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "", wait_for(ANY, AT(semaphore, 1), timeouts[i]));
  }
  EXPECT_EQ(value_of(semaphore), 0);
}

DEVICE_TEST(wait_any_needs_one_and_wait_all_needs_each) {
  iree_hal_semaphore_t *a = new_semaphore(), *b = new_semaphore();
  REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "", wait_for(ANY, BOTH(a, 1, b, 1), BRIEFLY));
  OK(iree_hal_semaphore_signal(b, 1));
  OK(wait_for(ANY, BOTH(a, 1, b, 1), PATIENTLY));
  REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "", wait_for(ALL, BOTH(a, 1, b, 1), BRIEFLY));
  REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "", wait_for(ALL, BOTH(b, 1, b, 2), BRIEFLY));
  OK(iree_hal_semaphore_signal(a, 5));
  OK(wait_for(ALL, BOTH(a, 1, b, 1), PATIENTLY));
}

DEVICE_TEST(the_first_failure_stays) {
  iree_hal_semaphore_t *semaphore = new_semaphore(), *other = new_semaphore();
  iree_hal_semaphore_fail(semaphore, cause());
  iree_hal_semaphore_fail(semaphore, iree_make_status(IREE_STATUS_UNKNOWN, "a later one"));
  for (int i = 0; i < 2; ++i) {
    uint64_t value;
    REFUSED(IREE_STATUS_DATA_LOSS, "the cause", iree_hal_semaphore_query(semaphore, &value));
    REFUSED(IREE_STATUS_ABORTED, "the cause", iree_hal_semaphore_wait(semaphore, 1, PATIENTLY));
    REFUSED(IREE_STATUS_ABORTED, "the cause", wait_for(ALL, BOTH(other, 1, semaphore, 1), PATIENTLY));
    REFUSED(IREE_STATUS_ABORTED, "the cause", wait_for(ANY, BOTH(other, 1, semaphore, 1), PATIENTLY));
    iree_status_ignore(iree_hal_semaphore_signal(semaphore, 1));
  }
}

typedef struct {
  iree_hal_wait_mode_t mode;
  iree_hal_semaphore_list_t list;
  iree_status_t result;
  atomic_bool returned;
} waiter_t;

static void* wait_on_thread(void* argument) {
  waiter_t* waiter = argument;
  waiter->result = wait_for(waiter->mode, waiter->list, PATIENTLY);
  waiter->returned = true;
  return NULL;
}

// Eight threads wait, in both modes, on a semaphore that is then signalled or failed.
static void expect_every_waiter_wakes(bool failing) {
  enum { COUNT = 8 };
  iree_hal_semaphore_t *awaited = new_semaphore(), *idle = new_semaphore();
  const iree_hal_semaphore_list_t lists[] = {[ALL] = BOTH(idle, 0, awaited, 5), [ANY] = BOTH(idle, 1, awaited, 5)};
  waiter_t* waiters = scratch(COUNT * sizeof *waiters);
  pthread_t threads[COUNT];
  for (int i = 0; i < COUNT; ++i) {
    waiters[i].mode = i % 2 ? ANY : ALL;
    waiters[i].list = lists[waiters[i].mode];
    threads[i] = spawn(wait_on_thread, &waiters[i]);
  }
  OK(iree_hal_semaphore_signal(awaited, 4));
  sleep_ms(20);
  int early = 0;
  for (int i = 0; i < COUNT; ++i) early += waiters[i].returned;
  if (failing) iree_hal_semaphore_fail(awaited, cause());
  if (!failing) OK(iree_hal_semaphore_signal(awaited, 9));
  for (int i = 0; i < COUNT; ++i) EVENTUALLY(waiters[i].returned);
  for (int i = 0; i < COUNT; ++i) pthread_join(threads[i], NULL);
  EXPECT_EQ(early, 0);
  for (int i = 0; i < COUNT; ++i) {
    if (failing) REFUSED(IREE_STATUS_ABORTED, "the cause", waiters[i].result);
    if (!failing) OK(waiters[i].result);
  }
}

DEVICE_TEST(a_signal_past_the_value_wakes_every_waiter) { expect_every_waiter_wakes(false); }

DEVICE_TEST(a_failure_wakes_every_waiter) { expect_every_waiter_wakes(true); }

enum { VOLLEYS = 2000 };

static void* return_volleys(void* ball) {
  for (uint64_t i = 1; i < VOLLEYS; i += 2) {
    REACHES(ball, i);
    OK(iree_hal_semaphore_signal(ball, i + 1));
  }
  return NULL;
}

DEVICE_TEST(two_threads_take_turns_without_a_lost_wake_up) {
  iree_hal_semaphore_t* ball = new_semaphore();
  pthread_t partner = spawn(return_volleys, ball);
  for (uint64_t i = 1; i < VOLLEYS; i += 2) {
    OK(iree_hal_semaphore_signal(ball, i));
    REACHES(ball, i + 1);
  }
  pthread_join(partner, NULL);
  EXPECT_EQ(value_of(ball), VOLLEYS);
}

DEVICE_TEST(fences_and_wait_sources_follow_queued_work) {
  iree_hal_semaphore_t *gate = new_semaphore(), *done = new_semaphore();
  iree_hal_fence_t* fence = NULL;
  OK(iree_hal_fence_create_at(done, 1, host_allocator, &fence));
  OK(submit(AT(gate, 1), NULL, iree_hal_fence_semaphore_list(fence)));
  REFUSED(IREE_STATUS_DEFERRED, "", iree_hal_fence_query(fence));
  REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "", iree_wait_source_wait_one(iree_hal_semaphore_await(done, 1), BRIEFLY));
  OK(iree_hal_semaphore_signal(gate, 1));
  OK(iree_wait_source_wait_one(iree_hal_fence_await(fence), PATIENTLY));
  OK(iree_hal_fence_query(fence));
  iree_hal_fence_release(fence);
}

DEVICE_TEST(a_failure_ends_a_fences_wait_whatever_comes_before_it) {
  iree_hal_semaphore_t *never = new_semaphore(), *failed = new_semaphore();
  iree_hal_fence_t* fence = NULL;
  OK(iree_hal_fence_create(2, host_allocator, &fence));
  OK(iree_hal_fence_insert(fence, never, 1));
  OK(iree_hal_fence_insert(fence, failed, 1));
  REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "", iree_hal_fence_wait(fence, iree_make_timeout_ms(120)));
  iree_hal_semaphore_fail(failed, cause());
  REFUSED(IREE_STATUS_DATA_LOSS, "the cause", iree_hal_fence_query(fence));
  REFUSED(IREE_STATUS_ABORTED, "the cause", iree_hal_fence_wait(fence, PATIENTLY));
  iree_hal_fence_release(fence);
}
