// Misuse gets a status, and leaves the device working.

#include <stdint.h>

#include "shaders/specialised.h"
#include "support/mirror.h"

#define INVALID(call) REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", (call))

// The first refusal from binding and dispatching. Without IREE's validation the driver's own checks
// are all there is, as in a host that has IREE linked in.
static iree_status_t try_dispatch(iree_hal_command_buffer_mode_t mode, kernel_t kernel, size_t count,
                                  iree_hal_buffer_ref_t* refs) {
  iree_hal_command_buffer_t* commands = begin_with(mode, 0);
  if (count) {
    IREE_RETURN_IF_ERROR(bind_all(commands, kernel, count, refs));
  }
  return dispatch(commands, kernel, 1);
}
static const iree_hal_command_buffer_mode_t modes[] = {ONE_SHOT, ONE_SHOT | IREE_HAL_COMMAND_BUFFER_MODE_UNVALIDATED};
#define EACH_MODE(mode) for (const iree_hal_command_buffer_mode_t* mode = modes; mode < modes + COUNT_OF(modes); ++mode)

// Its one binding is three words.
static kernel_t fixed_size_kernel(void) { return load("spirv", BLOB(specialised_spv), new_layout("w", 0)); }

DEVICE_TEST(null_handles_are_invalid) {
  kernel_t step = spirv_step();
  iree_hal_command_buffer_t *commands = begin(), *no_commands = NULL;
  iree_hal_semaphore_t* semaphore = NULL;
  iree_hal_buffer_t* buffer = NULL;
  iree_hal_descriptor_set_layout_t* no_set = NULL;
  iree_hal_pipeline_layout_t* layout = NULL;
  iree_hal_executable_t* executable = NULL;
  kernel_t kernel;
  INVALID(iree_hal_semaphore_create(NULL, 0, &semaphore));
  INVALID(iree_hal_semaphore_create(device, 0, NULL));
  INVALID(iree_hal_allocator_allocate_buffer(NULL, DEVICE_MEMORY, 4, &buffer));
  INVALID(iree_hal_descriptor_set_layout_create(device, 0, 1, NULL, &no_set));
  INVALID(iree_hal_pipeline_layout_create(device, 0, 1, &no_set, &layout));
  INVALID(iree_hal_executable_cache_prepare_executable(new_cache(), NULL, &executable));
  INVALID(try_load(params_for("spirv", BLOB(step_spv), NULL, 1), &kernel));
  INVALID(iree_hal_command_buffer_begin(NULL));
  INVALID(iree_hal_command_buffer_dispatch(commands, NULL, 0, 1, 1, 1));
  INVALID(iree_hal_command_buffer_push_constants(commands, NULL, 0, "abcd", 4));
  INVALID(iree_hal_command_buffer_push_constants(commands, step.layout, 0, NULL, 4));
  INVALID(iree_hal_command_buffer_push_descriptor_set(commands, step.layout, 0, 1, NULL));
  INVALID(iree_hal_command_buffer_update_buffer(commands, NULL, 0, whole(new_buffer(NULL, 4))));
  INVALID(iree_hal_device_queue_execute(device, ANY_QUEUE, NOTHING, NOTHING, 1, &no_commands, NULL));
  INVALID(submit(AT(semaphore, 1), NULL, NOTHING));
  INVALID(submit(NOTHING, NULL, AT(semaphore, 1)));
  expect_step_works(step);
}

DEVICE_TEST(handles_of_the_wrong_kind_are_invalid) {
  kernel_t step = spirv_step();
  void *semaphore = new_semaphore(), *buffer = new_buffer(NULL, 4);
  iree_hal_command_buffer_t* commands = begin();
  iree_hal_pipeline_layout_t* layout = NULL;
  iree_hal_semaphore_t* created = NULL;
  INVALID(iree_hal_semaphore_create(buffer, 0, &created));
  INVALID(iree_hal_semaphore_signal(buffer, 1));
  INVALID(iree_hal_pipeline_layout_create(device, 0, 1, (iree_hal_descriptor_set_layout_t*[]){semaphore}, &layout));
  INVALID(try_load_one("spirv", BLOB(step_spv), semaphore));
  INVALID(iree_hal_command_buffer_dispatch(commands, (void*)step.layout, 0, 1, 1, 1));
  INVALID(iree_hal_command_buffer_push_constants(commands, (void*)step.executable, 0, "abcd", 4));
  INVALID(fill_words(commands, range(semaphore, 0, 4), 1));
  INVALID(submit(NOTHING, semaphore, NOTHING));
  INVALID(submit(AT(buffer, 1), NULL, NOTHING));
  expect_step_works(step);
}

