// Choosing an entry point, refusals, programs, the cache and the dump.

#include "msl/translate.h"
#include "support/system.h"

static const char kTwo[] = OUT "override n = 1;" COMPUTE("out[0] = n;") "@fragment fn shade() {}";
static char folder[kPathSize];

static void begin_with_folder(const char* option) {
  begin();
  make_temporary_folder(folder);
  OK(halyard_options_create(iree_allocator_system(), &options));
  OK(halyard_options_set(options, option, folder));
}

static size_t count_entries(void) { return each_entry(folder, "translation-", NULL); }

TEST(the_entry_point_is_named_unless_there_is_only_one) {
  begin();
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "has `run`, `shade`", translate(kTwo, NULL));
  REFUSED(IREE_STATUS_NOT_FOUND, "no entry point `main`", translate(kTwo, "main"));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "no entry point", translate("", NULL));
  OK(translate(kTwo, "shade"));
  EXPECT(has("fragment void") && !has("kernel"));
}

TEST(a_byte_order_mark_and_crlf_change_nothing) {
  begin();
  OK(translate(OUT "// note\n" COMPUTE("out[0] = 1;"), NULL));
  char* clean = strdup(msl->source);
  OK(translate("\xEF\xBB\xBF" OUT "// note\r\n" COMPUTE("out[0] = 1;"), NULL));
  EXPECT_TEXT(iree_make_cstring_view(msl->source), clean);
  free(clean);
}

TEST(faults_and_what_metal_lacks_are_refused_by_name) {
  begin();
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "at 2:3", translate(COMPUTE("\n  oops = 1;"), NULL));
  REFUSED(IREE_STATUS_UNIMPLEMENTED, "f64",
          translate("enable wgpu_f64;" OUT COMPUTE("out[0] = i32(f64(out[1]));"), NULL));
  static char deep[4096] = "const a = ";
  memset(deep + strlen(deep), '(', 4000);
  REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, "nesting", translate(deep, NULL));
}

#define PIXEL_LOCAL "enable chromium_experimental_pixel_local; struct P { a: u32 } var<pixel_local> p: P;"
#define SHADE "@fragment fn shade() -> @location(0) vec4f { p.a += 1; return vec4f(); }"

TEST(pixel_local_storage_needs_a_fragment_function_and_a_free_attachment_for_each_member) {
  begin();
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "no attachment for member 0", translate(PIXEL_LOCAL SHADE, NULL));
  OK(halyard_msl_request_set_pixel_local_attachment(request, 0, 0));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "another output", translate(PIXEL_LOCAL SHADE, NULL));
  OK(halyard_msl_request_set_pixel_local_attachment(request, 0, 8));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "Metal has 8", translate(PIXEL_LOCAL SHADE, NULL));
  OK(halyard_msl_request_set_pixel_local_attachment(request, 0, 3));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "only a fragment", translate(PIXEL_LOCAL COMPUTE("p.a = 1;"), NULL));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "at 2:1", translate(PIXEL_LOCAL "\noops", NULL));
  OK(translate(PIXEL_LOCAL SHADE, NULL));
  EXPECT(has("[[color(3)]]") && !has("user(loc"));
}

TEST(every_part_of_a_request_is_in_the_caches_key) {
  begin_with_folder("cache_dir");
  size_t entries = 0;
#define EXPECT_NEW_ENTRY(wgsl, entry) \
  OK(translate(wgsl, entry));         \
  OK(translate(wgsl, entry));         \
  EXPECT_EQ(count_entries(), ++entries)
  EXPECT_NEW_ENTRY(COMPUTE(""), "run");
  EXPECT_NEW_ENTRY(kTwo, "shade");
  EXPECT_NEW_ENTRY(kTwo, "run");
  const uint32_t values[] = {0, 0, 0, 0, 1, 1, 1, 5, 9, 9, 9, 9, 9, 9, 1};
  for (uint32_t setting = 0; setting < IREE_ARRAYSIZE(values); ++setting) {
    set(setting, values[setting]);
    EXPECT_NEW_ENTRY(kTwo, "run");
  }
  OK(halyard_msl_request_add_binding(request, 0, 0, HALYARD_MSL_STORAGE_BUFFER,
                                     HALYARD_MSL_STAGE_COMPUTE));
  EXPECT_NEW_ENTRY(kTwo, "run");
  OK(halyard_msl_request_add_vertex_buffer(request, 0, 4, false));
  EXPECT_NEW_ENTRY(kTwo, "run");
  OK(halyard_msl_request_add_vertex_attribute(request, 0, 0, "uint8", 0));
  EXPECT_NEW_ENTRY(kTwo, "run");
  OK(halyard_msl_request_set_override(request, "n", 4321));
  EXPECT_NEW_ENTRY(kTwo, "run");
  EXPECT(has("4321") && msl->math_mode == HALYARD_MSL_MATH_SAFE);
  EXPECT_TEXT(resources(), "1:0.0=0/-1/-1");
  remove_flat_folder(folder);
}

