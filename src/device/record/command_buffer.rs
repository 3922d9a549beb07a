//! A HAL command buffer.
//!
//! One without a binding table records straight into a command list. One with a table keeps its calls, and plays them
//! into a list when it is submitted, so both meet the same checks.

use super::Recorder;
use super::player::{Call, Operand, Player, Table};
use super::replays::Replays;
use crate::backend::{Grid, Pipeline};
use crate::base::{Error, Result};
use crate::device::memory::Slice;
use crate::device::{CommandList, Gpu};
use crate::program::Slot;
use std::sync::Arc;

/// A buffer reference has 24 bits for its slot; no program needs more than these.
const MAX_SLOTS: usize = 1 << 20;

pub struct CommandBuffer {
    phase: Phase,
    is_one_shot: bool,
    slot_count: usize,
    gpu: Arc<Gpu>,
}

enum Phase {
    New,
    Recording(Box<Player>),
    Collecting(Vec<Call>),
    Recorded(Arc<CommandList>),
    Collected(Replays),
    Submitted,
}

fn not_recording() -> Error {
    error!(FailedPrecondition, "the command buffer is not recording; begin it first")
}

impl CommandBuffer {
    pub fn new(gpu: Arc<Gpu>, is_one_shot: bool, slot_count: usize) -> Result<Self> {
        ensure!(
            slot_count <= MAX_SLOTS,
            OutOfRange,
            "a binding capacity of {slot_count} is over the limit of {MAX_SLOTS}"
        );
        Ok(Self { phase: Phase::New, is_one_shot, slot_count, gpu })
    }

    pub fn begin(&mut self) -> Result<()> {
        ensure!(
            matches!(self.phase, Phase::New),
            FailedPrecondition,
            "a command buffer is recorded once; make a new one"
        );
        self.phase = match self.slot_count {
            0 => Phase::Recording(Box::new(Player::new(&self.gpu, !self.is_one_shot))),
            _ => Phase::Collecting(Vec::new()),
        };
        Ok(())
    }

    pub fn end(&mut self) -> Result<()> {
        self.phase = match std::mem::replace(&mut self.phase, Phase::New) {
            Phase::Recording(player) => Phase::Recorded(player.recorder.finish()),
            Phase::Collecting(calls) => Phase::Collected(Replays::new(calls)),
            other => {
                self.phase = other;
                fail!(FailedPrecondition, "the command buffer is not recording");
            }
        };
        Ok(())
    }

    /// A range of one of the binding table's slots.
    pub fn slot(&self, slot: u32, offset: usize, length: usize) -> Result<Operand> {
        ensure!(
            (slot as usize) < self.slot_count,
            OutOfRange,
            "the buffer is NULL, and slot {slot} is not below the binding capacity of {}",
            self.slot_count
        );
        Ok(Operand::Slot { slot, offset, length })
    }

    pub fn call(&mut self, call: Call) -> Result<()> {
        match &mut self.phase {
            Phase::Recording(player) => return player.play(&call, &|_| fail!(Internal, "there is no binding table")),
            Phase::Collecting(calls) => calls.push(call),
            _ => return Err(not_recording()),
        }
        Ok(())
    }

    /// As `call` of [`Call::Bind`], without the counting of references that a `Call` needs.
    pub fn bind(&mut self, slot: Slot, slice: Slice) -> Result<()> {
        let Phase::Recording(player) = &mut self.phase else {
            return self.call(Call::Bind(slot, Operand::Buffer(slice.hold())));
        };
        player.bind(slot, slice);
        Ok(())
    }

    /// The same for [`Call::Dispatch`].
    pub fn dispatch(&mut self, pipeline: &Arc<Pipeline>, counts: [u32; 3]) -> Result<()> {
        match &mut self.phase {
            Phase::Recording(player) => player.dispatch(pipeline, Grid::Counts(counts)),
            _ => self.call(Call::Dispatch(pipeline.clone(), counts)),
        }
    }

    /// Records into the command list directly: now, or at each submission if there is a binding table.
    pub fn record(&mut self, record: impl Fn(&mut Recorder) -> Result<()> + Send + Sync + 'static) -> Result<()> {
        match &mut self.phase {
            Phase::Recording(player) => record(&mut player.recorder),
            Phase::Collecting(calls) => {
                // A trial reports mistakes now rather than at submission.
                record(&mut Recorder::new(self.gpu.clone(), false))?;
                calls.push(Call::Prepared(Box::new(record)));
                Ok(())
            }
            _ => Err(not_recording()),
        }
    }

    /// The list to submit. One that will be timed needs its commands, so it cannot reuse an earlier encoding. A one-shot
    /// command buffer stays whole until [`Self::mark_submitted`].
    pub fn list(&mut self, table: &Table, is_timed: bool) -> Result<Arc<CommandList>> {
        match &mut self.phase {
            Phase::Recorded(list) => Ok(list.clone()),
            Phase::Collected(replays) if self.is_one_shot || is_timed => replays.play(&self.gpu, table, false),
            Phase::Collected(replays) => replays.list(&self.gpu, table),
            Phase::Submitted => {
                fail!(FailedPrecondition, "the command buffer is one-shot, and has been submitted already")
            }
            _ => fail!(FailedPrecondition, "the command buffer is unfinished; end it before submitting it"),
        }
    }

    pub fn mark_submitted(&mut self) -> Result<()> {
        let was_submitted =
            self.is_one_shot && matches!(std::mem::replace(&mut self.phase, Phase::Submitted), Phase::Submitted);
        ensure!(!was_submitted, FailedPrecondition, "the command buffer is one-shot, and is submitted twice");
        Ok(())
    }
}
