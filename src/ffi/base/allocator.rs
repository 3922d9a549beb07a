//! Host memory.
//!
//! Ownership: borrows its arguments.
//! Threads: any, as far as the allocator allows.

use crate::ffi::prelude::*;

/// Allocates zeroed memory.
/// Ownership: free the result with iree_allocator_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_allocator_malloc(
    allocator: HostAllocator,
    byte_length: HostSize,
    out_ptr: *mut *mut c_void,
) -> RawStatus {
    guard(|| out!(out_ptr).set(allocator.allocate(byte_length)?))
}

/// Allocates memory with unspecified contents.
/// Ownership: free the result with iree_allocator_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_allocator_malloc_uninitialized(
    allocator: HostAllocator,
    byte_length: HostSize,
    out_ptr: *mut *mut c_void,
) -> RawStatus {
    guard(|| out!(out_ptr).set(allocator.allocate_uninitialized(byte_length)?))
}

/// Resizes `*inout_ptr`, which may be NULL.
/// Ownership: the caller keeps the old memory on failure, and the new on success.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_allocator_realloc(
    allocator: HostAllocator,
    byte_length: HostSize,
    inout_ptr: *mut *mut c_void,
) -> RawStatus {
    guard(|| {
        let memory = arg_mut!(inout_ptr);
        // SAFETY: the caller's memory is this allocator's.
        *memory = unsafe { allocator.reallocate(*memory, byte_length) }?;
        Ok(())
    })
}

/// Copies bytes into new memory.
/// Ownership: free the result with iree_allocator_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_allocator_clone(
    allocator: HostAllocator,
    source_bytes: ConstByteSpan,
    out_ptr: *mut *mut c_void,
) -> RawStatus {
    guard(|| {
        let (result, bytes) = (out!(out_ptr), source_bytes.bytes()?);
        let memory = allocator.allocate_uninitialized(bytes.len())?;
        slice_mut!(memory.cast::<u8>(), bytes.len()).copy_from_slice(bytes);
        result.set(memory)
    })
}

/// Frees memory. NULL is allowed.
/// Ownership: consumes `ptr`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_allocator_free(allocator: HostAllocator, ptr: *mut c_void) {
    // SAFETY: the caller's memory is this allocator's.
    unsafe { allocator.free(ptr) }
}

/// Allocates zeroed memory whose byte at `offset` is aligned.
/// Ownership: free the result with iree_allocator_free_aligned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_allocator_malloc_aligned(
    allocator: HostAllocator,
    byte_length: HostSize,
    min_alignment: HostSize,
    offset: HostSize,
    out_ptr: *mut *mut c_void,
) -> RawStatus {
    guard(|| {
        let result = out!(out_ptr);
        // SAFETY: there is no earlier allocation.
        result.set(unsafe { allocator.reallocate_aligned(null_mut(), byte_length, min_alignment, offset) }?)
    })
}

/// Resizes aligned memory, with the alignment and offset that it was given first.
/// Ownership: the caller keeps the old memory on failure, and the new on success.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_allocator_realloc_aligned(
    allocator: HostAllocator,
    byte_length: HostSize,
    min_alignment: HostSize,
    offset: HostSize,
    inout_ptr: *mut *mut c_void,
) -> RawStatus {
    guard(|| {
        let memory = arg_mut!(inout_ptr);
        // SAFETY: the caller's memory is this allocator's.
        *memory = unsafe { allocator.reallocate_aligned(*memory, byte_length, min_alignment, offset) }?;
        Ok(())
    })
}

/// Frees aligned memory. NULL is allowed.
/// Ownership: consumes `ptr`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_allocator_free_aligned(allocator: HostAllocator, ptr: *mut c_void) {
    // SAFETY: the caller's memory is this allocator's.
    unsafe { allocator.free_aligned(ptr) }
}

/// The control function of iree_allocator_system, over the C heap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_allocator_system_ctl(
    this: *mut c_void,
    command: AllocatorCommand,
    params: *const c_void,
    inout_ptr: *mut *mut c_void,
) -> RawStatus {
    // SAFETY: the caller follows the allocator protocol.
    unsafe { system_control(this, command, params, inout_ptr) }
}

/// The control function of iree_allocator_inline_arena.
/// Threads: one at a time for each arena.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_allocator_inline_arena_ctl(
    this: *mut c_void,
    command: AllocatorCommand,
    params: *const c_void,
    inout_ptr: *mut *mut c_void,
) -> RawStatus {
    guard(|| {
        let (arena, memory) = (arg_mut!(this.cast::<Arena>()), arg_mut!(inout_ptr));
        // SAFETY: the caller follows the allocator protocol.
        unsafe { arena.control(command, params, memory) }
    })
}
