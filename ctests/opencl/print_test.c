// printf, from a bound buffer or by address, with reals of either size.

#include <unistd.h>

#include "launch.h"

static const char* const names[] = {"print", "print_doubles", "print_address"};
static char printed[1 << 16];

static void collect(void* user_data, iree_string_view_t text) {
  size_t length = strlen(user_data);
  snprintf((char*)user_data + length, sizeof printed - length, "%.*s", (int)text.size, text.data);
}

static halyard_kernel_t* new_printer(const char* module, const char* name) {
  halyard_kernel_t* kernel = new_kernel(module, name);
  printed[0] = 0;
  OK(halyard_kernel_set_print_callback(kernel, collect, printed));
  return kernel;
}

KERNEL_TEST(each_item_prints_strings_integers_and_reals_once_for_each_launch) {
  const char *first = "item 0: -0007 0xfe -1.75%\n", *second = "item 1: +0042 0xff 10.50%\n";
  for (size_t i = 0; i < COUNT_OF(names); ++i) {
    halyard_kernel_t* kernel = new_printer(names[i], "report");
    give_buffer(kernel, "values", (int32_t[]){-7, 42}, 8);
    if (is_refused(names[i], run_items(kernel, 1, 1))) continue;
    EXPECT_TEXT(iree_make_cstring_view(printed), first);
    printed[0] = 0;
    OK(run_items(kernel, 2, 2));
    EXPECT(strstr(printed, first) && strstr(printed, second));
    EXPECT_EQ(strlen(printed), strlen(first) + strlen(second));
  }
}

KERNEL_TEST(vectors_are_printed_with_commas) {
  for (size_t i = 0; i < COUNT_OF(names); ++i) {
    halyard_kernel_t* kernel = new_printer(names[i], "vectors");
    OK(halyard_kernel_set_values(kernel, "whole", IREE_HAL_ELEMENT_TYPE_SINT_32, (int32_t[]){1, -2, 3, 40}, 4));
    OK(halyard_kernel_set_values(kernel, "real", IREE_HAL_ELEMENT_TYPE_FLOAT_32, (float[]){0.5f, -8}, 2));
    if (is_refused(names[i], run_items(kernel, 1, 1))) continue;
    EXPECT_TEXT(iree_make_cstring_view(printed), "1,-2,3,40|0.5,-8.0|z\n");
  }
}

KERNEL_TEST(a_full_buffer_gives_only_whole_lines) {
  halyard_kernel_t* kernel = new_printer("print", "report");
  give_buffer(kernel, "values", NULL, 4 * 1024);
  OK(run_items(kernel, 1024, 0));
  int lines = 0, item, end = 0;
  for (const char* at = printed; sscanf(at, "item %d: +0000 %*x 0.00%%\n%n", &item, &end) == 1; at += end, end = 0) {
    EXPECT(end > 0 && item < 1024);
    ++lines;
  }
  // A record is six words, and the buffer has 1024, of which one is the count.
  EXPECT_EQ(lines, 1023 / 6);
}

KERNEL_TEST(without_a_callback_it_prints_to_standard_output) {
  halyard_kernel_t* kernel = new_kernel("print", "report");
  give_buffer(kernel, "values", (int32_t[]){1}, 4);
  FILE* capture = tmpfile();
  int saved = dup(STDOUT_FILENO);
  EXPECT(capture && fflush(stdout) == 0 && dup2(fileno(capture), STDOUT_FILENO) >= 0);
  iree_status_t status = run_items(kernel, 1, 1);
  EXPECT(fflush(stdout) == 0 && dup2(saved, STDOUT_FILENO) >= 0 && close(saved) == 0);
  OK(status);
  rewind(capture);
  size_t length = fread(printed, 1, sizeof printed, capture);
  fclose(capture);
  EXPECT_TEXT(iree_make_string_view(printed, length), "item 0: +0001 0xfe 0.25%\n");
}
