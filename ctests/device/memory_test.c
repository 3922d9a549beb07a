// The device's allocator: memory types, mapping, host transfers, imports and statistics.

#include "support/mirror.h"

static const iree_hal_memory_type_t mappable_types[] = {
    IREE_HAL_MEMORY_TYPE_HOST_LOCAL | IREE_HAL_MEMORY_TYPE_DEVICE_VISIBLE,
    IREE_HAL_MEMORY_TYPE_HOST_LOCAL | IREE_HAL_MEMORY_TYPE_HOST_CACHED | IREE_HAL_MEMORY_TYPE_DEVICE_VISIBLE,
    IREE_HAL_MEMORY_TYPE_HOST_VISIBLE | IREE_HAL_MEMORY_TYPE_DEVICE_VISIBLE,
    IREE_HAL_MEMORY_TYPE_HOST_VISIBLE | IREE_HAL_MEMORY_TYPE_DEVICE_LOCAL,
    IREE_HAL_MEMORY_TYPE_OPTIMAL_FOR_HOST | IREE_HAL_MEMORY_TYPE_DEVICE_VISIBLE,
};

static mirror_t new_mappable(iree_hal_memory_type_t type, size_t size) {
  iree_hal_buffer_params_t params = HOST_MEMORY;
  params.type = type;
  mirror_t mirror = {new_buffer_in(params, size), random_bytes(type, size), size};
  OK(iree_hal_buffer_map_write(mirror.buffer, 0, mirror.model, size));
  return mirror;
}

static void expect_host_transfers_work(iree_hal_buffer_params_t params) {
  // Long enough to need several pieces of any staging memory.
  const size_t sizes[] = {1, 7, 4096, 70001, (9 << 20) + 3};
  for (size_t i = 0; i < COUNT_OF(sizes); ++i) {
    size_t size = sizes[i];
    mirror_t memory = {new_buffer_in(params, size + 8), random_bytes(i, size + 8), size + 8};
    upload(memory.buffer, 0, memory.model, memory.size);
    memcpy(memory.model + 3, random_bytes(99, size), size);
    upload(memory.buffer, 3, memory.model + 3, size);
    EXPECT_MIRRORED(memory);
    EXPECT_BYTES(download(memory.buffer, 5, size), memory.model + 5, size);

    iree_hal_buffer_t* other = new_buffer_in(DEVICE_MEMORY, size + 2);
    OK(iree_hal_device_transfer_d2d(device, memory.buffer, 1, other, 2, size, 0, PATIENTLY));
    EXPECT_BYTES(download(other, 2, size), memory.model + 1, size);
  }
}

DEVICE_TEST(host_transfers_reach_device_memory) { expect_host_transfers_work(DEVICE_MEMORY); }

DEVICE_TEST(host_transfers_reach_memory_with_default_parameters) {
  expect_host_transfers_work((iree_hal_buffer_params_t){0});
}

DEVICE_TEST(host_transfers_reach_each_mappable_type) {
  for (size_t i = 0; i < COUNT_OF(mappable_types); ++i) {
    iree_hal_buffer_params_t params = HOST_MEMORY;
    params.type = mappable_types[i];
    expect_host_transfers_work(params);
  }
}

DEVICE_TEST(a_host_transfer_past_the_end_is_refused) {
  mirror_t memory = new_mirror(1, 64);
  uint8_t host[64] = {0};
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", iree_hal_device_transfer_h2d(device, host, memory.buffer, 1, 64, 0, PATIENTLY));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", iree_hal_device_transfer_d2h(device, memory.buffer, 60, host, 8, 0, PATIENTLY));
  EXPECT_MIRRORED(memory);
}

