// Dumps, and switching validation off: by TVM's variables, by Halyard's, and by options.

#include "modules.h"
#include "support/system.h"

#define SAVE_PATH "TVM_VULKAN_DEBUG_SHADER_SAVEPATH"
#define DISABLE "TVM_VULKAN_DISABLE_SHADER_VALIDATION"

// `folder` is a place in `parent` that does not exist yet.
static char parent[kPathSize], folder[kPathSize];

static void name_folder(void) {
  make_temporary_folder(parent);
  join_path(folder, parent, "dumps");
}

// Gives the number of files. It fails if anything was written beside the folder or in one below it.
static int remove_folder(void) {
  const int count = remove_flat_folder(folder);
  EXPECT_EQ(rmdir(parent), 0);
  return count;
}

static iree_string_view_t dumped(const char* name) {
  static char path[kPathSize], contents[4096];
  join_path(path, folder, name);
  FILE* file = fopen(path, "rb");
  EXPECT(file);
  size_t size = fread(contents, 1, sizeof contents, file);
  fclose(file);
  return iree_make_string_view(contents, size);
}

// A builder reads its variables when it is made.
static halyard_spirv_builder_t* builder_under(const char* variable, const char* setting, const char* key,
                                              const char* value) {
  set_variable(variable, setting);
  halyard_spirv_builder_t* builder = builder_with(0, key, value);
  set_variable(variable, NULL);
  return builder;
}

static void expect_dumps_of(const module_t* module) {
  iree_string_view_t binary = dumped("scale_spv.spv");
  EXPECT(binary.size == 4 * module->count && !memcmp(binary.data, module->words, binary.size));
  EXPECT(position_of(dumped("scale_spv.txt"), "OpEntryPoint GLCompute %scale \"scale\"") > 0);
  EXPECT_TEXT(dumped("scale_tir.txt"), "the caller's source");
  EXPECT_EQ(remove_folder(), 3);
}

TEST(either_variable_or_the_option_dumps_the_binary_the_text_and_the_source) {
  module_t module = empty_kernel("scale", 0, 4);
  for (int way = 0; way < 3; ++way) {
    name_folder();
    OK(add_once(way == 2 ? builder_with(0, "dump_dir", folder)
                         : builder_under(way ? "HALYARD_DUMP_DIR" : SAVE_PATH, folder, NULL, NULL),
                "scale", module));
    expect_dumps_of(&module);
  }
}

TEST(invalid_code_is_dumped_before_it_is_refused) {
  name_folder();
  module_t module = invalid("scale");
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, DIAGNOSTIC,
          add_once(builder_under(SAVE_PATH, folder, NULL, NULL), "scale", module));
  expect_dumps_of(&module);
}

static iree_status_t replace(void* module, iree_string_view_t name, iree_const_byte_span_t code,
                             iree_const_byte_span_t* out_code) {
  (void)name, (void)code;
  *out_code = code_of(module);
  return iree_ok_status();
}

TEST(the_dump_is_of_the_code_before_post_processing) {
  name_folder();
  module_t before = empty_kernel("scale", 0, 4), after = empty_kernel("scale", 0, 8);
  halyard_spirv_builder_t* builder = builder_with(0, "dump_dir", folder);
  OK(halyard_spirv_builder_set_post_processor(builder, replace, &after));
  OK(add_once(builder, "scale", before));
  expect_dumps_of(&before);
}

TEST(an_empty_path_dumps_nothing_and_an_unusable_one_does_not_stop_the_build) {
  OK(add_once(builder_under(SAVE_PATH, "", NULL, NULL), "scale", empty_kernel("scale", 0, 1)));
  EXPECT(access("scale_spv.spv", F_OK) != 0);
  OK(add_once(builder_under(SAVE_PATH, "CMakeLists.txt/dumps", NULL, NULL), "scale", empty_kernel("scale", 0, 1)));
}

TEST(no_name_leads_a_dump_out_of_its_folder_or_onto_another) {
  name_folder();
  char absolute[kPathSize + 8], longest[1000] = {0}, longer[1001] = {0};
  snprintf(absolute, sizeof absolute, "%s/out", parent);
  memset(longest, 'n', sizeof longest - 1);
  memset(longer, 'n', sizeof longer - 1);
  const char* names[] = {"../out", "..%2Fout", ".._out", "..\\out", "a/b", "..", absolute, longest, longer};
  halyard_spirv_builder_t* builder = builder_with(0, "dump_dir", folder);
  for (size_t i = 0; i < IREE_ARRAYSIZE(names); ++i) OK(add(builder, names[i], empty_kernel("main", 0, 1)));
  halyard_spirv_builder_release(builder);
  EXPECT_TEXT(dumped("..%2Fout_tir.txt"), "the caller's source");
  EXPECT_EQ(remove_folder(), 3 * IREE_ARRAYSIZE(names));
}

TEST(tvms_variable_disables_validation_unless_it_is_empty_or_zero) {
  const char *on[] = {"1", "-2", "yes", "false", " 7 days"}, *off[] = {"", "0", "00", " 0", "0x1"};
  for (size_t i = 0; i < IREE_ARRAYSIZE(on); ++i) {
    OK(add_once(builder_under(DISABLE, on[i], NULL, NULL), "main", invalid("main")));
    REFUSED(IREE_STATUS_INVALID_ARGUMENT, DIAGNOSTIC,
            add_once(builder_under(DISABLE, off[i], NULL, NULL), "main", invalid("main")));
  }
}

TEST(halyards_variable_disables_validation_and_its_option_wins) {
  const char* variable = "HALYARD_DISABLE_VALIDATION";
  OK(add_once(builder_under(variable, "1", NULL, NULL), "main", invalid("main")));
  OK(add_once(builder_with(0, "disable_validation", "1"), "main", invalid("main")));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, DIAGNOSTIC,
          add_once(builder_under(variable, "1", "disable_validation", "0"), "main", invalid("main")));
}

TEST(a_module_saved_to_a_file_loads_from_it) {
  name_folder();
  char path[kPathSize];
  join_path(path, folder, "module.tvmbin");
  halyard_spirv_builder_t* builder = new_builder();
  OK(add(builder, "scale", empty_kernel("scale", 0, 4)));
  REFUSED(IREE_STATUS_NOT_FOUND, "module.tvmbin", halyard_spirv_builder_save_file(builder, path));
  EXPECT(make_folder(folder));
  OK(halyard_spirv_builder_save_file(builder, path));
  halyard_spirv_builder_release(builder);

  halyard_program_t* program = NULL;
  iree_host_size_t ordinal = 9;
  OK(halyard_program_load_file(path, NULL, "tvm", NULL, iree_allocator_system(), &program));
  OK(halyard_program_find_entry_point(program, "scale", &ordinal));
  EXPECT_EQ(ordinal, 0);
  halyard_program_release(program);
  EXPECT_EQ(remove_folder(), 1);
}
