// IREE's Vulkan containers, and bare SPIR-V.

#include <stdint.h>

#include "shaders/atomic_f64.h"
#include "shaders/specialised.h"
#include "shaders/subgroup.h"
#include "shaders/wide_integers.h"
#include "support/kernels.h"

#define FORMAT "vulkan-spirv-fb"

// The 2023 layout, which holds one module, is last.
static blob_t (*const packers[])(contents_t) = {pack_spve, pack_vke1, pack_vke1_with_header, pack_spve_2023};

static contents_t step_contents(void) {
  contents_t contents = one_kernel(BLOB(step_spv));
  contents.binding_count = 3;
  contents.constant_count = 2;
  return contents;
}

// A copy of the step kernel, and in it the first instruction with this opcode.
static uint32_t* edit_step(uint16_t opcode, blob_t* out_module) {
  uint32_t* words = (uint32_t*)copy_of(BLOB(step_spv));
  *out_module = iree_make_const_byte_span(words, sizeof step_spv);
  size_t at = 5;
  while (at < COUNT_OF(step_spv) && (uint16_t)words[at] != opcode) at += words[at] >> 16;
  EXPECT(at < COUNT_OF(step_spv));
  return words + at;
}
enum { OP_DECORATE = 71, OP_IADD = 128, OP_FADD = 129 };

DEVICE_TEST(the_cache_knows_which_formats_it_takes) {
  const char* formats[] = {FORMAT, "vulkan-spirv-bda-v1", "webgpu-wgsl-fb", "wgsl", "spirv"};
  iree_hal_executable_cache_t* cache = new_cache();
  for (size_t i = 0; i < COUNT_OF(formats); ++i) {
    // Only the vulkan back end has device addresses.
    bool taken = !strstr(formats[i], "bda") || !translates();
    EXPECT_EQ(iree_hal_executable_cache_can_prepare_format(cache, 0, iree_make_cstring_view(formats[i])), taken);
    EXPECT_EQ(query("hal.executable.format", formats[i]), taken);
  }
  EXPECT(!iree_hal_executable_cache_can_prepare_format(cache, 0, IREE_SV("cuda-nvptx-fb")));
  EXPECT_EQ(query("hal.executable.format", "cuda-nvptx-fb"), 0);
  REFUSED(IREE_STATUS_UNIMPLEMENTED, "cuda-nvptx-fb", try_load_one("cuda-nvptx-fb", BLOB(step_spv), NULL));
}

DEVICE_TEST(each_container_runs_with_the_callers_layout_or_with_none) {
  for (size_t i = 0; i < COUNT_OF(packers); ++i) {
    expect_step_works(load(FORMAT, packers[i](step_contents()), new_layout("rrw", 2)));
    expect_step_works(load(FORMAT, packers[i](step_contents()), NULL));
  }
}

DEVICE_TEST(bare_spirv_runs_with_the_callers_layout_or_with_none) {
  expect_step_works(load("spirv", BLOB(step_spv), new_layout("rrw", 2)));
  expect_step_works(load("spirv", BLOB(step_spv), NULL));
}

DEVICE_TEST(a_layout_may_offer_more_than_the_kernel_uses) {
  expect_step_works(load("spirv", BLOB(step_spv), new_layout("wwwr-u", 8)));
}

DEVICE_TEST(entry_points_are_found_across_modules) {
  contents_t contents = step_contents();
  contents.modules[contents.module_count++] = BLOB(specialised_spv);
  contents.entry_count = 2;
  contents.entries[0].module = 1;
  for (size_t i = 0; i < COUNT_OF(packers) - 1; ++i) {
    kernel_t first = load(FORMAT, packers[i](contents), NULL);
    EXPECT_EQ(output_of(first)[0], 10);
    expect_step_works(kernel_of(first.executable, 1));
  }
}

