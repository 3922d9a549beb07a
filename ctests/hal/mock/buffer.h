// A host's own buffer, and a heap allocator that the tests share. A mock
// buffer that is not host-visible maps by emulation, through its device.

#ifndef HALYARD_CTESTS_HAL_MOCK_BUFFER_H_
#define HALYARD_CTESTS_HAL_MOCK_BUFFER_H_

#include "log.h"

#define HOST_MEMORY \
  (IREE_HAL_MEMORY_TYPE_HOST_LOCAL | IREE_HAL_MEMORY_TYPE_DEVICE_VISIBLE)
#define DEVICE_MEMORY IREE_HAL_MEMORY_TYPE_DEVICE_LOCAL
#define ANY_USAGE                                                    \
  (IREE_HAL_BUFFER_USAGE_TRANSFER | IREE_HAL_BUFFER_USAGE_DISPATCH | \
   IREE_HAL_BUFFER_USAGE_MAPPING)

static inline iree_hal_allocator_t* shared_heap(void) {
  static iree_hal_allocator_t* heap;
  if (!heap) {
    OK(iree_hal_allocator_create_heap(IREE_SV("heap"), iree_allocator_system(),
                                      iree_allocator_system(), &heap));
  }
  return heap;
}

typedef struct mock_buffer_t {
  iree_hal_buffer_t base;
  const char* name;
  iree_hal_device_t* device;
  uint8_t bytes[];
} mock_buffer_t;

static inline mock_buffer_t* as_mock(iree_hal_buffer_t* buffer) {
  return (mock_buffer_t*)buffer;
}

static inline bool is_emulated(iree_hal_buffer_t* buffer) {
  return !(buffer->memory_type & IREE_HAL_MEMORY_TYPE_HOST_VISIBLE);
}

static inline void buffer_destroy(iree_hal_buffer_t* buffer) {
  NOTE("%s.destroy", as_mock(buffer)->name);
  mock_live -= 1;
  free(buffer);
}

static inline iree_status_t buffer_map(iree_hal_buffer_t* buffer, uint32_t mode,
                                       uint16_t access, size_t offset,
                                       size_t length,
                                       iree_hal_buffer_mapping_t* mapping) {
  mock_buffer_t* mock = as_mock(buffer);
  NOTE("%s.map %u %u %zu+%zu", mock->name, mode, access, offset, length);
  if (is_emulated(buffer)) {
    return iree_hal_buffer_emulated_map_range(mock->device, buffer, mode,
                                              access, offset, length, mapping);
  }
  mapping->contents = iree_make_byte_span(mock->bytes + offset, length);
  return mock_status();
}

static inline iree_status_t buffer_unmap(iree_hal_buffer_t* buffer,
                                         size_t offset, size_t length,
                                         iree_hal_buffer_mapping_t* mapping) {
  mock_buffer_t* mock = as_mock(buffer);
  NOTE("%s.unmap %zu+%zu", mock->name, offset, length);
  if (is_emulated(buffer)) {
    return iree_hal_buffer_emulated_unmap_range(mock->device, buffer, offset,
                                                length, mapping);
  }
  return mock_status();
}

static inline iree_status_t buffer_invalidate(iree_hal_buffer_t* buffer,
                                              size_t offset, size_t length) {
  NOTE("%s.invalidate %zu+%zu", as_mock(buffer)->name, offset, length);
  return mock_status();
}

static inline iree_status_t buffer_flush(iree_hal_buffer_t* buffer,
                                         size_t offset, size_t length) {
  NOTE("%s.flush %zu+%zu", as_mock(buffer)->name, offset, length);
  return mock_status();
}

static const iree_hal_buffer_vtable_t mock_buffer_vtable = {
    iree_hal_buffer_recycle, buffer_destroy, buffer_map, buffer_unmap,
    buffer_invalidate,       buffer_flush};

static inline iree_hal_buffer_t* mock_buffer(const char* name, size_t size,
                                             iree_hal_memory_type_t type,
                                             iree_hal_buffer_usage_t usage) {
  mock_buffer_t* mock = calloc(1, sizeof(*mock) + size);
  iree_hal_buffer_initialize(iree_allocator_system(), NULL, &mock->base, size,
                             0, size, type, IREE_HAL_MEMORY_ACCESS_ALL, usage,
                             &mock_buffer_vtable, &mock->base);
  mock->name = name;
  mock_live += 1;
  return &mock->base;
}

static inline const char* buffer_name(iree_hal_buffer_t* buffer) {
  return iree_hal_resource_is(buffer, &mock_buffer_vtable)
             ? as_mock(buffer)->name
             : "heap";
}

// The bytes of a mock or heap buffer, as its device sees them.
static inline uint8_t* bytes_of(iree_hal_buffer_t* buffer) {
  if (iree_hal_resource_is(buffer, &mock_buffer_vtable)) {
    return as_mock(buffer)->bytes;
  }
  iree_hal_buffer_mapping_t mapping;
  OK(iree_hal_buffer_map_range(buffer, IREE_HAL_MAPPING_MODE_PERSISTENT,
                               IREE_HAL_MEMORY_ACCESS_ANY, 0, IREE_WHOLE_BUFFER,
                               &mapping));
  return mapping.contents.data;
}

#define EXPECT_BYTES(buffer, text)                                        \
  EXPECT_TEXT(iree_make_string_view((const char*)bytes_of(buffer),        \
                                    iree_hal_buffer_byte_length(buffer)), \
              text)

#endif  // HALYARD_CTESTS_HAL_MOCK_BUFFER_H_
