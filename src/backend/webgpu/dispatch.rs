//! Lowers a dispatch, whose bindings may break WebGPU's rules.
//!
//! In one dispatch a buffer that is writable can be nothing else, and its writable ranges cannot overlap. IREE's programs
//! bind one buffer for all their inputs and outputs. Where it is enough, the kernel then runs with every storage buffer
//! declared writable. Otherwise it gets copies, and what it changes in them is merged back.

use super::device::GroupKey;
use super::lowering::{Lowering, Span};
use super::objects::{Buffer, Entry, Variant};
use super::pipeline;
use super::provider::{Object, PassCall, Resource};
use crate::backend::{Commands, CompileRequest, Descriptor, Dispatch, Grid};
use crate::base::{Result, helpers};
use crate::program::{Format, Program, SpecValues};
use smallvec::SmallVec;
use std::sync::Arc;
use wgpu_types::BufferUsages;

/// The most dispatches in a submission.
pub const MAX_DISPATCHES: usize = 512;
/// No dispatch has more constants, and no device aligns them more widely.
const CONSTANTS_STRIDE: usize = 256;
const COUNTS_SIZE: usize = size_of::<[u32; 3]>();

/// What a dispatch gives one of its kernel's variables.
enum Bound<'a> {
    Buffer(Span),
    View(&'a Object, u64),
    Sampler(&'a Object, u64),
}

impl Bound<'_> {
    fn span(&self) -> Option<&Span> {
        if let Self::Buffer(span) = self { Some(span) } else { None }
    }

    fn key(&self) -> [u64; 3] {
        match self {
            Self::Buffer(span) => [span.buffer.id, span.offset as u64, span.length as u64],
            Self::View(_, id) | Self::Sampler(_, id) => [*id, 0, 0],
        }
    }

    fn resource(&self) -> Resource<'_> {
        match *self {
            Self::Buffer(Span { ref buffer, offset, length }) => {
                Resource::Buffer { buffer: &buffer.raw, offset, length }
            }
            Self::View(view, _) => Resource::View(view),
            Self::Sampler(sampler, _) => Resource::Sampler(sampler),
        }
    }
}

/// The ranges that are bound to those of `entries` that are wanted.
fn spans<'a>(
    entries: &'a [Entry],
    bound: &'a [Bound],
    is_wanted: fn(&Entry) -> bool,
) -> impl Iterator<Item = &'a Span> {
    entries.iter().zip(bound).filter(move |(entry, _)| is_wanted(entry)).filter_map(|(_, bound)| bound.span())
}

/// Whether declaring every storage buffer writable is both needed and enough.
fn wants_writable(entries: &[Entry], bound: &[Bound]) -> bool {
    let is_written = |span: &Span| spans(entries, bound, Entry::is_writable).any(|other| other.shares_buffer(span));
    let storage = || spans(entries, bound, Entry::is_storage);
    spans(entries, bound, |entry| entry.is_storage() && !entry.is_writable()).any(is_written)
        && storage().enumerate().all(|(index, span)| storage().take(index).all(|other| !other.overlaps(span)))
}

