// Loops: the inline one, and a host's own.

#include "../support/check.h"

typedef struct record_t {
  int calls;
  iree_status_code_t code;
  uint32_t workgroups;
} record_t;

static iree_status_t note(void* user_data, iree_loop_t loop,
                          iree_status_t status) {
  (void)loop;
  record_t* record = user_data;
  record->calls += 1;
  record->code = iree_status_consume_code(status);
  return iree_ok_status();
}

static iree_status_t call(iree_loop_t loop, iree_loop_callback_fn_t callback,
                          record_t* record) {
  return iree_loop_call(loop, IREE_LOOP_PRIORITY_DEFAULT, callback, record);
}

static iree_status_t chain(void* user_data, iree_loop_t loop,
                           iree_status_t status) {
  IREE_RETURN_IF_ERROR(status);
  record_t* record = user_data;
  return ++record->calls < 200000 ? call(loop, chain, record)
                                  : iree_ok_status();
}

TEST(a_long_chain_of_calls_does_not_nest) {
  iree_status_t outcome = iree_ok_status();
  record_t record = {0};
  OK(call(iree_loop_inline(&outcome), chain, &record));
  OK(outcome);
  EXPECT_EQ(record.calls, 200000);
}

static iree_loop_t kept_loop;

static iree_status_t chain_on_kept_loop(void* user_data, iree_loop_t loop,
                                        iree_status_t status) {
  (void)loop;
  IREE_RETURN_IF_ERROR(status);
  record_t* record = user_data;
  return ++record->calls < 200000 ? call(kept_loop, chain_on_kept_loop, record)
                                  : iree_ok_status();
}

TEST(nor_does_one_that_goes_through_the_storage) {
  iree_loop_inline_storage_t storage;
  kept_loop = iree_loop_inline_initialize(&storage);
  record_t record = {0};
  OK(call(kept_loop, chain_on_kept_loop, &record));
  OK(storage.status);
  EXPECT_EQ(record.calls, 200000);
}

static iree_status_t queue_and_fail(void* user_data, iree_loop_t loop,
                                    iree_status_t status) {
  IREE_RETURN_IF_ERROR(status);
  IREE_RETURN_IF_ERROR(call(loop, note, user_data));
  return iree_make_status(IREE_STATUS_DATA_LOSS, "broke");
}

TEST(a_failure_is_kept_and_aborts_queued_work) {
  iree_status_t outcome = iree_ok_status();
  record_t record = {0};
  OK(call(iree_loop_inline(&outcome), queue_and_fail, &record));
  REFUSED(IREE_STATUS_DATA_LOSS, "broke", outcome);
  EXPECT_EQ(record.calls, 1);
  EXPECT_EQ(record.code, IREE_STATUS_ABORTED);
}

TEST(a_loop_with_storage_runs_again_and_keeps_its_failure) {
  iree_loop_inline_storage_t storage;
  iree_loop_t loop = iree_loop_inline_initialize(&storage);
  record_t record = {0};
  OK(call(loop, note, &record));
  OK(call(loop, note, &record));
  OK(iree_loop_drain(loop, iree_infinite_timeout()));
  EXPECT_EQ(record.calls, 2);
  OK(call(loop, queue_and_fail, &record));
  EXPECT(iree_status_is_data_loss(storage.status));
  iree_loop_inline_deinitialize(&storage);
  OK(storage.status);
}

static iree_status_t mark(void* user_data, iree_loop_t loop, uint32_t x,
                          uint32_t y, uint32_t z) {
  (void)loop;
  if (x == 2) return iree_make_status(IREE_STATUS_INTERNAL);
  ((record_t*)user_data)->workgroups += 1u << (x + 2 * y + 6 * z);
  return iree_ok_status();
}

TEST(dispatch_visits_each_workgroup_once_and_reports_failure) {
  iree_status_t outcome = iree_ok_status();
  iree_loop_t loop = iree_loop_inline(&outcome);
  record_t record = {0};
  OK(iree_loop_dispatch(loop, (uint32_t[]){2, 3, 4}, mark, note, &record));
  EXPECT_EQ(record.workgroups, (1u << 24) - 1);
  EXPECT(record.calls == 1 && record.code == IREE_STATUS_OK);
  OK(iree_loop_dispatch(loop, (uint32_t[]){3, 1, 1}, mark, note, &record));
  EXPECT(record.calls == 2 && record.code == IREE_STATUS_INTERNAL);
  OK(outcome);
}

TEST(waits_tell_their_callback_how_they_ended) {
  iree_status_t outcome = iree_ok_status();
  iree_loop_t loop = iree_loop_inline(&outcome);
  iree_wait_source_t sources[] = {
      iree_wait_source_delay(1),
      iree_wait_source_delay(IREE_TIME_INFINITE_FUTURE - 1)};
  iree_timeout_t soon = iree_make_timeout_ms(1);
  record_t record = {0};
  iree_time_t start = iree_time_now();
  OK(iree_loop_wait_until(loop, soon, note, &record));
  EXPECT(iree_time_now() >= start + 1000000);
  EXPECT_EQ(record.code, IREE_STATUS_OK);
  OK(iree_loop_wait_one(loop, sources[1], soon, note, &record));
  EXPECT_EQ(record.code, IREE_STATUS_DEADLINE_EXCEEDED);
  OK(iree_loop_wait_any(loop, 2, sources, soon, note, &record));
  EXPECT_EQ(record.code, IREE_STATUS_OK);
  OK(iree_loop_wait_all(loop, 2, sources, soon, note, &record));
  EXPECT_EQ(record.code, IREE_STATUS_DEADLINE_EXCEEDED);
  OK(iree_loop_wait_all(loop, 1, sources, soon, note, &record));
  EXPECT_EQ(record.code, IREE_STATUS_OK);
  EXPECT_EQ(record.calls, 5);
  OK(outcome);
}

static iree_status_t describe(void* self, iree_loop_command_t command,
                              const void* params, void** inout_ptr) {
  (void)inout_ptr;
  const iree_loop_wait_multi_params_t* wait = params;
  return iree_make_status(IREE_STATUS_CANCELLED, "%s: %u, %zu until %d",
                          (char*)self, command, wait->count,
                          (int)wait->deadline_ns);
}

TEST(a_hosts_own_loop_gets_the_command) {
  iree_wait_source_t sources[] = {iree_wait_source_delay(1),
                                  iree_wait_source_delay(2)};
  REFUSED(IREE_STATUS_CANCELLED, "mine: 5, 2 until 77",
          iree_loop_wait_all((iree_loop_t){"mine", describe}, 2, sources,
                             iree_make_deadline(77), note, NULL));
}

TEST(the_null_loop_refuses_work) {
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", call(iree_loop_null(), note, NULL));
}
