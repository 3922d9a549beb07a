//! Records fills and copies, each in the way that is fastest on the device.

use super::Recorder;
use crate::backend::{Command, MemoryClass, Region, Usage, Workaround};
use crate::base::Result;

impl Recorder {
    /// A CPU runs transfer commands faster than kernels, and so does a copy engine across the bus.
    fn prefers_command(&self, regions: &[&Region]) -> bool {
        let crosses_bus = regions.iter().any(|region| region.block().class == MemoryClass::Host);
        let is_allowed = regions.iter().all(|region| region.block().allows(Usage::Transfer));
        is_allowed && !self.gpu.options.force.kernels && (self.gpu.properties().software || crosses_bus)
    }

    pub fn fill(&mut self, target: &Region, pattern: &[u8]) -> Result<()> {
        if !self.gpu.properties().has_fill || !self.prefers_command(&[target]) {
            return self.fill_by_kernel(target, word_of(pattern, target));
        }
        let word = word_of(pattern, target);
        let alignment = if self.gpu.properties().workarounds.has(Workaround::AlignedFills) { 16 } else { 4 };
        let start = target.offset.next_multiple_of(alignment).min(target.end());
        let end = (target.end() / 4 * 4).max(start);
        self.update(&bytemuck::bytes_of(&[word; 4])[target.offset % alignment..][..start - target.offset], target)?;
        if start < end {
            self.note_write(target);
            self.list.commands.items.push(Command::Fill(target.at(start, end - start), word));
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
            self.list.commands.items.push(Command::Copy { source: source.clone(), target: target.clone() });
        }
        Ok(())
    }
}

/// The pattern as it lies in the block's aligned words. A subspan can start at any byte.
fn word_of(pattern: &[u8], target: &Region) -> u32 {
    u32::from_le_bytes(std::array::from_fn(|byte| pattern[(byte + 4 - target.offset % 4) % pattern.len()]))
}

pub fn check_copy(source: &Region, target: &Region) -> Result<()> {
    ensure!(
        source.length == target.length,
        InvalidArgument,
        "the source has {} bytes and the target {}",
        source.length,
        target.length
    );
    ensure!(!source.overlaps(target), InvalidArgument, "a copy of {} bytes overlaps itself", source.length);
    Ok(())
}
