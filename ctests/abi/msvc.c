// The parts of the headers that differ for MSVC. scripts/check-targets compiles this with clang-cl, and
// scripts/test-platforms runs it. Its exit status is the line of the first check that fails.

#include "halyard/halyard.h"

#define CHECK(condition) \
  if (!(condition)) return __LINE__
#define ANY iree_memory_order_seq_cst

int main(void) {
  iree_atomic_int32_t pair[2] = {-5, 9}, narrow = 1;
  CHECK(iree_atomic_fetch_add_int32(pair, 7, ANY) == -5 && pair[0] == 2 && pair[1] == 9);
  CHECK(iree_atomic_fetch_or_int32(pair, 5, ANY) == 2 && iree_atomic_fetch_and_int32(pair, 6, ANY) == 7);
  CHECK(iree_atomic_fetch_xor_int32(pair, 3, ANY) == 6 && iree_atomic_exchange_int32(pair, -1, ANY) == 5);
  CHECK(!iree_atomic_compare_exchange_strong_int32(pair, &narrow, 4, ANY, ANY) && narrow == -1);
  CHECK(iree_atomic_compare_exchange_weak_int32(pair, &narrow, 4, ANY, ANY) && pair[0] == 4);

  iree_atomic_int64_t wide = 0;
  iree_atomic_store_int64(&wide, INT64_C(1) << 40, ANY);
  iree_atomic_thread_fence(ANY);
  CHECK(iree_atomic_fetch_sub_int64(&wide, 1, ANY) == INT64_C(1) << 40);
  CHECK(iree_atomic_load_int64(&wide, ANY) == (INT64_C(1) << 40) - 1);

  iree_atomic_ref_count_t count = 0;
  iree_atomic_ref_count_init(&count);
  iree_atomic_ref_count_inc(&count);
  CHECK(iree_atomic_ref_count_dec(&count) == 2 && iree_atomic_ref_count_load(&count) == 1);

  uint8_t bytes[8] = {0};
  iree_unaligned_store_le_u32(bytes + 1, 0x04030201);
  CHECK(bytes[1] == 1 && iree_unaligned_load_le_u16(bytes + 3) == 0x0403);

  iree_status_t status = iree_make_status(IREE_STATUS_NOT_FOUND, "%" PRIhsz, sizeof bytes);
  CHECK(iree_status_consume_code(status) == IREE_STATUS_NOT_FOUND);
  return 0;
}
