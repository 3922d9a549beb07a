// Shapes, element types and elements, to and from text.

#include "../support/check.h"
#include "iree/hal/api.h"

#define TYPE(name) IREE_HAL_ELEMENT_TYPE_##name

TEST(an_element_type_is_a_kind_and_a_width) {
  EXPECT_EQ(
      iree_hal_make_element_type(IREE_HAL_NUMERICAL_TYPE_INTEGER_SIGNED, 4),
      TYPE(SINT_4));
  EXPECT_EQ(iree_hal_element_dense_byte_count(TYPE(SINT_4)), 1);
  EXPECT_EQ(iree_hal_element_dense_byte_count(TYPE(COMPLEX_FLOAT_128)), 16);
  EXPECT(!iree_hal_element_is_byte_aligned(TYPE(SINT_4)));
  EXPECT(iree_hal_element_type_is_integer(TYPE(UINT_16), 16));
  EXPECT(!iree_hal_element_type_is_integer(TYPE(FLOAT_16), 16));
  EXPECT(iree_hal_element_numerical_type_is_float(TYPE(BFLOAT_16)));
  EXPECT(iree_hal_element_numerical_type_is_boolean(TYPE(BOOL_8)));
  EXPECT(!iree_hal_element_numerical_type_is_boolean(TYPE(UINT_8)));
  EXPECT(iree_hal_element_numerical_type_is_opaque(TYPE(OPAQUE_32)));
  EXPECT(!iree_hal_element_numerical_type_is_complex_float(TYPE(FLOAT_64)));
}

TEST(type_names_go_both_ways) {
  static const struct {
    const char* name;
    iree_hal_element_type_t type;
  } cases[] = {{"i1", TYPE(BOOL_8)},     {"i4", TYPE(INT_4)},
               {"si8", TYPE(SINT_8)},    {"ui64", TYPE(UINT_64)},
               {"f16", TYPE(FLOAT_16)},  {"bf16", TYPE(BFLOAT_16)},
               {"*32", TYPE(OPAQUE_32)}, {"cf64", TYPE(COMPLEX_FLOAT_64)}};
  iree_hal_element_type_t type = 0;
  char text[8];
  size_t length = 0;
  for (size_t i = 0; i < IREE_ARRAYSIZE(cases); ++i) {
    OK(iree_hal_parse_element_type(IREE_SV(cases[i].name), &type));
    EXPECT_EQ(type, cases[i].type);
    OK(iree_hal_format_element_type(type, sizeof(text), text, &length));
    EXPECT_TEXT(iree_make_string_view(text, length), cases[i].name);
  }
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "q8",
          iree_hal_parse_element_type(IREE_SV("q8"), &type));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
          iree_hal_parse_element_type(IREE_SV("i256"), &type));
}

TEST(shapes_go_both_ways_and_report_the_room_they_need) {
  iree_hal_dim_t dims[3];
  size_t rank = 0, length = 0;
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_hal_parse_shape(IREE_SV("4x50x6"), 2, &rank, dims));
  EXPECT_EQ(rank, 3);
  OK(iree_hal_parse_shape(IREE_SV("4x50x6"), 3, &rank, dims));
  EXPECT(dims[0] == 4 && dims[1] == 50 && dims[2] == 6);
  char text[7];
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_hal_format_shape(3, dims, 6, text, &length));
  EXPECT_EQ(length, 6);
  OK(iree_hal_format_shape(3, dims, 7, text, &length));
  EXPECT_TEXT(IREE_SV(text), "4x50x6");
  OK(iree_hal_parse_shape(IREE_SV(""), 3, &rank, dims));
  EXPECT_EQ(rank, 0);
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
          iree_hal_parse_shape(IREE_SV("4xx6"), 3, &rank, dims));
}

