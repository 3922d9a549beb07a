//! The command buffer's vtable.

use super::buffer;
use super::executable::HalExecutable;
use super::layout::Layout;
use crate::backend::Pipeline;
use crate::base::guard::{guard, quietly};
use crate::base::views::check_range;
use crate::base::{Context, HostAllocator, Object, RawStatus, Ref, Result, StringView, text};
use crate::device::record::{self, Call, Operand};
use crate::device::{CommandList, Gpu};
use crate::hal::buffer::check_pattern;
use crate::hal::channel::{Channel, CollectiveOp};
use crate::hal::command_buffer::*;
use crate::hal::enums::*;
use crate::hal::executable::{Executable, PipelineLayout};
use crate::hal::{Allocator, validation};
use crate::program::Slot;
use parking_lot::{Mutex, MutexGuard};
use std::ffi::c_void;
use std::sync::Arc;

pub struct HalCommandBuffer {
    inner: Mutex<record::CommandBuffer>,
    gpu: Arc<Gpu>,
    /// The header points into these.
    _validation: (Vec<u64>, Ref<Allocator>),
}

impl HalCommandBuffer {
    pub fn create(
        gpu: &Arc<Gpu>,
        allocator: Ref<Allocator>,
        host: HostAllocator,
        mode: CommandMode,
        categories: Category,
        affinity: u64,
        slots: usize,
    ) -> Result<Ref<CommandBuffer>> {
        let inner = record::CommandBuffer::new(gpu.clone(), mode & COMMAND_BUFFER_MODE_ONE_SHOT != 0, slots)?.into();
        let mut state = vec![0u64; validation::state_size(mode, slots) / 8];
        let header =
            CommandBuffer::new(&VTABLE, Some(&allocator), mode, categories, affinity, slots, state.as_mut_ptr().cast());
        Object::create(host, |_| header, Self { inner, gpu: gpu.clone(), _validation: (state, allocator) })
    }

    /// The command buffer's own part, if it is one of `gpu`'s.
    pub fn of<'a>(command_buffer: &'a CommandBuffer, gpu: &Gpu) -> Result<&'a Self> {
        // SAFETY: the vtable is this type's.
        let ours =
            unsafe { command_buffer.body::<Self>(&VTABLE) }?.filter(|commands| commands.gpu.handle == gpu.handle);
        ours.ok_or_else(|| error!(InvalidArgument, "the command buffer belongs to another device"))
    }

    pub fn lock(&self) -> MutexGuard<'_, record::CommandBuffer> {
        self.inner.lock()
    }

    /// The list to submit with this binding table.
    pub fn list(&self, table: &[TableEntry], is_timed: bool) -> Result<Arc<CommandList>> {
        let at = |slot: u32| {
            let entry = table.get(slot as usize);
            let entry = entry
                .ok_or_else(|| error!(OutOfRange, "slot {slot} is past the binding table's {} entries", table.len()))?;
            let slice = || buffer::slice(&self.gpu, handle!(entry.buffer), entry.offset, entry.length);
            slice().context(|| format!("binding table slot {slot}"))
        };
        self.lock().list(&at, is_timed)
    }

    fn call(&self, call: Call) -> Result<()> {
        self.lock().call(call)
    }

    fn operand(&self, reference: BufferRef) -> Result<Operand> {
        match optional!(reference.buffer) {
            Some(buffer) => {
                Ok(Operand::Buffer(buffer::slice(&self.gpu, buffer, reference.offset, reference.length)?.hold()))
            }
            None => self.lock().slot(reference.slot(), reference.offset, reference.length),
        }
    }
}

static VTABLE: CommandBufferVtable = CommandBufferVtable {
    destroy: Some(Object::<CommandBuffer, HalCommandBuffer>::destroy),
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

fn with(command_buffer: *mut CommandBuffer, body: impl FnOnce(&HalCommandBuffer) -> Result<()>) -> RawStatus {
    guard(|| body(&this!(command_buffer, HalCommandBuffer).body))
}

unsafe extern "C" fn begin(command_buffer: *mut CommandBuffer) -> RawStatus {
    with(command_buffer, |this| this.lock().begin())
}

unsafe extern "C" fn end(command_buffer: *mut CommandBuffer) -> RawStatus {
    with(command_buffer, |this| this.lock().end())
}

unsafe extern "C" fn begin_debug_group(
    command_buffer: *mut CommandBuffer,
    label: StringView,
    _: LabelColor,
    _: *const LabelLocation,
) {
    quietly(|| this!(command_buffer, HalCommandBuffer).body.call(Call::BeginGroup(text::label(label.bytes()).into())))
}

unsafe extern "C" fn end_debug_group(command_buffer: *mut CommandBuffer) {
    quietly(|| this!(command_buffer, HalCommandBuffer).body.call(Call::EndGroup))
}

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

/// Waiting for an event is a barrier, so events need no state.
unsafe extern "C" fn change_event(command_buffer: *mut CommandBuffer, _: *mut Event, _: Stage) -> RawStatus {
    with(command_buffer, |this| this.lock().record(|_| Ok(())))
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
    with(command_buffer, |this| this.lock().record(|_| Ok(())))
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
        let mut inner = this.lock();
        slice!(bindings, count).iter().try_for_each(|reference| {
            let (slot, BufferRef { offset, length, .. }) = (Slot { set, binding: reference.ordinal() }, *reference);
            let Some(buffer) = optional!(reference.buffer) else {
                return inner.slot(reference.slot(), offset, length).and_then(|it| inner.call(Call::Bind(slot, it)));
            };
            inner.bind(slot, buffer::slice(&this.gpu, buffer, offset, length).context(|| format!("at {slot}"))?)
        })
    })
}

fn pipeline<'a>(executable: *mut Executable, entry_point: i32) -> Result<&'a Arc<Pipeline>> {
    HalExecutable::of(handle!(executable))?.pipeline(entry_point.into())
}

unsafe extern "C" fn dispatch(
    command_buffer: *mut CommandBuffer,
    executable: *mut Executable,
    entry_point: i32,
    x: u32,
    y: u32,
    z: u32,
) -> RawStatus {
    with(command_buffer, |this| this.lock().dispatch(pipeline(executable, entry_point)?, [x, y, z]))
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
