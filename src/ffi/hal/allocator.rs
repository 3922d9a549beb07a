//! Allocators of buffers.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::ffi::prelude::*;

/// Makes an allocator of plain host memory, whose buffers no GPU can use.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_allocator_create_heap(
    identifier: StringView,
    data_allocator: HostAllocator,
    host_allocator: HostAllocator,
    out_allocator: *mut *mut Allocator,
) -> RawStatus {
    guard_new(out_allocator, || {
        log!(Debug, "creating heap allocator {}", identifier.lossy());
        heap::create(data_allocator, host_allocator)
    })
}

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_allocator_retain(allocator: *mut Allocator) {
    retain(allocator)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_allocator_release(allocator: *mut Allocator) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(allocator) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `allocator`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_allocator_destroy(allocator: *mut Allocator) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy(allocator) }
}

/// Where its objects' own memory comes from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_allocator_host_allocator(allocator: *const Allocator) -> HostAllocator {
    quietly(|| handle!(allocator).host_allocator())
}

/// Gives unused pooled memory back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_allocator_trim(allocator: *mut Allocator) -> RawStatus {
    guard(|| call_slot!(handle!(allocator), trim))
}

/// Bytes allocated and freed so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_allocator_query_statistics(
    allocator: *mut Allocator,
    out_statistics: *mut Statistics,
) {
    quietly(|| out!(out_statistics).cleared().set(handle!(allocator).statistics()?))
}

/// Appends the statistics as a table.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_allocator_statistics_format(
    statistics: *const Statistics,
    builder: *mut StringBuilder,
) -> RawStatus {
    guard(|| arg_mut!(builder).append(arg!(statistics).table()))
}

/// Prints the statistics as a table.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_allocator_statistics_fprint(file: *mut FILE, allocator: *mut Allocator) -> RawStatus {
    guard(|| {
        print(
            file,
            &format!("[[ iree_hal_allocator_t memory statistics ]]\n{}", handle!(allocator).statistics()?.table()),
        )
    })
}

/// Lists the kinds of memory, best first. OUT_OF_RANGE, with the count, if `capacity` is too small.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_allocator_query_memory_heaps(
    allocator: *mut Allocator,
    capacity: HostSize,
    heaps: *mut MemoryHeap,
    out_count: *mut HostSize,
) -> RawStatus {
    guard(|| {
        optional_out!(out_count).put(0);
        slice!(heaps, capacity);
        call_slot!(handle!(allocator), query_memory_heaps, capacity, heaps, out_count)
    })
}

/// What such a buffer could do and, unless that is nothing, the parameters and size that it would
/// have. Both outputs may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_allocator_query_buffer_compatibility(
    allocator: *mut Allocator,
    params: BufferParams,
    allocation_size: DeviceSize,
    out_params: *mut BufferParams,
    out_allocation_size: *mut DeviceSize,
) -> Compatibility {
    quietly(|| {
        let (compatibility, params, size) = handle!(allocator).compatibility(params, allocation_size)?;
        if compatibility != BUFFER_COMPATIBILITY_NONE {
            optional_out!(out_params).put(params);
            optional_out!(out_allocation_size).put(size);
        }
        Ok(compatibility)
    })
}

/// Allocates a buffer with unspecified contents.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_allocator_allocate_buffer(
    allocator: *mut Allocator,
    params: BufferParams,
    allocation_size: DeviceSize,
    out_buffer: *mut *mut Buffer,
) -> RawStatus {
    guard_new(out_buffer, || handle!(allocator).allocate(params, allocation_size))
}

/// Takes back a buffer that has no references left. For allocators that wrap others.
/// Ownership: consumes `buffer`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_allocator_deallocate_buffer(allocator: *mut Allocator, buffer: *mut Buffer) {
    quietly(|| {
        slot!(handle!(allocator), deallocate_buffer, handle!(buffer).as_ptr());
        Ok(())
    })
}

/// Makes a buffer over the caller's memory, or gives UNAVAILABLE where that cannot be done.
/// Ownership: release the result. On success the memory must live until the callback runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_allocator_import_buffer(
    allocator: *mut Allocator,
    params: BufferParams,
    external_buffer: *mut ExternalBuffer,
    release_callback: BufferRelease,
    out_buffer: *mut *mut Buffer,
) -> RawStatus {
    guard_new(out_buffer, || {
        arg!(external_buffer);
        create_by_slot!(handle!(allocator), import_buffer, &params.with_defaults(), external_buffer, release_callback)
    })
}

/// Gives a handle to a buffer's memory.
/// Ownership: a pointer lasts as long as the buffer. A file descriptor is the caller's to close.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_allocator_export_buffer(
    allocator: *mut Allocator,
    buffer: *mut Buffer,
    requested_type: ExternalBufferType,
    requested_flags: ExternalBufferFlags,
    out_external_buffer: *mut ExternalBuffer,
) -> RawStatus {
    guard(|| {
        out!(out_external_buffer).cleared();
        call_slot!(
            handle!(allocator),
            export_buffer,
            handle!(buffer).as_ptr(),
            requested_type,
            requested_flags,
            out_external_buffer
        )
    })
}
