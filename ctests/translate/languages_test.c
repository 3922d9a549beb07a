// WGSL and SPIR-V from the C API, checked by loading and running them.

#include "programs.h"

typedef iree_status_t translator_t(const halyard_program_t*, iree_host_size_t, const halyard_options_t*,
                                   iree_allocator_t, iree_byte_span_t*);

static iree_status_t translate(translator_t* translator, blob_t file, size_t entry, blob_t* out_code) {
  halyard_program_t* program = program_of(file);
  iree_byte_span_t code;
  iree_status_t status = translator(program, entry, NULL, host_allocator, &code);
  halyard_program_release(program);
  *out_code = keep(code);
  return status;
}

DEVICE_TEST(wgsl_has_the_push_constants_in_a_uniform_at_group_3) {
  blob_t text, packed;
  OK(translate(halyard_wgsl_from_program, BLOB(step_spv), 0, &text));
  EXPECT_EQ(strlen((const char*)text.data), text.data_length);
  EXPECT(strstr((const char*)text.data, "@group(3) @binding(0)") && !strstr((const char*)text.data, "immediate"));
  OK(try_pack(1, &text, &packed));
  expect_step_works(open_packed(packed, new_layout("rrw", 2), 1));
}

DEVICE_TEST(spirv_is_of_the_chosen_entry_point_and_keeps_its_bindings) {
  const char* source =
      "@group(0) @binding(2) var<storage, read_write> out: array<i32>;\n"
      "override factor = -6;\n"
      "@compute @workgroup_size(1) fn first() { out[0] = 1; }\n"
      "@compute @workgroup_size(1) fn second() { out[0] = factor / 2; }\n";
  blob_t code;
  OK(translate(halyard_spirv_from_program, text_blob(source), 1, &code));
  // The second time the input is SPIR-V.
  OK(translate(halyard_spirv_from_program, code, 0, &code));
  kernel_t kernel = load("spirv", code, new_layout("--w", 0));
  iree_hal_buffer_ref_t out = whole(new_buffer(NULL, 4));
  out.ordinal = 2;
  iree_hal_command_buffer_t* commands = begin();
  OK(iree_hal_command_buffer_push_descriptor_set(commands, kernel.layout, 0, 1, &out));
  OK(dispatch(commands, kernel, 1));
  finish(commands);
  EXPECT_EQ((int32_t)word_at(out.buffer, 0), -3);
}

DEVICE_TEST(each_translation_takes_values_for_constants) {
  halyard_program_t* program = program_of(text_blob(
      "@group(0) @binding(0) var<storage, read_write> out: array<i32>;\n"
      "override factor: i32;\n"
      "@compute @workgroup_size(1) fn main() { out[0] = factor / 2; }\n"));
  iree_string_pair_t value = iree_make_cstring_pair("factor", "-2468");
  iree_byte_span_t wgsl, spirv, packed;
  OK(halyard_wgsl_from_program_with_values(program, 0, 1, &value, NULL, host_allocator, &wgsl));
  OK(halyard_spirv_from_program_with_values(program, 0, 1, &value, NULL, host_allocator, &spirv));
  OK(halyard_pack_programs_with_values(1, &program, 1, &value, NULL, host_allocator, &packed));
  kernel_t kernels[] = {load("wgsl", keep(wgsl), new_layout("w", 0)), load("spirv", keep(spirv), new_layout("w", 0)),
                        open_packed(keep(packed), new_layout("w", 0), 1)};
  for (size_t i = 0; i < COUNT_OF(kernels); ++i) {
    iree_hal_buffer_ref_t out = whole(new_buffer(NULL, 4));
    iree_hal_command_buffer_t* commands = begin();
    OK(iree_hal_command_buffer_push_descriptor_set(commands, kernels[i].layout, 0, 1, &out));
    OK(dispatch(commands, kernels[i], 1));
    finish(commands);
    EXPECT_EQ((int32_t)word_at(out.buffer, 0), -1234);
  }

  halyard_msl_t* msl = NULL;
  OK(halyard_msl_from_program_with_values(program, 0, 1, &value, NULL, host_allocator, &msl));
  EXPECT(strstr(msl->source, "-1234"));
  iree_allocator_free(host_allocator, msl);

  value.key = IREE_SV("fcator");
  REFUSED(IREE_STATUS_NOT_FOUND, "factor",
          halyard_wgsl_from_program_with_values(program, 0, 1, &value, NULL, host_allocator, &wgsl));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "values",
          halyard_wgsl_from_program_with_values(program, 0, 1, NULL, NULL, host_allocator, &wgsl));
  halyard_program_release(program);
}

DEVICE_TEST(what_wgsl_lacks_is_refused_by_name) {
  const char* cases[][2] = {
      {"corpus/clspv/variable_pointers/kernel.spv", "variable pointers"},
      {"corpus/clspv/image_literal_sampler/kernel.spv", "without a format"},
      {"corpus/iree/bda_dynamic-314/executable.fb", "device addresses"},
      {"corpus/iree/argmax_i64-314/executable.fb", "64-bit integers"},
      {"corpus/iree-nvidia/matmul_coop-314/executable.fb", "cooperative matrices"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); ++i) {
    blob_t text;
    REFUSED(IREE_STATUS_UNIMPLEMENTED, cases[i][1],
            translate(halyard_wgsl_from_program, file_blob(cases[i][0]), 0, &text));
    EXPECT(!text.data);
  }
}

DEVICE_TEST(missing_and_mistaken_arguments_are_refused) {
  halyard_program_t *program = program_of(BLOB(step_spv)), *wrong = (halyard_program_t*)device, *none = NULL;
  translator_t* translators[] = {halyard_wgsl_from_program, halyard_spirv_from_program};
  iree_byte_span_t code;
  for (size_t i = 0; i < COUNT_OF(translators); ++i) {
    REFUSED(IREE_STATUS_INVALID_ARGUMENT, "program", translators[i](NULL, 0, NULL, host_allocator, &code));
    REFUSED(IREE_STATUS_INVALID_ARGUMENT, "program", translators[i](wrong, 0, NULL, host_allocator, &code));
    REFUSED(IREE_STATUS_INVALID_ARGUMENT, "out_", translators[i](program, 0, NULL, host_allocator, NULL));
    REFUSED(IREE_STATUS_OUT_OF_RANGE, "7", translators[i](program, 7, NULL, host_allocator, &code));
  }
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "programs", halyard_pack_programs(1, NULL, NULL, host_allocator, &code));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "program", halyard_pack_programs(1, &none, NULL, host_allocator, &code));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "program", halyard_pack_programs(1, &wrong, NULL, host_allocator, &code));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "out_", halyard_pack_programs(1, &program, NULL, host_allocator, NULL));
  halyard_program_release(program);
}
