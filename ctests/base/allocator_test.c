// Host allocators.

#include "../support/check.h"
#include "../support/counting_allocator.h"

TEST(malloc_zeroes_and_free_returns_the_block) {
  counter_t counter = {0};
  void* block = NULL;
  OK(iree_allocator_malloc_uninitialized(counting(&counter), 200, &block));
  memset(block, 0xAB, 200);
  iree_allocator_free(counting(&counter), block);
  OK(iree_allocator_malloc(counting(&counter), 200, &block));
  for (int i = 0; i < 200; ++i) EXPECT_EQ(((uint8_t*)block)[i], 0);
  EXPECT_EQ(counter.live, 1);
  iree_allocator_free(counting(&counter), block);
  iree_allocator_free(counting(&counter), NULL);
  EXPECT_EQ(counter.live, 0);
}

TEST(clone_and_realloc_keep_the_bytes) {
  iree_allocator_t system = iree_allocator_system();
  void* block = NULL;
  OK(iree_allocator_clone(system, iree_make_const_byte_span("abc", 4), &block));
  EXPECT_TEXT(IREE_SV(block), "abc");
  OK(iree_allocator_realloc(system, 1 << 20, &block));
  EXPECT_TEXT(IREE_SV(block), "abc");
  iree_allocator_free(system, block);
}

TEST(failures_come_back_as_statuses) {
  counter_t counter = {.exhausted = true};
  void* block = NULL;
  REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, "no memory left",
          iree_allocator_malloc(counting(&counter), 8, &block));
  REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, "",
          iree_allocator_malloc(iree_allocator_system(), SIZE_MAX / 2, &block));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
          iree_allocator_malloc(iree_allocator_system(), 0, &block));
  EXPECT(iree_allocator_is_null(iree_allocator_null()));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
          iree_allocator_malloc(iree_allocator_null(), 8, &block));
  EXPECT(block == NULL);
}

TEST(aligned_blocks_are_aligned_at_their_offset) {
  counter_t counter = {0};
  for (size_t alignment = 16; alignment <= 4096; alignment *= 4) {
    void* block = NULL;
    OK(iree_allocator_malloc_aligned(counting(&counter), 100, alignment, 48,
                                     &block));
    EXPECT_EQ(((uintptr_t)block + 48) % alignment, 0);
    for (int i = 0; i < 100; ++i) EXPECT_EQ(((uint8_t*)block)[i], 0);
    iree_allocator_free_aligned(counting(&counter), block);
    EXPECT_EQ(counter.live, 0);
  }
}

TEST(an_aligned_block_keeps_its_bytes_as_it_grows) {
  iree_allocator_t system = iree_allocator_system();
  void* block = NULL;
  OK(iree_allocator_realloc_aligned(system, 4, 16, 0, &block));
  memcpy(block, "abc", 4);
  OK(iree_allocator_realloc_aligned(system, 300000, 16, 0, &block));
  EXPECT_TEXT(IREE_SV(block), "abc");
  iree_allocator_free_aligned(system, block);
}

TEST(an_alignment_must_be_a_power_of_two) {
  void* block = NULL;
  REFUSED(
      IREE_STATUS_INVALID_ARGUMENT, "",
      iree_allocator_malloc_aligned(iree_allocator_system(), 8, 48, 0, &block));
}

TEST(an_arena_hands_out_its_storage_until_it_is_full) {
  IREE_ALLOCATOR_INLINE_STORAGE(storage, 128);
  iree_allocator_t arena = iree_allocator_inline_arena(&storage.header);
  void *first = NULL, *second = NULL, *third = NULL;
  OK(iree_allocator_malloc(arena, 128, &first));
  iree_allocator_free(arena, first);
  OK(iree_allocator_malloc(arena, 8, &first));
  OK(iree_allocator_realloc(arena, 30, &first));
  OK(iree_allocator_malloc(arena, 32, &second));
  EXPECT(first == storage.data && second == storage.data + 32);
  REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, "",
          iree_allocator_malloc(arena, 65, &third));
}
