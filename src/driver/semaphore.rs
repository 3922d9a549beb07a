//! Semaphores: ours as HAL objects, and other drivers' as the device knows them.

use crate::base::guard::{guard, quietly};
use crate::base::{Counted, Error, HostAllocator, Object, RawStatus, Ref, Result, Timeout};
use crate::device::queue::{self, AnySemaphore, ForeignSemaphore, Timepoint, Timepoints};
use crate::hal::semaphore::{FAILURE_VALUE, SemaphoreVtable, failure};
use crate::hal::{Semaphore, SemaphoreList};
use std::sync::Arc;

type Body = Arc<queue::Semaphore>;

pub fn wrap(semaphore: Body, allocator: HostAllocator) -> Result<Ref<Semaphore>> {
    Semaphore::create(&VTABLE, allocator, semaphore)
}

pub fn timepoint(semaphore: &Semaphore, value: u64) -> Timepoint {
    // SAFETY: the vtable is this type's.
    match unsafe { semaphore.body::<Body>(&VTABLE) } {
        Some(own) => Timepoint::new(own, value),
        None => Timepoint { semaphore: AnySemaphore::Foreign(Arc::new(semaphore.retain())), value },
    }
}

pub fn timepoints(list: SemaphoreList) -> Result<Timepoints> {
    Ok(list.points()?.map(|(semaphore, value)| timepoint(semaphore, value)).collect())
}

impl ForeignSemaphore for Ref<Semaphore> {
    fn identity(&self) -> usize {
        self.as_ptr().addr()
    }

    fn query(&self) -> Result<u64> {
        Semaphore::query(self)
    }

    fn signal(&self, value: u64) -> Result<()> {
        Semaphore::signal(self, value)
    }

    fn fail(&self, cause: Error) -> Result<()> {
        Semaphore::fail(self, cause)
    }
}

static VTABLE: SemaphoreVtable = SemaphoreVtable {
    destroy: Some(Object::<Semaphore, Body>::destroy),
    query: Some(query),
    signal: Some(signal),
    fail: Some(fail),
    wait: Some(wait),
};

unsafe extern "C" fn query(semaphore: *mut Semaphore, out_value: *mut u64) -> RawStatus {
    guard(|| {
        let (out, value) = (out!(out_value), this!(semaphore, Body).body.query());
        out.put(*value.as_ref().unwrap_or(&FAILURE_VALUE));
        value.map(drop)
    })
}

unsafe extern "C" fn signal(semaphore: *mut Semaphore, value: u64) -> RawStatus {
    guard(|| this!(semaphore, Body).body.signal(value))
}

unsafe extern "C" fn fail(semaphore: *mut Semaphore, status: RawStatus) {
    quietly(|| {
        let cause = failure(take!(status));
        this!(semaphore, Body).body.fail(cause);
        Ok(())
    })
}

unsafe extern "C" fn wait(semaphore: *mut Semaphore, value: u64, timeout: Timeout) -> RawStatus {
    guard(|| queue::wait(&[Timepoint::new(&this!(semaphore, Body).body, value)], false, timeout.deadline()))
}
