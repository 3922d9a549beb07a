// Buffers, values, local memory, constants and pointers, wherever clspv's options put them.

#include "launch.h"

static const uint32_t in_order[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

static const char* const value_modules[] = {"values", "values_push", "values_uniform", "values_unclustered",
                                            "values_opencl2"};

KERNEL_TEST(buffers_are_set_by_name_or_by_ordinal) {
  const char* names[][2] = {{"from", "to"}, {"0", "1"}};
  for (size_t i = 0; i < COUNT_OF(names); ++i) {
    halyard_kernel_t* kernel = new_kernel("buffers", "copy");
    give_buffer(kernel, names[i][0], in_order + 1, 16);
    iree_hal_buffer_t* to = give_buffer(kernel, names[i][1], NULL, 20);
    OK(run_items(kernel, 4, 2));
    EXPECT_HOLDS(to, uint32_t, 1, 2, 3, 4, 0);
  }
}

KERNEL_TEST(kernels_of_one_module_use_a_binding_with_different_types) {
  halyard_kernel_t *copy = new_kernel("buffers", "copy"), *halve = new_kernel("buffers", "halve");
  give_buffer(copy, "from", (float[]){1, -2, 3, 8}, 16);
  iree_hal_buffer_t* values = give_buffer(copy, "to", NULL, 16);
  OK(halyard_kernel_set_buffer(halve, "values", values));
  iree_hal_command_buffer_t* commands = begin();
  OK(halyard_kernel_record_range(copy, commands, 1, SIZES(4), NULL, NULL));
  barrier(commands);
  OK(halyard_kernel_record_range(halve, commands, 1, SIZES(1), NULL, NULL));
  finish(commands);
  EXPECT_HOLDS(values, float, 0.5f, -1, 1.5f, 4);
}

KERNEL_TEST(scalars_arrive_wherever_they_are_placed) {
  for (size_t i = 0; i < COUNT_OF(value_modules); ++i) {
    halyard_kernel_t* kernel = new_kernel(value_modules[i], "scalars");
    iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 12);
    OK(halyard_kernel_set_i32(kernel, "a", -7));
    OK(halyard_kernel_set_f32(kernel, "b", 2.5f));
    OK(halyard_kernel_set_u32(kernel, "3", 1u << 31));
    OK(run_items(kernel, 1, 1));
    EXPECT_HOLDS(out, float, -7, 2.5f, 2147483648.0f);
    OK(halyard_kernel_set_f32(kernel, "b", -1));
    OK(run_items(kernel, 1, 1));
    EXPECT_HOLDS(out, float, -7, -1, 2147483648.0f);
  }
}

KERNEL_TEST(vectors_and_structs_arrive_wherever_they_are_placed) {
  struct {
    int32_t count;
    float weight;
    int32_t corner[2];
  } box = {-3, 1.5f, {8, 9}};
  for (size_t i = 0; i < COUNT_OF(value_modules); ++i) {
    halyard_kernel_t* kernel = new_kernel(value_modules[i], "composites");
    iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 20);
    OK(halyard_kernel_set_f32(kernel, "first", 0.25f));
    OK(halyard_kernel_set_values(kernel, "four", IREE_HAL_ELEMENT_TYPE_FLOAT_32, (float[]){10, 20, 30, 4}, 4));
    OK(halyard_kernel_set_values(kernel, "three", IREE_HAL_ELEMENT_TYPE_SINT_32, (int32_t[]){-2, 5, 7}, 3));
    OK(halyard_kernel_set_bytes(kernel, "box", &box, sizeof box));
    OK(run_items(kernel, 1, 1));
    EXPECT_HOLDS(out, float, 0.25f, 6, -14, -4.5f, 9);
  }
}

KERNEL_TEST(a_struct_too_large_for_push_constants_arrives) {
  halyard_kernel_t* kernel = new_kernel("large_value", "look_up");
  const uint32_t* table = (uint32_t*)random_bytes(1, 256);
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 256);
  OK(halyard_kernel_set_bytes(kernel, "table", table, 256));
  OK(halyard_kernel_set_u32(kernel, "addend", 5));
  OK(run_items(kernel, 64, 0));
  const uint32_t* got = download(out, 0, 256);
  for (int i = 0; i < 64; ++i) EXPECT_EQ(got[i], table[63 - i] + 5);
}

