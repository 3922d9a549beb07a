// Compiler attributes and hints, for GCC and Clang.

#ifndef HALYARD_IREE_BASE_DETAIL_ATTRIBUTES_H_
#define HALYARD_IREE_BASE_DETAIL_ATTRIBUTES_H_

#ifdef __cplusplus
#define IREE_API_EXPORT extern "C"
#define IREE_API_EXPORT_VARIABLE extern "C"
#define IREE_RESTRICT __restrict__
#define IREE_DECLTYPE(value) decltype(value)
#else
#define IREE_API_EXPORT
#define IREE_API_EXPORT_VARIABLE extern
#define IREE_RESTRICT restrict
#define IREE_DECLTYPE(value) __typeof__(value)
#endif
#define IREE_API_PTR

#define IREE_HAVE_ATTRIBUTE(name) __has_attribute(name)
#ifdef __has_builtin
#define IREE_HAVE_BUILTIN(name) __has_builtin(name)
#else
#define IREE_HAVE_BUILTIN(name) 0
#endif

#define IREE_ATTRIBUTE_ALWAYS_INLINE __attribute__((always_inline))
#define IREE_ATTRIBUTE_COLD __attribute__((cold))
#define IREE_ATTRIBUTE_HOT __attribute__((hot))
#define IREE_ATTRIBUTE_NOINLINE __attribute__((noinline))
#define IREE_ATTRIBUTE_NORETURN __attribute__((noreturn))
#define IREE_ATTRIBUTE_PACKED __attribute__((packed))
#define IREE_ATTRIBUTE_UNUSED __attribute__((unused))
#define IREE_ATTRIBUTE_WEAK __attribute__((weak))
#define IREE_HAVE_ATTRIBUTE_WEAK 1
#define IREE_MUST_USE_RESULT __attribute__((warn_unused_result))
#define IREE_PRINTF_ATTRIBUTE(format_position, first_value_position) \
  __attribute__((__format__(__printf__, format_position, first_value_position)))

#define iree_alignas(bytes) __attribute__((aligned(bytes)))
#define iree_alignof(type) __alignof__(type)

#define IREE_LIKELY(condition) __builtin_expect((condition) ? 1 : 0, 1)
#define IREE_UNLIKELY(condition) __builtin_expect((condition) ? 1 : 0, 0)
#define IREE_BUILTIN_UNREACHABLE() __builtin_unreachable()

// Reassigns `pointer`, because the promise belongs to the builtin's result.
#define IREE_BUILTIN_ASSUME_ALIGNED(pointer, bytes) \
  ((pointer) = (__typeof__(pointer))__builtin_assume_aligned(pointer, bytes))

#endif  // HALYARD_IREE_BASE_DETAIL_ATTRIBUTES_H_
