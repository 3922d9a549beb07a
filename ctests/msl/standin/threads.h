// MSL's atomics, barriers and operations on SIMD groups.
#pragma once

#include "maths.h"
#include "runtime.h"

namespace metal {

// Invocations never run at the same time, so plain operations are atomic, and fences have nothing to do.
enum memory_order { memory_order_relaxed, memory_order_seq_cst };
template <class T> struct atomic { T value; };
using atomic_int = atomic<int>;
using atomic_uint = atomic<uint>;
using atomic_float = atomic<float>;
template <class T> T atomic_load_explicit(const atomic<T>* at, memory_order) { return at->value; }
#define STANDIN_ATOMIC(name, result)                                                              \
  template <class T> T atomic_##name##_explicit(atomic<T>* at, __decltype(T()) b, memory_order) { \
    const T a = at->value;                                                                        \
    at->value = result;                                                                           \
    return a;                                                                                     \
  }
STANDIN_ATOMIC(store, b) STANDIN_ATOMIC(exchange, b) STANDIN_ATOMIC(fetch_add, a + b) STANDIN_ATOMIC(fetch_sub, a - b)
STANDIN_ATOMIC(fetch_min, min(a, b)) STANDIN_ATOMIC(fetch_max, max(a, b))
STANDIN_ATOMIC(fetch_and, a & b) STANDIN_ATOMIC(fetch_or, a | b) STANDIN_ATOMIC(fetch_xor, a ^ b)

// It fails every other time for no reason, as Metal's may.
template <class T>
bool atomic_compare_exchange_weak_explicit(atomic<T>* at, T* old, __decltype(T()) value, memory_order, memory_order) {
  static bool is_willing = false;
  const bool exchanges = at->value == *old && (is_willing = !is_willing);
  *old = at->value;
  if (exchanges) at->value = value;
  return exchanges;
}

enum class mem_flags { mem_none = 0, mem_device = 1, mem_threadgroup = 2, mem_texture = 4 };
enum thread_scope { thread_scope_device };
inline mem_flags operator|(mem_flags a, mem_flags b) { return mem_flags(int(a) | int(b)); }
inline void threadgroup_barrier(mem_flags) { standin::wait_for_threadgroup(); }
inline void simdgroup_barrier(mem_flags) { standin::wait_for_simdgroup(); }
inline void atomic_thread_fence(mem_flags, memory_order, thread_scope) {}

template <Scalar T> T simd_shuffle(T value, uint lane) {
  union { ulong bits; T typed; } word = {};
  word.typed = value;
  word.bits = standin::exchange(word.bits, lane);
  return word.typed;
}
STANDIN_LANEWISE(simd_shuffle, simd_shuffle(a[i], lane), uint lane)
template <class T> T simd_broadcast(T value, uint lane) { return simd_shuffle(value, lane); }
template <class T> T simd_broadcast_first(T value) { return simd_shuffle(value, 0); }
template <class T> T simd_shuffle_xor(T value, uint mask) { return simd_shuffle(value, standin::lane() ^ mask); }
template <class T> T simd_shuffle_up(T value, uint delta) { return simd_shuffle(value, standin::lane() - delta); }
template <class T> T simd_shuffle_down(T value, uint delta) { return simd_shuffle(value, standin::lane() + delta); }

// Combines the values of the lanes below `end`.
#define STANDIN_FOLD(name, start, result, end)                    \
  template <class T> T simd_##name(T own) {                       \
    T a = start;                                                  \
    for (uint lane = 0; lane < standin::lane_count(); ++lane) {   \
      const T b = simd_shuffle(own, lane);                        \
      if (lane < end) a = result;                                 \
    }                                                             \
    return a;                                                     \
  }
#define STANDIN_REDUCE(name, start, result) STANDIN_FOLD(name, start, result, standin::kSimdWidth)
#define STANDIN_SCANS(name, start, result)                                  \
  STANDIN_REDUCE(name, start, result)                                       \
  STANDIN_FOLD(prefix_exclusive_##name, start, result, standin::lane())     \
  STANDIN_FOLD(prefix_inclusive_##name, start, result, standin::lane() + 1)
STANDIN_SCANS(sum, 0, a + b) STANDIN_SCANS(product, 1, a * b)
STANDIN_REDUCE(max, own, max(a, b)) STANDIN_REDUCE(min, own, min(a, b)) STANDIN_REDUCE(xor, 0, a ^ b)
STANDIN_REDUCE(and, own, a & b) STANDIN_REDUCE(or, own, a | b)
inline bool simd_all(bool holds) { return simd_and(uint(holds)); }
inline bool simd_any(bool holds) { return simd_or(uint(holds)); }
inline ulong simd_ballot(bool holds) { return simd_or(ulong(holds) << standin::lane()); }

}  // namespace metal

using uint64_t = unsigned long;
