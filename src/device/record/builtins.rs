//! Records fills and copies as dispatches of the built-in kernels.

use super::Recorder;
use crate::BackendKind;
use crate::backend::{Grid, Pipeline, Region};
use crate::base::Result;
use crate::device::Gpu;
use crate::device::builtins::pieces::{self, CELL, INVOCATIONS, Origin, SOURCE};
use crate::program::{Format, Program, SpecValues};
use std::sync::Arc;

#[derive(Clone, Copy)]
enum Builtin {
    Fill,
    Copy,
}

impl Gpu {
    /// Compiled on first use, so that opening a device stays quick.
    fn builtin(&self, kernel: Builtin) -> Result<&Arc<Pipeline>> {
        self.builtins[kernel as usize].get_or_try_init(|| {
            let program = Arc::new(Program::load(SOURCE.as_bytes(), Some(Format::Wgsl), &self.options)?);
            // WebGPU cannot bind one range twice for writing.
            let skipped = if self.properties().kind == BackendKind::Webgpu { 2 } else { 0 };
            let smaller = Some(self.builtin_invocations()).filter(|&size| size < INVOCATIONS);
            let values = SpecValues::from_iter(smaller.map(|size| (0, size.into())));
            self.compile(&program, skipped + kernel as usize, &values)
        })
    }

    fn builtin_invocations(&self) -> u32 {
        let properties = self.properties();
        1 << INVOCATIONS.min(properties.max_invocations).min(properties.max_workgroup_size[0]).ilog2()
    }

    pub fn prepare_builtins(&self) -> Result<()> {
        self.helpers.map(2, |index| self.builtin([Builtin::Fill, Builtin::Copy][index]).map(drop)).map(drop)
    }
}

impl Recorder {
    /// `word` is the pattern as it lies in each aligned word of the block.
    pub(super) fn fill_by_kernel(&mut self, target: &Region, word: u32) -> Result<()> {
        self.in_pieces(Builtin::Fill, None, target, word)
    }

    pub fn copy_by_kernel(&mut self, source: &Region, target: &Region) -> Result<()> {
        self.in_pieces(Builtin::Copy, Some(source), target, 0)
    }

    fn in_pieces(&mut self, kernel: Builtin, source: Option<&Region>, target: &Region, word: u32) -> Result<()> {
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
        let (max_binding, invocations) = (properties.max_storage_size, self.gpu.builtin_invocations());
        let pieces = pieces::split(from, target.offset, target.length, alignment, max_binding, invocations);
        let views = pipeline.bindings.len() / (1 + usize::from(source.is_some()));
        self.note_write(target);
        for (index, piece) in pieces.enumerate() {
            let sides = [Some((target, piece.target)), source.zip(piece.source)];
            let bound = sides.into_iter().flatten().map(|(region, range)| region.at(range.start, range.len()));
            let first = self.list.commands.bindings.len();
            for region in bound {
                (0..views).for_each(|_| self.list.commands.bindings.push_buffer(&region, region.length));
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
