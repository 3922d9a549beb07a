//! The device's command buffers.
//!
//! One without a binding table records straight into a command list. One with a table keeps its
//! calls, and plays them into a fresh list at each submission, so both meet the same checks.

use super::command_list::{CommandList, Grid};
use super::executable::Loaded;
use super::layout::Layout;
use super::pipeline::Pipeline;
use super::player::{Call, Operand, Player};
use super::{Gpu, Recorder, buffer};
use crate::base::guard::guard;
use crate::base::views::check_range;
use crate::base::{Counted, HostAllocator, Object, RawStatus, Ref, Result, StringView};
use crate::hal::buffer::check_pattern;
use crate::hal::channel::{Channel, CollectiveOp};
use crate::hal::command_buffer::*;
use crate::hal::enums::*;
use crate::hal::executable::{Executable, PipelineLayout};
use crate::hal::{Allocator, validation};
use crate::program::Slot;
use parking_lot::Mutex;
use std::ffi::c_void;
use std::sync::Arc;

/// A buffer reference has 24 bits for its slot; no program needs more than these.
const MAX_SLOTS: usize = 1 << 20;

pub struct Commands {
    gpu: Arc<Gpu>,
    one_shot: bool,
    slots: usize,
    phase: Mutex<Phase>,
    /// The header points into these.
    _validation: (Vec<u64>, Ref<Allocator>),
}

enum Phase {
    New,
    Recording(Box<Player>),
    Collecting(Vec<Call>),
    Recorded(Arc<CommandList>),
    Collected(Vec<Call>),
    Submitted,
}

impl Phase {
    fn take(&mut self, call: Call) -> Result<()> {
        match self {
            Self::Recording(player) => return player.play(&call, &[]),
            Self::Collecting(calls) => calls.push(call),
            _ => return Err(not_recording()),
        }
        Ok(())
    }
}

impl Commands {
    pub fn create(
        gpu: &Arc<Gpu>,
        allocator: Ref<Allocator>,
        host: HostAllocator,
        mode: CommandMode,
        categories: Category,
        affinity: u64,
        slots: usize,
    ) -> Result<Ref<CommandBuffer>> {
        ensure!(slots <= MAX_SLOTS, OutOfRange, "a binding capacity of {slots} is over the limit of {MAX_SLOTS}");
        let mut state = vec![0u64; validation::state_size(mode, slots) / 8];
        let header =
            CommandBuffer::new(&VTABLE, Some(&allocator), mode, categories, affinity, slots, state.as_mut_ptr().cast());
        let one_shot = mode & COMMAND_BUFFER_MODE_ONE_SHOT != 0;
        Object::create(
            host,
            |_| header,
            Self { gpu: gpu.clone(), one_shot, slots, phase: Phase::New.into(), _validation: (state, allocator) },
        )
    }

