// Loading each format, and asking what its kernels take.

#include "halyard/halyard.h"
#include "shaders/sparse_bindings.h"
#include "shaders/specialised.h"
#include "shaders/step.h"
#include "shaders/subgroup.h"
#include "support/check.h"
#include "support/counting_allocator.h"

#define SPAN(array) iree_make_const_byte_span(array, sizeof(array))
#define INVALID IREE_STATUS_INVALID_ARGUMENT

// The program loaded last, and its first entry point.
static halyard_program_t* program;
static halyard_entry_point_info_t entry;

static void forget(void) {
  halyard_program_release(program);
  program = NULL;
}

static void load(iree_const_byte_span_t bytes) {
  forget();
  OK(halyard_program_load(bytes, NULL, NULL, NULL, iree_allocator_system(), &program));
  OK(halyard_program_entry_point(program, 0, &entry));
}

static iree_status_t load_file(const char* path, const char* executable) {
  forget();
  IREE_RETURN_IF_ERROR(halyard_program_load_file(path, executable, NULL, NULL, iree_allocator_system(), &program));
  return halyard_program_entry_point(program, 0, &entry);
}

#define GETTER(name)                                   \
  static halyard_##name##_info_t name(size_t index) {  \
    halyard_##name##_info_t info;                      \
    OK(halyard_program_##name(program, 0, index, &info)); \
    return info;                                       \
  }
GETTER(binding)
GETTER(specialization)
GETTER(argument)
GETTER(supplied_value)

static halyard_supplied_value_info_t supplied(halyard_supplied_kind_t kind, uint32_t index) {
  for (size_t i = 0;; ++i) {
    if (supplied_value(i).kind == kind && supplied_value(i).index == index) return supplied_value(i);
  }
}

static bool needs(const char* feature) {
  for (size_t i = 0; i < entry.feature_count; ++i) {
    iree_string_view_t name;
    OK(halyard_program_feature(program, 0, i, &name));
    if (iree_string_view_equal(name, iree_make_cstring_view(feature))) return true;
  }
  return false;
}

#define EXPECT_PLACE(actual, ...)                             \
  do {                                                        \
    halyard_place_t found = (actual), wanted = {__VA_ARGS__}; \
    EXPECT(!memcmp(&found, &wanted, sizeof found));           \
  } while (0)

TEST(glsl_has_its_buffers_then_its_push_constants_as_arguments) {
  load(SPAN(step_spv));
  EXPECT_TEXT(halyard_program_format(program), "spirv");
  EXPECT_TEXT(entry.name, "main");
  EXPECT(entry.workgroup_size[0] == 64 && entry.workgroup_size[1] == 1 && entry.workgroup_size[2] == 1);
  EXPECT(entry.push_constant_size == 8 && entry.binding_count == 3 && entry.argument_count == 5);
  EXPECT(binding(0).reads && !binding(0).writes && !binding(2).reads && binding(2).writes);
  EXPECT_EQ(argument(1).kind, HALYARD_ARGUMENT_BUFFER);
  EXPECT_TEXT(argument(4).name, "addend");
  EXPECT(argument(4).size == 4 && argument(4).element_type == IREE_HAL_ELEMENT_TYPE_UINT_32);
  EXPECT_PLACE(argument(4).place, .kind = HALYARD_PLACE_PUSH_CONSTANTS, .offset = 4);
  EXPECT(entry.min_subgroup_size == 0 && entry.workgroup_memory_size == 0);
}

TEST(sparse_bindings_keep_their_sets_and_numbers) {
  load(SPAN(sparse_bindings_spv));
  EXPECT(binding(0).set == 0 && binding(0).binding == 5 && binding(2).set == 2 && binding(2).binding == 3);
  EXPECT(binding(1).kind == HALYARD_BINDING_UNIFORM_BUFFER && binding(1).min_size == 16);
  EXPECT_PLACE(argument(1).place, .kind = HALYARD_PLACE_BINDING, .set = 1, .binding = 1);
}

TEST(specialisation_constants_have_their_types_and_defaults) {
  load(SPAN(specialised_spv));
  EXPECT_EQ(entry.specialization_count, 3);
  EXPECT_TEXT(specialization(1).name, "second");
  EXPECT(specialization(1).element_type == IREE_HAL_ELEMENT_TYPE_SINT_32 && specialization(1).has_default);
  EXPECT_EQ((int32_t)specialization(1).default_bits, -20);
  EXPECT(specialization(2).id == 2 && specialization(2).default_bits == 0x41F00000);
}

