// A host whose locale writes a comma for the decimal point.

#include <locale.h>

#include "support/device.h"

TEST(real_numbers_are_read_and_written_with_a_point) {
  EXPECT(setlocale(LC_ALL, "comma"));
  double value = 0;
  EXPECT(iree_string_view_atod(IREE_SV("1.5"), &value) && value == 1.5);
  char text[16];
  iree_host_size_t length = 0;
  OK(iree_hal_format_element(iree_make_const_byte_span(&value, sizeof value), IREE_HAL_ELEMENT_TYPE_FLOAT_64,
                             sizeof text, text, &length));
  EXPECT_TEXT(iree_make_string_view(text, length), "1.5");
  snprintf(text, sizeof text, "%.1f", value);
  EXPECT_TEXT(iree_make_cstring_view(text), "1,5");
}

static void collect(void* printed, iree_string_view_t text) { strncat(printed, text.data, text.size); }

DEVICE_TEST(a_kernel_prints_with_a_point) {
  EXPECT(setlocale(LC_ALL, "comma"));
  char* printed = scratch(1024);
  halyard_kernel_t* kernel = NULL;
  OK(halyard_kernel_load_file(device, "corpus/clspv/printf/kernel.spv", NULL, &kernel));
  OK(halyard_kernel_set_buffer(kernel, "0", new_buffer(&(float){0.5f}, 4)));
  OK(halyard_kernel_set_buffer(kernel, "1", new_buffer(&(float){0.5f}, 4)));
  OK(halyard_kernel_set_print_callback(kernel, collect, printed));
  OK(halyard_kernel_run_range(kernel, 1, (size_t[]){1}, NULL, NULL));
  halyard_kernel_release(kernel);
  EXPECT(strstr(printed, "0.5") && !strchr(printed, ','));
}
