// Commands reach a host's own command buffer unchanged.

#include "mock/device.h"

#define ANY IREE_HAL_COMMAND_CATEGORY_ANY

TEST(creation_reaches_the_device_and_fills_the_header) {
  iree_hal_device_t* device = mock_device("d");
  iree_hal_command_buffer_t* commands = NULL;
  mock_forget();
  OK(iree_hal_command_buffer_create(
      device, IREE_HAL_COMMAND_BUFFER_MODE_ONE_SHOT,
      IREE_HAL_COMMAND_CATEGORY_DISPATCH, 6, 4, &commands));
  CALLED("d.commands 1 2 6 4");
  EXPECT_EQ(iree_hal_command_buffer_mode(commands), 1);
  EXPECT_EQ(iree_hal_command_buffer_allowed_categories(commands), 2);
  EXPECT(commands->binding_capacity == 4 && commands->binding_count == 0);
  OK(iree_hal_command_buffer_begin(commands));
  FORWARDS("end", iree_hal_command_buffer_end(commands));
  iree_hal_command_buffer_release(commands);
  iree_hal_device_release(device);
}

TEST(synchronization_commands_arrive_unchanged) {
  iree_hal_command_buffer_t* commands = recording(ANY, 0);
  iree_hal_buffer_t* x = mock_buffer("x", 16, DEVICE_MEMORY, ANY_USAGE);
  iree_hal_event_t* event = mock_plain("e");
  iree_hal_memory_barrier_t memory[] = {{8, 4}, {32, 16}};
  iree_hal_buffer_barrier_t barrier = {8, 4, REF(x, 4, 8)};
  FORWARDS("barrier 4 8 0 8>4 32>16 x@4+8",
           iree_hal_command_buffer_execution_barrier(commands, 4, 8, 0, 2,
                                                     memory, 1, &barrier));
  FORWARDS("signal e 4",
           iree_hal_command_buffer_signal_event(commands, event, 4));
  FORWARDS("reset e 8",
           iree_hal_command_buffer_reset_event(commands, event, 8));
  const iree_hal_event_t* events[] = {event};
  FORWARDS("wait 4 8 e 8>4 32>16 x@4+8",
           iree_hal_command_buffer_wait_events(commands, 1, events, 4, 8, 2,
                                               memory, 1, &barrier));
  iree_hal_command_buffer_begin_debug_group(
      commands, IREE_SV("g"), (iree_hal_label_color_t){1, 2, 3, 4},
      &(iree_hal_label_location_t){IREE_SV("a.c"), 9});
  iree_hal_command_buffer_end_debug_group(commands);
  CALLED("group g 1,2,3,4 a.c:9; end_group");
  iree_hal_event_release(event);
  iree_hal_buffer_release(x);
  iree_hal_command_buffer_release(commands);
}

TEST(transfer_commands_arrive_unchanged) {
  iree_hal_command_buffer_t* commands = recording(ANY, 3);
  iree_hal_buffer_t* x = mock_buffer("x", 4, DEVICE_MEMORY, ANY_USAGE);
  FORWARDS("discard x@1+2",
           iree_hal_command_buffer_discard_buffer(commands, REF(x, 1, 2)));
  FORWARDS("fill pq slot2@4+8", iree_hal_command_buffer_fill_buffer(
                                    commands, SLOT(2, 4, 8), "pqr", 2));
  FORWARDS("update 2 x@0+4", iree_hal_command_buffer_update_buffer(
                                 commands, "abcdef", 2, REF(x, 0, 4)));
  EXPECT_BYTES(x, "cdef");
  FORWARDS("copy x@1+3 slot1@5+3", iree_hal_command_buffer_copy_buffer(
                                       commands, REF(x, 1, 3), SLOT(1, 5, 3)));
  EXPECT_EQ(commands->binding_count, 3);
  iree_hal_buffer_release(x);
  iree_hal_command_buffer_release(commands);
}

