//! Buffers.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::ffi::prelude::*;

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_retain(buffer: *mut Buffer) {
    retain(buffer)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_release(buffer: *mut Buffer) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(buffer) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `buffer`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_destroy(buffer: *mut Buffer) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy_with(buffer, Buffer::destroy_now) }
}

/// Hands a buffer with no references to its allocator, or destroys it if it has none. For vtables.
/// Ownership: consumes `buffer`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_recycle(buffer: *mut Buffer) {
    if !buffer.is_null() {
        // SAFETY: the caller hands the buffer over.
        unsafe { recycle(buffer) }
    }
}

/// Fills in the header of a host's own buffer, with one reference.
/// Ownership: retains `allocated_buffer` unless that is `buffer` itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_initialize(
    host_allocator: HostAllocator,
    device_allocator: *mut Allocator,
    allocated_buffer: *mut Buffer,
    allocation_size: DeviceSize,
    byte_offset: DeviceSize,
    byte_length: DeviceSize,
    memory_type: MemoryType,
    allowed_access: MemoryAccess,
    allowed_usage: BufferUsage,
    vtable: *const BufferVtable,
    buffer: *mut Buffer,
) {
    quietly(|| {
        let (target, resource) = (out!(buffer), Resource::new(arg!(vtable)));
        if allocated_buffer != buffer {
            handle!(allocated_buffer).retain().into_raw();
        }
        target.set(Buffer {
            resource,
            allocated_buffer,
            allocation_size,
            byte_offset,
            byte_length,
            host_allocator,
            device_allocator,
            memory_type,
            allowed_usage,
            allowed_access,
            flags: 0,
        })
    })
}

/// The buffer that owns the memory.
/// Ownership: the result is borrowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_allocated_buffer(buffer: *const Buffer) -> *mut Buffer {
    quietly(|| Ok(handle!(buffer).allocated_buffer))
}

/// The size of the whole allocation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_allocation_size(buffer: *const Buffer) -> DeviceSize {
    quietly(|| Ok(handle!(buffer).allocation_size))
}

/// Where the buffer starts in its allocation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_byte_offset(buffer: *const Buffer) -> DeviceSize {
    quietly(|| Ok(handle!(buffer).byte_offset))
}

/// The buffer's size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_byte_length(buffer: *const Buffer) -> DeviceSize {
    quietly(|| Ok(handle!(buffer).byte_length))
}

/// What memory it is in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_memory_type(buffer: *const Buffer) -> MemoryType {
    quietly(|| Ok(handle!(buffer).memory_type))
}

/// How it may be accessed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_allowed_access(buffer: *const Buffer) -> MemoryAccess {
    quietly(|| Ok(handle!(buffer).allowed_access))
}

/// What it may be used for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_allowed_usage(buffer: *const Buffer) -> BufferUsage {
    quietly(|| Ok(handle!(buffer).allowed_usage))
}

/// PERMISSION_DENIED unless the type has all the expected bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_validate_memory_type(
    actual_memory_type: MemoryType,
    expected_memory_type: MemoryType,
) -> RawStatus {
    guard(|| check_memory_type(actual_memory_type, expected_memory_type))
}

/// PERMISSION_DENIED unless the required access is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_validate_access(
    allowed_memory_access: MemoryAccess,
    required_memory_access: MemoryAccess,
) -> RawStatus {
    guard(|| check_access(allowed_memory_access, required_memory_access))
}

/// PERMISSION_DENIED unless the required usage is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_validate_usage(
    allowed_usage: BufferUsage,
    required_usage: BufferUsage,
) -> RawStatus {
    guard(|| check_usage(allowed_usage, required_usage))
}

/// OUT_OF_RANGE unless the range lies within the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_validate_range(
    buffer: *mut Buffer,
    byte_offset: DeviceSize,
    byte_length: DeviceSize,
) -> RawStatus {
    guard(|| handle!(buffer).range(byte_offset, byte_length).map(drop))
}

