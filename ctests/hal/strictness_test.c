// Where Halyard differs from IREE on purpose. IREE crashes on these inputs,
// accepts them or gives a wrong result. Every other test in this folder and in
// base/ describes behaviour that the two share.

#include "../support/counting_allocator.h"
#include "mock/device.h"

#define INVALID IREE_STATUS_INVALID_ARGUMENT
#define OUT_OF_RANGE IREE_STATUS_OUT_OF_RANGE
#define DENSE IREE_HAL_ENCODING_TYPE_DENSE_ROW_MAJOR
#define FOREVER iree_infinite_timeout()
#define SYSTEM iree_allocator_system()
#define TYPE(name) IREE_HAL_ELEMENT_TYPE_##name

static const iree_hal_buffer_params_t params = {.type = HOST_MEMORY,
                                                .usage = ANY_USAGE};

static iree_hal_buffer_t* heap_buffer(size_t size) {
  iree_hal_buffer_t* buffer = NULL;
  OK(iree_hal_allocator_allocate_buffer(shared_heap(), params, size, &buffer));
  return buffer;
}

TEST(null_handles_are_refused) {
  void* out = NULL;
  uint64_t value = 0;
  char bytes[4] = {0};
  REFUSED(INVALID, "device", iree_hal_device_trim(NULL));
  REFUSED(INVALID, "device", iree_hal_semaphore_create(NULL, 0, (void*)&out));
  REFUSED(INVALID, "device",
          iree_hal_device_queue_barrier(NULL, 1, NO_SEMAPHORES, NO_SEMAPHORES));
  REFUSED(INVALID, "allocator",
          iree_hal_allocator_allocate_buffer(NULL, params, 4, (void*)&out));
  REFUSED(INVALID, "buffer", iree_hal_buffer_map_read(NULL, 0, bytes, 4));
  REFUSED(INVALID, "buffer", iree_hal_buffer_subspan(NULL, 0, 4, (void*)&out));
  REFUSED(INVALID, "command_buffer", iree_hal_command_buffer_begin(NULL));
  REFUSED(INVALID, "semaphore", iree_hal_semaphore_query(NULL, &value));
  REFUSED(INVALID, "semaphore",
          iree_hal_fence_create_at(NULL, 1, SYSTEM, (void*)&out));
  REFUSED(INVALID, "driver",
          iree_hal_driver_create_default_device(NULL, SYSTEM, (void*)&out));
  REFUSED(INVALID, "registry",
          iree_hal_create_device(NULL, IREE_SV("x"), SYSTEM, (void*)&out));
  REFUSED(INVALID, "stream", iree_io_stream_write_char(NULL, 'a'));
  REFUSED(INVALID, "builder", iree_string_builder_append_cstring(NULL, "a"));
  EXPECT(out == NULL);
}

TEST(accessors_of_null_give_zero) {
  EXPECT_EQ(iree_hal_buffer_byte_length(NULL), 0);
  EXPECT_EQ(iree_hal_buffer_view_shape_rank(NULL), 0);
  EXPECT(iree_hal_device_allocator(NULL) == NULL);
  EXPECT_TEXT(iree_hal_device_id(NULL), "");
  EXPECT_EQ(iree_io_stream_length(NULL), 0);
}

