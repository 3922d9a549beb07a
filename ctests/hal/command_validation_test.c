// What is refused before it reaches any command buffer's vtable.

#include "mock/device.h"

#define ANY IREE_HAL_COMMAND_CATEGORY_ANY
#define INLINE IREE_HAL_COMMAND_BUFFER_MODE_ALLOW_INLINE_EXECUTION
#define ONE_SHOT IREE_HAL_COMMAND_BUFFER_MODE_ONE_SHOT
#define UNVALIDATED IREE_HAL_COMMAND_BUFFER_MODE_UNVALIDATED

static iree_status_t fill(iree_hal_command_buffer_t* commands,
                          iree_hal_buffer_ref_t target, size_t pattern_length) {
  return iree_hal_command_buffer_fill_buffer(commands, target, "pqrstuvw",
                                             pattern_length);
}

TEST(commands_go_between_begin_and_end) {
  const iree_status_code_t code = IREE_STATUS_FAILED_PRECONDITION;
  iree_hal_command_buffer_t* commands = mock_commands(0, ANY, 1);
  STOPPED(code, fill(commands, SLOT(0, 0, 4), 4));
  STOPPED(code, iree_hal_command_buffer_end(commands));
  OK(iree_hal_command_buffer_begin(commands));
  STOPPED(code, iree_hal_command_buffer_begin(commands));
  iree_hal_command_buffer_begin_debug_group(
      commands, IREE_SV("g"), iree_hal_label_color_unspecified(), NULL);
  STOPPED(code, iree_hal_command_buffer_end(commands));
  iree_hal_command_buffer_end_debug_group(commands);
  OK(iree_hal_command_buffer_end(commands));
  STOPPED(code, fill(commands, SLOT(0, 0, 4), 4));
  iree_hal_command_buffer_release(commands);
}

TEST(commands_must_be_of_an_allowed_category) {
  const iree_status_code_t code = IREE_STATUS_FAILED_PRECONDITION;
  iree_hal_command_buffer_t* transfers =
      recording(IREE_HAL_COMMAND_CATEGORY_TRANSFER, 1);
  iree_hal_command_buffer_t* dispatches =
      recording(IREE_HAL_COMMAND_CATEGORY_DISPATCH, 1);
  void* object = mock_plain("object");
  STOPPED(code,
          iree_hal_command_buffer_dispatch(transfers, object, 0, 1, 1, 1));
  STOPPED(code, iree_hal_command_buffer_signal_event(transfers, object, 4));
  STOPPED(code, iree_hal_command_buffer_push_constants(transfers, object, 0,
                                                       "abcd", 4));
  STOPPED(code, fill(dispatches, SLOT(0, 0, 4), 4));
  STOPPED(code,
          iree_hal_command_buffer_discard_buffer(dispatches, SLOT(0, 0, 4)));
  iree_hal_resource_release(object);
  iree_hal_command_buffer_release(transfers);
  iree_hal_command_buffer_release(dispatches);
}

TEST(an_unvalidated_command_buffer_has_no_state_and_no_checks) {
  EXPECT_EQ(iree_hal_command_buffer_validation_state_size(0, 3), 16 + 32 * 3);
  EXPECT_EQ(iree_hal_command_buffer_validation_state_size(UNVALIDATED, 3), 0);
  iree_hal_command_buffer_t* commands =
      mock_commands(UNVALIDATED, IREE_HAL_COMMAND_CATEGORY_DISPATCH, 0);
  FORWARDS("fill pq slot5@0+4", fill(commands, SLOT(5, 0, 4), 2));
  iree_hal_command_buffer_release(commands);
}

