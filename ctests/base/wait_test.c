// Time, timeouts and wait sources.

#include "../support/check.h"

#define HOUR_NS 3600000000000ll

TEST(the_two_extremes_survive_conversion) {
  EXPECT_EQ(iree_relative_timeout_to_deadline_ns(IREE_DURATION_ZERO),
            IREE_TIME_INFINITE_PAST);
  EXPECT_EQ(iree_relative_timeout_to_deadline_ns(IREE_DURATION_INFINITE),
            IREE_TIME_INFINITE_FUTURE);
  EXPECT_EQ(iree_absolute_deadline_to_timeout_ns(IREE_TIME_INFINITE_PAST), 0);
  EXPECT_EQ(iree_absolute_deadline_to_timeout_ns(IREE_TIME_INFINITE_FUTURE),
            IREE_DURATION_INFINITE);
  EXPECT_EQ(iree_absolute_deadline_to_timeout_ms(IREE_TIME_INFINITE_PAST), 0);
  EXPECT_EQ(iree_absolute_deadline_to_timeout_ms(IREE_TIME_INFINITE_FUTURE),
            UINT32_MAX);
  EXPECT(iree_timeout_is_immediate(iree_immediate_timeout()));
  EXPECT(iree_timeout_is_immediate(iree_make_timeout_ms(0)));
  EXPECT(!iree_timeout_is_immediate(iree_make_deadline(0)));
  EXPECT(iree_timeout_is_infinite(iree_infinite_timeout()));
  EXPECT(
      iree_timeout_is_infinite(iree_make_timeout_ms(IREE_DURATION_INFINITE)));
  EXPECT(!iree_timeout_is_infinite(iree_make_timeout_ms(1)));
}

TEST(a_duration_counts_from_when_it_is_converted) {
  iree_timeout_t timeout = iree_make_timeout_ms(3600000);
  iree_time_t before = iree_time_now();
  iree_convert_timeout_to_absolute(&timeout);
  iree_duration_t left_ns = iree_absolute_deadline_to_timeout_ns(timeout.nanos);
  uint32_t left_ms = iree_absolute_deadline_to_timeout_ms(timeout.nanos);
  iree_time_t after = iree_time_now();
  EXPECT_EQ(timeout.type, IREE_TIMEOUT_ABSOLUTE);
  EXPECT(timeout.nanos >= before + HOUR_NS && timeout.nanos <= after + HOUR_NS);
  EXPECT(left_ns <= HOUR_NS && left_ns >= timeout.nanos - after);
  EXPECT(left_ms <= 3600000 && left_ms >= (timeout.nanos - after) / 1000000);
  EXPECT_EQ(iree_timeout_min(timeout, iree_make_deadline(5)).nanos, 5);
  EXPECT_EQ(iree_absolute_deadline_to_timeout_ms(before - 1), 0);
}

TEST(wait_until_never_returns_early) {
  iree_time_t deadline = iree_time_now() + 2000000;
  EXPECT(iree_wait_until(deadline));
  EXPECT(iree_time_now() >= deadline);
  EXPECT(iree_wait_until(IREE_TIME_INFINITE_PAST));
}

static iree_status_code_t query(iree_wait_source_t source) {
  iree_status_code_t code = IREE_STATUS_UNKNOWN;
  OK(iree_wait_source_query(source, &code));
  return code;
}

TEST(an_immediate_source_is_ready) {
  iree_wait_source_t source = iree_wait_source_immediate();
  EXPECT(iree_wait_source_is_immediate(source));
  EXPECT_EQ(query(source), IREE_STATUS_OK);
  OK(iree_wait_source_wait_one(source, iree_immediate_timeout()));
  iree_wait_primitive_t primitive = iree_wait_primitive_immediate();
  OK(iree_wait_source_export(source, IREE_WAIT_PRIMITIVE_TYPE_ANY,
                             iree_immediate_timeout(), &primitive));
  EXPECT(iree_wait_primitive_is_immediate(primitive));
}

TEST(a_delay_is_ready_only_after_its_deadline) {
  iree_wait_source_t far = iree_wait_source_delay(iree_time_now() + HOUR_NS);
  EXPECT(iree_wait_source_is_delay(far) && !iree_wait_source_is_immediate(far));
  EXPECT_EQ(query(far), IREE_STATUS_DEFERRED);
  REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "",
          iree_wait_source_wait_one(far, iree_make_timeout_ms(1)));
  iree_wait_source_t near = iree_wait_source_delay(iree_time_now() + 1000000);
  OK(iree_wait_source_wait_one(near, iree_infinite_timeout()));
  EXPECT_EQ(query(near), IREE_STATUS_OK);
}

static iree_status_t own_ctl(iree_wait_source_t source,
                             iree_wait_source_command_t command,
                             const void* params, void** inout_ptr) {
  if (command == IREE_WAIT_SOURCE_COMMAND_QUERY) {
    *(iree_status_code_t*)inout_ptr = IREE_STATUS_CANCELLED;
    return iree_ok_status();
  }
  if (command == IREE_WAIT_SOURCE_COMMAND_WAIT_ONE) {
    const iree_wait_source_wait_params_t* wait = params;
    return iree_make_status(IREE_STATUS_ABORTED, "%s until %d",
                            (char*)source.self, (int)wait->timeout.nanos);
  }
  const iree_wait_source_export_params_t* export = params;
  *(iree_wait_primitive_t*)inout_ptr = iree_make_wait_primitive(
      export->target_type,
      (iree_wait_primitive_value_t){.event.fd = (int)source.data});
  return iree_ok_status();
}

TEST(a_hosts_own_source_gets_each_command) {
  iree_wait_source_t source = {.self = "mine", .data = 42, .ctl = own_ctl};
  EXPECT_EQ(query(source), IREE_STATUS_CANCELLED);
  REFUSED(IREE_STATUS_ABORTED, "mine until 9",
          iree_wait_source_wait_one(source, iree_make_deadline(9)));
  iree_wait_primitive_t primitive;
  OK(iree_wait_source_export(source, IREE_WAIT_PRIMITIVE_TYPE_EVENT_FD,
                             iree_infinite_timeout(), &primitive));
  EXPECT_EQ(primitive.type, IREE_WAIT_PRIMITIVE_TYPE_EVENT_FD);
  EXPECT_EQ(primitive.value.event.fd, 42);
}
