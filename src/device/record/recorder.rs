//! Builds a command list, and keeps what its commands need.

use super::ordering;
use crate::backend::{ALIGNMENT, Command, DebugGroups, Dispatch, Grid, MemoryClass, Pipeline, Region, Usage};
use crate::base::{AnyObject, Result};
use crate::device::memory::{Bound, Slice};
use crate::device::{CommandList, Gpu};
use smallvec::SmallVec;
use std::ffi::CStr;
use std::sync::Arc;

/// Host data up to this size shares a chunk of inline memory.
const INLINE_CHUNK: usize = 16 << 10;
/// Enough to catch a command buffer's working set, at a cost that does not grow with it.
const RECENT_BUFFERS: usize = 8;
/// Debug groups that are deeper than this are not shown.
const MAX_GROUP_DEPTH: usize = 64;

pub struct Recorder {
    /// What is left of the current chunk of inline memory.
    inline: Option<Region>,
    groups: DebugGroups,
    /// How many debug groups are open.
    depth: usize,
    pub(in crate::device) list: CommandList,
    pub gpu: Arc<Gpu>,
}

impl Recorder {
    pub fn new(gpu: Arc<Gpu>, is_reusable: bool) -> Self {
        Self { gpu, list: CommandList::new(is_reusable), inline: None, groups: DebugGroups::default(), depth: 0 }
    }

    pub fn finish(mut self) -> Arc<CommandList> {
        if self.depth > 0 {
            self.list.commands.items.push(Command::Groups(DebugGroups::default()));
        }
        self.list.footprint = Arc::new(ordering::order(&mut self.list.commands));
        Arc::new(self.list)
    }

    /// Whether the list may be submitted more than once.
    pub fn is_reusable(&self) -> bool {
        self.list.is_reusable
    }

    /// Barriers are counted too.
    pub fn command_count(&self) -> usize {
        self.list.commands.items.len()
    }

    pub fn keep(&mut self, owner: Option<AnyObject>) {
        let is_kept =
            |owner: &AnyObject| self.list.owners.iter().rev().take(RECENT_BUFFERS).any(|kept| kept.is(*owner));
        let new = owner.filter(|owner| !is_kept(owner));
        self.list.owners.extend(new.map(AnyObject::retain));
    }

    /// A range of a buffer, which the list then keeps.
    pub fn bind(&mut self, slice: Slice) -> Bound {
        self.keep(slice.owner);
        slice.bound()
    }

    /// What follows gives the results that it would if all that came before had finished.
    pub fn barrier(&mut self) {
        if !matches!(self.list.commands.items.last(), None | Some(Command::Barrier)) {
            self.list.commands.items.push(Command::Barrier);
        }
    }

    pub fn begin_group(&mut self, name: Arc<CStr>) {
        self.depth += 1;
        if self.depth <= MAX_GROUP_DEPTH {
            self.groups.0.push(name);
            self.note_groups();
        }
    }

    pub fn end_group(&mut self) {
        self.depth = self.depth.saturating_sub(1);
        if self.groups.0.len() > self.depth {
            self.groups.0.pop();
            self.note_groups();
        }
    }

    fn note_groups(&mut self) {
        self.list.commands.items.pop_if(|last| matches!(last, Command::Groups(_)));
        self.list.commands.items.push(Command::Groups(self.groups.clone()));
    }

    /// Has `work` run on the host each time the list finishes. It must not wait for the device.
    pub fn afterwards(&mut self, work: impl Fn() -> Result<()> + Send + Sync + 'static) {
        self.list.afterwards.push(Box::new(work));
    }

    /// The address by which a kernel may read and write `region`, which the list then keeps.
    pub fn address_of(&mut self, region: &Region) -> Result<u64> {
        region.block().check_usage(Usage::Address)?;
        self.list.regions.push(region.clone());
        Ok(region.address())
    }

    pub(super) fn note_write(&mut self, target: &Region) {
        let block = target.block();
        self.list.commands.writes_for_host |= block.mapping.is_some() || block.class != MemoryClass::Device;
    }

    /// Memory for the list's own use, which lasts as long as it does.
    pub(super) fn scratch(&mut self, class: MemoryClass, length: usize) -> Result<Region> {
        let region = self.gpu.allocate(class, length)?;
        self.list.scratch.push(region.clone());
        Ok(region)
    }

    /// A copy of `bytes`, padded with zeros to `length`, that the device can bind.
    pub fn stage(&mut self, bytes: &[u8], length: usize) -> Result<Region> {
        let size = length.max(1).next_multiple_of(ALIGNMENT);
        let region = if size > INLINE_CHUNK {
            self.scratch(MemoryClass::Host, length)?
        } else {
            let chunk = match self.inline.take().filter(|chunk| chunk.length >= size) {
                Some(chunk) => chunk,
                None => self.scratch(MemoryClass::Inline, INLINE_CHUNK)?,
            };
            self.inline = Some(chunk.part(size, chunk.length - size));
            chunk.part(0, length)
        };
        let mut padded = SmallVec::<[u8; ALIGNMENT]>::new();
        if bytes.len() < length {
            padded.extend_from_slice(bytes);
            padded.resize(length, 0);
        }
        // SAFETY: nothing else has been given these bytes.
        unsafe { self.gpu.backend.write(&region, if padded.is_empty() { bytes } else { &padded }) }?;
        Ok(region)
    }

    /// The pipeline's bindings are in the list already, from `first`.
    pub(super) fn push_dispatch(&mut self, pipeline: Arc<Pipeline>, first: usize, pushed: &[&[u8]], grid: Grid) {
        let list = &mut *self.list.commands;
        let first_constant = list.constants.len();
        let end = first_constant + pipeline.push_constant_size as usize;
        for bytes in pushed {
            list.constants.extend_from_slice(&bytes[..bytes.len().min(end - list.constants.len())]);
        }
        list.constants.resize(end, 0);
        let (bindings, constants) = (first..first + pipeline.bindings.len(), first_constant..end);
        list.items.push(Command::Dispatch(Dispatch { pipeline, bindings, constants, grid }));
    }
}