    /// The command buffer's own part, if it is one of `gpu`'s.
    pub fn of<'a>(command_buffer: &'a CommandBuffer, gpu: &Gpu) -> Result<&'a Self> {
        // SAFETY: the vtable is this type's.
        let ours = unsafe { command_buffer.body::<Self>(&VTABLE) }.filter(|commands| commands.gpu.handle == gpu.handle);
        ours.ok_or_else(|| error!(InvalidArgument, "the command buffer belongs to another device"))
    }

    /// Records into the command list directly: now, or at each submission if there is a binding table.
    pub fn record(&self, record: impl Fn(&mut Recorder) -> Result<()> + Send + Sync + 'static) -> Result<()> {
        match &mut *self.phase.lock() {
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

    fn call(&self, call: Call) -> Result<()> {
        self.phase.lock().take(call)
    }

    /// The commonest call, so buffers that are given outright skip the counting that a `Call` needs.
    fn bind(&self, set: u32, references: &[BufferRef]) -> Result<()> {
        let mut phase = self.phase.lock();
        for &reference in references {
            let slot = Slot { set, binding: reference.ordinal() };
            match (&mut *phase, optional!(reference.buffer)) {
                (Phase::Recording(player), Some(buffer)) => {
                    player.bind(slot, buffer, reference.offset, reference.length)
                }
                (phase, _) => self.operand(reference).and_then(|operand| phase.take(Call::Bind(slot, operand))),
            }?;
        }
        Ok(())
    }

    fn operand(&self, reference: BufferRef) -> Result<Operand> {
        let (buffer, slot) = (optional!(reference.buffer), reference.slot());
        match buffer {
            Some(buffer) if self.slots > 0 => {
                drop(buffer::region(&self.gpu, buffer, reference.offset, reference.length)?)
            }
            Some(_) => {}
            None => ensure!(
                (slot as usize) < self.slots,
                OutOfRange,
                "the buffer is NULL, and slot {slot} is not below the binding capacity of {}",
                self.slots
            ),
        }
        Ok(Operand { buffer: buffer.map(Counted::retain), slot, offset: reference.offset, length: reference.length })
    }

    /// The list to submit. A one-shot command buffer stays whole until [`Self::mark_submitted`].
    pub fn list(&self, table: &[TableEntry]) -> Result<Arc<CommandList>> {
        match &*self.phase.lock() {
            Phase::Recorded(list) => Ok(list.clone()),
            Phase::Collected(calls) => {
                let mut player = Player::new(&self.gpu, false);
                calls.iter().try_for_each(|call| player.play(call, table))?;
                Ok(player.recorder.finish())
            }
            Phase::Submitted => {
                fail!(FailedPrecondition, "the command buffer is one-shot, and has been submitted already")
            }
            _ => fail!(FailedPrecondition, "the command buffer is unfinished; end it before submitting it"),
        }
    }

    pub fn mark_submitted(&self) -> Result<()> {
        if self.one_shot {
            let before = std::mem::replace(&mut *self.phase.lock(), Phase::Submitted);
            ensure!(
                !matches!(before, Phase::Submitted),
                FailedPrecondition,
                "the command buffer is one-shot, and is submitted twice"
            );
        }
        Ok(())
    }
}

fn not_recording() -> crate::Error {
    error!(FailedPrecondition, "the command buffer is not recording; begin it first")
}

static VTABLE: CommandBufferVtable = CommandBufferVtable {
    destroy: Some(Object::<CommandBuffer, Commands>::destroy),
    begin: Some(begin),
    end: Some(end),
    begin_debug_group: Some(begin_debug_group),
    end_debug_group: Some(end_debug_group),
    execution_barrier: Some(execution_barrier),
    signal_event: Some(change_event),
    reset_event: Some(change_event),
    wait_events: Some(wait_events),
    discard_buffer: Some(discard_buffer),
    fill_buffer: Some(fill_buffer),
    update_buffer: Some(update_buffer),
    copy_buffer: Some(copy_buffer),
    collective: Some(collective),
    push_constants: Some(push_constants),
    push_descriptor_set: Some(push_descriptor_set),
    dispatch: Some(dispatch),
    dispatch_indirect: Some(dispatch_indirect),
};

fn with(command_buffer: *mut CommandBuffer, body: impl FnOnce(&Commands) -> Result<()>) -> RawStatus {
    guard(|| body(&this!(command_buffer, Commands).body))
}

unsafe extern "C" fn begin(command_buffer: *mut CommandBuffer) -> RawStatus {
    with(command_buffer, |this| {
        let mut phase = this.phase.lock();
        ensure!(matches!(*phase, Phase::New), FailedPrecondition, "a command buffer is recorded once; make a new one");
        *phase = if this.slots == 0 {
            Phase::Recording(Box::new(Player::new(&this.gpu, !this.one_shot)))
        } else {
            Phase::Collecting(Vec::new())
        };
        Ok(())
    })
}

unsafe extern "C" fn end(command_buffer: *mut CommandBuffer) -> RawStatus {
    with(command_buffer, |this| {
        let mut phase = this.phase.lock();
        ensure!(
            matches!(*phase, Phase::Recording(_) | Phase::Collecting(_)),
            FailedPrecondition,
            "the command buffer is not recording"
        );
        *phase = match std::mem::replace(&mut *phase, Phase::New) {
            Phase::Recording(player) => Phase::Recorded(player.recorder.finish()),
            Phase::Collecting(calls) => Phase::Collected(calls),
            other => other,
        };
        Ok(())
    })
}

unsafe extern "C" fn begin_debug_group(_: *mut CommandBuffer, _: StringView, _: LabelColor, _: *const LabelLocation) {}

unsafe extern "C" fn end_debug_group(_: *mut CommandBuffer) {}

/// IREE's compiler names the same accesses in every barrier, so the arguments say nothing.
unsafe extern "C" fn execution_barrier(
    command_buffer: *mut CommandBuffer,
    _: Stage,
    _: Stage,
    _: BarrierFlags,
    _: usize,
    _: *const MemoryBarrier,
    _: usize,
    _: *const BufferBarrier,
) -> RawStatus {
    with(command_buffer, |this| this.call(Call::Barrier))
}

/// Waiting for an event is a full barrier on an in-order queue, so events need no state.
unsafe extern "C" fn change_event(command_buffer: *mut CommandBuffer, _: *mut Event, _: Stage) -> RawStatus {
    with(command_buffer, |this| this.record(|_| Ok(())))
}

unsafe extern "C" fn wait_events(
    command_buffer: *mut CommandBuffer,
    _: usize,
    _: *mut *const Event,
    _: Stage,
    _: Stage,
    _: usize,
    _: *const MemoryBarrier,
    _: usize,
    _: *const BufferBarrier,
) -> RawStatus {
    with(command_buffer, |this| this.call(Call::Barrier))
}

unsafe extern "C" fn discard_buffer(command_buffer: *mut CommandBuffer, _: BufferRef) -> RawStatus {
    with(command_buffer, |this| this.record(|_| Ok(())))
}

unsafe extern "C" fn fill_buffer(
    command_buffer: *mut CommandBuffer,
    target: BufferRef,
    pattern: *const c_void,
    pattern_length: usize,
) -> RawStatus {
    with(command_buffer, |this| {
        check_pattern(pattern_length, target.offset, 0)?;
        this.call(Call::Fill(this.operand(target)?, slice!(pattern.cast::<u8>(), pattern_length).into()))
    })
}

unsafe extern "C" fn update_buffer(
    command_buffer: *mut CommandBuffer,
    source: *const c_void,
    source_offset: usize,
    target: BufferRef,
) -> RawStatus {
    with(command_buffer, |this| {
        // The length says how much of the host's memory to read, so it is checked first.
        let limit =
            optional!(target.buffer).map_or(this.gpu.properties().max_allocation_size, |buffer| buffer.byte_length);
        check_range("the buffer", target.offset, target.length, limit)?;
        let bytes = slice!(source.cast::<u8>().wrapping_add(source_offset), target.length);
        this.call(Call::Update(bytes.to_vec(), this.operand(target)?))
    })
}

unsafe extern "C" fn copy_buffer(
    command_buffer: *mut CommandBuffer,
    source: BufferRef,
    target: BufferRef,
) -> RawStatus {
    with(command_buffer, |this| this.call(Call::Copy(this.operand(source)?, this.operand(target)?)))
}

unsafe extern "C" fn collective(
    _: *mut CommandBuffer,
    _: *mut Channel,
    _: CollectiveOp,
    _: u32,
    _: BufferRef,
    _: BufferRef,
    _: usize,
) -> RawStatus {
    guard(|| fail!(Unimplemented, "Halyard's device has no collective operations"))
}

unsafe extern "C" fn push_constants(
    command_buffer: *mut CommandBuffer,
    layout: *mut PipelineLayout,
    offset: usize,
    values: *const c_void,
    length: usize,
) -> RawStatus {
    with(command_buffer, |this| {
        check_range("the layout's constants", offset, length, Layout::of(handle!(layout))?.constant_count * 4)?;
        ensure!(
            (offset | length).is_multiple_of(4),
            InvalidArgument,
            "constants are 4 bytes each; {length} bytes were given at offset {offset}"
        );
        this.call(Call::Constants(offset, slice!(values.cast::<u8>(), length).into()))
    })
}

unsafe extern "C" fn push_descriptor_set(
    command_buffer: *mut CommandBuffer,
    layout: *mut PipelineLayout,
    set: u32,
    count: usize,
    bindings: *const BufferRef,
) -> RawStatus {
    with(command_buffer, |this| {
        let sets = Layout::of(handle!(layout))?.sets.len();
        ensure!((set as usize) < sets, OutOfRange, "there is no set {set}; the layout has {sets}");
        this.bind(set, slice!(bindings, count))
    })
}

fn pipeline<'a>(executable: *mut Executable, entry_point: i32) -> Result<&'a Arc<Pipeline>> {
    Loaded::of(handle!(executable))?.pipeline(entry_point.into())
}

unsafe extern "C" fn dispatch(
    command_buffer: *mut CommandBuffer,
    executable: *mut Executable,
    entry_point: i32,
    x: u32,
    y: u32,
    z: u32,
) -> RawStatus {
    with(command_buffer, |this| {
        let pipeline = pipeline(executable, entry_point)?;
        match &mut *this.phase.lock() {
            Phase::Recording(player) => player.dispatch(pipeline, Grid::Counts([x, y, z])),
            phase => phase.take(Call::Dispatch(pipeline.clone(), [x, y, z])),
        }
    })
}

unsafe extern "C" fn dispatch_indirect(
    command_buffer: *mut CommandBuffer,
    executable: *mut Executable,
    entry_point: i32,
    counts: BufferRef,
) -> RawStatus {
    with(command_buffer, |this| {
        this.call(Call::DispatchIndirect(pipeline(executable, entry_point)?.clone(), this.operand(counts)?))
    })
}
