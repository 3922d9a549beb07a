// Buffers: ranges, subspans, mapping and the names of their flags.

#include "mock/buffer.h"

#define READ IREE_HAL_MEMORY_ACCESS_READ
#define WRITE IREE_HAL_MEMORY_ACCESS_WRITE
#define SCOPED IREE_HAL_MAPPING_MODE_SCOPED
#define WHOLE IREE_WHOLE_BUFFER

static iree_hal_buffer_t* buffer_of(const char* text) {
  iree_hal_buffer_params_t params = {.type = HOST_MEMORY, .usage = ANY_USAGE};
  iree_hal_buffer_t* buffer = NULL;
  OK(iree_hal_allocator_allocate_buffer(shared_heap(), params, strlen(text),
                                        &buffer));
  OK(iree_hal_buffer_map_write(buffer, 0, text, strlen(text)));
  return buffer;
}

TEST(ranges_must_lie_inside_the_buffer) {
  size_t offset = 0, length = 0;
  OK(iree_hal_buffer_calculate_range(100, 16, 4, WHOLE, &offset, &length));
  EXPECT(offset == 104 && length == 12);
  OK(iree_hal_buffer_calculate_range(100, 16, 16, 0, &offset, &length));
  EXPECT(offset == 116 && length == 0);
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_hal_buffer_calculate_range(100, 16, 4, 13, &offset, &length));
  iree_hal_buffer_t* buffer = buffer_of("abcdefgh");
  OK(iree_hal_buffer_validate_range(buffer, 4, 4));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_hal_buffer_validate_range(buffer, 4, 5));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_hal_buffer_validate_range(buffer, 9, 0));
  iree_hal_buffer_release(buffer);
}

TEST(missing_flags_are_named) {
  const iree_status_code_t code = IREE_STATUS_PERMISSION_DENIED;
  OK(iree_hal_buffer_validate_access(READ | WRITE, READ));
  OK(iree_hal_buffer_validate_access(READ, IREE_HAL_MEMORY_ACCESS_ANY));
  REFUSED(code, "WRITE", iree_hal_buffer_validate_access(READ, WRITE));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
          iree_hal_buffer_validate_access(READ, 0));
  OK(iree_hal_buffer_validate_memory_type(DEVICE_MEMORY,
                                          IREE_HAL_MEMORY_TYPE_DEVICE_VISIBLE));
  REFUSED(code, "HOST_VISIBLE",
          iree_hal_buffer_validate_memory_type(
              DEVICE_MEMORY, IREE_HAL_MEMORY_TYPE_HOST_VISIBLE));
  OK(iree_hal_buffer_validate_usage(ANY_USAGE, IREE_HAL_BUFFER_USAGE_TRANSFER));
  REFUSED(code, "MAPPING",
          iree_hal_buffer_validate_usage(IREE_HAL_BUFFER_USAGE_DEFAULT,
                                         IREE_HAL_BUFFER_USAGE_MAPPING));
}

TEST(flags_print_and_parse_by_name) {
  iree_bitfield_string_temp_t temp;
  uint32_t bits = 0;
  iree_hal_memory_access_t access = 0;
  EXPECT_TEXT(iree_hal_memory_type_format(HOST_MEMORY, &temp),
              "HOST_LOCAL|DEVICE_VISIBLE");
  OK(iree_hal_memory_type_parse(IREE_SV("host_local|DEVICE_VISIBLE"), &bits));
  EXPECT_EQ(bits, HOST_MEMORY);
  EXPECT_TEXT(iree_hal_memory_access_format(READ | WRITE, &temp), "READ|WRITE");
  OK(iree_hal_memory_access_parse(IREE_SV("DISCARD_WRITE"), &access));
  EXPECT_EQ(access, IREE_HAL_MEMORY_ACCESS_DISCARD_WRITE);
  EXPECT_TEXT(
      iree_hal_buffer_usage_format(IREE_HAL_BUFFER_USAGE_DEFAULT, &temp),
      "TRANSFER|DISPATCH_STORAGE");
  OK(iree_hal_buffer_usage_parse(IREE_SV("TRANSFER|DISPATCH|MAPPING"), &bits));
  EXPECT_EQ(bits, ANY_USAGE);
  OK(iree_hal_buffer_compatibility_parse(IREE_SV("IMPORTABLE|QUEUE_DISPATCH"),
                                         &bits));
  EXPECT_EQ(bits, 2050);
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "FAST",
          iree_hal_memory_type_parse(IREE_SV("FAST"), &bits));
}

