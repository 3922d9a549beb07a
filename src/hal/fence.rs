//! A set of semaphore timepoints.

use super::{Semaphore, SemaphoreList};
use crate::base::object::{self, RefCount};
use crate::base::wait_source::{self, WaitSource, Waitable};
use crate::base::{Counted, HostAllocator, Kind, Ref, Result, Timeout};
use std::cell::Cell;

/// `capacity` semaphore pointers follow it, and then as many values.
#[doc(alias = "iree_hal_fence_t")]
#[repr(C)]
pub struct Fence {
    ref_count: RefCount,
    reserved: u32,
    host_allocator: HostAllocator,
    capacity: u16,
    count: Cell<u16>,
}

// SAFETY: it begins with a count and a tag.
unsafe impl Counted for Fence {
    const KIND: Kind = Kind::Fence;

    unsafe fn destroy(this: *mut Self) {
        // SAFETY: the fence is handed over, with a reference to each of its semaphores.
        unsafe {
            for index in 0..usize::from((*this).count.get()) {
                drop(Ref::from_raw(*(*this).arrays().0.add(index)));
            }
            object::free(this, (*this).host_allocator);
        }
    }
}

impl Fence {
    pub fn create(capacity: usize, host_allocator: HostAllocator) -> Result<Ref<Self>> {
        const LIMIT: usize = u16::MAX as usize - 1;
        ensure!(capacity <= LIMIT, ResourceExhausted, "a fence of {capacity} timepoints is over the limit of {LIMIT}");
        let memory = host_allocator.allocate_with_tail::<Self, (*mut Semaphore, u64)>(capacity)?;
        // SAFETY: new memory, measured for the fence and both arrays.
        unsafe {
            memory.write(Self {
                ref_count: 0.into(),
                reserved: 0,
                host_allocator,
                capacity: capacity as u16,
                count: 0.into(),
            });
            Ok(Ref::adopt(memory))
        }
    }

    fn arrays(&self) -> (*mut *mut Semaphore, *mut u64) {
        let semaphores = self.as_ptr().wrapping_add(1).cast::<*mut Semaphore>();
        (semaphores, semaphores.wrapping_add(self.capacity.into()).cast())
    }

    pub fn list(&self) -> SemaphoreList {
        let ((semaphores, values), count) = (self.arrays(), self.count.get().into());
        // SAFETY: the first `count` of each array are in use.
        unsafe {
            SemaphoreList::of(std::slice::from_raw_parts(semaphores, count), std::slice::from_raw_parts(values, count))
        }
    }

    /// A semaphore that is already there keeps the later of its two values.
    pub fn insert(&self, semaphore: &Semaphore, value: u64) -> Result<()> {
        let (semaphores, values) = self.arrays();
        let (semaphores, values) =
            (slice_mut!(semaphores, self.capacity.into()), slice_mut!(values, self.capacity.into()));
        let count = usize::from(self.count.get());
        if let Some(index) = semaphores[..count].iter().position(|&held| held == semaphore.as_ptr()) {
            values[index] = values[index].max(value);
            return Ok(());
        }
        ensure!(count < semaphores.len(), ResourceExhausted, "the fence is full at its capacity of {count}");
        (semaphores[count], values[count]) = (semaphore.retain().into_raw(), value);
        self.count.set(self.count.get() + 1);
        Ok(())
    }

    pub fn extend(&self, list: SemaphoreList) -> Result<()> {
        list.points()?.try_for_each(|(semaphore, value)| self.insert(semaphore, value))
    }

    pub fn is_reached(&self) -> Result<bool> {
        // Every one is asked, since a later one may have failed.
        self.list().points()?.try_fold(true, |all, (semaphore, value)| Ok((semaphore.query()? >= value) && all))
    }

    pub fn source(&self) -> WaitSource {
        WaitSource { this: self.as_ptr().cast(), data: 0, control: Some(wait_source::control::<Self>) }
    }
}

impl Waitable for Fence {
    fn has_resolved(source: WaitSource) -> Result<bool> {
        arg!(source.this.cast::<Self>()).is_reached()
    }

    fn wait(source: WaitSource, timeout: Timeout) -> Result<()> {
        arg!(source.this.cast::<Self>()).list().wait(timeout)
    }
}
