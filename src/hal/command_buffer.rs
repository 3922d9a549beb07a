//! Command buffers: their layout, their vtable and the arguments of their commands.

use super::channel::{Channel, CollectiveOp};
use super::device::QueueAffinity;
use super::enums::*;
use super::executable::{Executable, PipelineLayout};
use super::{Buffer, Resource};
use crate::base::{Counted, DeviceSize, HostSize, RawStatus, Result, StringView};
use std::cell::Cell;
use std::ffi::{c_int, c_void};

#[doc(alias = "iree_hal_command_buffer_mode_t")]
pub type CommandMode = u32;
#[doc(alias = "iree_hal_command_category_t")]
pub type Category = u32;
#[doc(alias = "iree_hal_execution_stage_t")]
pub type Stage = u32;
#[doc(alias = "iree_hal_execution_barrier_flags_t")]
pub type BarrierFlags = u32;
#[doc(alias = "iree_hal_access_scope_t")]
pub type AccessScope = u32;
#[doc(alias = "iree_hal_transfer_command_type_t")]
pub type TransferKind = u32;

/// cbindgen:no-export
#[doc(alias = "iree_hal_buffer_ref_t")]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BufferRef {
    /// C's bitfields: 8 bits of `ordinal`, then 24 of `buffer_slot`.
    bits: u32,
    pub buffer: *mut Buffer,
    pub offset: DeviceSize,
    pub length: DeviceSize,
}

impl BufferRef {
    pub fn new(buffer: *mut Buffer, offset: usize, length: usize) -> Self {
        Self { bits: 0, buffer, offset, length }
    }

    /// The same, with its binding's number, and its place in the binding table.
    pub fn placed(self, ordinal: u32, slot: u32) -> Result<Self> {
        ensure!(ordinal < 1 << 8, OutOfRange, "binding {ordinal} is not below the limit of {}", 1 << 8);
        ensure!(
            slot < 1 << 24 || !self.buffer.is_null(),
            OutOfRange,
            "slot {slot} is not below the limit of {}",
            1 << 24
        );
        Ok(Self { bits: slot << 8 | ordinal, ..self })
    }

    pub fn ordinal(self) -> u32 {
        self.bits & 0xFF
    }

    /// Its place in the binding table, when `buffer` is null.
    pub fn slot(self) -> u32 {
        self.bits >> 8
    }
}

#[doc(alias = "iree_hal_buffer_binding_t")]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TableEntry {
    pub buffer: *mut Buffer,
    pub offset: DeviceSize,
    pub length: DeviceSize,
}

/// The buffers for a command buffer's slots, given at submission.
#[doc(alias = "iree_hal_buffer_binding_table_t")]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct BindingTable {
    count: HostSize,
    bindings: *const TableEntry,
}

impl BindingTable {
    /// The caller keeps the entries alive while the table is in use.
    pub fn of(entries: &[TableEntry]) -> Self {
        Self { count: entries.len(), bindings: entries.as_ptr() }
    }

    pub fn entries(&self) -> Result<&[TableEntry]> {
        let Self { count, bindings } = *self;
        Ok(slice!(bindings, count))
    }
}

#[doc(alias = "iree_hal_memory_barrier_t")]
#[repr(C)]
pub struct MemoryBarrier {
    source_scope: AccessScope,
    target_scope: AccessScope,
}

#[doc(alias = "iree_hal_buffer_barrier_t")]
#[repr(C)]
pub struct BufferBarrier {
    source_scope: AccessScope,
    target_scope: AccessScope,
    buffer_ref: BufferRef,
}

#[doc(alias = "iree_hal_label_color_t")]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct LabelColor {
    r: u8,
    g: u8,
    b: u8,
    a: u8,
}

#[doc(alias = "iree_hal_label_location_t")]
#[repr(C)]
pub struct LabelLocation {
    file: StringView,
    line: c_int,
}

/// cbindgen:no-export
#[doc(alias = "iree_hal_transfer_command_t")]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TransferCommand {
    pub kind: TransferKind,
    pub operands: TransferOperands,
}

/// cbindgen:no-export
#[repr(C)]
#[derive(Clone, Copy)]
pub union TransferOperands {
    pub fill: FillOperands,
    /// An update's source is host memory, and a copy's a buffer.
    pub copy: CopyOperands,
}

/// cbindgen:no-export
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FillOperands {
    pub target: *mut Buffer,
    pub offset: usize,
    pub length: usize,
    pub pattern: *const c_void,
    pub pattern_length: usize,
}

/// cbindgen:no-export
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CopyOperands {
    pub source: *mut c_void,
    pub from: usize,
    pub target: *mut Buffer,
    pub to: usize,
    pub length: usize,
}

impl TransferCommand {
    pub fn copy(source: *mut Buffer, from: usize, target: *mut Buffer, to: usize, length: usize) -> Self {
        let copy = CopyOperands { source: source.cast(), from, target, to, length };
        Self { kind: TRANSFER_COMMAND_TYPE_COPY, operands: TransferOperands { copy } }
    }

    pub fn fill(fill: FillOperands) -> Self {
        Self { kind: TRANSFER_COMMAND_TYPE_FILL, operands: TransferOperands { fill } }
    }
}

#[doc(alias = "iree_hal_event_vtable_t")]
#[repr(C)]
pub struct EventVtable {
    pub destroy: Option<unsafe extern "C" fn(event: *mut Event)>,
}

opaque! {
    #[doc(alias = "iree_hal_event_t")]
    struct Event(EventVtable)
}

