//! The host's implementation and device: the lock on them, their errors and callbacks, and references to their objects.

use super::functions::{Functions, Release};
use super::types::*;
use crate::backend::serials::device_lost;
use crate::backend::webgpu::provider::{Object, Outcome, cast};
use crate::base::{Error, Result};
use parking_lot::ReentrantMutex;
use std::ffi::c_void;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// An error scope is answered at once by all known implementations.
const PATIENCE: Duration = Duration::from_secs(60);

pub type LockFunction = unsafe extern "C" fn(*mut c_void);

pub struct Library {
    pub call: Functions,
    pub instance: Handle,
    pub device: Handle,
    pub queue: Handle,
    /// The functions that lock and unlock, and their argument.
    pub host_lock: (Option<(LockFunction, LockFunction)>, *mut c_void),
    /// Error scopes are the device's, not a thread's, and Dawn is not thread-safe unless asked to be.
    pub lock: ReentrantMutex<()>,
}

// SAFETY: every use of the handles is under the lock.
unsafe impl Send for Library {}
// SAFETY: as above.
unsafe impl Sync for Library {}

/// One reference to an object.
pub struct Owned {
    raw: Handle,
    release: Release,
    library: Arc<Library>,
}

// SAFETY: as for `Library`.
unsafe impl Send for Owned {}
// SAFETY: as above.
unsafe impl Sync for Owned {}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: this is the object's own function, and the reference is ours.
        self.library.locked(|| unsafe { (self.release)(self.raw) });
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: these three references are ours.
        self.locked(|| unsafe {
            (self.call.QueueRelease)(self.queue);
            (self.call.DeviceRelease)(self.device);
            (self.call.InstanceRelease)(self.instance);
        });
    }
}

pub fn raw(object: &Object) -> Handle {
    cast::<Owned>(object).raw
}

impl Library {
    pub fn locked<T>(&self, body: impl FnOnce() -> T) -> T {
        struct Unlock(Option<LockFunction>, *mut c_void);
        impl Drop for Unlock {
            fn drop(&mut self) {
                // SAFETY: the host gave this function for this argument.
                self.0.inspect(|unlock| unsafe { unlock(self.1) });
            }
        }
        let functions = self.host_lock.0.filter(|_| !self.lock.is_owned_by_current_thread());
        let _own = self.lock.lock();
        // SAFETY: as above.
        functions.inspect(|(lock, _)| unsafe { lock(self.host_lock.1) });
        let _hosts = Unlock(functions.map(|it| it.1), self.host_lock.1);
        body()
    }

    /// Runs `body` under the lock, and gives the first error that WebGPU reports meanwhile.
    pub fn scoped<T>(&self, body: impl FnOnce() -> T) -> Result<T> {
        // SAFETY: the device is alive, and each scope that is pushed is popped.
        self.locked(|| unsafe {
            (self.call.DevicePushErrorScope)(self.device, FILTER_OUT_OF_MEMORY);
            (self.call.DevicePushErrorScope)(self.device, FILTER_VALIDATION);
            let value = body();
            let [validation, memory] = [(); 2].map(|()| {
                let (outcome, callback) = callback(on_scope_popped as _);
                (self.call.DevicePopErrorScope)(self.device, callback);
                outcome
            });
            let start = Instant::now();
            while validation.get().and(memory.get()).is_none() && start.elapsed() < PATIENCE {
                (self.call.InstanceProcessEvents)(self.instance);
            }
            let result = |outcome: Outcome| outcome.get().cloned().unwrap_or_else(|| Err(device_lost()));
            result(memory).and(result(validation)).map(|()| value)
        })
    }

    /// # Safety
    /// `raw` is null, or is a reference that the caller gives up, and that `release` drops.
    pub unsafe fn own(self: &Arc<Self>, raw: Handle, release: Release) -> Option<Object> {
        (!raw.is_null()).then(|| Arc::new(Owned { raw, release, library: self.clone() }) as Object)
    }

    /// # Safety
    /// `create` is sound, and gives what [`own`](Self::own) takes.
    pub unsafe fn create(self: &Arc<Self>, release: Release, create: impl FnOnce(Handle) -> Handle) -> Result<Object> {
        // SAFETY: the caller's contract.
        let created = self.scoped(|| unsafe { self.own(create(self.device), release) })?;
        created.ok_or_else(|| error!(ResourceExhausted, "the device is out of memory"))
    }
}

/// An outcome, and what has `function` called once to set it.
pub fn callback(function: *const c_void) -> (Outcome, Callback) {
    let outcome = Outcome::default();
    let user_data = [Arc::into_raw(outcome.clone()).cast(), std::ptr::null()];
    (outcome, Callback { next: std::ptr::null_mut(), mode: ALLOW_SPONTANEOUS, function, user_data })
}

/// # Safety
/// `outcome` is from [`callback`], and is given only once.
unsafe fn set(outcome: *const OnceLock<Result<()>>, error: Option<Error>) {
    // SAFETY: the caller's contract.
    drop(unsafe { Arc::from_raw(outcome) }.set(error.map_or(Ok(()), Err)));
}

/// For a mapping and for the end of work, which fail only on a device that is lost.
pub unsafe extern "C" fn on_done(status: u32, _: Text, outcome: *const OnceLock<Result<()>>, _: *const c_void) {
    // SAFETY: webgpu.h calls this once, with its user data.
    unsafe { set(outcome, (status != SUCCESS).then(device_lost)) }
}

unsafe extern "C" fn on_scope_popped(
    status: u32,
    kind: u32,
    message: Text,
    outcome: *const OnceLock<Result<()>>,
    _: *const c_void,
) {
    // SAFETY: as above, with a valid message.
    unsafe {
        let error = match (status, kind) {
            (SUCCESS, NO_ERROR) => None,
            (SUCCESS, OUT_OF_MEMORY) => Some(error!(ResourceExhausted, "the device is out of memory")),
            (SUCCESS, _) => Some(error!(InvalidArgument, "WebGPU refuses this: {}", message.read())),
            _ => Some(device_lost()),
        };
        set(outcome, error);
    }
}
