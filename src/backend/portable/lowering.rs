//! Lowers a run of commands into one command buffer.

use super::encoder::Encoder;
use super::timing::{TICKS_SIZE, Timestamps};
use crate::backend::{Command, Commands, DebugGroups};
use crate::base::Result;
use wgpu_types::BufferUses;

impl Encoder {
    /// Records some of `list`. `groups` are the debug groups that are open before it, and afterwards those open after it.
    /// After a failure, what is in `recorded` must still be submitted, since the states of buffers and images count on it.
    pub fn encode(
        &mut self,
        list: &Commands,
        commands: &[Command],
        epoch: &mut u64,
        groups: &mut DebugGroups,
    ) -> Result<()> {
        // SAFETY: the encoder is new or has been reset.
        unsafe { self.raw.begin_encoding(None) }?;
        self.epoch = *epoch;
        let timestamps = self.timestamps.clone();
        if let Some(timestamps) = &timestamps {
            // SAFETY: it is recording, outside any pass.
            unsafe { self.raw.reset_queries(&*timestamps.queries, 0..timestamps.count) }
        }
        self.enter_groups(groups);
        let outcome = commands.iter().try_for_each(|command| self.lower(list, command));
        (*epoch, *groups) = (self.epoch, self.debug_groups.clone());
        self.enter_groups(&DebugGroups::default());
        self.leave_pass();
        if let (Some(timestamps), Ok(())) = (&timestamps, &outcome) {
            self.resolve(timestamps);
        }
        self.show_to_host();
        #[cfg(target_vendor = "apple")]
        {
            self.outcome = crate::backend::metal::outcome_of(&*self.raw);
        }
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
            Command::Groups(groups) => {
                self.enter_groups(groups);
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

    fn enter_groups(&mut self, groups: &DebugGroups) {
        let (ended, begun) = self.debug_groups.change_to(groups);
        if ended + begun.len() > 0 {
            self.leave_pass();
        }
        // SAFETY: it is recording, outside any pass, and has that many groups open.
        unsafe {
            (0..ended).for_each(|_| self.raw.end_debug_marker());
            begun.iter().for_each(|name| self.raw.begin_debug_marker(&name.to_string_lossy()));
        }
    }

    /// Copies timestamps to where the host can read them. Every one has been written.
    fn resolve(&mut self, timestamps: &Timestamps) {
        let (results, queries) = (timestamps.ticks.block.handle.portable(), 0..timestamps.count);
        self.use_buffers([(&**results, BufferUses::COPY_DST)]);
        self.show_later(results);
        // SAFETY: it is recording, outside any pass, and the buffer has room for them all.
        unsafe { self.raw.copy_query_results(&*timestamps.queries, queries, &*results.raw, 0, TICKS_SIZE) }
    }
}
