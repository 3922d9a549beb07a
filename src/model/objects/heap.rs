//! The count of host memory that a program holds, which keeps it under a limit.

use crate::base::Result;
use crate::model::limits;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// One instance's count, in bytes.
#[derive(Clone, Default)]
pub struct Heap(Arc<AtomicUsize>);

/// One object's share, which is given back when it is dropped.
pub struct Charge {
    heap: Heap,
    bytes: usize,
}

/// What an object costs before it holds anything.
const OVERHEAD: usize = 128;

impl Heap {
    pub fn charge(&self, bytes: usize) -> Result<Charge> {
        let mut charge = Charge { heap: self.clone(), bytes: 0 };
        charge.grow(bytes.saturating_add(OVERHEAD)).map(|()| charge)
    }
}

impl Charge {
    pub fn grow(&mut self, bytes: usize) -> Result<()> {
        let total = self.heap.0.load(Ordering::Relaxed).saturating_add(bytes);
        limits::check("the size in bytes of the program's lists, buffers and commands", total, limits::HEAP_BYTES)?;
        self.heap.0.fetch_add(bytes, Ordering::Relaxed);
        self.bytes += bytes;
        Ok(())
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.heap.0.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}
