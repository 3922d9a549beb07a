//! Fills and copies as kernels. A GPU runs these several times faster than its transfer commands,
//! at any alignment, and with cheaper barriers beside other dispatches.

#[cfg(target_vendor = "apple")]
pub mod metal;
mod pieces;

use super::command_list::Grid;
use super::memory::Region;
use super::pipeline::Pipeline;
use super::{Gpu, Recorder};
use crate::base::{Result, threads};
use crate::program::{Format, Program, SpecValues};
use pieces::{CELL, Origin};
use std::sync::{Arc, OnceLock};

pub const SOURCE: &str = include_str!("builtins.wgsl");

#[derive(Default)]
pub struct Builtins([OnceLock<Arc<Pipeline>>; 2]);

#[derive(Clone, Copy)]
enum Kernel {
    Fill,
    Copy,
}

impl Gpu {
    /// Compiled on first use, so that opening a device stays quick.
    fn builtin(&self, kernel: Kernel) -> Result<&Arc<Pipeline>> {
        let cell = &self.builtins.0[kernel as usize];
        if let Some(pipeline) = cell.get() {
            return Ok(pipeline);
        }
        let pipeline = threads::on_large_stack(|| {
            let program = Arc::new(Program::load(SOURCE.as_bytes(), Some(Format::Wgsl), &self.options)?);
            Pipeline::compile(self, &program, kernel as usize, &SpecValues::new())
        })?;
        Ok(cell.get_or_init(|| pipeline))
    }

    pub fn prepare_builtins(&self) -> Result<()> {
        threads::map_in_parallel(2, |index| self.builtin([Kernel::Fill, Kernel::Copy][index]).map(drop)).map(drop)
    }
}

impl Recorder {
    /// `word` is the pattern as it lies in each aligned word of the block.
    pub(super) fn fill_by_kernel(&mut self, target: &Region, word: u32) -> Result<()> {
        self.in_pieces(Kernel::Fill, None, target, word)
    }

    pub fn copy_by_kernel(&mut self, source: &Region, target: &Region) -> Result<()> {
        self.in_pieces(Kernel::Copy, Some(source), target, 0)
    }

    fn in_pieces(&mut self, kernel: Kernel, source: Option<&Region>, target: &Region, word: u32) -> Result<()> {
        let pipeline = self.gpu.builtin(kernel)?.clone();
        let properties = self.gpu.properties();
        let alignment = properties.storage_alignment.max(CELL);
        let binding = |region: &Region| {
            let range = pieces::binding(region.offset, region.length, alignment);
            region.at(range.start, range.len())
        };
        // A binding that is wider than its range covers bytes that other commands may be using.
        let is_wide = |region: &Region| binding(region).length != region.length;
        let isolated = is_wide(target) || source.is_some_and(is_wide);
        let from = source.map_or(Origin::Word(word), |source| Origin::Offset(source.offset));
        let pieces = pieces::split(from, target.offset, target.length, alignment, properties.max_storage_size);
        self.note_write(target);
        for (index, piece) in pieces.enumerate() {
            let sides = [Some((target, piece.target)), source.zip(piece.source)];
            let bound = sides.into_iter().flatten().map(|(region, range)| region.at(range.start, range.len()));
            let first = self.list.bindings.len();
            for region in bound {
                (0..2).for_each(|_| self.list.bindings.push_buffer(&region, region.length));
            }
            // Within one buffer, a piece's wide source may reach into the piece written before it.
            if isolated && (index == 0 || source.is_some_and(|source| binding(source).overlaps(&binding(target)))) {
                self.barrier();
            }
            let grid = Grid::Counts([piece.workgroups, 1, 1]);
            self.push_dispatch(pipeline.clone(), first, &[bytemuck::bytes_of(&piece.job)], grid);
        }
        if isolated {
            self.barrier();
        }
        Ok(())
    }
}
