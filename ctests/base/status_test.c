// Statuses: their codes, messages, notes and ownership.

#define _POSIX_C_SOURCE 200809L

#ifndef _WIN32
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "../support/check.h"
#include "../support/counting_allocator.h"
#include "../support/printed.h"

static iree_status_t sample(void) {
  return iree_make_status_with_location("a.c", 12, IREE_STATUS_NOT_FOUND,
                                        "no %s", "file");
}
#define SAMPLE "a.c:12: NOT_FOUND; no file"

TEST(a_bare_code_is_a_status) {
  iree_status_t status = iree_status_from_code(IREE_STATUS_DEFERRED);
  EXPECT(iree_status_is_deferred(status));
  EXPECT(!iree_status_is_ok(status) && !iree_status_is_aborted(status));
  EXPECT_EQ(iree_status_consume_code(status), IREE_STATUS_DEFERRED);
  EXPECT_EQ(iree_status_consume_code(sample()), IREE_STATUS_NOT_FOUND);
}

TEST(the_ok_code_drops_its_message) {
  OK(iree_status_allocate(IREE_STATUS_OK, "a.c", 1, IREE_SV("unused")));
  OK(iree_status_annotate(iree_ok_status(), IREE_SV("unused")));
  OK(iree_status_annotate_f(iree_ok_status(), "%d", 1));
}

TEST(every_code_has_a_name) {
  static const char* const names[] = {"OK",
                                      "CANCELLED",
                                      "UNKNOWN",
                                      "INVALID_ARGUMENT",
                                      "DEADLINE_EXCEEDED",
                                      "NOT_FOUND",
                                      "ALREADY_EXISTS",
                                      "PERMISSION_DENIED",
                                      "RESOURCE_EXHAUSTED",
                                      "FAILED_PRECONDITION",
                                      "ABORTED",
                                      "OUT_OF_RANGE",
                                      "UNIMPLEMENTED",
                                      "INTERNAL",
                                      "UNAVAILABLE",
                                      "DATA_LOSS",
                                      "UNAUTHENTICATED",
                                      "DEFERRED"};
  for (size_t code = 0; code < IREE_ARRAYSIZE(names); ++code) {
    EXPECT_TEXT(IREE_SV(iree_status_code_string(code)), names[code]);
  }
}

TEST(errno_values_map_to_codes) {
  static const int pairs[][2] = {
      {0, IREE_STATUS_OK},
      {EINVAL, IREE_STATUS_INVALID_ARGUMENT},
      {ETIMEDOUT, IREE_STATUS_DEADLINE_EXCEEDED},
      {ENOENT, IREE_STATUS_NOT_FOUND},
      {EEXIST, IREE_STATUS_ALREADY_EXISTS},
      {EACCES, IREE_STATUS_PERMISSION_DENIED},
      {EISDIR, IREE_STATUS_FAILED_PRECONDITION},
      {ENOMEM, IREE_STATUS_RESOURCE_EXHAUSTED},
      {ERANGE, IREE_STATUS_OUT_OF_RANGE},
      {ENOSYS, IREE_STATUS_UNIMPLEMENTED},
      {EAGAIN, IREE_STATUS_UNAVAILABLE},
      {EDEADLK, IREE_STATUS_ABORTED},
      {ECANCELED, IREE_STATUS_CANCELLED},
      {9999, IREE_STATUS_UNKNOWN},
  };
  for (size_t i = 0; i < IREE_ARRAYSIZE(pairs); ++i) {
    EXPECT_EQ(iree_status_code_from_errno(pairs[i][0]), pairs[i][1]);
  }
}

TEST(make_status_takes_no_message_a_message_or_a_format) {
  REFUSED(IREE_STATUS_ABORTED, "ABORTED",
          iree_make_status(IREE_STATUS_ABORTED));
  REFUSED(IREE_STATUS_ABORTED, "; 100%d done",
          iree_make_status(IREE_STATUS_ABORTED, "100%d done"));
  REFUSED(IREE_STATUS_ABORTED, "; 1 two 3.5 4 5 6 7 8",
          iree_make_status(IREE_STATUS_ABORTED, "%d %s %.1f %d %d %d %d %d", 1,
                           "two", 3.5, 4, 5, 6, 7, 8));
}

static iree_status_t from_list(const char* format, ...) {
  va_list first, second;
  va_start(first, format);
  va_start(second, format);
  iree_status_t status = iree_status_allocate_vf(IREE_STATUS_INTERNAL, "b.c", 3,
                                                 format, first, second);
  va_end(first);
  va_end(second);
  return status;
}

TEST(a_long_message_from_a_va_list_is_kept_whole) {
  char expected[2001];
  snprintf(expected, sizeof(expected), "%01999d.", 7);
  REFUSED(IREE_STATUS_INTERNAL, expected, from_list("%01999d.", 7));
}