DEVICE_TEST(ranges_past_a_buffer_are_refused) {
  kernel_t kernel = fixed_size_kernel();
  iree_hal_buffer_t *buffer = new_buffer(NULL, 64), *other = new_buffer(NULL, 64);
  iree_hal_buffer_ref_t outside[] = {range(buffer, 48, 20), range(buffer, 256, 20), range(buffer, UINT64_MAX - 15, 20),
                                     range(new_subspan(buffer, 0, 16), 0, 20)};
  EACH_MODE(mode) {
    for (size_t i = 0; i < COUNT_OF(outside); ++i) {
      iree_hal_command_buffer_t* commands = begin_with(*mode, 0);
      REFUSED(IREE_STATUS_OUT_OF_RANGE, "", fill_words(commands, outside[i], 1));
      REFUSED(IREE_STATUS_OUT_OF_RANGE, "", iree_hal_command_buffer_update_buffer(commands, step_spv, 0, outside[i]));
      REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
              iree_hal_command_buffer_copy_buffer(commands, outside[i], range(other, 0, 20)));
      REFUSED(IREE_STATUS_OUT_OF_RANGE, "", try_dispatch(*mode, kernel, 1, &outside[i]));
    }
  }
}

DEVICE_TEST(a_binding_must_be_bound_long_enough_and_aligned_to_four) {
  kernel_t kernel = fixed_size_kernel();
  iree_hal_buffer_t* buffer = new_buffer(NULL, 64);
  EACH_MODE(mode) {
    REFUSED(IREE_STATUS_FAILED_PRECONDITION, "binding 0", try_dispatch(*mode, kernel, 0, NULL));
    REFUSED(IREE_STATUS_OUT_OF_RANGE, "12",
            try_dispatch(*mode, kernel, 1, (iree_hal_buffer_ref_t[]){range(buffer, 0, 8)}));
    INVALID(try_dispatch(*mode, kernel, 1, (iree_hal_buffer_ref_t[]){range(buffer, 2, 12)}));
    INVALID(try_dispatch(*mode, kernel, 1, (iree_hal_buffer_ref_t[]){whole(new_subspan(buffer, 1, 12))}));
    OK(try_dispatch(*mode, kernel, 1, (iree_hal_buffer_ref_t[]){range(buffer, 4, 12)}));
  }
}

DEVICE_TEST(a_dispatch_over_the_devices_limit_is_refused_with_the_limit) {
  const char* keys[] = {"max_workgroup_count_x", "max_workgroup_count_y", "max_workgroup_count_z"};
  kernel_t kernel = fixed_size_kernel();
  iree_hal_command_buffer_t* commands = begin();
  OK(bind_all(commands, kernel, 1, (iree_hal_buffer_ref_t[]){whole(new_buffer(NULL, 12))}));
  for (int axis = 0; axis < 3; ++axis) {
    long long limit = query("halyard", keys[axis]);
    EXPECT(limit >= 65535);
    if (limit >= UINT32_MAX) continue;
    uint32_t counts[] = {1, 1, 1};
    counts[axis] = (uint32_t)limit + 1;
    char text[32];
    snprintf(text, sizeof text, "%lld", limit);
    REFUSED(IREE_STATUS_OUT_OF_RANGE, text,
            iree_hal_command_buffer_dispatch(commands, kernel.executable, 0, counts[0], counts[1], counts[2]));
  }
}

DEVICE_TEST(ordinals_and_constants_outside_the_executable_are_refused) {
  kernel_t step = spirv_step();
  iree_hal_buffer_ref_t word = whole(new_buffer(NULL, 4));
  iree_hal_command_buffer_t* commands = begin();
  OK(bind_step(commands, step, word, word, word, 1));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", iree_hal_command_buffer_dispatch(commands, step.executable, 1, 1, 1, 1));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", iree_hal_command_buffer_dispatch(commands, step.executable, -1, 1, 1, 1));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", iree_hal_command_buffer_push_constants(commands, step.layout, 4096, "abcd", 4));
  INVALID(iree_hal_command_buffer_push_constants(commands, step.layout, 0, "abc", 3));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_hal_command_buffer_push_descriptor_set(commands, step.layout, 99, 1, &word));
}

DEVICE_TEST(indirect_counts_must_be_aligned_and_inside_their_buffer) {
  kernel_t kernel = fixed_size_kernel();
  iree_hal_buffer_t* counts = new_buffer(NULL, 16);
  iree_hal_command_buffer_t* commands = begin();
  OK(bind_all(commands, kernel, 1, (iree_hal_buffer_ref_t[]){whole(new_buffer(NULL, 12))}));
  INVALID(iree_hal_command_buffer_dispatch_indirect(commands, kernel.executable, 0, range(counts, 2, 12)));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_hal_command_buffer_dispatch_indirect(commands, kernel.executable, 0, range(counts, 8, 12)));
}

