// Blocking transfers and emulated mapping, on a host's own device.

#include "mock/device.h"

#define FOREVER iree_infinite_timeout()

static iree_hal_buffer_t* unmappable(iree_hal_device_t* device, size_t size) {
  iree_hal_buffer_t* buffer =
      mock_buffer("x", size, DEVICE_MEMORY, IREE_HAL_BUFFER_USAGE_DEFAULT);
  memset(bytes_of(buffer), '.', size);
  as_mock(buffer)->device = device;
  return buffer;
}

TEST(mappable_buffers_are_reached_without_the_queue) {
  iree_hal_device_t* device = mock_device("d");
  iree_hal_buffer_t* x = mock_buffer("x", 8, HOST_MEMORY, ANY_USAGE);
  char text[4] = {0};
  mock_forget();
  OK(iree_hal_device_transfer_h2d(device, "abc", x, 1, 3, 0, FOREVER));
  OK(iree_hal_device_transfer_d2d(device, x, 1, x, 5, 3, 0, FOREVER));
  OK(iree_hal_device_transfer_d2h(device, x, 5, text, 3, 0, FOREVER));
  EXPECT_TEXT(IREE_SV(text), "abc");
  EXPECT(!strstr(mock_log, "d.execute"));
  iree_hal_buffer_release(x);
  iree_hal_device_release(device);
}

TEST(other_buffers_are_reached_through_the_queue) {
  iree_hal_device_t* device = mock_device("d");
  iree_hal_buffer_t* x = unmappable(device, 10);
  int live = mock_live;
  char text[6] = {0};
  mock_forget();
  OK(iree_hal_device_transfer_h2d(device, "abc", x, 1, 3, 0, FOREVER));
  OK(iree_hal_device_transfer_d2d(device, x, 1, x, 6, 3, 0, FOREVER));
  EXPECT_BYTES(x, ".abc..abc.");
  OK(iree_hal_device_transfer_range(
      device, iree_hal_make_device_transfer_buffer(x), 3,
      iree_hal_make_host_transfer_buffer_span(text, 5), 0, 5, 0, FOREVER));
  EXPECT_TEXT(IREE_SV(text), "c..ab");
  EXPECT(strstr(mock_log, "semaphore.wait") && !strstr(mock_log, "x.map"));
  EXPECT_EQ(mock_live, live);
  iree_hal_buffer_release(x);
  iree_hal_device_release(device);
}

TEST(megabytes_survive_a_round_trip) {
  enum { SIZE = (9 << 20) + 3 };
  iree_hal_device_t* device = mock_device("d");
  iree_hal_buffer_t* x = unmappable(device, SIZE + 2);
  uint8_t *sent = malloc(SIZE), *received = calloc(1, SIZE);
  for (size_t i = 0; i < SIZE; ++i) sent[i] = (uint8_t)(i % 251);
  OK(iree_hal_device_transfer_h2d(device, sent, x, 1, SIZE, 0, FOREVER));
  EXPECT(memcmp(bytes_of(x) + 1, sent, SIZE) == 0);
  EXPECT(bytes_of(x)[0] == '.' && bytes_of(x)[SIZE + 1] == '.');
  OK(iree_hal_device_transfer_d2h(device, x, 1, received, SIZE, 0, FOREVER));
  EXPECT(memcmp(received, sent, SIZE) == 0);
  free(sent);
  free(received);
  iree_hal_buffer_release(x);
  iree_hal_device_release(device);
}

TEST(overlapping_and_host_to_host_transfers_are_refused) {
  iree_hal_device_t* device = mock_device("d");
  iree_hal_buffer_t* x = unmappable(device, 8);
  char text[8] = {0};
  iree_hal_transfer_buffer_t host =
      iree_hal_make_host_transfer_buffer(iree_make_byte_span(text, 8));
  STOPPED(
      IREE_STATUS_INVALID_ARGUMENT,
      iree_hal_device_transfer_range(device, host, 0, host, 4, 4, 0, FOREVER));
  STOPPED(IREE_STATUS_INVALID_ARGUMENT,
          iree_hal_device_transfer_d2d(device, x, 0, x, 3, 4, 0, FOREVER));
  OK(iree_hal_device_transfer_d2d(device, x, 0, x, 0, 0, 0, FOREVER));
  CALLED("");
  iree_hal_buffer_release(x);
  iree_hal_device_release(device);
}

TEST(an_emulated_mapping_reads_at_once_and_writes_back_at_its_end) {
  iree_hal_device_t* device = mock_device("d");
  ((mock_t*)device)->added_command_mode =
      IREE_HAL_COMMAND_BUFFER_MODE_UNVALIDATED;
  iree_hal_buffer_t* x = unmappable(device, 8);
  memcpy(bytes_of(x), "abcdefgh", 8);
  iree_hal_buffer_mapping_t mapping;
  OK(iree_hal_buffer_map_range(
      x, IREE_HAL_MAPPING_MODE_SCOPED,
      IREE_HAL_MEMORY_ACCESS_READ | IREE_HAL_MEMORY_ACCESS_WRITE, 2, 4,
      &mapping));
  EXPECT(memcmp(mapping.contents.data, "cdef", 4) == 0);
  mapping.contents.data[1] = '#';
  EXPECT_BYTES(x, "abcdefgh");
  OK(iree_hal_buffer_unmap_range(&mapping));
  EXPECT_BYTES(x, "abc#efgh");
  OK(iree_hal_buffer_map_range(x, IREE_HAL_MAPPING_MODE_SCOPED,
                               IREE_HAL_MEMORY_ACCESS_ANY, 7, 1, &mapping));
  mapping.contents.data[0] = '!';
  OK(iree_hal_buffer_unmap_range(&mapping));
  EXPECT_BYTES(x, "abc#efg!");
  STOPPED(IREE_STATUS_INVALID_ARGUMENT,
          iree_hal_buffer_emulated_map_range(
              device, x, IREE_HAL_MAPPING_MODE_PERSISTENT,
              IREE_HAL_MEMORY_ACCESS_READ, 0, 8, &mapping));
  iree_hal_buffer_release(x);
  iree_hal_device_release(device);
}
