// Validating, disassembling, and building a module of kernels.

#include "modules.h"
#include "shaders/step.h"
#include "support/counting_allocator.h"

#define INVALID IREE_STATUS_INVALID_ARGUMENT

static const iree_string_view_t step_types[] = {IREE_SVL("handle"), IREE_SVL("handle"), IREE_SVL("handle"),
                                                IREE_SVL("uint32"), IREE_SVL("uint32")};

static iree_status_t add_for(uint32_t vulkan, uint32_t spirv, uint32_t module_minor) {
  halyard_spirv_builder_t* builder = NULL;
  OK(halyard_spirv_builder_create(vulkan, spirv, 0, NULL, iree_allocator_system(), &builder));
  return add_once(builder, "main", empty_kernel("main", module_minor, 1));
}

TEST(the_two_versions_choose_the_validation_environment) {
  const struct {
    uint32_t vulkan, spirv, newest;
  } targets[] = {{0, 0, 0},
                 {VULKAN(0), SPIRV(5), 0},
                 {VULKAN(1), SPIRV(3), 3},
                 {VULKAN(1) | 85, SPIRV(4), 4},
                 {VULKAN(2), 0, 5},
                 {VULKAN(3), SPIRV(6), 6}};
  for (size_t i = 0; i < IREE_ARRAYSIZE(targets); ++i) {
    module_t newest = empty_kernel("main", targets[i].newest, 1), next = empty_kernel("main", targets[i].newest + 1, 1);
    OK(halyard_spirv_validate(code_of(&newest), targets[i].vulkan, targets[i].spirv));
    REFUSED(INVALID, "version", halyard_spirv_validate(code_of(&next), targets[i].vulkan, targets[i].spirv));
    OK(add_for(targets[i].vulkan, targets[i].spirv, targets[i].newest));
    REFUSED(INVALID, "version", add_for(targets[i].vulkan, targets[i].spirv, targets[i].newest + 1));
  }
}

TEST(the_status_holds_the_diagnostic_and_the_module_is_unchanged) {
  module_t module = invalid("broken");
  REFUSED(INVALID, DIAGNOSTIC, halyard_spirv_validate(code_of(&module), 0, 0));
  halyard_spirv_builder_t* builder = new_builder();
  REFUSED(INVALID, DIAGNOSTIC, add(builder, "broken", module));
  REFUSED(INVALID, "kernel `broken`", add(builder, "broken", module));
  EXPECT_EQ(halyard_spirv_builder_kernel_count(builder), 0);
  EXPECT_TEXT(halyard_spirv_builder_source(builder), "");
  OK(add_once(builder, "broken", empty_kernel("broken", 0, 1)));
}

TEST(disassembly_is_indented_and_has_friendly_names) {
  iree_string_builder_t text;
  iree_string_builder_initialize(iree_allocator_system(), &text);
  module_t module = invalid("scale");
  OK(halyard_spirv_disassemble(code_of(&module), &text));
  EXPECT(position_of(iree_string_builder_view(&text), "\n      %scale = OpFunction %void None") > 0);
  EXPECT(position_of(iree_string_builder_view(&text), "OpKill") > 0);
  module.words[5] = 2 << 16 | 0xFFF0;
  REFUSED(INVALID, "disassembled", halyard_spirv_disassemble(code_of(&module), &text));
  iree_string_builder_deinitialize(&text);
}

TEST(a_module_keeps_each_kernel_with_its_function_info_and_joins_their_text) {
  halyard_spirv_builder_t* builder = new_builder();
  char tag[] = "blockIdx.x";
  iree_string_view_t tags[] = {iree_make_cstring_view(tag), IREE_SV("threadIdx.x")};
  module_t first = empty_kernel("first", 0, 8);
  halyard_spirv_kernel_t kernel = {IREE_SV("first"), code_of(&first), 4, step_types, 2, tags, {0},
                                   HALYARD_SPIRV_KERNEL_SCALARS_IN_UNIFORM, {0}};
  OK(halyard_spirv_builder_add_kernel(builder, &kernel));
  memset(tag, '?', sizeof tag);
  OK(add(builder, "second", empty_kernel("second", 0, 16)));

  EXPECT_EQ(halyard_spirv_builder_kernel_count(builder), 2);
  OK(halyard_spirv_builder_kernel(builder, 0, &kernel));
  EXPECT_TEXT(kernel.name, "first");
  EXPECT(kernel.code.data_length == 4 * first.count && !memcmp(kernel.code.data, first.words, 4 * first.count));
  EXPECT(kernel.argument_count == 4 && kernel.launch_tag_count == 2);
  EXPECT_TEXT(kernel.argument_types[3], "uint32");
  EXPECT_TEXT(kernel.launch_tags[0], "blockIdx.x");
  EXPECT_EQ(kernel.flags, HALYARD_SPIRV_KERNEL_SCALARS_IN_UNIFORM);
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "has 2", halyard_spirv_builder_kernel(builder, 2, &kernel));

  iree_string_view_t source = halyard_spirv_builder_source(builder);
  long at = position_of(source, "%first LocalSize 8 1 1");
  EXPECT(at > 0 && position_of(source, "%second LocalSize 16 1 1") > at);
  halyard_spirv_builder_release(builder);
}