TEST(malformed_commands_are_refused) {
  const iree_status_code_t code = IREE_STATUS_INVALID_ARGUMENT;
  iree_hal_command_buffer_t* commands = recording(ANY, 0);
  iree_hal_buffer_t* x = mock_buffer("x", 32, DEVICE_MEMORY, ANY_USAGE);
  void* object = mock_plain("object");
  STOPPED(code, fill(commands, REF(x, 0, 12), 3));
  STOPPED(code, fill(commands, REF(x, 0, 16), 8));
  STOPPED(code, fill(commands, REF(x, 2, 4), 4));
  STOPPED(code, fill(commands, REF(x, 0, 3), 2));
  STOPPED(code, iree_hal_command_buffer_copy_buffer(commands, REF(x, 0, 4),
                                                    REF(x, 16, 8)));
  STOPPED(code, iree_hal_command_buffer_copy_buffer(commands, REF(x, 0, 8),
                                                    REF(x, 7, 8)));
  STOPPED(code, iree_hal_command_buffer_push_constants(commands, object, 0,
                                                       "abc", 3));
  STOPPED(code, iree_hal_command_buffer_dispatch_indirect(commands, object, 0,
                                                          REF(x, 2, 12)));
  STOPPED(IREE_STATUS_OUT_OF_RANGE, iree_hal_command_buffer_dispatch_indirect(
                                        commands, object, 0, REF(x, 0, 8)));
  iree_hal_channel_t* channel = mock_channel("c");
  const iree_hal_collective_op_t bad_ops[] = {
      {.kind = 9},
      {.element_type = 12},
      {.kind = IREE_HAL_COLLECTIVE_KIND_REDUCE, .reduction = 6},
      {.kind = IREE_HAL_COLLECTIVE_KIND_BROADCAST, .reduction = 1}};
  for (size_t i = 0; i < IREE_ARRAYSIZE(bad_ops); ++i) {
    STOPPED(code,
            iree_hal_command_buffer_collective(commands, channel, bad_ops[i], 0,
                                               REF(x, 0, 4), REF(x, 4, 4), 1));
  }
  iree_hal_channel_release(channel);
  iree_hal_resource_release(object);
  iree_hal_buffer_release(x);
  iree_hal_command_buffer_release(commands);
}

TEST(a_buffer_must_allow_what_a_command_does_to_it) {
  const iree_status_code_t code = IREE_STATUS_PERMISSION_DENIED;
  iree_hal_command_buffer_t* commands = recording(ANY, 0);
  void* object = mock_plain("object");
  iree_hal_buffer_t* buffers[] = {
      mock_buffer("source", 16, DEVICE_MEMORY,
                  IREE_HAL_BUFFER_USAGE_TRANSFER_SOURCE),
      mock_buffer("host_only", 16, IREE_HAL_MEMORY_TYPE_HOST_LOCAL, ANY_USAGE),
      mock_buffer("read_only", 16, DEVICE_MEMORY,
                  IREE_HAL_BUFFER_USAGE_DEFAULT)};
  buffers[2]->allowed_access = IREE_HAL_MEMORY_ACCESS_READ;
  for (size_t i = 0; i < IREE_ARRAYSIZE(buffers); ++i) {
    iree_hal_buffer_ref_t ref = REF(buffers[i], 0, 12);
    STOPPED(code, fill(commands, ref, 4));
    STOPPED(code, iree_hal_command_buffer_dispatch_indirect(commands, object, 0,
                                                            ref));
    if (i < 2) {
      STOPPED(code, iree_hal_command_buffer_push_descriptor_set(
                        commands, object, 0, 1, &ref));
    }
    iree_hal_buffer_release(buffers[i]);
  }
  iree_hal_resource_release(object);
  iree_hal_command_buffer_release(commands);
}

static iree_status_t check_slot_1(iree_hal_command_buffer_t* commands,
                                  iree_hal_buffer_t* buffer, size_t offset,
                                  size_t length) {
  iree_hal_buffer_binding_t bindings[] = {{NULL, 0, 0},
                                          {buffer, offset, length}};
  return iree_hal_command_buffer_validate_binding_table(
      commands, &(iree_hal_buffer_binding_table_t){2, bindings});
}

