// The heap allocator, and a host's own allocator.

#include "../support/counting_allocator.h"
#include "../support/printed.h"
#include "mock/buffer.h"
#include "mock/objects.h"

static const iree_hal_buffer_params_t host_params = {.type = HOST_MEMORY,
                                                     .usage = ANY_USAGE};

TEST(heap_buffers_are_aligned_counted_and_freed) {
  counter_t host = {0};
  iree_hal_allocator_t* heap = NULL;
  OK(iree_hal_allocator_create_heap(IREE_SV("h"), counting(&host),
                                    counting(&host), &heap));
  EXPECT(iree_hal_allocator_host_allocator(heap).self == &host);
  iree_hal_buffer_t *first = NULL, *second = NULL;
  OK(iree_hal_allocator_allocate_buffer(heap, host_params, 100, &first));
  OK(iree_hal_allocator_allocate_buffer(heap, host_params, 28, &second));
  EXPECT_EQ((uintptr_t)bytes_of(first) % IREE_HAL_HEAP_BUFFER_ALIGNMENT, 0);
  iree_hal_buffer_release(first);
  iree_hal_buffer_release(second);
  iree_hal_buffer_params_t device_params = {.type = DEVICE_MEMORY};
  OK(iree_hal_allocator_allocate_buffer(heap, device_params, 7, &first));
  OK(iree_hal_allocator_trim(heap));

  iree_hal_allocator_statistics_t totals, expected = {0};
  iree_hal_allocator_query_statistics(heap, &totals);
  EXPECT(totals.host_bytes_peak == 128 && totals.host_bytes_freed == 128);
  EXPECT(totals.device_bytes_allocated == 7 && totals.device_bytes_freed == 0);
  iree_hal_allocator_statistics_record_alloc(&expected, HOST_MEMORY, 128);
  iree_hal_allocator_statistics_record_free(&expected, HOST_MEMORY, 128);
  iree_hal_allocator_statistics_record_alloc(&expected, DEVICE_MEMORY, 7);
  EXPECT(memcmp(&totals, &expected, sizeof(totals)) == 0);

  host.exhausted = true;
  REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, "",
          iree_hal_allocator_allocate_buffer(heap, host_params, 8, &second));
  iree_hal_buffer_release(first);
  iree_hal_allocator_release(heap);
  EXPECT_EQ(host.live, 0);
}

TEST(the_heap_makes_every_buffer_mappable) {
  iree_hal_buffer_params_t asked = {.type = DEVICE_MEMORY}, given;
  size_t size = 0;
  iree_hal_buffer_compatibility_t compatibility =
      iree_hal_allocator_query_buffer_compatibility(shared_heap(), asked, 12,
                                                    &given, &size);
  iree_bitfield_string_temp_t temp;
  EXPECT_TEXT(
      iree_hal_buffer_compatibility_format(compatibility, &temp),
      "ALLOCATABLE|IMPORTABLE|EXPORTABLE|QUEUE_TRANSFER|QUEUE_DISPATCH");
  EXPECT_EQ(given.type, DEVICE_MEMORY | IREE_HAL_MEMORY_TYPE_HOST_VISIBLE);
  EXPECT_EQ(given.usage,
            iree_hal_buffer_params_with_usage(
                asked, IREE_HAL_BUFFER_USAGE_MAPPING |
                           IREE_HAL_BUFFER_USAGE_MAPPING_PERSISTENT)
                .usage);
  EXPECT_EQ(size, 12);
}

TEST(the_heap_reports_one_memory_heap) {
  iree_hal_allocator_memory_heap_t heaps[2];
  size_t count = 0;
  REFUSED(
      IREE_STATUS_OUT_OF_RANGE, "",
      iree_hal_allocator_query_memory_heaps(shared_heap(), 0, NULL, &count));
  EXPECT_EQ(count, 1);
  OK(iree_hal_allocator_query_memory_heaps(shared_heap(), 2, heaps, &count));
  EXPECT_EQ(heaps[0].min_alignment, IREE_HAL_HEAP_BUFFER_ALIGNMENT);
  EXPECT(iree_all_bits_set(heaps[0].allowed_usage, ANY_USAGE));
}

static void note_release(void* user_data, iree_hal_buffer_t* buffer) {
  NOTE("%s released %zu", (char*)user_data,
       iree_hal_buffer_byte_length(buffer));
}

