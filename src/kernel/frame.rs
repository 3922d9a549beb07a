//! Puts every value of a launch at its place, and records the result.

use super::block::{Block, MAX_BLOCK};
use super::print::Printer;
use super::range::{Launch, Plan};
use super::sampling::Resources;
use super::small_map::SmallMap;
use super::supply::Provision;
use super::{ArgumentValue, Kernel, numbers, sampling, values};
use crate::backend::Grid;
use crate::backend::Pipeline;
use crate::backend::Region;
use crate::base::ranges::check_counts;
use crate::base::{AnyRef, Context, Result, text};
use crate::device::Recorder;
use crate::device::memory::{Bound, HeldSlice};
use crate::device::record::Resource;
use crate::program::{ArgumentKind, Constants, EntryPoint, Place, Slot, SpecValues, Supply};
use smallvec::SmallVec;
use std::sync::Arc;

/// One dispatch of a launch, and how many workgroups it has.
type Part = (Arc<Pipeline>, Frame, Grid);

/// A launch, with its arguments as they were when it was taken.
pub struct Snapshot {
    dispatches: SmallVec<[Part; 1]>,
    buffers: SmallVec<[AnyRef; 4]>,
    printer: Option<(Place, Printer)>,
}

/// The values of one dispatch.
#[derive(Clone, Default)]
struct Frame {
    /// The push constants are under None.
    blocks: SmallMap<Option<Slot>, SmallVec<[u8; 32]>, 1>,
    resources: Resources,
    addressed: Vec<Region>,
    specialized: SpecValues,
}

impl Snapshot {
    pub fn take(kernel: &Kernel, launch: Launch) -> Result<Self> {
        Self::try_take(kernel, launch).context(|| format!("launching `{}`", kernel.entry().name))
    }

    /// A launch whose workgroup counts are read from a buffer when it runs.
    pub fn take_indirect(kernel: &Kernel, counts: HeldSlice) -> Result<Self> {
        let region = &counts.bound.region;
        check_counts(region.offset, region.length)?;
        let is_told =
            |value: &Supply| matches!(value, Supply::GlobalSize(_) | Supply::WorkgroupCount(_) | Supply::LastGroupX);
        ensure!(
            !kernel.entry().supplied.iter().any(|supplied| is_told(&supplied.value)),
            Unimplemented,
            "`{}` is told the size of its range by the host, so it cannot be launched with counts from a buffer",
            kernel.entry().name
        );
        let mut snapshot = Self::take(kernel, Launch::Groups([1; 3]))?;
        snapshot.dispatches[0].2 = Grid::Indirect(region.part(0, 12));
        snapshot.buffers.extend(counts.owner);
        Ok(snapshot)
    }

    fn try_take(kernel: &Kernel, launch: Launch) -> Result<Self> {
        let entry = kernel.entry();
        let mut common = Frame::of_arguments(kernel)?;
        let mut printer = None;
        for (supplied, standing) in entry.supplied.iter().zip(&kernel.standing) {
            match standing {
                Some(Provision::Resource(resource)) => common.put_resource(entry, supplied.place, resource.clone())?,
                Some(Provision::Drain(drain)) => {
                    let formats = entry.print_formats.clone();
                    printer =
                        Some((supplied.place, Printer { drain: drain.clone(), formats, sink: kernel.sink.clone() }))
                }
                None => {}
            }
        }
        sampling::settle(kernel, &mut common.resources)?;

        let is_settled = entry.supplied.iter().any(|supplied| match (&supplied.value, supplied.place) {
            (Supply::LocalSize(_), Place::Specialization { id, .. }) => kernel.specialized.contains_key(&id),
            _ => false,
        });
        let plan = Plan::new(launch, entry, (kernel.declared_size()?, is_settled), kernel.gpu.properties())?;
        let buffers = kernel.given.iter().flatten().flat_map(ArgumentValue::owners).cloned();
        let mut snapshot = Self { dispatches: SmallVec::new(), buffers: buffers.collect(), printer };
        for (part, mut frame) in plan.parts.iter().zip(std::iter::repeat_n(common, plan.parts.len())) {
            for supplied in &entry.supplied {
                if let Some(number) = numbers::number(&supplied.value, kernel, &plan, part)? {
                    frame.put_bytes(entry, supplied.place, &number.to_le_bytes())?;
                }
            }
            snapshot.dispatches.push((kernel.pipeline(&frame.specialized)?, frame, Grid::Counts(part.groups)));
        }
        Ok(snapshot)
    }

    pub fn record(&self, recorder: &mut Recorder) -> Result<()> {
        let Some((first, ..)) = self.dispatches.first() else { return Ok(()) };
        ensure!(first.device == recorder.gpu.handle, InvalidArgument, "the kernel belongs to another device");
        self.buffers.iter().for_each(|buffer| recorder.keep(Some(buffer.object())));
        let Some((place, printer)) = &self.printer else {
            return self
                .dispatches
                .iter()
                .try_for_each(|(pipeline, frame, grid)| frame.record(recorder, pipeline, grid));
        };
        printer.around(recorder, |recorder, records| {
            self.dispatches.iter().try_for_each(|(pipeline, frame, grid)| {
                let mut frame = frame.clone();
                frame.put_resource(pipeline.entry(), *place, Resource::Buffer(Bound::own(records.clone())))?;
                frame.record(recorder, pipeline, grid)
            })
        })
    }
}

