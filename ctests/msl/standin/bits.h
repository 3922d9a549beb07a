// MSL's functions on integers' bits, and its packing of vectors into words.
#pragma once

#include "maths.h"

namespace metal {

template <class T> constexpr uint kBits = 8 * sizeof(T);
template <class T> ulong unsigned_bits(T a) { return ulong(a) & ~0ul >> (64 - kBits<T>); }

STANDIN_UNARY(popcount, __builtin_popcountl(unsigned_bits(a)))
STANDIN_UNARY(clz, a == 0 ? kBits<T> : __builtin_clzl(unsigned_bits(a)) - (64 - kBits<T>))
STANDIN_UNARY(ctz, a == 0 ? kBits<T> : __builtin_ctzl(a))
STANDIN_UNARY(reverse_bits, __builtin_bitreverse64(a) >> (64 - kBits<T>))

template <Scalar T> T extract_bits(T value, uint offset, uint count) {
  const uint spare = kBits<T> - count;
  return count == 0 ? 0 : T(value << (spare - offset)) >> spare;
}
template <Scalar T> T insert_bits(T value, T field, uint offset, uint count) {
  const ulong mask = count == 0 ? 0 : ~0ul >> (64 - count) << offset;
  return (value & ~mask) | (ulong(field) << offset & mask);
}
STANDIN_LANEWISE(extract_bits, extract_bits(a[i], offset, count), uint offset, uint count)
STANDIN_LANEWISE(insert_bits, insert_bits(a[i], b[i], offset, count), __decltype(a) b, uint offset, uint count)

#define STANDIN_PACKING(name, Fields, Floats, least, most)                                                       \
  inline uint pack_float_to_##name(Floats a) { return as_type<uint>(Fields(rint(clamp(a, least, 1) * most))); } \
  inline Floats unpack_##name##_to_float(uint packed) { return max(Floats(as_type<Fields>(packed)) / most, least); }
STANDIN_PACKING(snorm4x8, char4, float4, -1, 127) STANDIN_PACKING(unorm4x8, uchar4, float4, 0, 255)
STANDIN_PACKING(snorm2x16, short2, float2, -1, 32767) STANDIN_PACKING(unorm2x16, ushort2, float2, 0, 65535)

inline float4 unpack_unorm10a2_to_float(uint packed) {
  const uint4 most(1023, 1023, 1023, 3);
  return float4(uint4(packed) >> uint4(0, 10, 20, 30) & most) / float4(most);
}

}  // namespace metal
