//! Buffers, textures, samplers and pipelines, and the state that the first two are in.

use super::device::SharedDevice;
use super::owned::Owned;
use crate::base::Result;
use parking_lot::Mutex;
use std::sync::Arc;
use wgpu_hal::{self as hal, StateTransition};
use wgpu_types::{BindingType, BufferUses, TextureUses};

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

/// All that a dispatch can do with a buffer without writing it. A buffer is in one state for them all.
pub const READS: BufferUses = BufferUses::INDIRECT.union(BufferUses::UNIFORM).union(BufferUses::STORAGE_READ_ONLY);

pub struct Buffer {
    pub raw: Owned<dyn hal::DynBuffer>,
    pub size: usize,
    pub state: State<BufferUses>,
    pub is_mapped: bool,
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.is_mapped {
            // SAFETY: it is mapped, and wgpu-hal destroys only buffers that are not.
            unsafe { self.raw.device().unmap_buffer(&*self.raw) }
        }
    }
}

impl Buffer {
    /// `mapping` is empty, or one of the two mapping uses.
    pub fn new(shared: &Arc<SharedDevice>, size: usize, mapping: BufferUses, label: Option<&str>) -> Result<Self> {
        let copies = BufferUses::COPY_SRC | BufferUses::COPY_DST;
        let descriptor = hal::BufferDescriptor {
            label,
            size: size as u64,
            usage: mapping | copies | BufferUses::STORAGE_READ_WRITE | READS,
            memory_flags: hal::MemoryFlags::PREFER_COHERENT,
        };
        // SAFETY: the size is not zero, and is within the device's limit.
        let (raw, _) = unsafe { shared.device.create_buffer(&descriptor) }?;
        Ok(Self { raw: shared.own(raw), size, state: State::new(BufferUses::empty()), is_mapped: false })
    }
}

pub struct Texture {
    pub view: Owned<dyn hal::DynTextureView>,
    pub raw: Owned<dyn hal::DynTexture>,
    pub state: State<TextureUses>,
}

pub type Sampler = Owned<dyn hal::DynSampler>;

pub struct Pipeline {
    pub raw: Owned<dyn hal::DynComputePipeline>,
    pub layout: Owned<dyn hal::DynPipelineLayout>,
    pub group_layout: Owned<dyn hal::DynBindGroupLayout>,
    /// For each binding of the group: its type, and which of a dispatch's descriptors it takes.
    pub entries: Vec<(BindingType, usize)>,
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
