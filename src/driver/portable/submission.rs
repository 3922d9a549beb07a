//! Hands command lists to the queue. wgpu-hal has no reusable command buffers, so a list is lowered
//! each time it is submitted.

use super::encoder::Encoder;
use super::timing::Timestamps;
use super::{Shared, Timeline};
use crate::base::Result;
use crate::driver::command_list::{Command, CommandList};
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

/// A list goes in pieces of this many commands, so that the device runs one while the next is lowered.
const PIECE: usize = 256;
/// Submitting waits past this many pieces: Metal has 4096 command buffers, and DX12 a million descriptors.
const MAX_RUNNING: usize = 256;
const SPARE_ENCODERS: usize = 16;

pub struct Submitter {
    /// Oldest first, each with the serial that frees it.
    running: VecDeque<(u64, Encoder)>,
    spare: Vec<Encoder>,
    /// Counts barriers, and the starts of lists.
    epoch: u64,
    shared: Arc<Shared>,
}

impl Submitter {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { running: VecDeque::new(), spare: Vec::new(), epoch: 0, shared }
    }

    /// With `timed`, adds to it the timestamps of each piece that has a dispatch.
    pub fn submit(
        &mut self,
        list: &CommandList,
        timeline: &Timeline,
        mut timed: Option<&mut Vec<Arc<Timestamps>>>,
    ) -> Result<()> {
        timeline.serials.check_not_lost()?;
        self.epoch += 1;
        for commands in list.commands.chunks(PIECE) {
            self.retire(timeline.serials.completed());
            while self.running.len() >= MAX_RUNNING {
                timeline.wait(self.running[0].0, Duration::from_secs(1));
                self.retire(timeline.completed()?);
            }
            let mut encoder = self.spare.pop().map_or_else(|| Encoder::new(&self.shared), Ok)?;
            let dispatches = commands.iter().filter(|command| matches!(command, Command::Dispatch(_)));
            if let Some(timed) = &mut timed
                && let count @ 1.. = dispatches.count()
            {
                let timestamps = Arc::new(Timestamps::new(&self.shared, count)?);
                encoder.timestamps = Some(timestamps.clone());
                timed.push(timestamps);
            }
            let outcome = encoder.encode(list, commands, &mut self.epoch);
            if let Some(recorded) = &encoder.recorded {
                let serial = timeline.serials.advance(|serial| {
                    // SAFETY: `&mut self` has the queue to itself, and the encoder is kept until `serial` is reached.
                    unsafe { self.shared.queue.submit(&[&**recorded], &[], (&*timeline.fence, serial)) }
                })?;
                self.running.push_back((serial, encoder));
            }
            outcome?;
        }
        Ok(())
    }

    /// Frees what the submissions up to `completed` were using.
    pub fn retire(&mut self, completed: u64) {
        while let Some((_, mut encoder)) = self.running.pop_front_if(|(serial, _)| *serial <= completed) {
            if self.spare.len() < SPARE_ENCODERS {
                encoder.reset();
                self.spare.push(encoder);
            }
        }
    }
}