TEST(imported_memory_is_shared_and_handed_back) {
  _Alignas(64) char memory[] = "abcdefgh";
  iree_hal_external_buffer_t
      in = {.type = IREE_HAL_EXTERNAL_BUFFER_TYPE_HOST_ALLOCATION,
            .size = 8,
            .handle.host_allocation.ptr = memory},
      out;
  iree_hal_buffer_release_callback_t callback = {note_release, "memory"};
  iree_hal_buffer_t* buffer = NULL;
  OK(iree_hal_allocator_import_buffer(shared_heap(), host_params, &in, callback,
                                      &buffer));
  OK(iree_hal_buffer_map_write(buffer, 2, "XY", 2));
  EXPECT_TEXT(IREE_SV(memory), "abXYefgh");
  OK(iree_hal_allocator_export_buffer(shared_heap(), buffer, in.type, 0, &out));
  EXPECT(out.handle.host_allocation.ptr == memory && out.size == 8);
  in.type = IREE_HAL_EXTERNAL_BUFFER_TYPE_OPAQUE_FD;
  STOPPED(IREE_STATUS_UNAVAILABLE,
          iree_hal_allocator_export_buffer(shared_heap(), buffer, in.type, 0,
                                           &out));
  iree_hal_buffer_release(buffer);
  CALLED("memory released 8");
  STOPPED(IREE_STATUS_UNAVAILABLE,
          iree_hal_allocator_import_buffer(shared_heap(), host_params, &in,
                                           callback, &buffer));
}

static iree_status_t wrap(char* memory, iree_hal_memory_access_t access,
                          iree_hal_buffer_t** out_buffer) {
  return iree_hal_heap_buffer_wrap(shared_heap(), HOST_MEMORY, access,
                                   ANY_USAGE, 4, iree_make_byte_span(memory, 4),
                                   iree_hal_buffer_release_callback_null(),
                                   out_buffer);
}

TEST(wrapped_memory_is_aligned_unless_its_access_says_otherwise) {
  _Alignas(64) char memory[] = "abcdefgh";
  iree_hal_buffer_t* buffer = NULL;
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          wrap(memory + 1, IREE_HAL_MEMORY_ACCESS_READ, &buffer));
  OK(wrap(memory + 1,
          IREE_HAL_MEMORY_ACCESS_READ | IREE_HAL_MEMORY_ACCESS_UNALIGNED,
          &buffer));
  char text[5] = {0};
  OK(iree_hal_buffer_map_read(buffer, 0, text, 4));
  EXPECT_TEXT(IREE_SV(text), "bcde");
  REFUSED(IREE_STATUS_PERMISSION_DENIED, "",
          iree_hal_buffer_map_zero(buffer, 0, 4));
  iree_hal_buffer_release(buffer);
}

static iree_allocator_t own_host(const iree_hal_allocator_t* allocator) {
  return (iree_allocator_t){(void*)allocator, iree_allocator_system_ctl};
}

static iree_status_t own_trim(iree_hal_allocator_t* allocator) {
  NOTE("%s.trim", name_of(allocator));
  return mock_status();
}

static void own_statistics(iree_hal_allocator_t* allocator,
                           iree_hal_allocator_statistics_t* out_totals) {
  NOTE("%s.statistics", name_of(allocator));
  *out_totals = (iree_hal_allocator_statistics_t){501, 902, 800, 603, 704, 30};
}

static iree_status_t own_heaps(iree_hal_allocator_t* allocator, size_t capacity,
                               iree_hal_allocator_memory_heap_t* heaps,
                               size_t* out_count) {
  NOTE("%s.heaps %zu", name_of(allocator), capacity);
  heaps[0].min_alignment = 256;
  MOCK_RETURN(out_count, 1);
}

static uint32_t own_compatibility(iree_hal_allocator_t* allocator,
                                  iree_hal_buffer_params_t* params,
                                  size_t* size) {
  NOTE("%s.compatibility %u %zu", name_of(allocator), params->usage, *size);
  params->min_alignment = 256;
  *size = iree_device_align(*size, 256);
  return IREE_HAL_BUFFER_COMPATIBILITY_ALLOCATABLE;
}

static iree_status_t own_allocate(iree_hal_allocator_t* allocator,
                                  const iree_hal_buffer_params_t* params,
                                  size_t size, iree_hal_buffer_t** out_buffer) {
  NOTE("%s.allocate %u %u %u %zu", name_of(allocator), params->usage,
       params->access, params->type, size);
  *out_buffer = mock_buffer("x", size, params->type, params->usage);
  (*out_buffer)->device_allocator = allocator;
  return iree_ok_status();
}

