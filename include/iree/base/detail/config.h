// Constants of the target and of the library's configuration. Include
// iree/base/api.h instead of this file.

#ifndef HALYARD_IREE_BASE_DETAIL_CONFIG_H_
#define HALYARD_IREE_BASE_DETAIL_CONFIG_H_

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(_WIN32)
#include <malloc.h>
#else
#include <alloca.h>
#endif

#include "iree/base/detail/atomics.h"
#include "iree/base/detail/attributes.h"
#include "iree/base/detail/tracing.h"

#if UINTPTR_MAX != UINT64_MAX || \
    (!defined(_WIN32) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
#error "Halyard needs a 64-bit little-endian target"
#endif

enum iree_arch_enum_e {
  IREE_ARCH_ENUM_ARM_32,
  IREE_ARCH_ENUM_ARM_64,
  IREE_ARCH_ENUM_RISCV_32,
  IREE_ARCH_ENUM_RISCV_64,
  IREE_ARCH_ENUM_WASM_32,
  IREE_ARCH_ENUM_WASM_64,
  IREE_ARCH_ENUM_X86_32,
  IREE_ARCH_ENUM_X86_64,
};

#if defined(__x86_64__) || defined(_M_X64)
#define IREE_ARCH "x86_64"
#define IREE_ARCH_ENUM IREE_ARCH_ENUM_X86_64
#define IREE_ARCH_X86_64 1
#elif defined(__aarch64__) || defined(_M_ARM64)
#define IREE_ARCH "arm_64"
#define IREE_ARCH_ENUM IREE_ARCH_ENUM_ARM_64
#define IREE_ARCH_ARM_64 1
#endif

#if defined(__linux__)
#define IREE_PLATFORM_LINUX 1
#elif defined(__APPLE__)
#define IREE_PLATFORM_APPLE 1
#elif defined(_WIN32)
#define IREE_PLATFORM_WINDOWS 1
#endif

#if defined(_MSC_VER)
#define IREE_COMPILER_MSVC 1
#define iree_max_align_t 16
#else
#if defined(__clang__)
#define IREE_COMPILER_CLANG 1
#else
#define IREE_COMPILER_GCC 1
#endif
#define IREE_COMPILER_GCC_COMPAT 1
#define iree_max_align_t sizeof(long double)
#endif

#define IREE_ENDIANNESS_LITTLE 1
#define IREE_PTR_SIZE 8
#define IREE_PTR_SIZE_64
#define IREE_MEMORY_ACCESS_ALIGNMENT_REQUIRED 0
#define IREE_MEMORY_ACCESS_ALIGNMENT_REQUIRED_8 0
#define IREE_MEMORY_ACCESS_ALIGNMENT_REQUIRED_16 0
#define IREE_MEMORY_ACCESS_ALIGNMENT_REQUIRED_32 0
#define IREE_MEMORY_ACCESS_ALIGNMENT_REQUIRED_64 0

#define IREE_HOST_SIZE_T size_t
#define IREE_HOST_SIZE_MAX SIZE_MAX
#define PRIhsz "zu"
#define IREE_DEVICE_SIZE_T size_t
#define IREE_DEVICE_SIZE_MAX SIZE_MAX
#define PRIdsz "zu"
#define IREE_STRING_VIEW_NPOS IREE_HOST_SIZE_MAX

// Times and durations are in nanoseconds.
#define IREE_TIME_INFINITE_PAST INT64_MIN
#define IREE_TIME_INFINITE_FUTURE INT64_MAX
#define IREE_DURATION_ZERO 0
#define IREE_DURATION_INFINITE INT64_MAX

#define IREE_LOOP_INLINE_STORAGE_SIZE 512
#define IREE_HAVE_WAIT_TYPE_EVENTFD 1
#define IREE_HAVE_WAIT_TYPE_LOCAL_FUTEX 1
#define IREE_HAVE_WAIT_TYPE_PIPE 1

// IREE's build switches. The library has one configuration, so these describe
// it and cannot be set.
#define IREE_STATUS_MODE 2
#define IREE_STATUS_FEATURE_SOURCE_LOCATION 1
#define IREE_STATUS_FEATURE_ANNOTATIONS 2
#define IREE_STATUS_FEATURE_STACK_TRACE 4
#define IREE_STATUS_FEATURES \
  (IREE_STATUS_FEATURE_SOURCE_LOCATION | IREE_STATUS_FEATURE_ANNOTATIONS)
#define IREE_FILE_IO_ENABLE 1
#define IREE_HAL_COMMAND_BUFFER_VALIDATION_ENABLE 1
#define IREE_HAL_HEAP_BUFFER_ALIGNMENT 64
#define IREE_HAL_MODULE_STRING_UTIL_ENABLE 1
#define IREE_HAL_VERBOSE_TRACING_ENABLE 0
#define IREE_STATISTICS_ENABLE 1
#define IREE_STATUS_MAX_STACK_TRACE_FRAMES 16
#define IREE_SYNCHRONIZATION_DISABLE_UNSAFE 0
#define IREE_TRACING_MODE 0
#define IREE_VM_BACKTRACE_ENABLE 1
#define IREE_VM_BYTECODE_DISPATCH_COMPUTED_GOTO_ENABLE 0
#define IREE_VM_BYTECODE_VERIFICATION_ENABLE 1
#define IREE_VM_EXECUTION_TRACING_ENABLE 0
#define IREE_VM_EXECUTION_TRACING_FORCE_ENABLE 0
#define IREE_VM_EXECUTION_TRACING_SRC_LOC_ENABLE 0
#define IREE_VM_EXT_F32_ENABLE 1
#define IREE_VM_EXT_F64_ENABLE 1
#define IREE_VM_UBSAN_CHECKABLE_ENABLE 0

#endif  // HALYARD_IREE_BASE_DETAIL_CONFIG_H_
