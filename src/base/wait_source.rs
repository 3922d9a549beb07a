//! Anything that can be waited for, behind one control function.

use super::enums::*;
use super::guard::guard;
use super::status::{self, RawCode};
use super::time::{self, Time};
use super::{Code, Error, RawStatus, Result, Timeout};
use std::ffi::c_void;
use std::ptr;

#[doc(alias = "iree_wait_primitive_type_t")]
pub type WaitPrimitiveType = u8;
#[doc(alias = "iree_wait_source_command_t")]
pub type WaitCommand = u32;

#[doc(alias = "iree_wait_source_ctl_fn_t")]
pub type WaitControl = Option<
    unsafe extern "C" fn(
        wait_source: WaitSource,
        command: WaitCommand,
        params: *const c_void,
        inout_ptr: *mut *mut c_void,
    ) -> RawStatus,
>;

/// cbindgen:no-export
#[doc(alias = "iree_wait_primitive_t")]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WaitPrimitive {
    pub kind: WaitPrimitiveType,
    value: u64,
}

/// cbindgen:no-export
#[doc(alias = "iree_wait_source_t")]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WaitSource {
    pub this: *mut c_void,
    pub data: u64,
    pub control: WaitControl,
}

#[doc(alias = "iree_wait_source_wait_params_t")]
#[repr(C)]
pub struct WaitParams {
    timeout: Timeout,
}

#[doc(alias = "iree_wait_source_export_params_t")]
#[repr(C)]
pub struct ExportParams {
    target_type: WaitPrimitiveType,
    timeout: Timeout,
}

impl WaitSource {
    /// A source with no control function has already resolved.
    fn issue<P, R>(self, command: WaitCommand, params: *const P, result: *mut R) -> Result<()> {
        if self.control.is_none() {
            Ok(())
        } else {
            take!(callback!(self.control, self, command, params.cast(), result.cast()))
        }
    }

    /// `DEFERRED` while it has not resolved.
    pub fn query(self) -> Result<RawCode> {
        let mut code = STATUS_OK;
        self.issue(WAIT_SOURCE_COMMAND_QUERY, ptr::null::<()>(), &raw mut code).map(|()| code)
    }

    pub fn wait(self, timeout: Timeout) -> Result<()> {
        self.issue(WAIT_SOURCE_COMMAND_WAIT_ONE, &WaitParams { timeout: timeout.fixed() }, ptr::null_mut::<()>())
    }

    pub fn export(self, target_type: WaitPrimitiveType, timeout: Timeout) -> Result<WaitPrimitive> {
        let mut primitive = WaitPrimitive::default();
        self.issue(WAIT_SOURCE_COMMAND_EXPORT, &ExportParams { target_type, timeout }, &raw mut primitive)?;
        Ok(primitive)
    }
}

/// What a kind of wait source has to supply.
pub trait Waitable {
    const EXPORT_FAILURE: Code = Code::Unavailable;

    fn has_resolved(source: WaitSource) -> Result<bool>;
    fn wait(source: WaitSource, timeout: Timeout) -> Result<()>;
}

/// # Safety
/// The arguments follow the wait source protocol.
pub unsafe extern "C" fn control<W: Waitable>(
    source: WaitSource,
    command: WaitCommand,
    params: *const c_void,
    inout_ptr: *mut *mut c_void,
) -> RawStatus {
    guard(|| match command {
        WAIT_SOURCE_COMMAND_QUERY => out!(inout_ptr.cast::<RawCode>()).set(match W::has_resolved(source) {
            Ok(true) => STATUS_OK,
            Ok(false) => STATUS_DEFERRED,
            Err(error) => error.raw_code(),
        }),
        WAIT_SOURCE_COMMAND_WAIT_ONE => W::wait(source, arg!(params.cast::<WaitParams>()).timeout),
        WAIT_SOURCE_COMMAND_EXPORT => Err(Error::new(W::EXPORT_FAILURE, "this wait source has no system handle")),
        _ => fail!(Unimplemented, "wait source command {command} is unknown"),
    })
}

/// Resolves at the time in `data`.
pub struct Delay;

impl Waitable for Delay {
    const EXPORT_FAILURE: Code = Code::Unimplemented;

    fn has_resolved(source: WaitSource) -> Result<bool> {
        Ok(time::now() >= source.data as Time)
    }

    fn wait(source: WaitSource, timeout: Timeout) -> Result<()> {
        time::sleep_until(timeout.deadline().min(source.data as Time));
        status::from_code(if Self::has_resolved(source)? { STATUS_OK } else { STATUS_DEADLINE_EXCEEDED })
    }
}

/// Waits for each item in turn. Meanwhile it looks at those after it, so that their failure ends the wait too.
pub fn wait_for_all<T>(
    mut items: impl Iterator<Item = T> + Clone,
    deadline: Time,
    wait: impl Fn(&T, Timeout) -> Result<()>,
) -> Result<()> {
    const LOOK_NS: i64 = 50_000_000;
    let is_met = |item: &T, deadline| match wait(item, Timeout::at(deadline)) {
        Err(error) if error.code() == Code::DeadlineExceeded => Ok(false),
        outcome => outcome.map(|()| true),
    };
    while let Some(item) = items.next() {
        loop {
            let soon = time::deadline_after(LOOK_NS);
            if soon >= deadline || items.clone().next().is_none() {
                break wait(&item, Timeout::at(deadline))?;
            }
            if is_met(&item, soon)? {
                break;
            }
            items.clone().try_for_each(|later| is_met(&later, time::PAST).map(drop))?;
            // A host's wait may give up early.
            time::sleep_until(soon);
        }
    }
    Ok(())
}
