//! Event loops. An operation that is accepted always ends in its callback.
//!
//! Ownership: borrows its arguments; `user_data` and wait sources must live until the callback.
//! Threads: those that the loop allows; one at a time for an inline loop.

use crate::ffi::prelude::*;

/// Schedules the callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_loop_call(
    r#loop: Loop,
    priority: LoopPriority,
    callback: LoopCallbackFn,
    user_data: *mut c_void,
) -> RawStatus {
    guard(|| {
        r#loop.issue(LOOP_COMMAND_CALL, CallParams { callback: LoopCallback { r#fn: callback, user_data }, priority })
    })
}

/// Calls a function for each cell of a grid, then the completion callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_loop_dispatch(
    r#loop: Loop,
    workgroup_count_xyz: *const u32,
    workgroup_callback: WorkgroupFn,
    completion_callback: LoopCallbackFn,
    user_data: *mut c_void,
) -> RawStatus {
    guard(|| {
        let callback = LoopCallback { r#fn: completion_callback, user_data };
        let workgroup_count_xyz = *arg!(workgroup_count_xyz.cast::<[u32; 3]>());
        r#loop.issue(
            LOOP_COMMAND_DISPATCH,
            DispatchParams { callback, workgroup_fn: workgroup_callback, workgroup_count_xyz },
        )
    })
}

/// Calls back once the timeout has passed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_loop_wait_until(
    r#loop: Loop,
    timeout: Timeout,
    callback: LoopCallbackFn,
    user_data: *mut c_void,
) -> RawStatus {
    guard(|| {
        r#loop.issue(
            LOOP_COMMAND_WAIT_UNTIL,
            WaitUntilParams { callback: LoopCallback { r#fn: callback, user_data }, deadline_ns: timeout.deadline() },
        )
    })
}

/// Calls back when the source resolves, fails or times out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_loop_wait_one(
    r#loop: Loop,
    wait_source: WaitSource,
    timeout: Timeout,
    callback: LoopCallbackFn,
    user_data: *mut c_void,
) -> RawStatus {
    guard(|| r#loop.wait(LOOP_COMMAND_WAIT_ONE, &[wait_source], timeout, LoopCallback { r#fn: callback, user_data }))
}

/// Calls back when one of the sources resolves or fails, or the time is up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_loop_wait_any(
    r#loop: Loop,
    count: HostSize,
    wait_sources: *mut WaitSource,
    timeout: Timeout,
    callback: LoopCallbackFn,
    user_data: *mut c_void,
) -> RawStatus {
    guard(|| {
        r#loop.wait(
            LOOP_COMMAND_WAIT_ANY,
            slice!(wait_sources, count),
            timeout,
            LoopCallback { r#fn: callback, user_data },
        )
    })
}

/// Calls back when all the sources have resolved, one fails, or the time is up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_loop_wait_all(
    r#loop: Loop,
    count: HostSize,
    wait_sources: *mut WaitSource,
    timeout: Timeout,
    callback: LoopCallbackFn,
    user_data: *mut c_void,
) -> RawStatus {
    guard(|| {
        r#loop.wait(
            LOOP_COMMAND_WAIT_ALL,
            slice!(wait_sources, count),
            timeout,
            LoopCallback { r#fn: callback, user_data },
        )
    })
}

/// Blocks until the loop is idle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_loop_drain(r#loop: Loop, timeout: Timeout) -> RawStatus {
    guard(|| r#loop.issue(LOOP_COMMAND_DRAIN, DrainParams { deadline_ns: timeout.deadline() }))
}

/// The control function of iree_loop_inline.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_loop_inline_ctl(
    this: *mut c_void,
    command: LoopCommand,
    params: *const c_void,
    inout_ptr: *mut *mut c_void,
) -> RawStatus {
    guard(|| {
        // SAFETY: the caller follows the loop protocol.
        unsafe { inline_loop::run(this.cast(), command, params) }.map(|()| optional_out!(inout_ptr).put(null_mut()))
    })
}

/// The control function of iree_loop_inline_initialize.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_loop_inline_using_storage_ctl(
    this: *mut c_void,
    command: LoopCommand,
    params: *const c_void,
    inout_ptr: *mut *mut c_void,
) -> RawStatus {
    guard(|| {
        // SAFETY: the caller follows the loop protocol.
        unsafe { inline_loop::run_in(this.cast::<InlineLoopStorage>(), command, params) }
            .map(|()| optional_out!(inout_ptr).put(null_mut()))
    })
}
