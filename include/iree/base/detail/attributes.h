// Compiler attributes and hints, for GCC, Clang and MSVC. clang-cl takes
// MSVC's side, here and in the other headers.

#ifndef HALYARD_IREE_BASE_DETAIL_ATTRIBUTES_H_
#define HALYARD_IREE_BASE_DETAIL_ATTRIBUTES_H_

#ifdef __cplusplus
#define IREE_API_EXPORT extern "C"
#define IREE_API_EXPORT_VARIABLE extern "C"
#define IREE_RESTRICT __restrict
#define IREE_DECLTYPE(value) decltype(value)
#else
#define IREE_API_EXPORT
#define IREE_API_EXPORT_VARIABLE extern
#define IREE_RESTRICT __restrict
#define IREE_DECLTYPE(value) __typeof__(value)
#endif
#define IREE_API_PTR

#ifdef _MSC_VER

#define IREE_HAVE_ATTRIBUTE(name) 0
#define IREE_HAVE_BUILTIN(name) 0
#define IREE_ATTRIBUTE_ALWAYS_INLINE
#define IREE_ATTRIBUTE_COLD
#define IREE_ATTRIBUTE_HOT
#define IREE_ATTRIBUTE_NOINLINE __declspec(noinline)
#define IREE_ATTRIBUTE_NORETURN
#define IREE_ATTRIBUTE_PACKED
#define IREE_ATTRIBUTE_UNUSED
#define IREE_ATTRIBUTE_WEAK
#define IREE_HAVE_ATTRIBUTE_WEAK 0
#define IREE_MUST_USE_RESULT
#define IREE_PRINTF_ATTRIBUTE(format_position, first_value_position)
#define iree_alignas(bytes) __declspec(align(bytes))
#define iree_alignof(type) __alignof(type)
#define IREE_LIKELY(condition) ((condition) ? 1 : 0)
#define IREE_UNLIKELY(condition) ((condition) ? 1 : 0)
#define IREE_BUILTIN_UNREACHABLE() __assume(0)
#define IREE_BUILTIN_ASSUME_ALIGNED(pointer, bytes) (pointer)

#else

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

// To MinGW's GCC, `printf` means Microsoft's oldest formats. The library has C99's.
#if defined(__MINGW32__) && !defined(__clang__)
#define IREE_DETAIL_PRINTF __gnu_printf__
#else
#define IREE_DETAIL_PRINTF __printf__
#endif
#define IREE_PRINTF_ATTRIBUTE(format_position, first_value_position) \
  __attribute__((                                                    \
      __format__(IREE_DETAIL_PRINTF, format_position, first_value_position)))

#define iree_alignas(bytes) __attribute__((aligned(bytes)))
#define iree_alignof(type) __alignof__(type)

#define IREE_LIKELY(condition) __builtin_expect((condition) ? 1 : 0, 1)
#define IREE_UNLIKELY(condition) __builtin_expect((condition) ? 1 : 0, 0)
#define IREE_BUILTIN_UNREACHABLE() __builtin_unreachable()

// Reassigns `pointer`, because the promise belongs to the builtin's result.
#define IREE_BUILTIN_ASSUME_ALIGNED(pointer, bytes) \
  ((pointer) = (__typeof__(pointer))__builtin_assume_aligned(pointer, bytes))

#endif  // _MSC_VER

#endif  // HALYARD_IREE_BASE_DETAIL_ATTRIBUTES_H_
