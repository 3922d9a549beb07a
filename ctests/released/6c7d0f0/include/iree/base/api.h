// Generated from the Rust sources; scripts/update-headers rewrites it.
#ifndef HALYARD_IREE_BASE_API_H_
#define HALYARD_IREE_BASE_API_H_

#include "iree/base/detail/config.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct iree_allocator_alloc_params_t iree_allocator_alloc_params_t;
typedef struct iree_allocator_inline_storage_t iree_allocator_inline_storage_t;
typedef struct iree_allocator_t iree_allocator_t;
typedef struct iree_bitfield_string_mapping_t iree_bitfield_string_mapping_t;
typedef struct iree_bitfield_string_temp_t iree_bitfield_string_temp_t;
typedef struct iree_byte_range_t iree_byte_range_t;
typedef struct iree_byte_span_t iree_byte_span_t;
typedef struct iree_const_byte_span_t iree_const_byte_span_t;
typedef struct iree_io_file_handle_primitive_t iree_io_file_handle_primitive_t;
typedef struct iree_io_file_handle_primitive_value_t iree_io_file_handle_primitive_value_t;
typedef struct iree_io_file_handle_release_callback_t iree_io_file_handle_release_callback_t;
typedef struct iree_io_file_handle_t iree_io_file_handle_t;
typedef struct iree_io_stream_release_callback_t iree_io_stream_release_callback_t;
typedef struct iree_io_stream_t iree_io_stream_t;
typedef struct iree_io_stream_vtable_t iree_io_stream_vtable_t;
typedef struct iree_loop_call_params_t iree_loop_call_params_t;
typedef struct iree_loop_callback_t iree_loop_callback_t;
typedef struct iree_loop_dispatch_params_t iree_loop_dispatch_params_t;
typedef struct iree_loop_drain_params_t iree_loop_drain_params_t;
typedef struct iree_loop_inline_storage_t iree_loop_inline_storage_t;
typedef struct iree_loop_t iree_loop_t;
typedef struct iree_loop_wait_multi_params_t iree_loop_wait_multi_params_t;
typedef struct iree_loop_wait_one_params_t iree_loop_wait_one_params_t;
typedef struct iree_loop_wait_until_params_t iree_loop_wait_until_params_t;
typedef struct iree_page_range_t iree_page_range_t;
typedef struct iree_status_handle_t iree_status_handle_t;
typedef struct iree_string_builder_t iree_string_builder_t;
typedef struct iree_string_pair_builder_t iree_string_pair_builder_t;
typedef struct iree_string_pair_t iree_string_pair_t;
typedef struct iree_string_view_list_t iree_string_view_list_t;
typedef struct iree_string_view_t iree_string_view_t;
typedef struct iree_timeout_t iree_timeout_t;
typedef struct iree_wait_primitive_t iree_wait_primitive_t;
typedef union iree_wait_primitive_value_t iree_wait_primitive_value_t;
typedef struct iree_wait_source_export_params_t iree_wait_source_export_params_t;
typedef struct iree_wait_source_t iree_wait_source_t;
typedef struct iree_wait_source_wait_params_t iree_wait_source_wait_params_t;

typedef enum iree_allocator_command_e {
  IREE_ALLOCATOR_COMMAND_MALLOC = 0,
  IREE_ALLOCATOR_COMMAND_CALLOC = 1,
  IREE_ALLOCATOR_COMMAND_REALLOC = 2,
  IREE_ALLOCATOR_COMMAND_FREE = 3,
} iree_allocator_command_t;

enum iree_io_file_access_bits_t {
  IREE_IO_FILE_ACCESS_READ = 1,
  IREE_IO_FILE_ACCESS_WRITE = 2,
};

typedef enum iree_io_file_handle_type_e {
  IREE_IO_FILE_HANDLE_TYPE_HOST_ALLOCATION = 0,
} iree_io_file_handle_type_t;

enum iree_io_stream_mode_bits_t {
  IREE_IO_STREAM_MODE_READABLE = 1,
  IREE_IO_STREAM_MODE_WRITABLE = 2,
  IREE_IO_STREAM_MODE_RESIZABLE = 4,
  IREE_IO_STREAM_MODE_SEEKABLE = 8,
  IREE_IO_STREAM_MODE_MAPPABLE = 0x10,
};

typedef enum iree_io_stream_seek_mode_t {
  IREE_IO_STREAM_SEEK_SET = 0,
  IREE_IO_STREAM_SEEK_FROM_CURRENT = 1,
  IREE_IO_STREAM_SEEK_FROM_END = 2,
} iree_io_stream_seek_mode_t;

enum iree_loop_command_e {
  IREE_LOOP_COMMAND_CALL = 0,
  IREE_LOOP_COMMAND_DISPATCH = 1,
  IREE_LOOP_COMMAND_WAIT_UNTIL = 2,
  IREE_LOOP_COMMAND_WAIT_ONE = 3,
  IREE_LOOP_COMMAND_WAIT_ANY = 4,
  IREE_LOOP_COMMAND_WAIT_ALL = 5,
  IREE_LOOP_COMMAND_DRAIN = 6,
  IREE_LOOP_COMMAND_MAX = 6,
};

typedef enum iree_loop_priority_e {
  IREE_LOOP_PRIORITY_DEFAULT = 0,
} iree_loop_priority_t;