TEST(subspans_nest_and_keep_their_allocation_alive) {
  iree_hal_buffer_t* x = mock_buffer("x", 32, HOST_MEMORY, ANY_USAGE);
  iree_hal_buffer_t *outer = NULL, *inner = NULL, *same = NULL;
  OK(iree_hal_buffer_subspan(x, 0, WHOLE, &same));
  EXPECT(same == x);
  OK(iree_hal_buffer_subspan(x, 8, 16, &outer));
  STOPPED(IREE_STATUS_OUT_OF_RANGE,
          iree_hal_buffer_subspan(outer, 4, 13, &inner));
  OK(iree_hal_buffer_subspan(outer, 4, WHOLE, &inner));
  iree_hal_buffer_release(same);
  iree_hal_buffer_release(outer);
  iree_hal_buffer_release(x);
  EXPECT(iree_hal_buffer_allocated_buffer(inner) == x);
  EXPECT_EQ(iree_hal_buffer_allocation_size(inner), 32);
  EXPECT_EQ(iree_hal_buffer_byte_offset(inner), 12);
  EXPECT_EQ(iree_hal_buffer_byte_length(inner), 12);
  EXPECT_EQ(iree_hal_buffer_memory_type(inner), HOST_MEMORY);
  EXPECT_EQ(iree_hal_buffer_allowed_usage(inner), ANY_USAGE);
  EXPECT_EQ(iree_hal_buffer_allowed_access(inner), IREE_HAL_MEMORY_ACCESS_ALL);
  OK(iree_hal_buffer_map_write(inner, 1, "ab", 2));
  CALLED("x.map 1 6 13+2; x.unmap 13+2");
  iree_hal_buffer_release(inner);
  CALLED("x.destroy");
}

TEST(a_subspan_can_live_in_the_hosts_memory) {
  iree_hal_buffer_t* whole = buffer_of("abcdefgh");
  iree_hal_buffer_t on_stack, *on_heap = NULL;
  iree_hal_subspan_buffer_initialize(whole, 1, 3, NULL, iree_allocator_null(),
                                     &on_stack);
  OK(iree_hal_subspan_buffer_create(whole, 5, 3, NULL, iree_allocator_system(),
                                    &on_heap));
  OK(iree_hal_buffer_map_copy(&on_stack, 0, on_heap, 0, WHOLE));
  EXPECT_BYTES(whole, "abcdebcd");
  iree_hal_subspan_buffer_deinitialize(&on_stack);
  iree_hal_buffer_release(on_heap);
  EXPECT_EQ(iree_atomic_ref_count_load(&whole->resource.ref_count), 1);
  iree_hal_buffer_release(whole);
}

TEST(overlap_is_judged_within_an_allocation) {
  iree_hal_buffer_t *a = buffer_of("abcdefgh"), *b = buffer_of("abcdefgh");
  iree_hal_buffer_t* tail = NULL;
  OK(iree_hal_buffer_subspan(a, 4, 4, &tail));
  EXPECT_EQ(iree_hal_buffer_test_overlap(a, 0, 8, b, 0, 8),
            IREE_HAL_BUFFER_OVERLAP_DISJOINT);
  EXPECT_EQ(iree_hal_buffer_test_overlap(a, 0, 4, tail, 0, 4),
            IREE_HAL_BUFFER_OVERLAP_DISJOINT);
  EXPECT_EQ(iree_hal_buffer_test_overlap(a, 0, 5, tail, 0, 4),
            IREE_HAL_BUFFER_OVERLAP_PARTIAL);
  EXPECT_EQ(iree_hal_buffer_test_overlap(a, 4, WHOLE, tail, 0, WHOLE),
            IREE_HAL_BUFFER_OVERLAP_COMPLETE);
  iree_hal_buffer_release(tail);
  iree_hal_buffer_release(a);
  iree_hal_buffer_release(b);
}