TEST(wgsl_has_its_overrides_workgroup_memory_and_features) {
  const char text[] =
      "enable f16;\n"
      "@id(7) override gain: f32;\n"
      "@group(1) @binding(2) var<storage, read_write> halves: array<f16>;\n"
      "var<workgroup> tile: array<f32, 48>;\n"
      "@compute @workgroup_size(8, 2) fn blur() { tile[0] = gain; halves[0] = f16(tile[1]); }\n"
      "@compute @workgroup_size(1) fn idle() {}\n";
  load(iree_make_const_byte_span(text, sizeof text - 1));
  EXPECT(entry.workgroup_size[1] == 2 && entry.workgroup_memory_size == 192 && needs("shaderFloat16"));
  EXPECT_TEXT(binding(0).name, "halves");
  EXPECT(specialization(0).id == 7 && !specialization(0).has_default);

  iree_host_size_t ordinal = 0;
  EXPECT_EQ(halyard_program_entry_point_count(program), 2);
  OK(halyard_program_find_entry_point(program, "idle", &ordinal));
  EXPECT_EQ(ordinal, 1);
  REFUSED(IREE_STATUS_NOT_FOUND, "`blur`, `idle`", halyard_program_find_entry_point(program, "idel", &ordinal));
}

TEST(the_use_of_subgroups_is_reported) {
  load(SPAN(subgroup_spv));
  EXPECT(entry.min_subgroup_size > 0 && entry.required_subgroup_size == 0);
  OK(load_file("corpus/iree-nvidia/reduce-314/executable.fb", NULL));
  EXPECT_EQ(entry.required_subgroup_size, 32);
}

TEST(iree_buffers_may_go_by_address) {
  OK(load_file("corpus/iree/bda_dynamic-314/executable.fb", NULL));
  EXPECT_TEXT(halyard_program_format(program), "vulkan-spirv-bda-v1");
  EXPECT(entry.address_count == 3 && needs("bufferDeviceAddress") && entry.constants_place.offset >= 8);
  EXPECT_PLACE(argument(2).place, .kind = HALYARD_PLACE_ADDRESS_TABLE, .index = 2);
}

TEST(tvm_scalars_are_placed_by_each_targets_rules) {
  OK(load_file("corpus/tvm/vulkan_axpy_scalars/module.tvmbin", NULL));
  EXPECT(argument(4).size == 8 && argument(4).element_type == IREE_HAL_ELEMENT_TYPE_SINT_64);
  EXPECT_PLACE(argument(4).place, .kind = HALYARD_PLACE_PUSH_CONSTANTS, .offset = 16);
  OK(load_file("corpus/tvm/webgpu_axpy_scalars/module.tvmbin", NULL));
  EXPECT_TEXT(argument(3).name, "bias");
  EXPECT_TEXT(argument(3).type_name, "int32");
  EXPECT_PLACE(argument(3).place, .kind = HALYARD_PLACE_BLOCK, .binding = 2, .offset = 4);
  EXPECT_PLACE(supplied(HALYARD_SUPPLIED_LAST_GROUP_X, 0).place, .kind = HALYARD_PLACE_BLOCK, .binding = 2,
               .offset = 12);
}

TEST(opencl_arguments_make_a_descriptor_map) {
  OK(load_file("corpus/clspv/pod_ubo/kernel.spv", NULL));
  EXPECT_TEXT(halyard_program_format(program), "clspv");
  EXPECT_TEXT(argument(2).name, "scale");
  EXPECT(argument(2).kind == HALYARD_ARGUMENT_VALUE && argument(2).size == 16);
  EXPECT_PLACE(argument(2).place, .kind = HALYARD_PLACE_BLOCK, .binding = 2, .offset = 16);
  EXPECT_PLACE(argument(3).place, .kind = HALYARD_PLACE_BINDING, .binding = 1);
  OK(load_file("corpus/clspv/local_arg/kernel.spv", NULL));
  EXPECT_EQ(argument(1).kind, HALYARD_ARGUMENT_LOCAL);
  EXPECT_PLACE(argument(1).place, .kind = HALYARD_PLACE_SPECIALIZATION, .index = 3, .unit = 4);
}

TEST(opencl_kernels_are_supplied_with_offsets_samplers_tables_and_a_print_buffer) {
  OK(load_file("corpus/clspv/global_offset_push/kernel.spv", NULL));
  EXPECT_PLACE(supplied(HALYARD_SUPPLIED_GLOBAL_OFFSET, 1).place, .kind = HALYARD_PLACE_PUSH_CONSTANTS, .offset = 4);
  OK(load_file("corpus/clspv/image_literal_sampler/kernel.spv", NULL));
  EXPECT_EQ(supplied(HALYARD_SUPPLIED_SAMPLER, 0).sampler_mask, 0x12);
  EXPECT(argument(0).kind == HALYARD_ARGUMENT_IMAGE && binding(2).kind == HALYARD_BINDING_STORAGE_IMAGE);
  EXPECT(binding(2).image_dimensions == 2 && binding(2).texel_type == IREE_HAL_ELEMENT_TYPE_FLOAT_32);
  OK(load_file("corpus/clspv/constant_table_buffer/kernel.spv", NULL));
  halyard_supplied_value_info_t table = supplied(HALYARD_SUPPLIED_CONSTANT_DATA, 0);
  EXPECT(table.size > 0 && table.data.data_length == table.size && table.place.kind == HALYARD_PLACE_BINDING);
  OK(load_file("corpus/clspv/printf/kernel.spv", NULL));
  EXPECT_EQ(supplied(HALYARD_SUPPLIED_PRINT_BUFFER, 0).size, 4096);
}