typedef enum iree_status_code_e {
  IREE_STATUS_OK = 0,
  IREE_STATUS_CANCELLED = 1,
  IREE_STATUS_UNKNOWN = 2,
  IREE_STATUS_INVALID_ARGUMENT = 3,
  IREE_STATUS_DEADLINE_EXCEEDED = 4,
  IREE_STATUS_NOT_FOUND = 5,
  IREE_STATUS_ALREADY_EXISTS = 6,
  IREE_STATUS_PERMISSION_DENIED = 7,
  IREE_STATUS_RESOURCE_EXHAUSTED = 8,
  IREE_STATUS_FAILED_PRECONDITION = 9,
  IREE_STATUS_ABORTED = 10,
  IREE_STATUS_OUT_OF_RANGE = 11,
  IREE_STATUS_UNIMPLEMENTED = 12,
  IREE_STATUS_INTERNAL = 13,
  IREE_STATUS_UNAVAILABLE = 14,
  IREE_STATUS_DATA_LOSS = 15,
  IREE_STATUS_UNAUTHENTICATED = 16,
  IREE_STATUS_DEFERRED = 17,
  IREE_STATUS_CODE_MASK = 31,
} iree_status_code_t;

typedef enum iree_timeout_type_e {
  IREE_TIMEOUT_ABSOLUTE = 0,
  IREE_TIMEOUT_RELATIVE = 1,
} iree_timeout_type_t;

enum iree_wait_primitive_type_bits_t {
  IREE_WAIT_PRIMITIVE_TYPE_NONE = 0,
  IREE_WAIT_PRIMITIVE_TYPE_EVENT_FD = 1,
  IREE_WAIT_PRIMITIVE_TYPE_SYNC_FILE = 2,
  IREE_WAIT_PRIMITIVE_TYPE_PIPE = 3,
  IREE_WAIT_PRIMITIVE_TYPE_WIN32_HANDLE = 4,
  IREE_WAIT_PRIMITIVE_TYPE_LOCAL_FUTEX = 5,
  IREE_WAIT_PRIMITIVE_TYPE_JAVASCRIPT_PROMISE = 6,
  IREE_WAIT_PRIMITIVE_TYPE_ANY = 0xff,
};

typedef enum iree_wait_source_command_e {
  IREE_WAIT_SOURCE_COMMAND_QUERY = 0,
  IREE_WAIT_SOURCE_COMMAND_WAIT_ONE = 1,
  IREE_WAIT_SOURCE_COMMAND_EXPORT = 2,
} iree_wait_source_command_t;

#include "iree/base/detail/layouts.h"

typedef int64_t iree_time_t;

typedef size_t iree_host_size_t;

struct iree_allocator_alloc_params_t {
  iree_host_size_t byte_length;
};

// NULL for success. Any other status has one owner, who returns, consumes or frees it.
typedef iree_status_handle_t *iree_status_t;

typedef iree_status_t (*iree_allocator_ctl_fn_t)(void *self,
                                                 iree_allocator_command_t command,
                                                 const void *params,
                                                 void **inout_ptr);

// A source of host memory. One given to a device is also called from the library's own threads.
struct iree_allocator_t {
  void *self;
  iree_allocator_ctl_fn_t ctl;
};

// Declare one with IREE_ALLOCATOR_INLINE_STORAGE.
struct iree_allocator_inline_storage_t {
  iree_host_size_t capacity;
  iree_host_size_t length;
  iree_host_size_t head_size;
  uint8_t *buffer;
};

// A name for a group of bits. Groups come before the single bits that they hold.
struct iree_bitfield_string_mapping_t {
  uint32_t bits;
  struct iree_string_view_t string;
};

// Room for one formatted flag word.
struct iree_bitfield_string_temp_t {
  char buffer[128];
};

// Holds an inline loop's first failure.
struct iree_loop_inline_storage_t {
  uint8_t opaque[512];
  iree_status_t status;
};

typedef uint32_t iree_io_file_access_t;

// Borrowed, writable bytes.
struct iree_byte_span_t {
  uint8_t *data;
  iree_host_size_t data_length;
};

struct iree_io_file_handle_primitive_value_t {
  struct iree_byte_span_t host_allocation;
};

struct iree_io_file_handle_primitive_t {
  iree_io_file_handle_type_t type;
  struct iree_io_file_handle_primitive_value_t value;
};

typedef void (*iree_io_file_handle_release_fn_t)(void *user_data,
                                                 struct iree_io_file_handle_primitive_t handle_primitive);

struct iree_io_file_handle_release_callback_t {
  iree_io_file_handle_release_fn_t fn;
  void *user_data;
};

typedef uint32_t iree_io_stream_mode_t;

typedef int64_t iree_io_stream_pos_t;

// Borrowed, read-only bytes.
struct iree_const_byte_span_t {
  const uint8_t *data;
  iree_host_size_t data_length;
};

struct iree_io_stream_vtable_t {
  void (*destroy)(struct iree_io_stream_t *stream);
  iree_io_stream_pos_t (*offset)(struct iree_io_stream_t *stream);
  iree_io_stream_pos_t (*length)(struct iree_io_stream_t *stream);
  iree_status_t (*seek)(struct iree_io_stream_t *stream,
                        iree_io_stream_seek_mode_t seek_mode,
                        iree_io_stream_pos_t seek_offset);
  iree_status_t (*read)(struct iree_io_stream_t *stream,
                        iree_host_size_t buffer_capacity,
                        void *buffer,
                        iree_host_size_t *out_buffer_length);
  iree_status_t (*write)(struct iree_io_stream_t *stream,
                         iree_host_size_t buffer_length,
                         const void *buffer);
  iree_status_t (*fill)(struct iree_io_stream_t *stream,
                        iree_io_stream_pos_t count,
                        const void *pattern,
                        iree_host_size_t pattern_length);
  iree_status_t (*map_read)(struct iree_io_stream_t *stream,
                            iree_host_size_t length,
                            struct iree_const_byte_span_t *out_span);
  iree_status_t (*map_write)(struct iree_io_stream_t *stream,
                             iree_host_size_t length,
                             struct iree_byte_span_t *out_span);
};

// The start of every stream. `reserved` is padding in IREE; leave it zero.
struct iree_io_stream_t {
  iree_atomic_ref_count_t ref_count;
  uint32_t reserved;
  const struct iree_io_stream_vtable_t *vtable;
  iree_io_stream_mode_t mode;
};

