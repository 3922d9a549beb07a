// MSL's arithmetic, relational and geometric functions.
#pragma once

#include "types.h"

namespace metal {

#define STANDIN_UNARY(name, value)                    \
  template <Scalar T> T name(T a) { return value; }   \
  template <class T, int N, class V = vec<T, N>> V name(vec<T, N> a) { STANDIN_EACH(V, name(a[i])) }
#define STANDIN_MATH(name) STANDIN_UNARY(name, __builtin_##name##f(a))
STANDIN_MATH(acos) STANDIN_MATH(acosh) STANDIN_MATH(asin) STANDIN_MATH(asinh) STANDIN_MATH(atan) STANDIN_MATH(atanh)
STANDIN_MATH(ceil) STANDIN_MATH(cos) STANDIN_MATH(cosh) STANDIN_MATH(exp) STANDIN_MATH(exp2) STANDIN_MATH(floor)
STANDIN_MATH(log) STANDIN_MATH(log2) STANDIN_MATH(rint) STANDIN_MATH(round) STANDIN_MATH(sin) STANDIN_MATH(sinh)
STANDIN_MATH(sqrt) STANDIN_MATH(tan) STANDIN_MATH(tanh) STANDIN_MATH(trunc)
STANDIN_UNARY(abs, a <= 0 ? T(0 - a) : a)
STANDIN_UNARY(fract, a - floor(a))
STANDIN_UNARY(rsqrt, 1 / sqrt(a))
STANDIN_UNARY(saturate, a < 0 ? T(0) : a > 1 ? T(1) : a)
STANDIN_UNARY(sign, (a > 0) - (a < 0))

template <Scalar T> T min(T a, T b) { return b < a || a != a ? b : a; }
template <Scalar T> T max(T a, T b) { return b > a || a != a ? b : a; }
template <Scalar T> T atan2(T a, T b) { return __builtin_atan2f(a, b); }
template <Scalar T> T fmod(T a, T b) { return __builtin_fmodf(a, b); }
template <Scalar T> T pow(T a, T b) { return __builtin_powf(a, b); }
template <Scalar T> T step(T edge, T a) { return edge <= a; }
template <Scalar T> T fma(T a, T b, T c) { return __builtin_fmaf(a, b, c); }
template <Scalar T> T ldexp(T a, int exponent) { return __builtin_ldexpf(a, exponent); }
template <Scalar T> T frexp(T a, int& exponent) { return __builtin_frexpf(a, &exponent); }
template <Scalar T> T modf(T a, T& whole) { return a - (whole = trunc(a)); }
template <Scalar T> T select(T a, __decltype(a) b, bool second) { return second ? b : a; }

#define STANDIN_LANEWISE(name, lane, ...) \
  template <class T, int N, class V = vec<T, N>> V name(vec<T, N> a, __VA_ARGS__) { STANDIN_EACH(V, lane) }
#define STANDIN_PAIRWISE(name) STANDIN_LANEWISE(name, name(a[i], b[i]), __decltype(a) b)
STANDIN_PAIRWISE(min) STANDIN_PAIRWISE(max) STANDIN_PAIRWISE(atan2) STANDIN_PAIRWISE(fmod) STANDIN_PAIRWISE(pow)
STANDIN_PAIRWISE(step)
STANDIN_LANEWISE(fma, fma(a[i], b[i], c[i]), __decltype(a) b, __decltype(a) c)
STANDIN_LANEWISE(ldexp, ldexp(a[i], exponent[i]), vec<int, N> exponent)
STANDIN_LANEWISE(frexp, frexp(a[i], exponent[i]), vec<int, N>& exponent)
STANDIN_LANEWISE(modf, modf(a[i], whole[i]), vec<T, N>& whole)
STANDIN_LANEWISE(select, second[i] ? b[i] : a[i], __decltype(a) b, typename vec<T, N>::mask second)

template <class T> T clamp(T a, __decltype(a) low, __decltype(a) high) { return min(max(a, low), high); }
template <class T> T mix(T a, T b, __decltype(a) weight) { return a + (b - a) * weight; }
template <class T> T smoothstep(T low, T high, T a) {
  const T t = saturate((a - low) / (high - low));
  return t * t * (T(3) - T(2) * t);
}

inline bool any(bool only) { return only; }
template <int N> bool any(vec<bool, N> lanes) {
  for (int i = 0; i < N; ++i) if (lanes[i]) return true;
  return false;
}
template <class T> bool all(T lanes) { return !any(!lanes); }

template <class T, int N> T dot(vec<T, N> a, vec<T, N> b) {
  T sum = 0;
  for (int i = 0; i < N; ++i) sum = sum + a[i] * b[i];
  return sum;
}
template <class T, int N> T length(vec<T, N> a) { return sqrt(dot(a, a)); }
template <class T, int N> T distance(vec<T, N> a, vec<T, N> b) { return length(a - b); }
template <class V> V normalize(V a) { return a / length(a); }
template <class V> V faceforward(V a, V incident, V normal) { return dot(incident, normal) < 0 ? a : -a; }
template <class V> V reflect(V incident, V normal) { return incident - normal * (2 * dot(normal, incident)); }
template <class V> V refract(V incident, V normal, float ratio) {
  const float cosine = dot(normal, incident), k = 1 - ratio * ratio * (1 - cosine * cosine);
  return k < 0 ? V(0) : incident * ratio - normal * (ratio * cosine + sqrt(k));
}
template <class T> vec<T, 3> cross(vec<T, 3> a, vec<T, 3> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T, int N> T determinant(matrix<T, N, N> m) {
  if constexpr (N == 2) {
    return m[0][0] * m[1][1] - m[1][0] * m[0][1];
  } else {
    T sum = 0;
    for (int row = 0; row < N; ++row) {
      matrix<T, N - 1, N - 1> rest;
      for (int i = 0; i < N - 1; ++i) for (int j = 0; j < N - 1; ++j) rest[i][j] = m[i + 1][j + (j >= row)];
      sum = sum + T(row % 2 ? -1 : 1) * m[0][row] * determinant(rest);
    }
    return sum;
  }
}

}  // namespace metal
