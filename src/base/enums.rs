//! IREE's base and I/O enumerations. C sees each name behind `IREE_`.

c_enums! {
    iree_allocator_command_e as iree_allocator_command_t: u32 {
        ALLOCATOR_COMMAND_MALLOC = 0,
        ALLOCATOR_COMMAND_CALLOC = 1,
        ALLOCATOR_COMMAND_REALLOC = 2,
        ALLOCATOR_COMMAND_FREE = 3,
    }
    iree_io_file_access_bits_t: u32 {
        IO_FILE_ACCESS_READ = 1,
        IO_FILE_ACCESS_WRITE = 2,
    }
    iree_io_file_handle_type_e as iree_io_file_handle_type_t: u32 {
        IO_FILE_HANDLE_TYPE_HOST_ALLOCATION = 0,
    }
    iree_io_stream_mode_bits_t: u32 {
        IO_STREAM_MODE_READABLE = 1,
        IO_STREAM_MODE_WRITABLE = 2,
        IO_STREAM_MODE_RESIZABLE = 4,
        IO_STREAM_MODE_SEEKABLE = 8,
        IO_STREAM_MODE_MAPPABLE = 0x10,
    }
    iree_io_stream_seek_mode_t as iree_io_stream_seek_mode_t: u32 {
        IO_STREAM_SEEK_SET = 0,
        IO_STREAM_SEEK_FROM_CURRENT = 1,
        IO_STREAM_SEEK_FROM_END = 2,
    }
    iree_loop_command_e: u32 {
        LOOP_COMMAND_CALL = 0,
        LOOP_COMMAND_DISPATCH = 1,
        LOOP_COMMAND_WAIT_UNTIL = 2,
        LOOP_COMMAND_WAIT_ONE = 3,
        LOOP_COMMAND_WAIT_ANY = 4,
        LOOP_COMMAND_WAIT_ALL = 5,
        LOOP_COMMAND_DRAIN = 6,
        LOOP_COMMAND_MAX = 6,
    }
    iree_loop_priority_e as iree_loop_priority_t: u32 {
        LOOP_PRIORITY_DEFAULT = 0,
    }
    iree_status_code_e as iree_status_code_t: u32 {
        STATUS_OK = 0,
        STATUS_CANCELLED = 1,
        STATUS_UNKNOWN = 2,
        STATUS_INVALID_ARGUMENT = 3,
        STATUS_DEADLINE_EXCEEDED = 4,
        STATUS_NOT_FOUND = 5,
        STATUS_ALREADY_EXISTS = 6,
        STATUS_PERMISSION_DENIED = 7,
        STATUS_RESOURCE_EXHAUSTED = 8,
        STATUS_FAILED_PRECONDITION = 9,
        STATUS_ABORTED = 10,
        STATUS_OUT_OF_RANGE = 11,
        STATUS_UNIMPLEMENTED = 12,
        STATUS_INTERNAL = 13,
        STATUS_UNAVAILABLE = 14,
        STATUS_DATA_LOSS = 15,
        STATUS_UNAUTHENTICATED = 16,
        STATUS_DEFERRED = 17,
        STATUS_CODE_MASK = 31,
    }
    iree_timeout_type_e as iree_timeout_type_t: u32 {
        TIMEOUT_ABSOLUTE = 0,
        TIMEOUT_RELATIVE = 1,
    }
    iree_wait_primitive_type_bits_t: u8 {
        WAIT_PRIMITIVE_TYPE_NONE = 0,
        WAIT_PRIMITIVE_TYPE_EVENT_FD = 1,
        WAIT_PRIMITIVE_TYPE_SYNC_FILE = 2,
        WAIT_PRIMITIVE_TYPE_PIPE = 3,
        WAIT_PRIMITIVE_TYPE_WIN32_HANDLE = 4,
        WAIT_PRIMITIVE_TYPE_LOCAL_FUTEX = 5,
        WAIT_PRIMITIVE_TYPE_JAVASCRIPT_PROMISE = 6,
        WAIT_PRIMITIVE_TYPE_ANY = 0xff,
    }
    iree_wait_source_command_e as iree_wait_source_command_t: u32 {
        WAIT_SOURCE_COMMAND_QUERY = 0,
        WAIT_SOURCE_COMMAND_WAIT_ONE = 1,
        WAIT_SOURCE_COMMAND_EXPORT = 2,
    }
}