DEVICE_TEST(every_heap_that_is_listed_can_be_used) {
  iree_hal_allocator_t* allocator = iree_hal_device_allocator(device);
  iree_hal_allocator_memory_heap_t heaps[32];
  iree_host_size_t count = 0;
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", iree_hal_allocator_query_memory_heaps(allocator, 0, NULL, &count));
  EXPECT(count > 0 && count <= COUNT_OF(heaps));
  OK(iree_hal_allocator_query_memory_heaps(allocator, count, heaps, &count));
  for (size_t i = 0; i < count; ++i) {
    EXPECT(heaps[i].max_allocation_size >= 128 << 20 && heaps[i].min_alignment > 0);
    iree_hal_buffer_params_t params = {.type = heaps[i].type, .usage = IREE_HAL_BUFFER_USAGE_TRANSFER};
    mirror_t memory = {new_buffer_in(params, 99), random_bytes(i, 99), 99};
    upload(memory.buffer, 0, memory.model, 99);
    EXPECT_MIRRORED(memory);
  }
}

DEVICE_TEST(a_buffer_has_what_was_asked_for) {
  const iree_hal_buffer_params_t kinds[] = {DEVICE_MEMORY, HOST_MEMORY};
  const iree_hal_buffer_compatibility_t usable = IREE_HAL_BUFFER_COMPATIBILITY_ALLOCATABLE |
                                                 IREE_HAL_BUFFER_COMPATIBILITY_QUEUE_TRANSFER |
                                                 IREE_HAL_BUFFER_COMPATIBILITY_QUEUE_DISPATCH;
  for (size_t i = 0; i < COUNT_OF(kinds); ++i) {
    iree_hal_allocator_t* allocator = iree_hal_device_allocator(device);
    EXPECT_EQ(iree_hal_allocator_query_buffer_compatibility(allocator, kinds[i], 1001, NULL, NULL) & usable, usable);
    iree_hal_buffer_t* buffer = new_buffer_in(kinds[i], 1001);
    EXPECT_EQ(iree_hal_buffer_byte_length(buffer), 1001);
    EXPECT(iree_hal_buffer_allocation_size(buffer) >= 1001);
    EXPECT_EQ(iree_hal_buffer_memory_type(buffer) & kinds[i].type, kinds[i].type);
    EXPECT_EQ(iree_hal_buffer_allowed_usage(buffer) & kinds[i].usage, kinds[i].usage);
  }
}

DEVICE_TEST(an_empty_buffer_takes_empty_commands) {
  iree_hal_buffer_t *empty = new_buffer_in(DEVICE_MEMORY, 0), *mappable = new_buffer_in(HOST_MEMORY, 0);
  EXPECT_EQ(iree_hal_buffer_byte_length(empty), 0);
  OK(iree_hal_buffer_map_zero(mappable, 0, IREE_WHOLE_BUFFER));
  iree_hal_command_buffer_t* commands = begin();
  OK(fill_words(commands, whole(empty), 1));
  OK(iree_hal_command_buffer_copy_buffer(commands, whole(empty), whole(mappable)));
  finish(commands);
}

DEVICE_TEST(mapped_fills_writes_and_copies_are_seen_by_the_device) {
  for (size_t i = 0; i < COUNT_OF(mappable_types); ++i) {
    mirror_t memory = new_mappable(mappable_types[i], 301), other = new_mappable(mappable_types[0], 64);
    mirror_t part = mirror_subspan(memory, 100, 100);
    OK(iree_hal_buffer_map_zero(memory.buffer, 3, 10));
    memset(memory.model + 3, 0, 10);
    OK(iree_hal_buffer_map_fill(part.buffer, 0, IREE_WHOLE_BUFFER, "\x5A", 1));
    memset(part.model, 0x5A, 100);
    OK(iree_hal_buffer_map_fill(part.buffer, 4, 8, "abcd", 4));
    memcpy(part.model + 4, "abcdabcd", 8);
    OK(iree_hal_buffer_map_write(part.buffer, 97, "xyz", 3));
    memcpy(part.model + 97, "xyz", 3);
    OK(iree_hal_buffer_map_copy(other.buffer, 1, memory.buffer, 250, 51));
    memcpy(memory.model + 250, other.model + 1, 51);

    mirror_t seen = new_mirror(2, 301);
    iree_hal_command_buffer_t* commands = begin();
    mirror_copy(commands, memory, 0, seen, 0, 301);
    finish(commands);
    EXPECT_MIRRORED(seen);

    uint8_t read[20];
    OK(iree_hal_buffer_map_read(part.buffer, 1, read, sizeof read));
    EXPECT_BYTES(read, part.model + 1, sizeof read);
  }
}

