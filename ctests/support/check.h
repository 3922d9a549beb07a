// A small test runner. A program includes this once, defines its tests with
// TEST, and gets a main whose arguments pick tests by substring.
//
// The first check that fails ends its test, since later lines usually rely on
// it. On a thread other than the test's own, it only marks the test as failed.
//
// The tests are written for a device with every feature. For another, set
// HALYARD_TEST_MAY_REFUSE: a test whose kernel is refused for a feature that
// the status names then ends there, and is reported as refused.

#ifndef HALYARD_CTESTS_SUPPORT_CHECK_H_
#define HALYARD_CTESTS_SUPPORT_CHECK_H_

#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "iree/base/api.h"

typedef struct check_test_t {
  const char* name;
  void (*run)(void);
  struct check_test_t* next;
} check_test_t;

static check_test_t* check_tests;
static int check_failures;
static bool check_was_refused;
static __thread jmp_buf* check_test_exit;

static inline void check_register(check_test_t* test) {
  check_test_t** link = &check_tests;
  while (*link) link = &(*link)->next;
  *link = test;
}

static inline void check_fail(void) {
  fflush(stdout);
  __atomic_fetch_add(&check_failures, 1, __ATOMIC_SEQ_CST);
  if (check_test_exit) longjmp(*check_test_exit, 1);
}

static inline void check_true(const char* file, int line, const char* source,
                              bool holds) {
  if (holds) return;
  printf("%s:%d: not true: %s\n", file, line, source);
  check_fail();
}

static inline void check_equal(const char* file, int line, const char* source,
                               long long left, long long right) {
  if (left == right) return;
  printf("%s:%d: %s: %lld (0x%llx) is not %lld (0x%llx)\n", file, line, source,
         left, (unsigned long long)left, right, (unsigned long long)right);
  check_fail();
}

static inline void check_text(const char* file, int line,
                              iree_string_view_t actual, const char* expected) {
  if (actual.size == strlen(expected) &&
      (actual.size == 0 || memcmp(actual.data, expected, actual.size) == 0)) {
    return;
  }
  printf("%s:%d: \"%.*s\" is not \"%s\"\n", file, line, (int)actual.size,
         actual.data ? actual.data : "", expected);
  check_fail();
}

static inline bool check_is_refusal(iree_status_t status, const char* message) {
  if (!getenv("HALYARD_TEST_MAY_REFUSE")) return false;
  if (iree_status_is_out_of_range(status)) {
    return strstr(message, "workgroup size") && strstr(message, "device's limit");
  }
  return (iree_status_is_unavailable(status) ||
          iree_status_is_unimplemented(status)) &&
         (strstr(message, "the kernel needs") ||
          strstr(message, "cannot run the kernel") ||
          strstr(message, "the vulkan back end cannot run") ||
          strstr(message, "the kernel cannot be compiled for"));
}

// Consumes `status`.
static inline void check_status(const char* file, int line, const char* source,
                                iree_status_code_t code, const char* part,
                                iree_status_t status) {
  if (code == IREE_STATUS_OK && iree_status_is_ok(status)) return;
  iree_allocator_t allocator = iree_allocator_system();
  char* text = NULL;
  iree_host_size_t length = 0;
  iree_status_to_string(status, &allocator, &text, &length);
  const char* message = text ? text : "";
  bool holds = iree_status_code(status) == code && strstr(message, part);
  if (!holds && check_is_refusal(status, message)) check_was_refused = true;
  if (!holds) {
    printf("%s:%d: %s\n  wanted %s \"%s\"\n  got %s\n", file, line, source,
           iree_status_code_string(code), part, message);
  }
  iree_allocator_free(allocator, text);
  iree_status_ignore(status);
  if (!holds) check_fail();
}

#define TEST(name)                                                 \
  static void test_##name(void);                                   \
  __attribute__((constructor)) static void register_##name(void) { \
    static check_test_t test = {#name, test_##name, NULL};         \
    check_register(&test);                                         \
  }                                                                \
  static void test_##name(void)

#define EXPECT(condition) \
  check_true(__FILE__, __LINE__, #condition, (condition) ? true : false)

#define EXPECT_EQ(left, right)                                            \
  check_equal(__FILE__, __LINE__, #left " == " #right, (long long)(left), \
              (long long)(right))

#define EXPECT_TEXT(view, literal) \
  check_text(__FILE__, __LINE__, (view), (literal))

#define OK(status) \
  check_status(__FILE__, __LINE__, #status, IREE_STATUS_OK, "", (status))

// `part` is text that the status's message must contain, or "".
#define REFUSED(code, part, status) \
  check_status(__FILE__, __LINE__, #status, (code), (part), (status))

static bool check_is_picked(const char* name, int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    if (strstr(name, argv[i])) return true;
  }
  return argc < 2;
}

// Not inlined, so that longjmp cannot clobber main's variables.
__attribute__((noinline)) static bool check_run(const check_test_t* test) {
  jmp_buf test_exit;
  __atomic_store_n(&check_failures, 0, __ATOMIC_SEQ_CST);
  check_was_refused = false;
  check_test_exit = &test_exit;
  if (setjmp(test_exit) == 0) test->run();
  check_test_exit = NULL;
  return __atomic_load_n(&check_failures, __ATOMIC_SEQ_CST) == 0;
}

int main(int argc, char** argv) {
  int passed = 0;
  int refused = 0;
  int failed = 0;
  for (const check_test_t* test = check_tests; test; test = test->next) {
    if (!check_is_picked(test->name, argc, argv)) continue;
    bool ok = check_run(test);
    bool is_refused = check_was_refused && check_failures == 1;
    printf("%s %s\n", ok ? "ok     " : is_refused ? "refused" : "FAILED ",
           test->name);
    fflush(stdout);
    *(ok ? &passed : is_refused ? &refused : &failed) += 1;
  }
  printf("%d passed, %d refused, %d failed\n", passed, refused, failed);
  return failed == 0 && passed + refused > 0 ? 0 : 1;
}

#endif  // HALYARD_CTESTS_SUPPORT_CHECK_H_
