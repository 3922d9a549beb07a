// Executables from the module builder, and from programs.

#include <stdint.h>

#include "shaders/specialised.h"
#include "support/kernels.h"

static blob_t built_module(void) {
  halyard_spirv_builder_t* builder = NULL;
  OK(halyard_spirv_builder_create(1u << 22 | 1u << 12, 0x10300, 0, NULL, host_allocator, &builder));
  halyard_spirv_kernel_t constants = {.name = IREE_SV("constants"), .code = BLOB(specialised_spv)};
  halyard_spirv_kernel_t step = {.name = IREE_SV("step"), .code = BLOB(step_spv)};
  OK(halyard_spirv_builder_add_kernel(builder, &constants));
  OK(halyard_spirv_builder_add_kernel(builder, &step));
  iree_byte_span_t saved;
  OK(halyard_spirv_builder_save(builder, host_allocator, &saved));
  halyard_spirv_builder_release(builder);
  blob_t copy = iree_make_const_byte_span(memcpy(scratch(saved.data_length), saved.data, saved.data_length),
                                          saved.data_length);
  iree_allocator_free(host_allocator, saved.data);
  return copy;
}

static iree_status_t create(iree_hal_executable_params_t params, iree_hal_executable_t** out_executable) {
  return iree_hal_spirv_executable_create(device, &params, host_allocator, out_executable);
}

DEVICE_TEST(each_kernel_of_a_built_module_runs_with_the_callers_layout_or_with_none) {
  iree_hal_executable_params_t ways[] = {params_for("", built_module(), NULL, 0),
                                         params_for("tvm", built_module(), new_layout("www", 2), 2)};
  for (size_t i = 0; i < COUNT_OF(ways); ++i) {
    iree_hal_executable_t* executable = NULL;
    OK(create(ways[i], &executable));
    EXPECT_EQ(output_of(kernel_of(OWN(executable), 0))[2], 30);
    expect_step_works(kernel_of(executable, 1));
  }
}

DEVICE_TEST(only_formats_that_hold_spirv_are_taken) {
  iree_hal_executable_t* executable = NULL;
  REFUSED(IREE_STATUS_UNIMPLEMENTED, "`wgsl`", create(params_for("wgsl", text_blob(step_wgsl), NULL, 0), &executable));
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "2 entry points",
          create(params_for("", built_module(), new_layout("www", 2), 1), &executable));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "NULL",
          iree_hal_spirv_executable_create(device, NULL, host_allocator, &executable));
  OK(create(params_for("spirv", BLOB(step_spv), NULL, 0), &executable));
  expect_step_works(kernel_of(OWN(executable), 0));
}

DEVICE_TEST(an_executable_is_specialised_and_outlives_its_program) {
  halyard_program_t* program = NULL;
  iree_hal_executable_t* executable = NULL;
  OK(halyard_program_load(BLOB(specialised_spv), NULL, NULL, NULL, host_allocator, &program));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "device",
          halyard_program_create_executable(program, NULL, 0, NULL, host_allocator, &executable));
  OK(halyard_program_create_executable(program, device, 1, (uint32_t[]){77}, host_allocator, &executable));
  halyard_program_release(program);
  const uint32_t* output = output_of(kernel_of(OWN(executable), 0));
  EXPECT(output[0] == 77 && output[1] == (uint32_t)-20);
}
