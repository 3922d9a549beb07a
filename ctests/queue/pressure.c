// The queue under callers that flood it, cancel its work or misuse its callbacks. These need glibc.
#define _GNU_SOURCE
#include <malloc.h>
#include <stdatomic.h>

#include "support/kernels.h"

static long heap_bytes(void) {
  const struct mallinfo2 info = mallinfo2();
  return info.uordblks + info.hblkhd;
}

static void fill(iree_hal_semaphore_t* timeline, uint64_t after, iree_hal_buffer_t* buffer, size_t size) {
  const uint32_t word = after;
  OK(iree_hal_device_queue_fill(device, ANY_QUEUE, AT(timeline, after), AT(timeline, after + 1), buffer, 0, size, &word, 4));
}

static iree_hal_command_buffer_t* flood;
static atomic_int calls[2];

// Neither thread stops until both have made their calls, so one that is kept in a call hangs the test.
static void* submit_until_both_are_done(void* own) {
  while (calls[0] < 20 || calls[1] < 20) {
    OK(iree_hal_device_queue_execute(device, ANY_QUEUE, NOTHING, NOTHING, 1, &flood, NULL));
    ++*(atomic_int*)own;
  }
  return NULL;
}

DEVICE_TEST(a_queue_call_returns_while_another_thread_keeps_submitting) {
  const kernel_t step = spirv_step();
  iree_hal_buffer_t *zeros = new_buffer(scratch(256), 256), *total = new_buffer(scratch(256), 256);
  flood = begin_with(REUSABLE, 0);
  for (int i = 0; i < 100; ++i) {
    OK(record_step(flood, step, whole(zeros), whole(total), whole(total), 1));
    barrier(flood);
  }
  OK(iree_hal_command_buffer_end(flood));
  const pthread_t other = spawn(submit_until_both_are_done, &calls[1]);
  submit_until_both_are_done(&calls[0]);
  pthread_join(other, NULL);
  EXPECT_EQ(word_at(total, 0), 100u * (calls[0] + calls[1]));
}

DEVICE_TEST(a_caller_stays_a_bounded_way_ahead_of_slow_work) {
  enum { SIZE = 32 << 20, COUNT = 500 };
  iree_hal_buffer_t* buffer = new_buffer_in(DEVICE_MEMORY, SIZE);
  iree_hal_semaphore_t* timeline = new_semaphore();
  for (uint64_t sent = 0; sent < COUNT; ++sent) {
    fill(timeline, sent, buffer, SIZE);
    EXPECT(sent + 1 - value_of(timeline) <= 300);
  }
  EXPECT_EQ(word_at(buffer, SIZE / 4 - 1), COUNT - 1);
}

// Every fill is queued before the first may start.
static void burst_and_trim(iree_hal_buffer_t* buffer, uint64_t count) {
  iree_hal_semaphore_t* timeline = new_semaphore();
  for (uint64_t after = 1; after <= count; ++after) fill(timeline, after, buffer, 4);
  OK(iree_hal_semaphore_signal(timeline, 1));
  REACHES(timeline, count + 1);
  OK(iree_hal_device_trim(device));
  EXPECT_EQ(word_at(buffer, 0), count);
}

DEVICE_TEST(trimming_gives_back_what_a_burst_took) {
  enum { COUNT = 10000 };
  iree_hal_buffer_t* buffer = new_buffer(NULL, 4);
  burst_and_trim(buffer, 1);
  const long before = heap_bytes();
  burst_and_trim(buffer, COUNT);
  // wgpu-core keeps every command pool that was in flight at once, and on a GPU those can be thousands.
  if (query("halyard", "software") || !query("halyard", "webgpu")) EXPECT(heap_bytes() - before < 4 << 20);
}

DEVICE_TEST(work_that_fails_on_one_semaphore_is_not_kept_by_the_other) {
  iree_hal_semaphore_t* far = new_semaphore();
  const long before = heap_bytes();
  for (int i = 0; i < 100000; ++i) {
    iree_hal_semaphore_t* cancel = NULL;
    OK(iree_hal_semaphore_create(device, 0, &cancel));
    OK(iree_hal_device_queue_barrier(device, ANY_QUEUE, BOTH(far, 1, cancel, 1), NOTHING));
    iree_hal_semaphore_fail(cancel, iree_status_from_code(IREE_STATUS_CANCELLED));
    iree_hal_semaphore_release(cancel);
  }
  EXPECT(heap_bytes() - before < 1 << 20);
}

