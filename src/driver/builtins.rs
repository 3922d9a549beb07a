//! Fills and copies as kernels. A GPU runs these several times faster than its transfer commands,
//! at any alignment, and with cheaper barriers beside other dispatches.

use super::command_list::{Descriptor, Grid};
use super::memory::Region;
use super::pipeline::Pipeline;
use super::{Gpu, Recorder};
use crate::base::{Result, threads};
use crate::program::{Format, Program, SpecValues};
use std::sync::{Arc, OnceLock};

pub const SOURCE: &str = include_str!("builtins.wgsl");

const CELL: usize = 16;
const WORKGROUP_BYTES: usize = 256 * CELL;
/// Keeps positions within 32 bits, and the workgroup count within every device's limit.
const MAX_PIECE: usize = 255 << 20;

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
        let step = MAX_PIECE.min(properties.max_storage_size / 2 / WORKGROUP_BYTES * WORKGROUP_BYTES);
        let binding = |region: &Region| {
            let start = region.offset / alignment * alignment;
            region.at(start, region.end().next_multiple_of(4) - start)
        };
        // A binding that is wider than its range covers bytes that other commands may be using.
        let is_wide = |region: &Region| binding(region).length != region.length;
        let isolated = is_wide(target) || source.is_some_and(is_wide);
        let mut done = 0;
        while done < target.length {
            // Pieces meet on a binding boundary, so that no two share a word.
            let length = (step - (target.offset + done) % alignment).min(target.length - done);
            let bound = binding(&target.part(done, length));
            let start = target.offset + done - bound.offset;
            let mut bindings = smallvec::SmallVec::<[Region; 4]>::from_iter([bound.clone(), bound]);
            let mut operand = word;
            if let Some(source) = source {
                let bound = binding(&source.part(done, length));
                operand = (source.offset + done - bound.offset).wrapping_sub(start) as u32;
                bindings.extend([bound.clone(), bound]);
            }
            let job = [start as u32, (start + length) as u32, operand];
            let grid = Grid::Counts([(start + length).div_ceil(WORKGROUP_BYTES) as u32, 1, 1]);
            // Within one buffer, a piece's wide source may reach into the piece written before it.
            if isolated && (done == 0 || source.is_some_and(|source| binding(source).overlaps(&binding(target)))) {
                self.barrier();
            }
            self.push_dispatch(
                pipeline.clone(),
                bindings.into_iter().map(Descriptor::Buffer),
                &[bytemuck::bytes_of(&job)],
                grid,
            );
            done += length;
        }
        if isolated {
            self.barrier();
        }
        Ok(())
    }
}