typedef void (*iree_io_stream_release_fn_t)(void *user_data, struct iree_io_stream_t *stream);

struct iree_io_stream_release_callback_t {
  iree_io_stream_release_fn_t fn;
  void *user_data;
};

typedef uint32_t iree_loop_command_t;

typedef iree_status_t (*iree_loop_ctl_fn_t)(void *self,
                                            iree_loop_command_t command,
                                            const void *params,
                                            void **inout_ptr);

struct iree_loop_t {
  void *self;
  iree_loop_ctl_fn_t ctl;
};

// Owns `status`. What it returns fails the loop.
typedef iree_status_t (*iree_loop_callback_fn_t)(void *user_data,
                                                 struct iree_loop_t loop,
                                                 iree_status_t status);

typedef iree_status_t (*iree_loop_workgroup_fn_t)(void *user_data,
                                                  struct iree_loop_t loop,
                                                  uint32_t workgroup_x,
                                                  uint32_t workgroup_y,
                                                  uint32_t workgroup_z);

struct iree_loop_callback_t {
  iree_loop_callback_fn_t fn;
  void *user_data;
};

struct iree_loop_call_params_t {
  struct iree_loop_callback_t callback;
  iree_loop_priority_t priority;
};

struct iree_loop_dispatch_params_t {
  struct iree_loop_callback_t callback;
  iree_loop_workgroup_fn_t workgroup_fn;
  uint32_t workgroup_count_xyz[3];
};

struct iree_loop_wait_until_params_t {
  struct iree_loop_callback_t callback;
  iree_time_t deadline_ns;
};

typedef iree_status_t (*iree_wait_source_ctl_fn_t)(struct iree_wait_source_t wait_source,
                                                   iree_wait_source_command_t command,
                                                   const void *params,
                                                   void **inout_ptr);

struct iree_loop_wait_one_params_t {
  struct iree_loop_callback_t callback;
  iree_time_t deadline_ns;
  struct iree_wait_source_t wait_source;
};

struct iree_loop_wait_multi_params_t {
  struct iree_loop_callback_t callback;
  iree_time_t deadline_ns;
  iree_host_size_t count;
  struct iree_wait_source_t *wait_sources;
};

struct iree_loop_drain_params_t {
  iree_time_t deadline_ns;
};

// With an allocator it grows; with fixed storage it fills up; with neither it only counts.
struct iree_string_builder_t {
  struct iree_allocator_t allocator;
  char *buffer;
  iree_host_size_t size;
  iree_host_size_t capacity;
};

// A growing list of pairs, and the strings that it has been asked to own.
struct iree_string_pair_builder_t {
  struct iree_allocator_t allocator;
  struct iree_string_pair_t *pairs;
  iree_host_size_t pairs_size;
  iree_host_size_t pairs_capacity;
  char **temp_strings;
  iree_host_size_t temp_strings_size;
  iree_host_size_t temp_strings_capacity;
};

typedef int64_t iree_duration_t;

// A deadline, or a duration from the start of the call.
struct iree_timeout_t {
  iree_timeout_type_t type;
  iree_time_t nanos;
};

typedef size_t iree_device_size_t;

struct iree_string_view_list_t {
  iree_host_size_t count;
  const struct iree_string_view_t *values;
};

typedef uint8_t iree_wait_primitive_type_t;

struct iree_wait_source_wait_params_t {
  struct iree_timeout_t timeout;
};

struct iree_wait_source_export_params_t {
  iree_wait_primitive_type_t target_type;
  struct iree_timeout_t timeout;
};

// -------------------------------------------------------------------------------------------------
// Host memory.
// -------------------------------------------------------------------------------------------------

// Allocates zeroed memory.
// Ownership: free the result with iree_allocator_free.
// Threads: any, as far as the allocator allows.
iree_status_t iree_allocator_malloc(iree_allocator_t allocator,
                                    iree_host_size_t byte_length,
                                    void **out_ptr);

// Allocates memory with unspecified contents.
// Ownership: free the result with iree_allocator_free.
// Threads: any, as far as the allocator allows.
iree_status_t iree_allocator_malloc_uninitialized(iree_allocator_t allocator,
                                                  iree_host_size_t byte_length,
                                                  void **out_ptr);

// Resizes `*inout_ptr`, which may be NULL.
// Ownership: the caller keeps the old memory on failure, and the new on success.
// Threads: any, as far as the allocator allows.
iree_status_t iree_allocator_realloc(iree_allocator_t allocator,
                                     iree_host_size_t byte_length,
                                     void **inout_ptr);

// Copies bytes into new memory.
// Ownership: free the result with iree_allocator_free.
// Threads: any, as far as the allocator allows.
iree_status_t iree_allocator_clone(iree_allocator_t allocator,
                                   iree_const_byte_span_t source_bytes,
                                   void **out_ptr);

// Frees memory. NULL is allowed.
// Ownership: consumes `ptr`.
// Threads: any, as far as the allocator allows.
void iree_allocator_free(iree_allocator_t allocator, void *ptr);

// Allocates zeroed memory whose byte at `offset` is aligned.
// Ownership: free the result with iree_allocator_free_aligned.
// Threads: any, as far as the allocator allows.
iree_status_t iree_allocator_malloc_aligned(iree_allocator_t allocator,
                                            iree_host_size_t byte_length,
                                            iree_host_size_t min_alignment,
                                            iree_host_size_t offset,
                                            void **out_ptr);

// Resizes aligned memory, with the alignment and offset that it was given first.
// Ownership: the caller keeps the old memory on failure, and the new on success.
// Threads: any, as far as the allocator allows.
iree_status_t iree_allocator_realloc_aligned(iree_allocator_t allocator,
                                             iree_host_size_t byte_length,
                                             iree_host_size_t min_alignment,
                                             iree_host_size_t offset,
                                             void **inout_ptr);

