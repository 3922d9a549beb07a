// What a host may do to its own process while Halyard is in it: block signals, fork, lock its memory and set its umask.

#define _GNU_SOURCE
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "support/device.h"
#include "support/system.h"

static const char kSource[] =
    "@group(0) @binding(0) var<storage, read_write> word: u32; @compute @workgroup_size(1) fn main() { word += 1; }";
static halyard_kernel_t* kernel;
static iree_hal_buffer_t* word;

static void load_and_run(void) {
  word = new_buffer(NULL, 4);
  OK(halyard_kernel_load(device, kSource, sizeof kSource - 1, NULL, &kernel));
  OK(halyard_kernel_set_buffer(kernel, "word", word));
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  EXPECT_EQ(word_at(word, 0), 1);
}

static void load_run_and_release(void) {
  load_and_run();
  halyard_kernel_release(kernel);
}

// A child that hangs is ended by its alarm.
static void in_child(void (*body)(void)) {
  fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    _exit(!check_run(&(check_test_t){"", body, NULL}));
  }
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

DEVICE_TEST(a_signal_that_the_host_blocks_waits_for_the_host) {
  load_run_and_release();
  sigset_t set;
  int number = 0;
  EXPECT(!sigemptyset(&set) && !sigaddset(&set, SIGTERM) && !pthread_sigmask(SIG_BLOCK, &set, NULL));
  EXPECT_EQ(kill(getpid(), SIGTERM), 0);
  sleep_ms(100);
  EXPECT(!sigwait(&set, &number) && number == SIGTERM && !pthread_sigmask(SIG_UNBLOCK, &set, NULL));
}

static iree_hal_semaphore_t* semaphore;
static iree_hal_buffer_t* in_heap;

static void use_what_was_inherited(void) {
  const iree_status_code_t code = IREE_STATUS_FAILED_PRECONDITION;
  uint32_t value = 0;
  iree_hal_semaphore_t* another = NULL;
  halyard_kernel_t* loaded = NULL;
  iree_hal_buffer_t* buffer = NULL;
  REFUSED(code, "forked", halyard_kernel_run(kernel, 1, 1, 1));
  REFUSED(code, "forked", halyard_kernel_load(device, kSource, sizeof kSource - 1, NULL, &loaded));
  REFUSED(code, "forked", iree_hal_device_transfer_d2h(device, word, 0, &value, 4, 0, PATIENTLY));
  REFUSED(code, "forked", iree_hal_allocator_allocate_buffer(iree_hal_device_allocator(device), DEVICE_MEMORY, 4, &buffer));
  REFUSED(code, "forked", iree_hal_semaphore_create(device, 0, &another));
  REFUSED(code, "forked", iree_hal_semaphore_wait(semaphore, 1, iree_infinite_timeout()));
  REFUSED(code, "forked", submit(NOTHING, NULL, AT(semaphore, 1)));
  OK(iree_hal_buffer_map_read(in_heap, 0, &value, 4));
  EXPECT_EQ(value, 42);
  halyard_kernel_release(kernel);
  iree_hal_semaphore_release(semaphore);
  iree_hal_buffer_release(word);
  iree_hal_device_release(device);
}

DEVICE_TEST(a_child_gets_a_status_from_its_parents_device_and_keeps_its_host_memory) {
  iree_hal_allocator_t* heap = NULL;
  OK(iree_hal_allocator_create_heap(IREE_SV("heap"), host_allocator, host_allocator, &heap));
  OK(iree_hal_allocator_allocate_buffer(OWN(heap), HOST_MEMORY, 4, &in_heap));
  OK(iree_hal_buffer_map_write(OWN(in_heap), 0, &(uint32_t){42}, 4));
  semaphore = new_semaphore();
  load_and_run();
  in_child(use_what_was_inherited);
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  EXPECT_EQ(word_at(word, 0), 2);
  halyard_kernel_release(kernel);
}

static void run_on_a_new_device(void) { run_on_device(load_run_and_release); }

static bool is_lavapipe;

// Lavapipe's device must work. A GPU's driver may refuse, as NVIDIA's does.
static void open_in_child(void) {
  iree_hal_device_t* opened = NULL;
  const iree_status_t status = halyard_device_create(NULL, iree_allocator_system(), &opened);
  if (is_lavapipe || iree_status_is_ok(status)) {
    OK(status);
    run_on_a_new_device();
  } else {
    REFUSED(IREE_STATUS_UNAVAILABLE, "forked while a device was open", status);
  }
  iree_hal_device_release(opened);
}

DEVICE_TEST(a_child_opens_a_device_of_its_own_where_the_driver_allows) {
  is_lavapipe = query("halyard", "software");
  load_run_and_release();
  in_child(open_in_child);
  // By now the parent's queue has gone to sleep.
  sleep_ms(300);
  in_child(open_in_child);
}

static void load_program(void) {
  halyard_program_t* program = NULL;
  OK(halyard_program_load(iree_make_const_byte_span(kSource, sizeof kSource - 1), NULL, NULL, NULL, iree_allocator_system(), &program));
  halyard_program_release(program);
}

static long newest_thread;
static void note_thread(const char* path) { newest_thread = iree_max(newest_thread, atol(strrchr(path, '/') + 1)); }

static void load_many_times(void) {
  load_program();
  EXPECT_EQ(each_entry("/proc/self/task", "", note_thread), 2);
  const long helper = newest_thread;
  for (int i = 0; i < 20; ++i) load_program();
  EXPECT_EQ(each_entry("/proc/self/task", "", note_thread), 2);
  EXPECT_EQ(newest_thread, helper);
}

TEST(one_helper_thread_serves_load_after_load) { in_child(load_many_times); }

static void load_with_memory_locked(void) {
  struct rusage before, after;
  load_program();
  getrusage(RUSAGE_SELF, &before);
  // Only root may lock this much. For others the test below is of the plain case.
  if (getuid() == 0) EXPECT_EQ(mlockall(MCL_FUTURE), 0);
  load_program();
  getrusage(RUSAGE_SELF, &after);
  EXPECT(after.ru_maxrss - before.ru_maxrss < 32 << 10);
}

TEST(a_helpers_stack_is_not_faulted_in_under_mlockall) { in_child(load_with_memory_locked); }

static mode_t expected_mode;
static void expect_mode(const char* path) {
  struct stat info;
  EXPECT_EQ(stat(path, &info), 0);
  EXPECT_EQ(info.st_mode & 0777, expected_mode);
}

TEST(cache_files_follow_the_umask) {
  const mode_t masks[] = {022, 077, 002};
  for (size_t i = 0; i < COUNT_OF(masks); ++i) {
    char folder[kPathSize];
    make_temporary_folder(folder);
    set_variable("HALYARD_CACHE_DIR", folder);
    const mode_t saved = umask(masks[i]);
    run_on_a_new_device();
    umask(saved);
    set_variable("HALYARD_CACHE_DIR", NULL);
    expected_mode = 0666 & ~masks[i];
    EXPECT(each_entry(folder, "", expect_mode) > 0);
    remove_flat_folder(folder);
  }
}
