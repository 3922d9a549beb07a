// Semaphores, lists of them and fences, over a host's own semaphores.

#include "../support/counting_allocator.h"
#include "mock/device.h"

static iree_status_code_t query(iree_wait_source_t source) {
  iree_status_code_t code = IREE_STATUS_UNKNOWN;
  OK(iree_wait_source_query(source, &code));
  return code;
}

static iree_hal_fence_t* fence_at(iree_hal_semaphore_t* semaphore,
                                  uint64_t value) {
  iree_hal_fence_t* fence = NULL;
  OK(iree_hal_fence_create_at(semaphore, value, iree_allocator_system(),
                              &fence));
  return fence;
}

TEST(semaphore_calls_reach_the_vtable) {
  iree_hal_device_t* device = mock_device("d");
  iree_hal_semaphore_t* semaphore = NULL;
  uint64_t value = 0;
  OK(iree_hal_semaphore_create(device, 1ull << 40, &semaphore));
  OK(iree_hal_semaphore_query(semaphore, &value));
  EXPECT_EQ(value, 1ull << 40);
  FORWARDS("semaphore.signal 9", iree_hal_semaphore_signal(semaphore, 9));
  FORWARDS("semaphore.wait 9 55",
           iree_hal_semaphore_wait(semaphore, 9, iree_make_deadline(55)));
  iree_hal_semaphore_fail(semaphore, iree_make_status(IREE_STATUS_DATA_LOSS));
  CALLED("semaphore.fail DATA_LOSS");
  REFUSED(IREE_STATUS_DATA_LOSS, "",
          iree_hal_semaphore_query(semaphore, &value));
  iree_hal_semaphore_release(semaphore);
  iree_hal_device_release(device);
}

TEST(a_semaphore_is_a_wait_source) {
  iree_hal_semaphore_t* a = mock_semaphore("a", 1);
  iree_wait_source_t source = iree_hal_semaphore_await(a, 2);
  EXPECT_EQ(query(source), IREE_STATUS_DEFERRED);
  FORWARDS("a.wait 2 55",
           iree_wait_source_wait_one(source, iree_make_deadline(55)));
  OK(iree_hal_semaphore_signal(a, 3));
  EXPECT_EQ(query(source), IREE_STATUS_OK);
  iree_wait_primitive_t primitive;
  REFUSED(IREE_STATUS_UNAVAILABLE, "",
          iree_wait_source_export(source, IREE_WAIT_PRIMITIVE_TYPE_EVENT_FD,
                                  iree_immediate_timeout(), &primitive));
  iree_hal_semaphore_fail(a, iree_make_status(IREE_STATUS_DATA_LOSS));
  EXPECT_EQ(query(source), IREE_STATUS_DATA_LOSS);
  iree_hal_semaphore_release(a);
}

TEST(a_list_acts_on_each_semaphore_in_order) {
  iree_hal_semaphore_t* pair[] = {mock_semaphore("a", 0),
                                  mock_semaphore("b", 0)};
  iree_hal_semaphore_list_t list = {2, pair, (uint64_t[]){3, 4}};
  FORWARDS("a.wait 3 55",
           iree_hal_semaphore_list_wait(list, iree_make_deadline(55)));
  OK(iree_hal_semaphore_list_signal(list));
  OK(iree_hal_semaphore_list_wait(list, iree_make_deadline(55)));
  CALLED("a.signal 3; b.signal 4; a.wait 3 55; b.wait 4 55");
  iree_hal_semaphore_list_fail(list,
                               iree_make_status(IREE_STATUS_INTERNAL, "x"));
  CALLED("a.fail INTERNAL; b.fail INTERNAL");
  iree_hal_semaphore_release(pair[0]);
  iree_hal_semaphore_release(pair[1]);
}

