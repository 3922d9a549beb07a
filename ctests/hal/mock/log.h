// The record of calls that reached the mocks' vtables. Each mock function
// writes its name and arguments here, and a test compares the text.

#ifndef HALYARD_CTESTS_HAL_MOCK_LOG_H_
#define HALYARD_CTESTS_HAL_MOCK_LOG_H_

#include "../../support/check.h"
#include "iree/hal/api.h"

static char mock_log[8192];

// What the next mock function that can fail returns.
static iree_status_t mock_next_status;

// Mock objects made and not yet destroyed.
static int mock_live;

IREE_PRINTF_ATTRIBUTE(1, 2)
static inline void mock_write(const char* format, ...) {
  size_t used = strlen(mock_log);
  va_list values;
  va_start(values, format);
  vsnprintf(mock_log + used, sizeof(mock_log) - used, format, values);
  va_end(values);
}

static inline iree_status_t mock_status(void) {
  iree_status_t status = mock_next_status;
  mock_next_status = iree_ok_status();
  return status;
}

static inline void mock_forget(void) { mock_log[0] = 0; }

// Starts the entry for a call.
#define NOTE(...) \
  (mock_write("%s", *mock_log ? "; " : ""), mock_write(__VA_ARGS__))

// The arguments of a "%.*s" for a string view.
#define VIEW(view) (int)(view).size, (view).size ? (view).data : ""

// Checks the calls made since the last check.
#define CALLED(text) (EXPECT_TEXT(IREE_SV(mock_log), text), mock_forget())

// Checks that `call` reaches a mock as `text`, and returns the mock's failure.
#define FORWARDS(text, call)                                              \
  (mock_forget(),                                                         \
   mock_next_status = iree_make_status(IREE_STATUS_CANCELLED, "as told"), \
   REFUSED(IREE_STATUS_CANCELLED, "as told", call), CALLED(text))

// Checks that `call` fails with `code` before it reaches any mock.
#define STOPPED(code, call) (mock_forget(), REFUSED(code, "", call), CALLED(""))

#endif  // HALYARD_CTESTS_HAL_MOCK_LOG_H_
