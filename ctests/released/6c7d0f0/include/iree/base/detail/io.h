// Inline functions of file handles and streams.

#ifndef HALYARD_IREE_BASE_DETAIL_IO_H_
#define HALYARD_IREE_BASE_DETAIL_IO_H_

static inline iree_io_file_handle_release_callback_t
iree_io_file_handle_release_callback_null(void) {
  iree_io_file_handle_release_callback_t none = {NULL, NULL};
  return none;
}

static inline iree_io_stream_release_callback_t
iree_io_stream_release_callback_null(void) {
  iree_io_stream_release_callback_t none = {NULL, NULL};
  return none;
}

static inline iree_io_file_handle_type_t iree_io_file_handle_type(
    const iree_io_file_handle_t* handle) {
  return iree_io_file_handle_primitive(handle).type;
}

// The result is valid while the handle is.
static inline iree_io_file_handle_primitive_value_t iree_io_file_handle_value(
    const iree_io_file_handle_t* handle) {
  return iree_io_file_handle_primitive(handle).value;
}

#endif  // HALYARD_IREE_BASE_DETAIL_IO_H_