static struct {
  iree_hal_resource_t resource;
  _Atomic uint64_t value;
  atomic_long queries;
} hosts;

static iree_status_t query_hosts(iree_hal_semaphore_t* semaphore, uint64_t* value) {
  (void)semaphore;
  ++hosts.queries;
  *value = hosts.value;
  return iree_ok_status();
}

static iree_status_t signal_hosts(iree_hal_semaphore_t* semaphore, uint64_t value) {
  (void)semaphore;
  hosts.value = value;
  return iree_ok_status();
}

DEVICE_TEST(a_chain_on_the_hosts_semaphore_asks_it_a_few_times_for_each_link) {
  enum { LINKS = 1000 };
  static const iree_hal_semaphore_vtable_t vtable = {.query = query_hosts, .signal = signal_hosts};
  iree_hal_semaphore_t* semaphore = (iree_hal_semaphore_t*)&hosts;
  iree_hal_resource_initialize(&vtable, &hosts.resource);
  for (int i = LINKS; i > 0; --i) OK(iree_hal_device_queue_barrier(device, ANY_QUEUE, AT(semaphore, i), AT(semaphore, i + 1)));
  hosts.queries = 0;
  hosts.value = 1;
  EVENTUALLY(hosts.value > LINKS);
  EXPECT(hosts.queries < 10 * LINKS);
}

static atomic_int code_in_callback = -1;

static void wait_for_device(void* buffer, iree_hal_buffer_t* released) {
  (void)released;
  iree_hal_semaphore_t* timeline = new_semaphore();
  fill(timeline, 0, buffer, 4);
  code_in_callback = iree_status_consume_code(iree_hal_semaphore_wait(timeline, 1, iree_infinite_timeout()));
}

DEVICE_TEST(a_release_callback_that_waits_for_the_device_gets_a_status) {
  static _Alignas(4096) uint32_t memory[1024] = {77};
  iree_hal_external_buffer_t external = {
      .type = IREE_HAL_EXTERNAL_BUFFER_TYPE_HOST_ALLOCATION, .size = sizeof memory, .handle.host_allocation.ptr = memory};
  iree_hal_buffer_t *buffer = new_buffer(NULL, 8), *imported = NULL;
  iree_hal_semaphore_t* gate = new_semaphore();
  const iree_hal_buffer_release_callback_t callback = {wait_for_device, buffer};
  iree_status_t status = iree_hal_allocator_import_buffer(iree_hal_device_allocator(device), HOST_MEMORY, &external, callback, &imported);
  if (PORTABLE_REFUSES("host memory", status)) return;
  OK(iree_hal_device_queue_copy(device, ANY_QUEUE, AT(gate, 1), NOTHING, imported, 0, buffer, 4, 4));
  iree_hal_buffer_release(imported);
  OK(iree_hal_semaphore_signal(gate, 1));
  EVENTUALLY(code_in_callback >= 0);
  EXPECT_EQ(code_in_callback, IREE_STATUS_FAILED_PRECONDITION);
  EXPECT_EQ(word_at(buffer, 1), 77);
}

DEVICE_TEST(a_large_fence_holds_each_semaphore_once) {
  enum { COUNT = 60000 };
  iree_hal_fence_t* fence = NULL;
  OK(iree_hal_fence_create(COUNT, host_allocator, &fence));
  for (int i = 0; i < COUNT; ++i) OK(iree_hal_fence_insert(fence, new_semaphore(), 5));
  const iree_hal_semaphore_list_t list = iree_hal_fence_semaphore_list(fence);
  for (int i = 0; i < COUNT; ++i) OK(iree_hal_fence_insert(fence, list.semaphores[i], i % 10));
  EXPECT_EQ(iree_hal_fence_timepoint_count(fence), COUNT);
  for (int i = 0; i < COUNT; ++i) EXPECT_EQ(list.payload_values[i], (uint64_t)iree_max(5, i % 10));
  iree_hal_fence_release(fence);
}