STEP_TEST(a_buffer_may_stay_mapped_while_kernels_use_it) {
  for (size_t i = 0; i < COUNT_OF(mappable_types); ++i) {
    mirror_t memory = new_mappable(mappable_types[i], 768);
    iree_hal_buffer_mapping_t mapping;
    OK(iree_hal_buffer_map_range(memory.buffer, IREE_HAL_MAPPING_MODE_PERSISTENT,
                                 IREE_HAL_MEMORY_ACCESS_READ | IREE_HAL_MEMORY_ACCESS_WRITE, 0, IREE_WHOLE_BUFFER,
                                 &mapping));
    EXPECT_EQ(mapping.contents.data_length, 768);
    for (uint32_t round = 0; round < 3; ++round) {
      memcpy(memory.model, random_bytes(round, 256), 256);
      memcpy(mapping.contents.data, memory.model, 256);
      OK(iree_hal_buffer_mapping_flush_range(&mapping, 0, 256));
      iree_hal_command_buffer_t* commands = begin();
      mirror_step(commands, step, memory, 0, 256, 512, 256, round);
      finish(commands);
      OK(iree_hal_buffer_mapping_invalidate_range(&mapping, 0, IREE_WHOLE_BUFFER));
      EXPECT_BYTES(mapping.contents.data, memory.model, 768);
    }
    OK(iree_hal_buffer_unmap_range(&mapping));
  }
}

DEVICE_TEST(the_older_of_two_mappings_can_be_invalidated) {
  for (size_t i = 0; i < COUNT_OF(mappable_types); ++i) {
    mirror_t memory = new_mappable(mappable_types[i], 100);
    iree_hal_buffer_mapping_t mappings[2];
    for (int k = 0; k < 2; ++k) {
      OK(iree_hal_buffer_map_range(memory.buffer, IREE_HAL_MAPPING_MODE_SCOPED, IREE_HAL_MEMORY_ACCESS_READ, 0, 100,
                                   &mappings[k]));
    }
    upload(memory.buffer, 0, random_bytes(77, 100), 100);
    OK(iree_hal_buffer_mapping_invalidate_range(&mappings[0], 0, IREE_WHOLE_BUFFER));
    EXPECT_BYTES(mappings[0].contents.data, random_bytes(77, 100), 100);
    for (int k = 0; k < 2; ++k) OK(iree_hal_buffer_unmap_range(&mappings[k]));
  }
}

DEVICE_TEST(a_scoped_mapping_covers_just_its_range) {
  for (size_t i = 0; i < COUNT_OF(mappable_types); ++i) {
    mirror_t memory = new_mappable(mappable_types[i], 100);
    iree_hal_buffer_mapping_t mapping;
    OK(iree_hal_buffer_map_range(memory.buffer, IREE_HAL_MAPPING_MODE_SCOPED, IREE_HAL_MEMORY_ACCESS_DISCARD_WRITE, 9,
                                 30, &mapping));
    EXPECT_EQ(mapping.contents.data_length, 30);
    memset(mapping.contents.data, 0xE1, 30);
    memset(memory.model + 9, 0xE1, 30);
    OK(iree_hal_buffer_mapping_flush_range(&mapping, 0, IREE_WHOLE_BUFFER));
    OK(iree_hal_buffer_unmap_range(&mapping));
    EXPECT_MIRRORED(memory);
    REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
            iree_hal_buffer_map_range(memory.buffer, IREE_HAL_MAPPING_MODE_SCOPED, IREE_HAL_MEMORY_ACCESS_READ, 90, 11,
                                      &mapping));
  }
}

DEVICE_TEST(live_buffers_never_share_memory) {
  enum { COUNT = 200 };
  uint64_t seed = 3;
  mirror_t buffers[COUNT];
  for (int i = 0; i < COUNT; ++i) buffers[i] = new_mirror(i, 1 + random_below(&seed, 5000));
  for (int round = 0; round < 2 * COUNT; ++round) {
    mirror_t* replaced = &buffers[random_below(&seed, COUNT)];
    release_now(replaced->buffer);
    *replaced = new_mirror(COUNT + round, 1 + random_below(&seed, 5000));
    if (round == COUNT) OK(iree_hal_allocator_trim(iree_hal_device_allocator(device)));
  }
  OK(iree_hal_device_trim(device));
  for (int i = 0; i < COUNT; ++i) EXPECT_MIRRORED(buffers[i]);
}

