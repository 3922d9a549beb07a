//! IREE's event loop protocol: operations are sent to a control function, and finish in a callback.

use super::enums::*;
use super::time::Time;
use super::wait_source::WaitSource;
use super::{HostSize, RawStatus, Result, Timeout};
use std::ffi::c_void;

#[doc(alias = "iree_loop_command_t")]
pub type LoopCommand = u32;
#[doc(alias = "iree_loop_priority_t")]
pub type LoopPriority = u32;

#[doc(alias = "iree_loop_ctl_fn_t")]
pub type LoopControl = Option<
    unsafe extern "C" fn(
        this: *mut c_void,
        command: LoopCommand,
        params: *const c_void,
        inout_ptr: *mut *mut c_void,
    ) -> RawStatus,
>;

/// Owns `status`. What it returns fails the loop.
#[doc(alias = "iree_loop_callback_fn_t")]
pub type LoopCallbackFn =
    Option<unsafe extern "C" fn(user_data: *mut c_void, r#loop: Loop, status: RawStatus) -> RawStatus>;

#[doc(alias = "iree_loop_workgroup_fn_t")]
pub type WorkgroupFn = Option<
    unsafe extern "C" fn(
        user_data: *mut c_void,
        r#loop: Loop,
        workgroup_x: u32,
        workgroup_y: u32,
        workgroup_z: u32,
    ) -> RawStatus,
>;

/// cbindgen:field-names=[self, ctl]
#[doc(alias = "iree_loop_t")]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Loop {
    pub this: *mut c_void,
    pub ctl: LoopControl,
}

#[doc(alias = "iree_loop_callback_t")]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LoopCallback {
    pub r#fn: LoopCallbackFn,
    pub user_data: *mut c_void,
}

#[doc(alias = "iree_loop_call_params_t")]
#[repr(C)]
pub struct CallParams {
    pub callback: LoopCallback,
    pub priority: LoopPriority,
}

#[doc(alias = "iree_loop_dispatch_params_t")]
#[repr(C)]
pub struct DispatchParams {
    pub callback: LoopCallback,
    pub workgroup_fn: WorkgroupFn,
    pub workgroup_count_xyz: [u32; 3],
}

#[doc(alias = "iree_loop_wait_until_params_t")]
#[repr(C)]
pub struct WaitUntilParams {
    pub callback: LoopCallback,
    pub deadline_ns: Time,
}

#[doc(alias = "iree_loop_wait_one_params_t")]
#[repr(C)]
pub struct WaitOneParams {
    pub callback: LoopCallback,
    pub deadline_ns: Time,
    pub wait_source: WaitSource,
}

#[doc(alias = "iree_loop_wait_multi_params_t")]
#[repr(C)]
pub struct WaitMultiParams {
    pub callback: LoopCallback,
    pub deadline_ns: Time,
    pub count: HostSize,
    pub wait_sources: *mut WaitSource,
}

#[doc(alias = "iree_loop_drain_params_t")]
#[repr(C)]
pub struct DrainParams {
    pub deadline_ns: Time,
}

impl Loop {
    pub fn issue<P>(self, command: LoopCommand, params: P) -> Result<()> {
        ensure!(self.ctl.is_some(), InvalidArgument, "the loop is null");
        take!(callback!(self.ctl, self.this, command, (&raw const params).cast(), std::ptr::null_mut()))
    }

    /// Loops see a wait for any or all only when there are several sources.
    pub fn wait(
        self,
        command: LoopCommand,
        sources: &[WaitSource],
        timeout: Timeout,
        callback: LoopCallback,
    ) -> Result<()> {
        let deadline_ns = timeout.deadline();
        match *sources {
            [] => self.issue(LOOP_COMMAND_CALL, CallParams { callback, priority: LOOP_PRIORITY_DEFAULT }),
            [wait_source] => self.issue(LOOP_COMMAND_WAIT_ONE, WaitOneParams { callback, deadline_ns, wait_source }),
            _ => {
                let (count, wait_sources) = (sources.len(), sources.as_ptr().cast_mut());
                self.issue(command, WaitMultiParams { callback, deadline_ns, count, wait_sources })
            }
        }
    }
}