TEST(format_measures_and_then_writes) {
  iree_status_t status = sample();
  iree_host_size_t length = 0;
  EXPECT(iree_status_format(status, 0, NULL, &length));
  EXPECT_EQ(length, strlen(SAMPLE));
  char text[64];
  EXPECT(iree_status_format(status, sizeof(text), text, &length));
  EXPECT_TEXT(IREE_SV(text), SAMPLE);
  memset(text, '#', sizeof(text));
  iree_status_format(status, 8, text, &length);
  EXPECT_EQ(length, strlen(SAMPLE));
  EXPECT_EQ(text[8], '#');
  iree_status_free(status);
}

TEST(to_string_uses_the_given_allocator) {
  counter_t counter = {0};
  iree_allocator_t allocator = counting(&counter);
  iree_status_t status = sample();
  char* text = NULL;
  iree_host_size_t length = 0;
  EXPECT(iree_status_to_string(status, &allocator, &text, &length));
  EXPECT_TEXT(iree_make_string_view(text, length), SAMPLE);
  EXPECT_EQ(counter.live, 1);
  iree_allocator_free(allocator, text);
  counter.exhausted = true;
  EXPECT(!iree_status_to_string(status, &allocator, &text, &length));
  OK(iree_status_ignore(status));
}

TEST(fprint_writes_one_line) {
  FILE* file = tmpfile();
  iree_status_t status = sample();
  iree_status_fprint(file, status);
  EXPECT_TEXT(printed(file), SAMPLE "\n");
  iree_status_free(status);
}

TEST(notes_follow_the_message_in_order) {
  iree_status_t status = iree_status_annotate(sample(), IREE_SV("first"));
  REFUSED(IREE_STATUS_NOT_FOUND, SAMPLE "; first; try 2",
          iree_status_annotate_f(status, "try %d", 2));
  REFUSED(IREE_STATUS_ABORTED, "ABORTED; why",
          iree_status_annotate(iree_status_from_code(IREE_STATUS_ABORTED),
                               IREE_SV("why")));
}

TEST(a_clone_outlives_its_source) {
  iree_status_t status = sample();
  iree_status_t clone = iree_status_clone(status);
  EXPECT(clone != status);
  iree_status_free(status);
  REFUSED(IREE_STATUS_NOT_FOUND, "NOT_FOUND", clone);
  OK(iree_status_clone(iree_ok_status()));
}

TEST(a_frozen_status_borrows_nothing) {
  char file[] = "c.c";
  char message[] = "borrowed";
  iree_status_t status = iree_status_freeze(
      iree_status_allocate(IREE_STATUS_DATA_LOSS, file, 5, IREE_SV(message)));
  file[0] = message[0] = '#';
  REFUSED(IREE_STATUS_DATA_LOSS, "c.c:5: DATA_LOSS; borrowed", status);
}

TEST(join_keeps_the_first_failure) {
  OK(iree_status_join(iree_ok_status(), iree_ok_status()));
  REFUSED(IREE_STATUS_NOT_FOUND, SAMPLE,
          iree_status_join(iree_ok_status(), sample()));
  REFUSED(IREE_STATUS_NOT_FOUND, SAMPLE,
          iree_status_join(sample(), iree_make_status(IREE_STATUS_ABORTED)));
}

static iree_status_t fail_at(int step, int* steps) {
  return ++*steps == step ? sample() : iree_ok_status();
}

static iree_status_t run_steps(int step, int* steps) {
  *steps = 0;
  IREE_RETURN_IF_ERROR(fail_at(step, steps));
  IREE_RETURN_IF_ERROR(fail_at(step, steps), "at 50%");
  IREE_RETURN_IF_ERROR(fail_at(step, steps), "step %d", step);
  IREE_RETURN_AND_EVAL_IF_ERROR(*steps += 100, fail_at(step, steps));
  return iree_ok_status();
}

TEST(return_if_error_evaluates_once_and_adds_its_note) {
  int steps;
  REFUSED(IREE_STATUS_NOT_FOUND, SAMPLE, run_steps(1, &steps));
  EXPECT_EQ(steps, 1);
  REFUSED(IREE_STATUS_NOT_FOUND, SAMPLE "; at 50%", run_steps(2, &steps));
  EXPECT_EQ(steps, 2);
  REFUSED(IREE_STATUS_NOT_FOUND, SAMPLE "; step 3", run_steps(3, &steps));
  EXPECT_EQ(steps, 3);
  REFUSED(IREE_STATUS_NOT_FOUND, SAMPLE, run_steps(4, &steps));
  EXPECT_EQ(steps, 104);
  OK(run_steps(5, &steps));
  EXPECT_EQ(steps, 4);
}

#ifndef _WIN32  // It has no fork.
TEST(check_ok_prints_a_failure_and_aborts) {
  FILE* log = tmpfile();
  pid_t child = fork();
  EXPECT(child >= 0);
  if (child == 0) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(fileno(log), STDERR_FILENO);
    IREE_CHECK_OK(iree_ok_status());
    IREE_CHECK_OK(sample());
    _exit(0);
  }
  int outcome = 0;
  EXPECT_EQ(waitpid(child, &outcome, 0), child);
  EXPECT(WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGABRT);
  EXPECT(strstr(printed(log).data, SAMPLE));
}
#endif
