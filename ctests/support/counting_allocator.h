// A host allocator that counts its live blocks and can be made to fail.

#ifndef HALYARD_CTESTS_SUPPORT_COUNTING_ALLOCATOR_H_
#define HALYARD_CTESTS_SUPPORT_COUNTING_ALLOCATOR_H_

#include "iree/base/api.h"

typedef struct counter_t {
  int live;
  bool exhausted;
} counter_t;

static inline iree_status_t counting_ctl(void* self,
                                         iree_allocator_command_t command,
                                         const void* params, void** inout_ptr) {
  counter_t* counter = self;
  if (command == IREE_ALLOCATOR_COMMAND_FREE) {
    counter->live -= 1;
  } else if (counter->exhausted) {
    return iree_make_status(IREE_STATUS_RESOURCE_EXHAUSTED, "no memory left");
  } else if (command != IREE_ALLOCATOR_COMMAND_REALLOC || !*inout_ptr) {
    counter->live += 1;
  }
  return iree_allocator_system_ctl(NULL, command, params, inout_ptr);
}

static inline iree_allocator_t counting(counter_t* counter) {
  return (iree_allocator_t){counter, counting_ctl};
}

#endif  // HALYARD_CTESTS_SUPPORT_COUNTING_ALLOCATOR_H_
