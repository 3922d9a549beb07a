// MSL's scalars, vectors and matrices, with Metal's sizes and alignments.
#pragma once

namespace metal {

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned;
using ulong = unsigned long;

// clang has no 16-bit arithmetic on every CPU, so this rounds after each operation.
struct half {
  ushort bits;

  half() = default;
  half(float value) {
    const float size = __builtin_fabsf(value);
    const int exponent = size < 0x1p-14f ? -14 : __builtin_ilogbf(size);
    bits = value != value   ? 0x7E00
           : size >= 65520  ? 0x7C00
                            : (exponent + 14) * 1024 + int(__builtin_rintf(__builtin_ldexpf(size, 10 - exponent)));
    bits |= __builtin_signbit(value) ? 0x8000 : 0;
  }
  operator float() const {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const float size = exponent == 31  ? (fraction ? __builtin_nanf("") : __builtin_inff())
                       : exponent == 0 ? __builtin_ldexpf(fraction, -24)
                                       : __builtin_ldexpf(fraction + 1024, exponent - 25);
    return bits >> 15 ? -size : size;
  }
};

template <class T> concept Half = __is_same(T, half);
template <class T> concept Scalar = __is_arithmetic(T) || Half<T>;

#define STANDIN_HALF(op) template <Half T> T operator op(T a, T b) { return float(a) op float(b); }
STANDIN_HALF(+) STANDIN_HALF(-) STANDIN_HALF(*) STANDIN_HALF(/)

template <class T, int N> struct lanes;
template <class T> struct alignas(2 * sizeof(T)) lanes<T, 2> { union { T x, r; }; T y; };
template <class T> struct alignas(4 * sizeof(T)) lanes<T, 3> { union { T x, r; }; T y, z; };
template <class T> struct alignas(4 * sizeof(T)) lanes<T, 4> { union { T x, r; }; T y, z, w; };

#define STANDIN_EACH(type, lane) \
  type out;                      \
  for (int i = 0; i < N; ++i) out[i] = lane; \
  return out;

template <class T, int N> struct vec : lanes<T, N> {
  vec() = default;
  template <Scalar S> vec(S all) { for (int i = 0; i < N; ++i) (*this)[i] = T(all); }
  template <class S> explicit vec(vec<S, N> other) { put(0, other); }
  template <class A, class B, class... Rest> vec(A a, B b, Rest... rest) {
    int at = put(put(0, a), b);
    ((at = put(at, rest)), ...);
    if (at != N) __builtin_trap();
  }

  T& operator[](int i) { return (&this->x)[i]; }
  const T& operator[](int i) const { return (&this->x)[i]; }

  template <Scalar S> int put(int at, S part) { return (*this)[at] = T(part), at + 1; }
  template <class S, int M> int put(int at, vec<S, M> part) {
    for (int i = 0; i < M; ++i) at = put(at, part[i]);
    return at;
  }

  // cpu.py writes each of naga's swizzles as a call of this. Its helpers for external textures have one more.
  template <int... Picked> vec<T, sizeof...(Picked)> swizzle() const { return {(*this)[Picked]...}; }
  vec<T, 3> get_rgb() const { return swizzle<0, 1, 2>(); }
  __declspec(property(get = get_rgb)) vec<T, 3> rgb;

  using mask = vec<bool, N>;
#define STANDIN_BINARY(type, op) friend type operator op(vec a, vec b) { STANDIN_EACH(type, a[i] op b[i]) }
  STANDIN_BINARY(vec, +) STANDIN_BINARY(vec, -) STANDIN_BINARY(vec, *) STANDIN_BINARY(vec, /)
  STANDIN_BINARY(vec, %) STANDIN_BINARY(vec, &) STANDIN_BINARY(vec, |) STANDIN_BINARY(vec, ^)
  STANDIN_BINARY(mask, ==) STANDIN_BINARY(mask, !=) STANDIN_BINARY(mask, <) STANDIN_BINARY(mask, <=)
  STANDIN_BINARY(mask, >) STANDIN_BINARY(mask, >=) STANDIN_BINARY(mask, &&) STANDIN_BINARY(mask, ||)
  friend vec operator<<(vec a, vec<uint, N> b) { STANDIN_EACH(vec, a[i] << b[i]) }
  friend vec operator>>(vec a, vec<uint, N> b) { STANDIN_EACH(vec, a[i] >> b[i]) }
  friend vec operator-(vec a) { STANDIN_EACH(vec, -a[i]) }
  friend vec operator~(vec a) { STANDIN_EACH(vec, ~a[i]) }
  friend mask operator!(vec a) { STANDIN_EACH(mask, !a[i]) }
};

template <class T, int Columns, int Rows> struct matrix {
  using Column = vec<T, Rows>;
  Column columns[Columns];

  matrix() = default;
  template <class... Rest> matrix(Column first, Column second, Rest... rest) : columns{first, second, rest...} {}
  template <class S> explicit matrix(matrix<S, Columns, Rows> other) {
    for (int i = 0; i < Columns; ++i) columns[i] = Column(other[i]);
  }

  Column& operator[](int i) { return columns[i]; }
  const Column& operator[](int i) const { return columns[i]; }

  static constexpr int N = Columns;
  friend matrix operator+(matrix a, matrix b) { STANDIN_EACH(matrix, a[i] + b[i]) }
  friend matrix operator-(matrix a, matrix b) { STANDIN_EACH(matrix, a[i] - b[i]) }
  friend matrix operator*(matrix m, T factor) { STANDIN_EACH(matrix, m[i] * factor) }
  friend matrix operator*(T factor, matrix m) { return m * factor; }
  friend Column operator*(matrix m, vec<T, Columns> v) {
    Column sum = 0;
    for (int i = 0; i < Columns; ++i) sum = sum + m[i] * v[i];
    return sum;
  }
  friend vec<T, Columns> operator*(Column v, matrix m) { return transpose(m) * v; }
};

template <class T, int Rows, int N> matrix<T, N, Rows> transpose(matrix<T, Rows, N> m) {
  matrix<T, N, Rows> out;
  for (int i = 0; i < N * Rows; ++i) out[i / Rows][i % Rows] = m[i % Rows][i / Rows];
  return out;
}

template <class T, int Inner, int Rows, int N>
matrix<T, N, Rows> operator*(matrix<T, Inner, Rows> a, matrix<T, N, Inner> b) {
  using Product = matrix<T, N, Rows>;
  STANDIN_EACH(Product, a * b[i])
}

template <class T> struct packed3 {
  T lanes[3];

  packed3() = default;
  packed3(vec<T, 3> v) : lanes{v.x, v.y, v.z} {}
  operator vec<T, 3>() const { return {lanes[0], lanes[1], lanes[2]}; }
  T& operator[](int i) { return lanes[i]; }
  T operator[](int i) const { return lanes[i]; }
};

// Metal has these names both in its namespace and outside it.
namespace names {
#define STANDIN_NAMES(T) \
  using T##2 = vec<T, 2>; using T##3 = vec<T, 3>; using T##4 = vec<T, 4>; using packed_##T##3 = packed3<T>; \
  using packed_##T##4 = vec<T, 4>;
STANDIN_NAMES(bool) STANDIN_NAMES(char) STANDIN_NAMES(uchar) STANDIN_NAMES(short) STANDIN_NAMES(ushort)
STANDIN_NAMES(int) STANDIN_NAMES(uint) STANDIN_NAMES(long) STANDIN_NAMES(ulong) STANDIN_NAMES(half)
STANDIN_NAMES(float)
#define STANDIN_MATRICES(T, C) \
  using T##C##x2 = matrix<T, C, 2>; using T##C##x3 = matrix<T, C, 3>; using T##C##x4 = matrix<T, C, 4>;
STANDIN_MATRICES(float, 2) STANDIN_MATRICES(float, 3) STANDIN_MATRICES(float, 4)
STANDIN_MATRICES(half, 2) STANDIN_MATRICES(half, 3) STANDIN_MATRICES(half, 4)
}  // namespace names
using namespace names;

}  // namespace metal

using namespace metal::names;
using metal::half, metal::uchar, metal::ulong, metal::ushort;

inline half operator""h(long double value) { return float(value); }
template <class To, class From> To as_type(From value) { return __builtin_bit_cast(To, value); }
