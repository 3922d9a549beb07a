// The webgpu-wgsl-fb container, and bare WGSL.

#include "support/kernels.h"

#define FORMAT "webgpu-wgsl-fb"
#define OUTPUT "@group(0) @binding(0) var<storage, read_write> output: array<u32>;\n"
#define ENTRY(name, body) "@compute @workgroup_size(1) fn " name "() { " body " }\n"

static const char good[] = OUTPUT ENTRY("d0", "output[0] = 1u;");

static blob_t packed(const char* source) { return pack_wgsl(one_kernel(text_blob(source))); }

// Both ways in must give the same verdict, and leave nothing behind when they refuse.
static void expect_refused(iree_status_code_t code, const char* part, iree_hal_executable_params_t params) {
  kernel_t kernel;
  REFUSED(code, part, try_load(params, &kernel));
  int before = live_allocations();
  iree_hal_executable_t* executable = (iree_hal_executable_t*)&before;
  REFUSED(code, part,
          iree_hal_webgpu_executable_create(halyard_device_webgpu_handle(device), &params, host_allocator,
                                            &executable));
  EXPECT(!executable);
  EXPECT_EQ(live_allocations(), before);
}

static void expect_invalid(const char* part, blob_t data, const char* letters, size_t constant_count) {
  expect_refused(IREE_STATUS_INVALID_ARGUMENT, part, params_for(FORMAT, data, new_layout(letters, constant_count), 1));
}

DEVICE_TEST(a_container_runs_with_its_constants) { expect_step_works(wgsl_step()); }

DEVICE_TEST(a_wgs1_container_takes_its_constants_either_way) {
  static const char immediate[] =
      "@group(0) @binding(0) var<storage, read> a: array<u32>;\n"
      "@group(0) @binding(1) var<storage, read> b: array<u32>;\n"
      "@group(0) @binding(2) var<storage, read_write> c: array<u32>;\n"
      "struct Constants { count: u32, addend: u32 }\n"
      "var<immediate> k: Constants;\n"
      "@compute @workgroup_size(64) fn d1(@builtin(global_invocation_id) id: vec3<u32>) {\n"
      "  if (id.x < k.count) { c[id.x] = 3u * a[id.x] + b[id.x] + k.addend; }\n"
      "}\n";
  contents_t contents = {.module_count = 2,
                         .modules = {text_blob(immediate), text_blob(step_wgsl)},
                         .entry_count = 2,
                         .entries = {{.module = 1, .name = "d0"}, {.module = 0, .name = "d1"}}};
  kernel_t first = load_with(params_for(FORMAT, pack_wgs1(contents), new_layout("rrw", 2), 2));
  expect_step_works(first);
  expect_step_works(kernel_of(first.executable, 1));

  contents.entries[1].module = 2;
  expect_refused(IREE_STATUS_INVALID_ARGUMENT, "2", params_for(FORMAT, pack_wgs1(contents), first.layout, 2));
}

DEVICE_TEST(entry_points_are_found_by_ordinal_across_modules) {
#define D(n) ENTRY("d" #n, "output[0] = 100u + " #n "u;")
  contents_t contents = {.module_count = 3,
                         .modules = {text_blob(OUTPUT D(10) D(1) D(4) D(7)), text_blob(OUTPUT D(2) D(5) D(8) D(11)),
                                     text_blob(OUTPUT D(9) D(6) D(3) D(0))},
                         .entry_count = 12};
  for (uint32_t i = 0; i < 12; ++i) contents.entries[i].module = (i + 2) % 3;
  kernel_t first = load_with(params_for(FORMAT, pack_wgsl(contents), new_layout("w", 0), 12));
  for (int i = 0; i < 12; ++i) EXPECT_EQ(output_of(kernel_of(first.executable, i))[0], 100 + i);
}

DEVICE_TEST(all_64_constants_arrive_tightly_packed) {
  const char* source = OUTPUT
      "@group(3) @binding(0) var<uniform> k: array<vec4<u32>, 16>;\n"
      "@compute @workgroup_size(64) fn d0(@builtin(local_invocation_index) i: u32) { output[i] = k[i / 4u][i % 4u]; }";
  kernel_t kernel = load(FORMAT, packed(source), new_layout("w", 64));
  const uint8_t* constants = random_bytes(1, 512);
  iree_hal_buffer_t* output = new_buffer(NULL, 512);
  iree_hal_command_buffer_t* commands = begin();
  for (size_t offset = 0; offset < 512; offset += 256) {
    OK(iree_hal_command_buffer_push_constants(commands, kernel.layout, 0, constants + offset, 256));
    OK(bind_all(commands, kernel, 1, (iree_hal_buffer_ref_t[]){range(output, offset, 256)}));
    OK(dispatch(commands, kernel, 1));
  }
  finish(commands);
  EXPECT_BYTES(download(output, 0, 512), constants, 512);
}