DEVICE_TEST(broken_containers_are_invalid) {
  iree_hal_pipeline_layout_t* layout = new_layout("rrw", 2);
  for (size_t i = 0; i < COUNT_OF(packers); ++i) {
    blob_t data = packers[i](step_contents());
    for (size_t size = 0; size < data.data_length; size += 1 + size / 8) {
      REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
              try_load_one(FORMAT, iree_make_const_byte_span(data.data, size), layout));
    }
    contents_t misnamed = step_contents();
    misnamed.entries[0].name = "absent";
    REFUSED(IREE_STATUS_INVALID_ARGUMENT, "absent", try_load_one(FORMAT, packers[i](misnamed), layout));
    kernel_t kernel;
    REFUSED(IREE_STATUS_FAILED_PRECONDITION, "2", try_load(params_for(FORMAT, data, layout, 2), &kernel));
  }
  contents_t dangling = step_contents();
  dangling.entries[0].module = 9;
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "9", try_load_one(FORMAT, pack_spve(dangling), layout));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "9", try_load_one(FORMAT, pack_vke1(dangling), layout));
}

DEVICE_TEST(a_metal_container_is_refused_with_advice) {
  const char* paths[] = {"corpus/iree/elementwise-2024/metal.fb", "corpus/iree/elementwise-314/metal.fb"};
  for (size_t i = 0; i < COUNT_OF(paths); ++i) {
    iree_status_t status = try_load_one(FORMAT, file_blob(paths[i]), NULL);
    EXPECT(!iree_status_is_ok(status));
    REFUSED(iree_status_code(status), "Metal", status);
  }
}

DEVICE_TEST(spirv_is_validated_before_the_driver_sees_it) {
  blob_t module;
  *edit_step(OP_IADD, &module) += OP_FADD - OP_IADD;
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "FAdd", try_load_one("spirv", module, NULL));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "FAdd", try_load_one(FORMAT, pack_spve(one_kernel(module)), NULL));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", try_load_one("spirv", text_blob("#version 450 is not SPIR-V.."), NULL));
  for (size_t cut = 1; cut <= 8; ++cut) {
    REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
            try_load_one("spirv", iree_make_const_byte_span(step_spv, sizeof step_spv - cut), NULL));
  }
}

DEVICE_TEST(no_signed_wrap_without_its_extension_is_repaired) {
  enum { NO_SIGNED_WRAP = 4469 };
  blob_t module;
  uint32_t sum = edit_step(OP_IADD, &module)[2];
  const uint32_t decoration[] = {3 << 16 | OP_DECORATE, sum, NO_SIGNED_WRAP};
  const uint8_t* first_decoration = (uint8_t*)edit_step(OP_DECORATE, &module);
  size_t at = (size_t)(first_decoration - module.data);
  uint8_t* bytes = scratch(module.data_length + sizeof decoration);
  memcpy(bytes, module.data, at);
  memcpy(bytes + at, decoration, sizeof decoration);
  memcpy(bytes + at + sizeof decoration, module.data + at, module.data_length - at);

  contents_t contents = step_contents();
  contents.modules[0] = iree_make_const_byte_span(bytes, module.data_length + sizeof decoration);
  kernel_t step = load(FORMAT, pack_vke1_with_header(contents), NULL);
  iree_hal_buffer_t* buffer = new_buffer((uint32_t[]){5}, 4);
  iree_hal_command_buffer_t* commands = begin();
  OK(record_step(commands, step, whole(buffer), whole(buffer), whole(buffer), 1));
  finish(commands);
  EXPECT_EQ(word_at(buffer, 0), step_of(5, 5, 1));
}

DEVICE_TEST(a_kernel_that_does_not_fit_its_layout_is_named_as_such) {
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "layout", try_load_one("spirv", BLOB(step_spv), new_layout("rr", 2)));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "layout", try_load_one("spirv", BLOB(step_spv), new_layout("urw", 2)));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "layout", try_load_one("spirv", BLOB(step_spv), new_layout("rrr", 2)));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "layout", try_load_one("spirv", BLOB(step_spv), new_layout("rrw", 1)));
}

DEVICE_TEST(executable_constants_become_specialisation_constants) {
  const uint32_t constants[] = {1, (uint32_t)-2, 0x40400000 /* 3.0f */, 4};
  const uint32_t expected[][3] = {{10, (uint32_t)-20, 30}, {1, (uint32_t)-20, 30}, {1, (uint32_t)-2, 30},
                                  {1, (uint32_t)-2, 3},    {1, (uint32_t)-2, 3}};
  iree_hal_executable_params_t params =
      params_for(FORMAT, pack_spve(one_kernel(BLOB(specialised_spv))), new_layout("w", 0), 1);
  params.constants = constants;
  for (size_t count = 0; count <= COUNT_OF(constants); ++count) {
    params.constant_count = count;
    EXPECT_BYTES(output_of(load_with(params)), expected[count], 12);
  }
}

