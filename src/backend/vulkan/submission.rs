//! Hands commands to one Vulkan queue.

use super::barriers::Barriers;
use super::device::SharedDevice;
use super::encoder::Encoder;
use super::objects::CommandBuffer;
use super::timing::Timestamps;
use crate::backend::{Batch, Command, DebugGroups, Gate, MAX_QUEUES, Submission, Timeline};
use crate::base::Result;
use ash::vk;
use smallvec::SmallVec;
use std::collections::VecDeque;
use std::sync::Arc;

/// Commands go in pieces, so that the device runs one while the next is lowered. The first is
/// small, to start it early. Lowering can be as slow as the device, so the rest grow only gently.
const FIRST_PIECE: usize = 24;
const LARGEST_PIECE: usize = 1024;
const SPARE_COMMAND_BUFFERS: usize = 32;

pub struct Submitter {
    shared: Arc<SharedDevice>,
    queue: usize,
    /// Carried from one submission to the next, so that the barrier between them is exact too.
    barriers: Barriers,
    /// What the next piece waits for on the other queues.
    waits: [u64; MAX_QUEUES],
    /// Oldest first.
    used: VecDeque<Used>,
    /// Begun while the device ran the last submission, so that the next need not wait for that.
    ready: Option<Encoder>,
}

struct Used {
    /// The serial that frees it.
    serial: u64,
    buffer: CommandBuffer,
    _timestamps: Option<Arc<Timestamps>>,
}

impl Submitter {
    pub fn new(shared: Arc<SharedDevice>, queue: usize) -> Self {
        Self { shared, queue, barriers: Barriers::default(), waits: [0; _], used: VecDeque::new(), ready: None }
    }

    /// # Safety
    /// As for [`Backend::submit`](crate::backend::Backend::submit).
    pub unsafe fn submit(&mut self, submission: &Submission, timestamps: Option<&Arc<Timestamps>>) -> Result<()> {
        self.shared.check_not_lost()?;
        let serials = &self.shared.counters[self.queue].serials;
        if serials.completed() == serials.submitted() {
            // The host has seen all earlier work end, which orders it before this.
            self.barriers = Barriers::default();
        }
        self.waits = submission.waits;
        let is_lowered = |batch: &Batch| batch.encoded.is_none() && batch.commands.gate.is_none();
        for run in submission.batches.chunk_by(|one, next| is_lowered(one) && is_lowered(next)) {
            // What a failure or an encoded batch leaves behind is not tracked.
            let barriers = std::mem::replace(&mut self.barriers, Barriers::unknown());
            // SAFETY: the caller's contract.
            unsafe {
                match (run[0].encoded, &run[0].commands.gate) {
                    (Some(encoded), _) => self.enqueue(&[encoded.vulkan().raw], &Gate::default(), true)?,
                    (None, Some(gate)) => self.enqueue(&[], gate, true)?,
                    (None, None) => {
                        let submitted = self.submit_in_pieces(run, barriers, timestamps);
                        self.barriers = submitted.inspect_err(|_| self.drain_unsignalled())?;
                    }
                }
            }
        }
        Ok(())
    }

    /// # Safety
    /// As for `submit`.
    unsafe fn submit_in_pieces(
        &mut self,
        batches: &[Batch],
        mut barriers: Barriers,
        timestamps: Option<&Arc<Timestamps>>,
    ) -> Result<Barriers> {
        let mut commands = batches.iter().flat_map(|batch| {
            let first = batch.needs_barrier.then_some(&Command::Barrier);
            first.into_iter().chain(&batch.commands.items).map(|command| (batch.commands, command))
        });
        let mut left = batches.iter().map(|it| usize::from(it.needs_barrier) + it.commands.items.len()).sum::<usize>();
        let mut size = if timestamps.is_some() { left } else { FIRST_PIECE };
        let serial = self.shared.counters[self.queue].serials.submitted() + 1;
        let mut groups = DebugGroups::default();
        while left > 0 {
            let count = if left < size * 3 / 2 { left } else { size };
            (left, size) = (left - count, LARGEST_PIECE.min(size * 7 / 4));
            let mut encoder = self.ready.take().map_or_else(|| self.begin(), Ok)?;
            encoder.barriers = barriers;
            encoder.enter_groups(&groups);
            timestamps.inspect(|timestamps| encoder.time(timestamps));
            commands.by_ref().take(count).try_for_each(|(list, command)| encoder.record(list, command))?;
            if left == 0 && batches.iter().any(|batch| batch.commands.writes_for_host) {
                encoder.show_to_host();
            }
            (barriers, groups) = (encoder.barriers.clone(), encoder.groups.clone());
            let buffer = encoder.end()?;
            // SAFETY: the caller's contract, and `used` keeps the command buffer.
            unsafe { self.enqueue(&[buffer.raw], &Gate::default(), left == 0) }?;
            self.used.push_back(Used { serial, buffer, _timestamps: timestamps.cloned() });
        }
        // If this fails, the next submission tries again.
        self.ready = self.begin().ok();
        Ok(barriers)
    }