DEVICE_TEST(the_data_may_be_unaligned_and_is_not_needed_after_loading) {
  blob_t data = packed(good);
  uint8_t* odd = (uint8_t*)scratch(data.data_length + 1) + 1;
  memcpy(odd, data.data, data.data_length);
  kernel_t kernel = load(FORMAT, iree_make_const_byte_span(odd, data.data_length), new_layout("w", 0));
  memset(odd, 0xFF, data.data_length);
  EXPECT_EQ(output_of(kernel)[0], 1);
}

DEVICE_TEST(the_webgpu_function_takes_only_its_own_format) {
  iree_hal_executable_params_t params =
      params_for("vulkan-spirv-fb", pack_spve(one_kernel(BLOB(step_spv))), new_layout("rrw", 2), 1);
  iree_hal_executable_t* executable = NULL;
  REFUSED(IREE_STATUS_UNIMPLEMENTED, "vulkan-spirv-fb",
          iree_hal_webgpu_executable_create(halyard_device_webgpu_handle(device), &params, host_allocator,
                                            &executable));
}

DEVICE_TEST(missing_or_short_data_is_invalid) {
  expect_invalid("", iree_const_byte_span_empty(), "w", 0);
  expect_invalid("15", iree_make_const_byte_span(packed(good).data, 15), "w", 0);
}

DEVICE_TEST(a_damaged_flatbuffer_is_invalid) {
  blob_t data = packed(good);
  for (size_t size = 16; size < data.data_length; ++size) {
    expect_invalid("", iree_make_const_byte_span(data.data, size), "w", 0);
  }
  uint8_t* bytes = copy_of(data);
  bytes[2] = 0x7F;
  expect_invalid("", iree_make_const_byte_span(bytes, data.data_length), "w", 0);
  bytes = copy_of(data);
  memcpy(bytes + 4, "WXYZ", 4);
  expect_invalid("", iree_make_const_byte_span(bytes, data.data_length), "w", 0);
}

DEVICE_TEST(an_empty_module_is_invalid_even_if_unused) {
  contents_t contents = {.module_count = 2, .modules = {text_blob(good), text_blob("")}, .entry_count = 1};
  expect_invalid("module 1", pack_wgsl(contents), "w", 0);
}

DEVICE_TEST(the_layout_count_must_match_the_entry_points) {
  iree_hal_pipeline_layout_t* layout = new_layout("w", 0);
  expect_refused(IREE_STATUS_FAILED_PRECONDITION, "3", params_for(FORMAT, packed(good), layout, 3));
  contents_t two = one_kernel(text_blob(OUTPUT ENTRY("d0", "") ENTRY("d1", "")));
  two.entry_count = 2;
  expect_refused(IREE_STATUS_FAILED_PRECONDITION, "2", params_for(FORMAT, pack_wgsl(two), layout, 1));
}

DEVICE_TEST(a_module_index_past_the_end_is_invalid) {
  contents_t contents = one_kernel(text_blob(good));
  contents.entries[0].module = 7;
  expect_invalid("7", pack_wgsl(contents), "w", 0);
}

DEVICE_TEST(a_missing_entry_point_is_named) { expect_invalid("d0", packed(OUTPUT ENTRY("main", "")), "w", 0); }

DEVICE_TEST(wgsl_errors_give_line_and_column) {
  const char* unknown_name = OUTPUT "@compute @workgroup_size(1) fn d0() {\n  output[0] = nonsense;\n}";
  expect_invalid("3:15", packed(unknown_name), "w", 0);
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "3:15", try_load_one("wgsl", text_blob(unknown_name), NULL));
  // This one parses, and fails validation.
  expect_invalid("4:", packed("\n\n\n@group(0) @binding(0) var<storage> flag: bool;\n" ENTRY("d0", "")), "w", 0);
}

DEVICE_TEST(a_shader_that_does_not_fit_its_layout_is_named_as_such) {
  expect_invalid("layout", packed(good), "-w", 0);
  expect_invalid("layout", packed(good), "u", 0);
  expect_invalid("layout", packed(good), "r", 0);
  expect_invalid("layout", packed(step_wgsl), "rrw", 0);
}

