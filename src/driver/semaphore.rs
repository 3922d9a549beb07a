//! Semaphores: ours as HAL objects, and other drivers' as the device knows them.

use crate::backend::Timeline;
use crate::base::guard::{guard, quietly};
use crate::base::{Counted, Error, HostAllocator, Object, RawStatus, Ref, Result, Timeout};
use crate::device::queue::{self, AnySemaphore, ForeignSemaphore, Timepoint, Timepoints};
use crate::device::{Gpu, Queue};
use crate::hal::semaphore::{FAILURE_VALUE, SemaphoreVtable, failure};
use crate::hal::{Semaphore, SemaphoreList};
use std::sync::{Arc, Weak};

struct Body {
    own: Arc<queue::Semaphore>,
    /// That of the device that made it.
    queue: Weak<Queue>,
}

pub fn wrap(own: Arc<queue::Semaphore>, queue: &Arc<Queue>, allocator: HostAllocator) -> Result<Ref<Semaphore>> {
    Semaphore::create(&VTABLE, allocator, Body { own, queue: Arc::downgrade(queue) })
}

fn body(semaphore: &Semaphore) -> Option<&Body> {
    // SAFETY: the vtable is this type's.
    unsafe { semaphore.body(&VTABLE) }.ok()?
}

/// The semaphore as the host's own work sees it, and the device that this is on.
pub fn share(semaphore: &Semaphore) -> Result<(Arc<Gpu>, Arc<Timeline>)> {
    let body = body(semaphore).ok_or_else(|| error!(InvalidArgument, "the semaphore belongs to another driver"))?;
    let queue =
        body.queue.upgrade().ok_or_else(|| error!(FailedPrecondition, "the semaphore's device was released"))?;
    Ok((queue.gpu.clone(), queue.share(&body.own)?))
}

pub fn timepoint(semaphore: &Semaphore, value: u64) -> Timepoint {
    match body(semaphore) {
        Some(Body { own, .. }) => Timepoint::new(own, value),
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
        let (out, value) = (out!(out_value), this!(semaphore, Body).body.own.query());
        out.put(*value.as_ref().unwrap_or(&FAILURE_VALUE));
        value.map(drop)
    })
}

unsafe extern "C" fn signal(semaphore: *mut Semaphore, value: u64) -> RawStatus {
    guard(|| this!(semaphore, Body).body.own.signal(value))
}

unsafe extern "C" fn fail(semaphore: *mut Semaphore, status: RawStatus) {
    quietly(|| {
        let cause = failure(take!(status));
        this!(semaphore, Body).body.own.fail(cause);
        Ok(())
    })
}

unsafe extern "C" fn wait(semaphore: *mut Semaphore, value: u64, timeout: Timeout) -> RawStatus {
    guard(|| queue::wait(&[Timepoint::new(&this!(semaphore, Body).body.own, value)], false, timeout.deadline()))
}
