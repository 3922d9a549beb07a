// A device for each test, and short ways to make buffers and submit work.
//
// DEVICE_TEST opens `device` on a counting host allocator. Afterwards it releases whatever was
// passed to OWN, then the device, and fails if a host allocation is left.

#ifndef HALYARD_CTESTS_SUPPORT_DEVICE_H_
#define HALYARD_CTESTS_SUPPORT_DEVICE_H_

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "check.h"
#include "counting_allocator.h"
#include "halyard/halyard.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define ANY_QUEUE IREE_HAL_QUEUE_AFFINITY_ANY
#define ONE_SHOT IREE_HAL_COMMAND_BUFFER_MODE_ONE_SHOT
#define REUSABLE 0

// Semaphore lists, which last until the end of the enclosing block.
#define NOTHING iree_hal_semaphore_list_empty()
#define AT(semaphore, value) \
  ((iree_hal_semaphore_list_t){1, (iree_hal_semaphore_t*[]){semaphore}, (uint64_t[]){value}})
#define BOTH(first, first_value, second, second_value)                    \
  ((iree_hal_semaphore_list_t){2, (iree_hal_semaphore_t*[]){first, second}, \
                               (uint64_t[]){first_value, second_value}})

// PATIENTLY turns a hang into a failure. BRIEFLY is for what must never happen, however long the wait.
#define PATIENTLY iree_make_timeout_ms(120 * 1000)
#define BRIEFLY iree_make_timeout_ms(20)

static inline void sleep_ms(long ms) { nanosleep(&(struct timespec){0, ms * 1000 * 1000}, NULL); }

// For what another thread brings about, with no call into the library meanwhile.
#define EVENTUALLY(condition)                                                  \
  do {                                                                         \
    for (int tries = 0; tries < 10000 && !(condition); ++tries) sleep_ms(1);   \
    EXPECT(condition);                                                         \
  } while (0)

//===----------------------------------------------------------------------===//
// The fixture
//===----------------------------------------------------------------------===//

static iree_hal_device_t* device;
static iree_allocator_t host_allocator;
static pthread_mutex_t counter_lock = PTHREAD_MUTEX_INITIALIZER;

// A device allocates and frees on threads of its own.
static inline iree_status_t count_under_lock(void* counter, iree_allocator_command_t command, const void* params,
                                             void** pointer) {
  pthread_mutex_lock(&counter_lock);
  iree_status_t status = counting_ctl(counter, command, params, pointer);
  pthread_mutex_unlock(&counter_lock);
  return status;
}

static inline int live_allocations(void) {
  pthread_mutex_lock(&counter_lock);
  int live = ((counter_t*)host_allocator.self)->live;
  pthread_mutex_unlock(&counter_lock);
  return live;
}

typedef struct owned_t {
  void* resource;
  struct owned_t* next;
  _Alignas(16) uint8_t memory[];
} owned_t;

static owned_t* owned;
static pthread_mutex_t owned_lock = PTHREAD_MUTEX_INITIALIZER;

static inline owned_t* add_owned(void* resource, size_t size) {
  owned_t* entry = calloc(1, sizeof *entry + size);
  if (!entry) abort();
  entry->resource = resource;
  pthread_mutex_lock(&owned_lock);
  entry->next = owned;
  owned = entry;
  pthread_mutex_unlock(&owned_lock);
  return entry;
}

// Gives the fixture a reference to any HAL resource.
#define OWN(object) ((__typeof__(object))add_owned((object), 0)->resource)

// Zeroed memory that outlives the test's device.
static inline void* scratch(size_t size) { return add_owned(NULL, size)->memory; }

// Releases an owned resource before the test ends.
static inline void release_now(void* resource) {
  pthread_mutex_lock(&owned_lock);
  owned_t* entry = owned;
  while (entry && entry->resource != resource) entry = entry->next;
  if (entry) entry->resource = NULL;
  pthread_mutex_unlock(&owned_lock);
  EXPECT(entry);
  iree_hal_resource_release(resource);
}

static inline iree_hal_device_t* new_device(void) {
  iree_hal_device_t* created = NULL;
  OK(halyard_device_create(NULL, host_allocator, &created));
  return OWN(created);
}

// `open` gives a device that the fixture owns.
static inline void run_on(iree_hal_device_t* (*open)(void), void (*body)(void)) {
  // What a failed test left is abandoned with its counter, as its work may still be running.
  owned = NULL;
  host_allocator = (iree_allocator_t){calloc(1, sizeof(counter_t)), count_under_lock};
  device = open();
  EXPECT(live_allocations() > 0);
  body();
  for (owned_t* entry = owned; entry; entry = entry->next) iree_hal_resource_release(entry->resource);
  EVENTUALLY(live_allocations() == 0);
  for (owned_t* next; owned; owned = next) {
    next = owned->next;
    free(owned);
  }
  free(host_allocator.self);
}