// Frees aligned memory. NULL is allowed.
// Ownership: consumes `ptr`.
// Threads: any, as far as the allocator allows.
void iree_allocator_free_aligned(iree_allocator_t allocator, void *ptr);

// The control function of iree_allocator_system, over the C heap.
// Ownership: borrows its arguments.
// Threads: any, as far as the allocator allows.
iree_status_t iree_allocator_system_ctl(void *self_,
                                        iree_allocator_command_t command,
                                        const void *params,
                                        void **inout_ptr);

// The control function of iree_allocator_inline_arena.
// Threads: one at a time for each arena.
// Ownership: borrows its arguments.
iree_status_t iree_allocator_inline_arena_ctl(void *self_,
                                              iree_allocator_command_t command,
                                              const void *params,
                                              void **inout_ptr);

// -------------------------------------------------------------------------------------------------
// Flag words as text.
// -------------------------------------------------------------------------------------------------

// Reads names and numbers joined by `|`, in any letter case.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_bitfield_parse(iree_string_view_t value,
                                  iree_host_size_t mapping_count,
                                  const iree_bitfield_string_mapping_t *mappings,
                                  uint32_t *out_value);

// Appends the names of the bits, and any others in hex.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_bitfield_format(uint32_t value,
                                   iree_host_size_t mapping_count,
                                   const iree_bitfield_string_mapping_t *mappings,
                                   iree_string_builder_t *string_builder);

// Formats the bits; "(error)" if the text does not fit.
// Ownership: the result points into `out_temp`.
// Threads: any.
iree_string_view_t iree_bitfield_format_inline(uint32_t value,
                                               iree_host_size_t mapping_count,
                                               const iree_bitfield_string_mapping_t *mappings,
                                               iree_bitfield_string_temp_t *out_temp);

// -------------------------------------------------------------------------------------------------
// File handles and streams.
// -------------------------------------------------------------------------------------------------

// Wraps a file.
// Ownership: release the result. The callback runs when its last reference goes.
// Threads: any for a file handle; one at a time for each stream.
iree_status_t iree_io_file_handle_wrap(iree_io_file_access_t allowed_access,
                                       iree_io_file_handle_primitive_t handle_primitive,
                                       iree_io_file_handle_release_callback_t release_callback,
                                       iree_allocator_t host_allocator,
                                       iree_io_file_handle_t **out_handle);

// Wraps host memory as a file.
// Ownership: release the result. The memory must live until the callback runs.
// Threads: any for a file handle; one at a time for each stream.
iree_status_t iree_io_file_handle_wrap_host_allocation(iree_io_file_access_t allowed_access,
                                                       iree_byte_span_t host_allocation,
                                                       iree_io_file_handle_release_callback_t release_callback,
                                                       iree_allocator_t host_allocator,
                                                       iree_io_file_handle_t **out_handle);

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_io_file_handle_retain(iree_io_file_handle_t *handle);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_io_file_handle_release(iree_io_file_handle_t *handle);

// What may be done to the file.
// Ownership: borrows its arguments.
// Threads: any for a file handle; one at a time for each stream.
iree_io_file_access_t iree_io_file_handle_access(const iree_io_file_handle_t *handle);

// What the handle wraps.
// Ownership: borrows its arguments.
// Threads: any for a file handle; one at a time for each stream.
iree_io_file_handle_primitive_t iree_io_file_handle_primitive(const iree_io_file_handle_t *handle);

// Completes pending writes, of which host memory has none.
// Ownership: borrows its arguments.
// Threads: any for a file handle; one at a time for each stream.
iree_status_t iree_io_file_handle_flush(iree_io_file_handle_t *handle);

// Opens a stream over the file from `file_offset`.
// Ownership: release the result, which holds the handle.
// Threads: any for a file handle; one at a time for each stream.
iree_status_t iree_io_stream_open(iree_io_stream_mode_t mode,
                                  iree_io_file_handle_t *file_handle,
                                  uint64_t file_offset,
                                  iree_allocator_t host_allocator,
                                  iree_io_stream_t **out_stream);

// Writes a range of a file to the stream.
// Ownership: borrows its arguments.
// Threads: any for a file handle; one at a time for each stream.
iree_status_t iree_io_stream_write_file(iree_io_stream_t *stream,
                                        iree_io_file_handle_t *source_file_handle,
                                        uint64_t source_file_offset,
                                        iree_io_stream_pos_t length,
                                        iree_allocator_t host_allocator);

// Adds a reference. NULL is allowed.
// Ownership: the caller must release it.
// Threads: any.
void iree_io_stream_retain(iree_io_stream_t *stream);

// Drops a reference. NULL is allowed.
// Ownership: consumes one reference.
// Threads: any.
void iree_io_stream_release(iree_io_stream_t *stream);

// Destroys it whatever its count. Hosts release it instead.
// Ownership: consumes `stream`.
// Threads: no other may be using it.
void iree_io_stream_destroy(iree_io_stream_t *stream);

// What may be done to the stream.
// Ownership: borrows its arguments.
// Threads: any for a file handle; one at a time for each stream.
iree_io_stream_mode_t iree_io_stream_mode(const iree_io_stream_t *stream);

// The current position.
// Ownership: borrows its arguments.
// Threads: any for a file handle; one at a time for each stream.
iree_io_stream_pos_t iree_io_stream_offset(iree_io_stream_t *stream);

// The stream's size.
// Ownership: borrows its arguments.
// Threads: any for a file handle; one at a time for each stream.
iree_io_stream_pos_t iree_io_stream_length(iree_io_stream_t *stream);

