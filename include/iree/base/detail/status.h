// Macros that make, test and pass on statuses. A status is its code in the low
// five bits, joined to a pointer to its message, if it has one.

#ifndef HALYARD_IREE_BASE_DETAIL_STATUS_H_
#define HALYARD_IREE_BASE_DETAIL_STATUS_H_

#define iree_status_from_code(code) \
  ((iree_status_t)((uintptr_t)(code) & IREE_STATUS_CODE_MASK))
#define iree_ok_status() iree_status_from_code(IREE_STATUS_OK)

// These borrow the status.
#define iree_status_code(status) \
  ((iree_status_code_t)((uintptr_t)(status) & IREE_STATUS_CODE_MASK))
#define iree_status_is_ok(status) IREE_LIKELY((uintptr_t)(status) == 0)
#define iree_status_is_aborted(status) \
  (iree_status_code(status) == IREE_STATUS_ABORTED)
#define iree_status_is_already_exists(status) \
  (iree_status_code(status) == IREE_STATUS_ALREADY_EXISTS)
#define iree_status_is_cancelled(status) \
  (iree_status_code(status) == IREE_STATUS_CANCELLED)
#define iree_status_is_data_loss(status) \
  (iree_status_code(status) == IREE_STATUS_DATA_LOSS)
#define iree_status_is_deadline_exceeded(status) \
  (iree_status_code(status) == IREE_STATUS_DEADLINE_EXCEEDED)
#define iree_status_is_deferred(status) \
  (iree_status_code(status) == IREE_STATUS_DEFERRED)
#define iree_status_is_failed_precondition(status) \
  (iree_status_code(status) == IREE_STATUS_FAILED_PRECONDITION)
#define iree_status_is_internal(status) \
  (iree_status_code(status) == IREE_STATUS_INTERNAL)
#define iree_status_is_invalid_argument(status) \
  (iree_status_code(status) == IREE_STATUS_INVALID_ARGUMENT)
#define iree_status_is_not_found(status) \
  (iree_status_code(status) == IREE_STATUS_NOT_FOUND)
#define iree_status_is_out_of_range(status) \
  (iree_status_code(status) == IREE_STATUS_OUT_OF_RANGE)
#define iree_status_is_permission_denied(status) \
  (iree_status_code(status) == IREE_STATUS_PERMISSION_DENIED)
#define iree_status_is_resource_exhausted(status) \
  (iree_status_code(status) == IREE_STATUS_RESOURCE_EXHAUSTED)
#define iree_status_is_unauthenticated(status) \
  (iree_status_code(status) == IREE_STATUS_UNAUTHENTICATED)
#define iree_status_is_unavailable(status) \
  (iree_status_code(status) == IREE_STATUS_UNAVAILABLE)
#define iree_status_is_unimplemented(status) \
  (iree_status_code(status) == IREE_STATUS_UNIMPLEMENTED)
#define iree_status_is_unknown(status) \
  (iree_status_code(status) == IREE_STATUS_UNKNOWN)

// The macros below need a preprocessor that follows the standard. Halyard's
// CMake targets and /std:c11 turn it on.
#if defined(_MSC_VER) && !defined(__clang__) && \
    (!defined(_MSVC_TRADITIONAL) || _MSVC_TRADITIONAL)
#error "Compile with /Zc:preprocessor"
#endif

// Makes a status that the caller owns, from (code), (code, message) or (code,
// printf format, up to 22 values). A lone message is not a format and is not
// copied, so it must outlive the status.
#define iree_make_status(...) \
  iree_make_status_with_location(__FILE__, __LINE__, __VA_ARGS__)
#define iree_make_status_with_location(file, line, ...) \
  IREE_DETAIL_FORM(IREE_DETAIL_MAKE, __VA_ARGS__)(file, line, __VA_ARGS__)

// The statements below are bare blocks, not do-while loops, because IREE's can
// be written without a semicolon.

// Returns a failed status from the calling function. A message, or a format and
// its values, may follow the status and is added to it as a note.
#define IREE_RETURN_IF_ERROR(...) \
  IREE_RETURN_AND_EVAL_IF_ERROR((void)0, __VA_ARGS__)

// As IREE_RETURN_IF_ERROR, and evaluates `cleanup` just before it returns.
#define IREE_RETURN_AND_EVAL_IF_ERROR(cleanup, ...)                       \
  {                                                                       \
    iree_status_t iree_detail_status = IREE_DETAIL_FIRST(__VA_ARGS__, ~); \
    if (!iree_status_is_ok(iree_detail_status)) {                         \
      (void)(cleanup);                                                    \
      return IREE_DETAIL_FORM(IREE_DETAIL_NOTE, __VA_ARGS__)(             \
          iree_detail_status, __VA_ARGS__);                               \
    }                                                                     \
  }

// Frees the status, whatever it is.
#define IREE_IGNORE_ERROR(status)     \
  {                                   \
    (void)iree_status_ignore(status); \
  }

// Prints a failed status and ends the process.
#define IREE_CHECK_OK(status)                     \
  {                                               \
    iree_status_t iree_detail_status = (status);  \
    if (!iree_status_is_ok(iree_detail_status)) { \
      iree_status_abort(iree_detail_status);      \
    }                                             \
  }

// Names `family`_BARE for one argument, `family`_MESSAGE for two, and
// `family`_FORMAT for more.
#define IREE_DETAIL_FORM(family, ...)                                        \
  IREE_DETAIL_JOIN(                                                          \
      family,                                                                \
      IREE_DETAIL_25TH(__VA_ARGS__, _FORMAT, _FORMAT, _FORMAT, _FORMAT,      \
                       _FORMAT, _FORMAT, _FORMAT, _FORMAT, _FORMAT, _FORMAT, \
                       _FORMAT, _FORMAT, _FORMAT, _FORMAT, _FORMAT, _FORMAT, \
                       _FORMAT, _FORMAT, _FORMAT, _FORMAT, _FORMAT, _FORMAT, \
                       _MESSAGE, _BARE, ~))
#define IREE_DETAIL_25TH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, \
                         s, t, u, v, w, x, picked, ...)                        \
  picked
#define IREE_DETAIL_FIRST(first, ...) (first)
#define IREE_DETAIL_JOIN(left, right) IREE_DETAIL_PASTE(left, right)
#define IREE_DETAIL_PASTE(left, right) left##right

#define IREE_DETAIL_MAKE_BARE(file, line, code) \
  iree_status_allocate(code, file, line, iree_string_view_empty())
#define IREE_DETAIL_MAKE_MESSAGE(file, line, code, message) \
  iree_status_allocate(code, file, line, IREE_SV(message))
#define IREE_DETAIL_MAKE_FORMAT(file, line, code, ...) \
  iree_status_allocate_f(code, file, line, __VA_ARGS__)

// `source` is the expression that gave `status`, and must not run again.
#define IREE_DETAIL_NOTE_BARE(status, source) status
#define IREE_DETAIL_NOTE_MESSAGE(status, source, message) \
  iree_status_annotate(status, IREE_SV(message))
#define IREE_DETAIL_NOTE_FORMAT(status, source, ...) \
  iree_status_annotate_f(status, __VA_ARGS__)

#endif  // HALYARD_IREE_BASE_DETAIL_STATUS_H_
