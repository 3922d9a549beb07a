// Bodies of the base types that cbindgen cannot express. iree/base/api.h
// includes this before most of its typedefs, so members use C's own types.

#ifndef HALYARD_IREE_BASE_DETAIL_LAYOUTS_H_
#define HALYARD_IREE_BASE_DETAIL_LAYOUTS_H_

struct iree_status_handle_t;

// Borrowed text. It need not end with a NUL.
struct iree_string_view_t {
  const char* data;
  size_t size;
};

// Two borrowed texts, each with two names.
struct iree_string_pair_t {
  union {
    iree_string_view_t first;
    iree_string_view_t key;
  };
  union {
    iree_string_view_t second;
    iree_string_view_t value;
  };
};

struct iree_byte_range_t {
  size_t offset;
  size_t length;
};

// In bytes, both multiples of a page size.
struct iree_page_range_t {
  size_t offset;
  size_t length;
};

union iree_wait_primitive_value_t {
  int reserved;
  struct {
    int fd;
  } event;
  union {
    __extension__ struct {
      int read_fd;
      int write_fd;
    };
    int fds[2];
  } pipe;
  void* local_futex;
};

// A borrowed operating system object that can be waited on.
struct iree_wait_primitive_t {
  // An IREE_WAIT_PRIMITIVE_TYPE_* value, which says what `value` holds.
  uint8_t type;
  iree_wait_primitive_value_t value;
};

// Something to wait for. It owns nothing: what `self` points to must outlive
// it. With a NULL `ctl` the wait is already over.
struct iree_wait_source_t {
  __extension__ union {
    struct {
      void* self;
      uint64_t data;
    };
    uint64_t storage[2];
  };
  struct iree_status_handle_t* (*ctl)(iree_wait_source_t wait_source,
                                      iree_wait_source_command_t command,
                                      const void* params, void** inout_ptr);
};

#endif  // HALYARD_IREE_BASE_DETAIL_LAYOUTS_H_
