// Reads back what a test printed to a temporary file.

#ifndef HALYARD_CTESTS_SUPPORT_PRINTED_H_
#define HALYARD_CTESTS_SUPPORT_PRINTED_H_

#include "iree/base/api.h"

// Closes `file`. The text is NUL-terminated, and valid until the next call.
static inline iree_string_view_t printed(FILE* file) {
  static char text[4096];
  rewind(file);
  size_t size = fread(text, 1, sizeof(text) - 1, file);
  text[size] = 0;
  fclose(file);
  return iree_make_string_view(text, size);
}

#endif  // HALYARD_CTESTS_SUPPORT_PRINTED_H_
