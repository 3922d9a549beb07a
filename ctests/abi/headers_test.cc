// The headers and their macros, used from C++17.

#include "halyard/halyard.h"
#include "halyard/vulkan.h"
#include "support/check.h"

IREE_HAL_ASSERT_VTABLE_LAYOUT(iree_hal_device_vtable_t);
static_assert(sizeof(iree_wait_source_t) == 24);
static_assert(sizeof(iree_hal_buffer_ref_t) == 32);
static_assert(sizeof(iree_hal_device_list_t) == 32);
static_assert(sizeof(iree_hal_vulkan_queue_set_t) == 16 && sizeof(iree_hal_vulkan_driver_options_t) == 16);
static_assert(iree_hal_make_element_type(IREE_HAL_NUMERICAL_TYPE_FLOAT_IEEE,
                                         32) == IREE_HAL_ELEMENT_TYPE_FLOAT_32);

TEST(status_macros_work_in_lambdas) {
  auto load = [](int index) -> iree_status_t {
    IREE_TRACE_SCOPE_NAMED("load");
    IREE_TRACE_ZONE_BEGIN(zone);
    IREE_CHECK_OK(iree_ok_status());
    IREE_IGNORE_ERROR(iree_make_status(IREE_STATUS_ABORTED));
    IREE_RETURN_IF_ERROR(iree_ok_status(), "not reached");
    IREE_RETURN_AND_END_ZONE_IF_ERROR(
        zone, iree_make_status(IREE_STATUS_NOT_FOUND, "no file"), "input %d",
        index);
    return iree_ok_status();
  };
  REFUSED(IREE_STATUS_NOT_FOUND, "no file; input 7", load(7));
}

TEST(string_macros_make_views) {
  static constexpr iree_string_view_t name = IREE_SVL("kernel");
  EXPECT(iree_string_view_equal(name, IREE_SV("kernel")));
  EXPECT_TEXT(iree_make_cstring_pair("a", "b").value, "b");
}

TEST(flags_combine_without_casts) {
  iree_hal_buffer_params_t params = {};
  params.usage = IREE_HAL_BUFFER_USAGE_TRANSFER | IREE_HAL_BUFFER_USAGE_MAPPING;
  iree_hal_buffer_params_canonicalize(&params);
  EXPECT(iree_all_bits_set(params.usage, IREE_HAL_BUFFER_USAGE_MAPPING));
  EXPECT_EQ(params.queue_affinity, IREE_HAL_QUEUE_AFFINITY_ANY);
}

TEST(inline_storage_backs_an_arena) {
  IREE_ALLOCATOR_INLINE_STORAGE(storage, 64);
  void* block = nullptr;
  OK(iree_allocator_malloc(iree_allocator_inline_arena(&storage.header), 16,
                           &block));
  EXPECT(block == storage.data);
  auto* words = static_cast<uint32_t*>(block);
  IREE_BUILTIN_ASSUME_ALIGNED(words, 4);
  iree_unaligned_store_le_u32(words, 0x04030201);
  EXPECT_EQ(storage.data[3], 4);
}

TEST(reference_counts_count) {
  iree_atomic_ref_count_t count = IREE_ATOMIC_VAR_INIT(1);
  iree_atomic_ref_count_inc(&count);
  IREE_ASSERT_EQ(count, 2, "one was added");
  EXPECT_EQ(iree_atomic_ref_count_dec(&count), 2);
  EXPECT_EQ(iree_atomic_load_int32(&count, iree_memory_order_acquire), 1);
}