DEVICE_TEST(a_required_subgroup_size_is_honoured_or_refused) {
  int64_t least = query("halyard", "min_subgroup_size"), most = query("halyard", "max_subgroup_size");
  contents_t contents = one_kernel(BLOB(subgroup_spv));
  contents.binding_count = 1;
  for (size_t i = 0; i < COUNT_OF(packers); ++i) {
    for (uint32_t size = 4; size <= 128; size *= 2) {
      contents.entries[0].subgroup_size = size;
      if (size < least || size > most) {
        REFUSED(IREE_STATUS_UNAVAILABLE, "subgroup", try_load_one(FORMAT, packers[i](contents), NULL));
      } else {
        EXPECT_BYTES(output_of(load(FORMAT, packers[i](contents), NULL)), ((uint32_t[]){size, size}), 8);
      }
    }
  }
}

static void expect_feature_gates(const char* feature, blob_t module, const void* result) {
  if (query("halyard.feature", feature)) {
    EXPECT_BYTES(output_of(load("spirv", module, NULL)), result, 8);
  } else {
    REFUSED(IREE_STATUS_UNAVAILABLE, feature, try_load_one("spirv", module, NULL));
  }
}

DEVICE_TEST(a_kernel_runs_if_the_device_has_its_feature_and_is_otherwise_refused_by_name) {
  expect_feature_gates("shaderInt64", BLOB(wide_integers_spv), &(uint64_t){0x300000003});
  expect_feature_gates("shaderBufferFloat64AtomicAdd", BLOB(atomic_f64_spv), &(double){32});
}

// The kernel subtracts a vector from each row of a matrix. Its constants are 64-bit dimensions.
DEVICE_TEST(a_bda_kernel_takes_ordinary_bindings_and_constants) {
  enum { ROWS = 19, COLUMNS = 141, WORKGROUPS = 57, OFFSET = 64 };
  blob_t data = file_blob("corpus/iree/bda_dynamic-314/executable.fb");
  if (!query("halyard.feature", "bufferDeviceAddress")) {
    REFUSED(IREE_STATUS_UNAVAILABLE, "bufferDeviceAddress", try_load_one("vulkan-spirv-bda-v1", data, NULL));
    return;
  }
  static float matrix[ROWS * COLUMNS], vector[COLUMNS], once[ROWS * COLUMNS], twice[ROWS * COLUMNS];
  for (int i = 0; i < ROWS * COLUMNS; ++i) {
    matrix[i] = (float)i;
    vector[i % COLUMNS] = (float)(i % COLUMNS * 3);
    once[i] = matrix[i] - vector[i % COLUMNS];
    twice[i] = once[i] - vector[i % COLUMNS];
  }
  const uint32_t constants[] = {COLUMNS, 0, ROWS, 0, COLUMNS, 0};
  iree_hal_pipeline_layout_t* layouts[] = {new_layout("rrw", 6), NULL};
  for (size_t i = 0; i < COUNT_OF(layouts); ++i) {
    kernel_t kernel = load("vulkan-spirv-bda-v1", data, layouts[i]);
    iree_hal_buffer_ref_t chain[] = {whole(new_buffer(matrix, sizeof matrix)),
                                     range(new_buffer(NULL, OFFSET + sizeof once), OFFSET, sizeof once),
                                     whole(new_buffer(NULL, sizeof twice))};
    iree_hal_buffer_ref_t subtracted = whole(new_buffer(vector, sizeof vector));
    iree_hal_command_buffer_t* commands = begin();
    OK(iree_hal_command_buffer_push_constants(commands, kernel.layout, 0, constants, sizeof constants));
    for (int link = 0; link < 2; ++link) {
      OK(bind_all(commands, kernel, 3, (iree_hal_buffer_ref_t[]){chain[link], subtracted, chain[link + 1]}));
      OK(dispatch(commands, kernel, WORKGROUPS));
      barrier(commands);
    }
    finish(commands);
    EXPECT_BYTES(download(chain[1].buffer, OFFSET, sizeof once), once, sizeof once);
    EXPECT_BYTES(download(chain[2].buffer, 0, sizeof twice), twice, sizeof twice);
  }
}
