// The functions that take a printf format, which Rust cannot define. Each formats its text and
// passes it to the function that takes a string view.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "iree/base/api.h"

// The text, to be freed, or an empty view if it cannot be formatted.
static iree_string_view_t format_text(const char* format, va_list measure, va_list write) {
  const int length = format ? vsnprintf(NULL, 0, format, measure) : -1;
  char* text = length < 0 ? NULL : malloc((size_t)length + 1);
  if (text) vsnprintf(text, (size_t)length + 1, format, write);
  return iree_make_string_view(text, text ? (size_t)length : 0);
}

#define FORMAT_ARGUMENTS(text, format)                               \
  va_list measure, write;                                            \
  va_start(measure, format);                                         \
  va_start(write, format);                                           \
  const iree_string_view_t text = format_text(format, measure, write); \
  va_end(write);                                                     \
  va_end(measure)

static iree_status_t after_freeing(iree_string_view_t text, iree_status_t status) {
  free((void*)text.data);
  return status;
}

iree_status_t iree_status_allocate_vf(iree_status_code_t code, const char* file, uint32_t line,
                                      const char* format, va_list varargs_0, va_list varargs_1) {
  const iree_string_view_t text = format_text(format, varargs_0, varargs_1);
  return after_freeing(text, iree_status_allocate(code, file, line, text));
}

iree_status_t iree_status_allocate_f(iree_status_code_t code, const char* file, uint32_t line,
                                     const char* format, ...) {
  FORMAT_ARGUMENTS(text, format);
  return after_freeing(text, iree_status_allocate(code, file, line, text));
}

iree_status_t iree_status_annotate_f(iree_status_t base_status, const char* format, ...) {
  if (iree_status_is_ok(base_status)) return base_status;
  FORMAT_ARGUMENTS(text, format);
  return after_freeing(text, iree_status_annotate(base_status, text));
}

iree_status_t iree_string_builder_append_format(iree_string_builder_t* builder, const char* format,
                                                ...) {
  FORMAT_ARGUMENTS(text, format);
  if (!text.data) {
    return iree_make_status(IREE_STATUS_INVALID_ARGUMENT, "the format is NULL or cannot be printed");
  }
  return after_freeing(text, iree_string_builder_append_string(builder, text));
}
