// Metal's indices, for bindings, lengths, immediates and vertex buffers.

#include "msl/translate.h"

enum {
  VERTEX = HALYARD_MSL_STAGE_VERTEX,
  FRAGMENT = HALYARD_MSL_STAGE_FRAGMENT,
  COMPUTE = HALYARD_MSL_STAGE_COMPUTE,
};

static const char kPipeline[] =
    "@group(0) @binding(5) var<uniform> tint: vec4f;"
    "@group(1) @binding(0) var picture: texture_2d<f32>;"
    "@group(1) @binding(2) var linear: sampler;"
    "@group(2) @binding(0) var video: texture_external;"
    "@group(2) @binding(1) var canvas: texture_storage_2d<r32float, write>;"
    "@vertex fn corner(@location(2) at: vec4f) -> @builtin(position) vec4f {"
    "  return at * tint;"
    "}"
    "@fragment fn shade() -> @location(0) vec4f {"
    "  textureStore(canvas, vec2(0), textureLoad(video, vec2(0)));"
    "  return tint * textureSample(picture, linear, vec2f());"
    "}";

static void add(uint32_t group, uint32_t binding, uint32_t kind,
                uint32_t stages) {
  OK(halyard_msl_request_add_binding(request, group, binding, kind, stages));
}

static void begin_pipeline(void) {
  begin();
  set(HALYARD_MSL_RENAME_SYMBOLS, 0);
  add(2, 1, HALYARD_MSL_STORAGE_TEXTURE, FRAGMENT);
  add(2, 0, HALYARD_MSL_EXTERNAL_TEXTURE, FRAGMENT);
  add(1, 2, HALYARD_MSL_SAMPLER, FRAGMENT);
  add(1, 1, HALYARD_MSL_SAMPLER, FRAGMENT);
  add(1, 0, HALYARD_MSL_TEXTURE, FRAGMENT);
  add(0, 5, HALYARD_MSL_UNIFORM_BUFFER, VERTEX | FRAGMENT);
  add(0, 1, HALYARD_MSL_STORAGE_BUFFER, FRAGMENT);
}

TEST(each_stage_numbers_the_bindings_that_it_sees) {
  begin_pipeline();
  OK(translate(kPipeline, "shade"));
  EXPECT_EQ(msl->stage, FRAGMENT);
  EXPECT_TEXT(resources(),
              "0:0.5=1/-1/-1 3:1.0=-1/0/-1 2:1.2=-1/-1/1 5:2.0=2/1/-1 "
              "4:2.1=-1/4/-1");
  EXPECT(has("tint [[buffer(1)]]") && has("linear [[sampler(1)]]"));
  EXPECT(has("picture [[texture(0)]]") && has("canvas [[texture(4)]]"));
  EXPECT(has("plane0_ [[texture(1)]]") && has("plane2_ [[texture(3)]]"));
  EXPECT(has("params [[buffer(2)]]") && !has("corner"));

  OK(translate(kPipeline, "corner"));
  EXPECT_EQ(msl->stage, VERTEX);
  EXPECT_TEXT(resources(), "0:0.5=0/-1/-1");
  EXPECT(has("tint [[buffer(0)]]") && has("[[attribute(2)]]"));
  EXPECT_EQ(msl->workgroup_size[0], 0);
}

TEST(without_a_layout_only_what_is_used_takes_an_index) {
  begin();
  OK(translate(
      "@group(0) @binding(0) var<uniform> unused: i32;"
      "@group(3) @binding(9) var<storage, read_write> b: i32;"
      "@group(1) @binding(4) var<uniform> a: i32;"
      "var<immediate> c: i32;" COMPUTE("b = a + c;"),
      NULL));
  EXPECT_TEXT(resources(), "0:1.4=0/-1/-1 1:3.9=1/-1/-1 7:0.0=2/-1/-1");
}

TEST(a_layout_that_does_not_fit_the_code_is_refused) {
  const char* wgsl = OUT COMPUTE("out[0] = 1;");
  const struct {
    uint32_t binding, kind, stages;
    const char* message;
  } cases[] = {
      {1, HALYARD_MSL_STORAGE_BUFFER, COMPUTE, "`out` at group 0, binding 0 is not in"},
      {0, HALYARD_MSL_STORAGE_BUFFER, VERTEX, "not visible to the Compute"},
      {0, HALYARD_MSL_UNIFORM_BUFFER, COMPUTE, "layout has a UniformBuffer"},
  };
  for (size_t i = 0; i < IREE_ARRAYSIZE(cases); ++i) {
    begin();
    add(0, cases[i].binding, cases[i].kind, cases[i].stages);
    REFUSED(IREE_STATUS_INVALID_ARGUMENT, cases[i].message, translate(wgsl, NULL));
    EXPECT(!msl);
  }
  REFUSED(IREE_STATUS_ALREADY_EXISTS, "group 0, binding 0",
          halyard_msl_request_add_binding(request, 0, 0, 0, COMPUTE));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "kind 6",
          halyard_msl_request_add_binding(request, 0, 1, 6, COMPUTE));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "0x8",
          halyard_msl_request_add_binding(request, 0, 1, 0, 8));
}