TEST(a_shape_and_a_type_are_joined_by_x) {
  iree_hal_dim_t dims[2];
  iree_hal_element_type_t type = 0;
  size_t rank = 0;
  OK(iree_hal_parse_shape_and_element_type(IREE_SV("2x8xf32=1"), 2, &rank, dims,
                                           &type));
  EXPECT(rank == 2 && type == TYPE(FLOAT_32));
  iree_string_builder_t builder;
  iree_string_builder_initialize(iree_allocator_system(), &builder);
  OK(iree_hal_append_shape_and_element_type_string(2, dims, type, &builder));
  OK(iree_string_builder_append_cstring(&builder, " "));
  OK(iree_hal_append_shape_and_element_type_string(0, NULL, type, &builder));
  OK(iree_string_builder_append_cstring(&builder, " "));
  OK(iree_hal_append_shape_string(2, dims, &builder));
  OK(iree_hal_append_element_type_string(TYPE(UINT_8), &builder));
  EXPECT_TEXT(iree_string_builder_view(&builder), "2x8xf32 f32 2x8ui8");
  iree_string_builder_deinitialize(&builder);
}

TEST(elements_go_both_ways) {
  static const struct {
    iree_hal_element_type_t type;
    const char* text;
    uint64_t bits;
  } cases[] = {{TYPE(SINT_8), "-128", 0x80},
               {TYPE(UINT_8), "255", 0xFF},
               {TYPE(INT_16), "-2", 0xFFFE},
               {TYPE(UINT_32), "4294967295", 0xFFFFFFFF},
               {TYPE(SINT_64), "-1", UINT64_MAX},
               {TYPE(UINT_64), "18446744073709551615", UINT64_MAX},
               {TYPE(FLOAT_16), "-1.5", 0xBE00},
               {TYPE(BFLOAT_16), "2", 0x4000},
               {TYPE(FLOAT_32), "0.1", 0x3DCCCCCD},
               {TYPE(FLOAT_64), "0.1", 0x3FB999999999999A},
               {TYPE(OPAQUE_16), "12AB", 0xAB12}};
  for (size_t i = 0; i < IREE_ARRAYSIZE(cases); ++i) {
    uint64_t bits = 0;
    iree_byte_span_t span = iree_make_byte_span(
        &bits, iree_hal_element_dense_byte_count(cases[i].type));
    OK(iree_hal_parse_element(IREE_SV(cases[i].text), cases[i].type, span));
    EXPECT_EQ(bits, cases[i].bits);
    char text[32];
    size_t length = 0;
    OK(iree_hal_format_element(iree_const_cast_byte_span(span), cases[i].type,
                               sizeof(text), text, &length));
    EXPECT_TEXT(iree_make_string_view(text, length), cases[i].text);
  }
}

TEST(an_element_needs_room_for_its_type) {
  uint16_t bytes = 0;
  char text[16];
  size_t length = 0;
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
          iree_hal_parse_element(IREE_SV("1"), TYPE(INT_32),
                                 iree_make_byte_span(&bytes, 2)));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_hal_format_element(iree_make_const_byte_span(&bytes, 2),
                                  TYPE(INT_32), sizeof(text), text, &length));
}

TEST(lists_of_elements_go_both_ways) {
  int16_t values[4];
  iree_byte_span_t span = iree_make_byte_span(values, sizeof(values));
  OK(iree_hal_parse_buffer_elements(IREE_SV("[1, -2]\r\n[30\t4]"), TYPE(INT_16),
                                    span));
  EXPECT(values[1] == -2 && values[3] == 4);
  char text[32];
  size_t length = 0;
  iree_const_byte_span_t data = iree_const_cast_byte_span(span);
  OK(iree_hal_format_buffer_elements(data, 2, (iree_hal_dim_t[]){2, 2},
                                     TYPE(INT_16), 99, sizeof(text), text,
                                     &length));
  EXPECT_TEXT(iree_make_string_view(text, length), "[1 -2][30 4]");
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_hal_format_buffer_elements(data, 1, (iree_hal_dim_t[]){4},
                                          TYPE(INT_16), 99, 4, text, &length));
  EXPECT_EQ(length, strlen("1 -2 30 4"));
}
