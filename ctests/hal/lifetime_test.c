// Retain, release and destroy, for every kind of object with a vtable.

#include <pthread.h>

#include "mock/device.h"

// `make` gives a new object of the kind, named "it".
#define LIFETIME_TEST(kind, make)             \
  TEST(kind##_ends_with_its_last_reference) { \
    iree_hal_##kind##_t* object = make;       \
    mock_forget();                            \
    iree_hal_##kind##_retain(NULL);           \
    iree_hal_##kind##_release(NULL);          \
    iree_hal_##kind##_retain(object);         \
    iree_hal_resource_retain(object);         \
    iree_hal_##kind##_release(object);        \
    iree_hal_resource_release(object);        \
    CALLED("");                               \
    iree_hal_##kind##_release(object);        \
    CALLED("it.destroy");                     \
    iree_hal_resource_release(make);          \
    CALLED("it.destroy");                     \
    iree_hal_##kind##_destroy(make);          \
    CALLED("it.destroy");                     \
  }

static const iree_hal_allocator_vtable_t allocator_vtable = {
    .destroy = MOCK_DESTROY(iree_hal_allocator_t)};
static const iree_hal_command_buffer_vtable_t commands_vtable = {
    .destroy = MOCK_DESTROY(iree_hal_command_buffer_t)};
static const iree_hal_driver_vtable_t driver_vtable = {
    .destroy = MOCK_DESTROY(iree_hal_driver_t)};

LIFETIME_TEST(allocator, mock_new(&allocator_vtable, "it"))
LIFETIME_TEST(buffer, mock_buffer("it", 4, HOST_MEMORY, ANY_USAGE))
LIFETIME_TEST(channel, mock_channel("it"))
LIFETIME_TEST(channel_provider, mock_provider("it"))
LIFETIME_TEST(command_buffer, mock_new(&commands_vtable, "it"))
LIFETIME_TEST(descriptor_set_layout, mock_plain("it"))
LIFETIME_TEST(device, mock_device("it"))
LIFETIME_TEST(driver, mock_new(&driver_vtable, "it"))
LIFETIME_TEST(event, mock_plain("it"))
LIFETIME_TEST(executable, mock_plain("it"))
LIFETIME_TEST(executable_cache, mock_cache("it"))
LIFETIME_TEST(file, mock_plain("it"))
LIFETIME_TEST(pipeline_layout, mock_plain("it"))
LIFETIME_TEST(semaphore, mock_semaphore("it", 0))

static void* churn(void* event) {
  for (int i = 0; i < 100000; ++i) {
    iree_hal_event_retain(event);
    iree_hal_resource_release(event);
  }
  return NULL;
}

TEST(the_library_and_the_headers_share_one_count_across_threads) {
  mock_t* event = mock_plain("it");
  mock_forget();
  pthread_t threads[4];
  for (int i = 0; i < 4; ++i) {
    EXPECT_EQ(pthread_create(&threads[i], NULL, churn, event), 0);
  }
  for (int i = 0; i < 4; ++i) pthread_join(threads[i], NULL);
  CALLED("");
  iree_hal_resource_release(event);
  CALLED("it.destroy");
}
