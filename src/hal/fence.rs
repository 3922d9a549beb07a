//! A set of semaphore timepoints.

use super::{Semaphore, SemaphoreList};
use crate::base::object::{self, RefCount};
use crate::base::wait_source::{self, WaitSource, Waitable};
use crate::base::{Counted, HostAllocator, Kind, Ref, Result, Timeout};
use std::cell::Cell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// `capacity` semaphore pointers follow it, and then as many values. In a large fence that Halyard made, an index of
/// them comes last.
#[doc(alias = "iree_hal_fence_t")]
#[repr(C)]
pub struct Fence {
    ref_count: RefCount,
    reserved: u32,
    host_allocator: HostAllocator,
    capacity: u16,
    count: Cell<u16>,
}

/// A fence with more room than this has an index, so that adding to it takes a constant time.
const MAX_SCANNED: usize = 32;

/// The index is a hash table of positions plus one, after the number of them that it has.
fn index_length(capacity: usize) -> usize {
    if capacity > MAX_SCANNED { 1 + 2 * capacity } else { 0 }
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
        let words = 2 * capacity + index_length(capacity).div_ceil(4);
        let memory = host_allocator.allocate_with_tail::<Self, u64>(words)?;
        // SAFETY: new memory, measured for the fence, both arrays and the index.
        unsafe {
            memory.add(1).cast::<u64>().write_bytes(0, words);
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

    fn position(&self, held: &[*mut Semaphore], wanted: *mut Semaphore) -> Result<Option<usize>> {
        let length = if object::is_ours(self) { index_length(self.capacity.into()) } else { 0 };
        let index = slice_mut!(self.arrays().1.wrapping_add(self.capacity.into()).cast::<u16>(), length);
        let Some((indexed, table)) = index.split_first_mut() else {
            return Ok(held.iter().position(|&it| it == wanted));
        };
        // The semaphore's place in the table, or else the empty one where it belongs.
        let probe = |table: &[u16], semaphore: *mut Semaphore| {
            let mut place = BuildHasherDefault::<DefaultHasher>::default().hash_one(semaphore) as usize % table.len();
            while table[place] != 0 && held[usize::from(table[place]) - 1] != semaphore {
                place = (place + 1) % table.len();
            }
            place
        };
        for &semaphore in &held[usize::from(*indexed)..] {
            *indexed += 1;
            table[probe(table, semaphore)] = *indexed;
        }
        Ok(usize::from(table[probe(table, wanted)]).checked_sub(1))
    }

    /// A semaphore that is already there keeps the later of its two values.
    pub fn insert(&self, semaphore: &Semaphore, value: u64) -> Result<()> {
        let (semaphores, values) = self.arrays();
        let (semaphores, values) =
            (slice_mut!(semaphores, self.capacity.into()), slice_mut!(values, self.capacity.into()));
        let count = usize::from(self.count.get());
        if let Some(index) = self.position(&semaphores[..count], semaphore.as_ptr())? {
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
