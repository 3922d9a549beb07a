// Allocation, transfers and file access in queue order.

#include "support/mirror.h"

static iree_status_t queue_alloca(iree_hal_semaphore_list_t waits, iree_hal_semaphore_list_t signals, size_t size,
                                  iree_hal_buffer_t** out_buffer) {
  return iree_hal_device_queue_alloca(device, ANY_QUEUE, waits, signals, IREE_HAL_ALLOCATOR_POOL_DEFAULT, DEVICE_MEMORY,
                                      size, out_buffer);
}

DEVICE_TEST(alloca_returns_its_buffer_at_once_and_signals_after_its_wait) {
  mirror_t output = new_mirror(1, 1001);
  iree_hal_semaphore_t* t = new_semaphore();
  iree_hal_buffer_t* transient = NULL;
  OK(queue_alloca(AT(t, 1), AT(t, 2), 1001, &transient));
  EXPECT_EQ(iree_hal_buffer_byte_length(transient), 1001);
  OK(iree_hal_device_queue_fill(device, ANY_QUEUE, AT(t, 2), AT(t, 3), transient, 0, 1001, "\x3C", 1));
  OK(iree_hal_device_queue_copy(device, ANY_QUEUE, AT(t, 3), AT(t, 4), transient, 2, output.buffer, 1, 999));
  OK(iree_hal_device_queue_dealloca(device, ANY_QUEUE, AT(t, 4), AT(t, 5), transient));
  iree_hal_buffer_release(transient);
  STAYS_BELOW(t, 2);
  EXPECT_MIRRORED(output);
  OK(iree_hal_semaphore_signal(t, 1));
  REACHES(t, 5);
  memset(output.model + 1, 0x3C, 999);
  EXPECT_MIRRORED(output);
}

// The calls of a compiled model, many times over, with one wait at the end.
STEP_TEST(transient_buffers_carry_a_result_through_many_rounds) {
  enum { ROUNDS = 300, SIZE = 1 << 16 };
  iree_hal_buffer_ref_t state = whole(new_buffer(NULL, 4));
  iree_hal_semaphore_t* t = new_semaphore();
  uint32_t expected = 0;
  for (uint32_t round = 0; round < ROUNDS; ++round) {
    iree_hal_buffer_t* transient = NULL;
    OK(queue_alloca(AT(t, 3 * round), AT(t, 3 * round + 1), SIZE, &transient));
    iree_hal_command_buffer_t* commands = begin();
    OK(fill_words(commands, whole(transient), round));
    barrier(commands);
    OK(record_step(commands, step, state, range(transient, SIZE / 2, 4), state, 1));
    OK(iree_hal_command_buffer_end(commands));
    OK(submit(AT(t, 3 * round + 1), commands, AT(t, 3 * round + 2)));
    OK(iree_hal_device_queue_dealloca(device, ANY_QUEUE, AT(t, 3 * round + 2), AT(t, 3 * round + 3), transient));
    iree_hal_buffer_release(transient);
    release_now(commands);
    expected = step_of(expected, round, 1);
  }
  REACHES(t, 3 * ROUNDS);
  EXPECT_EQ(word_at(state.buffer, 0), expected);
  EXPECT(statistics().device_bytes_allocated >= (uint64_t)ROUNDS * SIZE);
  EVENTUALLY(statistics().device_bytes_allocated - statistics().device_bytes_freed < SIZE);
}

DEVICE_TEST(a_failed_wait_fails_alloca_and_dealloca) {
  iree_hal_semaphore_t *gate = new_semaphore(), *allocated = new_semaphore(), *freed = new_semaphore();
  iree_hal_buffer_t* transient = NULL;
  OK(queue_alloca(AT(gate, 1), AT(allocated, 1), 64, &transient));
  OK(iree_hal_device_queue_dealloca(device, ANY_QUEUE, AT(allocated, 1), AT(freed, 1), OWN(transient)));
  iree_hal_semaphore_fail(gate, iree_make_status(IREE_STATUS_CANCELLED, "the cause"));
  REFUSED(IREE_STATUS_ABORTED, "the cause", iree_hal_semaphore_wait(freed, 1, PATIENTLY));
}

static void count_release(void* releases, iree_io_file_handle_primitive_t primitive) {
  (void)primitive;
  ++*(atomic_int*)releases;
}

static atomic_int file_releases;

static iree_hal_file_t* new_file(uint8_t* bytes, size_t size, iree_hal_memory_access_t access) {
  iree_io_file_handle_t* handle = NULL;
  OK(iree_io_file_handle_wrap_host_allocation(
      IREE_IO_FILE_ACCESS_READ | IREE_IO_FILE_ACCESS_WRITE, iree_make_byte_span(bytes, size),
      (iree_io_file_handle_release_callback_t){count_release, &file_releases}, host_allocator, &handle));
  iree_hal_file_t* file = NULL;
  OK(iree_hal_file_import(device, ANY_QUEUE, access, handle, 0, &file));
  iree_io_file_handle_release(handle);
  return OWN(file);
}