static inline void run_on_device(void (*body)(void)) { run_on(new_device, body); }

#define DEVICE_TEST(name)                    \
  static void body_##name(void);             \
  TEST(name) { run_on_device(body_##name); } \
  static void body_##name(void)

static inline int64_t query(const char* category, const char* key) {
  int64_t value = -1;
  OK(iree_hal_device_query_i64(device, iree_make_cstring_view(category), iree_make_cstring_view(key), &value));
  return value;
}

// Whether kernels go through naga, as they do on the portable and webgpu back ends.
static inline bool translates(void) { return query("halyard", "portable") || query("halyard", "webgpu"); }

// True on those back ends, where `status` must be a refusal that names `what`. Elsewhere it must be OK.
#define PORTABLE_REFUSES(what, status) \
  (translates() ? (REFUSED(IREE_STATUS_UNAVAILABLE, what, status), true) : (OK(status), false))

//===----------------------------------------------------------------------===//
// Seeded data
//===----------------------------------------------------------------------===//

static inline uint32_t random_word(uint64_t* seed) {
  *seed = *seed * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(*seed >> 32);
}

static inline uint32_t random_below(uint64_t* seed, size_t limit) { return (uint32_t)(random_word(seed) % limit); }

static inline uint8_t* random_bytes(uint64_t seed, size_t size) {
  uint8_t* bytes = scratch(size);
  for (size_t i = 0; i < size; ++i) bytes[i] = (uint8_t)random_word(&seed);
  return bytes;
}

static inline void check_bytes(const char* file, int line, const void* actual, const void* expected, size_t size) {
  if (memcmp(actual, expected, size) == 0) return;
  const uint8_t *got = actual, *wanted = expected;
  size_t i = 0;
  while (got[i] == wanted[i]) ++i;
  printf("%s:%d: byte %zu of %zu is 0x%02x, not 0x%02x\n", file, line, i, size, got[i], wanted[i]);
  check_fail();
}
#define EXPECT_BYTES(actual, expected, size) check_bytes(__FILE__, __LINE__, (actual), (expected), (size))

//===----------------------------------------------------------------------===//
// Buffers
//===----------------------------------------------------------------------===//

#define DEVICE_MEMORY                                                   \
  ((iree_hal_buffer_params_t){.type = IREE_HAL_MEMORY_TYPE_DEVICE_LOCAL, \
                              .usage = IREE_HAL_BUFFER_USAGE_TRANSFER | IREE_HAL_BUFFER_USAGE_DISPATCH})
#define HOST_MEMORY                                                                                          \
  ((iree_hal_buffer_params_t){.type = IREE_HAL_MEMORY_TYPE_HOST_LOCAL | IREE_HAL_MEMORY_TYPE_DEVICE_VISIBLE, \
                              .usage = IREE_HAL_BUFFER_USAGE_DEFAULT | IREE_HAL_BUFFER_USAGE_MAPPING |       \
                                       IREE_HAL_BUFFER_USAGE_MAPPING_PERSISTENT})

static inline iree_hal_buffer_t* new_buffer_in(iree_hal_buffer_params_t params, iree_device_size_t size) {
  iree_hal_buffer_t* buffer = NULL;
  OK(iree_hal_allocator_allocate_buffer(iree_hal_device_allocator(device), params, size, &buffer));
  return OWN(buffer);
}

static inline void upload(iree_hal_buffer_t* buffer, iree_device_size_t offset, const void* data, size_t size) {
  OK(iree_hal_device_transfer_h2d(device, data, buffer, offset, size, 0, PATIENTLY));
}

static inline void* download(iree_hal_buffer_t* buffer, iree_device_size_t offset, size_t size) {
  void* data = scratch(size);
  OK(iree_hal_device_transfer_d2h(device, buffer, offset, data, size, 0, PATIENTLY));
  return data;
}

static inline uint32_t word_at(iree_hal_buffer_t* buffer, size_t index) {
  return *(uint32_t*)download(buffer, 4 * index, 4);
}

// Device memory holding `data`, or zeros if that is NULL.
static inline iree_hal_buffer_t* new_buffer(const void* data, size_t size) {
  iree_hal_buffer_t* buffer = new_buffer_in(DEVICE_MEMORY, size);
  upload(buffer, 0, data ? data : scratch(size), size);
  return buffer;
}

static inline iree_hal_buffer_t* new_subspan(iree_hal_buffer_t* buffer, size_t offset, size_t size) {
  iree_hal_buffer_t* subspan = NULL;
  OK(iree_hal_buffer_subspan(buffer, offset, size, &subspan));
  return OWN(subspan);
}

static inline iree_hal_buffer_ref_t range(iree_hal_buffer_t* buffer, iree_device_size_t offset,
                                          iree_device_size_t length) {
  return iree_hal_make_buffer_ref(buffer, offset, length);
}

static inline iree_hal_buffer_ref_t whole(iree_hal_buffer_t* buffer) {
  return range(buffer, 0, iree_hal_buffer_byte_length(buffer));
}

static inline iree_hal_allocator_statistics_t statistics(void) {
  iree_hal_allocator_statistics_t counts;
  iree_hal_allocator_query_statistics(iree_hal_device_allocator(device), &counts);
  return counts;
}

//===----------------------------------------------------------------------===//
// Semaphores and commands
//===----------------------------------------------------------------------===//

static inline iree_hal_semaphore_t* new_semaphore(void) {
  iree_hal_semaphore_t* semaphore = NULL;
  OK(iree_hal_semaphore_create(device, 0, &semaphore));
  return OWN(semaphore);
}

static inline uint64_t value_of(iree_hal_semaphore_t* semaphore) {
  uint64_t value = UINT64_MAX;
  OK(iree_hal_semaphore_query(semaphore, &value));
  return value;
}

#define REACHES(semaphore, value) OK(iree_hal_semaphore_wait((semaphore), (value), PATIENTLY))
#define STAYS_BELOW(semaphore, value) \
  REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "", iree_hal_semaphore_wait((semaphore), (value), BRIEFLY))

// A command buffer that is recording, with `slots` entries in its binding table.
static inline iree_hal_command_buffer_t* begin_with(iree_hal_command_buffer_mode_t mode, size_t slots) {
  iree_hal_command_buffer_t* commands = NULL;
  OK(iree_hal_command_buffer_create(device, mode, IREE_HAL_COMMAND_CATEGORY_ANY, ANY_QUEUE, slots, &commands));
  OK(iree_hal_command_buffer_begin(commands));
  return OWN(commands);
}

static inline iree_hal_command_buffer_t* begin(void) { return begin_with(ONE_SHOT, 0); }

// What IREE's compiler asks for between any two dependent commands, even transfers.
static inline void barrier(iree_hal_command_buffer_t* commands) {
  iree_hal_execution_stage_t work = IREE_HAL_EXECUTION_STAGE_DISPATCH | IREE_HAL_EXECUTION_STAGE_TRANSFER;
  iree_hal_memory_barrier_t memory = {IREE_HAL_ACCESS_SCOPE_DISPATCH_WRITE, IREE_HAL_ACCESS_SCOPE_DISPATCH_READ};
  OK(iree_hal_command_buffer_execution_barrier(commands, work | IREE_HAL_EXECUTION_STAGE_COMMAND_RETIRE,
                                               work | IREE_HAL_EXECUTION_STAGE_COMMAND_ISSUE, 0, 1, &memory, 0, NULL));
}

static inline iree_status_t fill_words(iree_hal_command_buffer_t* commands, iree_hal_buffer_ref_t target,
                                       uint32_t word) {
  return iree_hal_command_buffer_fill_buffer(commands, target, &word, sizeof word);
}

static inline iree_status_t submit(iree_hal_semaphore_list_t waits, iree_hal_command_buffer_t* commands,
                                   iree_hal_semaphore_list_t signals) {
  return iree_hal_device_queue_execute(device, ANY_QUEUE, waits, signals, commands ? 1 : 0, &commands, NULL);
}

// Submits a finished command buffer and waits for it. `table` may be NULL.
static inline iree_status_t execute(iree_hal_command_buffer_t* commands,
                                    const iree_hal_buffer_binding_table_t* table) {
  iree_hal_semaphore_t* done = new_semaphore();
  iree_status_t status = iree_hal_device_queue_execute(device, ANY_QUEUE, NOTHING, AT(done, 1), 1, &commands, table);
  if (iree_status_is_ok(status)) status = iree_hal_semaphore_wait(done, 1, PATIENTLY);
  release_now(done);
  return status;
}

// Ends, runs and releases a command buffer.
static inline void finish(iree_hal_command_buffer_t* commands) {
  OK(iree_hal_command_buffer_end(commands));
  OK(execute(commands, NULL));
  release_now(commands);
}

static inline pthread_t spawn(void* (*body)(void*), void* argument) {
  pthread_t thread;
  EXPECT_EQ(pthread_create(&thread, NULL, body, argument), 0);
  return thread;
}

#endif  // HALYARD_CTESTS_SUPPORT_DEVICE_H_