TEST(a_fence_keeps_each_semaphore_once_at_its_highest_value) {
  counter_t counter = {0};
  iree_hal_semaphore_t *a = mock_semaphore("a", 0), *b = mock_semaphore("b", 0);
  iree_hal_fence_t* fence = NULL;
  OK(iree_hal_fence_create(1, counting(&counter), &fence));
  OK(iree_hal_fence_insert(fence, a, 2));
  OK(iree_hal_fence_insert(fence, a, 7));
  OK(iree_hal_fence_insert(fence, a, 5));
  REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, "",
          iree_hal_fence_insert(fence, b, 1));
  iree_hal_semaphore_list_t list = iree_hal_fence_semaphore_list(fence);
  EXPECT(list.count == 1 && list.semaphores[0] == a &&
         list.payload_values[0] == 7);
  iree_hal_semaphore_release(b);
  mock_forget();
  iree_hal_semaphore_release(a);
  iree_hal_fence_retain(fence);
  iree_hal_fence_release(fence);
  CALLED("");
  iree_hal_fence_release(fence);
  CALLED("a.destroy");
  EXPECT_EQ(counter.live, 0);
  REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, "65535",
          iree_hal_fence_create(65535, counting(&counter), &fence));
}

TEST(destroy_frees_a_fence_whose_count_the_host_ran_down) {
  iree_hal_semaphore_t* a = mock_semaphore("a", 0);
  iree_hal_fence_t* fence = fence_at(a, 1);
  iree_hal_semaphore_release(a);
  mock_forget();
  EXPECT_EQ(iree_atomic_ref_count_dec(&fence->ref_count), 1);
  iree_hal_fence_destroy(fence);
  CALLED("a.destroy");
}

TEST(joined_fences_wait_for_all_their_parts) {
  iree_hal_semaphore_t *a = mock_semaphore("a", 0), *b = mock_semaphore("b", 0);
  iree_hal_fence_t* parts[] = {fence_at(a, 1), NULL, fence_at(b, 2),
                               fence_at(a, 3)};
  iree_hal_fence_t* both = NULL;
  OK(iree_hal_fence_join(3, parts, iree_allocator_system(), &both));
  OK(iree_hal_fence_extend(both, parts[3]));
  EXPECT_EQ(iree_hal_fence_timepoint_count(both), 2);
  OK(iree_hal_fence_signal(parts[3]));
  REFUSED(IREE_STATUS_DEFERRED, "", iree_hal_fence_query(both));
  EXPECT_EQ(query(iree_hal_fence_await(both)), IREE_STATUS_DEFERRED);
  mock_forget();
  REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "",
          iree_hal_fence_wait(both, iree_make_deadline(55)));
  CALLED("a.wait 3 55; b.wait 2 55");
  OK(iree_hal_fence_signal(parts[2]));
  OK(iree_hal_fence_query(both));
  OK(iree_wait_source_wait_one(iree_hal_fence_await(both),
                               iree_infinite_timeout()));
  mock_forget();
  iree_hal_fence_fail(both, iree_make_status(IREE_STATUS_INTERNAL));
  CALLED("a.fail INTERNAL; b.fail INTERNAL");
  REFUSED(IREE_STATUS_INTERNAL, "", iree_hal_fence_query(parts[0]));
  for (int i = 0; i < 4; ++i) iree_hal_fence_release(parts[i]);
  iree_hal_fence_release(both);
  iree_hal_semaphore_release(a);
  iree_hal_semaphore_release(b);
  CALLED("a.destroy; b.destroy");
}

TEST(the_null_fence_is_empty_and_reached) {
  iree_hal_fence_t *none = NULL, *joined = NULL;
  OK(iree_hal_fence_join(1, &none, iree_allocator_system(), &joined));
  EXPECT(joined == NULL);
  EXPECT_EQ(iree_hal_fence_timepoint_count(NULL), 0);
  EXPECT_EQ(iree_hal_fence_semaphore_list(NULL).count, 0);
  OK(iree_hal_fence_query(NULL));
  OK(iree_hal_fence_signal(NULL));
  OK(iree_hal_fence_wait(NULL, iree_immediate_timeout()));
  EXPECT(iree_wait_source_is_immediate(iree_hal_fence_await(NULL)));
}