// Whether the position is at the end.
// Ownership: borrows its arguments.
// Threads: any for a file handle; one at a time for each stream.
bool iree_io_stream_is_eos(iree_io_stream_t *stream);

// Moves the position.
// Ownership: borrows its arguments.
// Threads: any for a file handle; one at a time for each stream.
iree_status_t iree_io_stream_seek(iree_io_stream_t *stream,
                                  iree_io_stream_seek_mode_t seek_mode,
                                  iree_io_stream_pos_t seek_offset);

// Moves forward to the next multiple of a power of two.
// Ownership: borrows its arguments.
// Threads: any for a file handle; one at a time for each stream.
iree_status_t iree_io_stream_seek_to_alignment(iree_io_stream_t *stream,
                                               iree_io_stream_pos_t alignment);

// Reads up to `buffer_capacity` bytes; exactly that many if `out_buffer_length` is NULL.
// Ownership: borrows its arguments.
// Threads: any for a file handle; one at a time for each stream.
iree_status_t iree_io_stream_read(iree_io_stream_t *stream,
                                  iree_host_size_t buffer_capacity,
                                  void *buffer,
                                  iree_host_size_t *out_buffer_length);

// Writes bytes.
// Ownership: borrows its arguments.
// Threads: any for a file handle; one at a time for each stream.
iree_status_t iree_io_stream_write(iree_io_stream_t *stream,
                                   iree_host_size_t buffer_length,
                                   const void *buffer);

// Writes one byte.
// Ownership: borrows its arguments.
// Threads: any for a file handle; one at a time for each stream.
iree_status_t iree_io_stream_write_char(iree_io_stream_t *stream, char c);

// Writes text, with no terminator.
// Ownership: borrows its arguments.
// Threads: any for a file handle; one at a time for each stream.
iree_status_t iree_io_stream_write_string(iree_io_stream_t *stream, iree_string_view_t value);

// Writes `count` copies of a pattern of 1, 2, 4 or 8 bytes.
// Ownership: borrows its arguments.
// Threads: any for a file handle; one at a time for each stream.
iree_status_t iree_io_stream_fill(iree_io_stream_t *stream,
                                  iree_io_stream_pos_t count,
                                  const void *pattern,
                                  iree_host_size_t pattern_length);

// Gives the next `length` bytes in place, and moves past them.
// Ownership: the span is the stream's.
// Threads: any for a file handle; one at a time for each stream.
iree_status_t iree_io_stream_map_read(iree_io_stream_t *stream,
                                      iree_host_size_t length,
                                      iree_const_byte_span_t *out_span);

// Gives the next `length` bytes to write in place, and moves past them.
// Ownership: the span is the stream's.
// Threads: any for a file handle; one at a time for each stream.
iree_status_t iree_io_stream_map_write(iree_io_stream_t *stream,
                                       iree_host_size_t length,
                                       iree_byte_span_t *out_span);

// Copies `length` bytes between streams.
// Ownership: borrows its arguments.
// Threads: any for a file handle; one at a time for each stream.
iree_status_t iree_io_stream_copy(iree_io_stream_t *source_stream,
                                  iree_io_stream_t *target_stream,
                                  iree_io_stream_pos_t length);

// -------------------------------------------------------------------------------------------------
// Event loops. An operation that is accepted always ends in its callback.
// -------------------------------------------------------------------------------------------------

// Schedules the callback.
// Ownership: borrows its arguments; `user_data` and wait sources must live until the callback.
// Threads: those that the loop allows; one at a time for an inline loop.
iree_status_t iree_loop_call(iree_loop_t loop,
                             iree_loop_priority_t priority,
                             iree_loop_callback_fn_t callback,
                             void *user_data);

// Calls a function for each cell of a grid, then the completion callback.
// Ownership: borrows its arguments; `user_data` and wait sources must live until the callback.
// Threads: those that the loop allows; one at a time for an inline loop.
iree_status_t iree_loop_dispatch(iree_loop_t loop,
                                 const uint32_t *workgroup_count_xyz,
                                 iree_loop_workgroup_fn_t workgroup_callback,
                                 iree_loop_callback_fn_t completion_callback,
                                 void *user_data);

// Calls back once the timeout has passed.
// Ownership: borrows its arguments; `user_data` and wait sources must live until the callback.
// Threads: those that the loop allows; one at a time for an inline loop.
iree_status_t iree_loop_wait_until(iree_loop_t loop,
                                   iree_timeout_t timeout,
                                   iree_loop_callback_fn_t callback,
                                   void *user_data);

// Calls back when the source resolves, fails or times out.
// Ownership: borrows its arguments; `user_data` and wait sources must live until the callback.
// Threads: those that the loop allows; one at a time for an inline loop.
iree_status_t iree_loop_wait_one(iree_loop_t loop,
                                 iree_wait_source_t wait_source,
                                 iree_timeout_t timeout,
                                 iree_loop_callback_fn_t callback,
                                 void *user_data);

// Calls back when one of the sources resolves or fails, or the time is up.
// Ownership: borrows its arguments; `user_data` and wait sources must live until the callback.
// Threads: those that the loop allows; one at a time for an inline loop.
iree_status_t iree_loop_wait_any(iree_loop_t loop,
                                 iree_host_size_t count,
                                 iree_wait_source_t *wait_sources,
                                 iree_timeout_t timeout,
                                 iree_loop_callback_fn_t callback,
                                 void *user_data);

// Calls back when all the sources have resolved, one fails, or the time is up.
// Ownership: borrows its arguments; `user_data` and wait sources must live until the callback.
// Threads: those that the loop allows; one at a time for an inline loop.
iree_status_t iree_loop_wait_all(iree_loop_t loop,
                                 iree_host_size_t count,
                                 iree_wait_source_t *wait_sources,
                                 iree_timeout_t timeout,
                                 iree_loop_callback_fn_t callback,
                                 void *user_data);

