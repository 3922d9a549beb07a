// What the benchmarks share: medians, and the matrix product's data.
#pragma once
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline double now_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static inline int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static inline double median(double* values, int count) {
  qsort(values, count, sizeof *values, ascending);
  return values[count / 2];
}

// The median time of the statement over `runs` runs, after two that warm up.
#define MEDIAN_US(runs, ...)                                \
  ({                                                        \
    double times_[runs];                                    \
    for (int run_ = -2; run_ < (runs); ++run_) {            \
      const double start_ = now_us();                       \
      __VA_ARGS__;                                          \
      if (run_ >= 0) times_[run_] = now_us() - start_;      \
    }                                                       \
    median(times_, runs);                                   \
  })

static inline void report(const char* row, double value, const char* unit) {
  printf("%-22s %11.3f %s\n", row, value, unit);
}

static inline void require(int holds, const char* what) {
  if (holds) return;
  printf("failed: %s\n", what);
  exit(1);
}

enum { SIDE = 2048, MATRIX_BYTES = SIDE * SIDE * sizeof(float), PRODUCTS = 10 };

// Small integers, so that every sum is exact.
static inline float* new_matrix(unsigned seed) {
  float* matrix = malloc(MATRIX_BYTES);
  for (unsigned i = 0; i < SIDE * SIDE; ++i) matrix[i] = (float)((i + seed) * 2654435761u >> 29) - 4;
  return matrix;
}

static inline void check_product(const float* a, const float* b, const float* c, float salt) {
  for (int i = 0; i < SIDE * SIDE; i += 4099) {
    float sum = 0;
    for (int k = 0; k < SIDE; ++k) sum += a[i / SIDE * SIDE + k] * b[k * SIDE + i % SIDE];
    require(c[i] == sum + salt, "the product is right");
  }
}
