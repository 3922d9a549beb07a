//! Timeline semaphores, and lists of points on them.

use crate::base::wait_source::{self, WaitSource, Waitable};
use crate::base::{Counted, Error, HostSize, RawStatus, Result, Timeout, status};

#[doc(alias = "iree_hal_semaphore_compatibility_t")]
pub type SemaphoreCompatibility = u32;
#[doc(alias = "iree_hal_wait_mode_t")]
pub type WaitMode = u32;

/// What a failed semaphore reports as its value.
pub const FAILURE_VALUE: u64 = i32::MAX as u64;

#[doc(alias = "iree_hal_semaphore_vtable_t")]
#[repr(C)]
pub struct SemaphoreVtable {
    pub destroy: Option<unsafe extern "C" fn(semaphore: *mut Semaphore)>,
    pub query: Option<unsafe extern "C" fn(semaphore: *mut Semaphore, out_value: *mut u64) -> RawStatus>,
    pub signal: Option<unsafe extern "C" fn(semaphore: *mut Semaphore, new_value: u64) -> RawStatus>,
    pub fail: Option<unsafe extern "C" fn(semaphore: *mut Semaphore, status: RawStatus)>,
    pub wait: Option<unsafe extern "C" fn(semaphore: *mut Semaphore, value: u64, timeout: Timeout) -> RawStatus>,
}

opaque! {
    #[doc(alias = "iree_hal_semaphore_t")]
    struct Semaphore(SemaphoreVtable)
}

impl Semaphore {
    pub fn query(&self) -> Result<u64> {
        let mut value = 0;
        call_slot!(self, query, &mut value).map(|()| value)
    }

    pub fn signal(&self, value: u64) -> Result<()> {
        call_slot!(self, signal, value)
    }

    pub fn fail(&self, cause: Error) -> Result<()> {
        slot!(self, fail, status::into_raw(Err(cause)));
        Ok(())
    }

    pub fn wait(&self, value: u64, timeout: Timeout) -> Result<()> {
        call_slot!(self, wait, value, timeout)
    }

    pub fn source(&self, value: u64) -> WaitSource {
        WaitSource { this: self.as_ptr().cast(), data: value, control: Some(wait_source::control::<Self>) }
    }
}

impl Waitable for Semaphore {
    fn has_resolved(source: WaitSource) -> Result<bool> {
        Ok(arg!(source.this.cast::<Self>()).query()? >= source.data)
    }

    fn wait(source: WaitSource, timeout: Timeout) -> Result<()> {
        arg!(source.this.cast::<Self>()).wait(source.data, timeout)
    }
}

/// Semaphores with a value for each. Both arrays are borrowed.
#[doc(alias = "iree_hal_semaphore_list_t")]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct SemaphoreList {
    pub count: HostSize,
    semaphores: *mut *mut Semaphore,
    payload_values: *mut u64,
}

impl SemaphoreList {
    /// The caller keeps the arrays, which have one length, alive while the list is in use.
    pub fn of(semaphores: &[*mut Semaphore], values: &[u64]) -> Self {
        Self {
            count: values.len(),
            semaphores: semaphores.as_ptr().cast_mut(),
            payload_values: values.as_ptr().cast_mut(),
        }
    }

    /// Every point, once all the handles have been checked.
    pub fn points<'a>(self) -> Result<impl Iterator<Item = (&'a Semaphore, u64)> + Clone> {
        let Self { count, semaphores, payload_values } = self;
        let (semaphores, values) = (slice!(semaphores, count), slice!(payload_values, count));
        for &semaphore in semaphores {
            handle!(semaphore);
        }
        // SAFETY: none is null, as was just checked.
        Ok(semaphores.iter().map(|&semaphore| unsafe { &*semaphore }).zip(values.iter().copied()))
    }

    pub fn signal(self) -> Result<()> {
        self.points()?.try_for_each(|(semaphore, value)| semaphore.signal(value))
    }

    pub fn fail(self, cause: Result<()>) -> Result<()> {
        let cause = failure(cause);
        self.points()?.try_for_each(|(semaphore, _)| semaphore.fail(cause.clone()))
    }

    pub fn wait(self, timeout: Timeout) -> Result<()> {
        let wait = |&(semaphore, value): &(&Semaphore, u64), timeout| semaphore.wait(value, timeout);
        wait_source::wait_for_all(self.points()?, timeout.deadline(), wait)
    }
}

/// Failing a semaphore must wake its waiters, even if the status given for it was success.
pub fn failure(cause: Result<()>) -> Error {
    cause.err().unwrap_or_else(|| error!(Unknown, "a semaphore was failed with an OK status"))
}