TEST(fills_and_copies_touch_only_their_range) {
  iree_hal_buffer_t* buffer = buffer_of("................");
  OK(iree_hal_buffer_map_fill(buffer, 1, 2, "a", 1));
  OK(iree_hal_buffer_map_fill(buffer, 4, 4, "bc", 2));
  OK(iree_hal_buffer_map_fill(buffer, 12, WHOLE, "defg", 4));
  OK(iree_hal_buffer_map_copy(buffer, 13, buffer, 9, 2));
  const iree_status_code_t invalid = IREE_STATUS_INVALID_ARGUMENT;
  REFUSED(invalid, "", iree_hal_buffer_map_fill(buffer, 0, 6, "###", 3));
  REFUSED(invalid, "", iree_hal_buffer_map_fill(buffer, 1, 4, "##", 2));
  REFUSED(invalid, "", iree_hal_buffer_map_copy(buffer, 0, buffer, 3, 4));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_hal_buffer_map_write(buffer, 15, "##", 2));
  EXPECT_BYTES(buffer, ".aa.bcbc.ef.defg");
  OK(iree_hal_buffer_map_zero(buffer, 5, 2));
  char bytes[4];
  OK(iree_hal_buffer_map_read(buffer, 4, bytes, 4));
  EXPECT(memcmp(bytes, "b\0\0c", 4) == 0);
  iree_hal_buffer_release(buffer);
}

TEST(a_scoped_mapping_holds_its_buffer_and_offsets_its_ranges) {
  iree_hal_buffer_t* x = mock_buffer("x", 32, HOST_MEMORY, ANY_USAGE);
  iree_hal_buffer_mapping_t mapping;
  FORWARDS("x.map 1 1 0+32",
           iree_hal_buffer_map_range(x, SCOPED, READ, 0, WHOLE, &mapping));
  OK(iree_hal_buffer_map_range(x, SCOPED, READ | WRITE, 8, 16, &mapping));
  iree_hal_buffer_release(x);
  CALLED("x.map 1 3 8+16");
  FORWARDS("x.flush 10+4", iree_hal_buffer_mapping_flush_range(&mapping, 2, 4));
  FORWARDS("x.invalidate 12+12",
           iree_hal_buffer_mapping_invalidate_range(&mapping, 4, WHOLE));
  STOPPED(IREE_STATUS_OUT_OF_RANGE,
          iree_hal_buffer_mapping_flush_range(&mapping, 2, 15));
  iree_byte_span_t span;
  OK(iree_hal_buffer_mapping_subspan(&mapping, READ, 3, 5, &span));
  EXPECT(span.data == bytes_of(x) + 11 && span.data_length == 5);
  OK(iree_hal_buffer_unmap_range(&mapping));
  CALLED("x.unmap 8+16; x.destroy");
  OK(iree_hal_buffer_unmap_range(&mapping));
  CALLED("");
}

TEST(a_mapping_allows_only_the_access_it_was_made_with) {
  const iree_status_code_t code = IREE_STATUS_PERMISSION_DENIED;
  iree_hal_buffer_t* x = mock_buffer("x", 8, HOST_MEMORY, ANY_USAGE);
  iree_hal_buffer_mapping_t mapping;
  iree_byte_span_t span;
  STOPPED(code, iree_hal_buffer_map_range(x, IREE_HAL_MAPPING_MODE_PERSISTENT,
                                          READ, 0, 8, &mapping));
  OK(iree_hal_buffer_map_range(x, SCOPED, READ, 0, 8, &mapping));
  STOPPED(code, iree_hal_buffer_mapping_flush_range(&mapping, 0, 8));
  STOPPED(code, iree_hal_buffer_mapping_subspan(&mapping, WRITE, 0, 8, &span));
  OK(iree_hal_buffer_unmap_range(&mapping));
  iree_hal_buffer_release(x);
}

TEST(writes_to_memory_that_is_not_coherent_are_flushed) {
  iree_hal_buffer_t* x =
      mock_buffer("x", 8, IREE_HAL_MEMORY_TYPE_HOST_VISIBLE, ANY_USAGE);
  mock_forget();
  OK(iree_hal_buffer_map_write(x, 2, "abc", 3));
  CALLED("x.map 1 6 2+3; x.flush 2+3; x.unmap 2+3");
  iree_hal_buffer_release(x);
}
