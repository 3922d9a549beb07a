//! Timeline semaphores.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::ffi::prelude::*;

/// Makes a semaphore.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_semaphore_create(
    device: *mut Device,
    initial_value: u64,
    out_semaphore: *mut *mut Semaphore,
) -> RawStatus {
    guard_new(out_semaphore, || handle!(device).semaphore(initial_value))
}

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_semaphore_retain(semaphore: *mut Semaphore) {
    retain(semaphore)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_semaphore_release(semaphore: *mut Semaphore) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(semaphore) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `semaphore`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_semaphore_destroy(semaphore: *mut Semaphore) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy(semaphore) }
}

/// The current value, or a copy of the status that it failed with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_semaphore_query(semaphore: *mut Semaphore, out_value: *mut u64) -> RawStatus {
    guard(|| {
        out!(out_value).cleared();
        call_slot!(handle!(semaphore), query, out_value)
    })
}

/// Raises the value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_semaphore_signal(semaphore: *mut Semaphore, new_value: u64) -> RawStatus {
    guard(|| handle!(semaphore).signal(new_value))
}

/// Fails the semaphore for good, with all that waits on it.
/// Ownership: consumes `status`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_semaphore_fail(semaphore: *mut Semaphore, status: RawStatus) {
    quietly(|| {
        let cause = failure(take!(status));
        handle!(semaphore).fail(cause)
    })
}

/// Blocks until the value is reached. ABORTED if the semaphore fails; DEADLINE_EXCEEDED if the time
/// is up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_semaphore_wait(semaphore: *mut Semaphore, value: u64, timeout: Timeout) -> RawStatus {
    guard(|| handle!(semaphore).wait(value, timeout))
}

/// A wait source for a value.
/// Ownership: the semaphore must outlive the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_semaphore_await(semaphore: *mut Semaphore, value: u64) -> WaitSource {
    guard_or(UNUSABLE_SOURCE, || Ok(handle!(semaphore).source(value)))
}

/// Raises each to its value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_semaphore_list_signal(semaphore_list: SemaphoreList) -> RawStatus {
    guard(|| semaphore_list.signal())
}

/// Fails each.
/// Ownership: consumes `signal_status`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_semaphore_list_fail(semaphore_list: SemaphoreList, signal_status: RawStatus) {
    quietly(|| semaphore_list.fail(take!(signal_status)))
}

/// Blocks until each has reached its value, under one timeout.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_semaphore_list_wait(semaphore_list: SemaphoreList, timeout: Timeout) -> RawStatus {
    guard(|| semaphore_list.wait(timeout))
}
