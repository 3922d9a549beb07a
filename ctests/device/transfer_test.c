// Fills, copies and updates against a host model. Whole buffers are compared, so a stray write to a
// neighbouring byte shows.

#include "support/mirror.h"

// Each offset and length up to LAST has a cell of its own, so that one submission holds them all.
enum { LAST = 40, CELL = 128, CELLS = (LAST + 1) * (LAST + 1) };
static size_t cell(size_t offset, size_t length) { return CELL * (offset * (LAST + 1) + length); }

TRANSFER_TEST(fills_are_exact_at_every_small_offset_and_length) {
  uint64_t seed = 1;
  for (size_t width = 1; width <= 4; width *= 2) {
    mirror_t target = new_mirror(width, CELL * CELLS);
    iree_hal_command_buffer_t* commands = begin();
    for (size_t offset = 0; offset <= LAST; offset += width) {
      for (size_t length = 0; length <= LAST; length += width) {
        mirror_fill(commands, target, cell(offset, length) + offset, length, random_word(&seed), width);
      }
    }
    finish(commands);
    EXPECT_MIRRORED(target);
  }
}

TRANSFER_TEST(copies_are_exact_at_every_small_offset_and_length) {
  mirror_t source = new_mirror(99, CELL);
  for (size_t from = 0; from <= LAST; ++from) {
    mirror_t target = new_mirror(from, CELL * CELLS);
    iree_hal_command_buffer_t* commands = begin();
    for (size_t to = 0; to <= LAST; ++to) {
      for (size_t length = 0; length <= LAST; ++length) {
        mirror_copy(commands, source, from, target, cell(to, length) + to, length);
      }
    }
    finish(commands);
    EXPECT_MIRRORED(target);
  }
  EXPECT_MIRRORED(source);
}

TRANSFER_TEST(copies_inside_one_buffer_are_exact_wherever_the_ranges_are_disjoint) {
  for (size_t from = 0; from <= LAST; ++from) {
    mirror_t both = new_mirror(from, CELL * CELLS);
    iree_hal_command_buffer_t* commands = begin();
    for (size_t to = 0; to <= LAST; ++to) {
      for (size_t length = 1; length <= (from < to ? to - from : from - to); ++length) {
        mirror_copy(commands, both, cell(to, length) + from, both, cell(to, length) + to, length);
      }
    }
    finish(commands);
    EXPECT_MIRRORED(both);
  }
}

DEVICE_TEST(updates_are_exact_at_every_small_offset_and_length) {
  const uint8_t* source = random_bytes(2, CELL);
  mirror_t target = new_mirror(3, CELL * CELLS);
  iree_hal_command_buffer_t* commands = begin();
  for (size_t to = 0; to <= LAST; ++to) {
    for (size_t length = 0; length <= LAST; ++length) {
      mirror_update(commands, source, (to + 3 * length) % (LAST + 1), target, cell(to, length) + to, length);
    }
  }
  finish(commands);
  EXPECT_MIRRORED(target);
}

TRANSFER_TEST(the_last_bytes_of_a_buffer_of_any_small_size_are_reached) {
  for (size_t size = 1; size <= LAST; ++size) {
    mirror_t source = new_mirror(size, size), filled = new_mirror(4, size), copied = new_mirror(5, size + 1);
    iree_hal_command_buffer_t* commands = begin();
    mirror_fill(commands, filled, size / 2, size - size / 2, 0xC3, 1);
    mirror_copy(commands, source, 0, copied, 1, size);
    finish(commands);
    EXPECT_MIRRORED(filled);
    EXPECT_MIRRORED(copied);
  }
}

TRANSFER_TEST(large_seeded_fills_and_copies_are_exact) {
  enum { SIZE = (3 << 20) + 5, HALF = SIZE / 2 };
  uint64_t seed = 6;
  mirror_t source = new_mirror(7, SIZE), target = new_mirror(8, SIZE);
  for (int round = 0; round < 12; ++round) {
    // Each alignment that has a kernel of its own.
    size_t grain = (size_t[]){1, 2, 4, 16}[round % 4], width = grain < 4 ? grain : 4;
    size_t from = random_below(&seed, HALF) / grain * grain, to = random_below(&seed, HALF) / grain * grain;
    size_t length = random_below(&seed, HALF) / grain * grain;
    iree_hal_command_buffer_t* commands = begin();
    mirror_copy(commands, source, from, target, to, length);
    barrier(commands);
    mirror_fill(commands, target, from, length / 2 / grain * grain, random_word(&seed), width);
    barrier(commands);
    mirror_copy(commands, target, to / 2, target, HALF + from / 2, length / 2);
    finish(commands);
    EXPECT_MIRRORED(target);
  }
  EXPECT_MIRRORED(source);
}