typedef struct {
  size_t count;
  char names[4][128];
} listing_t;

static iree_status_t note(void* user_data, iree_string_view_t name, iree_string_view_t format,
                          iree_const_byte_span_t bytes) {
  listing_t* listing = user_data;
  if (listing->count == 4) return iree_make_status(IREE_STATUS_CANCELLED, "enough");
  EXPECT_TEXT(format, "vulkan-spirv-fb");
  load(bytes);
  snprintf(listing->names[listing->count++], sizeof *listing->names, "%.*s", (int)name.size, name.data);
  return iree_ok_status();
}

TEST(a_vmfbs_executables_are_listed_and_picked_by_name) {
  static uint8_t bytes[1 << 18];
  const char* paths[] = {"corpus/vmfb/two-2024.vmfb", "corpus/vmfb/two-314.vmfb"};
  for (size_t i = 0; i < 2; ++i) {
    FILE* file = fopen(paths[i], "rb");
    EXPECT(file);
    iree_const_byte_span_t vmfb = iree_make_const_byte_span(bytes, fread(bytes, 1, sizeof bytes, file));
    fclose(file);
    listing_t listing = {0};
    OK(halyard_vmfb_list_executables(vmfb, note, &listing));
    size_t dispatches = 0;
    for (size_t k = 0; k < listing.count; ++k) {
      OK(load_file(paths[i], listing.names[k]));
      dispatches += halyard_program_entry_point_count(program);
    }
    EXPECT_EQ(dispatches, 2);
    REFUSED(IREE_STATUS_NOT_FOUND, listing.names[0], load_file(paths[i], "third"));
    listing.count = 4;
    REFUSED(IREE_STATUS_CANCELLED, "enough", halyard_vmfb_list_executables(vmfb, note, &listing));
    REFUSED(INVALID, "visitor", halyard_vmfb_list_executables(vmfb, NULL, NULL));
  }
  REFUSED(INVALID, "not a .vmfb", halyard_vmfb_list_executables(SPAN(step_spv), note, NULL));
  REFUSED(IREE_STATUS_UNIMPLEMENTED, "--iree-hal-target-device=vulkan", load_file("corpus/vmfb/cuda-314.vmfb", NULL));
}

TEST(a_program_lasts_until_its_last_reference_goes) {
  counter_t counter = {0};
  halyard_program_t* counted = NULL;
  OK(halyard_program_load(SPAN(step_spv), NULL, "spirv", NULL, counting(&counter), &counted));
  halyard_program_retain(counted);
  halyard_program_release(counted);
  EXPECT(counter.live == 1 && halyard_program_entry_point_count(counted) == 1);
  halyard_program_release(counted);
  EXPECT_EQ(counter.live, 0);
}

TEST(bad_files_formats_indices_and_handles_are_refused) {
  iree_allocator_t allocator = iree_allocator_system();
  REFUSED(IREE_STATUS_NOT_FOUND, "absent.spv", load_file("absent.spv", NULL));
  REFUSED(INVALID, "path", load_file(NULL, NULL));
  REFUSED(IREE_STATUS_UNIMPLEMENTED, "`ptx`",
          halyard_program_load(SPAN(step_spv), NULL, "ptx", NULL, allocator, &program));
  REFUSED(INVALID, "`wgsl`", halyard_program_load(SPAN(step_spv), NULL, "wgsl", NULL, allocator, &program));

  load(SPAN(step_spv));
  halyard_argument_info_t info;
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "no argument 5; `main` has 5", halyard_program_argument(program, 0, 5, &info));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "no entry point 1", halyard_program_argument(program, 1, 0, &info));
  REFUSED(INVALID, "NULL", halyard_program_argument(program, 0, 0, NULL));
  halyard_options_t* options = NULL;
  OK(halyard_options_create(allocator, &options));
  halyard_program_t* wrong[] = {NULL, (halyard_program_t*)options};
  for (size_t i = 0; i < 2; ++i) {
    REFUSED(INVALID, "program", halyard_program_entry_point(wrong[i], 0, &entry));
    REFUSED(INVALID, "program", halyard_program_argument(wrong[i], 0, 0, &info));
    EXPECT_EQ(halyard_program_entry_point_count(wrong[i]) + halyard_program_format(wrong[i]).size, 0);
  }
  halyard_options_release(options);
}
