// Searching, slicing and parsing string views.

#include "../support/check.h"

#define SV IREE_SV

TEST(views_compare_by_their_bytes) {
  EXPECT(iree_string_view_equal(iree_make_string_view("abc", 2), SV("ab")));
  EXPECT(!iree_string_view_equal(SV("ab"), SV("abc")));
  EXPECT(iree_string_view_equal(iree_string_view_empty(), SV("")));
  EXPECT(iree_string_view_is_empty(SV(NULL)));
  EXPECT(iree_string_view_equal_case(SV("WebGPU"), SV("webgpu")));
  EXPECT(!iree_string_view_equal_case(SV("WebGPU"), SV("webgpv")));
  EXPECT(iree_string_view_compare(SV("ab"), SV("b")) < 0);
  EXPECT(iree_string_view_compare(SV("abc"), SV("ab")) > 0);
  EXPECT_EQ(iree_string_view_compare(SV("ab"), SV("ab")), 0);
}

TEST(searches_start_at_the_given_position) {
  iree_string_view_t text = SV("a.b,c.d");
  EXPECT_EQ(iree_string_view_find_char(text, '.', 2), 5);
  EXPECT_EQ(iree_string_view_find_char(text, '.', 99), IREE_STRING_VIEW_NPOS);
  EXPECT_EQ(iree_string_view_find_first_of(text, SV(".,"), 2), 3);
  EXPECT_EQ(iree_string_view_find_first_of(text, SV("x"), 0),
            IREE_STRING_VIEW_NPOS);
  EXPECT_EQ(iree_string_view_find_last_of(text, SV(".,"), 4), 3);
  EXPECT_EQ(iree_string_view_find_last_of(text, SV("."), IREE_STRING_VIEW_NPOS),
            5);
}

TEST(prefixes_and_suffixes_go_only_when_they_match) {
  iree_string_view_t text = SV("libx.so");
  EXPECT(iree_string_view_starts_with(text, SV("lib")));
  EXPECT(!iree_string_view_starts_with(text, SV("")));
  EXPECT(iree_string_view_ends_with(text, SV(".so")));
  EXPECT(!iree_string_view_ends_with(text, SV("/libx.so")));
  EXPECT_TEXT(iree_string_view_strip_prefix(text, SV("lib")), "x.so");
  EXPECT_TEXT(iree_string_view_strip_suffix(text, SV(".so")), "libx");
  EXPECT_TEXT(iree_string_view_strip_suffix(text, SV(".a")), "libx.so");
  EXPECT(!iree_string_view_consume_prefix(&text, SV("x")));
  EXPECT(iree_string_view_consume_prefix(&text, SV("lib")));
  EXPECT(iree_string_view_consume_suffix(&text, SV(".so")));
  EXPECT_TEXT(text, "x");
}

TEST(slices_stop_at_the_ends) {
  EXPECT_TEXT(iree_string_view_remove_prefix(SV("abc"), 1), "bc");
  EXPECT_TEXT(iree_string_view_remove_prefix(SV("abc"), 9), "");
  EXPECT_TEXT(iree_string_view_remove_suffix(SV("abc"), 1), "ab");
  EXPECT_TEXT(iree_string_view_remove_suffix(SV("abc"), 9), "");
  EXPECT_TEXT(iree_string_view_substr(SV("abcd"), 1, 2), "bc");
  EXPECT_TEXT(iree_string_view_substr(SV("abcd"), 2, SIZE_MAX), "cd");
  EXPECT_TEXT(iree_string_view_substr(SV("abcd"), 9, 1), "");
  EXPECT_TEXT(iree_string_view_trim(SV(" \t a b\r\n")), "a b");
  EXPECT_TEXT(iree_string_view_trim(SV("  ")), "");
}

TEST(split_cuts_at_the_first_separator) {
  iree_string_view_t left, right;
  EXPECT_EQ(iree_string_view_split(SV("a=b=c"), '=', &left, &right), 1);
  EXPECT_TEXT(left, "a");
  EXPECT_TEXT(right, "b=c");
  EXPECT_EQ(iree_string_view_split(SV("abc"), '=', &left, &right), -1);
  EXPECT_TEXT(left, "abc");
  EXPECT_TEXT(right, "");
  EXPECT_EQ(iree_string_view_split(SV("ab="), '=', NULL, NULL), 2);
}

