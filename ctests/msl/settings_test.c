// What each setting does to the code and to the result. test_effects.py runs the code.

#include "msl/translate.h"

#define POSITION(attributes) \
  "@vertex fn run() -> " attributes " @builtin(position) vec4f { return vec4f(); }"

static const char kSized[] =
    OUT "override x = 8u; override y = 1u; @id(3) override z = 1u;"
    "override cells = 5u;"
    "var<workgroup> flag: i32; var<workgroup> unused: vec4f;"
    "var<workgroup> row: array<i32, cells>;"
    "@compute @workgroup_size(x, y, z) fn run() { out[0] = row[0] + flag; }";

static void override(const char* key, double value) {
  OK(halyard_msl_request_set_override(request, key, value));
}

TEST(each_switch_adds_its_code_and_has_its_default) {
  const struct {
    uint32_t setting;
    bool is_default;
    const char *wgsl, *code;
  } cases[] = {
      {HALYARD_MSL_ROBUSTNESS, true, OUT COMPUTE("out[out[0]] = 1;"), "metal::min("},
      {HALYARD_MSL_ROBUSTNESS, true, OUT COMPUTE("while out[0] > 0 {}"), "loop_bound"},
      {HALYARD_MSL_ZERO_WORKGROUP_MEMORY, true, kSized, "threadgroup_barrier"},
      {HALYARD_MSL_GUARD_DIVISION, true, OUT COMPUTE("out[0] /= out[1];"), "naga_div"},
      {HALYARD_MSL_POINT_SIZE, false, POSITION(""), "[[point_size]]"},
  };
  for (size_t i = 0; i < IREE_ARRAYSIZE(cases); ++i) {
    begin();
    OK(translate(cases[i].wgsl, NULL));
    EXPECT_EQ(has(cases[i].code), cases[i].is_default);
    set(cases[i].setting, !cases[i].is_default);
    OK(translate(cases[i].wgsl, NULL));
    EXPECT_EQ(has(cases[i].code), !cases[i].is_default);
  }
}

TEST(renaming_hides_every_name_or_changes_only_reserved_ones) {
  const char* wgsl =
      "struct SecretType { secret_member: i32 } const secret_constant = 2i;"
      "override secret_override = 3;"
      "@group(0) @binding(0) var<storage, read_write> secret_global: SecretType;"
      "fn secret_function(secret_argument: i32) -> i32 {"
      "  var secret_local = secret_argument * secret_override;"
      "  let secret_value = secret_local + secret_constant;"
      "  return secret_value;"
      "}"
      "@compute @workgroup_size(1) fn secret_entry() {"
      "  secret_global.secret_member = secret_function(1);"
      "}"
      "@compute @workgroup_size(1) fn main() {}";
  char declaration[64];
  begin();
  OK(translate(wgsl, "secret_entry"));
  snprintf(declaration, sizeof declaration, "kernel void %s(", msl->entry_point);
  EXPECT(has(declaration) && !has("ecret"));
  set(HALYARD_MSL_RENAME_SYMBOLS, 0);
  OK(translate(wgsl, "secret_entry"));
  EXPECT_TEXT(iree_make_cstring_view(msl->entry_point), "secret_entry");
  EXPECT(has("secret_global.secret_member") && has("secret_value"));
  OK(translate(wgsl, "main"));
  EXPECT_TEXT(iree_make_cstring_view(msl->entry_point), "main_");
  EXPECT(has("kernel void main_("));
}

TEST(overrides_decide_the_workgroup_size_and_allocations) {
  begin();
  override("y", 2);
  override("3", 4);
  override("cells", 9);
  OK(translate(kSized, NULL));
  EXPECT_EQ(msl->stage, HALYARD_MSL_STAGE_COMPUTE);
  EXPECT(!memcmp(msl->workgroup_size, (uint32_t[]){8, 2, 4}, 12));
  EXPECT_EQ(msl->threadgroup_allocation_count, 2);
  EXPECT(!memcmp(msl->threadgroup_allocations, (uint32_t[]){16, 48}, 8));
  EXPECT(has("[[threadgroup(1)]]") && !has("[[threadgroup(2)]]"));
}

