// Timeouts: either a deadline on the clock of iree_time_now, or a duration
// that starts when the timeout is used.

#ifndef HALYARD_IREE_BASE_DETAIL_TIME_H_
#define HALYARD_IREE_BASE_DETAIL_TIME_H_

static inline iree_timeout_t iree_make_deadline(iree_time_t deadline_ns) {
  iree_timeout_t timeout = {IREE_TIMEOUT_ABSOLUTE, deadline_ns};
  return timeout;
}

static inline iree_timeout_t iree_make_timeout_ns(iree_duration_t duration_ns) {
  iree_timeout_t timeout = {IREE_TIMEOUT_RELATIVE, duration_ns};
  return timeout;
}

// A duration too long to count in nanoseconds is infinite.
static inline iree_timeout_t iree_make_timeout_ms(iree_duration_t duration_ms) {
  const iree_duration_t longest_ms = IREE_DURATION_INFINITE / 1000000;
  if (duration_ms > longest_ms) return iree_make_timeout_ns(IREE_DURATION_INFINITE);
  if (duration_ms < -longest_ms) return iree_make_timeout_ns(IREE_DURATION_ZERO);
  return iree_make_timeout_ns(duration_ms * 1000000);
}

static inline iree_timeout_t iree_immediate_timeout(void) {
  return iree_make_deadline(IREE_TIME_INFINITE_PAST);
}

static inline iree_timeout_t iree_infinite_timeout(void) {
  return iree_make_deadline(IREE_TIME_INFINITE_FUTURE);
}

static inline bool iree_timeout_is_immediate(iree_timeout_t timeout) {
  bool is_deadline = timeout.type == IREE_TIMEOUT_ABSOLUTE;
  return timeout.nanos ==
         (is_deadline ? IREE_TIME_INFINITE_PAST : IREE_DURATION_ZERO);
}

static inline bool iree_timeout_is_infinite(iree_timeout_t timeout) {
  // The last deadline and the longest duration are the same number.
  return timeout.nanos == IREE_TIME_INFINITE_FUTURE;
}

static inline iree_time_t iree_timeout_as_deadline_ns(iree_timeout_t timeout) {
  if (timeout.type == IREE_TIMEOUT_ABSOLUTE) return timeout.nanos;
  return iree_relative_timeout_to_deadline_ns(timeout.nanos);
}

// Starts a duration now, so that several waits can share it.
static inline void iree_convert_timeout_to_absolute(iree_timeout_t* timeout) {
  *timeout = iree_make_deadline(iree_timeout_as_deadline_ns(*timeout));
}

// The earlier of the two, as a deadline.
static inline iree_timeout_t iree_timeout_min(iree_timeout_t a,
                                              iree_timeout_t b) {
  iree_time_t a_ns = iree_timeout_as_deadline_ns(a);
  iree_time_t b_ns = iree_timeout_as_deadline_ns(b);
  return iree_make_deadline(iree_min(a_ns, b_ns));
}

#endif  // HALYARD_IREE_BASE_DETAIL_TIME_H_
