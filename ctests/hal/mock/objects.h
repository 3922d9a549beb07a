// A host's own semaphores, channels, executable caches and objects that have
// only a destroy function.

#ifndef HALYARD_CTESTS_HAL_MOCK_OBJECTS_H_
#define HALYARD_CTESTS_HAL_MOCK_OBJECTS_H_

#include "log.h"

typedef struct mock_t {
  iree_hal_resource_t resource;
  const char* name;
  // These two are a semaphore's.
  uint64_t value;
  iree_status_t failure;
  // A device adds this to the mode of its command buffers.
  iree_hal_command_buffer_mode_t added_command_mode;
} mock_t;

static inline const char* name_of(const void* object) {
  return ((const mock_t*)object)->name;
}

static inline void* mock_new(const void* vtable, const char* name) {
  mock_t* mock = calloc(1, sizeof(*mock));
  iree_hal_resource_initialize(vtable, &mock->resource);
  mock->name = name;
  mock_live += 1;
  return mock;
}

static inline void mock_destroy(void* object) {
  NOTE("%s.destroy", name_of(object));
  iree_status_ignore(((mock_t*)object)->failure);
  mock_live -= 1;
  free(object);
}

#define MOCK_DESTROY(type) ((void (*)(type*))mock_destroy)

// Ends a mock function that makes an object.
#define MOCK_RETURN(out, object)       \
  IREE_RETURN_IF_ERROR(mock_status()); \
  *(out) = (object);                   \
  return iree_ok_status()

// An event, executable, file or layout.
static inline void* mock_plain(const char* name) {
  static const iree_hal_resource_vtable_t vtable = {
      MOCK_DESTROY(iree_hal_resource_t)};
  return mock_new(&vtable, name);
}

static inline iree_status_t semaphore_query(iree_hal_semaphore_t* semaphore,
                                            uint64_t* out_value) {
  mock_t* mock = (mock_t*)semaphore;
  *out_value = mock->value;
  return iree_status_clone(mock->failure);
}

static inline iree_status_t semaphore_signal(iree_hal_semaphore_t* semaphore,
                                             uint64_t value) {
  NOTE("%s.signal %" PRIu64, name_of(semaphore), value);
  MOCK_RETURN(&((mock_t*)semaphore)->value, value);
}

static inline void semaphore_fail(iree_hal_semaphore_t* semaphore,
                                  iree_status_t status) {
  NOTE("%s.fail %s", name_of(semaphore),
       iree_status_code_string(iree_status_code(status)));
  mock_t* mock = (mock_t*)semaphore;
  mock->failure = iree_status_join(mock->failure, status);
}

// Never blocks: a value not yet reached is a timeout.
static inline iree_status_t semaphore_wait(iree_hal_semaphore_t* semaphore,
                                           uint64_t value,
                                           iree_timeout_t timeout) {
  NOTE("%s.wait %" PRIu64 " %" PRId64, name_of(semaphore), value,
       timeout.nanos);
  IREE_RETURN_IF_ERROR(mock_status());
  return iree_status_from_code(((mock_t*)semaphore)->value < value
                                   ? IREE_STATUS_DEADLINE_EXCEEDED
                                   : IREE_STATUS_OK);
}

static inline iree_hal_semaphore_t* mock_semaphore(const char* name,
                                                   uint64_t value) {
  static const iree_hal_semaphore_vtable_t vtable = {
      MOCK_DESTROY(iree_hal_semaphore_t), semaphore_query, semaphore_signal,
      semaphore_fail, semaphore_wait};
  mock_t* mock = mock_new(&vtable, name);
  mock->value = value;
  return (iree_hal_semaphore_t*)mock;
}

static inline iree_hal_channel_t* mock_channel(const char* name);

static inline iree_status_t channel_split(iree_hal_channel_t* channel,
                                          int32_t color, int32_t key,
                                          uint32_t flags,
                                          iree_hal_channel_t** out_channel) {
  NOTE("%s.split %d %d %u", name_of(channel), color, key, flags);
  MOCK_RETURN(out_channel, mock_channel("part"));
}

static inline void channel_query(const iree_hal_channel_t* channel,
                                 int32_t* out_rank, int32_t* out_count) {
  NOTE("%s.query", name_of(channel));
  *out_rank = 2;
  *out_count = 5;
}

static inline iree_hal_channel_t* mock_channel(const char* name) {
  static const iree_hal_channel_vtable_t vtable = {
      MOCK_DESTROY(iree_hal_channel_t), channel_split, channel_query};
  return mock_new(&vtable, name);
}

static inline iree_status_t provider_query(
    iree_hal_channel_provider_t* provider, int32_t* out_rank,
    int32_t* out_count) {
  NOTE("%s.query", name_of(provider));
  *out_rank = 3;
  MOCK_RETURN(out_count, 8);
}

static inline iree_status_t provider_exchange(
    iree_hal_channel_provider_t* provider, iree_byte_span_t id) {
  NOTE("%s.exchange %.*s", name_of(provider), (int)id.data_length, id.data);
  return mock_status();
}

static inline iree_hal_channel_provider_t* mock_provider(const char* name) {
  static const iree_hal_channel_provider_vtable_t vtable = {
      MOCK_DESTROY(iree_hal_channel_provider_t), provider_query,
      provider_exchange};
  return mock_new(&vtable, name);
}

static inline bool cache_can_prepare(iree_hal_executable_cache_t* cache,
                                     uint32_t mode, iree_string_view_t format) {
  NOTE("%s.can_prepare %u %.*s", name_of(cache), mode, VIEW(format));
  return iree_string_view_equal(format, IREE_SV("mock"));
}

static inline iree_status_t cache_prepare(
    iree_hal_executable_cache_t* cache,
    const iree_hal_executable_params_t* params,
    iree_hal_executable_t** out_executable) {
  NOTE("%s.prepare %u %.*s %zu", name_of(cache), params->caching_mode,
       VIEW(params->executable_format), params->executable_data.data_length);
  MOCK_RETURN(out_executable, mock_plain("executable"));
}

static inline iree_hal_executable_cache_t* mock_cache(const char* name) {
  static const iree_hal_executable_cache_vtable_t vtable = {
      MOCK_DESTROY(iree_hal_executable_cache_t), cache_can_prepare,
      cache_prepare};
  return mock_new(&vtable, name);
}

#endif  // HALYARD_CTESTS_HAL_MOCK_OBJECTS_H_
