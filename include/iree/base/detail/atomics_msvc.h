// The operations of atomics.h, for MSVC. All are sequentially consistent,
// whichever order is asked for, and give 64-bit values.

#ifndef HALYARD_IREE_BASE_DETAIL_ATOMICS_MSVC_H_
#define HALYARD_IREE_BASE_DETAIL_ATOMICS_MSVC_H_

#include <intrin.h>
#include <stdbool.h>
#include <stddef.h>

// Stores `value` if the object holds `expected`, and gives what it held.
static inline int64_t iree_detail_atomic_swap_if(const volatile void* object,
                                                 size_t size, int64_t expected,
                                                 int64_t value) {
  if (size == 8) {
    return _InterlockedCompareExchange64((volatile long long*)object, value,
                                         expected);
  }
  return _InterlockedCompareExchange((volatile long*)object, (long)value,
                                     (long)expected);
}

// `operation` is one of `=+-&|^`. Gives what the object held.
static inline int64_t iree_detail_atomic_update(volatile void* object,
                                                size_t size, char operation,
                                                int64_t operand) {
  for (int64_t expected = 0;;) {
    const uint64_t a = (uint64_t)expected, b = (uint64_t)operand;
    const uint64_t value = operation == '+'   ? a + b
                           : operation == '-' ? a - b
                           : operation == '&' ? a & b
                           : operation == '|' ? a | b
                           : operation == '^' ? a ^ b
                                              : b;
    const int64_t held =
        iree_detail_atomic_swap_if(object, size, expected, (int64_t)value);
    if (held == expected) return held;
    expected = held;
  }
}

static inline bool iree_detail_atomic_compare_exchange(volatile void* object,
                                                       size_t size,
                                                       void* expected,
                                                       int64_t value) {
  const int64_t wanted = size == 8 ? *(int64_t*)expected : *(int32_t*)expected;
  const int64_t held = iree_detail_atomic_swap_if(object, size, wanted, value);
  if (size == 8) {
    *(int64_t*)expected = held;
  } else {
    *(int32_t*)expected = (int32_t)held;
  }
  return held == wanted;
}

static inline void iree_atomic_thread_fence(iree_memory_order_t order) {
  int32_t unused = order;
  iree_detail_atomic_swap_if(&unused, sizeof unused, 0, 0);
}

#define IREE_DETAIL_ATOMIC_UPDATE(object, operation, operand) \
  iree_detail_atomic_update(object, sizeof *(object), operation, operand)

#define iree_atomic_load_auto(object, order) \
  iree_detail_atomic_swap_if(object, sizeof *(object), 0, 0)
#define iree_atomic_store_auto(object, value, order) \
  ((void)IREE_DETAIL_ATOMIC_UPDATE(object, '=', value))
#define iree_atomic_exchange_auto(object, value, order) \
  IREE_DETAIL_ATOMIC_UPDATE(object, '=', value)
#define iree_atomic_fetch_add_auto(object, value, order) \
  IREE_DETAIL_ATOMIC_UPDATE(object, '+', value)
#define iree_atomic_fetch_sub_auto(object, value, order) \
  IREE_DETAIL_ATOMIC_UPDATE(object, '-', value)
#define iree_atomic_fetch_and_auto(object, value, order) \
  IREE_DETAIL_ATOMIC_UPDATE(object, '&', value)
#define iree_atomic_fetch_or_auto(object, value, order) \
  IREE_DETAIL_ATOMIC_UPDATE(object, '|', value)
#define iree_atomic_fetch_xor_auto(object, value, order) \
  IREE_DETAIL_ATOMIC_UPDATE(object, '^', value)
#define iree_atomic_compare_exchange_strong_auto(object, expected, value, ...) \
  iree_detail_atomic_compare_exchange(object, sizeof *(object), expected, value)
#define iree_atomic_compare_exchange_weak_auto \
  iree_atomic_compare_exchange_strong_auto

#endif  // HALYARD_IREE_BASE_DETAIL_ATOMICS_MSVC_H_