TEST(a_saved_module_loads_with_its_names_and_arguments) {
  counter_t counter = {0};
  halyard_spirv_builder_t* builder = new_builder();
  iree_byte_span_t saved;
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "no kernels",
          halyard_spirv_builder_save(builder, counting(&counter), &saved));
  OK(add(builder, "first", empty_kernel("first", 0, 8)));
  module_t second = empty_kernel("main", 0, 16);
  halyard_spirv_kernel_t kernel = {
      .name = IREE_SV("second"), .code = code_of(&second), .argument_count = 4, .argument_types = step_types};
  OK(halyard_spirv_builder_add_kernel(builder, &kernel));
  OK(halyard_spirv_builder_save(builder, counting(&counter), &saved));
  halyard_spirv_builder_release(builder);

  halyard_program_t* program = NULL;
  OK(halyard_program_load(iree_make_const_byte_span(saved.data, saved.data_length), NULL, NULL, NULL,
                          counting(&counter), &program));
  iree_allocator_free(counting(&counter), saved.data);
  EXPECT_TEXT(halyard_program_format(program), "tvm");
  halyard_entry_point_info_t entry;
  OK(halyard_program_entry_point(program, 1, &entry));
  EXPECT_TEXT(entry.name, "second");
  EXPECT(entry.workgroup_size[0] == 16 && entry.argument_count == 4);
  halyard_program_release(program);
  EXPECT_EQ(counter.live, 0);
}

TEST(names_and_function_info_that_do_not_fit_are_refused) {
  halyard_spirv_builder_t* builder = new_builder();
  module_t module = empty_kernel("first", 0, 1);
  OK(add(builder, "first", module));
  REFUSED(IREE_STATUS_ALREADY_EXISTS, "`first`", add(builder, "first", module));
  REFUSED(INVALID, "needs a name", add(builder, "", module));
  REFUSED(INVALID, "no entry point `other`", add(builder, "other", module));
  halyard_spirv_kernel_t step = {
      .name = IREE_SV("step"), .code = SPAN(step_spv), .argument_count = 2, .argument_types = step_types};
  REFUSED(INVALID, "binding 2", halyard_spirv_builder_add_kernel(builder, &step));
  step.argument_types = (iree_string_view_t[]){IREE_SV("handle"), IREE_SV("quaternion")};
  REFUSED(INVALID, "quaternion", halyard_spirv_builder_add_kernel(builder, &step));
  halyard_spirv_builder_release(builder);
}

typedef struct {
  module_t replacement;
  int calls;
  halyard_spirv_builder_t* builder;
} processor_t;

static iree_status_t replace(void* user_data, iree_string_view_t name, iree_const_byte_span_t code,
                             iree_const_byte_span_t* out_code) {
  processor_t* processor = user_data;
  processor->calls += code.data == out_code->data && code.data[0] == 0x03;
  if (iree_string_view_equal(name, IREE_SV("fail"))) return iree_make_status(IREE_STATUS_ABORTED, "my own reason");
  if (iree_string_view_equal(name, IREE_SV("nest"))) return add(processor->builder, "main", processor->replacement);
  if (iree_string_view_equal(name, IREE_SV("keep"))) return iree_ok_status();
  *out_code = code_of(&processor->replacement);
  if (iree_string_view_equal(name, IREE_SV("ragged"))) out_code->data_length -= 1;
  return iree_ok_status();
}

TEST(the_post_processors_output_takes_the_codes_place) {
  processor_t processor = {empty_kernel("main", 0, 32), 0, new_builder()};
  halyard_spirv_builder_t* builder = processor.builder;
  OK(halyard_spirv_builder_set_post_processor(builder, replace, &processor));
  OK(add(builder, "change", empty_kernel("main", 0, 1)));
  OK(add(builder, "keep", empty_kernel("main", 0, 2)));
  OK(halyard_spirv_builder_set_post_processor(builder, NULL, NULL));
  OK(add(builder, "later", empty_kernel("main", 0, 3)));
  EXPECT_EQ(processor.calls, 2);

  halyard_spirv_kernel_t kernel;
  OK(halyard_spirv_builder_kernel(builder, 0, &kernel));
  EXPECT(!memcmp(kernel.code.data, processor.replacement.words, kernel.code.data_length));
  iree_string_view_t source = halyard_spirv_builder_source(builder);
  EXPECT(position_of(source, "LocalSize 32 ") > 0 && position_of(source, "LocalSize 1 ") < 0);
  EXPECT(position_of(source, "LocalSize 2 ") > 0 && position_of(source, "LocalSize 3 ") > 0);
  halyard_spirv_builder_release(builder);
}