// Blocks until the loop is idle.
// Ownership: borrows its arguments; `user_data` and wait sources must live until the callback.
// Threads: those that the loop allows; one at a time for an inline loop.
iree_status_t iree_loop_drain(iree_loop_t loop, iree_timeout_t timeout);

// The control function of iree_loop_inline.
// Ownership: borrows its arguments; `user_data` and wait sources must live until the callback.
// Threads: those that the loop allows; one at a time for an inline loop.
iree_status_t iree_loop_inline_ctl(void *self_,
                                   iree_loop_command_t command,
                                   const void *params,
                                   void **inout_ptr);

// The control function of iree_loop_inline_initialize.
// Ownership: borrows its arguments; `user_data` and wait sources must live until the callback.
// Threads: those that the loop allows; one at a time for an inline loop.
iree_status_t iree_loop_inline_using_storage_ctl(void *self_,
                                                 iree_loop_command_t command,
                                                 const void *params,
                                                 void **inout_ptr);

// -------------------------------------------------------------------------------------------------
// Statuses.
// -------------------------------------------------------------------------------------------------

// The code for an `errno` value.
// Ownership: borrows its arguments. The caller owns a status that is returned.
// Threads: any; each status belongs to one at a time.
iree_status_code_t iree_status_code_from_errno(int error_number);

// The code's name; empty if it has none.
// Ownership: the result is static.
// Threads: any; each status belongs to one at a time.
const char *iree_status_code_string(iree_status_code_t code);

// Makes a status with copies of `file`, which may be NULL, and `message`.
// Ownership: borrows its arguments. The caller owns a status that is returned.
// Threads: any; each status belongs to one at a time.
iree_status_t iree_status_allocate(iree_status_code_t code,
                                   const char *file,
                                   uint32_t line,
                                   iree_string_view_t message);

// Copies a status, with its annotations.
// Ownership: borrows its arguments. The caller owns a status that is returned.
// Threads: any; each status belongs to one at a time.
iree_status_t iree_status_clone(iree_status_t status);

// Frees a status.
// Ownership: consumes `status`.
// Threads: any; each status belongs to one at a time.
void iree_status_free(iree_status_t status);

// Frees a status and gives OK.
// Ownership: consumes `status`.
// Threads: any; each status belongs to one at a time.
iree_status_t iree_status_ignore(iree_status_t status);

// Gives the first of two statuses that is a failure.
// Ownership: consumes both; the caller owns the result.
// Threads: any; each status belongs to one at a time.
iree_status_t iree_status_join(iree_status_t base_status, iree_status_t new_status);

// Prints the status to stderr and aborts the process. Only IREE_CHECK_OK calls it, never the
// library.
// Ownership: consumes `status`.
// Threads: any; each status belongs to one at a time.
void iree_status_abort(iree_status_t status) IREE_ATTRIBUTE_NORETURN;

// Frees a status and gives its code.
// Ownership: consumes `status`.
// Threads: any; each status belongs to one at a time.
iree_status_code_t iree_status_consume_code(iree_status_t status);

// Adds a copy of `message` to a failure.
// Ownership: consumes `base_status`; the caller owns the result.
// Threads: any; each status belongs to one at a time.
iree_status_t iree_status_annotate(iree_status_t base_status, iree_string_view_t message);

// Gives the same status with nothing borrowed from elsewhere.
// Ownership: consumes `status`; the caller owns the result.
// Threads: any; each status belongs to one at a time.
iree_status_t iree_status_freeze(iree_status_t status);

// Writes as much of the status's text as fits. `buffer` may be NULL; the length is that of the
// whole text.
// Ownership: borrows its arguments. The caller owns a status that is returned.
// Threads: any; each status belongs to one at a time.
bool iree_status_format(iree_status_t status,
                        iree_host_size_t buffer_capacity,
                        char *buffer,
                        iree_host_size_t *out_buffer_length);

// Gives the status's text, NUL-terminated.
// Ownership: free `*out_buffer` with `allocator`.
// Threads: any; each status belongs to one at a time.
bool iree_status_to_string(iree_status_t status,
                           const iree_allocator_t *allocator,
                           char **out_buffer,
                           iree_host_size_t *out_buffer_length);

// Prints the status and a newline.
// Ownership: borrows its arguments. The caller owns a status that is returned.
// Threads: any; each status belongs to one at a time.
void iree_status_fprint(FILE *file, iree_status_t status);

// -------------------------------------------------------------------------------------------------
// Builders of text and of key-value lists.
// -------------------------------------------------------------------------------------------------

// Starts a builder that grows in `allocator`. With a null allocator it only counts.
// Ownership: end it with iree_string_builder_deinitialize.
// Threads: one at a time for each builder.
void iree_string_builder_initialize(iree_allocator_t allocator, iree_string_builder_t *out_builder);

// Starts a builder that cannot outgrow `buffer`.
// Ownership: `buffer` must outlive the builder.
// Threads: one at a time for each builder.
void iree_string_builder_initialize_with_storage(char *buffer,
                                                 iree_host_size_t buffer_capacity,
                                                 iree_string_builder_t *out_builder);

// Frees the builder's text.
// Ownership: borrows its arguments. Pointers into a builder last until it next changes.
// Threads: one at a time for each builder.
void iree_string_builder_deinitialize(iree_string_builder_t *builder);

// The text, NUL-terminated; NULL before there is any.
// Ownership: borrows its arguments. Pointers into a builder last until it next changes.
// Threads: one at a time for each builder.
const char *iree_string_builder_buffer(const iree_string_builder_t *builder);

// The text's length.
// Ownership: borrows its arguments. Pointers into a builder last until it next changes.
// Threads: one at a time for each builder.
iree_host_size_t iree_string_builder_size(const iree_string_builder_t *builder);

