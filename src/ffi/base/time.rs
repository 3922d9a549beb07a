//! Time, and sources to wait for.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::ffi::prelude::*;

/// Nanoseconds of wall time since 1970.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_time_now() -> Time {
    time::now()
}

/// The time that far from now. Zero gives the infinite past.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_relative_timeout_to_deadline_ns(timeout_ns: Nanoseconds) -> Time {
    time::deadline_after(timeout_ns)
}

/// The time left, never negative.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_absolute_deadline_to_timeout_ns(deadline_ns: Time) -> Nanoseconds {
    time::nanoseconds_until(deadline_ns)
}

/// The time left, rounded up. UINT32_MAX is infinite.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_absolute_deadline_to_timeout_ms(deadline_ns: Time) -> u32 {
    (time::nanoseconds_until(deadline_ns) as u64).div_ceil(1_000_000).try_into().unwrap_or(u32::MAX)
}

/// Sleeps until the deadline. The infinite future gives false at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_wait_until(deadline_ns: Time) -> bool {
    time::sleep_until(deadline_ns)
}

/// Gives OK if the source has resolved, DEFERRED if not yet, or the code that it failed with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_wait_source_query(
    wait_source: WaitSource,
    out_wait_status_code: *mut RawCode,
) -> RawStatus {
    guard(|| out!(out_wait_status_code).cleared().set(wait_source.query()?))
}

/// Blocks until the source resolves or fails, or the time is up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_wait_source_wait_one(wait_source: WaitSource, timeout: Timeout) -> RawStatus {
    guard(|| wait_source.wait(timeout))
}

/// Asks the source for a system handle.
/// Ownership: the handle stays the source's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_wait_source_export(
    wait_source: WaitSource,
    target_type: WaitPrimitiveType,
    timeout: Timeout,
    out_wait_primitive: *mut WaitPrimitive,
) -> RawStatus {
    guard(|| out!(out_wait_primitive).cleared().set(wait_source.export(target_type, timeout)?))
}

/// Wraps the immediate primitive. System handles are UNIMPLEMENTED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_wait_source_import(
    wait_primitive: WaitPrimitive,
    out_wait_source: *mut WaitSource,
) -> RawStatus {
    guard(|| {
        let kind = wait_primitive.kind;
        ensure!(kind == WAIT_PRIMITIVE_TYPE_NONE, Unimplemented, "wait primitive type {kind} cannot be imported");
        out!(out_wait_source).set(WaitSource::default())
    })
}

/// The control function of iree_wait_source_delay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_wait_source_delay_ctl(
    wait_source: WaitSource,
    command: WaitCommand,
    params: *const c_void,
    inout_ptr: *mut *mut c_void,
) -> RawStatus {
    // SAFETY: the caller follows the wait source protocol.
    unsafe { control::<Delay>(wait_source, command, params, inout_ptr) }
}