TEST(the_post_processors_input_and_output_are_both_validated) {
  processor_t processor = {invalid("main"), 0, new_builder()};
  halyard_spirv_builder_t* builder = processor.builder;
  module_t valid = empty_kernel("main", 0, 1);
  OK(halyard_spirv_builder_set_post_processor(builder, replace, &processor));
  REFUSED(INVALID, DIAGNOSTIC, add(builder, "main", invalid("main")));
  EXPECT_EQ(processor.calls, 0);
  REFUSED(INVALID, DIAGNOSTIC, add(builder, "main", valid));
  REFUSED(INVALID, "post-processor's output", add(builder, "main", valid));
  REFUSED(INVALID, "multiple of 4", add(builder, "ragged", valid));
  REFUSED(IREE_STATUS_ABORTED, "my own reason", add(builder, "fail", valid));
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "in use", add(builder, "nest", valid));
  EXPECT_EQ(halyard_spirv_builder_kernel_count(builder), 0);
  halyard_spirv_builder_release(builder);
}

TEST(the_webgpu_restriction_needs_main_and_only_buffers) {
  halyard_spirv_builder_t* builder = builder_with(HALYARD_SPIRV_BUILDER_WEBGPU, NULL, NULL);
  REFUSED(INVALID, "entry point `main`; the code has `scale`", add(builder, "scale", empty_kernel("scale", 0, 1)));
  halyard_spirv_kernel_t kernel = {.name = IREE_SV("scale"), .code = SPAN(step_spv), .argument_types = step_types};
  REFUSED(INVALID, "push constants", halyard_spirv_builder_add_kernel(builder, &kernel));
  module_t module = empty_kernel("main", 0, 1);
  kernel.code = code_of(&module);
  kernel.argument_count = 4;
  REFUSED(INVALID, "argument 3 is `uint32`", halyard_spirv_builder_add_kernel(builder, &kernel));
  kernel.argument_count = 3;
  OK(halyard_spirv_builder_add_kernel(builder, &kernel));
  halyard_spirv_builder_release(builder);
}

TEST(null_wrong_handles_and_unknown_flags_are_refused) {
  iree_allocator_t allocator = iree_allocator_system();
  halyard_options_t* options = NULL;
  OK(halyard_options_create(allocator, &options));
  module_t module = empty_kernel("main", 0, 1);
  halyard_spirv_kernel_t kernel;
  iree_byte_span_t saved;
  halyard_spirv_builder_t* wrong[] = {NULL, (halyard_spirv_builder_t*)options};
  for (size_t i = 0; i < 2; ++i) {
    REFUSED(INVALID, "builder", add(wrong[i], "main", module));
    REFUSED(INVALID, "builder", halyard_spirv_builder_set_post_processor(wrong[i], replace, NULL));
    REFUSED(INVALID, "builder", halyard_spirv_builder_kernel(wrong[i], 0, &kernel));
    REFUSED(INVALID, "builder", halyard_spirv_builder_save(wrong[i], allocator, &saved));
    REFUSED(INVALID, "builder", halyard_spirv_builder_save_file(wrong[i], "unwritten"));
    EXPECT_EQ(halyard_spirv_builder_kernel_count(wrong[i]) + halyard_spirv_builder_source(wrong[i]).size, 0);
    halyard_spirv_builder_release(wrong[i]);
  }
  halyard_options_release(options);

  halyard_spirv_builder_t* builder = NULL;
  REFUSED(INVALID, "0x6", halyard_spirv_builder_create(0, 0, 6, NULL, allocator, &builder));
  REFUSED(INVALID, "NULL", halyard_spirv_builder_create(0, 0, 0, NULL, allocator, NULL));
  REFUSED(INVALID, "NULL", halyard_spirv_validate(iree_make_const_byte_span(NULL, 20), 0, 0));
  REFUSED(INVALID, "NULL", halyard_spirv_disassemble(code_of(&module), NULL));
  builder = new_builder();
  REFUSED(INVALID, "NULL", halyard_spirv_builder_add_kernel(builder, NULL));
  kernel = (halyard_spirv_kernel_t){.name = IREE_SV("main"), .code = code_of(&module), .reserved = {0, 1}};
  REFUSED(INVALID, "reserved", halyard_spirv_builder_add_kernel(builder, &kernel));
  halyard_spirv_builder_release(builder);
}