TEST(null_results_and_arrays_are_refused_before_any_vtable) {
  iree_hal_device_t* device = mock_device("d");
  iree_hal_buffer_t* x = mock_buffer("x", 8, HOST_MEMORY, ANY_USAGE);
  iree_hal_command_buffer_t* commands =
      recording(IREE_HAL_COMMAND_CATEGORY_ANY, 0);
  iree_hal_command_buffer_t* no_commands = NULL;
  iree_hal_semaphore_t* no_semaphore = NULL;
  iree_hal_buffer_view_t* view = NULL;
  STOPPED(INVALID, iree_allocator_malloc(SYSTEM, 8, NULL));
  STOPPED(INVALID, iree_hal_semaphore_create(device, 0, NULL));
  STOPPED(INVALID, iree_hal_buffer_map_write(x, 0, NULL, 4));
  STOPPED(INVALID, iree_hal_buffer_view_create(x, 2, NULL, TYPE(INT_8), DENSE,
                                               SYSTEM, &view));
  STOPPED(INVALID,
          iree_hal_command_buffer_fill_buffer(commands, REF(x, 0, 4), NULL, 4));
  STOPPED(INVALID,
          iree_hal_command_buffer_dispatch(commands, NULL, 0, 1, 1, 1));
  STOPPED(INVALID,
          iree_hal_semaphore_list_signal(SEMAPHORE_AT(no_semaphore, 1)));
  STOPPED(INVALID,
          iree_hal_device_queue_execute(device, 1, NO_SEMAPHORES, NO_SEMAPHORES,
                                        1, &no_commands, NULL));
  iree_hal_command_buffer_release(commands);
  iree_hal_buffer_release(x);
  iree_hal_device_release(device);
}

TEST(a_handle_of_another_kind_is_named) {
  void* buffer = heap_buffer(8);
  void* fence = NULL;
  void* view = NULL;
  OK(iree_hal_fence_create(1, SYSTEM, (void*)&fence));
  OK(iree_hal_buffer_view_create(buffer, 0, NULL, TYPE(INT_64), DENSE, SYSTEM,
                                 (void*)&view));
  REFUSED(INVALID, "is a buffer, not a semaphore",
          iree_hal_semaphore_signal(buffer, 1));
  REFUSED(INVALID, "is a buffer, not a fence",
          iree_hal_fence_wait(buffer, FOREVER));
  REFUSED(INVALID, "is a fence, not a semaphore",
          iree_hal_semaphore_wait(fence, 1, FOREVER));
  REFUSED(INVALID, "is a buffer view, not a buffer",
          iree_hal_buffer_map_zero(view, 0, 4));
  REFUSED(INVALID, "is an allocator, not a device",
          iree_hal_device_trim((void*)shared_heap()));
  iree_hal_buffer_view_release(view);
  iree_hal_fence_release(fence);
  iree_hal_buffer_release(buffer);
}

TEST(ranges_that_wrap_around_are_out_of_range) {
  iree_hal_buffer_t* buffer = heap_buffer(16);
  iree_hal_buffer_t* part = NULL;
  iree_hal_buffer_mapping_t mapping;
  size_t offset = 0, length = 0;
  const size_t huge = SIZE_MAX - 3;
  REFUSED(OUT_OF_RANGE, "16", iree_hal_buffer_validate_range(buffer, 8, huge));
  REFUSED(OUT_OF_RANGE, "16",
          iree_hal_buffer_calculate_range(0, 16, 8, huge, &offset, &length));
  REFUSED(OUT_OF_RANGE, "16", iree_hal_buffer_subspan(buffer, 8, huge, &part));
  REFUSED(OUT_OF_RANGE, "16", iree_hal_buffer_map_zero(buffer, huge, 8));
  REFUSED(OUT_OF_RANGE, "16",
          iree_hal_buffer_map_range(buffer, IREE_HAL_MAPPING_MODE_SCOPED,
                                    IREE_HAL_MEMORY_ACCESS_READ, 8, huge,
                                    &mapping));
  REFUSED(OUT_OF_RANGE, "16",
          iree_hal_subspan_buffer_create(buffer, 8, 9, NULL, SYSTEM, &part));
  iree_hal_buffer_release(buffer);
}

