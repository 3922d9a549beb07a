// A host whose locale writes a comma for the decimal point.

#include <locale.h>

#include "iree/hal/api.h"
#include "support/check.h"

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