static void expect_source(const char* path) {
  static char text[4096];
  FILE* file = fopen(path, "rb");
  EXPECT(file && strstr(path, ".metal"));
  EXPECT_TEXT(iree_make_string_view(text, fread(text, 1, sizeof text, file)), msl->source);
  fclose(file);
}

TEST(the_dump_holds_the_source) {
  begin_with_folder("dump_dir");
  set(HALYARD_MSL_RENAME_SYMBOLS, 0);
  OK(translate(kTwo, "run"));
  EXPECT_EQ(each_entry(folder, "run.", expect_source), 1);
  remove_flat_folder(folder);
}

TEST(a_program_keeps_its_names_and_ieee_arithmetic) {
  halyard_program_t* program;
  halyard_msl_t* result;
  iree_allocator_t system = iree_allocator_system();
  OK(halyard_program_load_file("corpus/tvm/vulkan_axpy_scalars/kernel.spv",
                               NULL, NULL, NULL, system, &program));
  OK(halyard_msl_from_program(program, 0, NULL, system, &result));
  EXPECT_TEXT(iree_make_cstring_view(result->entry_point), "axpy_kernel");
  EXPECT_EQ(result->math_mode, HALYARD_MSL_MATH_SAFE);
  EXPECT_EQ(result->resource_count, 3);
  EXPECT_EQ(result->resources[2].kind, HALYARD_MSL_IMMEDIATES);
  EXPECT(strstr(result->source, "// buffer 2: push constants"));
  iree_allocator_free(system, result);
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", halyard_msl_from_program(program, 1, NULL, system, &result));
  halyard_program_release(program);
}

TEST(nulls_and_handles_of_another_kind_are_refused) {
  const iree_status_code_t bad = IREE_STATUS_INVALID_ARGUMENT;
  iree_allocator_t system = iree_allocator_system();
  iree_const_byte_span_t wgsl = iree_make_const_byte_span(kTwo, sizeof kTwo);
  halyard_msl_t* result;
  begin();
  OK(halyard_options_create(system, &options));
  halyard_msl_request_t* wrong[] = {NULL, (halyard_msl_request_t*)options};
  for (int i = 0; i < 2; ++i) {
    REFUSED(bad, "request", halyard_msl_request_set(wrong[i], 0, 0));
    REFUSED(bad, "request", halyard_msl_request_set_override(wrong[i], "n", 0));
    REFUSED(bad, "request", halyard_msl_request_add_binding(wrong[i], 0, 0, 0, 0));
    REFUSED(bad, "request", halyard_msl_request_add_vertex_buffer(wrong[i], 0, 0, false));
    REFUSED(bad, "request", halyard_msl_request_add_vertex_attribute(wrong[i], 0, 0, "uint8", 0));
    REFUSED(bad, "program", halyard_msl_from_program((halyard_program_t*)wrong[i], 0, NULL, system, &result));
  }
  REFUSED(bad, "NULL", halyard_msl_request_create(system, NULL));
  REFUSED(bad, "key", halyard_msl_request_set_override(request, NULL, 0));
  REFUSED(bad, "format", halyard_msl_request_add_vertex_attribute(request, 0, 0, NULL, 0));
  REFUSED(bad, "request", halyard_msl_from_wgsl(wgsl, "run", wrong[1], NULL, system, &result));
  REFUSED(bad, "out_msl", halyard_msl_from_wgsl(wgsl, "run", NULL, NULL, system, NULL));
  REFUSED(bad, "allocator", halyard_msl_from_wgsl(wgsl, "run", NULL, NULL, iree_allocator_null(), &result));
  OK(halyard_msl_from_wgsl(wgsl, "run", NULL, NULL, system, &result));
  EXPECT(result->needs_lengths);
  iree_allocator_free(system, result);
}