// How many bytes the storage has.
// Ownership: borrows its arguments. Pointers into a builder last until it next changes.
// Threads: one at a time for each builder.
iree_host_size_t iree_string_builder_capacity(const iree_string_builder_t *builder);

// The text.
// Ownership: borrows its arguments. Pointers into a builder last until it next changes.
// Threads: one at a time for each builder.
iree_string_view_t iree_string_builder_view(const iree_string_builder_t *builder);

// Empties the builder and gives its text, or NULL if it had none.
// Ownership: free the result with the builder's allocator.
// Threads: one at a time for each builder.
char *iree_string_builder_take_storage(iree_string_builder_t *builder);

// Grows the storage to at least this many bytes.
// Ownership: borrows its arguments. Pointers into a builder last until it next changes.
// Threads: one at a time for each builder.
iree_status_t iree_string_builder_reserve(iree_string_builder_t *builder,
                                          iree_host_size_t minimum_capacity);

// Gives room after the text, to fill and then commit.
// Ownership: borrows its arguments. Pointers into a builder last until it next changes.
// Threads: one at a time for each builder.
iree_status_t iree_string_builder_reserve_for_append(iree_string_builder_t *builder,
                                                     iree_host_size_t minimum_additional_capacity,
                                                     char **out_buffer,
                                                     iree_host_size_t *out_capacity);

// Takes that many bytes of the reserved room into the text.
// Ownership: borrows its arguments. Pointers into a builder last until it next changes.
// Threads: one at a time for each builder.
void iree_string_builder_commit_append(iree_string_builder_t *builder,
                                       iree_host_size_t append_size);

// Empties the text and keeps the storage.
// Ownership: borrows its arguments. Pointers into a builder last until it next changes.
// Threads: one at a time for each builder.
void iree_string_builder_reset(iree_string_builder_t *builder);

// Extends the text by `count` bytes for the caller to fill. A builder that only counts gives NULL.
// Ownership: borrows its arguments. Pointers into a builder last until it next changes.
// Threads: one at a time for each builder.
iree_status_t iree_string_builder_append_inline(iree_string_builder_t *builder,
                                                iree_host_size_t count,
                                                char **out_head);

// Appends text.
// Ownership: borrows its arguments. Pointers into a builder last until it next changes.
// Threads: one at a time for each builder.
iree_status_t iree_string_builder_append_string(iree_string_builder_t *builder,
                                                iree_string_view_t value);

// Appends a C string.
// Ownership: borrows its arguments. Pointers into a builder last until it next changes.
// Threads: one at a time for each builder.
iree_status_t iree_string_builder_append_cstring(iree_string_builder_t *builder, const char *value);

// Starts an empty list.
// Ownership: end it with iree_string_pair_builder_deinitialize.
// Threads: one at a time for each builder.
void iree_string_pair_builder_initialize(iree_allocator_t allocator,
                                         iree_string_pair_builder_t *out_builder);

// Frees the list and the strings that it owns.
// Ownership: borrows its arguments. Pointers into a builder last until it next changes.
// Threads: one at a time for each builder.
void iree_string_pair_builder_deinitialize(iree_string_pair_builder_t *builder);

// Adds a pair.
// Ownership: its strings must outlive the builder.
// Threads: one at a time for each builder.
iree_status_t iree_string_pair_builder_add(iree_string_pair_builder_t *builder,
                                           iree_string_pair_t pair);

// Adds a pair whose value is a number in decimal.
// Ownership: `key` must outlive the builder.
// Threads: one at a time for each builder.
iree_status_t iree_string_pair_builder_add_int32(iree_string_pair_builder_t *builder,
                                                 iree_string_view_t key,
                                                 int32_t value);

// Points a view at a copy of its text.
// Ownership: the copy is the builder's.
// Threads: one at a time for each builder.
iree_status_t iree_string_pair_builder_emplace_string(iree_string_pair_builder_t *builder,
                                                      iree_string_view_t *inout_string);

// -------------------------------------------------------------------------------------------------
// String views.
// -------------------------------------------------------------------------------------------------

// Whether the bytes are the same.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
bool iree_string_view_equal(iree_string_view_t lhs, iree_string_view_t rhs);

// Whether they are the same but for ASCII letter case.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
bool iree_string_view_equal_case(iree_string_view_t lhs, iree_string_view_t rhs);

// Below, at or above zero as `lhs` sorts before, with or after `rhs`.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
int iree_string_view_compare(iree_string_view_t lhs, iree_string_view_t rhs);

// The first `c` at or after `pos`, or IREE_STRING_VIEW_NPOS.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
iree_host_size_t iree_string_view_find_char(iree_string_view_t value, char c, iree_host_size_t pos);

// The first byte at or after `pos` that is in `s`, or IREE_STRING_VIEW_NPOS.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
iree_host_size_t iree_string_view_find_first_of(iree_string_view_t value,
                                                iree_string_view_t s,
                                                iree_host_size_t pos);

// The last byte at or before `pos` that is in `s`, or IREE_STRING_VIEW_NPOS.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
iree_host_size_t iree_string_view_find_last_of(iree_string_view_t value,
                                               iree_string_view_t s,
                                               iree_host_size_t pos);

// Whether it starts with `prefix`. An empty prefix never matches.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
bool iree_string_view_starts_with(iree_string_view_t value, iree_string_view_t prefix);

// Whether it ends with `suffix`. An empty suffix never matches.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
bool iree_string_view_ends_with(iree_string_view_t value, iree_string_view_t suffix);

// All but the first `n` bytes.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
iree_string_view_t iree_string_view_remove_prefix(iree_string_view_t value, iree_host_size_t n);

// All but the last `n` bytes.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
iree_string_view_t iree_string_view_remove_suffix(iree_string_view_t value, iree_host_size_t n);

