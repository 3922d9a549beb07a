// NDRanges: ids, sizes, offsets, partial groups, local sizes and subgroups.

#include "launch.h"

// Runs ranges.cl, and checks every answer that every item got against OpenCL's definitions.
static void expect_described(const char* module, size_t dimensions, const size_t* global, const size_t* local,
                             const size_t* offset) {
  size_t count = 1;
  for (size_t axis = 0; axis < dimensions; ++axis) count *= global[axis];
  halyard_kernel_t* kernel = new_kernel(module, "describe");
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, count * 27 * 4);
  OK(halyard_kernel_run_range(kernel, dimensions, global, local, offset));
  const uint32_t* got = download(out, 0, count * 27 * 4);
  for (size_t item = 0; item < count; ++item) {
    for (size_t axis = 0, rest = item; axis < 3; ++axis, got += 9) {
      bool is_used = axis < dimensions;
      size_t size = is_used ? global[axis] : 1, group = is_used ? local[axis] : 1;
      size_t first = is_used && offset ? offset[axis] : 0, id = rest % size, left = size - id / group * group;
      rest /= size;
      EXPECT_EQ(got[0], dimensions);
      EXPECT_EQ(got[1], first + id);
      EXPECT_EQ(got[2], size);
      EXPECT_EQ(got[3], first);
      EXPECT_EQ(got[4], id % group);
      EXPECT_EQ(got[5], left < group ? left : group);
      EXPECT_EQ(got[6], id / group);
      EXPECT_EQ(got[7], (size + group - 1) / group);
      EXPECT_EQ(got[8], group);
    }
  }
}

KERNEL_TEST(ids_count_along_three_axes) {
  halyard_kernel_t* kernel = new_kernel("buffers", "ids");
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 4 * 6 * 4 * 48);
  OK(halyard_kernel_set_u32(kernel, "width", 4));
  OK(halyard_kernel_set_u32(kernel, "height", 6));
  OK(halyard_kernel_run_range(kernel, 3, SIZES(4, 6, 4), SIZES(2, 3, 2), NULL));
  const uint32_t* got = download(out, 0, 4 * 6 * 4 * 48);
  for (uint32_t i = 0; i < 4 * 6 * 4; ++i) {
    uint32_t x = i % 4, y = i / 4 % 6, z = i / 24;
    EXPECT_BYTES(got + 12 * i, ((uint32_t[]){x, y, z, 0, x % 2, y % 3, z % 2, 0, x / 2, y / 3, z / 2, 0}), 48);
  }
}

KERNEL_TEST(a_kernel_learns_its_range_in_one_two_and_three_dimensions) {
  for (size_t dimensions = 1; dimensions <= 3; ++dimensions) {
    expect_described("ranges", dimensions, SIZES(6, 4, 2), SIZES(3, 2, 1), NULL);
  }
}

KERNEL_TEST(a_global_offset_arrives_by_specialisation_or_push_constant_and_defaults_to_zero) {
  const char* names[] = {"ranges_offset", "ranges_offset_push", "ranges_ragged"};
  for (size_t i = 0; i < COUNT_OF(names); ++i) {
    expect_described(names[i], 3, SIZES(6, 4, 2), SIZES(3, 2, 1), SIZES(100, 7, 30));
    expect_described(names[i], 3, SIZES(2, 2, 2), SIZES(1, 1, 1), NULL);
  }
}

KERNEL_TEST(a_range_with_partial_groups_runs_each_item_once) {
  expect_described("ranges_ragged", 1, SIZES(10), SIZES(4), NULL);
  expect_described("ranges_ragged", 1, SIZES(3), SIZES(8), SIZES(5));
  expect_described("ranges_ragged", 3, SIZES(7, 5, 3), SIZES(4, 2, 2), SIZES(1, 20, 300));
}

KERNEL_TEST(what_the_module_was_not_compiled_for_is_refused) {
  halyard_kernel_t* kernel = new_kernel("ranges", "describe");
  give_buffer(kernel, "out", NULL, 4096);
  REFUSED(IREE_STATUS_UNIMPLEMENTED, "-global-offset",
          halyard_kernel_run_range(kernel, 1, SIZES(4), SIZES(4), SIZES(1)));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "10", run_items(kernel, 10, 4));
}

KERNEL_TEST(the_chosen_local_size_divides_the_range) {
  halyard_kernel_t* kernel = new_kernel("buffers", "visit");
  iree_hal_buffer_t* local_size = give_buffer(kernel, "local_size", NULL, 4);
  const size_t counts[] = {1, 7, 1000, 1009, 4096};
  for (size_t i = 0; i < COUNT_OF(counts); ++i) {
    iree_hal_buffer_t* visits = give_buffer(kernel, "counts", NULL, 4 * 5000);
    OK(run_items(kernel, counts[i], 0));
    const uint32_t* got = download(visits, 0, 4 * 5000);
    for (size_t item = 0; item < 5000; ++item) EXPECT_EQ(got[item], item < counts[i]);
    EXPECT_EQ(counts[i] % word_at(local_size, 0), 0);
  }
  EXPECT(word_at(local_size, 0) >= 32);
}

KERNEL_TEST(a_required_local_size_is_used_and_no_other_is_accepted) {
  halyard_kernel_t* kernel = new_kernel("buffers", "sum_eights");
  give_buffer(kernel, "values", (uint32_t[]){1, 2, 3, 4, 5, 6, 7, 8, 10, 10, 10, 10, 10, 10, 10, 10}, 64);
  iree_hal_buffer_t* sums = give_buffer(kernel, "sums", NULL, 8);
  OK(run_items(kernel, 16, 0));
  EXPECT_HOLDS(sums, uint32_t, 36, 80);
  OK(run_items(kernel, 16, 8));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "8", run_items(kernel, 16, 4));
}

KERNEL_TEST(the_greatest_subgroup_size_is_that_of_a_full_subgroup) {
  halyard_kernel_t* kernel = new_kernel("subgroups", "subgroups");
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 128 * 8);
  OK(run_items(kernel, 128, 128));
  const uint32_t* got = download(out, 0, 128 * 8);
  EXPECT(got[0] > 1);
  for (int i = 0; i < 128; ++i) EXPECT_EQ(got[2 * i], got[2 * i + 1]);
}