TEST(commands_and_binding_tables_stay_inside_their_buffers) {
  iree_hal_buffer_t* x = mock_buffer("x", 16, DEVICE_MEMORY, ANY_USAGE);
  iree_hal_command_buffer_t* commands =
      recording(IREE_HAL_COMMAND_CATEGORY_ANY, 1);
  STOPPED(OUT_OF_RANGE,
          iree_hal_command_buffer_fill_buffer(commands, REF(x, 8, 9), "p", 1));
  STOPPED(OUT_OF_RANGE, iree_hal_command_buffer_fill_buffer(
                            commands, SLOT(1 << 24, 0, 4), "p", 1));
  OK(iree_hal_command_buffer_fill_buffer(commands, SLOT(0, 0, 8), "pqrs", 4));
  OK(iree_hal_command_buffer_end(commands));
  iree_hal_buffer_binding_t binding = {x, 12, 8};
  iree_hal_buffer_binding_table_t table = {1, &binding};
  STOPPED(OUT_OF_RANGE,
          iree_hal_command_buffer_validate_binding_table(commands, &table));
  binding.offset = 2;
  STOPPED(INVALID,
          iree_hal_command_buffer_validate_binding_table(commands, &table));
  iree_hal_command_buffer_release(commands);
  iree_hal_buffer_release(x);
}

TEST(sizes_that_overflow_are_out_of_range) {
  const iree_hal_dim_t dims[] = {1ull << 32, 1ull << 32};
  size_t size = 0;
  iree_hal_buffer_view_t* view = NULL;
  iree_hal_device_t* device = mock_device("d");
  REFUSED(
      OUT_OF_RANGE, "4294967296x4294967296",
      iree_hal_buffer_compute_view_size(2, dims, TYPE(INT_8), DENSE, &size));
  REFUSED(OUT_OF_RANGE, "",
          iree_hal_buffer_view_parse(
              IREE_SV("2147483647x2147483647x2147483647xf32=1"), device,
              shared_heap(), &view));
  REFUSED(OUT_OF_RANGE, "",
          iree_string_view_parse_device_size(IREE_SV("17179869184gib"), &size));
  iree_hal_device_release(device);
}

TEST(a_timeout_too_long_to_count_is_infinite) {
  EXPECT(iree_timeout_is_infinite(iree_make_timeout_ms(INT64_MAX / 1000)));
  EXPECT_EQ(iree_relative_timeout_to_deadline_ns(INT64_MAX - 1),
            IREE_TIME_INFINITE_FUTURE);
}

TEST(elements_that_do_not_fit_or_have_trailing_text_are_refused) {
  static const struct {
    iree_hal_element_type_t type;
    const char* text;
  } cases[] = {
      {TYPE(SINT_8), "128"},        {TYPE(UINT_8), "256"},
      {TYPE(UINT_32), "-1"},        {TYPE(SINT_32), "2147483648"},
      {TYPE(INT_32), "4294967296"}, {TYPE(UINT_64), "18446744073709551616"},
      {TYPE(INT_32), "1.5"},        {TYPE(INT_32), "12abc"},
      {TYPE(FLOAT_32), "1.5x"},     {TYPE(FLOAT_64), "1e"}};
  for (size_t i = 0; i < IREE_ARRAYSIZE(cases); ++i) {
    uint64_t bits = 0;
    REFUSED(INVALID, cases[i].text,
            iree_hal_parse_element(IREE_SV(cases[i].text), cases[i].type,
                                   iree_make_byte_span(&bits, 8)));
  }
}

TEST(reals_too_large_for_their_type_are_refused) {
  uint64_t bits = 0;
  iree_byte_span_t span = iree_make_byte_span(&bits, 8);
  REFUSED(INVALID, "70000",
          iree_hal_parse_element(IREE_SV("70000"), TYPE(FLOAT_16), span));
  REFUSED(INVALID, "1e39",
          iree_hal_parse_element(IREE_SV("1e39"), TYPE(FLOAT_32), span));
  REFUSED(INVALID, "1e999",
          iree_hal_parse_element(IREE_SV("1e999"), TYPE(FLOAT_64), span));
}