// The view without `prefix`, if it has it.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
iree_string_view_t iree_string_view_strip_prefix(iree_string_view_t value,
                                                 iree_string_view_t prefix);

// The view without `suffix`, if it has it.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
iree_string_view_t iree_string_view_strip_suffix(iree_string_view_t value,
                                                 iree_string_view_t suffix);

// Removes `prefix` in place, and says whether it was there.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
bool iree_string_view_consume_prefix(iree_string_view_t *value, iree_string_view_t prefix);

// Removes `suffix` in place, and says whether it was there.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
bool iree_string_view_consume_suffix(iree_string_view_t *value, iree_string_view_t suffix);

// The view without white space at either end.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
iree_string_view_t iree_string_view_trim(iree_string_view_t value);

// Up to `n` bytes from `pos`.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
iree_string_view_t iree_string_view_substr(iree_string_view_t value,
                                           iree_host_size_t pos,
                                           iree_host_size_t n);

// Splits at the first `split_char` and gives its index, or -1. Either output may be NULL.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
ptrdiff_t iree_string_view_split(iree_string_view_t value,
                                 char split_char,
                                 iree_string_view_t *out_lhs,
                                 iree_string_view_t *out_rhs);

// Replaces a byte throughout the text, which must be writable.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
void iree_string_view_replace_char(iree_string_view_t value, char old_char, char new_char);

// Whether it matches a pattern in which `*` is any run and `?` any one byte.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
bool iree_string_view_match_pattern(iree_string_view_t value, iree_string_view_t pattern);

// Copies as much as fits before a NUL.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
void iree_string_view_to_cstring(iree_string_view_t value,
                                 char *buffer,
                                 iree_host_size_t buffer_length);

// Copies the text to `buffer`, points `target_value` at the copy, and gives its length.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
iree_host_size_t iree_string_view_append_to_buffer(iree_string_view_t source_value,
                                                   iree_string_view_t *target_value,
                                                   char *buffer);

// Reads a leading integer in C's notation. False if there is none or it has over 32 bits.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
bool iree_string_view_atoi_int32(iree_string_view_t value, int32_t *out_value);

// As iree_string_view_atoi_int32, unsigned.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
bool iree_string_view_atoi_uint32(iree_string_view_t value, uint32_t *out_value);

// Reads a leading integer in C's notation. False if there is none or it is out of range.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
bool iree_string_view_atoi_int64(iree_string_view_t value, int64_t *out_value);

// As iree_string_view_atoi_int64, unsigned. A negative number wraps, as with strtoull.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
bool iree_string_view_atoi_uint64(iree_string_view_t value, uint64_t *out_value);

// As iree_string_view_atoi_uint64, in a given base.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
bool iree_string_view_atoi_uint64_base(iree_string_view_t value, int base, uint64_t *out_value);

// Reads a leading real number.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
bool iree_string_view_atof(iree_string_view_t value, float *out_value);

// Reads a leading real number.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
bool iree_string_view_atod(iree_string_view_t value, double *out_value);

// Reads exactly `buffer_length` hex pairs, which a space or dash may separate.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
bool iree_string_view_parse_hex_bytes(iree_string_view_t value,
                                      iree_host_size_t buffer_length,
                                      uint8_t *out_buffer);

// Reads a size with an optional unit: b, kb, kib, mb, mib, gb or gib.
// Ownership: borrows its arguments. A view that is returned points into the one given.
// Threads: any.
iree_status_t iree_string_view_parse_device_size(iree_string_view_t value,
                                                 iree_device_size_t *out_size);

// -------------------------------------------------------------------------------------------------
// Time, and sources to wait for.
// -------------------------------------------------------------------------------------------------

// Nanoseconds of wall time since 1970.
// Ownership: borrows its arguments.
// Threads: any.
iree_time_t iree_time_now(void);

// The time that far from now. Zero gives the infinite past.
// Ownership: borrows its arguments.
// Threads: any.
iree_time_t iree_relative_timeout_to_deadline_ns(iree_duration_t timeout_ns);

// The time left, never negative.
// Ownership: borrows its arguments.
// Threads: any.
iree_duration_t iree_absolute_deadline_to_timeout_ns(iree_time_t deadline_ns);

// The time left, rounded up. UINT32_MAX is infinite.
// Ownership: borrows its arguments.
// Threads: any.
uint32_t iree_absolute_deadline_to_timeout_ms(iree_time_t deadline_ns);

// Sleeps until the deadline. The infinite future gives false at once.
// Ownership: borrows its arguments.
// Threads: any.
bool iree_wait_until(iree_time_t deadline_ns);

// Gives OK if the source has resolved, DEFERRED if not yet, or the code that it failed with.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_wait_source_query(iree_wait_source_t wait_source,
                                     iree_status_code_t *out_wait_status_code);

// Blocks until the source resolves or fails, or the time is up.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_wait_source_wait_one(iree_wait_source_t wait_source, iree_timeout_t timeout);

// Asks the source for a system handle.
// Ownership: the handle stays the source's.
// Threads: any.
iree_status_t iree_wait_source_export(iree_wait_source_t wait_source,
                                      iree_wait_primitive_type_t target_type,
                                      iree_timeout_t timeout,
                                      iree_wait_primitive_t *out_wait_primitive);

// Wraps the immediate primitive. System handles are UNIMPLEMENTED.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_wait_source_import(iree_wait_primitive_t wait_primitive,
                                      iree_wait_source_t *out_wait_source);

// The control function of iree_wait_source_delay.
// Ownership: borrows its arguments.
// Threads: any.
iree_status_t iree_wait_source_delay_ctl(iree_wait_source_t wait_source,
                                         iree_wait_source_command_t command,
                                         const void *params,
                                         void **inout_ptr);

#include "iree/base/detail/variadic.h"

#ifdef __cplusplus
}
#endif

#include "iree/base/detail/inline.h"

#endif
