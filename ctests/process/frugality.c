// Recording allocates nothing for each dispatch, and an idle device never wakes.
#define _GNU_SOURCE
#include <dirent.h>

#include "support/kernels.h"

// These take the place of glibc's for the whole process, and count the calling thread's calls.
static _Thread_local int allocations;
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void*, size_t);
void* malloc(size_t size) { return ++allocations, __libc_malloc(size); }
void* calloc(size_t count, size_t size) { return ++allocations, __libc_calloc(count, size); }
void* realloc(void* memory, size_t size) { return ++allocations, __libc_realloc(memory, size); }

static int allocations_to_record(kernel_t step, uint32_t dispatches) {
  iree_hal_buffer_t *zeros = new_buffer(scratch(256), 256), *total = new_buffer(scratch(256), 256);
  iree_hal_command_buffer_t* commands = begin();
  const int before = allocations;
  for (uint32_t i = 0; i < dispatches; ++i) {
    OK(record_step(commands, step, range(zeros, 0, 256), range(total, 0, 256), range(total, 0, 256), 1));
    barrier(commands);
  }
  const int count = allocations - before;
  finish(commands);
  EXPECT_EQ(word_at(total, 0), dispatches);
  return count;
}

STEP_TEST(recording_allocates_nothing_for_each_dispatch) {
  // The first list grows its arrays, by doubling, and leaves them for the next.
  const int first = allocations_to_record(step, 2000);
  EXPECT(first > 0 && first < 60);
  EXPECT_EQ(allocations_to_record(step, 2000), allocations_to_record(step, 20));
}

// How often the queue's thread has gone to sleep, or -1 if there is none.
static long queue_sleeps(void) {
  long sleeps = -1;
  DIR* threads = opendir("/proc/self/task");
  for (struct dirent* thread; (thread = readdir(threads));) {
    char path[300], text[4096] = "";
    snprintf(path, sizeof path, "/proc/self/task/%s/status", thread->d_name);
    FILE* status = fopen(path, "r");
    if (!status) continue;
    if (fread(text, 1, sizeof text - 1, status) && strstr(text, "halyard-queue") && strstr(text, "State:\tS")) {
      sleeps = atol(strstr(text, "voluntary_ctxt_switches:") + strlen("voluntary_ctxt_switches:"));
    }
    fclose(status);
  }
  closedir(threads);
  return sleeps;
}

DEVICE_TEST(an_idle_device_stops_waking) {
  expect_step_works(spirv_step());
  bool is_still = false;
  for (int tries = 0; tries < 100 && !is_still; ++tries) {
    const long before = queue_sleeps();
    sleep_ms(200);
    is_still = before >= 0 && queue_sleeps() == before;
  }
  EXPECT(is_still);
}
