//! File handles and streams.
//!
//! Ownership: borrows its arguments.
//! Threads: any for a file handle; one at a time for each stream.

use crate::ffi::prelude::*;

/// Wraps a file.
/// Ownership: release the result. The callback runs when its last reference goes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_file_handle_wrap(
    allowed_access: FileAccess,
    handle_primitive: FilePrimitive,
    release_callback: FileRelease,
    host_allocator: HostAllocator,
    out_handle: *mut *mut FileHandle,
) -> RawStatus {
    guard_new(out_handle, || FileHandle::wrap(allowed_access, handle_primitive, release_callback, host_allocator))
}

/// Wraps host memory as a file.
/// Ownership: release the result. The memory must live until the callback runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_file_handle_wrap_host_allocation(
    allowed_access: FileAccess,
    host_allocation: ByteSpan,
    release_callback: FileRelease,
    host_allocator: HostAllocator,
    out_handle: *mut *mut FileHandle,
) -> RawStatus {
    guard_new(out_handle, || {
        let primitive = FilePrimitive {
            r#type: IO_FILE_HANDLE_TYPE_HOST_ALLOCATION,
            value: FilePrimitiveValue { host_allocation },
        };
        FileHandle::wrap(allowed_access, primitive, release_callback, host_allocator)
    })
}

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_file_handle_retain(handle: *mut FileHandle) {
    retain(handle)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_file_handle_release(handle: *mut FileHandle) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(handle) }
}

/// What may be done to the file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_file_handle_access(handle: *const FileHandle) -> FileAccess {
    quietly(|| Ok(handle!(handle).access))
}

/// What the handle wraps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_file_handle_primitive(handle: *const FileHandle) -> FilePrimitive {
    quietly(|| Ok(handle!(handle).primitive))
}

/// Completes pending writes, of which host memory has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_file_handle_flush(handle: *mut FileHandle) -> RawStatus {
    guard(|| handle!(handle).contents().map(drop))
}

/// Opens a stream over the file from `file_offset`.
/// Ownership: release the result, which holds the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_open(
    mode: StreamMode,
    file_handle: *mut FileHandle,
    file_offset: u64,
    host_allocator: HostAllocator,
    out_stream: *mut *mut Stream,
) -> RawStatus {
    guard_new(out_stream, || handle!(file_handle).open(mode, file_offset, host_allocator))
}

/// Writes a range of a file to the stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_write_file(
    stream: *mut Stream,
    source_file_handle: *mut FileHandle,
    source_file_offset: u64,
    length: Position,
    host_allocator: HostAllocator,
) -> RawStatus {
    guard(|| {
        handle!(source_file_handle)
            .open(IO_STREAM_MODE_READABLE, source_file_offset, host_allocator)?
            .copy_to(handle!(stream), length)
    })
}

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_retain(stream: *mut Stream) {
    retain(stream)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_release(stream: *mut Stream) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(stream) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `stream`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_destroy(stream: *mut Stream) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy(stream) }
}

/// What may be done to the stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_mode(stream: *const Stream) -> StreamMode {
    quietly(|| Ok(handle!(stream).mode))
}

/// The current position.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_offset(stream: *mut Stream) -> Position {
    quietly(|| Ok(slot!(handle!(stream), offset)))
}

/// The stream's size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_length(stream: *mut Stream) -> Position {
    quietly(|| Ok(slot!(handle!(stream), length)))
}

/// Whether the position is at the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_is_eos(stream: *mut Stream) -> bool {
    guard_or(true, || Ok(slot!(handle!(stream), offset) == slot!(handle!(stream), length)))
}

/// Moves the position.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_seek(
    stream: *mut Stream,
    seek_mode: SeekMode,
    seek_offset: Position,
) -> RawStatus {
    guard(|| call_slot!(handle!(stream), seek, seek_mode, seek_offset))
}

/// Moves forward to the next multiple of a power of two.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_seek_to_alignment(stream: *mut Stream, alignment: Position) -> RawStatus {
    guard(|| handle!(stream).seek_to_alignment(alignment))
}

/// Reads up to `buffer_capacity` bytes; exactly that many if `out_buffer_length` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_read(
    stream: *mut Stream,
    buffer_capacity: HostSize,
    buffer: *mut c_void,
    out_buffer_length: *mut HostSize,
) -> RawStatus {
    guard(|| {
        optional_out!(out_buffer_length).put(0);
        handle!(stream).read(slice_mut!(buffer.cast::<u8>(), buffer_capacity), out_buffer_length)
    })
}

/// Writes bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_write(
    stream: *mut Stream,
    buffer_length: HostSize,
    buffer: *const c_void,
) -> RawStatus {
    guard(|| handle!(stream).write(slice!(buffer.cast::<u8>(), buffer_length)))
}

/// Writes one byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_write_char(stream: *mut Stream, c: c_char) -> RawStatus {
    guard(|| handle!(stream).write(&[c as u8]))
}

/// Writes text, with no terminator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_write_string(stream: *mut Stream, value: StringView) -> RawStatus {
    guard(|| if value.bytes().is_empty() { Ok(()) } else { handle!(stream).write(value.bytes()) })
}

/// Writes `count` copies of a pattern of 1, 2, 4 or 8 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_fill(
    stream: *mut Stream,
    count: Position,
    pattern: *const c_void,
    pattern_length: HostSize,
) -> RawStatus {
    guard(|| handle!(stream).fill(count, slice!(pattern.cast::<u8>(), pattern_length)))
}

/// Gives the next `length` bytes in place, and moves past them.
/// Ownership: the span is the stream's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_map_read(
    stream: *mut Stream,
    length: HostSize,
    out_span: *mut ConstByteSpan,
) -> RawStatus {
    guard(|| {
        out!(out_span).cleared();
        call_slot!(
            handle!(stream).require(IO_STREAM_MODE_READABLE | IO_STREAM_MODE_MAPPABLE)?,
            map_read,
            length,
            out_span
        )
    })
}

/// Gives the next `length` bytes to write in place, and moves past them.
/// Ownership: the span is the stream's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_map_write(
    stream: *mut Stream,
    length: HostSize,
    out_span: *mut ByteSpan,
) -> RawStatus {
    guard(|| {
        out!(out_span).cleared();
        call_slot!(
            handle!(stream).require(IO_STREAM_MODE_WRITABLE | IO_STREAM_MODE_MAPPABLE)?,
            map_write,
            length,
            out_span
        )
    })
}

/// Copies `length` bytes between streams.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_io_stream_copy(
    source_stream: *mut Stream,
    target_stream: *mut Stream,
    length: Position,
) -> RawStatus {
    guard(|| handle!(source_stream).copy_to(handle!(target_stream), length))
}