#[doc(alias = "iree_hal_command_buffer_vtable_t")]
#[repr(C)]
pub struct CommandBufferVtable {
    pub destroy: Option<unsafe extern "C" fn(command_buffer: *mut CommandBuffer)>,
    pub begin: Option<unsafe extern "C" fn(command_buffer: *mut CommandBuffer) -> RawStatus>,
    pub end: Option<unsafe extern "C" fn(command_buffer: *mut CommandBuffer) -> RawStatus>,
    pub begin_debug_group: Option<
        unsafe extern "C" fn(
            command_buffer: *mut CommandBuffer,
            label: StringView,
            label_color: LabelColor,
            location: *const LabelLocation,
        ),
    >,
    pub end_debug_group: Option<unsafe extern "C" fn(command_buffer: *mut CommandBuffer)>,
    pub execution_barrier: Option<
        unsafe extern "C" fn(
            command_buffer: *mut CommandBuffer,
            source_stage_mask: Stage,
            target_stage_mask: Stage,
            flags: BarrierFlags,
            memory_barrier_count: HostSize,
            memory_barriers: *const MemoryBarrier,
            buffer_barrier_count: HostSize,
            buffer_barriers: *const BufferBarrier,
        ) -> RawStatus,
    >,
    pub signal_event: Option<
        unsafe extern "C" fn(
            command_buffer: *mut CommandBuffer,
            event: *mut Event,
            source_stage_mask: Stage,
        ) -> RawStatus,
    >,
    pub reset_event: Option<
        unsafe extern "C" fn(
            command_buffer: *mut CommandBuffer,
            event: *mut Event,
            source_stage_mask: Stage,
        ) -> RawStatus,
    >,
    pub wait_events: Option<
        unsafe extern "C" fn(
            command_buffer: *mut CommandBuffer,
            event_count: HostSize,
            events: *mut *const Event,
            source_stage_mask: Stage,
            target_stage_mask: Stage,
            memory_barrier_count: HostSize,
            memory_barriers: *const MemoryBarrier,
            buffer_barrier_count: HostSize,
            buffer_barriers: *const BufferBarrier,
        ) -> RawStatus,
    >,
    pub discard_buffer:
        Option<unsafe extern "C" fn(command_buffer: *mut CommandBuffer, buffer_ref: BufferRef) -> RawStatus>,
    pub fill_buffer: Option<
        unsafe extern "C" fn(
            command_buffer: *mut CommandBuffer,
            target_ref: BufferRef,
            pattern: *const c_void,
            pattern_length: HostSize,
        ) -> RawStatus,
    >,
    pub update_buffer: Option<
        unsafe extern "C" fn(
            command_buffer: *mut CommandBuffer,
            source_buffer: *const c_void,
            source_offset: HostSize,
            target_ref: BufferRef,
        ) -> RawStatus,
    >,
    pub copy_buffer: Option<
        unsafe extern "C" fn(
            command_buffer: *mut CommandBuffer,
            source_ref: BufferRef,
            target_ref: BufferRef,
        ) -> RawStatus,
    >,
    pub collective: Option<
        unsafe extern "C" fn(
            command_buffer: *mut CommandBuffer,
            channel: *mut Channel,
            op: CollectiveOp,
            param: u32,
            send_ref: BufferRef,
            recv_ref: BufferRef,
            element_count: DeviceSize,
        ) -> RawStatus,
    >,
    pub push_constants: Option<
        unsafe extern "C" fn(
            command_buffer: *mut CommandBuffer,
            pipeline_layout: *mut PipelineLayout,
            offset: HostSize,
            values: *const c_void,
            values_length: HostSize,
        ) -> RawStatus,
    >,
    pub push_descriptor_set: Option<
        unsafe extern "C" fn(
            command_buffer: *mut CommandBuffer,
            pipeline_layout: *mut PipelineLayout,
            set: u32,
            binding_count: HostSize,
            bindings: *const BufferRef,
        ) -> RawStatus,
    >,
    pub dispatch: Option<
        unsafe extern "C" fn(
            command_buffer: *mut CommandBuffer,
            executable: *mut Executable,
            entry_point: i32,
            workgroup_x: u32,
            workgroup_y: u32,
            workgroup_z: u32,
        ) -> RawStatus,
    >,
    pub dispatch_indirect: Option<
        unsafe extern "C" fn(
            command_buffer: *mut CommandBuffer,
            executable: *mut Executable,
            entry_point: i32,
            workgroups_ref: BufferRef,
        ) -> RawStatus,
    >,
}

/// The start of every command buffer. Implementations fill it in with
/// iree_hal_command_buffer_initialize.
#[doc(alias = "iree_hal_command_buffer_t")]
#[repr(C)]
pub struct CommandBuffer {
    pub resource: Resource,
    pub mode: CommandMode,
    pub allowed_categories: Category,
    pub queue_affinity: QueueAffinity,
    pub binding_capacity: u32,
    pub binding_count: Cell<u32>,
    pub validation_state: *mut c_void,
}

has_vtable!(CommandBuffer, CommandBufferVtable, CommandBuffer, CommandBuffer::destroy_now);

impl CommandBuffer {
    /// `validation_state` is zeroed memory of [`super::validation::state_size`] bytes, or null.
    pub fn new(
        vtable: &CommandBufferVtable,
        allocator: Option<&super::Allocator>,
        mode: CommandMode,
        allowed_categories: Category,
        queue_affinity: QueueAffinity,
        binding_capacity: usize,
        validation_state: *mut c_void,
    ) -> Self {
        let (resource, binding_capacity) = (Resource::new(vtable), binding_capacity as u32);
        let this = Self {
            resource,
            mode,
            allowed_categories,
            queue_affinity,
            binding_capacity,
            binding_count: 0.into(),
            validation_state,
        };
        if let Some(state) = this.validation() {
            state.reset(allocator.map_or(std::ptr::null_mut(), Counted::as_ptr));
        }
        this
    }
}