TEST(dispatch_commands_arrive_unchanged) {
  iree_hal_command_buffer_t* commands = recording(ANY, 2);
  iree_hal_buffer_t* x = mock_buffer("x", 32, DEVICE_MEMORY, ANY_USAGE);
  iree_hal_pipeline_layout_t* layout = mock_plain("l");
  iree_hal_executable_t* executable = mock_plain("k");
  iree_hal_channel_t* channel = mock_channel("c");
  FORWARDS("constants l 8 abcd", iree_hal_command_buffer_push_constants(
                                     commands, layout, 8, "abcde", 4));
  iree_hal_buffer_ref_t bindings[] = {REF(x, 4, 8), SLOT(1, 0, 16)};
  bindings[0].ordinal = 200;
  bindings[1].ordinal = 7;
  FORWARDS("set l 1 #200 x@4+8 #7 slot1@0+16",
           iree_hal_command_buffer_push_descriptor_set(commands, layout, 1, 2,
                                                       bindings));
  FORWARDS("dispatch k 3 4x5x6",
           iree_hal_command_buffer_dispatch(commands, executable, 3, 4, 5, 6));
  FORWARDS("indirect k 3 x@4+12", iree_hal_command_buffer_dispatch_indirect(
                                      commands, executable, 3, REF(x, 4, 12)));
  iree_hal_collective_op_t op = {
      .kind = IREE_HAL_COLLECTIVE_KIND_ALL_REDUCE,
      .reduction = IREE_HAL_COLLECTIVE_REDUCTION_PRODUCT,
      .element_type = IREE_HAL_COLLECTIVE_ELEMENT_TYPE_FLOAT_32};
  FORWARDS("collective c 90201 7 4 x@0+16 x@16+16",
           iree_hal_command_buffer_collective(
               commands, channel, op, 7, REF(x, 0, 16), REF(x, 16, 16), 4));
  iree_hal_channel_release(channel);
  iree_hal_executable_release(executable);
  iree_hal_pipeline_layout_release(layout);
  iree_hal_buffer_release(x);
  iree_hal_command_buffer_release(commands);
}

TEST(a_list_of_transfers_becomes_a_finished_command_buffer) {
  iree_hal_device_t* device = mock_device("d");
  iree_hal_buffer_t* x = mock_buffer("x", 16, DEVICE_MEMORY, ANY_USAGE);
  iree_hal_transfer_command_t transfers[] = {
      {.type = IREE_HAL_TRANSFER_COMMAND_TYPE_FILL, .fill = {x, 4, 8, "pq", 2}},
      {.type = IREE_HAL_TRANSFER_COMMAND_TYPE_UPDATE,
       .update = {"abcd", 1, x, 2, 3}},
      {.type = IREE_HAL_TRANSFER_COMMAND_TYPE_COPY, .copy = {x, 2, x, 9, 3}}};
  iree_hal_command_buffer_t* commands = NULL;
  mock_forget();
  OK(iree_hal_create_transfer_command_buffer(device, 1, 5, 3, transfers,
                                             &commands));
  CALLED(
      "d.commands 1 1 5 0; begin; fill pq x@4+8; update 1 x@2+3; "
      "copy x@2+3 x@9+3; end");
  EXPECT(memcmp(bytes_of(x) + 9, "bcd", 3) == 0);
  iree_hal_command_buffer_release(commands);

  int live = mock_live;
  transfers[1].type = 9;
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
          iree_hal_create_transfer_command_buffer(device, 1, 5, 3, transfers,
                                                  &commands));
  EXPECT_EQ(mock_live, live);
  iree_hal_buffer_release(x);
  iree_hal_device_release(device);
}

TEST(modes_categories_and_collectives_have_names) {
  iree_bitfield_string_temp_t temp;
  EXPECT_TEXT(iree_hal_command_buffer_mode_format(33, &temp),
              "ONE_SHOT|UNVALIDATED");
  EXPECT_TEXT(iree_hal_command_category_format(2, &temp), "DISPATCH");
  EXPECT_TEXT(iree_hal_command_category_format(3, &temp), "ANY");
  iree_hal_collective_op_t op = {
      .kind = IREE_HAL_COLLECTIVE_KIND_SEND,
      .element_type = IREE_HAL_COLLECTIVE_ELEMENT_TYPE_BFLOAT_16};
  EXPECT_TEXT(iree_hal_collective_op_format(&op, &temp),
              "iree_hal_collective_send_bf16");
  op.kind = IREE_HAL_COLLECTIVE_KIND_REDUCE;
  op.reduction = IREE_HAL_COLLECTIVE_REDUCTION_SUM;
  EXPECT_TEXT(iree_hal_collective_op_format(&op, &temp),
              "iree_hal_collective_reduce_sum_bf16");
  static const size_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 2};
  for (uint8_t type = 0; type < IREE_ARRAYSIZE(sizes); ++type) {
    EXPECT_EQ(iree_hal_collective_element_byte_count(type), sizes[type]);
  }
}
