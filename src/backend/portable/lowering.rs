//! Lowers a run of commands into one command buffer.

use super::encoder::Encoder;
use super::timing::{TICKS_SIZE, Timestamps};
use crate::backend::{Command, Commands};
use crate::base::Result;
use wgpu_types::BufferUses;

impl Encoder {
    /// Records some of `list`. After a failure, what is in `recorded` must still be submitted, since
    /// the states of buffers and images count on it.
    pub fn encode(&mut self, list: &Commands, commands: &[Command], epoch: &mut u64) -> Result<()> {
        // SAFETY: the encoder is new or has been reset.
        unsafe { self.raw.begin_encoding(None) }?;
        self.epoch = *epoch;
        let timestamps = self.timestamps.clone();
        if let Some(timestamps) = &timestamps {
            // SAFETY: it is recording, outside any pass.
            unsafe { self.raw.reset_queries(&*timestamps.queries, 0..timestamps.count) }
        }
        let outcome = commands.iter().try_for_each(|command| self.lower(list, command));
        *epoch = self.epoch;
        self.leave_pass();
        if let (Some(timestamps), Ok(())) = (&timestamps, &outcome) {
            self.resolve(timestamps);
        }
        self.show_to_host();
        // SAFETY: it is recording, outside any pass.
        self.recorded = Some(unsafe { self.raw.end_encoding() }?);
        outcome
    }

    fn lower(&mut self, list: &Commands, command: &Command) -> Result<()> {
        match command {
            Command::Barrier => {
                self.separate();
                Ok(())
            }
            Command::Fill(..) => fail!(Internal, "the portable back end fills with a kernel"),
            Command::Copy { source, target } => self.copy(source, target),
            Command::Dispatch(dispatch) => self.dispatch(list, dispatch),
            Command::ClearImage(image) => self.clear_image(image),
            Command::CopyToImage(texels, image) => self.copy_to_image(texels, image),
            Command::CopyFromImage(image, texels) => self.copy_from_image(image, texels),
        }
    }

    /// Copies timestamps to where the host can read them. Every one has been written.
    fn resolve(&mut self, timestamps: &Timestamps) {
        let (results, queries) = (timestamps.results.handle.portable(), 0..timestamps.count);
        self.use_buffers([(&**results, BufferUses::COPY_DST)]);
        self.show_later(results);
        // SAFETY: it is recording, outside any pass, and the buffer has room for them all.
        unsafe { self.raw.copy_query_results(&*timestamps.queries, queries, &*results.raw, 0, TICKS_SIZE) }
    }
}
