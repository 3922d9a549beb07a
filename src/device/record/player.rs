//! The HAL's recording calls, and the bindings and constants that they build up.

use super::{Recorder, Resource, check_copy};
use crate::backend::{Grid, Pipeline};
use crate::base::ranges::{check_counts, check_pattern};
use crate::base::{Context, Result};
use crate::device::Gpu;
use crate::device::layout::{MAX_CONSTANTS, constant_bytes};
use crate::device::memory::{HeldSlice, Slice};
use crate::program::Slot;
use smallvec::SmallVec;
use std::ffi::CStr;
use std::sync::Arc;

pub enum Operand {
    Buffer(HeldSlice),
    /// A range of what the binding table has at `slot`.
    Slot {
        slot: u32,
        offset: usize,
        length: usize,
    },
}

/// A binding table: it gives the range at a slot.
pub type Table<'a> = dyn Fn(u32) -> Result<Slice<'a>> + 'a;

impl Operand {
    fn resolve<'a, 'b: 'a>(&'a self, table: &Table<'b>) -> Result<Slice<'a>> {
        match *self {
            Self::Buffer(ref held) => Ok(held.slice()),
            Self::Slot { slot, offset, length } => {
                table(slot)?.part(offset, length).context(|| format!("binding table slot {slot}"))
            }
        }
    }
}

/// Recording that the rest of the library has prepared, and that uses no slots.
pub type Prepared = Box<dyn Fn(&mut Recorder) -> Result<()> + Send + Sync>;

pub enum Call {
    Barrier,
    BeginGroup(Arc<CStr>),
    EndGroup,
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

    pub fn play(&mut self, call: &Call, table: &Table) -> Result<()> {
        let recorder = &mut self.recorder;
        match call {
            Call::Barrier => recorder.barrier(),
            Call::BeginGroup(name) => recorder.begin_group(name.clone()),
            Call::EndGroup => recorder.end_group(),
            Call::Fill(target, pattern) => {
                let region = recorder.bind(target.resolve(table)?).writable()?;
                check_pattern(pattern.len(), 0, region.length)?;
                recorder.fill(&region, pattern)?;
            }
            Call::Update(bytes, target) => {
                let target = recorder.bind(target.resolve(table)?).writable()?;
                recorder.update(bytes, &target)?;
            }
            Call::Copy(source, target) => {
                let source = recorder.bind(source.resolve(table)?).region;
                let target = recorder.bind(target.resolve(table)?).writable()?;
                check_copy(&source, &target)?;
                recorder.copy(&source, &target)?;
            }
            Call::Constants(offset, bytes) => {
                self.constants[*offset..][..bytes.len()].copy_from_slice(bytes);
                self.has_constants = true;
            }
            Call::Bind(slot, operand) => self.bind(*slot, operand.resolve(table).context(|| format!("at {slot}"))?),
            Call::Dispatch(pipeline, counts) => self.dispatch(pipeline, Grid::Counts(*counts))?,
            Call::DispatchIndirect(pipeline, counts) => {
                let counts = recorder.bind(counts.resolve(table)?).region;
                check_counts(counts.offset, counts.length)?;
                self.dispatch(pipeline, Grid::Indirect(counts))?;
            }
            Call::Prepared(record) => record(recorder)?,
        }
        Ok(())
    }

    /// The commonest call. Another range of the same allocation costs no change of its count.
    pub fn bind(&mut self, slot: Slot, slice: Slice) {
        match grown(grown(&mut self.bound, slot.set), slot.binding) {
            Some(Resource::Buffer(bound)) if bound.region.shares_allocation(slice.whole) => {
                (bound.region.offset, bound.region.length) = (slice.whole.offset + slice.offset, slice.length);
                bound.is_writable = slice.is_writable;
            }
            place => *place = Some(Resource::Buffer(slice.bound())),
        }
        self.recorder.keep(slice.owner);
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
