// Fails the nth call of each kind, for every n, in each workload. A fault must give a status or be
// got round, leak nothing, and leave the device usable.
#include "loader.h"
#include "workloads.h"

typedef struct {
  const char* name;
  void (*arm)(int n);
  bool (*has_fired)(void);
  // A cache that fails only costs time.
  bool is_harmless;
} fault_t;

typedef struct {
  atomic_int countdown;
  atomic_bool fired;
} trigger_t;

static trigger_t host_trigger, cache_trigger;

static iree_status_t pull(trigger_t* trigger) {
  if (trigger->countdown <= 0 || --trigger->countdown > 0) return iree_ok_status();
  trigger->fired = true;
  return iree_make_status(IREE_STATUS_RESOURCE_EXHAUSTED, "an injected fault");
}

static void arm(trigger_t* trigger, int n) {
  trigger->countdown = n;
  trigger->fired = false;
}

static void arm_host(int n) { arm(&host_trigger, n); }
static bool host_fired(void) { return host_trigger.fired; }
static void arm_cache(int n) { arm(&cache_trigger, n); }
static bool cache_fired(void) { return cache_trigger.fired; }

static const fault_t host_fault = {"host allocator", arm_host, host_fired, false};
static const fault_t vulkan_fault = {"Vulkan", loader_fail_call, loader_has_failed, false};
static const fault_t cache_fault = {"cache", arm_cache, cache_fired, true};

static iree_status_t allocate(void* counter, iree_allocator_command_t command, const void* params, void** pointer) {
  if (command != IREE_ALLOCATOR_COMMAND_FREE) IREE_RETURN_IF_ERROR(pull(&host_trigger));
  return count_under_lock(counter, command, params, pointer);
}

static iree_status_t load_nothing(void* unused, const char* name, iree_allocator_t allocator, iree_byte_span_t* out) {
  (void)unused, (void)name, (void)allocator, (void)out;
  return pull(&cache_trigger);
}

static iree_status_t store_nothing(void* unused, const char* name, iree_const_byte_span_t data) {
  (void)unused, (void)name, (void)data;
  return pull(&cache_trigger);
}

static iree_status_t open_device(void) {
  static counter_t counter;
  host_allocator = (iree_allocator_t){&counter, allocate};
  iree_status_t status = iree_ok_status();
  halyard_options_t* options = NULL;
  device = NULL;
  TRY(halyard_options_create(host_allocator, &options));
  TRY(halyard_options_set_cache_callbacks(options, load_nothing, store_nothing, NULL));
  TRY(halyard_device_create(options, host_allocator, &device));
  halyard_options_release(options);
  return status;
}

static void close_device(void) {
  iree_hal_device_release(device);
  EXPECT_EQ(live_allocations(), 0);
  EXPECT_EQ(loader_live_objects(), 0);
}

// The cause reaches the caller directly, or inside the message of a wait that it aborted.
static void expect_to_name_the_fault(iree_status_t status) {
  char text[2000];
  iree_host_size_t length = 0;
  iree_status_format(status, sizeof text, text, &length);
  if (!strstr(text, "RESOURCE_EXHAUSTED")) printf("%s\n", text);
  EXPECT(strstr(text, "RESOURCE_EXHAUSTED") != NULL);
  iree_status_free(status);
}

static iree_status_t attempt(const workload_t* workload, uint8_t* result) {
  memset(result, 0, BYTES);
  return workload->run(workload, result);
}

static void sweep(fault_t fault) {
  static uint8_t expected[BYTES], result[BYTES], zeros[BYTES];
  int points = 0;
  OK(open_device());
  const int idle = live_allocations();
  for (const workload_t* workload = workloads; workload < workloads + COUNT_OF(workloads); ++workload) {
    OK(attempt(workload, expected));
    EXPECT(memcmp(expected, zeros, BYTES) != 0);
    // The round after a fault is the check that the device still works.
    bool fired = true;
    for (int n = 1; fired; ++n) {
      OK(iree_hal_device_trim(device));
      fault.arm(n);
      iree_status_t status = attempt(workload, result);
      EVENTUALLY(live_allocations() == idle);
      fired = fault.has_fired();
      fault.arm(0);
      points += fired;
      if (fired && !fault.is_harmless && !iree_status_is_ok(status)) {
        expect_to_name_the_fault(status);
      } else {
        OK(status);
        EXPECT_BYTES(result, expected, BYTES);
      }
    }
  }
  close_device();
  printf("%d %s fault points\n", points, fault.name);
  EXPECT(points >= (int)COUNT_OF(workloads));
}

TEST(every_host_allocation_may_fail) { sweep(host_fault); }
TEST(every_vulkan_allocation_and_submission_may_fail) { sweep(vulkan_fault); }
TEST(every_cache_operation_may_fail) { sweep(cache_fault); }

TEST(every_step_of_opening_a_device_may_fail) {
  const fault_t faults[] = {host_fault, vulkan_fault};
  for (size_t i = 0; i < COUNT_OF(faults); ++i) {
    int points = 0;
    for (bool fired = true; fired; points += fired) {
      faults[i].arm(points + 1);
      iree_status_t status = open_device();
      fired = faults[i].has_fired();
      faults[i].arm(0);
      if (fired) expect_to_name_the_fault(status); else OK(status);
      close_device();
    }
    printf("%d %s fault points in opening\n", points, faults[i].name);
    EXPECT(points >= 2);
  }
}

static void* wait_for(void* semaphore) { return iree_hal_semaphore_wait(semaphore, 1, PATIENTLY); }

TEST(a_lost_device_fails_all_pending_work_and_another_can_be_opened) {
  static uint8_t before[BYTES], after[BYTES];
  OK(open_device());
  OK(attempt(&workloads[0], before));
  iree_hal_buffer_t* buffer = NULL;
  OK(halyard_buffer_create(device, NULL, BYTES, &buffer));
  enum { RUNNING, FOLLOWING, WAITING, NEVER_SIGNALLED, LATER, COUNT };
  iree_hal_semaphore_t* semaphores[COUNT];
  for (int i = 0; i < COUNT; ++i) OK(iree_hal_semaphore_create(device, 0, &semaphores[i]));
#define FILL(waits, signal) \
  OK(iree_hal_device_queue_fill(device, ANY_QUEUE, waits, AT(semaphores[signal], 1), buffer, 0, BYTES, "x", 1))

  loader_stall(true);
  FILL(NOTHING, RUNNING);
  FILL(AT(semaphores[RUNNING], 1), FOLLOWING);
  FILL(AT(semaphores[NEVER_SIGNALLED], 1), WAITING);
  pthread_t waiters[3];
  for (int i = 0; i < 3; ++i) waiters[i] = spawn(wait_for, semaphores[i]);
  STAYS_BELOW(semaphores[RUNNING], 1);
  loader_lose_device(true);
  for (int i = 0; i < 3; ++i) {
    void* status = NULL;
    pthread_join(waiters[i], &status);
    REFUSED(IREE_STATUS_ABORTED, "lost", status);
  }
  FILL(NOTHING, LATER);
  REFUSED(IREE_STATUS_ABORTED, "lost", wait_for(semaphores[LATER]));

  for (int i = 0; i < COUNT; ++i) iree_hal_semaphore_release(semaphores[i]);
  iree_hal_buffer_release(buffer);
  close_device();
  loader_stall(false);
  loader_lose_device(false);
  OK(open_device());
  OK(attempt(&workloads[0], after));
  EXPECT_BYTES(after, before, BYTES);
  close_device();
}
