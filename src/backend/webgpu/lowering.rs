//! One submission that is being put together: its steps, and the shadowed memory and scratch memory that they use.

use super::device::SharedDevice;
use super::memory::{self, FOR_COMPUTE};
use super::objects::Buffer;
use super::provider::{BufferOffset, Object, PassCall, Step};
use crate::backend::{Compiled, DebugGroups, Region};
use crate::base::Result;
use once_cell::sync::OnceCell;
use std::ops::Range;
use std::sync::Arc;
use wgpu_types::BufferUsages;

/// A range of a buffer.
#[derive(Clone)]
pub struct Span {
    pub buffer: Arc<Buffer>,
    pub offset: usize,
    pub length: usize,
}

/// What lowering keeps from one submission to the next. The queue runs them in order, so each can use all of it.
#[derive(Default)]
pub struct Kept {
    pub scratch: Vec<Arc<Buffer>>,
    pub constants: OnceCell<Arc<Buffer>>,
    /// The kernel of `merge.wgsl`.
    pub merge: OnceCell<Arc<Compiled>>,
}

pub struct Lowering<'a> {
    pub shared: &'a Arc<SharedDevice>,
    pub kept: &'a mut Kept,
    pub steps: Vec<Step>,
    /// For the start of [`Kept::constants`].
    pub constants: Vec<u8>,
    /// Ranges of buffers that have shadows.
    pub read: Vec<Span>,
    pub written: Vec<Span>,
    /// With timestamps, their set and how many have been written.
    pub timestamps: Option<(Object, u32)>,
    pub groups: DebugGroups,
    /// What the pass that is open has been given: its pipeline, and then each group with its dynamic offset.
    set: [Option<(*const (), Option<u32>)>; 9],
    /// How many scratch buffers the command in hand has taken.
    scratch_used: usize,
    /// Scratch buffers that have been outgrown, and that earlier steps may use.
    outgrown: Vec<Arc<Buffer>>,
}

impl Span {
    /// With whole words, which every buffer is padded for.
    pub fn of(region: &Region) -> Self {
        Self {
            buffer: memory::buffer(region).clone(),
            offset: region.offset,
            length: region.length.next_multiple_of(4),
        }
    }

    pub fn place(&self) -> BufferOffset {
        (self.buffer.raw.clone(), self.offset)
    }

    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.length
    }

    pub fn shares_buffer(&self, other: &Self) -> bool {
        self.buffer.identity == other.buffer.identity
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.shares_buffer(other) && self.offset.max(other.offset) < self.range().end.min(other.range().end)
    }
}

/// Joins the spans of one buffer that are at most `gap` apart.
pub fn join(spans: &mut Vec<Span>, gap: usize) {
    spans.sort_unstable_by_key(|span| (span.buffer.id, span.offset));
    spans.dedup_by(|next, kept| {
        let joins = next.buffer.id == kept.buffer.id && next.offset <= kept.range().end + gap;
        if joins {
            kept.length = kept.length.max(next.range().end - kept.offset);
        }
        joins
    });
}

impl<'a> Lowering<'a> {
    pub fn new(shared: &'a Arc<SharedDevice>, kept: &'a mut Kept) -> Self {
        let (steps, constants, read, written, timestamps, groups, set, scratch_used, outgrown) = Default::default();
        Self { shared, kept, steps, constants, read, written, timestamps, groups, set, scratch_used, outgrown }
    }

    /// Notes a use of a range, which matters if it has a shadow.
    pub fn touch(&mut self, span: &Span, reads: bool, writes: bool) {
        if span.buffer.shadow.is_some() {
            self.read.extend(reads.then(|| span.clone()));
            self.written.extend(writes.then(|| span.clone()));
        }
    }

    /// Frees the scratch memory for the next command.
    pub fn end_command(&mut self) {
        self.scratch_used = 0;
    }

    /// The start of a buffer that nothing else in this command has.
    pub fn scratch(&mut self, length: usize) -> Result<Span> {
        let (index, scratch) = (self.scratch_used, &mut self.kept.scratch);
        if scratch.get(index).is_none_or(|buffer| buffer.size < length) {
            let size = length.next_power_of_two().min(self.shared.properties.max_allocation_size).max(length);
            scratch.push(Arc::new(Buffer::new(self.shared, size, FOR_COMPUTE, Some("Halyard's scratch memory"))?));
            self.outgrown.extend((scratch.len() > index + 1).then(|| scratch.swap_remove(index)));
        }
        self.scratch_used += 1;
        Ok(Span { buffer: scratch[index].clone(), offset: 0, length })
    }

    /// A copy of `home` in scratch memory, followed by zeros up to `length`.
    pub fn snapshot(&mut self, home: &Span, length: usize) -> Result<Span> {
        ensure!(
            home.buffer.usage.contains(BufferUsages::COPY_SRC),
            PermissionDenied,
            "WebGPU cannot bind the host's buffer in these ways at once, and without the usage CopySrc it cannot be copied"
        );
        let copy = self.scratch(length)?;
        self.steps.push(Step::Copy { source: home.place(), target: copy.place(), length: home.length });
        self.steps
            .extend((length > home.length).then(|| Step::Clear((copy.place().0, home.length), length - home.length)));
        Ok(copy)
    }

    pub fn copy(&mut self, source: Span, target: Span) -> Result<()> {
        self.touch(&source, true, false);
        self.touch(&target, false, true);
        let source = if source.shares_buffer(&target) { self.snapshot(&source, source.length)? } else { source };
        self.steps.push(Step::Copy { source: source.place(), target: target.place(), length: target.length });
        Ok(())
    }

    pub fn enter_groups(&mut self, groups: &DebugGroups) {
        let (ended, begun) = self.groups.change_to(groups);
        self.steps.extend((0..ended).map(|_| Step::PopGroup).chain(begun.iter().cloned().map(Step::PushGroup)));
    }

    /// Starts a pass unless one is open. One that is timed has its own.
    pub fn enter_pass(&mut self, is_timed: bool) {
        let timestamps = self.timestamps.as_mut().filter(|_| is_timed).map(|(set, used)| {
            *used += 2;
            (set.clone(), *used - 2)
        });
        if timestamps.is_some() || !matches!(self.steps.last(), Some(Step::Pass { timestamps: None, .. })) {
            self.steps.push(Step::Pass { timestamps, calls: Vec::new() });
            self.set = Default::default();
        }
    }

    /// Adds to the pass that is open, unless the call would change nothing.
    pub fn call(&mut self, call: PassCall) {
        let state = match &call {
            PassCall::SetPipeline(pipeline) => Some((0, pipeline, None)),
            PassCall::SetGroup(number, group, offset) => Some((1 + *number as usize, group, *offset)),
            PassCall::Dispatch(_) | PassCall::DispatchIndirect(_) => None,
        };
        let is_idle = state.is_some_and(|(index, object, offset)| {
            let next = Some((Arc::as_ptr(object).cast(), offset));
            self.set.get_mut(index).is_some_and(|set| std::mem::replace(set, next) == next)
        });
        if let (false, Some(Step::Pass { calls, .. })) = (is_idle, self.steps.last_mut()) {
            calls.push(call);
        }
    }
}
