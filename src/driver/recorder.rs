//! Builds a command list, choosing for each transfer the way that is fastest on the device.

use super::Gpu;
use super::backend::MemoryClass;
use super::command_list::{Command, CommandList};
use super::memory::{self, Region};
use crate::base::{Counted, Result};
use crate::hal::Buffer;
use std::sync::Arc;

/// Host data up to this size shares a chunk of inline memory.
const INLINE_CHUNK: usize = 16 << 10;
/// Enough to catch a command buffer's working set, at a cost that does not grow with it.
const RECENT_BUFFERS: usize = 8;

pub struct Recorder {
    pub gpu: Arc<Gpu>,
    pub(super) list: CommandList,
    /// What is left of the current chunk of inline memory.
    inline: Option<Region>,
}

impl Recorder {
    pub fn new(gpu: Arc<Gpu>, reusable: bool) -> Self {
        Self { gpu, list: CommandList::new(reusable), inline: None }
    }

    pub fn finish(self) -> Arc<CommandList> {
        Arc::new(self.list)
    }

    pub fn keep(&mut self, buffer: &Buffer) {
        if !self.list.buffers.iter().rev().take(RECENT_BUFFERS).any(|kept| std::ptr::eq(&**kept, buffer)) {
            self.list.buffers.push(buffer.retain());
        }
    }

    pub fn barrier(&mut self) {
        if !matches!(self.list.commands.last(), None | Some(Command::Barrier)) {
            self.list.commands.push(Command::Barrier);
        }
    }

    pub(super) fn note_write(&mut self, target: &Region) {
        self.list.writes_mapped_memory |= !target.block().mapped.is_null();
    }

    /// A copy of `bytes`, padded with zeros to `length`, that the device can bind.
    pub fn stage(&mut self, bytes: &[u8], length: usize) -> Result<Region> {
        let size = length.max(1).next_multiple_of(memory::ALIGNMENT);
        let region = if size > INLINE_CHUNK {
            self.gpu.allocate(MemoryClass::Host, length)?
        } else {
            let chunk = match self.inline.take().filter(|chunk| chunk.length >= size) {
                Some(chunk) => chunk,
                None => self.gpu.allocate(MemoryClass::Inline, INLINE_CHUNK)?,
            };
            self.inline = Some(chunk.part(size, chunk.length - size));
            chunk.part(0, length)
        };
        let (data, padding) = slice_mut!(region.mapped(), length).split_at_mut(bytes.len());
        data.copy_from_slice(bytes);
        padding.fill(0);
        Ok(region)
    }

    /// A CPU runs transfer commands faster than kernels, and so does a copy engine across the bus.
    fn prefers_command(&self, regions: &[&Region]) -> bool {
        let crosses_bus = regions.iter().any(|region| region.block().class == MemoryClass::Host);
        !self.gpu.options.force.kernels && (self.gpu.properties().software || crosses_bus)
    }

    pub fn fill(&mut self, target: &Region, pattern: &[u8]) -> Result<()> {
        if !self.gpu.properties().has_fill || !self.prefers_command(&[target]) {
            return self.fill_by_kernel(target, word_of(pattern, target));
        }
        let word = word_of(pattern, target);
        let start = target.offset.next_multiple_of(4).min(target.end());
        let end = (target.end() / 4 * 4).max(start);
        self.update(&word.to_le_bytes()[target.offset % 4..][..start - target.offset], target)?;
        if start < end {
            self.note_write(target);
            self.list.commands.push(Command::Fill(target.at(start, end - start), word));
        }
        self.update(&word.to_le_bytes()[..target.end() - end], &target.at(end, 0))
    }

    /// As `fill`, always with the built-in kernel.
    pub fn fill_pattern_by_kernel(&mut self, target: &Region, pattern: &[u8]) -> Result<()> {
        self.fill_by_kernel(target, word_of(pattern, target))
    }

    /// Writes `bytes` at the start of `target`.
    pub fn update(&mut self, bytes: &[u8], target: &Region) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let source = self.stage(bytes, bytes.len())?;
        self.copy(&source, &target.part(0, bytes.len()))
    }

    pub fn copy(&mut self, source: &Region, target: &Region) -> Result<()> {
        let aligned =
            (source.offset | target.offset | target.length).is_multiple_of(self.gpu.properties().copy_alignment);
        if !aligned || !self.prefers_command(&[source, target]) {
            return self.copy_by_kernel(source, target);
        }
        if target.length > 0 {
            self.note_write(target);
            self.list.commands.push(Command::Copy { source: source.clone(), target: target.clone() });
        }
        Ok(())
    }
}

/// The pattern as it lies in the block's aligned words. A subspan can start at any byte.
fn word_of(pattern: &[u8], target: &Region) -> u32 {
    u32::from_le_bytes(std::array::from_fn(|byte| pattern[(byte + 4 - target.offset % 4) % pattern.len()]))
}
