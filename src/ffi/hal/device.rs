//! Devices.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::ffi::prelude::*;

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_retain(device: *mut Device) {
    retain(device)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_release(device: *mut Device) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(device) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `device`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_destroy(device: *mut Device) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy(device) }
}

/// The device's identifier.
/// Ownership: the result is the device's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_id(device: *mut Device) -> StringView {
    quietly(|| Ok(slot!(handle!(device), id)))
}

/// Where its objects' own memory comes from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_host_allocator(device: *mut Device) -> HostAllocator {
    quietly(|| Ok(slot!(handle!(device), host_allocator)))
}

/// Its allocator of buffers.
/// Ownership: the result is borrowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_allocator(device: *mut Device) -> *mut Allocator {
    quietly(|| Ok(slot!(handle!(device), device_allocator)))
}

/// Swaps the allocator, usually for one that wraps it.
/// Ownership: retains the new one and releases the old.
/// Threads: no other may be using the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_replace_allocator(device: *mut Device, new_allocator: *mut Allocator) {
    quietly(|| {
        slot!(handle!(device), replace_device_allocator, handle!(new_allocator).as_ptr());
        Ok(())
    })
}

/// Sets the channel provider, which may be NULL.
/// Ownership: retains the new one and releases the old.
/// Threads: no other may be using the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_replace_channel_provider(
    device: *mut Device,
    new_provider: *mut ChannelProvider,
) {
    quietly(|| {
        slot!(handle!(device), replace_channel_provider, new_provider);
        Ok(())
    })
}

/// Gives unused pooled memory back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_trim(device: *mut Device) -> RawStatus {
    guard(|| call_slot!(handle!(device), trim))
}

/// Looks up a fact about the device. An unknown one is NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_query_i64(
    device: *mut Device,
    category: StringView,
    key: StringView,
    out_value: *mut i64,
) -> RawStatus {
    guard(|| {
        let (device, value) = (handle!(device), out!(out_value).cleared());
        if category.bytes() == b"hal.device.id" {
            return value.set(text::matches(slot!(device, id).bytes(), key.bytes()).into());
        }
        call_slot!(device, query_i64, category, key, out_value)
    })
}

/// How the device can use a semaphore.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_query_semaphore_compatibility(
    device: *mut Device,
    semaphore: *mut Semaphore,
) -> SemaphoreCompatibility {
    quietly(|| Ok(slot!(handle!(device), query_semaphore_compatibility, handle!(semaphore).as_ptr())))
}

/// Blocks until all or any of the points are reached. ABORTED if one fails; DEADLINE_EXCEEDED if
/// the time is up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_wait_semaphores(
    device: *mut Device,
    wait_mode: WaitMode,
    semaphore_list: SemaphoreList,
    timeout: Timeout,
) -> RawStatus {
    guard(|| {
        let device = handle!(device);
        if semaphore_list.count == 0 {
            Ok(())
        } else {
            call_slot!(device, wait_semaphores, wait_mode, semaphore_list, timeout)
        }
    })
}

/// Starts profiling. Halyard's device writes a trace to `file_path`, if there is one, at the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_profiling_begin(
    device: *mut Device,
    options: *const ProfilingOptions,
) -> RawStatus {
    guard(|| call_slot!(handle!(device), profiling_begin, arg!(options)))
}

/// Lets a long profile write out what it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_profiling_flush(device: *mut Device) -> RawStatus {
    guard(|| call_slot!(handle!(device), profiling_flush))
}

/// Ends profiling.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_profiling_end(device: *mut Device) -> RawStatus {
    guard(|| call_slot!(handle!(device), profiling_end))
}

/// Makes an empty list with room for `capacity` devices.
/// Ownership: free it with iree_hal_device_list_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_list_allocate(
    capacity: HostSize,
    host_allocator: HostAllocator,
    out_list: *mut *mut DeviceList,
) -> RawStatus {
    guard(|| out!(out_list).cleared().set(DeviceList::allocate(capacity, host_allocator)?))
}

/// Frees a list and releases its devices. NULL is allowed.
/// Ownership: consumes `list`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_list_free(list: *mut DeviceList) {
    // SAFETY: the caller hands the list over.
    quietly(|| unsafe { list.as_mut().map_or(Ok(()), |list| list.free()) })
}

/// Adds a device.
/// Ownership: retains it.
/// Threads: one at a time for each list.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_list_push_back(list: *mut DeviceList, device: *mut Device) -> RawStatus {
    guard(|| arg_mut!(list).push(handle!(device)))
}

/// A device, or NULL past the last.
/// Ownership: the result is borrowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_list_at(list: *const DeviceList, i: HostSize) -> *mut Device {
    quietly(|| Ok(arg!(list).devices()?.get(i).copied().unwrap_or_default()))
}