DEVICE_TEST(statistics_count_device_and_host_bytes) {
  iree_hal_allocator_statistics_t before = statistics();
  iree_hal_buffer_t *on_device = new_buffer_in(DEVICE_MEMORY, 1 << 20), *on_host = new_buffer_in(HOST_MEMORY, 1 << 16);
  iree_hal_allocator_statistics_t during = statistics();
  EXPECT_EQ(during.device_bytes_allocated - before.device_bytes_allocated, 1 << 20);
  EXPECT_EQ(during.host_bytes_allocated - before.host_bytes_allocated, 1 << 16);
  EXPECT_EQ(during.device_bytes_freed, before.device_bytes_freed);
  release_now(on_device);
  release_now(on_host);
  iree_hal_allocator_statistics_t after = statistics();
  EXPECT_EQ(after.device_bytes_freed - before.device_bytes_freed, 1 << 20);
  EXPECT_EQ(after.host_bytes_freed - before.host_bytes_freed, 1 << 16);
  EXPECT(after.device_bytes_peak >= 1 << 20 && after.host_bytes_peak >= 1 << 16);
}

DEVICE_TEST(a_buffer_outlives_its_device) {
  mirror_t memory = new_mappable(mappable_types[0], 64);
  release_now(device);
  uint8_t read[64];
  OK(iree_hal_buffer_map_read(memory.buffer, 0, read, 64));
  EXPECT_BYTES(read, memory.model, 64);
}

static void count_release(void* releases, iree_hal_buffer_t* buffer) {
  (void)buffer;
  ++*(atomic_int*)releases;
}

// Imports `size` bytes at `offset` from a page boundary. The device either refuses, or works on the
// host's own bytes.
static bool imports(kernel_t step, size_t offset, size_t size) {
  enum { PAGE = 64 << 10 };
  uint8_t* pages = random_bytes(4, size + 3 * PAGE);
  uint8_t* host = pages + PAGE - (uintptr_t)pages % PAGE + offset;
  atomic_int* releases = scratch(sizeof *releases);
  iree_hal_external_buffer_t external = {
      .type = IREE_HAL_EXTERNAL_BUFFER_TYPE_HOST_ALLOCATION, .size = size, .handle.host_allocation.ptr = host};
  mirror_t memory = {NULL, copy_of(iree_make_const_byte_span(host, size)), size};
  iree_status_t status =
      iree_hal_allocator_import_buffer(iree_hal_device_allocator(device), HOST_MEMORY, &external,
                                       (iree_hal_buffer_release_callback_t){count_release, releases}, &memory.buffer);
  if (!iree_status_is_ok(status)) {
    REFUSED(IREE_STATUS_UNAVAILABLE, "", status);
    EXPECT(!memory.buffer && *releases == 0);
    return false;
  }
  iree_hal_command_buffer_t* commands = begin();
  mirror_step(commands, step, memory, 0, 256, 512, 256, 5);
  mirror_fill(commands, memory, size - 7, 7, 0xEE, 1);
  iree_hal_buffer_release(memory.buffer);
  EXPECT_EQ(*releases, 0);
  finish(commands);
  EXPECT_BYTES(host, memory.model, size);
  EVENTUALLY(*releases == 1);
  return true;
}

DEVICE_TEST(imported_host_memory_is_used_in_place_and_released_once) {
  kernel_t step = spirv_step();
  iree_hal_buffer_compatibility_t abilities = iree_hal_allocator_query_buffer_compatibility(
      iree_hal_device_allocator(device), HOST_MEMORY, 64 << 10, NULL, NULL);
  EXPECT_EQ(imports(step, 0, 64 << 10), (abilities & IREE_HAL_BUFFER_COMPATIBILITY_IMPORTABLE) != 0);
  imports(step, 64, 1001);
}