impl Lowering<'_> {
    pub fn dispatch(&mut self, list: &Commands, dispatch: &Dispatch) -> Result<()> {
        let (pipeline, bindings) = (dispatch.pipeline.handle.webgpu(), &dispatch.pipeline.bindings);
        let descriptors = &list.bindings[dispatch.bindings.clone()];
        let mut bound = SmallVec::<[_; 8]>::new();
        for entry in &pipeline.primary.entries {
            bound.push(match entry.index.map(|index| (&descriptors[index], &bindings[index])) {
                None => Bound::Buffer(self.constants_span(entry.min_size)?),
                Some((Descriptor::Buffer(region), binding)) => {
                    let span = Span::of(region);
                    self.touch(&span, true, binding.writes);
                    Bound::Buffer(span)
                }
                Some((Descriptor::Image(image), _)) => {
                    Bound::View(&image.handle.webgpu().view, image.handle.webgpu().id)
                }
                Some((Descriptor::Sampler(it), _)) => Bound::Sampler(&it.handle.webgpu().raw, it.handle.webgpu().id),
                Some(_) => fail!(Internal, "a descriptor does not fit its binding"),
            });
        }
        let wants_writable = pipeline.shader.is_some() && wants_writable(&pipeline.primary.entries, &bound);
        let variant = if wants_writable { pipeline::writable(self.shared, pipeline)? } else { &pipeline.primary };
        let (entries, allows_overlap) = (&variant.entries[..], self.shared.provider.description().allows_overlap);

        let mut merges = Vec::new();
        for (at, entry) in entries.iter().enumerate() {
            let (Some(home), Some(binding)) = (bound[at].span(), entry.index.map(|index| &bindings[index])) else {
                continue;
            };
            let is_forbidden = match entry.is_writable() {
                true => {
                    !allows_overlap && spans(&entries[..at], &bound, Entry::is_writable).any(|it| it.overlaps(home))
                }
                false => spans(entries, &bound, Entry::is_writable).any(|it| it.shares_buffer(home)),
            };
            if is_forbidden || home.length < entry.min_size {
                let (home, length) = (home.clone(), home.length.max(entry.min_size));
                ensure!(
                    length == home.length || !binding.measures,
                    Unavailable,
                    "the kernel asks for the length of {} bytes at {}, and the webgpu back end binds at least one element, or {length}",
                    home.length,
                    binding.slot
                );
                let copy = self.snapshot(&home, length)?;
                if binding.writes {
                    merges.push([home.clone(), self.snapshot(&home, length)?, copy.clone()]);
                }
                bound[at] = Bound::Buffer(copy);
            }
        }
        let launch = match &dispatch.grid {
            Grid::Counts(counts) => PassCall::Dispatch(*counts),
            Grid::Indirect(counts) => {
                let counts = Span { length: COUNTS_SIZE, ..Span::of(counts) };
                self.touch(&counts, true, false);
                let is_written = spans(entries, &bound, Entry::is_writable).any(|it| it.shares_buffer(&counts));
                PassCall::DispatchIndirect(
                    if is_written { self.snapshot(&counts, COUNTS_SIZE)? } else { counts }.place(),
                )
            }
        };
        self.enter_pass(true);
        self.run(variant, &bound, &list.constants[dispatch.constants.clone()], launch)?;
        merges.into_iter().try_for_each(|spans| self.merge(spans))
    }

    /// Each dispatch's constants are at a dynamic offset from here.
    fn constants_span(&self, length: usize) -> Result<Span> {
        let (size, usage) = (MAX_DISPATCHES * CONSTANTS_STRIDE, BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let create = || Buffer::new(self.shared, size, usage, Some("Halyard's constants")).map(Arc::new);
        Ok(Span { buffer: self.kept.constants.get_or_try_init(create)?.clone(), offset: 0, length })
    }

    fn run(&mut self, variant: &Variant, bound: &[Bound], constants: &[u8], launch: PassCall) -> Result<()> {
        self.call(PassCall::SetPipeline(variant.raw.clone()));
        for ((layout, id), number) in variant.layouts.iter().zip(0..) {
            let members = variant.entries.iter().zip(bound).filter(|(entry, _)| entry.place.group == number);
            let key: GroupKey = [*id].into_iter().chain(members.clone().flat_map(|(_, bound)| bound.key())).collect();
            let offset =
                members.clone().any(|(entry, _)| entry.index.is_none()).then(|| self.push_constants(constants));
            let group = self.shared.group(
                &key,
                layout,
                members.map(|(entry, bound)| (entry.place.binding, bound.resource())),
            )?;
            self.call(PassCall::SetGroup(number, group, offset));
        }
        self.call(launch);
        Ok(())
    }

    /// Gives their offset, which is the last dispatch's if they are the same.
    fn push_constants(&mut self, constants: &[u8]) -> u32 {
        let alignment = self.shared.properties.uniform_alignment;
        let last = self.constants.len().checked_sub(constants.len()).filter(|start| start.is_multiple_of(alignment));
        last.filter(|&start| self.constants[start..] == *constants).unwrap_or_else(|| {
            self.constants.resize(self.constants.len().next_multiple_of(alignment), 0);
            self.constants.extend_from_slice(constants);
            self.constants.len() - constants.len()
        }) as u32
    }

    /// Takes a range, and its copy before and after the kernel ran.
    fn merge(&mut self, spans: [Span; 3]) -> Result<()> {
        const MAX_WORKGROUPS: usize = 4096;
        let shared = self.shared;
        let compile = || {
            let program = &Program::load(include_bytes!("merge.wgsl"), Some(Format::Wgsl), &shared.options)?;
            let values = &SpecValues::new();
            pipeline::compile(
                shared,
                &CompileRequest { program, entry: 0, values, subgroup_size: None, needs_one_invocation: false },
            )
        };
        let merge = self.kept.merge.get_or_try_init(|| helpers::on_new_thread(compile).map(Arc::new))?.clone();
        let (variant, workgroups) = (&merge.handle.webgpu().primary, spans[0].length.div_ceil(256).min(MAX_WORKGROUPS));
        self.enter_pass(false);
        self.run(variant, &spans.map(Bound::Buffer), &[], PassCall::Dispatch([workgroups as u32, 1, 1]))
    }
}
