// Ranges, workgroup memory and printing, which the corpus's OpenCL kernels can do and others cannot.

#include "fixture.h"

// The kernel writes 8 words for each item: its group, local size, and at 6 its local id.
static void expect_range_covered(size_t width, size_t height, const size_t* local) {
  halyard_kernel_t* kernel = kernel_from_file("corpus/clspv/nonuniform/kernel.spv");
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 32 * width * height);
  OK(halyard_kernel_run_range(kernel, 2, SIZES(width, height), local, NULL));
  const uint32_t* words = download(out, 0, 32 * width * height);
  const size_t size[] = {local ? local[0] : words[2], local ? local[1] : words[3]};
  EXPECT(local || size[0] * size[1] >= 32);
  for (size_t item = 0; item < width * height; ++item) {
    const size_t at[] = {item % width, item / width}, global[] = {width, height};
    for (int axis = 0; axis < 2; ++axis) {
      const size_t left = global[axis] - at[axis] / size[axis] * size[axis];
      EXPECT_EQ(words[8 * item + axis], at[axis] / size[axis]);
      EXPECT_EQ(words[8 * item + 2 + axis], left < size[axis] ? left : size[axis]);
      EXPECT_EQ(words[8 * item + 6 + axis], at[axis] % size[axis]);
    }
  }
}

KERNEL_TEST(a_non_uniform_range_has_smaller_groups_at_its_edges) {
  expect_range_covered(21, 10, SIZES(8, 4));
  expect_range_covered(3, 2, SIZES(8, 4));
}

KERNEL_TEST(a_chosen_local_size_is_large_even_for_a_prime_range) {
  expect_range_covered(48, 20, NULL);
  expect_range_covered(1009, 1, NULL);
}

KERNEL_TEST(a_range_with_more_groups_than_the_device_allows_is_split) { expect_range_covered(1, 131073, SIZES(1, 2)); }

KERNEL_TEST(global_ids_past_32_bits_are_refused) {
  halyard_kernel_t* kernel = kernel_from_file("corpus/clspv/global_offset_push/kernel.spv");
  give_buffer(kernel, "out", NULL, 4);
  OK(halyard_kernel_set_u32(kernel, "extra", 0));
  REFUSED(TOO_BIG, "global ids", halyard_kernel_run_range(kernel, 1, SIZES(2), NULL, SIZES(UINT32_MAX)));
}

KERNEL_TEST(workgroup_memory_follows_each_launch) {
  halyard_kernel_t* kernel = kernel_from_file("corpus/clspv/local_arg/kernel.spv");
  give_buffer(kernel, "in", ramp(64, 1), 256);
  iree_hal_buffer_t* out = give_buffer(kernel, "out", NULL, 256);
  REFUSED(INVALID, "0 bytes", halyard_kernel_set_local_memory(kernel, "part", 0));
  REFUSED(TOO_BIG, "device's limit", halyard_kernel_set_local_memory(kernel, "part", SIZE_MAX));
  REFUSED(INVALID, "set by its arguments",
          halyard_kernel_specialize(kernel, "3", IREE_HAL_ELEMENT_TYPE_UINT_32, &(uint32_t){8}));
  for (size_t size = 4; size <= 64; size *= 4) {
    OK(halyard_kernel_set_local_memory(kernel, "part", 4 * size));
    OK(halyard_kernel_run_range(kernel, 1, SIZES(64), SIZES(size), NULL));
    EXPECT_EQ(floats_of(out)[0], size * (size - 1) / 2);
  }
}

typedef struct {
  int lines, notes;
  double sum;
} heard_t;

static void hear(void* user_data, iree_string_view_t text) {
  heard_t* heard = user_data;
  char line[128];
  double value = 0;
  snprintf(line, sizeof line, "%.*s", (int)text.size, text.data);
  heard->lines += sscanf(line, "item %*u = %lf", &value) == 1;
  heard->notes += strstr(line, "buffer was full") != NULL;
  heard->sum += value;
}

// It prints each element of `in`, and writes twice that to `out`.
static halyard_kernel_t* printing_kernel(heard_t* heard, size_t count) {
  halyard_kernel_t* kernel = kernel_from_file("corpus/clspv/printf/kernel.spv");
  give_buffer(kernel, "in", ramp(count, 1), 4 * count);
  give_buffer(kernel, "out", NULL, 4 * count);
  OK(halyard_kernel_set_print_callback(kernel, hear, heard));
  return kernel;
}

KERNEL_TEST(every_run_of_a_reusable_command_buffer_prints_even_when_they_overlap) {
  enum { RUNS = 20 };
  for (size_t slots = 0; slots < 2; ++slots) {
    heard_t* heard = scratch(sizeof *heard);
    halyard_kernel_t* kernel = printing_kernel(heard, 4);
    iree_hal_buffer_t *in = give_buffer(kernel, "in", ramp(4, 1), 16), *out = give_buffer(kernel, "out", NULL, 16);
    iree_hal_command_buffer_t* commands = begin_with(REUSABLE, slots);
    OK(halyard_kernel_record_range(kernel, commands, 1, SIZES(4), NULL, NULL));
    barrier(commands);
    OK(iree_hal_command_buffer_copy_buffer(commands, whole(out), whole(in)));
    OK(iree_hal_command_buffer_end(commands));
    OK(halyard_kernel_set_print_callback(kernel, NULL, NULL));

    iree_hal_semaphore_t* step = new_semaphore();
    for (uint64_t run = 1; run <= RUNS; ++run) {
      OK(iree_hal_device_queue_execute(device, ANY_QUEUE, AT(step, run), AT(step, run + 1), 1, &commands,
                                       &(iree_hal_buffer_binding_table_t){0, NULL}));
    }
    OK(iree_hal_semaphore_signal(step, 1));
    REACHES(step, RUNS + 1);
    EXPECT_EQ(heard->lines, 4 * RUNS);
    EXPECT_EQ(heard->sum, 6 * ((1 << RUNS) - 1));
  }
}

KERNEL_TEST(a_full_print_buffer_gives_its_whole_records_and_a_note) {
  heard_t* heard = scratch(sizeof *heard);
  OK(halyard_kernel_run_range(printing_kernel(heard, 1024), 1, SIZES(1024), NULL, NULL));
  // The buffer has 4,096 bytes, of which the count takes 4 and each record 16.
  EXPECT_EQ(heard->lines, 255);
  EXPECT_EQ(heard->notes, 1);
}