DEVICE_TEST(large_seeded_updates_are_exact) {
  enum { LIMIT = 64 << 10, COUNT = 24 };
  uint64_t seed = 9;
  const uint8_t* source = random_bytes(10, 2 * LIMIT);
  mirror_t target = new_mirror(11, 2 * LIMIT * COUNT);
  iree_hal_command_buffer_t* commands = begin();
  for (size_t i = 0; i < COUNT; ++i) {
    size_t length = i < 2 ? LIMIT : random_below(&seed, LIMIT);
    mirror_update(commands, source, random_below(&seed, LIMIT), target, 2 * LIMIT * i + 101 * i, length);
  }
  finish(commands);
  EXPECT_MIRRORED(target);
}

// With no barrier these may run at once, so writing back a word's other bytes would lose some.
TRANSFER_TEST(unordered_transfers_that_share_a_word_keep_each_others_bytes) {
  enum { SIZE = 4096 };
  uint64_t seed = 12;
  mirror_t source = new_mirror(13, SIZE), target = new_mirror(14, SIZE);
  iree_hal_command_buffer_t* commands = begin();
  for (size_t at = 0, length; at + 7 < SIZE; at += length) {
    length = 1 + random_below(&seed, 7);
    switch (random_below(&seed, 3)) {
      case 0: mirror_fill(commands, target, at, length, random_word(&seed), 1); break;
      case 1: mirror_copy(commands, source, random_below(&seed, 99), target, at, length); break;
      default: mirror_update(commands, source.model, at, target, at, length);
    }
  }
  finish(commands);
  EXPECT_MIRRORED(target);
}

TRANSFER_TEST(offsets_count_from_the_start_of_a_subspan) {
  mirror_t source = new_mirror(15, 512), target = new_mirror(16, 512);
  mirror_t outer = mirror_subspan(target, 7, 400), inner = mirror_subspan(outer, 200, 100);
  iree_hal_command_buffer_t* commands = begin();
  mirror_fill(commands, outer, 4, 36, 0x11223344, 4);
  mirror_fill(commands, outer, 50, 10, 0x5566, 2);
  mirror_copy(commands, mirror_subspan(source, 13, 99), 2, inner, 3, 33);
  mirror_update(commands, source.model, 5, inner, 70, 30);
  finish(commands);
  EXPECT_MIRRORED(target);
}

DEVICE_TEST(an_update_keeps_the_bytes_it_was_recorded_with) {
  uint8_t* source = random_bytes(17, 99);
  mirror_t target = new_mirror(18, 128);
  iree_hal_command_buffer_t* commands = begin();
  mirror_update(commands, source, 0, target, 1, 99);
  memset(source, 0, 99);
  finish(commands);
  EXPECT_MIRRORED(target);
}

TRANSFER_TEST(bad_patterns_and_ranges_are_refused_and_record_nothing) {
  mirror_t memory = new_mirror(19, 64);
  iree_hal_buffer_t *buffer = memory.buffer, *other = new_buffer(NULL, 256);
  const uint64_t pattern = 1;
  iree_hal_command_buffer_t* commands = begin();
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", fill(commands, range(buffer, 0, 24), &pattern, 0));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "3", fill(commands, range(buffer, 0, 24), &pattern, 3));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "8", fill(commands, range(buffer, 0, 24), &pattern, 8));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", fill(commands, range(buffer, 0, 24), NULL, 4));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", fill(commands, range(buffer, 2, 8), &pattern, 4));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", fill(commands, range(buffer, 0, 7), &pattern, 2));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "64", fill(commands, range(buffer, 60, 5), &pattern, 1));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", fill(commands, range(buffer, UINT64_MAX - 3, 8), &pattern, 1));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "", fill(commands, range(new_subspan(buffer, 8, 8), 4, 8), &pattern, 1));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "64", copy(commands, range(other, 0, 65), range(buffer, 0, 65)));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "64", copy(commands, range(buffer, 1, 64), range(other, 0, 64)));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "overlap", copy(commands, range(buffer, 0, 9), range(buffer, 8, 9)));
  finish(commands);
  EXPECT_MIRRORED(memory);
}
