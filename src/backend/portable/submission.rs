//! Hands command lists to the queue. wgpu-hal has no reusable command buffers, so a list is lowered
//! each time it is submitted.

use super::device::SharedDevice;
use super::encoder::Encoder;
use super::failures::Failures;
use super::owned::Owned;
use super::timing::{Ticks, Timestamps};
use crate::backend::serials::Serials;
use crate::backend::{Command, Commands, DebugGroups};
use crate::base::Result;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

/// A list goes in pieces of this many commands, so that the device runs one while the next is lowered.
const PIECE: usize = 256;
/// Submitting waits past this many pieces: Metal has 4096 command buffers, and DX12 a million descriptors.
const MAX_RUNNING: usize = 256;
/// Each timed piece has a query set, and Metal allows a process 32.
const MAX_RUNNING_TIMED: usize = 16;

/// Counts submissions.
pub struct Counter {
    fence: Owned<dyn wgpu_hal::DynFence>,
    failures: Failures,
    pub serials: Serials,
}

impl Counter {
    pub fn new(shared: &Arc<SharedDevice>) -> Result<Self> {
        // SAFETY: making a fence has no conditions.
        let fence = shared.own(unsafe { shared.device.create_fence() }?);
        Ok(Self { fence, failures: Failures::default(), serials: Serials::default() })
    }

    pub fn completed(&self) -> Result<u64> {
        // SAFETY: the fence is this device's.
        self.serials.poll(|| self.failures.check(unsafe { self.fence.device().get_fence_value(&*self.fence) }?))
    }

    /// The caller learns the outcome from `completed`.
    pub fn wait(&self, serial: u64, timeout: Duration) {
        // SAFETY: the fence is this device's, and the serial has been submitted.
        drop(self.serials.watch(unsafe { self.fence.device().wait(&*self.fence, serial, Some(timeout)) }));
    }
}

pub struct Submitter {
    /// Oldest first, each with the serial that frees it.
    running: VecDeque<(u64, Encoder)>,
    /// Every finished encoder is kept until a trim, since making and destroying them grows the heap of NVIDIA's driver for good.
    spare: Vec<Encoder>,
    /// Counts barriers, and the starts of lists.
    epoch: u64,
    shared: Arc<SharedDevice>,
}

impl Submitter {
    pub fn new(shared: Arc<SharedDevice>) -> Self {
        Self { running: VecDeque::new(), spare: Vec::new(), epoch: 0, shared }
    }

    /// With `timed`, adds to it the timestamps of each piece that has a dispatch.
    ///
    /// # Safety
    /// As for [`Backend::submit`](crate::backend::Backend::submit).
    pub unsafe fn submit(
        &mut self,
        list: &Commands,
        counter: &Counter,
        mut timed: Option<&mut Vec<Arc<Ticks>>>,
    ) -> Result<()> {
        counter.serials.check_not_lost()?;
        self.epoch += 1;
        let mut groups = DebugGroups::default();
        for commands in list.items.chunks(PIECE) {
            self.retire(if self.spare.is_empty() { counter.completed()? } else { counter.serials.completed() });
            while self.running.len() >= if timed.is_some() { MAX_RUNNING_TIMED } else { MAX_RUNNING } {
                counter.wait(self.running[0].0, Duration::from_secs(1));
                self.retire(counter.completed()?);
            }
            let mut encoder = self.spare.pop().map_or_else(|| Encoder::new(&self.shared), Ok)?;
            let dispatches = commands.iter().filter(|command| matches!(command, Command::Dispatch(_)));
            if let Some(timed) = &mut timed
                && let count @ 1.. = dispatches.count()
            {
                let timestamps = Arc::new(Timestamps::new(&self.shared, count)?);
                timed.push(timestamps.ticks.clone());
                encoder.timestamps = Some(timestamps);
            }
            let outcome = encoder.encode(list, commands, &mut self.epoch, &mut groups);
            if let Some(recorded) = &encoder.recorded {
                let serial = counter.serials.advance(|serial| {
                    encoder.outcome.take().into_iter().for_each(|outcome| counter.failures.watch(serial, outcome));
                    // SAFETY: `&mut self` has the queue to itself, and the encoder is kept until `serial` is reached.
                    unsafe { self.shared.queue.submit(&[&**recorded], &[], (&*counter.fence, serial)) }
                })?;
                self.running.push_back((serial, encoder));
            }
            outcome?;
        }
        Ok(())
    }

    pub fn trim(&mut self) {
        self.spare = Vec::new();
        self.running.shrink_to_fit();
    }

    /// Frees what the submissions up to `completed` were using.
    pub fn retire(&mut self, completed: u64) {
        while let Some((_, mut encoder)) = self.running.pop_front_if(|(serial, _)| *serial <= completed) {
            // SAFETY: its submission has finished.
            unsafe { encoder.reset() };
            self.spare.push(encoder);
        }
    }
}
