// Arithmetic on sizes and addresses. Every alignment and page size must be a
// power of two, and no divisor may be zero.

#ifndef HALYARD_IREE_BASE_DETAIL_ALIGNMENT_H_
#define HALYARD_IREE_BASE_DETAIL_ALIGNMENT_H_

// These four may evaluate an argument twice.
#define iree_min(a, b) ((b) < (a) ? (b) : (a))
#define iree_max(a, b) ((b) < (a) ? (a) : (b))
#define iree_any_bit_set(value, bits) (((value) & (bits)) != 0)
#define iree_all_bits_set(value, bits) (((value) & (bits)) == (bits))

#define IREE_ARRAYSIZE(array) (sizeof(array) / sizeof((array)[0]))

// The size of `type`, padded so that any other type can follow it.
#define iree_sizeof_struct(type) iree_host_align(sizeof(type), iree_max_align_t)

static inline bool iree_is_power_of_two_uint64(uint64_t value) {
  return value != 0 && (value & (value - 1)) == 0;
}

// Rounds `value` up.
static inline uint64_t iree_align_uint64(uint64_t value, uint64_t alignment) {
  return value + ((0 - value) & (alignment - 1));
}

// Rounds `value` up.
static inline iree_host_size_t iree_host_align(iree_host_size_t value,
                                               iree_host_size_t alignment) {
  return iree_align_uint64(value, alignment);
}

static inline bool iree_host_size_is_power_of_two(iree_host_size_t value) {
  return iree_is_power_of_two_uint64(value);
}

static inline bool iree_host_size_has_alignment(iree_host_size_t value,
                                                iree_host_size_t alignment) {
  return (value & (alignment - 1)) == 0;
}

static inline iree_host_size_t iree_host_size_ceil_div(
    iree_host_size_t dividend, iree_host_size_t divisor) {
  return dividend / divisor + (dividend % divisor != 0);
}

static inline iree_host_size_t iree_host_size_floor_div(
    iree_host_size_t dividend, iree_host_size_t divisor) {
  return dividend / divisor;
}

// Rounds `value` up.
static inline iree_device_size_t iree_device_align(
    iree_device_size_t value, iree_device_size_t alignment) {
  return iree_align_uint64(value, alignment);
}

static inline bool iree_device_size_is_power_of_two(iree_device_size_t value) {
  return iree_is_power_of_two_uint64(value);
}

static inline bool iree_device_size_has_alignment(
    iree_device_size_t value, iree_device_size_t alignment) {
  return (value & (alignment - 1)) == 0;
}

static inline iree_device_size_t iree_device_size_ceil_div(
    iree_device_size_t dividend, iree_device_size_t divisor) {
  return dividend / divisor + (dividend % divisor != 0);
}

static inline iree_device_size_t iree_device_size_floor_div(
    iree_device_size_t dividend, iree_device_size_t divisor) {
  return dividend / divisor;
}

static inline iree_device_size_t iree_device_size_gcd(iree_device_size_t a,
                                                      iree_device_size_t b) {
  while (b != 0) {
    iree_device_size_t remainder = a % b;
    a = b;
    b = remainder;
  }
  return a;
}

static inline iree_device_size_t iree_device_size_lcm(iree_device_size_t a,
                                                      iree_device_size_t b) {
  return a == 0 ? 0 : a / iree_device_size_gcd(a, b) * b;
}

// Rounds `address` down to a page boundary.
static inline uintptr_t iree_page_align_start(uintptr_t address,
                                              iree_host_size_t page_size) {
  return address - (address & (page_size - 1));
}

// Rounds `address` up to a page boundary.
static inline uintptr_t iree_page_align_end(uintptr_t address,
                                            iree_host_size_t page_size) {
  return iree_align_uint64(address, page_size);
}

// The shortest range that covers both.
static inline iree_page_range_t iree_page_range_union(iree_page_range_t a,
                                                      iree_page_range_t b) {
  iree_page_range_t both = {iree_min(a.offset, b.offset), 0};
  both.length =
      iree_max(a.offset + a.length, b.offset + b.length) - both.offset;
  return both;
}

// Rounds the offset and the length up separately, so the result need not cover
// `range`. iree_page_align_range gives pages that do.
static inline iree_page_range_t iree_align_byte_range_to_pages(
    iree_byte_range_t range, iree_host_size_t page_size) {
  iree_page_range_t pages = {iree_page_align_end(range.offset, page_size),
                             iree_page_align_end(range.length, page_size)};
  return pages;
}

// Finds the whole pages that hold `range`, whose offset counts from `base`.
static inline void iree_page_align_range(void* base, iree_byte_range_t range,
                                         iree_host_size_t page_size,
                                         void** out_start,
                                         iree_host_size_t* out_length) {
  uintptr_t first_byte = (uintptr_t)base + range.offset;
  uintptr_t start = iree_page_align_start(first_byte, page_size);
  uintptr_t end = iree_page_align_end(first_byte + range.length, page_size);
  *out_start = (void*)start;
  *out_length = end - start;
}

#endif  // HALYARD_IREE_BASE_DETAIL_ALIGNMENT_H_
