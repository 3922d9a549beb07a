//! Commands that take buffers: each is checked, then passed to the vtable.

use super::buffer::check_pattern;
use super::channel::{Channel, CollectiveOp};
use super::command_buffer::{LabelColor, LabelLocation, TransferCommand};
use super::enums::*;
use super::executable::{Executable, PipelineLayout};
use super::validation::Needs;
use super::{BufferRef, CommandBuffer, WHOLE_BUFFER};
pub use crate::base::ranges::check_counts;
use crate::base::{Context, Counted, Result, StringView};
use std::ffi::c_void;

impl CommandBuffer {
    pub fn begin(&self) -> Result<()> {
        ensure!(
            !self.validation().is_some_and(|state| state.is_recording()),
            FailedPrecondition,
            "the command buffer is already recording"
        );
        call_slot!(self, begin)?;
        self.validation().inspect(|state| state.set_recording(true));
        Ok(())
    }

    pub fn end(&self) -> Result<()> {
        if let Some(state) = self.allow(0)?.validation() {
            ensure!(
                state.group_depth() == 0,
                FailedPrecondition,
                "debug groups are unbalanced by {}",
                state.group_depth()
            );
            state.set_recording(false);
        }
        call_slot!(self, end)
    }

    pub fn begin_debug_group(
        &self,
        label: StringView,
        color: LabelColor,
        location: *const LabelLocation,
    ) -> Result<()> {
        self.validation().inspect(|state| state.nest(1));
        slot!(self, begin_debug_group, label, color, location);
        Ok(())
    }

    pub fn end_debug_group(&self) -> Result<()> {
        self.validation().inspect(|state| state.nest(-1));
        slot!(self, end_debug_group);
        Ok(())
    }

    pub fn fill(&self, target: BufferRef, pattern: &[u8]) -> Result<()> {
        if target.length == 0 {
            return Ok(());
        }
        if self.allow(COMMAND_CATEGORY_TRANSFER)?.validation().is_some() {
            check_pattern(pattern.len(), target.offset, if target.length == WHOLE_BUFFER { 0 } else { target.length })?;
        }
        self.need(target, Needs::TARGET.aligned(pattern.len()))?;
        call_slot!(self, fill_buffer, target, pattern.as_ptr().cast(), pattern.len())
    }

    pub fn update(&self, source_buffer: *const c_void, source_offset: usize, target: BufferRef) -> Result<()> {
        if target.length == 0 {
            return Ok(());
        }
        arg!(source_buffer.cast::<u8>());
        self.allow(COMMAND_CATEGORY_TRANSFER)?.need(target, Needs::TARGET)?;
        call_slot!(self, update_buffer, source_buffer, source_offset, target)
    }

    /// As `update`, where the target has the length of `bytes`.
    pub fn update_from(&self, bytes: &[u8], mut target: BufferRef) -> Result<()> {
        target.length = bytes.len();
        self.update(bytes.as_ptr().cast(), 0, target)
    }

    /// Makes all later commands wait for all earlier ones.
    pub fn full_barrier(&self) -> Result<()> {
        let work = EXECUTION_STAGE_DISPATCH | EXECUTION_STAGE_TRANSFER;
        call_slot!(self, execution_barrier, work, work, 0, 0, std::ptr::null(), 0, std::ptr::null())
    }

    pub fn copy(&self, source: BufferRef, target: BufferRef) -> Result<()> {
        if target.length == 0 {
            return Ok(());
        }
        if self.allow(COMMAND_CATEGORY_TRANSFER)?.validation().is_some() {
            ensure!(
                source.length == target.length,
                InvalidArgument,
                "the source has {} bytes and the target {}",
                source.length,
                target.length
            );
            self.need(source, Needs::SOURCE).context(|| "the copy's source".into())?;
            self.need(target, Needs::TARGET).context(|| "the copy's target".into())?;
            if let (Some(from), Some(to)) = (optional!(source.buffer), optional!(target.buffer)) {
                from.check_disjoint(source.offset, to, target.offset, target.length)?;
            }
        }
        call_slot!(self, copy_buffer, source, target)
    }

    pub fn transfer(&self, command: &TransferCommand) -> Result<()> {
        // SAFETY: both forms are five plain words, and `kind` says which one to use.
        let (fill, copy) = unsafe { (command.operands.fill, command.operands.copy) };
        let target = BufferRef::new(copy.target, copy.to, copy.length);
        match command.kind {
            TRANSFER_COMMAND_TYPE_FILL => self.fill(
                BufferRef::new(fill.target, fill.offset, fill.length),
                slice!(fill.pattern.cast::<u8>(), fill.pattern_length),
            ),
            TRANSFER_COMMAND_TYPE_COPY => self.copy(BufferRef::new(copy.source.cast(), copy.from, copy.length), target),
            TRANSFER_COMMAND_TYPE_UPDATE => self.update(copy.source, copy.from, target),
            kind => fail!(InvalidArgument, "transfer command type {kind} is unknown"),
        }
    }

    pub fn collective(
        &self,
        channel: &Channel,
        op: CollectiveOp,
        param: u32,
        send: BufferRef,
        receive: BufferRef,
        count: usize,
    ) -> Result<()> {
        if self.allow(COMMAND_CATEGORY_DISPATCH)?.validation().is_some() {
            op.check()?;
            if op.kind != COLLECTIVE_KIND_RECV {
                self.need(send, Needs::SEND)?;
            }
            if op.kind != COLLECTIVE_KIND_SEND {
                self.need(receive, Needs::RECEIVE)?;
            }
        }
        call_slot!(self, collective, channel.as_ptr(), op, param, send, receive, count)
    }

    pub fn push_constants(&self, layout: &PipelineLayout, offset: usize, values: &[u8]) -> Result<()> {
        if values.is_empty() {
            return Ok(());
        }
        if self.allow(COMMAND_CATEGORY_DISPATCH)?.validation().is_some() {
            ensure!(
                values.len().is_multiple_of(4),
                InvalidArgument,
                "constants are 4 bytes each; {} bytes were given",
                values.len()
            );
        }
        call_slot!(self, push_constants, layout.as_ptr(), offset, values.as_ptr().cast(), values.len())
    }

    pub fn push_descriptor_set(&self, layout: &PipelineLayout, set: u32, bindings: &[BufferRef]) -> Result<()> {
        self.allow(COMMAND_CATEGORY_DISPATCH)?;
        for &binding in bindings {
            self.need(binding, Needs::BINDING).context(|| format!("set {set}, binding {}", binding.ordinal()))?;
        }
        call_slot!(self, push_descriptor_set, layout.as_ptr(), set, bindings.len(), bindings.as_ptr())
    }

    pub fn dispatch(&self, executable: &Executable, entry_point: i32, [x, y, z]: [u32; 3]) -> Result<()> {
        self.allow(COMMAND_CATEGORY_DISPATCH)?;
        if x | y | z == 0 {
            return Ok(());
        }
        call_slot!(self, dispatch, executable.as_ptr(), entry_point, x, y, z)
    }

    pub fn dispatch_indirect(&self, executable: &Executable, entry_point: i32, counts: BufferRef) -> Result<()> {
        if self.allow(COMMAND_CATEGORY_DISPATCH)?.validation().is_some() {
            check_counts(counts.offset, counts.length)?;
        }
        self.need(counts, Needs::COUNTS)?;
        call_slot!(self, dispatch_indirect, executable.as_ptr(), entry_point, counts)
    }
}