/// Checks a range against `max_length`, adds `base_offset` and resolves IREE_WHOLE_BUFFER.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_calculate_range(
    base_offset: DeviceSize,
    max_length: DeviceSize,
    offset: DeviceSize,
    length: DeviceSize,
    out_adjusted_offset: *mut DeviceSize,
    out_adjusted_length: *mut DeviceSize,
) -> RawStatus {
    guard(|| {
        let (start, size) = (out!(out_adjusted_offset).cleared(), optional_out!(out_adjusted_length).cleared());
        let range = range_within(base_offset, max_length, offset, length)?;
        ensure!(
            length != WHOLE_BUFFER || !out_adjusted_length.is_null(),
            InvalidArgument,
            "IREE_WHOLE_BUFFER needs out_adjusted_length"
        );
        start.put(range.0);
        size.set(range.1)
    })
}

/// Whether two ranges share no, some or all of their bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_test_overlap(
    lhs_buffer: *mut Buffer,
    lhs_offset: DeviceSize,
    lhs_length: DeviceSize,
    rhs_buffer: *mut Buffer,
    rhs_offset: DeviceSize,
    rhs_length: DeviceSize,
) -> Overlap {
    quietly(|| Ok(handle!(lhs_buffer).overlap(lhs_offset, lhs_length, handle!(rhs_buffer), rhs_offset, rhs_length)))
}

/// A buffer over a range of this one.
/// Ownership: release the result, which keeps the allocation alive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_subspan(
    buffer: *mut Buffer,
    byte_offset: DeviceSize,
    byte_length: DeviceSize,
    out_buffer: *mut *mut Buffer,
) -> RawStatus {
    guard_new(out_buffer, || handle!(buffer).subspan(byte_offset, byte_length))
}

/// A new buffer over a range of an allocation. `device_allocator` may be NULL.
/// Ownership: release the result, which keeps the allocation alive. `device_allocator` must outlive it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_subspan_buffer_create(
    allocated_buffer: *mut Buffer,
    byte_offset: DeviceSize,
    byte_length: DeviceSize,
    device_allocator: *mut Allocator,
    host_allocator: HostAllocator,
    out_buffer: *mut *mut Buffer,
) -> RawStatus {
    guard_new(out_buffer, || {
        subspan::create(handle!(allocated_buffer), byte_offset, byte_length, device_allocator, host_allocator)
    })
}

/// Makes a subspan in the caller's memory.
/// Ownership: retains `allocated_buffer` until iree_hal_subspan_buffer_deinitialize.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_subspan_buffer_initialize(
    allocated_buffer: *mut Buffer,
    byte_offset: DeviceSize,
    byte_length: DeviceSize,
    device_allocator: *mut Allocator,
    host_allocator: HostAllocator,
    out_buffer: *mut Buffer,
) {
    quietly(|| {
        out!(out_buffer).set(subspan::header(
            handle!(allocated_buffer),
            byte_offset,
            byte_length,
            device_allocator,
            host_allocator,
        ))
    })
}

/// Ends a subspan that is in the caller's memory.
/// Ownership: releases its allocated buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_subspan_buffer_deinitialize(buffer: *mut Buffer) {
    quietly(|| {
        subspan::deinitialize(arg_mut!(buffer));
        Ok(())
    })
}

/// A buffer over host memory, aligned to 64 bytes unless the access has UNALIGNED.
/// Ownership: release the result. On success the memory must live until the callback runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_heap_buffer_wrap(
    allocator: *mut Allocator,
    memory_type: MemoryType,
    allowed_access: MemoryAccess,
    allowed_usage: BufferUsage,
    allocation_size: DeviceSize,
    data: ByteSpan,
    release_callback: BufferRelease,
    out_buffer: *mut *mut Buffer,
) -> RawStatus {
    guard_new(out_buffer, || {
        let params = BufferParams {
            r#type: memory_type,
            access: allowed_access,
            usage: allowed_usage,
            ..BufferParams::default()
        };
        heap::wrap(handle!(allocator), params, allocation_size, data, release_callback)
    })
}
