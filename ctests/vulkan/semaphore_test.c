// Timeline semaphores that order Halyard's work with the host's on the device.

#include <fcntl.h>

#include "host.h"

static VkSemaphore handle_of(iree_hal_semaphore_t* semaphore) {
  VkSemaphore handle = VK_NULL_HANDLE;
  OK(iree_hal_vulkan_semaphore_handle(semaphore, &handle));
  return handle;
}

static iree_hal_semaphore_t* hosts_timeline(void) {
  iree_hal_semaphore_t* semaphore = NULL;
  OK(halyard_vulkan_wrap_semaphore(device, host.device, host.timeline, &semaphore));
  return OWN(semaphore);
}

// Sets each word of `buffer` to four times itself, plus `addend`.
static iree_hal_command_buffer_t* stepping(kernel_t step, iree_hal_buffer_t* buffer, uint32_t addend) {
  iree_hal_command_buffer_t* commands = begin();
  OK(record_step(commands, step, whole(buffer), whole(buffer), whole(buffer), addend));
  OK(iree_hal_command_buffer_end(commands));
  return commands;
}

// All of it is on the one queue before the first wait is met, so it ends only if nothing goes through the host.
static void take_turns(iree_hal_semaphore_t* semaphore) {
  enum { TURNS = 6 };
  VkSemaphore handle = handle_of(semaphore);
  kernel_t step = spirv_step();
  host_buffer_t shared = host_buffer(STORAGE | TRANSFERS), history = host_buffer(TRANSFERS);
  iree_hal_buffer_t* buffer = wrap_range(shared, STORAGE | TRANSFERS, 0, 4096);
  for (uint32_t turn = 0; turn < TURNS; ++turn) {
    OK(submit(AT(semaphore, 2 * turn + 1), stepping(step, buffer, turn), AT(semaphore, 2 * turn + 2)));
    VkCommandBuffer commands = host_begin();
    vkCmdCopyBuffer(commands, shared.buffer, history.buffer, 1, &(VkBufferCopy){4092, 4 * turn, 4});
    host_submit(handle, 2 * turn + 2, commands, 2 * turn + 3);
  }
  STAYS_BELOW(semaphore, 2);
  EXPECT_EQ(value_of(semaphore), 0);
  host_signal(handle, 1);
  REACHES(semaphore, 2 * TURNS + 1);
  for (uint32_t turn = 0, word = 1023; turn < TURNS; ++turn) EXPECT_EQ(history.words[turn], word = step_of(word, word, turn));
  VK_OK(vkQueueWaitIdle(host.queue));
}

HOST_TEST(our_semaphore_orders_both_sides_work) { take_turns(new_semaphore()); }

HOST_TEST(so_does_the_hosts) { take_turns(hosts_timeline()); }

HOST_TEST(a_streams_work_stays_behind_a_wait_that_touches_no_memory) {
  iree_hal_semaphore_t* semaphore = hosts_timeline();
  host_buffer_t shared = host_buffer(STORAGE | TRANSFERS);
  iree_hal_buffer_t *source = wrap_range(shared, STORAGE | TRANSFERS, 0, 4096), *target = new_buffer(NULL, 4096);
  halyard_stream_t* stream = NULL;
  OK(halyard_stream_create(device, &stream));
  OK(halyard_stream_wait_semaphore(stream, semaphore, 1));
  OK(halyard_stream_copy(stream, source, 0, target, 0, 4096));
  OK(halyard_stream_signal_semaphore(stream, semaphore, 2));
  EXPECT_EQ(host_wait(host.timeline, 2, 20), VK_TIMEOUT);
  shared.words[7] = 1234;
  OK(iree_hal_semaphore_signal(semaphore, 1));
  HOST_SEES(host.timeline, 2);
  EXPECT_EQ(word_at(target, 7), 1234);
  halyard_stream_release(stream);
}

HOST_TEST(a_semaphore_may_be_shared_after_work_was_queued_on_it) {
  iree_hal_semaphore_t *first = new_semaphore(), *second = new_semaphore();
  iree_hal_buffer_t* buffer = new_buffer((uint32_t[]){1}, 4);
  kernel_t step = spirv_step();
  OK(submit(NOTHING, stepping(step, buffer, 1), AT(first, 5)));
  OK(submit(AT(second, 1), stepping(step, buffer, 2), AT(second, 2)));
  HOST_SEES(handle_of(first), 5);
  host_signal(handle_of(second), 1);
  HOST_SEES(handle_of(second), 2);
  REACHES(second, 2);
  EXPECT_EQ(word_at(buffer, 0), 22);
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "it is at 2", iree_hal_semaphore_signal(second, 1));
}