DEVICE_TEST(files_are_read_and_written_in_queue_order) {
  const size_t sizes[] = {0, 1, 13, 4096, (9 << 20) + 1};
  const iree_hal_buffer_params_t kinds[] = {DEVICE_MEMORY, HOST_MEMORY};
  for (size_t i = 0; i < 2 * COUNT_OF(sizes); ++i) {
    size_t size = sizes[i / 2], padded = size + 16;
    mirror_t memory = {new_buffer_in(kinds[i % 2], padded), random_bytes(2, padded), padded};
    upload(memory.buffer, 0, memory.model, padded);
    uint8_t *input = scratch(padded), *output = scratch(padded), *expected = scratch(padded);
    iree_hal_file_t* source = new_file(input, padded, IREE_HAL_MEMORY_ACCESS_READ);
    iree_hal_file_t* target = new_file(output, padded, IREE_HAL_MEMORY_ACCESS_WRITE);
    iree_hal_semaphore_t* t = new_semaphore();
    file_releases = 0;
    OK(iree_hal_device_queue_write(device, ANY_QUEUE, AT(t, 2), AT(t, 3), memory.buffer, 2, target, 7, size, 0));
    OK(iree_hal_device_queue_read(device, ANY_QUEUE, AT(t, 1), AT(t, 2), source, 5, memory.buffer, 3, size, 0));
    release_now(source);
    release_now(target);

    // The file's bytes count only from the moment the wait is met.
    memcpy(input, random_bytes(3, padded), padded);
    OK(iree_hal_semaphore_signal(t, 1));
    REACHES(t, 3);
    memcpy(memory.model + 3, input + 5, size);
    memcpy(expected + 7, memory.model + 2, size);
    EXPECT_MIRRORED(memory);
    EXPECT_BYTES(output, expected, padded);
    EVENTUALLY(file_releases == 2);
  }
}

DEVICE_TEST(file_transfers_past_an_end_or_without_access_are_refused) {
  mirror_t memory = new_mirror(4, 64);
  iree_hal_buffer_t* buffer = memory.buffer;
  iree_hal_file_t* readable = new_file(scratch(32), 32, IREE_HAL_MEMORY_ACCESS_READ);
  iree_hal_file_t* writable = new_file(scratch(32), 32, IREE_HAL_MEMORY_ACCESS_WRITE);
#define READ(...) iree_hal_device_queue_read(device, ANY_QUEUE, NOTHING, AT(new_semaphore(), 1), __VA_ARGS__, 0)
#define WRITE(...) iree_hal_device_queue_write(device, ANY_QUEUE, NOTHING, AT(new_semaphore(), 1), __VA_ARGS__, 0)
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", READ(readable, 1, buffer, 0, 32));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", READ(readable, UINT64_MAX, buffer, 0, 2));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", READ(readable, 0, buffer, 33, 32));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", WRITE(buffer, 0, writable, 1, 32));
  REFUSED(IREE_STATUS_PERMISSION_DENIED, "", READ(writable, 0, buffer, 0, 32));
  REFUSED(IREE_STATUS_PERMISSION_DENIED, "", WRITE(buffer, 0, readable, 0, 32));
  EXPECT_MIRRORED(memory);
}

static atomic_bool releasing_thread_ended;

// Slow, so that the thread is still there when the program exits.
static void note_end(void* flag) {
  nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
  *(atomic_bool*)flag = true;
}

static void expect_end(void) {
  if (releasing_thread_ended) return;
  fputs("the queue's thread was still closing its device at exit\n", stderr);
  _Exit(1);
}

static void release_device(void* last, iree_io_file_handle_primitive_t primitive) {
  (void)primitive;
  pthread_key_t key;
  EXPECT_EQ(pthread_key_create(&key, note_end), 0);
  EXPECT_EQ(pthread_setspecific(key, &releasing_thread_ended), 0);
  iree_hal_device_release(last);
}

DEVICE_TEST(a_file_may_hold_the_last_reference_to_its_device) {
  EXPECT_EQ(atexit(expect_end), 0);
  iree_hal_buffer_t* buffer = new_buffer_in(HOST_MEMORY, 4);
  iree_hal_semaphore_t* t = new_semaphore();
  iree_io_file_handle_t* handle = NULL;
  iree_hal_device_retain(device);
  OK(iree_io_file_handle_wrap_host_allocation(IREE_IO_FILE_ACCESS_READ, iree_make_byte_span(random_bytes(1, 4), 4),
                                              (iree_io_file_handle_release_callback_t){release_device, device},
                                              host_allocator, &handle));
  iree_hal_file_t* file = NULL;
  OK(iree_hal_file_import(device, ANY_QUEUE, IREE_HAL_MEMORY_ACCESS_READ, handle, 0, &file));
  OK(iree_hal_device_queue_read(device, ANY_QUEUE, AT(t, 1), AT(t, 2), file, 0, buffer, 0, 4, 0));
  iree_io_file_handle_release(handle);
  iree_hal_file_release(file);
  release_now(device);
  OK(iree_hal_semaphore_signal(t, 1));
  REACHES(t, 2);
  uint8_t read[4];
  OK(iree_hal_buffer_map_read(buffer, 0, read, 4));
  EXPECT_BYTES(read, random_bytes(1, 4), 4);
}
