//! The HAL's recording calls, and the bindings and constants that they build up.

use super::command_list::Grid;
use super::dispatch::{Bound, Resource};
use super::layout::{MAX_CONSTANTS, constant_bytes};
use super::memory::Region;
use super::pipeline::Pipeline;
use super::{Gpu, Recorder};
use crate::base::{Context, Ref, Result};
use crate::hal::Buffer;
use crate::hal::buffer::{check_pattern, range_within};
use crate::hal::command_buffer::TableEntry;
use crate::hal::recording::check_counts;
use crate::program::Slot;
use smallvec::SmallVec;
use std::sync::Arc;

/// A range of a buffer, or of a slot in the binding table.
pub struct Operand {
    pub buffer: Option<Ref<Buffer>>,
    pub slot: u32,
    pub offset: usize,
    pub length: usize,
}

/// Recording that the rest of the library has prepared, and that uses no slots.
pub type Prepared = Box<dyn Fn(&mut Recorder) -> Result<()> + Send + Sync>;

pub enum Call {
    Barrier,
    Fill(Operand, SmallVec<[u8; 4]>),
    Update(Vec<u8>, Operand),
    Copy(Operand, Operand),
    Constants(usize, SmallVec<[u8; 32]>),
    Bind(Slot, Operand),
    Dispatch(Arc<Pipeline>, [u32; 3]),
    DispatchIndirect(Arc<Pipeline>, Operand),
    Prepared(Prepared),
}

/// The state that calls build up.
pub struct Player {
    /// By set, then binding. Before `recorder`, so that imported memory is let go before its owner is told.
    bound: Vec<Vec<Option<Resource>>>,
    pub recorder: Recorder,
    constants: [u8; MAX_CONSTANTS * 4],
    has_constants: bool,
}

impl Player {
    pub fn new(gpu: &Arc<Gpu>, reusable: bool) -> Self {
        Self {
            recorder: Recorder::new(gpu.clone(), reusable),
            bound: Vec::new(),
            constants: [0; _],
            has_constants: false,
        }
    }

    fn resolve(&mut self, operand: &Operand, table: &[TableEntry]) -> Result<Bound> {
        let Operand { buffer, slot, offset, length } = operand;
        let Some(buffer) = buffer else {
            let entry = table
                .get(*slot as usize)
                .ok_or_else(|| error!(OutOfRange, "slot {slot} is past the binding table's {} entries", table.len()))?;
            let mut bind = || {
                let buffer = handle!(entry.buffer);
                let (offset, length) =
                    range_within(entry.offset, buffer.range(entry.offset, entry.length)?.1, *offset, *length)?;
                self.recorder.bind(buffer, offset, length)
            };
            return bind().context(|| format!("binding table slot {slot}"));
        };
        self.recorder.bind(buffer, *offset, *length)
    }

    pub fn play(&mut self, call: &Call, table: &[TableEntry]) -> Result<()> {
        match call {
            Call::Barrier => self.recorder.barrier(),
            Call::Fill(target, pattern) => {
                let region = self.resolve(target, table)?.writable()?;
                check_pattern(pattern.len(), target.offset, region.length)?;
                self.recorder.fill(&region, pattern)?;
            }
            Call::Update(bytes, target) => {
                let target = self.resolve(target, table)?.writable()?;
                self.recorder.update(bytes, &target)?;
            }
            Call::Copy(source, target) => {
                let (source, target) = (self.resolve(source, table)?.region, self.resolve(target, table)?.writable()?);
                check_copy(&source, &target)?;
                self.recorder.copy(&source, &target)?;
            }
            Call::Constants(offset, bytes) => {
                self.constants[*offset..][..bytes.len()].copy_from_slice(bytes);
                self.has_constants = true;
            }
            Call::Bind(slot, operand) => {
                let bound = self.resolve(operand, table).context(|| format!("at {slot}"))?;
                *grown(grown(&mut self.bound, slot.set), slot.binding) = Some(Resource::Buffer(bound));
            }
            Call::Dispatch(pipeline, counts) => self.dispatch(pipeline, Grid::Counts(*counts))?,
            Call::DispatchIndirect(pipeline, counts) => {
                let counts = self.resolve(counts, table)?.region;
                check_counts(counts.offset, counts.length)?;
                self.dispatch(pipeline, Grid::Indirect(counts))?;
            }
            Call::Prepared(record) => record(&mut self.recorder)?,
        }
        Ok(())
    }

    pub fn bind(&mut self, slot: Slot, buffer: &Buffer, offset: usize, length: usize) -> Result<()> {
        let (whole, offset, length) =
            super::buffer::locate(&self.recorder.gpu, buffer, offset, length).context(|| format!("at {slot}"))?;
        let access = buffer.allowed_access;
        match grown(grown(&mut self.bound, slot.set), slot.binding) {
            Some(Resource::Buffer(bound)) if bound.region.shares_allocation(whole) => {
                (bound.region.offset, bound.region.length, bound.access) = (whole.offset + offset, length, access);
            }
            place => *place = Some(Resource::Buffer(Bound { region: whole.part(offset, length), access })),
        }
        self.recorder.keep(buffer);
        Ok(())
    }

    pub fn dispatch(&mut self, pipeline: &Arc<Pipeline>, grid: Grid) -> Result<()> {
        let entry = pipeline.entry();
        ensure!(
            self.has_constants || constant_bytes(entry) == 0,
            FailedPrecondition,
            "`{}` takes constants, and none have been pushed",
            entry.name
        );
        let bound = |slot: Slot| self.bound.get(slot.set as usize)?.get(slot.binding as usize)?.as_ref();
        self.recorder.dispatch(pipeline, bound, &self.constants, grid)
    }
}

fn grown<T: Default>(items: &mut Vec<T>, index: u32) -> &mut T {
    if items.len() <= index as usize {
        items.resize_with(index as usize + 1, T::default);
    }
    &mut items[index as usize]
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