TEST(overrides_that_cannot_be_applied_are_refused_by_name) {
  const struct {
    const char* key;
    double value;
    iree_status_code_t code;
    const char* message;
  } cases[] = {
      {"w", 1, IREE_STATUS_NOT_FOUND, "no override `w`"},
      {"y", -1, IREE_STATUS_INVALID_ARGUMENT, "`y` is -1"},
      {"y", __builtin_nan(""), IREE_STATUS_INVALID_ARGUMENT, "`y` is NaN"},
      {"y", 0, IREE_STATUS_INVALID_ARGUMENT, "orkgroup"},
      {"cells", 0, IREE_STATUS_INVALID_ARGUMENT, "rray"},
      {"z", 2, IREE_STATUS_INVALID_ARGUMENT, "by name and by id"},
  };
  for (size_t i = 0; i < IREE_ARRAYSIZE(cases); ++i) {
    begin();
    override("3", 1);
    override(cases[i].key, cases[i].value);
    REFUSED(cases[i].code, cases[i].message, translate(kSized, NULL));
  }
  const char* wgsl = OUT "override n: i32;" COMPUTE("out[0] = n;") "@fragment fn other() {}";
  begin();
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "`n` has no default", translate(wgsl, "run"));
  OK(translate(wgsl, "other"));
  override("n", 1);
  OK(translate(wgsl, "other"));
}

TEST(each_limit_is_checked_after_overrides) {
  const struct {
    uint32_t setting, needed;
    const char* message;
  } cases[] = {
      {HALYARD_MSL_MAX_WORKGROUP_SIZE_X, 16, "x is 16; the limit is 15"},
      {HALYARD_MSL_MAX_WORKGROUP_SIZE_Y, 3, "y is 3; the limit is 2"},
      {HALYARD_MSL_MAX_WORKGROUP_SIZE_Z, 2, "z is 2; the limit is 1"},
      {HALYARD_MSL_MAX_WORKGROUP_INVOCATIONS, 96, "is 96; the limit is 95"},
      {HALYARD_MSL_MAX_WORKGROUP_MEMORY, 416, "is 416; the limit is 415"},
  };
  for (size_t i = 0; i < IREE_ARRAYSIZE(cases); ++i) {
    begin();
    override("x", 16);
    override("y", 3);
    override("z", 2);
    override("cells", 100);
    set(cases[i].setting, cases[i].needed);
    OK(translate(kSized, NULL));
    set(cases[i].setting, cases[i].needed - 1);
    REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, cases[i].message, translate(kSized, NULL));
  }
}

TEST(full_subgroups_need_a_multiple_of_their_size_along_x) {
  begin();
  set(HALYARD_MSL_FULL_SUBGROUP_SIZE, 32);
  override("y", 4);
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "8, to be a multiple of 32", translate(kSized, NULL));
  override("x", 64);
  OK(translate(kSized, NULL));
}

TEST(a_sample_mask_changes_only_fragment_functions) {
  const char* wgsl = POSITION("")
      "@fragment fn shade(@location(0) c: f32) -> @location(0) f32 { return c; }";
  begin();
  OK(translate(wgsl, "shade"));
  EXPECT(!has("[[sample_mask]]"));
  set(HALYARD_MSL_SAMPLE_MASK, 0x15);
  OK(translate(wgsl, "shade"));
  EXPECT(has("[[sample_mask]]") && has("21u") && has("[[stage_in]]"));
  OK(translate(wgsl, "run"));
  EXPECT(!has("[[sample_mask]]"));
}

TEST(the_result_says_how_to_compile) {
  begin();
  OK(translate(POSITION(""), NULL));
  EXPECT(!msl->has_invariant);
  EXPECT_EQ(msl->math_mode, HALYARD_MSL_MATH_FAST);
  EXPECT_EQ(msl->language_version, 3 << 16);
  const char* pragma = strstr(msl->source, "#pragma clang diagnostic ignored \"-Wall\"");
  EXPECT(pragma && pragma < strstr(msl->source, "#include"));
  set(HALYARD_MSL_STRICT_MATH, 1);
  OK(translate(POSITION("@invariant"), NULL));
  EXPECT(msl->has_invariant);
  EXPECT_EQ(msl->math_mode, HALYARD_MSL_MATH_SAFE);
}

TEST(a_setting_that_is_unknown_or_out_of_range_is_refused) {
  begin();
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "99 is not", halyard_msl_request_set(request, 99, 0));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "0 or 1, not 2",
          halyard_msl_request_set(request, HALYARD_MSL_ROBUSTNESS, 2));
}
