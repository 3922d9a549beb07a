//! Hands commands to one Vulkan queue.

use super::barriers::Barriers;
use super::device::SharedDevice;
use super::encoder::Encoder;
use super::objects::CommandBuffer;
use super::timing::Timestamps;
use crate::backend::{Batch, Command, MAX_QUEUES, Submission};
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
        for run in submission.batches.chunk_by(|one, next| one.encoded.is_none() && next.encoded.is_none()) {
            // What a failure or an encoded batch leaves behind is not tracked.
            let barriers = std::mem::replace(&mut self.barriers, Barriers::unknown());
            // SAFETY: the caller's contract.
            unsafe {
                match run[0].encoded {
                    Some(encoded) => self.enqueue(encoded.vulkan().raw, true)?,
                    None => {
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
        while left > 0 {
            let count = if left < size * 3 / 2 { left } else { size };
            (left, size) = (left - count, LARGEST_PIECE.min(size * 7 / 4));
            let mut encoder = self.ready.take().map_or_else(|| self.begin(), Ok)?;
            encoder.barriers = barriers;
            timestamps.inspect(|timestamps| encoder.time(timestamps));
            commands.by_ref().take(count).try_for_each(|(list, command)| encoder.record(list, command))?;
            if left == 0 && batches.iter().any(|batch| batch.commands.writes_for_host) {
                encoder.show_to_host();
            }
            barriers = encoder.barriers.clone();
            let buffer = encoder.end()?;
            // SAFETY: the caller's contract, and `used` keeps the command buffer.
            unsafe { self.enqueue(buffer.raw, left == 0) }?;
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
            let queue = shared.queues[self.queue % shared.queues.len()].lock();
            // SAFETY: the lock gives this thread the queue.
            drop(serials.watch(unsafe { shared.device.queue_wait_idle(*queue) }));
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
    /// The command buffer is recorded, and it and all that it refers to last until the serial has finished.
    unsafe fn enqueue(&mut self, command_buffer: vk::CommandBuffer, is_last: bool) -> Result<()> {
        let shared = &self.shared;
        let waits = shared.counters.iter().zip(std::mem::take(&mut self.waits)).filter(|&(_, serial)| serial > 0);
        let (awaited, awaited_serials): (SmallVec<[_; MAX_QUEUES]>, SmallVec<[_; MAX_QUEUES]>) =
            waits.map(|(counter, serial)| (counter.semaphore, serial)).unzip();
        let stages = [vk::PipelineStageFlags::ALL_COMMANDS; MAX_QUEUES];
        let counter = &shared.counters[self.queue];
        let submit = |serials: &[u64]| {
            let (command_buffers, semaphores) = ([command_buffer], [counter.semaphore]);
            let mut timeline = vk::TimelineSemaphoreSubmitInfo::default()
                .wait_semaphore_values(&awaited_serials)
                .signal_semaphore_values(serials);
            let info = vk::SubmitInfo::default()
                .wait_semaphores(&awaited)
                .wait_dst_stage_mask(&stages[..awaited.len()])
                .command_buffers(&command_buffers)
                .signal_semaphores(&semaphores[..serials.len()])
                .push_next(&mut timeline);
            let queue = shared.queues[self.queue % shared.queues.len()].lock();
            // SAFETY: the caller's contract, and the lock gives this thread the queue.
            unsafe { shared.device.queue_submit(*queue, &[info], vk::Fence::null()) }
        };
        if is_last {
            counter.serials.advance(|serial| submit(&[serial])).map(drop)
        } else {
            counter.serials.watch(submit(&[]))
        }
    }
}
