// Atomic operations on plain integers, and reference counts built on them. Any
// thread may use them.

#ifndef HALYARD_IREE_BASE_DETAIL_ATOMICS_H_
#define HALYARD_IREE_BASE_DETAIL_ATOMICS_H_

#include <stdint.h>

#include "iree/base/detail/assert.h"

typedef int32_t iree_atomic_int32_t;
typedef int64_t iree_atomic_int64_t;
typedef intptr_t iree_atomic_intptr_t;
typedef iree_atomic_int32_t iree_atomic_ref_count_t;

// These have the values that GCC and Clang give them.
typedef enum iree_memory_order_e {
  iree_memory_order_relaxed = 0,
  iree_memory_order_consume = 1,
  iree_memory_order_acquire = 2,
  iree_memory_order_release = 3,
  iree_memory_order_acq_rel = 4,
  iree_memory_order_seq_cst = 5,
} iree_memory_order_t;

#define iree_hardware_constructive_interference_size 64
#define iree_hardware_destructive_interference_size 64

#define IREE_ATOMIC_VAR_INIT(value) (value)

// Each takes the arguments of the C11 `atomic_*_explicit` function of its name.
#ifdef _MSC_VER
#include "iree/base/detail/atomics_msvc.h"
#else
#define iree_atomic_thread_fence(...) __atomic_thread_fence(__VA_ARGS__)
#define iree_atomic_load_auto(...) __atomic_load_n(__VA_ARGS__)
#define iree_atomic_store_auto(...) __atomic_store_n(__VA_ARGS__)
#define iree_atomic_exchange_auto(...) __atomic_exchange_n(__VA_ARGS__)
#define iree_atomic_fetch_add_auto(...) __atomic_fetch_add(__VA_ARGS__)
#define iree_atomic_fetch_sub_auto(...) __atomic_fetch_sub(__VA_ARGS__)
#define iree_atomic_fetch_and_auto(...) __atomic_fetch_and(__VA_ARGS__)
#define iree_atomic_fetch_or_auto(...) __atomic_fetch_or(__VA_ARGS__)
#define iree_atomic_fetch_xor_auto(...) __atomic_fetch_xor(__VA_ARGS__)
#define iree_atomic_compare_exchange_strong_auto(object, expected, value, ...) \
  __atomic_compare_exchange_n(object, expected, value, 0, __VA_ARGS__)
#define iree_atomic_compare_exchange_weak_auto(object, expected, value, ...) \
  __atomic_compare_exchange_n(object, expected, value, 1, __VA_ARGS__)
#endif

#define iree_atomic_load_int32 iree_atomic_load_auto
#define iree_atomic_store_int32 iree_atomic_store_auto
#define iree_atomic_exchange_int32 iree_atomic_exchange_auto
#define iree_atomic_fetch_add_int32 iree_atomic_fetch_add_auto
#define iree_atomic_fetch_sub_int32 iree_atomic_fetch_sub_auto
#define iree_atomic_fetch_and_int32 iree_atomic_fetch_and_auto
#define iree_atomic_fetch_or_int32 iree_atomic_fetch_or_auto
#define iree_atomic_fetch_xor_int32 iree_atomic_fetch_xor_auto
#define iree_atomic_compare_exchange_strong_int32 \
  iree_atomic_compare_exchange_strong_auto
#define iree_atomic_compare_exchange_weak_int32 \
  iree_atomic_compare_exchange_weak_auto

#define iree_atomic_load_int64 iree_atomic_load_auto
#define iree_atomic_store_int64 iree_atomic_store_auto
#define iree_atomic_exchange_int64 iree_atomic_exchange_auto
#define iree_atomic_fetch_add_int64 iree_atomic_fetch_add_auto
#define iree_atomic_fetch_sub_int64 iree_atomic_fetch_sub_auto
#define iree_atomic_fetch_and_int64 iree_atomic_fetch_and_auto
#define iree_atomic_fetch_or_int64 iree_atomic_fetch_or_auto
#define iree_atomic_fetch_xor_int64 iree_atomic_fetch_xor_auto
#define iree_atomic_compare_exchange_strong_int64 \
  iree_atomic_compare_exchange_strong_auto
#define iree_atomic_compare_exchange_weak_int64 \
  iree_atomic_compare_exchange_weak_auto

#define iree_atomic_load_intptr iree_atomic_load_auto
#define iree_atomic_store_intptr iree_atomic_store_auto
#define iree_atomic_exchange_intptr iree_atomic_exchange_auto
#define iree_atomic_fetch_add_intptr iree_atomic_fetch_add_auto
#define iree_atomic_fetch_sub_intptr iree_atomic_fetch_sub_auto
#define iree_atomic_fetch_and_intptr iree_atomic_fetch_and_auto
#define iree_atomic_fetch_or_intptr iree_atomic_fetch_or_auto
#define iree_atomic_fetch_xor_intptr iree_atomic_fetch_xor_auto
#define iree_atomic_compare_exchange_strong_intptr \
  iree_atomic_compare_exchange_strong_auto
#define iree_atomic_compare_exchange_weak_intptr \
  iree_atomic_compare_exchange_weak_auto

#define iree_atomic_ref_count_init_value(count, value) \
  iree_atomic_store_auto(count, value, iree_memory_order_relaxed)
#define iree_atomic_ref_count_init(count) \
  iree_atomic_ref_count_init_value(count, 1)
#define iree_atomic_ref_count_load(count) \
  iree_atomic_load_auto(count, iree_memory_order_acquire)
#define iree_atomic_ref_count_inc(count) \
  ((void)iree_atomic_fetch_add_auto(count, 1, iree_memory_order_relaxed))

// Gives the count from before the call: 1 means the caller was the last owner.
#define iree_atomic_ref_count_dec(count) \
  iree_atomic_fetch_sub_auto(count, 1, iree_memory_order_acq_rel)

// Ends the process unless the caller is the only owner.
#define iree_atomic_ref_count_abort_if_uses(count) \
  (iree_atomic_ref_count_load(count) == 1 ? (void)0 : iree_abort())
#define IREE_ASSERT_REF_COUNT_ZERO(count) \
  IREE_ASSERT(iree_atomic_ref_count_load(count) == 0)

#endif  // HALYARD_IREE_BASE_DETAIL_ATOMICS_H_
