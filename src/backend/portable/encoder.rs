//! A command buffer that is being recorded: its passes, its scratch memory and the barriers between its commands.

use super::device::SharedDevice;
use super::failures::Outcome;
use super::memory::buffer;
use super::objects::{Buffer, Pipeline, Texture};
use super::owned::Owned;
use super::timing::Timestamps;
use crate::backend::{ALIGNMENT, DebugGroups, Region};
use crate::base::Result;
use smallvec::SmallVec;
use std::sync::Arc;
use wgpu_hal::{self as hal, StateTransition};
use wgpu_types::{BufferUses, TextureUses};

/// The least size of a scratch buffer, and the most that an idle encoder keeps.
const SCRATCH_CHUNK: usize = 64 << 10;

/// A place in a buffer.
#[derive(Clone)]
pub struct BufferOffset {
    pub buffer: Arc<Buffer>,
    pub offset: usize,
}

impl BufferOffset {
    pub fn of(region: &Region) -> Self {
        Self { buffer: buffer(region).clone(), offset: region.offset }
    }

    pub fn plus(&self, bytes: usize) -> Self {
        Self { buffer: self.buffer.clone(), offset: self.offset + bytes }
    }
}

/// A command buffer, with the objects that were made for it.
pub struct Encoder {
    pub raw: Box<dyn hal::DynCommandEncoder>,
    pub recorded: Option<Box<dyn hal::DynCommandBuffer>>,
    /// Whether that succeeded, on an API whose fence does not say.
    pub outcome: Option<Outcome>,
    /// Each with its pipeline, whose layout must outlive it.
    pub groups: Vec<(Owned<dyn hal::DynBindGroup>, Arc<Pipeline>)>,
    /// Set before `encode` to have each dispatch timed.
    pub timestamps: Option<Arc<Timestamps>>,
    /// How many compute passes there have been.
    passes: u32,
    scratch: Vec<Arc<Buffer>>,
    /// Bytes handed out of the last scratch buffer.
    scratch_used: usize,
    /// What `bounce` hands out, and its length.
    bounce: Option<(BufferOffset, usize)>,
    /// Mapped buffers that the commands may have written.
    written: Vec<Arc<Buffer>>,
    /// Counts barriers.
    pub epoch: u64,
    /// Those that are open.
    pub debug_groups: DebugGroups,
    in_pass: bool,
    pub shared: Arc<SharedDevice>,
}

impl Drop for Encoder {
    fn drop(&mut self) {
        // SAFETY: an encoder is kept until its submission has finished.
        unsafe { self.reset() }
    }
}

impl Encoder {
    pub fn new(shared: &Arc<SharedDevice>) -> Result<Self> {
        let descriptor = hal::CommandEncoderDescriptor { label: None, queue: &*shared.queue };
        // SAFETY: the queue is the device's own.
        let raw = unsafe { shared.device.create_command_encoder(&descriptor) }?;
        Ok(Self {
            raw,
            recorded: None,
            outcome: None,
            groups: Vec::new(),
            timestamps: None,
            passes: 0,
            scratch: Vec::new(),
            scratch_used: 0,
            bounce: None,
            written: Vec::new(),
            epoch: 0,
            debug_groups: DebugGroups::default(),
            in_pass: false,
            shared: shared.clone(),
        })
    }

    /// Readies it for more commands.
    ///
    /// # Safety
    /// No submission is using it.
    pub unsafe fn reset(&mut self) {
        // SAFETY: the caller's contract.
        unsafe { self.raw.reset_all(self.recorded.take().into_iter().collect()) };
        self.groups.clear();
        (self.bounce, self.timestamps, self.passes) = (None, None, 0);
        self.scratch.retain(|buffer| buffer.size == SCRATCH_CHUNK);
        self.scratch.truncate(1);
        self.scratch_used = 0;
    }

    /// What follows must wait for what came before.
    pub fn separate(&mut self) {
        self.epoch += 1;
    }

