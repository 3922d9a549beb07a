// iree_hal_clspv_executable_create: OpenCL kernels through the plain HAL.

#include "modules.h"
#include "support/kernels.h"

static iree_hal_executable_params_t params_of(const char* name, iree_hal_pipeline_layout_t* layout) {
  static const uint32_t local_size[] = {4, 1, 1};
  iree_hal_executable_params_t params = params_for("clspv", module_named(name), layout, layout ? 2 : 0);
  params.constant_count = 3;
  params.constants = local_size;
  return params;
}

static iree_status_t try_create(iree_hal_executable_params_t params, iree_hal_executable_t** out_executable) {
  iree_hal_executable_t* executable = NULL;
  IREE_RETURN_IF_ERROR(iree_hal_clspv_executable_create(device, &params, host_allocator, &executable));
  *out_executable = OWN(executable);
  return iree_ok_status();
}

static void expect_add_scaled_works(iree_hal_pipeline_layout_t* layout) {
  iree_hal_executable_t* executable = NULL;
  OK(try_create(params_of("plain", layout), &executable));
  kernel_t kernel = kernel_of(executable, 0);
  int32_t x[] = {1, -2, 3, -4, 5, -6, 7, -8}, factor = -3;
  iree_hal_buffer_ref_t refs[] = {whole(new_buffer(x, sizeof x)), whole(new_buffer(x, sizeof x))};
  iree_hal_command_buffer_t* commands = begin();
  OK(iree_hal_command_buffer_push_constants(commands, kernel.layout, 0, &factor, sizeof factor));
  OK(bind_all(commands, kernel, 2, refs));
  OK(dispatch(commands, kernel, 2));
  finish(commands);
  for (size_t i = 0; i < COUNT_OF(x); ++i) EXPECT_EQ((int32_t)word_at(refs[0].buffer, i), -2 * x[i]);
}

DEVICE_TEST(a_kernel_is_dispatched_with_its_reflected_layout) { expect_add_scaled_works(NULL); }

DEVICE_TEST(a_kernel_is_dispatched_with_the_callers_layout) { expect_add_scaled_works(new_layout("wr", 1)); }

DEVICE_TEST(constants_set_the_local_size_and_a_dispatch_has_three_dimensions) {
  iree_hal_executable_t* executable = NULL;
  OK(try_create(params_of("plain", NULL), &executable));
  EXPECT_BYTES(output_of(kernel_of(executable, 1)), ((uint32_t[]){4, 3}), 8);
}

DEVICE_TEST(a_required_size_holds_where_the_module_leaves_it_open) {
  iree_hal_executable_t* executable = NULL;
  iree_hal_executable_params_t params = params_of("mixed_sizes", NULL);
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "requires the workgroup size [8, 1, 1]", try_create(params, &executable));
  params.constant_count = 0;
  OK(try_create(params, &executable));
  EXPECT_BYTES(output_of(kernel_of(executable, 0)), ((uint32_t[]){7, 7}), 8);
}

DEVICE_TEST(a_kernel_that_needs_the_kernel_api_is_refused_by_name) {
  const char* cases[][2] = {
      {"print", "`report` needs a printf buffer"},
      {"constants_buffer", "`scale_primes` needs its constant data"},
      {"ranges_ragged", "`describe` needs the sizes and offsets"},
      {"pointers_address", "`choose` needs the address of its argument `even`"},
      {"buffers", "needs the size of its local argument"},
      {"literal_samplers", "`sample` needs a literal sampler"},
      {"images", "`sample`"},
  };
  iree_hal_executable_t* executable = NULL;
  for (size_t i = 0; i < COUNT_OF(cases); ++i) {
    REFUSED(IREE_STATUS_UNIMPLEMENTED, cases[i][1], try_create(params_of(cases[i][0], NULL), &executable));
  }
}

DEVICE_TEST(bad_arguments_are_refused) {
  iree_hal_executable_t* executable = NULL;
  iree_hal_executable_params_t params = params_of("plain", NULL);
  iree_hal_device_t* wrong = (iree_hal_device_t*)new_semaphore();
  iree_status_code_t invalid = IREE_STATUS_INVALID_ARGUMENT;
  REFUSED(invalid, "NULL", iree_hal_clspv_executable_create(NULL, &params, host_allocator, &executable));
  REFUSED(invalid, "device", iree_hal_clspv_executable_create(wrong, &params, host_allocator, &executable));
  REFUSED(invalid, "NULL", iree_hal_clspv_executable_create(device, NULL, host_allocator, &executable));
  REFUSED(invalid, "NULL", iree_hal_clspv_executable_create(device, &params, host_allocator, NULL));
  params.executable_data = BLOB(step_spv);
  REFUSED(invalid, "no NonSemantic.ClspvReflection", try_create(params, &executable));
  params.executable_format = IREE_SV("wgsl");
  REFUSED(IREE_STATUS_UNIMPLEMENTED, "`wgsl`", try_create(params, &executable));
}
