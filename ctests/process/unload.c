// unload LIBRARY: loads the library, works with it on a thread that then ends, and unloads it, three
// times over. The last device is left open, with work waiting, as the process exits.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "halyard/halyard.h"

static void* library;
static bool leave_open;

#define CALL(name, ...) ((__typeof__(name)*)dlsym(library, #name))(__VA_ARGS__)
#define MUST(condition) ((condition) ? (void)0 : (printf("line %d failed\n", __LINE__), exit(1)))

static void* fill_and_check(void* unused) {
  const iree_allocator_t allocator = {NULL, dlsym(library, "iree_allocator_system_ctl")};
  iree_hal_device_t* device;
  iree_hal_buffer_t* buffer;
  iree_hal_semaphore_t* semaphore;
  uint64_t values[] = {1, 2, 3};
  uint32_t word = 0;
  MUST(!CALL(halyard_device_create, NULL, allocator, &device));
  MUST(!CALL(halyard_buffer_create, device, &word, 4, &buffer));
  MUST(!CALL(iree_hal_semaphore_create, device, 0, &semaphore));
  const iree_hal_semaphore_list_t none = {0}, first = {1, &semaphore, values}, second = {1, &semaphore, values + 1},
                                  third = {1, &semaphore, values + 2};
  MUST(!CALL(iree_hal_device_queue_fill, device, 1, none, first, buffer, 0, 4, "\x5A", 1));
  MUST(!CALL(iree_hal_semaphore_wait, semaphore, 1, iree_infinite_timeout()));
  MUST(!CALL(halyard_buffer_read, device, buffer, &word, 4) && word == 0x5A5A5A5A);
  MUST(!CALL(iree_hal_device_queue_fill, device, 1, second, third, buffer, 0, 4, "\x01", 1));
  if (!leave_open) {
    CALL(iree_hal_semaphore_release, semaphore);
    CALL(iree_hal_buffer_release, buffer);
    CALL(iree_hal_device_release, device);
  }
  return unused;
}

int main(int argc, char** argv) {
  MUST(argc == 2);
  for (int round = 0; round < 3; ++round) {
    pthread_t thread;
    leave_open = round == 2;
    MUST(library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL));
    MUST(!pthread_create(&thread, NULL, fill_and_check, NULL) && !pthread_join(thread, NULL));
    MUST(!dlclose(library));
  }
  puts("1 passed, 0 failed");
}