TEST(patterns_have_star_and_question_mark) {
  EXPECT(iree_string_view_match_pattern(SV("webgpu"), SV("web*")));
  EXPECT(iree_string_view_match_pattern(SV("webgpu"), SV("*g?u")));
  EXPECT(iree_string_view_match_pattern(SV(""), SV("*")));
  EXPECT(!iree_string_view_match_pattern(SV("webgpu"), SV("web")));
  EXPECT(!iree_string_view_match_pattern(SV("webgpu"), SV("*x*")));
}

TEST(views_are_copied_into_buffers) {
  char buffer[8];
  iree_string_view_to_cstring(SV("0123456789"), buffer, 5);
  EXPECT_TEXT(SV(buffer), "0123");
  iree_string_view_t copy;
  EXPECT_EQ(iree_string_view_append_to_buffer(SV("a-b-c"), &copy, buffer), 5);
  EXPECT(copy.data == buffer);
  iree_string_view_replace_char(copy, '-', '_');
  EXPECT_TEXT(copy, "a_b_c");
}

TEST(integers_parse_to_their_limits) {
  int32_t i32;
  uint32_t u32;
  int64_t i64;
  uint64_t u64;
  EXPECT(iree_string_view_atoi_int32(SV("-2147483648"), &i32));
  EXPECT_EQ(i32, INT32_MIN);
  EXPECT(iree_string_view_atoi_int32(iree_make_string_view("123", 2), &i32));
  EXPECT_EQ(i32, 12);
  EXPECT(iree_string_view_atoi_uint32(SV("0xFFFFFFFF"), &u32));
  EXPECT_EQ(u32, UINT32_MAX);
  EXPECT(iree_string_view_atoi_int64(SV("-9223372036854775807"), &i64));
  EXPECT_EQ(i64, -INT64_MAX);
  EXPECT(iree_string_view_atoi_uint64(SV("18446744073709551615"), &u64));
  EXPECT_EQ(u64, UINT64_MAX);
  EXPECT(iree_string_view_atoi_uint64_base(SV("101"), 2, &u64));
  EXPECT_EQ(u64, 5);
  EXPECT(!iree_string_view_atoi_int32(SV("x"), &i32));
  EXPECT(!iree_string_view_atoi_uint64(SV(""), &u64));
}

TEST(floats_parse) {
  float f32;
  double f64;
  EXPECT(iree_string_view_atof(SV("-1.5e2"), &f32) && f32 == -150.0f);
  EXPECT(iree_string_view_atod(SV("0.1"), &f64) && f64 == 0.1);
  EXPECT(iree_string_view_atof(SV("nan"), &f32) && f32 != f32);
  EXPECT(!iree_string_view_atof(SV("x"), &f32));
  EXPECT(!iree_string_view_atod(SV(""), &f64));
}

TEST(hex_bytes_must_fill_the_buffer_exactly) {
  uint8_t bytes[3];
  EXPECT(iree_string_view_parse_hex_bytes(SV("0a-Ff 10"), 3, bytes));
  EXPECT(memcmp(bytes, "\x0a\xff\x10", 3) == 0);
  EXPECT(!iree_string_view_parse_hex_bytes(SV("0aff"), 3, bytes));
  EXPECT(!iree_string_view_parse_hex_bytes(SV("0aff1011"), 3, bytes));
  EXPECT(!iree_string_view_parse_hex_bytes(SV("0affzz"), 3, bytes));
}

TEST(sizes_take_decimal_and_binary_units) {
  static const struct {
    const char* text;
    iree_device_size_t size;
  } cases[] = {{"17", 17},          {"17b", 17},         {"2kb", 2000},
               {"2kib", 2048},      {"3mb", 3000000},    {"3mib", 3 << 20},
               {"1gb", 1000000000}, {"8gib", 8ull << 30}};
  iree_device_size_t size;
  for (size_t i = 0; i < IREE_ARRAYSIZE(cases); ++i) {
    OK(iree_string_view_parse_device_size(SV(cases[i].text), &size));
    EXPECT_EQ(size, cases[i].size);
  }
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
          iree_string_view_parse_device_size(SV("many"), &size));
}

TEST(appending_an_empty_view_points_at_the_buffer) {
  char storage[4];
  iree_string_view_t view;
  EXPECT_EQ(iree_string_view_append_to_buffer(iree_string_view_empty(), &view, storage), 0);
  EXPECT(view.data == storage && view.size == 0);
}
