// Timestamps and traces: which are reported and in what order, never how long anything took.

#include "support/kernels.h"
#include "support/system.h"

typedef struct {
  int steps;
  uint64_t last_end;
} seen_t;

static void note(void* user_data, iree_string_view_t name, uint64_t start_ns, uint64_t duration_ns) {
  seen_t* seen = user_data;
  EXPECT(name.size > 0 && start_ns >= seen->last_end);
  seen->last_end = start_ns + duration_ns;
  seen->steps += !iree_string_view_equal(name, IREE_SV("copy"));
}

// Three dependent steps, each making 4 * x + 1 of x.
static iree_hal_command_buffer_t* three_steps(iree_hal_command_buffer_mode_t mode, iree_hal_buffer_t* buffer) {
  const kernel_t step = spirv_step();
  iree_hal_command_buffer_t* commands = begin_with(mode, 0);
  for (int i = 0; i < 3; ++i) {
    OK(record_step(commands, step, range(buffer, 0, 256), range(buffer, 0, 256), range(buffer, 0, 256), 1));
    barrier(commands);
  }
  OK(iree_hal_command_buffer_end(commands));
  return commands;
}

DEVICE_TEST(each_dispatch_between_begin_and_end_is_timed_in_order) {
  iree_hal_buffer_t* buffer = new_buffer(scratch(256), 256);
  iree_hal_command_buffer_t *once = three_steps(ONE_SHOT, buffer), *replayed = three_steps(REUSABLE, buffer);
  OK(execute(replayed, NULL));
  OK(halyard_device_timing_begin(device));
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "already", halyard_device_timing_begin(device));
  OK(execute(once, NULL));
  OK(execute(replayed, NULL));
  seen_t seen = {0};
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "callback", halyard_device_timing_end(device, NULL, NULL));
  OK(halyard_device_timing_end(device, note, &seen));
  EXPECT_EQ(seen.steps, 6);
  EXPECT(seen.last_end > 0);
  OK(execute(replayed, NULL));
  EXPECT_EQ(word_at(buffer, 63), ((1 << 24) - 1) / 3);
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "not being timed", halyard_device_timing_end(device, note, &seen));
}

static int occurrences(const char* path, const char* wanted) {
  char* text = scratch(1 << 16);
  FILE* file = fopen(path, "r");
  EXPECT(file && fread(text, 1, (1 << 16) - 1, file) > 0);
  fclose(file);
  int count = 0;
  for (const char* at = text; (at = strstr(at, wanted)); ++at) ++count;
  return count;
}

DEVICE_TEST(a_trace_has_loading_submission_and_the_devices_track) {
  char folder[kPathSize], path[kPathSize];
  make_temporary_folder(folder);
  join_path(path, folder, "trace.json");
  iree_hal_buffer_t* buffer = new_buffer(scratch(256), 256);
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "no trace", halyard_trace_end(path));
  for (int through_profiling = 0; through_profiling < 2; ++through_profiling) {
    const iree_hal_device_profiling_options_t options = {IREE_HAL_DEVICE_PROFILING_MODE_QUEUE_OPERATIONS, path};
    OK(through_profiling ? iree_hal_device_profiling_begin(device, &options) : halyard_trace_begin());
    REFUSED(IREE_STATUS_FAILED_PRECONDITION, "already", halyard_trace_begin());
    OK(execute(three_steps(ONE_SHOT, buffer), NULL));
    OK(through_profiling ? iree_hal_device_profiling_end(device) : halyard_trace_end(path));
    EXPECT_EQ(occurrences(path, "{\"traceEvents\":["), 1);
    EXPECT_EQ(occurrences(path, "\"compile main\""), 1);
    EXPECT_EQ(occurrences(path, "\"submit 6 commands\""), 1);
    EXPECT_EQ(occurrences(path, "\"name\":\"main\""), 3);
  }
  remove_flat_folder(folder);
}
