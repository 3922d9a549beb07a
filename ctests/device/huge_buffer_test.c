// Transfers too long for one binding or for a 32-bit offset.

#include "support/mirror.h"

enum { WINDOW = 8192, STRIDE = 16 << 20 };
static const uint8_t pattern[4] = {0x10, 0x32, 0x54, 0x76};

// Buffers are compared in a window around each multiple of STRIDE, and in one at the end.
static uint64_t window_count(uint64_t size) { return size / STRIDE + 2; }

static uint64_t window_start(uint64_t index, uint64_t size) {
  if (index == window_count(size) - 1) return size - WINDOW;
  return index ? index * STRIDE - WINDOW / 2 : 0;
}

// Differs between positions 4 GiB apart.
static uint8_t source_byte(uint64_t position) { return (uint8_t)(position * 0x9E3779B97F4A7C15u >> 56); }

static void expect_transfers_cross(uint64_t boundary) {
  const uint64_t size = boundary + STRIDE + STRIDE / 2;
  iree_hal_buffer_t *source = new_buffer_in(DEVICE_MEMORY, size), *target = new_buffer_in(DEVICE_MEMORY, size);
  uint8_t expected[WINDOW];

  iree_hal_command_buffer_t* commands = begin();
  OK(fill(commands, whole(target), pattern, 4));
  OK(fill(commands, whole(source), pattern, 1));
  barrier(commands);
  OK(fill(commands, range(source, 3, size - 8), pattern + 1, 1));
  finish(commands);
  for (uint64_t w = 0; w < window_count(size); ++w) {
    uint64_t start = window_start(w, size);
    for (uint64_t i = 0; i < WINDOW; ++i) expected[i] = pattern[(start + i) % 4];
    EXPECT_BYTES(download(target, start, WINDOW), expected, WINDOW);
    for (uint64_t i = 0; i < WINDOW; ++i) expected[i] = pattern[start + i >= 3 && start + i < size - 5];
    EXPECT_BYTES(download(source, start, WINDOW), expected, WINDOW);

    for (uint64_t i = 0; i < WINDOW; ++i) expected[i] = source_byte(start + i);
    upload(source, start, expected, WINDOW);
  }

  commands = begin();
  OK(copy(commands, range(source, 1, size - 8), range(target, 3, size - 8)));
  finish(commands);
  for (uint64_t w = 0; w < window_count(size); ++w) {
    uint64_t start = window_start(w, size) + 2;
    for (uint64_t i = 0; i < WINDOW - 2; ++i) {
      bool copied = start + i >= 3 && start + i < size - 5;
      expected[i] = copied ? source_byte(start + i - 2) : pattern[(start + i) % 4];
    }
    EXPECT_BYTES(download(target, start, WINDOW - 2), expected, WINDOW - 2);
  }

  // Short transfers that start past the boundary, inside one buffer.
  const uint64_t far = boundary + STRIDE;
  commands = begin();
  OK(copy(commands, range(source, far + 1, 100), range(source, 2, 100)));
  OK(iree_hal_command_buffer_update_buffer(commands, pattern, 0, range(source, far + 1001, 4)));
  finish(commands);
  for (uint64_t i = 0; i < 100; ++i) expected[i] = source_byte(far + 1 + i);
  EXPECT_BYTES(download(source, 2, 100), expected, 100);
  EXPECT_BYTES(download(source, far + 1001, 4), pattern, 4);
}

static iree_status_t try_allocate(uint64_t size) {
  iree_hal_buffer_t* buffer = NULL;
  iree_status_t status =
      iree_hal_allocator_allocate_buffer(iree_hal_device_allocator(device), DEVICE_MEMORY, size, &buffer);
  iree_hal_buffer_release(buffer);
  return status;
}

TRANSFER_TEST(transfers_cross_4_gib_or_the_buffer_is_refused) {
  const uint64_t boundary = UINT64_C(4) << 30;
  if ((uint64_t)query("halyard", "max_allocation_size") >= boundary + 2 * STRIDE) {
    expect_transfers_cross(boundary);
  } else {
    REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, "", try_allocate(boundary + 2 * STRIDE));
  }
}

// 128 MiB is the least that Vulkan allows a device to bind, and is lavapipe's limit.
TRANSFER_TEST(transfers_cross_the_smallest_binding_limit) { expect_transfers_cross(128 << 20); }

DEVICE_TEST(an_allocation_over_the_limit_is_refused_with_the_limit) {
  long long limit = query("halyard", "max_allocation_size");
  char text[32];
  snprintf(text, sizeof text, "%lld", limit);
  REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, text, try_allocate((uint64_t)limit + 1));
  REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, "", try_allocate(UINT64_MAX - 1));
  OK(try_allocate(1 << 20));
}