TEST(a_stage_cannot_outgrow_metals_tables) {
  begin();
  for (int i = 0; i < 16; ++i) add(0, i, HALYARD_MSL_SAMPLER, COMPUTE);
  OK(translate(COMPUTE(""), NULL));
  add(0, 16, HALYARD_MSL_SAMPLER, COMPUTE);
  REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, "16 sampler", translate(COMPUTE(""), NULL));
}

TEST(lengths_are_taken_only_when_read_and_at_their_index) {
  const char* indexes = OUT COMPUTE("out[out[0]] = 1;");
  const char* measures = OUT COMPUTE("out[0] = i32(arrayLength(&out));");
  begin();
  OK(translate(indexes, NULL));
  EXPECT(msl->needs_lengths && has("[[buffer(30)]]"));
  set(HALYARD_MSL_ROBUSTNESS, 0);
  OK(translate(indexes, NULL));
  EXPECT(!msl->needs_lengths && !has("[[buffer(30)]]"));
  EXPECT_TEXT(resources(), "1:0.0=0/-1/-1");

  set(HALYARD_MSL_LENGTHS_INDEX, 12);
  OK(translate(measures, NULL));
  EXPECT(msl->needs_lengths && has("[[buffer(12)]]"));
  EXPECT_TEXT(resources(), "1:0.0=0/-1/-1 8:0.0=12/-1/-1");
  set(HALYARD_MSL_LENGTHS_INDEX, 0);
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "lengths is 0", translate(measures, NULL));
  set(HALYARD_MSL_LENGTHS_INDEX, 31);
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "limit is 30", translate(measures, NULL));
}

static void pull(uint32_t stride, uint32_t location, const char* format,
                 uint32_t offset) {
  begin_pipeline();
  set(HALYARD_MSL_VERTEX_PULLING, 1);
  OK(halyard_msl_request_add_vertex_buffer(request, 3, stride, false));
  OK(halyard_msl_request_add_vertex_attribute(request, 3, location, format, offset));
}

TEST(pulled_vertex_buffers_follow_the_layouts) {
  pull(16, 2, "unorm10-10-10-2", 4);
  OK(translate(kPipeline, "corner"));
  EXPECT_TEXT(resources(), "0:0.5=0/-1/-1 6:0.3=1/-1/-1 8:0.0=30/-1/-1");
  EXPECT(msl->needs_lengths && has("[[vertex_id]]") && !has("[[stage_in]]"));
  set(HALYARD_MSL_VERTEX_PULLING, 0);
  OK(translate(kPipeline, "corner"));
  EXPECT(!msl->needs_lengths && has("[[stage_in]]"));
}

TEST(vertex_buffers_that_break_webgpus_rules_are_refused) {
  const struct {
    uint32_t stride, location, offset;
    const char *format, *message;
  } cases[] = {
      {18, 2, 0, "float32", "stride is 18"},
      {4096, 2, 0, "float32", "up to 2048"},
      {16, 2, 2, "float32", "not a multiple of 4"},
      {16, 2, 8, "float32x3", "ends at byte 20; the limit is 16"},
      {0, 2, 0xFFFFFFFC, "unorm8x4-bgra", "ends at byte 4294967296"},
      {16, 1, 0, "float32", "location 2 has no vertex attribute"},
      {16, 2, 0, "uint8", "its format is uint8"},
  };
  for (size_t i = 0; i < IREE_ARRAYSIZE(cases); ++i) {
    pull(cases[i].stride, cases[i].location, cases[i].format, cases[i].offset);
    REFUSED(IREE_STATUS_INVALID_ARGUMENT, cases[i].message, translate(kPipeline, "corner"));
  }
  OK(halyard_msl_request_add_vertex_attribute(request, 3, 2, "float32", 4));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "two attributes", translate(kPipeline, "corner"));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "`float64` is not a vertex format",
          halyard_msl_request_add_vertex_attribute(request, 3, 0, "float64", 0));
  REFUSED(IREE_STATUS_NOT_FOUND, "vertex buffer 4",
          halyard_msl_request_add_vertex_attribute(request, 4, 0, "uint8", 0));
  REFUSED(IREE_STATUS_ALREADY_EXISTS, "vertex buffer 3",
          halyard_msl_request_add_vertex_buffer(request, 3, 4, true));
}
