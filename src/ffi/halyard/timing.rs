//! Timestamps and traces.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::base::trace;
use crate::driver::device::HalDevice;
use crate::ffi::prelude::*;

/// Is told of one dispatch. `name` lasts for the call; `start_ns` counts from an arbitrary origin.
#[doc(alias = "halyard_dispatch_time_fn_t")]
pub type DispatchTimeFn =
    Option<unsafe extern "C" fn(user_data: *mut c_void, name: StringView, start_ns: u64, duration_ns: u64)>;

/// Has the device timestamp each dispatch that starts from now on, which slows it a little.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_device_timing_begin(device: *mut Device) -> RawStatus {
    guard(|| HalDevice::of(handle!(device))?.queue().timing.begin())
}

/// Ends timing, and calls back, in order, for each dispatch that has finished. Wait for them first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_device_timing_end(
    device: *mut Device,
    callback: DispatchTimeFn,
    user_data: *mut c_void,
) -> RawStatus {
    guard(|| {
        ensure!(callback.is_some(), InvalidArgument, "callback is NULL");
        for time in HalDevice::of(handle!(device))?.queue().timing.end()? {
            callback!(
                callback,
                user_data,
                StringView::of(&time.name),
                time.start.as_nanos() as u64,
                time.duration.as_nanos() as u64
            );
        }
        Ok(())
    })
}

/// Starts a trace of all loading and execution in this process.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_trace_begin() -> RawStatus {
    guard(trace::begin)
}

/// Ends the trace, and writes it to `path` as JSON that Perfetto opens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_trace_end(path: *const c_char) -> RawStatus {
    guard(|| trace::end(path_named(path)?))
}