// Keeps the buffer, as a pool would.
static void own_deallocate(iree_hal_allocator_t* allocator,
                           iree_hal_buffer_t* buffer) {
  NOTE("%s.deallocate %s", name_of(allocator), buffer_name(buffer));
}

static iree_status_t own_import(iree_hal_allocator_t* allocator,
                                const iree_hal_buffer_params_t* params,
                                iree_hal_external_buffer_t* external,
                                iree_hal_buffer_release_callback_t callback,
                                iree_hal_buffer_t** out_buffer) {
  NOTE("%s.import %u fd%d %s", name_of(allocator), params->usage,
       external->handle.opaque_fd.fd, (char*)callback.user_data);
  MOCK_RETURN(out_buffer, NULL);
}

static iree_status_t own_export(iree_hal_allocator_t* allocator,
                                iree_hal_buffer_t* buffer,
                                iree_hal_external_buffer_type_t type,
                                uint32_t flags,
                                iree_hal_external_buffer_t* out_external) {
  NOTE("%s.export %s %d %u", name_of(allocator), buffer_name(buffer), type,
       flags);
  MOCK_RETURN(&out_external->handle.opaque_fd.fd, 12);
}

static iree_hal_allocator_t* own_allocator(void) {
  static const iree_hal_allocator_vtable_t vtable = {
      MOCK_DESTROY(iree_hal_allocator_t),
      own_host,
      own_trim,
      own_statistics,
      own_heaps,
      own_compatibility,
      own_allocate,
      own_deallocate,
      own_import,
      own_export};
  return mock_new(&vtable, "a");
}

TEST(a_hosts_own_allocator_gets_each_call_with_defaults_filled_in) {
  iree_hal_allocator_t* allocator = own_allocator();
  EXPECT(iree_hal_allocator_host_allocator(allocator).self == allocator);
  FORWARDS("a.trim", iree_hal_allocator_trim(allocator));
  iree_hal_allocator_memory_heap_t heaps[3];
  size_t count = 0, size = 0;
  OK(iree_hal_allocator_query_memory_heaps(allocator, 3, heaps, &count));
  EXPECT(count == 1 && heaps[0].min_alignment == 256);
  iree_hal_buffer_params_t zeros = {0}, given;
  EXPECT_EQ(iree_hal_allocator_query_buffer_compatibility(allocator, zeros, 10,
                                                          &given, &size),
            IREE_HAL_BUFFER_COMPATIBILITY_ALLOCATABLE);
  EXPECT(size == 256 && given.min_alignment == 256);
  CALLED("a.heaps 3; a.compatibility 3075 10");

  iree_hal_buffer_t *buffer = NULL, *imported = NULL;
  iree_hal_external_buffer_t external;
  OK(iree_hal_allocator_allocate_buffer(allocator, zeros, 10, &buffer));
  OK(iree_hal_allocator_export_buffer(allocator, buffer,
                                      IREE_HAL_EXTERNAL_BUFFER_TYPE_OPAQUE_FD,
                                      0, &external));
  CALLED("a.allocate 3075 7 1 10; a.export x 3 0");
  iree_hal_buffer_release_callback_t callback = {note_release, "tag"};
  FORWARDS("a.import 3075 fd12 tag",
           iree_hal_allocator_import_buffer(allocator, zeros, &external,
                                            callback, &imported));
  iree_hal_buffer_release(buffer);
  CALLED("a.deallocate x");
  iree_hal_allocator_deallocate_buffer(allocator, buffer);
  iree_hal_buffer_destroy(buffer);
  CALLED("a.deallocate x; x.destroy");
  iree_hal_allocator_release(allocator);
}

TEST(printed_statistics_show_each_total_and_what_is_live) {
  iree_hal_allocator_t* allocator = own_allocator();
  iree_hal_allocator_statistics_t totals;
  iree_hal_allocator_query_statistics(allocator, &totals);
  char text[1024];
  iree_string_builder_t builder;
  iree_string_builder_initialize_with_storage(text, sizeof(text), &builder);
  OK(iree_hal_allocator_statistics_format(&totals, &builder));
  EXPECT(iree_string_view_match_pattern(
      IREE_SV(text), IREE_SV("*HOST*501*902*800*102*DEVICE*603*704*30*674*")));
  FILE* file = tmpfile();
  OK(iree_hal_allocator_statistics_fprint(file, allocator));
  EXPECT(strstr(printed(file).data, text));
  iree_hal_allocator_release(allocator);
}
