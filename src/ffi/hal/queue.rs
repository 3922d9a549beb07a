//! Queues. Each operation returns at once, runs when its waits are reached, and then signals. If it
//! or one of its waits fails, its signals fail too.
//!
//! Ownership: borrows its arguments, and holds the objects that it uses until it is done.
//! Threads: any.

use crate::ffi::prelude::*;

/// Runs command buffers in order. `binding_tables` is NULL or has one for each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_queue_execute(
    device: *mut Device,
    queue_affinity: QueueAffinity,
    wait_semaphore_list: SemaphoreList,
    signal_semaphore_list: SemaphoreList,
    command_buffer_count: HostSize,
    command_buffers: *const *mut CommandBuffer,
    binding_tables: *const BindingTable,
) -> RawStatus {
    guard(|| {
        handle!(device).execute(
            queue_affinity,
            wait_semaphore_list,
            signal_semaphore_list,
            slice!(command_buffers, command_buffer_count),
            binding_tables,
        )
    })
}

/// Only waits and signals.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_queue_barrier(
    device: *mut Device,
    queue_affinity: QueueAffinity,
    wait_semaphore_list: SemaphoreList,
    signal_semaphore_list: SemaphoreList,
) -> RawStatus {
    guard(|| handle!(device).execute(queue_affinity, wait_semaphore_list, signal_semaphore_list, &[], std::ptr::null()))
}

/// Gives a pooled buffer at once, to be used after the signals.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_queue_alloca(
    device: *mut Device,
    queue_affinity: QueueAffinity,
    wait_semaphore_list: SemaphoreList,
    signal_semaphore_list: SemaphoreList,
    pool: AllocatorPool,
    params: BufferParams,
    allocation_size: DeviceSize,
    out_buffer: *mut *mut Buffer,
) -> RawStatus {
    guard_new(out_buffer, || {
        create_by_slot!(
            handle!(device),
            queue_alloca,
            queue_affinity,
            wait_semaphore_list,
            signal_semaphore_list,
            pool,
            params.with_defaults(),
            allocation_size
        )
    })
}

/// Ends a buffer's use. Its memory returns to the pool when the waits are reached and the caller
/// has released it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_queue_dealloca(
    device: *mut Device,
    queue_affinity: QueueAffinity,
    wait_semaphore_list: SemaphoreList,
    signal_semaphore_list: SemaphoreList,
    buffer: *mut Buffer,
) -> RawStatus {
    guard(|| {
        call_slot!(
            handle!(device),
            queue_dealloca,
            queue_affinity,
            wait_semaphore_list,
            signal_semaphore_list,
            handle!(buffer).as_ptr()
        )
    })
}

/// Fills a range with a pattern of 1, 2 or 4 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_queue_fill(
    device: *mut Device,
    queue_affinity: QueueAffinity,
    wait_semaphore_list: SemaphoreList,
    signal_semaphore_list: SemaphoreList,
    target_buffer: *mut Buffer,
    target_offset: DeviceSize,
    length: DeviceSize,
    pattern: *const c_void,
    pattern_length: HostSize,
) -> RawStatus {
    guard(|| {
        let fill = FillOperands {
            target: handle!(target_buffer).as_ptr(),
            offset: target_offset,
            length,
            pattern,
            pattern_length,
        };
        handle!(device).queue_transfer(
            queue_affinity,
            wait_semaphore_list,
            signal_semaphore_list,
            TransferCommand::fill(fill),
        )
    })
}

/// Copies between ranges that do not overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_queue_copy(
    device: *mut Device,
    queue_affinity: QueueAffinity,
    wait_semaphore_list: SemaphoreList,
    signal_semaphore_list: SemaphoreList,
    source_buffer: *mut Buffer,
    source_offset: DeviceSize,
    target_buffer: *mut Buffer,
    target_offset: DeviceSize,
    length: DeviceSize,
) -> RawStatus {
    guard(|| {
        let copy = TransferCommand::copy(
            handle!(source_buffer).as_ptr(),
            source_offset,
            handle!(target_buffer).as_ptr(),
            target_offset,
            length,
        );
        handle!(device).queue_transfer(queue_affinity, wait_semaphore_list, signal_semaphore_list, copy)
    })
}

/// Copies from a file to a buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_queue_read(
    device: *mut Device,
    queue_affinity: QueueAffinity,
    wait_semaphore_list: SemaphoreList,
    signal_semaphore_list: SemaphoreList,
    source_file: *mut File,
    source_offset: u64,
    target_buffer: *mut Buffer,
    target_offset: DeviceSize,
    length: DeviceSize,
    flags: u32,
) -> RawStatus {
    guard(|| {
        let (file, buffer) = (handle!(source_file).as_ptr(), handle!(target_buffer).as_ptr());
        call_slot!(
            handle!(device),
            queue_read,
            queue_affinity,
            wait_semaphore_list,
            signal_semaphore_list,
            file,
            source_offset,
            buffer,
            target_offset,
            length,
            flags
        )
    })
}

/// Copies from a buffer to a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_queue_write(
    device: *mut Device,
    queue_affinity: QueueAffinity,
    wait_semaphore_list: SemaphoreList,
    signal_semaphore_list: SemaphoreList,
    source_buffer: *mut Buffer,
    source_offset: DeviceSize,
    target_file: *mut File,
    target_offset: u64,
    length: DeviceSize,
    flags: u32,
) -> RawStatus {
    guard(|| {
        let (buffer, file) = (handle!(source_buffer).as_ptr(), handle!(target_file).as_ptr());
        call_slot!(
            handle!(device),
            queue_write,
            queue_affinity,
            wait_semaphore_list,
            signal_semaphore_list,
            buffer,
            source_offset,
            file,
            target_offset,
            length,
            flags
        )
    })
}

/// Starts work that was held back. Halyard's device holds none back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_queue_flush(device: *mut Device, queue_affinity: QueueAffinity) -> RawStatus {
    guard(|| call_slot!(handle!(device), queue_flush, queue_affinity))
}

/// Makes a file handle usable by queues.
/// Ownership: release the result, which holds the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_file_import(
    device: *mut Device,
    queue_affinity: QueueAffinity,
    access: MemoryAccess,
    handle: *mut FileHandle,
    flags: FileFlags,
    out_file: *mut *mut File,
) -> RawStatus {
    guard_new(out_file, || {
        create_by_slot!(handle!(device), import_file, queue_affinity, access, handle!(handle).as_ptr(), flags)
    })
}

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_file_retain(file: *mut File) {
    retain(file)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_file_release(file: *mut File) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(file) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `file`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_file_destroy(file: *mut File) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy(file) }
}
