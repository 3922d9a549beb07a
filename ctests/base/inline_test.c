// Arithmetic, spans, atomics and other code that lives in the headers.

#include "../support/check.h"

TEST(alignment_rounds_up_to_a_multiple) {
  for (size_t alignment = 1; alignment <= 64; alignment *= 2) {
    for (size_t value = 0; value < 200; ++value) {
      size_t rounded = value;
      while (rounded % alignment) ++rounded;
      EXPECT_EQ(iree_host_align(value, alignment), rounded);
      EXPECT_EQ(iree_device_align(value, alignment), rounded);
      EXPECT_EQ(iree_align_uint64(value, alignment), rounded);
      EXPECT_EQ(iree_host_size_has_alignment(value, alignment),
                value == rounded);
      EXPECT_EQ(iree_device_size_has_alignment(value, alignment),
                value == rounded);
    }
  }
  EXPECT_EQ(iree_sizeof_struct(iree_wait_source_t), 32);
}

TEST(powers_of_two_are_recognised) {
  EXPECT(iree_is_power_of_two_uint64(1ull << 63));
  EXPECT(iree_host_size_is_power_of_two(1) &&
         !iree_host_size_is_power_of_two(0));
  EXPECT(iree_device_size_is_power_of_two(64));
  EXPECT(!iree_device_size_is_power_of_two(96));
}

TEST(division_rounds_as_named_without_overflow) {
  EXPECT_EQ(iree_host_size_ceil_div(0, 4), 0);
  EXPECT_EQ(iree_host_size_ceil_div(9, 4), 3);
  EXPECT_EQ(iree_device_size_ceil_div(8, 4), 2);
  EXPECT_EQ(iree_device_size_ceil_div(SIZE_MAX, 2), 1ull << 63);
  EXPECT_EQ(iree_host_size_floor_div(11, 4), 2);
  EXPECT_EQ(iree_device_size_floor_div(12, 4), 3);
  EXPECT_EQ(iree_device_size_gcd(12, 18), 6);
  EXPECT_EQ(iree_device_size_lcm(12, 18), 36);
  EXPECT_EQ(iree_device_size_lcm(0, 4), 0);
}

TEST(page_ranges_cover_their_bytes) {
  void* start = NULL;
  iree_host_size_t length = 0;
  iree_page_align_range((void*)0x1000, (iree_byte_range_t){0x1FFF, 2}, 0x1000,
                        &start, &length);
  EXPECT(start == (void*)0x2000);
  EXPECT_EQ(length, 0x2000);
  iree_page_range_t range = iree_page_range_union((iree_page_range_t){64, 16},
                                                  (iree_page_range_t){16, 32});
  EXPECT(range.offset == 16 && range.length == 64);
  range = iree_align_byte_range_to_pages((iree_byte_range_t){1, 17}, 16);
  EXPECT(range.offset == 16 && range.length == 32);
}

TEST(spans_without_data_or_length_are_empty) {
  uint8_t bytes[3] = {0};
  iree_byte_span_t span = iree_cast_const_byte_span(
      iree_const_cast_byte_span(iree_make_byte_span(bytes, 3)));
  EXPECT(span.data == bytes && span.data_length == 3);
  EXPECT(!iree_byte_span_is_empty(span));
  EXPECT(iree_byte_span_is_empty(iree_byte_span_empty()));
  EXPECT(iree_byte_span_is_empty(iree_make_byte_span(NULL, 3)));
  EXPECT(iree_const_byte_span_is_empty(iree_const_byte_span_empty()));
  EXPECT(iree_const_byte_span_is_empty(iree_make_const_byte_span(bytes, 0)));
}

TEST(unaligned_access_is_little_endian) {
  uint8_t bytes[9] = {0};
  iree_unaligned_store((uint64_t*)(bytes + 1), 0x0807060504030201);
  for (int i = 0; i < 9; ++i) EXPECT_EQ(bytes[i], i);
  EXPECT_EQ(iree_unaligned_load_le((uint16_t*)(bytes + 3)), 0x0403);
  iree_unaligned_store_le_f32((float*)(bytes + 1), 1.0f);
  EXPECT_EQ(iree_unaligned_load_le_u32((uint32_t*)(bytes + 1)), 0x3F800000);
}

TEST(atomics_return_the_earlier_value) {
  const iree_memory_order_t order = iree_memory_order_seq_cst;
  iree_atomic_int64_t value = IREE_ATOMIC_VAR_INIT(0);
  iree_atomic_store_int64(&value, 6, order);
  EXPECT_EQ(iree_atomic_fetch_add_int64(&value, 4, order), 6);
  EXPECT_EQ(iree_atomic_fetch_xor_int64(&value, 3, order), 10);
  EXPECT_EQ(iree_atomic_exchange_int64(&value, 1, order), 9);
  int64_t expected = 2;
  EXPECT(!iree_atomic_compare_exchange_strong_int64(&value, &expected, 5, order,
                                                    order));
  EXPECT(iree_atomic_compare_exchange_strong_int64(&value, &expected, 5, order,
                                                   order));
  EXPECT_EQ(iree_atomic_load_int64(&value, order), 5);
}

TEST(tracing_evaluates_nothing) {
  int evaluated = 0;
  IREE_TRACE_ZONE_BEGIN(zone);
  IREE_TRACE_ZONE_APPEND_VALUE_I64(zone, ++evaluated);
  IREE_TRACE(++evaluated);
  IREE_TRACE_ZONE_END(zone);
  EXPECT_EQ(evaluated, 0);
  EXPECT(iree_tracing_obscure_ptr(&evaluated) == &evaluated);
}