TEST(atoi_is_false_when_the_value_does_not_fit) {
  int32_t i32;
  uint32_t u32;
  int64_t i64;
  uint64_t u64;
  EXPECT(!iree_string_view_atoi_int32(IREE_SV("4294967296"), &i32));
  EXPECT(!iree_string_view_atoi_int32(IREE_SV("-2147483649"), &i32));
  EXPECT(!iree_string_view_atoi_uint32(IREE_SV("4294967296"), &u32));
  EXPECT(!iree_string_view_atoi_int64(IREE_SV("9223372036854775808"), &i64));
  EXPECT(!iree_string_view_atoi_uint64(IREE_SV("18446744073709551616"), &u64));
}

TEST(a_transfer_honours_its_offset_into_host_memory) {
  iree_hal_device_t* device = mock_device("d");
  iree_hal_buffer_t* buffer = heap_buffer(3);
  char text[] = "abcdef";
  iree_hal_transfer_buffer_t host =
      iree_hal_make_host_transfer_buffer_span(text, 6);
  iree_hal_transfer_buffer_t target =
      iree_hal_make_device_transfer_buffer(buffer);
  OK(iree_hal_device_transfer_range(device, host, 2, target, 0, 3, 0, FOREVER));
  EXPECT_BYTES(buffer, "cde");
  STOPPED(OUT_OF_RANGE, iree_hal_device_transfer_range(device, host, 4, target,
                                                       0, 3, 0, FOREVER));
  iree_hal_buffer_release(buffer);
  iree_hal_device_release(device);
}

TEST(a_block_keeps_a_large_alignment_as_it_grows) {
  void* block = NULL;
  OK(iree_allocator_malloc_aligned(SYSTEM, 4, 4096, 0, &block));
  memcpy(block, "abc", 4);
  OK(iree_allocator_realloc_aligned(SYSTEM, 300000, 4096, 0, &block));
  EXPECT_EQ((uintptr_t)block % 4096, 0);
  EXPECT_TEXT(IREE_SV(block), "abc");
  iree_allocator_free_aligned(SYSTEM, block);
}

TEST(a_heap_frees_data_that_has_its_own_allocator) {
  counter_t data = {0}, host = {0};
  iree_hal_allocator_t* heap = NULL;
  iree_hal_buffer_t* buffer = NULL;
  OK(iree_hal_allocator_create_heap(IREE_SV("h"), counting(&data),
                                    counting(&host), &heap));
  OK(iree_hal_allocator_allocate_buffer(heap, params, 100, &buffer));
  EXPECT_EQ(data.live, 1);
  iree_hal_buffer_release(buffer);
  iree_hal_allocator_release(heap);
  EXPECT(data.live == 0 && host.live == 0);
}

static iree_status_t keep_code(void* out_code, iree_loop_t loop,
                               iree_status_t status) {
  (void)loop;
  *(iree_status_code_t*)out_code = iree_status_consume_code(status);
  return iree_ok_status();
}

TEST(wait_any_ends_when_a_later_source_is_ready) {
  iree_wait_source_t sources[] = {iree_wait_source_delay(INT64_MAX - 1),
                                  iree_wait_source_delay(1)};
  iree_status_t outcome = iree_ok_status();
  iree_status_code_t code = IREE_STATUS_UNKNOWN;
  OK(iree_loop_wait_any(iree_loop_inline(&outcome), 2, sources,
                        iree_make_timeout_ms(1), keep_code, &code));
  OK(outcome);
  EXPECT_EQ(code, IREE_STATUS_OK);
}

// IREE declares this function and does not define it.
TEST(only_the_immediate_primitive_can_be_imported) {
  iree_wait_source_t source = iree_wait_source_delay(1);
  iree_wait_primitive_t primitive = iree_wait_primitive_immediate();
  OK(iree_wait_source_import(primitive, &source));
  EXPECT(iree_wait_source_is_immediate(source));
  primitive.type = IREE_WAIT_PRIMITIVE_TYPE_WIN32_HANDLE;
  REFUSED(IREE_STATUS_UNIMPLEMENTED, "",
          iree_wait_source_import(primitive, &source));
}
