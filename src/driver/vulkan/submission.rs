//! Hands command lists to the Vulkan queue.

use super::Shared;
use super::encoder::Encoder;
use super::hazards::Hazards;
use super::timestamps::Timestamps;
use crate::base::Result;
use crate::driver::backend::native;
use crate::driver::command_list::CommandList;
use ash::vk;
use std::collections::VecDeque;
use std::sync::Arc;

/// A one-shot list goes in pieces, so that the device runs one while the next is lowered. The first is
/// small, to start it early. Lowering can be as slow as the device, so the rest grow only gently.
const FIRST_PIECE: usize = 24;
const LARGEST_PIECE: usize = 256;
const SPARE_ENCODERS: usize = 32;

pub struct Submitter {
    shared: Arc<Shared>,
    queue: vk::Queue,
    /// Carried from list to list, so that the barrier between them is exact too.
    hazards: Hazards,
    /// Oldest first, each with the serial that frees it.
    encoders: VecDeque<(u64, Encoder)>,
}

impl Submitter {
    pub fn new(shared: Arc<Shared>, queue: vk::Queue) -> Self {
        Self { shared, queue, hazards: Hazards::default(), encoders: VecDeque::new() }
    }

    pub fn submit(&mut self, list: &CommandList) -> Result<()> {
        // What a failure or a replayed list leaves behind is not tracked.
        let mut hazards = std::mem::replace(&mut self.hazards, Hazards::unknown());
        if list.reusable {
            return self.replay(list);
        }
        if self.shared.serials.completed() == self.shared.serials.submitted() {
            // The host has seen all earlier work end, which orders it before this.
            hazards = Hazards::default();
        }
        hazards.separate();
        let (mut start, mut size) = (0, FIRST_PIECE);
        while start < list.commands.len() {
            let end = if list.commands.len() - start < size * 3 / 2 { list.commands.len() } else { start + size };
            let mut encoder = self.encoder()?;
            encoder.encode(list, start..end, &mut hazards)?;
            let serial = self.enqueue(encoder.raw)?;
            self.encoders.push_back((serial, encoder));
            (start, size) = (end, LARGEST_PIECE.min(size * 3 / 2));
        }
        self.hazards = hazards;
        Ok(())
    }

    pub fn submit_timed(&mut self, list: &CommandList, timestamps: Arc<Timestamps>) -> Result<()> {
        let mut encoder = self.encoder()?;
        encoder.timestamps = Some((timestamps, 0));
        self.hazards = Hazards::unknown();
        encoder.encode(list, 0..list.commands.len(), &mut Hazards::unknown())?;
        let serial = self.enqueue(encoder.raw)?;
        self.encoders.push_back((serial, encoder));
        Ok(())
    }

    fn replay(&mut self, list: &CommandList) -> Result<()> {
        let lowered = match list.lowered.get() {
            Some(lowered) => lowered,
            None => {
                let mut encoder = Encoder::new(&self.shared)?;
                encoder.encode(list, 0..list.commands.len(), &mut Hazards::unknown())?;
                list.lowered.get_or_init(|| Box::new(encoder))
            }
        };
        self.enqueue(native::<Encoder>(lowered).raw).map(drop)
    }

    fn encoder(&mut self) -> Result<Encoder> {
        let completed = self.shared.serials.completed();
        let finished = self.encoders.partition_point(|(serial, _)| *serial <= completed);
        self.encoders.drain(..finished.saturating_sub(SPARE_ENCODERS));
        match self.encoders.pop_front_if(|_| finished > 0) {
            Some((_, mut encoder)) => encoder.reset().map(|()| encoder),
            None => Encoder::new(&self.shared),
        }
    }

    fn enqueue(&mut self, command_buffer: vk::CommandBuffer) -> Result<u64> {
        self.shared.serials.advance(|serial| {
            let (command_buffers, semaphores, values) = ([command_buffer], [self.shared.timeline], [serial]);
            let mut timeline = vk::TimelineSemaphoreSubmitInfo::default().signal_semaphore_values(&values);
            let info = vk::SubmitInfo::default()
                .command_buffers(&command_buffers)
                .signal_semaphores(&semaphores)
                .push_next(&mut timeline);
            // SAFETY: `&mut self` has the queue to itself, and the command buffer is recorded.
            unsafe { self.shared.device.queue_submit(self.queue, &[info], vk::Fence::null()) }
        })
    }
}