KERNEL_TEST(values_arrive_where_the_code_reads_them_when_clspv_misreports_their_offsets) {
  const char* names[] = {"wide_value_opencl2", "wide_value_address"};
  for (size_t i = 0; i < COUNT_OF(names); ++i) {
    halyard_kernel_t* kernel = new_kernel(names[i], "weigh");
    iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 16);
    OK(halyard_kernel_set_u32(kernel, "first", 5));
    OK(halyard_kernel_set_values(kernel, "wide", IREE_HAL_ELEMENT_TYPE_UINT_64, (uint64_t[]){100, 2, 3, 1000}, 4));
    if (is_refused(names[i], run_items(kernel, 4, 0))) continue;
    EXPECT_HOLDS(out, uint32_t, 5, 1105, 4405, 9905);
  }
}

KERNEL_TEST(a_vector_of_three_may_be_given_as_opencls_sixteen_bytes) {
  halyard_kernel_t* kernel = new_kernel("values", "composites");
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 20);
  OK(halyard_kernel_set_f32(kernel, "first", 1));
  OK(halyard_kernel_set_bytes(kernel, "four", scratch(16), 16));
  OK(halyard_kernel_set_bytes(kernel, "three", (int32_t[]){3, 5, 7, 99}, 16));
  OK(halyard_kernel_set_bytes(kernel, "box", scratch(16), 16));
  OK(run_items(kernel, 1, 1));
  EXPECT_HOLDS(out, float, 1, 0, 21, 0, 0);
}

KERNEL_TEST(a_struct_in_a_storage_buffer_arrives) {
  halyard_kernel_t* kernel = new_kernel("packed_value", "subtract");
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 4);
  OK(halyard_kernel_set_bytes(kernel, "outer", (int32_t[]){100, 30}, 8));
  OK(halyard_kernel_set_i32(kernel, "last", 4));
  OK(run_items(kernel, 1, 1));
  EXPECT_HOLDS(out, int32_t, 66);
}

KERNEL_TEST(types_of_8_16_and_64_bits_work_as_values_and_in_buffers) {
  const char* names[] = {"narrow", "narrow_uniform"};
  for (size_t i = 0; i < COUNT_OF(names); ++i) {
    halyard_kernel_t* kernel = new_kernel(names[i], "narrow");
    iree_hal_buffer_t* bytes = give_buffer(kernel, "bytes", (int8_t[]){-100, 100, 7, 55}, 4);
    iree_hal_buffer_t* shorts = give_buffer(kernel, "shorts", (uint16_t[]){1, 2, 300, 55}, 8);
    OK(halyard_kernel_set_values(kernel, "a", IREE_HAL_ELEMENT_TYPE_SINT_8, &(int8_t){-3}, 1));
    OK(halyard_kernel_set_values(kernel, "b", IREE_HAL_ELEMENT_TYPE_UINT_16, &(uint16_t){1000}, 1));
    OK(halyard_kernel_set_values(kernel, "c", IREE_HAL_ELEMENT_TYPE_UINT_8, (uint8_t[]){1, 2, 3, 4}, 4));
    OK(halyard_kernel_set_i64(kernel, "d", INT64_C(9) << 40));
    OK(run_items(kernel, 3, 0));
    EXPECT_HOLDS(bytes, int8_t, 37, -29, 2, 55);
    EXPECT_HOLDS(shorts, uint16_t, 1009, 2009, 300009 % 65536, 55);
  }
}

KERNEL_TEST(halves_are_read_from_a_buffer) {
  halyard_kernel_t* kernel = new_kernel("narrow", "widen");
  give_buffer(kernel, "halves", (uint16_t[]){0x3c00, 0xc100}, 4);
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 8);
  OK(run_items(kernel, 2, 0));
  EXPECT_HOLDS(out, float, 1, -2.5f);
}

KERNEL_TEST(unused_arguments_keep_their_ordinals_and_take_values) {
  halyard_kernel_t* kernel = new_kernel("buffers", "drop");
  EXPECT_EQ(halyard_kernel_argument_count(kernel), 5);
  give_buffer(kernel, "0", NULL, 4);
  iree_hal_buffer_t* out = give_buffer(kernel, "1", NULL, 8);
  OK(halyard_kernel_set_u32(kernel, "2", 11));
  OK(halyard_kernel_set_u32(kernel, "3", 22));
  OK(halyard_kernel_set_local_memory(kernel, "4", 64));
  OK(run_items(kernel, 2, 0));
  EXPECT_HOLDS(out, uint32_t, 22, 22);
}