HOST_TEST(work_does_not_go_ahead_of_the_held_work_that_it_waits_for) {
  iree_hal_semaphore_t *shared = hosts_timeline(), *plain = new_semaphore();
  iree_hal_buffer_t* buffer = new_buffer((uint32_t[]){1}, 4);
  kernel_t step = spirv_step();
  OK(submit(AT(plain, 1), stepping(step, buffer, 1), AT(shared, 1)));
  OK(submit(AT(shared, 1), stepping(step, buffer, 2), AT(shared, 2)));
  OK(iree_hal_semaphore_signal(plain, 1));
  HOST_SEES(host.timeline, 2);
  EXPECT_EQ(word_at(buffer, 0), 22);
}

HOST_TEST(a_failure_leaves_neither_side_waiting) {
  iree_hal_semaphore_t *shared = new_semaphore(), *done = new_semaphore(), *plain = new_semaphore(), *late = new_semaphore();
  VkSemaphore handles[] = {handle_of(shared), handle_of(done), handle_of(late)};
  OK(submit(AT(shared, 3), NULL, AT(done, 1)));
  OK(submit(AT(plain, 1), NULL, AT(late, 4)));
  iree_hal_semaphore_fail(shared, iree_make_status(IREE_STATUS_DATA_LOSS, "the camera went away"));
  iree_hal_semaphore_fail(plain, iree_make_status(IREE_STATUS_DATA_LOSS, "and so did the disk"));
  HOST_SEES(handles[1], 1);
  HOST_SEES(handles[2], 4);
  REFUSED(IREE_STATUS_ABORTED, "the camera went away", iree_hal_semaphore_wait(done, 1, PATIENTLY));
  REFUSED(IREE_STATUS_ABORTED, "the disk", iree_hal_semaphore_wait(late, 4, PATIENTLY));
  expect_step_works(spirv_step());
}

HOST_TEST(releasing_the_device_gives_up_on_a_signal_that_never_comes) {
  iree_hal_semaphore_t* done = new_semaphore();
  OK(submit(AT(hosts_timeline(), 1), NULL, AT(done, 1)));
  release_now(device);
  REFUSED(IREE_STATUS_CANCELLED, "the device was released", iree_hal_semaphore_query(done, &(uint64_t){0}));
}

HOST_TEST(a_null_or_foreign_semaphore_is_refused) {
  iree_hal_semaphore_t* none = NULL;
  REFUSED(INVALID, "VK_NULL_HANDLE", halyard_vulkan_wrap_semaphore(device, host.device, VK_NULL_HANDLE, &none));
  REFUSED(INVALID, "another device", halyard_vulkan_wrap_semaphore(new_device(), host.device, host.timeline, &none));
}

// lavapipe has no such semaphores, and there it is the refusals that are tested.
HOST_TEST(a_semaphore_passes_to_another_device_as_a_file_descriptor) {
  iree_hal_semaphore_t *exported = new_semaphore(), *imported = NULL;
  int fd = 0;
  if (!query("halyard.feature", "VK_KHR_external_semaphore_fd")) {
    REFUSED(IREE_STATUS_UNAVAILABLE, "VK_KHR_external_semaphore_fd", halyard_vulkan_export_semaphore(exported, &fd));
    REFUSED(IREE_STATUS_UNAVAILABLE, "VK_KHR_external_semaphore_fd", halyard_vulkan_import_semaphore(device, fd, &imported));
    EXPECT_EQ(fd, -1);
    return;
  }
  OK(halyard_vulkan_export_semaphore(exported, &fd));
  OK(submit(AT(exported, 1), NULL, AT(exported, 2)));
  device = new_device();
  OK(halyard_vulkan_import_semaphore(device, fd, &imported));
  EXPECT_EQ(fcntl(fd, F_GETFD), -1);
  OK(submit(NOTHING, NULL, AT(OWN(imported), 1)));
  REACHES(imported, 2);
}