DEVICE_TEST(a_command_buffer_is_submitted_only_when_finished_and_a_one_shot_only_once) {
  EACH_MODE(mode) {
    iree_hal_buffer_t* word = new_buffer(NULL, 4);
    iree_hal_command_buffer_t* commands = NULL;
    OK(iree_hal_command_buffer_create(device, *mode, IREE_HAL_COMMAND_CATEGORY_ANY, ANY_QUEUE, 0, &commands));
    REFUSED(IREE_STATUS_FAILED_PRECONDITION, "", execute(OWN(commands), NULL));
    OK(iree_hal_command_buffer_begin(commands));
    OK(fill_words(commands, whole(word), 1));
    REFUSED(IREE_STATUS_FAILED_PRECONDITION, "", execute(commands, NULL));
    OK(iree_hal_command_buffer_end(commands));
    REFUSED(IREE_STATUS_FAILED_PRECONDITION, "", fill_words(commands, whole(word), 2));
    OK(execute(commands, NULL));
    REFUSED(IREE_STATUS_FAILED_PRECONDITION, "", execute(commands, NULL));
    EXPECT_EQ(word_at(word, 0), 1);
  }
}

DEVICE_TEST(another_allocators_buffers_are_invalid) {
  iree_hal_allocator_t* heap = NULL;
  OK(iree_hal_allocator_create_heap(IREE_SV("heap"), host_allocator, host_allocator, &heap));
  iree_hal_allocator_t* allocators[] = {OWN(heap), iree_hal_device_allocator(new_device())};
  kernel_t kernel = fixed_size_kernel();
  for (size_t i = 0; i < COUNT_OF(allocators); ++i) {
    iree_hal_buffer_t* foreign = NULL;
    OK(iree_hal_allocator_allocate_buffer(allocators[i], HOST_MEMORY, 64, &foreign));
    iree_hal_buffer_ref_t ref = whole(OWN(foreign));
    EACH_MODE(mode) {
      INVALID(fill_words(begin_with(*mode, 0), ref, 1));
      INVALID(try_dispatch(*mode, kernel, 1, &ref));
    }
  }
}

DEVICE_TEST(another_devices_executables_and_command_buffers_are_invalid) {
  kernel_t foreign = fixed_size_kernel();
  iree_hal_command_buffer_t* foreign_commands = begin();
  OK(iree_hal_command_buffer_end(foreign_commands));
  device = new_device();
  INVALID(try_dispatch(ONE_SHOT, foreign, 1, (iree_hal_buffer_ref_t[]){whole(new_buffer(NULL, 12))}));
  INVALID(execute(foreign_commands, NULL));
}

DEVICE_TEST(a_fill_needs_write_access) {
  iree_hal_buffer_params_t params = DEVICE_MEMORY;
  params.access = IREE_HAL_MEMORY_ACCESS_READ;
  iree_hal_buffer_t* buffer = new_buffer_in(params, 64);
  iree_status_t status = fill_words(begin(), whole(buffer), 1);
  // An allocator may grant more than was asked for.
  bool writable = iree_hal_buffer_allowed_access(buffer) & IREE_HAL_MEMORY_ACCESS_WRITE;
  REFUSED(writable ? IREE_STATUS_OK : IREE_STATUS_PERMISSION_DENIED, "", status);
}

DEVICE_TEST(the_built_ins_refuse_null_handles) {
  iree_hal_builtin_executable_t* executable = NULL;
  iree_hal_buffer_t* buffer = new_buffer(NULL, 8);
  INVALID(iree_hal_builtin_executable_create(NULL, host_allocator, &executable));
  INVALID(iree_hal_builtin_executable_create(device, host_allocator, NULL));
  OK(iree_hal_builtin_executable_create(device, host_allocator, &executable));
  INVALID(iree_hal_builtin_executable_fill_buffer(NULL, begin(), buffer, 0, 4, "a", 1));
  INVALID(iree_hal_builtin_executable_fill_buffer(executable, NULL, buffer, 0, 4, "a", 1));
  INVALID(iree_hal_builtin_executable_fill_buffer(executable, begin(), NULL, 0, 4, "a", 1));
  INVALID(iree_hal_builtin_executable_copy_buffer(executable, begin(), NULL, 0, buffer, 4, 4));
  iree_hal_builtin_executable_destroy(executable);
  iree_hal_builtin_executable_destroy(NULL);
}
