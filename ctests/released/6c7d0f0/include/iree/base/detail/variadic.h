// The functions that take a printf format. Include iree/base/api.h instead.
#ifndef HALYARD_IREE_BASE_DETAIL_VARIADIC_H_
#define HALYARD_IREE_BASE_DETAIL_VARIADIC_H_

#include <stdarg.h>

// Makes a status with a formatted message.
// Ownership: borrows its arguments. The caller owns the result.
// Threads: any.
iree_status_t IREE_PRINTF_ATTRIBUTE(4, 5)
    iree_status_allocate_f(iree_status_code_t code, const char* file,
                           uint32_t line, const char* format, ...);

// As iree_status_allocate_f, from two copies of the same argument list.
// Ownership: borrows its arguments. The caller owns the result.
// Threads: any.
iree_status_t iree_status_allocate_vf(iree_status_code_t code, const char* file,
                                      uint32_t line, const char* format,
                                      va_list varargs_0, va_list varargs_1);

// Adds a formatted message to a failure.
// Ownership: consumes `base_status`; the caller owns the result.
// Threads: any.
iree_status_t IREE_PRINTF_ATTRIBUTE(2, 3)
    iree_status_annotate_f(iree_status_t base_status, const char* format, ...);

// Appends formatted text.
// Ownership: borrows its arguments.
// Threads: one at a time for each builder.
iree_status_t IREE_PRINTF_ATTRIBUTE(2, 3)
    iree_string_builder_append_format(iree_string_builder_t* builder,
                                      const char* format, ...);

#endif
