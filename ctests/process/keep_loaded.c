// Preloaded beside AddressSanitizer.

#define _POSIX_C_SOURCE 200809L
#include <stdlib.h>

// Drivers stay in memory, so that LeakSanitizer sees their globals and their names.
int dlclose(void* handle) {
  (void)handle;
  return 0;
}

// The leaks of programs that a test runs, such as clspv, are not ours.
__attribute__((constructor)) static void spare_children(void) { unsetenv("LD_PRELOAD"); }