KERNEL_TEST(local_arguments_take_a_new_size_for_each_launch) {
  halyard_kernel_t* kernel = new_kernel("buffers", "reverse");
  for (uint32_t size = 2; size <= 16; size *= 2) {
    iree_hal_buffer_t* values = give_buffer(kernel, "values", in_order, sizeof in_order);
    OK(halyard_kernel_set_local_memory(kernel, "copy", 4 * size));
    OK(halyard_kernel_set_local_memory(kernel, "ids", 16 * size));
    OK(run_items(kernel, 16, size));
    const uint32_t* got = download(values, 0, sizeof in_order);
    for (uint32_t i = 0; i < 16; ++i) EXPECT_EQ(got[i], (i ^ (size - 1)) + (i + 1) % size);
  }
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "workgroup memory", halyard_kernel_set_local_memory(kernel, "copy", 1 << 24));
}

KERNEL_TEST(constant_tables_and_arguments_are_read_wherever_they_are_placed) {
  const char* names[] = {"constants", "constants_buffer", "constants_uniform", "constants_address"};
  for (size_t i = 0; i < COUNT_OF(names); ++i) {
    halyard_kernel_t* kernel = new_kernel(names[i], "scale_primes");
    iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 16);
    give_buffer(kernel, "factors", in_order, sizeof in_order);
    if (is_refused(names[i], run_items(kernel, 4, 0))) continue;
    EXPECT_HOLDS(out, uint32_t, 2 * 1, 3 * 5, 5 * 9, 7 * 13);
  }
}

VULKAN_TEST(a_kernel_chooses_between_buffers_by_variable_pointer_or_by_address) {
  const char* names[] = {"pointers", "pointers_address", "pointers_address_uniform"};
  for (size_t i = 0; i < COUNT_OF(names); ++i) {
    halyard_kernel_t* kernel = new_kernel(names[i], "choose");
    iree_hal_buffer_t *even = give_buffer(kernel, "even", in_order, 8), *odd = new_buffer(NULL, 512);
    OK(halyard_kernel_set_buffer_range(kernel, "odd", odd, 256, 8));
    OK(halyard_kernel_set_u32(kernel, "addend", 10));
    OK(run_items(kernel, 4, 4));
    OK(run_items(kernel, 4, 2));
    EXPECT_HOLDS(even, uint32_t, 20, 25);
    EXPECT_BYTES(download(odd, 252, 16), ((uint32_t[]){0, 22, 26, 0}), 16);
  }
}

KERNEL_TEST(an_argument_that_is_missing_or_of_the_wrong_type_is_named) {
  halyard_kernel_t* kernel = new_kernel("buffers", "ids");
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "width", halyard_kernel_set_f32(kernel, "width", 1));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "out", halyard_kernel_set_u32(kernel, "out", 1));
  give_buffer(kernel, "out", NULL, 48);
  OK(halyard_kernel_set_u32(kernel, "width", 1));
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "height", run_items(kernel, 1, 1));
}

VULKAN_TEST(program_variables_last_between_launches_and_hold_relocated_pointers) {
  enum { CL_RG = 0x10B2, CL_FLOAT = 0x10DE };
  halyard_kernel_t* kernel = new_kernel("variables", "tally");
  iree_hal_buffer_t* out = give_buffer(kernel, "0", NULL, 16);
  OK(halyard_kernel_set_image(kernel, "1", new_image("rg32f", EXTENT(1, 1), 0, NULL)));
  for (uint32_t total = 45; total <= 50; total += 5) {
    OK(run_items(kernel, 1, 1));
    EXPECT_HOLDS(out, uint32_t, total, 77, CL_RG, CL_FLOAT);
  }
}

VULKAN_TEST(kernels_of_one_program_share_variables_that_are_passed_by_address) {
  halyard_program_t* program = NULL;
  OK(halyard_program_load(module_named("variables_address"), NULL, NULL, NULL, host_allocator, &program));
  for (uint32_t total = 41; total <= 42; ++total) {
    halyard_kernel_t** kernel = &held.kernels[next_held()];
    OK(halyard_kernel_create(device, program, "tally", kernel));
    iree_hal_buffer_t* out = give_buffer(*kernel, "1", NULL, 4);
    if (total == 42) OK(halyard_kernel_set_u32(*kernel, "0", 1));
    OK(run_items(*kernel, 1, 1));
    EXPECT_HOLDS(out, uint32_t, total);
  }
  halyard_program_release(program);
}