DEVICE_TEST(a_failure_in_the_last_entry_point_frees_the_earlier_ones) {
  contents_t contents = {.module_count = 2,
                         .modules = {text_blob(OUTPUT ENTRY("d0", "output[0] = 1u;") ENTRY("d1", "output[0] = 2u;")),
                                     text_blob("@group(0) @binding(6) var<storage, read_write> far: u32;\n"
                                               ENTRY("d2", "far = 3u;"))},
                         .entry_count = 3,
                         .entries = {[2] = {.module = 1}}};
  expect_refused(IREE_STATUS_INVALID_ARGUMENT, "d2", params_for(FORMAT, pack_wgsl(contents), new_layout("w", 0), 3));
}

DEVICE_TEST(bare_wgsl_numbers_its_compute_entry_points_in_file_order) {
  const char* source = OUTPUT ENTRY("zebra", "output[0] = 1u;")
      "@fragment fn paint() -> @location(0) vec4<f32> { return vec4<f32>(); }\n" ENTRY("ant", "output[0] = 2u;");
  kernel_t first = load("wgsl", text_blob(source), NULL);
  EXPECT_EQ(output_of(first)[0], 1);
  EXPECT_EQ(output_of(kernel_of(first.executable, 1))[0], 2);
}

DEVICE_TEST(bare_wgsl_may_have_a_byte_order_mark_and_crlf) {
  const char* source = "\xEF\xBB\xBF// Saved on Windows.\r\n" OUTPUT "\r\n" ENTRY("main", "\r\noutput[0] = 9u;");
  EXPECT_EQ(output_of(load("wgsl", text_blob(source), new_layout("w", 0)))[0], 9);
}

DEVICE_TEST(executable_constants_set_overrides_by_id) {
  const char* source = OUTPUT "@id(1) override second: u32 = 20u;\n@id(0) override first: u32 = 10u;\n"
      ENTRY("d0", "output[0] = first; output[1] = second;");
  iree_hal_executable_params_t params = params_for(FORMAT, packed(source), new_layout("w", 0), 1);
  EXPECT_BYTES(output_of(load_with(params)), ((uint32_t[]){10, 20}), 8);
  params.constants = (uint32_t[]){7};
  params.constant_count = 1;
  EXPECT_BYTES(output_of(load_with(params)), ((uint32_t[]){7, 20}), 8);
}

DEVICE_TEST(f16_runs_or_is_refused_by_its_feature_name) {
  const char* source = "enable f16;\n" OUTPUT ENTRY("main", "output[0] = u32((f16(output[1]) + 1.5h) * 4.0h);");
  if (query("halyard.feature", "shaderFloat16")) {
    EXPECT_EQ(output_of(load("wgsl", text_blob(source), NULL))[0], 6);
  } else {
    REFUSED(IREE_STATUS_UNAVAILABLE, "shaderFloat16", try_load_one("wgsl", text_blob(source), NULL));
  }
}

DEVICE_TEST(workgroups_may_exceed_the_webs_limits) {
  const char* source = OUTPUT
      "var<workgroup> cells: array<u32, 6144>;\n"
      "@compute @workgroup_size(512) fn main(@builtin(local_invocation_index) i: u32) {\n"
      "  cells[12u * i] = i;\n"
      "  workgroupBarrier();\n"
      "  if (i == 0u) { output[0] = cells[12u * 511u] + cells[6143]; }\n"
      "}";
  EXPECT_EQ(output_of(load("wgsl", text_blob(source), NULL))[0], 511);
}

// FXC takes this only if `shape` is declared read-only, although the two buffers may share a block.
DEVICE_TEST(a_loop_with_a_barrier_takes_its_bound_from_a_read_only_buffer) {
  static const char source[] =
      "@group(0) @binding(0) var<storage, read> shape: array<u32>;"
      "@group(0) @binding(1) var<storage, read_write> data: array<u32>;"
      "var<workgroup> tile: array<u32, 64>;"
      "@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {"
      "  var sum = 0u;"
      "  for (var k = 0u; k < shape[0]; k++) {"
      "    tile[i] = k * 64u + i; workgroupBarrier(); sum += tile[63u - i]; workgroupBarrier();"
      "  }"
      "  data[i] = sum;"
      "}";
  halyard_kernel_t* kernel = NULL;
  iree_hal_buffer_t *shape = new_buffer((uint32_t[]){3}, 4), *data = new_buffer(NULL, 256);
  OK(halyard_kernel_load(device, source, sizeof source - 1, NULL, &kernel));
  OK(halyard_kernel_set_buffer(kernel, "shape", shape));
  OK(halyard_kernel_set_buffer(kernel, "data", data));
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  halyard_kernel_release(kernel);
  EXPECT_EQ(word_at(data, 1), 3 * 62 + 64 + 128);
}