TEST(a_binding_table_must_meet_every_use_of_its_slots) {
  iree_hal_command_buffer_t* commands = recording(ANY, 2);
  iree_hal_buffer_t* x = mock_buffer("x", 64, DEVICE_MEMORY, ANY_USAGE);
  iree_hal_buffer_t* source = mock_buffer(
      "source", 64, DEVICE_MEMORY, IREE_HAL_BUFFER_USAGE_TRANSFER_SOURCE);
  OK(iree_hal_command_buffer_validate_binding_table(commands, NULL));
  STOPPED(IREE_STATUS_OUT_OF_RANGE, fill(commands, SLOT(2, 0, 4), 4));
  OK(fill(commands, SLOT(1, 8, 16), 4));
  OK(fill(commands, SLOT(1, 0, 1), 1));
  OK(iree_hal_command_buffer_end(commands));

  OK(check_slot_1(commands, x, 4, 24));
  STOPPED(IREE_STATUS_OUT_OF_RANGE, check_slot_1(commands, x, 4, 23));
  STOPPED(IREE_STATUS_INVALID_ARGUMENT, check_slot_1(commands, NULL, 0, 24));
  STOPPED(IREE_STATUS_PERMISSION_DENIED, check_slot_1(commands, source, 0, 24));
  STOPPED(IREE_STATUS_INVALID_ARGUMENT,
          iree_hal_command_buffer_validate_binding_table(commands, NULL));

  iree_hal_device_t* device = mock_device("d");
  iree_hal_buffer_binding_t bindings[] = {{x, 0, 64}, {x, 0, 64}, {x, 0, 64}};
  iree_hal_buffer_binding_table_t table = {1, bindings};
  STOPPED(IREE_STATUS_OUT_OF_RANGE,
          iree_hal_device_queue_execute(device, 1, NO_SEMAPHORES, NO_SEMAPHORES,
                                        1, &commands, &table));
  table.count = 3;
  FORWARDS("d.execute 1 [] [] 2/3",
           iree_hal_device_queue_execute(device, 1, NO_SEMAPHORES,
                                         NO_SEMAPHORES, 1, &commands, &table));
  iree_hal_device_release(device);
  iree_hal_buffer_release(source);
  iree_hal_buffer_release(x);
  iree_hal_command_buffer_release(commands);
}

TEST(a_slot_resolves_to_a_range_inside_its_binding) {
  iree_hal_buffer_t* x = mock_buffer("x", 64, DEVICE_MEMORY, ANY_USAGE);
  iree_hal_buffer_binding_t bindings[] = {{NULL, 0, 0}, {x, 16, 32}};
  iree_hal_buffer_binding_table_t table = {2, bindings};
  iree_hal_buffer_ref_t ref = SLOT(1, 8, IREE_WHOLE_BUFFER), out;
  ref.ordinal = 5;
  OK(iree_hal_buffer_binding_table_resolve_ref(table, ref, &out));
  EXPECT(out.buffer == x && out.ordinal == 5 && out.buffer_slot == 0);
  EXPECT(out.offset == 24 && out.length == 24);
  OK(iree_hal_buffer_binding_table_resolve_ref(table, REF(x, 1, 2), &out));
  EXPECT(out.buffer == x && out.offset == 1 && out.length == 2);
  STOPPED(IREE_STATUS_OUT_OF_RANGE, iree_hal_buffer_binding_table_resolve_ref(
                                        table, SLOT(1, 8, 25), &out));
  STOPPED(IREE_STATUS_OUT_OF_RANGE, iree_hal_buffer_binding_table_resolve_ref(
                                        table, SLOT(2, 0, 4), &out));
  table = iree_hal_buffer_binding_table_empty();
  EXPECT(iree_hal_buffer_binding_table_is_empty(table));
  OK(iree_hal_buffer_binding_table_resolve_ref(table, ref, &out));
  EXPECT(out.buffer == NULL && out.length == 0);
  iree_hal_buffer_release(x);
}

TEST(inline_execution_needs_one_shot_no_slots_and_no_waits) {
  const iree_status_code_t code = IREE_STATUS_INVALID_ARGUMENT;
  iree_hal_device_t* device = mock_device("d");
  iree_hal_semaphore_t* a = mock_semaphore("a", 0);
  iree_hal_command_buffer_t* commands = NULL;
  STOPPED(code,
          iree_hal_command_buffer_create(device, INLINE, ANY, 1, 0, &commands));
  STOPPED(code, iree_hal_command_buffer_create(device, INLINE | ONE_SHOT, ANY,
                                               1, 1, &commands));
  OK(iree_hal_command_buffer_create(device, INLINE | ONE_SHOT, ANY, 1, 0,
                                    &commands));
  OK(iree_hal_command_buffer_begin(commands));
  OK(iree_hal_command_buffer_end(commands));
  STOPPED(code,
          iree_hal_device_queue_execute(device, 1, SEMAPHORE_AT(a, 1),
                                        NO_SEMAPHORES, 1, &commands, NULL));
  iree_hal_command_buffer_release(commands);
  iree_hal_semaphore_release(a);
  iree_hal_device_release(device);
}
