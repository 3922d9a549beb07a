// Executables packed as webgpu-wgsl-fb, opened as IREE's WebGPU driver opens them.

#include "programs.h"
#include "support/system.h"

// Whatever follows a key of a case file, if the key comes before `end`.
static const char* after(const char* json, const char* key, const char* end) {
  const char* found = strstr(json, key);
  return found && (!end || found < end) ? found + strlen(key) : NULL;
}

static size_t read_numbers(const char* json, const char* key, uint32_t* numbers) {
  size_t count = 0;
  for (char* next = (char*)after(json, key, NULL); *next != ']'; next += *next == ',') {
    numbers[count++] = (uint32_t)strtoul(next, &next, 10);
  }
  return count;
}

// `name` ends at a quote.
static blob_t case_file(const char* folder, const char* name) {
  char path[2 * kPathSize];
  snprintf(path, sizeof path, "%s%.*s", folder, (int)strcspn(name, "\""), name);
  return file_blob(path);
}

static blob_t elements_of(blob_t npy) {
  size_t start = 10 + npy.data[8] + 256 * (size_t)npy.data[9];
  return iree_make_const_byte_span(npy.data + start, npy.data_length - start);
}

static double magnitude(double value) { return value < 0 ? -value : value; }

static double half_value(uint16_t bits) {
  int exponent = bits >> 10 & 31;
  double value = exponent ? (1024.0 + (bits & 1023)) * (1u << (exponent - 1)) : bits & 1023;
  return (bits >> 15 ? -value : value) / (1 << 24);
}

static void expect_close(iree_hal_buffer_t* buffer, blob_t npy, double rtol, double atol) {
  blob_t wanted = elements_of(npy);
  const void *got = download(buffer, 0, wanted.data_length), *expected = copy_of(wanted);
  const char* type = after((const char*)npy.data + 10, "'descr': '<", NULL);
  if (!type || type[0] != 'f') {
    EXPECT_BYTES(got, expected, wanted.data_length);
    return;
  }
  bool is_half = type[1] == '2';
  for (size_t i = 0; i < wanted.data_length / (is_half ? 2 : 4); ++i) {
    double a = is_half ? half_value(((const uint16_t*)got)[i]) : ((const float*)got)[i];
    double b = is_half ? half_value(((const uint16_t*)expected)[i]) : ((const float*)expected)[i];
    EXPECT(magnitude(a - b) <= atol + rtol * magnitude(b));
  }
}

static void run_case(const char* folder, blob_t packed) {
  blob_t file = case_file(folder, "case.json");
  const char* json = memcpy(scratch(file.data_length + 1), file.data, file.data_length);
  uint32_t groups[3], constants[32];
  EXPECT_EQ(read_numbers(json, "\"workgroups\": [", groups), 3);
  size_t constant_count = read_numbers(json, "\"constants\": [", constants), count = 0;
  iree_hal_buffer_ref_t buffers[8];
  const char* expected[8];
  char letters[9] = "";
  for (const char* at = json; (at = after(at, "\"binding\": ", NULL)); ++count) {
    EXPECT_EQ(atoi(at), count);
    const char* input = after(at, "\"input\": \"", strchr(at, '}'));
    expected[count] = after(at, "\"expect\": \"", strchr(at, '}'));
    blob_t data = elements_of(case_file(folder, input ? input : expected[count]));
    buffers[count] = whole(new_buffer(input ? data.data : NULL, data.data_length));
    letters[count] = expected[count] ? 'w' : 'r';
  }
  kernel_t kernel = open_packed(packed, new_layout(letters, constant_count), 1);
  iree_hal_command_buffer_t* commands = begin();
  OK(iree_hal_command_buffer_push_constants(commands, kernel.layout, 0, constants, 4 * constant_count));
  OK(bind_all(commands, kernel, count, buffers));
  OK(iree_hal_command_buffer_dispatch(commands, kernel.executable, 0, groups[0], groups[1], groups[2]));
  finish(commands);
  EXPECT(strchr(letters, 'w'));
  double rtol = atof(after(json, "\"rtol\":", NULL)), atol = atof(after(json, "\"atol\":", NULL));
  for (size_t i = 0; i < count; ++i) {
    if (expected[i]) expect_close(buffers[i].buffer, case_file(folder, expected[i]), rtol, atol);
  }
}

static void run_packed(const char* path) {
  char folder[kPathSize];
  join_path(folder, path, "");
  printf("  %s\n", folder);
  blob_t original = case_file(folder, "executable.fb"), packed;
  iree_status_t status = try_pack(1, &original, &packed);
  if (strstr(folder, "i64") || strstr(folder, "bda")) {
    REFUSED(IREE_STATUS_UNIMPLEMENTED, strstr(folder, "bda") ? "device addresses" : "64-bit integers", status);
    return;
  }
  OK(status);
  run_case(folder, packed);
}

DEVICE_TEST(the_iree_corpus_gives_right_results_when_packed) {
  EXPECT(each_entry("corpus/iree", "", run_packed) > 0);
}

DEVICE_TEST(entry_points_of_several_programs_get_ordinals_in_order) {
  blob_t packed;
  OK(try_pack(2, (blob_t[]){BLOB(step_spv), text_blob(step_wgsl)}, &packed));
  kernel_t step = open_packed(packed, new_layout("rrw", 2), 2);
  for (; step.ordinal < 2; ++step.ordinal) expect_step_works(step);
}

DEVICE_TEST(functions_that_are_named_by_ordinal_keep_their_numbers) {
  const char* source =
      "@group(0) @binding(0) var<storage, read_write> out: array<u32>;\n"
      "@compute @workgroup_size(1) fn d1() { out[0] = 11u; }\n"
      "@compute @workgroup_size(1) fn d0() { out[0] = 10u; }\n";
  blob_t packed;
  OK(try_pack(1, (blob_t[]){text_blob(source)}, &packed));
  kernel_t kernel = open_packed(packed, new_layout("w", 0), 2);
  for (; kernel.ordinal < 2; ++kernel.ordinal) EXPECT_EQ(output_of(kernel)[0], 10 + kernel.ordinal);
}

// `halyard pack` of version 0.1.0 made it from data/step.comp. Never make it again.
DEVICE_TEST(an_executable_that_the_first_release_packed_still_runs) {
  expect_step_works(open_packed(file_blob("translate/step-0.1.0.fb"), new_layout("rrw", 2), 1));
}

DEVICE_TEST(what_the_container_cannot_hold_is_refused) {
  const char* last_group =
      "@group(3) @binding(1) var<storage, read_write> out: u32;\n"
      "@compute @workgroup_size(1) fn main() { out = 1u; }\n";
  blob_t packed;
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "set 3, binding 1", try_pack(1, (blob_t[]){text_blob(last_group)}, &packed));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "arguments would be lost",
          try_pack(1, (blob_t[]){file_blob("corpus/clspv/saxpy/kernel.spv")}, &packed));
  REFUSED(IREE_STATUS_UNIMPLEMENTED, "subgroups of exactly 32",
          try_pack(1, (blob_t[]){file_blob("corpus/iree-nvidia/reduce-314/executable.fb")}, &packed));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "no entry point", try_pack(0, NULL, &packed));
  EXPECT(!packed.data);
}