    /// Puts each buffer in the state for its use. A buffer that is named twice has the same use.
    pub fn use_buffers<'a>(&mut self, uses: impl IntoIterator<Item = (&'a Buffer, BufferUses)>) {
        let barrier = |(buffer, to): (&'a Buffer, BufferUses)| {
            let usage = buffer.state.enter(to, to.intersects(BufferUses::EXCLUSIVE), self.epoch)?;
            Some(hal::BufferBarrier { buffer: &*buffer.raw, usage })
        };
        let barriers: SmallVec<[_; 4]> = uses.into_iter().filter_map(barrier).collect();
        // SAFETY: it is recording, and each barrier starts from the buffer's last use.
        unsafe { self.raw.transition_buffers(&barriers) }
    }

    pub fn use_texture(&mut self, texture: &Texture, to: TextureUses) {
        let Some(usage) = texture.state.enter(to, to.intersects(TextureUses::EXCLUSIVE), self.epoch) else { return };
        let (texture, range) = (&*texture.raw, Default::default());
        let barrier = hal::TextureBarrier { texture, range, usage, queue_family_ownership_transfer: None };
        // SAFETY: it is recording, and the barrier starts from the image's last use.
        unsafe { self.raw.transition_textures(&[barrier]) }
    }

    pub fn note_write(&mut self, region: &Region) {
        if region.block().mapping.is_some() {
            self.show_later(buffer(region));
        }
    }

    /// Lets the host see what the commands write to `buffer`.
    pub fn show_later(&mut self, buffer: &Arc<Buffer>) {
        if !self.written.iter().any(|known| Arc::ptr_eq(known, buffer)) {
            self.written.push(buffer.clone());
        }
    }

    /// The host's use is added to the last one, so that the next barrier still starts from that.
    pub fn show_to_host(&mut self) {
        let written = std::mem::take(&mut self.written);
        let barriers: SmallVec<[_; 4]> = (written.iter())
            .map(|buffer| {
                let from = buffer.state.current();
                let usage = StateTransition { from, to: from | BufferUses::MAP_READ };
                hal::BufferBarrier { buffer: &*buffer.raw, usage }
            })
            .collect();
        // SAFETY: as in `use_buffers`.
        unsafe { self.raw.transition_buffers(&barriers) }
    }

    pub fn enter_pass(&mut self) {
        if !std::mem::replace(&mut self.in_pass, true) {
            let timestamp_writes = self.timestamps.as_ref().map(|timestamps| timestamps.around(self.passes));
            self.passes += 1;
            // SAFETY: it is recording, outside any pass.
            unsafe { self.raw.begin_compute_pass(&hal::ComputePassDescriptor { label: None, timestamp_writes }) }
        }
    }

    /// Metal copies only outside a pass.
    pub fn leave_pass(&mut self) {
        if std::mem::take(&mut self.in_pass) {
            // SAFETY: it is in a pass.
            unsafe { self.raw.end_compute_pass() }
        }
    }

    /// Bytes that are in no block, and that last until the encoder is reset.
    pub fn scratch(&mut self, length: usize) -> Result<BufferOffset> {
        // Twice the bindings' alignment is what DX12 asks of texels.
        let length = length.next_multiple_of(2 * ALIGNMENT);
        let buffer = match self.scratch.last().filter(|last| last.size - self.scratch_used >= length) {
            Some(last) => last.clone(),
            None => {
                let buffer = Arc::new(Buffer::new(&self.shared, length.max(SCRATCH_CHUNK), BufferUses::empty(), None)?);
                self.scratch.push(buffer.clone());
                self.scratch_used = 0;
                buffer
            }
        };
        self.scratch_used += length;
        Ok(BufferOffset { buffer, offset: self.scratch_used - length })
    }

    /// Scratch memory that bytes only pass through, so that one command after another can have it.
    pub fn bounce(&mut self, length: usize) -> Result<BufferOffset> {
        if let Some((place, _)) = self.bounce.as_ref().filter(|(_, room)| *room >= length) {
            return Ok(place.clone());
        }
        let room = length.next_power_of_two();
        let place = self.scratch(room)?;
        self.bounce = Some((place.clone(), room));
        Ok(place)
    }
}
