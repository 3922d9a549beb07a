// Byte spans and the built-in host allocators.

#ifndef HALYARD_IREE_BASE_DETAIL_MEMORY_H_
#define HALYARD_IREE_BASE_DETAIL_MEMORY_H_

#define IREE_STATISTICS(...) __VA_ARGS__
#ifdef _WIN32
#define iree_alloca(size) _alloca(size)
#else
#define iree_alloca(size) alloca(size)
#endif

static inline iree_byte_span_t iree_make_byte_span(void* data,
                                                   iree_host_size_t length) {
  iree_byte_span_t span = {(uint8_t*)data, length};
  return span;
}

static inline iree_const_byte_span_t iree_make_const_byte_span(
    const void* data, iree_host_size_t length) {
  iree_const_byte_span_t span = {(const uint8_t*)data, length};
  return span;
}

static inline iree_byte_span_t iree_byte_span_empty(void) {
  return iree_make_byte_span(NULL, 0);
}

static inline iree_const_byte_span_t iree_const_byte_span_empty(void) {
  return iree_make_const_byte_span(NULL, 0);
}

static inline bool iree_byte_span_is_empty(iree_byte_span_t span) {
  return !(span.data && span.data_length);
}

static inline bool iree_const_byte_span_is_empty(iree_const_byte_span_t span) {
  return !(span.data && span.data_length);
}

// Adds const.
static inline iree_const_byte_span_t iree_const_cast_byte_span(
    iree_byte_span_t span) {
  return iree_make_const_byte_span(span.data, span.data_length);
}

// Removes const.
static inline iree_byte_span_t iree_cast_const_byte_span(
    iree_const_byte_span_t span) {
  return iree_make_byte_span((void*)(uintptr_t)span.data, span.data_length);
}

// Allocates with malloc.
static inline iree_allocator_t iree_allocator_system(void) {
  iree_allocator_t allocator = {NULL, iree_allocator_system_ctl};
  return allocator;
}

// Refuses to allocate, and frees nothing.
static inline iree_allocator_t iree_allocator_null(void) {
  iree_allocator_t allocator = {NULL, NULL};
  return allocator;
}

static inline bool iree_allocator_is_null(iree_allocator_t allocator) {
  return !allocator.ctl;
}

// Declares the variable `name` with room for `bytes` bytes. Pass `&name.header`
// to iree_allocator_inline_arena.
#define IREE_ALLOCATOR_INLINE_STORAGE(name, bytes) \
  struct {                                         \
    iree_allocator_inline_storage_t header;        \
    uint8_t data[bytes];                           \
  } name = {{sizeof(name.data), 0, 0, name.data}, {0}};

// Allocates from `storage`, which must outlive the allocator and its memory.
// One thread at a time may use the allocator.
static inline iree_allocator_t iree_allocator_inline_arena(
    iree_allocator_inline_storage_t* storage) {
  iree_allocator_t allocator = {storage, iree_allocator_inline_arena_ctl};
  return allocator;
}

#endif  // HALYARD_IREE_BASE_DETAIL_MEMORY_H_