impl Frame {
    fn of_arguments(kernel: &Kernel) -> Result<Self> {
        let entry = kernel.entry();
        let mut frame = Self { specialized: kernel.specialized.clone(), ..Self::default() };
        let mut unset = Vec::new();
        for (position, (argument, given)) in entry.arguments.iter().zip(&kernel.given).enumerate() {
            match (given, argument.place) {
                _ if argument.place == Place::Dropped || argument.kind == ArgumentKind::Unknown => {}
                (None, _) => unset.push(argument.name.clone()),
                (Some(ArgumentValue::Block(block)), place) if block.is_complete() => {
                    frame.put_block(entry, place, block)?
                }
                (Some(ArgumentValue::Block(block)), _) => {
                    let whole = kernel.members()?.whole(position);
                    unset.extend(whole.into_iter().flat_map(|whole| block.unset(whole, &argument.name)))
                }
                (Some(ArgumentValue::Bytes(_, bytes)), place) => frame.put_bytes(entry, place, bytes)?,
                (Some(ArgumentValue::Local(bytes)), place) => {
                    let unit = if let Place::Specialization { unit, .. } = place { unit.max(1) } else { 1 };
                    frame.put_bytes(entry, place, &(*bytes as u32).div_ceil(unit).to_le_bytes())?
                }
                (Some(given), place) => {
                    given.resource().map_or(Ok(()), |resource| frame.put_resource(entry, place, resource))?
                }
            }
        }
        ensure!(unset.is_empty(), FailedPrecondition, "these arguments are not set: {}", text::list(unset));
        Ok(frame)
    }

    fn put_block(&mut self, entry: &EntryPoint, place: Place, block: &Block) -> Result<()> {
        let at = |offset: usize| match place {
            Place::Binding(slot) => Place::Block(slot, offset as u32),
            Place::Push(start) => Place::Push(start + offset as u32),
            other => other,
        };
        self.put_bytes(entry, at(0), &block.bytes)?;
        let mut addressed = block.addressed.iter();
        addressed
            .try_for_each(|(offset, held)| self.put_resource(entry, at(*offset), Resource::Buffer(held.bound.clone())))
    }

    fn put_bytes(&mut self, entry: &EntryPoint, place: Place, bytes: &[u8]) -> Result<()> {
        let (slot, offset) = match place {
            Place::Push(offset) => (None, offset as usize),
            Place::Block(slot, offset) => (Some(slot), offset as usize),
            Place::Specialization { id, .. } => {
                let constant = entry.specializations.iter().find(|constant| constant.id == id);
                self.specialized
                    .extend(constant.map(|constant| (id, values::specialization_bits(constant.scalar, bytes))));
                return Ok(());
            }
            Place::Dropped => return Ok(()),
            Place::Binding(_) | Place::AddressTable(_) => fail!(InvalidArgument, "a value cannot go to {place:?}"),
        };
        // The recorder takes that block as its constants, since a back end may push it.
        let slot = slot.filter(|&slot| entry.constants != Constants::Uniform(slot));
        let (block, end) = (self.blocks.get_or_default(slot), offset + bytes.len());
        ensure!(end <= MAX_BLOCK, OutOfRange, "a value ends at byte {end} of its block; the limit is {MAX_BLOCK}");
        block.resize(end.max(block.len()), 0);
        block[offset..end].copy_from_slice(bytes);
        Ok(())
    }

    fn put_resource(&mut self, entry: &EntryPoint, place: Place, resource: Resource) -> Result<()> {
        let slot = match (place, &resource) {
            (Place::Binding(slot), _) => slot,
            (Place::AddressTable(binding), _) => Slot { set: 0, binding },
            (Place::Dropped, _) => return Ok(()),
            (Place::Push(_) | Place::Block(..), Resource::Buffer(Bound { region, .. })) => {
                self.addressed.push(region.clone());
                return self.put_bytes(entry, place, &region.address().to_le_bytes());
            }
            _ => fail!(InvalidArgument, "a resource cannot go to {place:?}"),
        };
        self.resources.insert(slot, resource);
        Ok(())
    }

    fn record(&self, recorder: &mut Recorder, pipeline: &Arc<Pipeline>, grid: &Grid) -> Result<()> {
        let mut staged = SmallMap::<_, _, 1>::default();
        for binding in &pipeline.bindings {
            if let Some(block) = self.blocks.get(&Some(binding.slot)) {
                let length = block.len().max(binding.min_size as usize).next_multiple_of(16);
                staged.insert(binding.slot, Resource::Buffer(Bound::own(recorder.stage(block, length)?)));
            }
        }
        for region in &self.addressed {
            recorder.address_of(region)?;
        }
        let start = if let Constants::PushAfter(bytes) = pipeline.constants { bytes as usize } else { 0 };
        let constants = self.blocks.get(&None).and_then(|block| block.get(start..)).unwrap_or_default();
        let bound = |slot| staged.get(&slot).or_else(|| self.resources.get(&slot));
        recorder.dispatch(pipeline, bound, constants, grid.clone())
    }
}