    /// After a failure, waits for the pieces that no serial will mark the end of.
    fn drain_unsignalled(&mut self) {
        let (shared, serials) = (&self.shared, &self.shared.counters[self.queue].serials);
        if self.used.back().is_some_and(|last| last.serial > serials.submitted()) {
            // SAFETY: this thread has the queue.
            drop(serials.watch(shared.with_queue(self.queue, |queue| unsafe { shared.device.queue_wait_idle(queue) })));
        }
    }

    /// Frees all but `keep` of the command buffers that the device has finished with.
    pub fn free_finished(&mut self, keep: usize) {
        let completed = self.shared.counters[self.queue].serials.completed();
        let finished = self.used.partition_point(|used| used.serial <= completed);
        self.used.drain(..finished.saturating_sub(keep));
        if keep == 0 {
            self.used.shrink_to_fit();
        }
    }

    fn begin(&mut self) -> Result<Encoder> {
        self.free_finished(SPARE_COMMAND_BUFFERS);
        let completed = self.shared.counters[self.queue].serials.completed();
        let buffer = match self.used.pop_front_if(|used| used.serial <= completed) {
            // SAFETY: its submission has finished.
            Some(Used { mut buffer, .. }) => unsafe { buffer.reset() }.map(|()| buffer),
            None => CommandBuffer::new(&self.shared),
        };
        Encoder::begin(buffer?, vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT)
    }

    /// Later pieces on the queue come after the waits of this one. Only the last signals a serial, which stalls the device.
    ///
    /// # Safety
    /// The command buffers are recorded, and they and all that is referred to last until the serial has finished.
    unsafe fn enqueue(&mut self, command_buffers: &[vk::CommandBuffer], gate: &Gate, is_last: bool) -> Result<()> {
        type Points = (SmallVec<[vk::Semaphore; MAX_QUEUES]>, SmallVec<[u64; MAX_QUEUES]>);
        let shared = &self.shared;
        let raw = |(timeline, value): &(Arc<Timeline>, u64)| (timeline.handle.vulkan().raw, *value);
        let counters = shared.counters.iter().map(|counter| counter.semaphore);
        let waits = counters.zip(std::mem::take(&mut self.waits)).filter(|&(_, serial)| serial > 0);
        let (awaited, awaited_values): Points = waits.chain(gate.waits.iter().map(raw)).unzip();
        let stages = SmallVec::<[_; MAX_QUEUES]>::from_elem(vk::PipelineStageFlags::ALL_COMMANDS, awaited.len());
        let counter = &shared.counters[self.queue];
        let submit = |serial: Option<u64>| {
            let own = serial.map(|serial| (counter.semaphore, serial));
            let (signalled, signalled_values): Points = gate.signals.iter().map(raw).chain(own).unzip();
            let mut timeline = vk::TimelineSemaphoreSubmitInfo::default()
                .wait_semaphore_values(&awaited_values)
                .signal_semaphore_values(&signalled_values);
            let info = vk::SubmitInfo::default()
                .wait_semaphores(&awaited)
                .wait_dst_stage_mask(&stages)
                .command_buffers(command_buffers)
                .signal_semaphores(&signalled)
                .push_next(&mut timeline);
            // SAFETY: the caller's contract, and this thread has the queue.
            shared.with_queue(self.queue, |queue| unsafe {
                shared.device.queue_submit(queue, &[info], vk::Fence::null())
            })
        };
        if is_last {
            counter.serials.advance(|serial| submit(Some(serial))).map(drop)
        } else {
            counter.serials.watch(submit(None))
        }
    }
}
