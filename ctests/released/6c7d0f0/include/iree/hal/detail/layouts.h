// Bodies of the HAL types that cbindgen cannot express. iree/hal/api.h
// includes this before most of its typedefs, so members use C's own types and
// their comments name the HAL's.

#ifndef HALYARD_IREE_HAL_DETAIL_LAYOUTS_H_
#define HALYARD_IREE_HAL_DETAIL_LAYOUTS_H_

// A borrowed range of `buffer` or, when that is NULL, of the buffer at
// `buffer_slot` in the binding table given at submission.
struct iree_hal_buffer_ref_t {
  // The binding number, in a descriptor set.
  uint32_t ordinal : 8;
  uint32_t buffer_slot : 24;
  iree_hal_buffer_t* buffer;
  iree_device_size_t offset;
  // In bytes, or IREE_WHOLE_BUFFER.
  iree_device_size_t length;
};

// The part of a mapping that only buffer implementations use.
struct iree_hal_buffer_mapping_impl_t {
  // From the start of the allocation.
  iree_device_size_t byte_offset;
  // An iree_hal_memory_access_t.
  uint16_t allowed_access;
  uint32_t is_persistent : 1;
  uint32_t reserved_flags : 31;
  // Free for the buffer's implementation, from map to unmap.
  uint64_t reserved[1];
};

union iree_hal_collective_op_t {
  uint32_t packed;
  __extension__ struct {
    // An iree_hal_collective_kind_t.
    uint8_t kind;
    // An iree_hal_collective_reduction_t.
    uint8_t reduction;
    // An iree_hal_collective_element_type_t.
    uint8_t element_type;
    uint8_t reserved;
  };
};

// One fill, copy or update, as `type` says. It borrows everything it names.
struct iree_hal_transfer_command_t {
  iree_hal_transfer_command_type_t type;
  __extension__ union {
    struct {
      iree_hal_buffer_t* target_buffer;
      iree_device_size_t target_offset;
      iree_device_size_t length;
      const void* pattern;
      iree_host_size_t pattern_length;
    } fill;
    struct {
      iree_hal_buffer_t* source_buffer;
      iree_device_size_t source_offset;
      iree_hal_buffer_t* target_buffer;
      iree_device_size_t target_offset;
      iree_device_size_t length;
    } copy;
    struct {
      const void* source_buffer;
      iree_host_size_t source_offset;
      iree_hal_buffer_t* target_buffer;
      iree_device_size_t target_offset;
      iree_device_size_t length;
    } update;
  };
};

// Memory that belongs to someone else. `type` says which handle is set.
struct iree_hal_external_buffer_t {
  iree_hal_external_buffer_type_t type;
  // An iree_hal_external_buffer_flags_t.
  uint32_t flags;
  iree_device_size_t size;
  union {
    struct {
      void* ptr;
    } host_allocation;
    struct {
      uint64_t ptr;
    } device_allocation;
    struct {
      int fd;
    } opaque_fd;
    struct {
      void* handle;
    } opaque_win32;
  } handle;
};

#endif  // HALYARD_IREE_HAL_DETAIL_LAYOUTS_H_
