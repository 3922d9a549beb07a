//! Buffers, and the state that each is in.

use super::owned::Owned;
use super::{Portable, Shared};
use crate::base::Result;
use crate::driver::backend::{Block, MemoryClass, native};
use crate::driver::memory::Region;
use parking_lot::Mutex;
use std::sync::Arc;
use wgpu_hal::{self as hal, StateTransition};
use wgpu_types::BufferUses;

/// How a whole buffer or image was last used. Lists are lowered one at a time in the order that they
/// run, so this is also what the device will find.
pub struct State<Uses>(Mutex<(Uses, u64)>);

impl<Uses: Copy + PartialEq> State<Uses> {
    pub fn new(uses: Uses) -> Self {
        Self(Mutex::new((uses, 0)))
    }

    pub fn current(&self) -> Uses {
        self.0.lock().0
    }

    /// Notes a use, and gives the barrier that must come before it. Commands with no barrier between
    /// them have the same `epoch`.
    pub fn enter(&self, to: Uses, writes: bool, epoch: u64) -> Option<StateTransition<Uses>> {
        let (from, last) = std::mem::replace(&mut *self.0.lock(), (to, epoch));
        (from != to || (writes && last != epoch)).then_some(StateTransition { from, to })
    }
}

pub struct Buffer {
    pub raw: Owned<dyn hal::DynBuffer>,
    pub size: usize,
    pub state: State<BufferUses>,
}

impl Buffer {
    /// `mapping` is empty, or one of the two mapping uses.
    pub fn new(shared: &Arc<Shared>, size: usize, mapping: BufferUses) -> Result<Self> {
        let copies = BufferUses::COPY_SRC | BufferUses::COPY_DST;
        let descriptor = hal::BufferDescriptor {
            label: None,
            size: size as u64,
            usage: mapping | copies | BufferUses::STORAGE_READ_WRITE | BufferUses::UNIFORM | BufferUses::INDIRECT,
            memory_flags: hal::MemoryFlags::PREFER_COHERENT,
        };
        // SAFETY: the size is not zero, and is within the device's limit.
        let (raw, _) = unsafe { shared.device.create_buffer(&descriptor) }?;
        Ok(Self { raw: shared.own(raw), size, state: State::new(BufferUses::empty()) })
    }
}

pub fn buffer(region: &Region) -> &Arc<Buffer> {
    native(&region.block().native)
}

pub fn create_block(portable: &Portable, size: usize, class: MemoryClass) -> Result<Block> {
    let mapping = match class {
        MemoryClass::Device if !portable.properties.unified_memory || portable.options.force.staging => {
            BufferUses::empty()
        }
        // The host can write this too. Asking for both gives memory that is a hundred times slower to read.
        MemoryClass::Device | MemoryClass::Host => BufferUses::MAP_READ,
        MemoryClass::Inline => BufferUses::MAP_WRITE,
    };
    block(&portable.shared, size, class, mapping)
}

pub fn block(shared: &Arc<Shared>, size: usize, class: MemoryClass, mapping: BufferUses) -> Result<Block> {
    let buffer = Buffer::new(shared, size, mapping)?;
    let mut mapped = std::ptr::null_mut();
    if !mapping.is_empty() {
        // SAFETY: the buffer can be mapped, and all three APIs let it stay so while it is used and freed.
        let mapping = unsafe { shared.device.map_buffer(&*buffer.raw, 0..size as u64) }?;
        ensure!(mapping.is_coherent, Unavailable, "the device has no coherent memory for the host");
        mapped = mapping.ptr.as_ptr();
    }
    Ok(Block { native: Box::new(Arc::new(buffer)), class, mapped, address: 0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_barrier_comes_with_a_change_of_use_or_a_write_in_a_later_epoch() {
        let state = State::new("new");
        assert_eq!(state.enter("storage", true, 1), Some(StateTransition { from: "new", to: "storage" }));
        assert_eq!(state.enter("storage", true, 1), None);
        assert_eq!(state.enter("storage", true, 2), Some(StateTransition { from: "storage", to: "storage" }));
        assert_eq!(state.enter("source", false, 2), Some(StateTransition { from: "storage", to: "source" }));
        assert_eq!(state.enter("source", false, 3), None);
    }
}
