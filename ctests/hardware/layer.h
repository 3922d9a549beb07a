// What the imitating layer has seen since a test last cleared it.

#ifndef HALYARD_CTESTS_HARDWARE_LAYER_H_
#define HALYARD_CTESTS_HARDWARE_LAYER_H_

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  int fills, large_unaligned_fills;
  int timeline_semaphores;
  int invalidations;
  _Atomic int allocations, query_pools, command_pools_made;
  int most_allocations, most_query_pools;
  int allocations_over_their_heap;
  // Threads other than the process's first that have called the driver.
  _Atomic int callers, callers_alive;
  // Of the latest device.
  bool has_update_after_bind, has_memory_model;
  // Of the latest pipeline.
  uint32_t subgroup_size;
  bool has_full_subgroups;
} seen_t;

extern seen_t seen;

#endif  // HALYARD_CTESTS_HARDWARE_LAYER_H_
