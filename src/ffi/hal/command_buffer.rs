//! Command buffers. Commands with no barrier between them may run at the same time.
//!
//! Ownership: borrows its arguments. A recorded command holds the objects that it uses, and copies host data.
//! Threads: one at a time while it records; any after it has ended.

use crate::ffi::prelude::*;

/// Makes a command buffer.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_create(
    device: *mut Device,
    mode: CommandMode,
    command_categories: Category,
    queue_affinity: QueueAffinity,
    binding_capacity: HostSize,
    out_command_buffer: *mut *mut CommandBuffer,
) -> RawStatus {
    guard_new(out_command_buffer, || {
        handle!(device).command_buffer(mode, command_categories, queue_affinity, binding_capacity)
    })
}

/// Makes, records and ends a command buffer of transfers.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_create_transfer_command_buffer(
    device: *mut Device,
    mode: CommandMode,
    queue_affinity: QueueAffinity,
    transfer_count: HostSize,
    transfer_commands: *const TransferCommand,
    out_command_buffer: *mut *mut CommandBuffer,
) -> RawStatus {
    guard_new(out_command_buffer, || {
        handle!(device).transfer_commands(mode, queue_affinity, slice!(transfer_commands, transfer_count))
    })
}

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_retain(command_buffer: *mut CommandBuffer) {
    retain(command_buffer)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_release(command_buffer: *mut CommandBuffer) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(command_buffer) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `command_buffer`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_destroy(command_buffer: *mut CommandBuffer) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy(command_buffer) }
}

/// How many zeroed bytes a host's own command buffer must provide for validation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_validation_state_size(
    mode: CommandMode,
    binding_capacity: HostSize,
) -> HostSize {
    validation::state_size(mode, binding_capacity)
}

/// Fills in the header of a host's own command buffer, with one reference.
/// Ownership: `device_allocator` and `validation_state` must outlive it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_initialize(
    device_allocator: *mut Allocator,
    mode: CommandMode,
    command_categories: Category,
    queue_affinity: QueueAffinity,
    binding_capacity: HostSize,
    validation_state: *mut c_void,
    vtable: *const CommandBufferVtable,
    command_buffer: *mut CommandBuffer,
) {
    quietly(|| {
        out!(command_buffer).set(CommandBuffer::new(
            arg!(vtable),
            optional!(device_allocator),
            mode,
            command_categories,
            queue_affinity,
            binding_capacity,
            validation_state,
        ))
    })
}

/// The mode that it was made with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_mode(command_buffer: *const CommandBuffer) -> CommandMode {
    quietly(|| Ok(handle!(command_buffer).mode))
}

/// The commands that it takes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_allowed_categories(command_buffer: *const CommandBuffer) -> Category {
    quietly(|| Ok(handle!(command_buffer).allowed_categories))
}

/// Starts recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_begin(command_buffer: *mut CommandBuffer) -> RawStatus {
    guard(|| handle!(command_buffer).begin())
}

/// Ends recording, after which it can be submitted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_end(command_buffer: *mut CommandBuffer) -> RawStatus {
    guard(|| handle!(command_buffer).end())
}

/// Opens a labelled group. `location` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_begin_debug_group(
    command_buffer: *mut CommandBuffer,
    label: StringView,
    label_color: LabelColor,
    location: *const LabelLocation,
) {
    quietly(|| handle!(command_buffer).begin_debug_group(label, label_color, location))
}

/// Closes the latest group.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_end_debug_group(command_buffer: *mut CommandBuffer) {
    quietly(|| handle!(command_buffer).end_debug_group())
}

/// Makes later commands wait for earlier ones, and see what they wrote.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_execution_barrier(
    command_buffer: *mut CommandBuffer,
    source_stage_mask: Stage,
    target_stage_mask: Stage,
    flags: BarrierFlags,
    memory_barrier_count: HostSize,
    memory_barriers: *const MemoryBarrier,
    buffer_barrier_count: HostSize,
    buffer_barriers: *const BufferBarrier,
) -> RawStatus {
    guard(|| {
        call_slot!(
            handle!(command_buffer),
            execution_barrier,
            source_stage_mask,
            target_stage_mask,
            flags,
            memory_barrier_count,
            memory_barriers,
            buffer_barrier_count,
            buffer_barriers
        )
    })
}

/// Sets an event once the earlier commands are done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_signal_event(
    command_buffer: *mut CommandBuffer,
    event: *mut Event,
    source_stage_mask: Stage,
) -> RawStatus {
    guard(|| call_slot!(dispatching(command_buffer)?, signal_event, handle!(event).as_ptr(), source_stage_mask))
}

/// Clears an event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_reset_event(
    command_buffer: *mut CommandBuffer,
    event: *mut Event,
    source_stage_mask: Stage,
) -> RawStatus {
    guard(|| call_slot!(dispatching(command_buffer)?, reset_event, handle!(event).as_ptr(), source_stage_mask))
}

/// Makes later commands wait for those that came before the events were set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_wait_events(
    command_buffer: *mut CommandBuffer,
    event_count: HostSize,
    events: *mut *const Event,
    source_stage_mask: Stage,
    target_stage_mask: Stage,
    memory_barrier_count: HostSize,
    memory_barriers: *const MemoryBarrier,
    buffer_barrier_count: HostSize,
    buffer_barriers: *const BufferBarrier,
) -> RawStatus {
    guard(|| {
        for &event in slice!(events, event_count) {
            handle!(event);
        }
        call_slot!(
            dispatching(command_buffer)?,
            wait_events,
            event_count,
            events,
            source_stage_mask,
            target_stage_mask,
            memory_barrier_count,
            memory_barriers,
            buffer_barrier_count,
            buffer_barriers
        )
    })
}

/// Says that a range's contents are no longer needed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_discard_buffer(
    command_buffer: *mut CommandBuffer,
    buffer_ref: BufferRef,
) -> RawStatus {
    guard(|| {
        handle!(command_buffer).allow(COMMAND_CATEGORY_TRANSFER)?.need(buffer_ref, Needs::NOTHING)?;
        call_slot!(handle!(command_buffer), discard_buffer, buffer_ref)
    })
}

/// Fills a range with a pattern of 1, 2 or 4 bytes, of which its offset and length are multiples.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_fill_buffer(
    command_buffer: *mut CommandBuffer,
    target_ref: BufferRef,
    pattern: *const c_void,
    pattern_length: HostSize,
) -> RawStatus {
    guard(|| handle!(command_buffer).fill(target_ref, slice!(pattern.cast::<u8>(), pattern_length)))
}

/// Writes host bytes, as they are now, to a range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_update_buffer(
    command_buffer: *mut CommandBuffer,
    source_buffer: *const c_void,
    source_offset: HostSize,
    target_ref: BufferRef,
) -> RawStatus {
    guard(|| handle!(command_buffer).update(source_buffer, source_offset, target_ref))
}

/// Copies between ranges of one length that do not overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_copy_buffer(
    command_buffer: *mut CommandBuffer,
    source_ref: BufferRef,
    target_ref: BufferRef,
) -> RawStatus {
    guard(|| handle!(command_buffer).copy(source_ref, target_ref))
}

/// Records a collective operation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_collective(
    command_buffer: *mut CommandBuffer,
    channel: *mut Channel,
    op: CollectiveOp,
    param: u32,
    send_ref: BufferRef,
    recv_ref: BufferRef,
    element_count: DeviceSize,
) -> RawStatus {
    guard(|| handle!(command_buffer).collective(handle!(channel), op, param, send_ref, recv_ref, element_count))
}

/// Sets constants for later dispatches. `offset` and the length are in bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_push_constants(
    command_buffer: *mut CommandBuffer,
    pipeline_layout: *mut PipelineLayout,
    offset: HostSize,
    values: *const c_void,
    values_length: HostSize,
) -> RawStatus {
    guard(|| {
        handle!(command_buffer).push_constants(
            handle!(pipeline_layout),
            offset,
            slice!(values.cast::<u8>(), values_length),
        )
    })
}

/// Binds buffers for later dispatches. Each reference's `ordinal` is its binding.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_push_descriptor_set(
    command_buffer: *mut CommandBuffer,
    pipeline_layout: *mut PipelineLayout,
    set: u32,
    binding_count: HostSize,
    bindings: *const BufferRef,
) -> RawStatus {
    guard(|| {
        handle!(command_buffer).push_descriptor_set(handle!(pipeline_layout), set, slice!(bindings, binding_count))
    })
}

/// Runs an entry point over a grid of workgroups. An empty grid does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_dispatch(
    command_buffer: *mut CommandBuffer,
    executable: *mut Executable,
    entry_point: i32,
    workgroup_x: u32,
    workgroup_y: u32,
    workgroup_z: u32,
) -> RawStatus {
    let counts = [workgroup_x, workgroup_y, workgroup_z];
    guard(|| handle!(command_buffer).dispatch(handle!(executable), entry_point, counts))
}

/// Runs an entry point over a grid whose three 32-bit counts are read from a buffer when it runs.
/// They must be within the device's limits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_dispatch_indirect(
    command_buffer: *mut CommandBuffer,
    executable: *mut Executable,
    entry_point: i32,
    workgroups_ref: BufferRef,
) -> RawStatus {
    guard(|| handle!(command_buffer).dispatch_indirect(handle!(executable), entry_point, workgroups_ref))
}

/// Checks a table against the slots that the commands use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_validate_binding_table(
    command_buffer: *mut CommandBuffer,
    binding_table: *const BindingTable,
) -> RawStatus {
    guard(|| handle!(command_buffer).check_table(slice!(binding_table, usize::from(!binding_table.is_null())).first()))
}

/// Makes an event.
/// Ownership: release the result.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_event_create(device: *mut Device, out_event: *mut *mut Event) -> RawStatus {
    guard_new(out_event, || create_by_slot!(handle!(device), create_event))
}

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_event_retain(event: *mut Event) {
    retain(event)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_event_release(event: *mut Event) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(event) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `event`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_event_destroy(event: *mut Event) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy(event) }
}

fn dispatching<'a>(command_buffer: *mut CommandBuffer) -> Result<&'a CommandBuffer> {
    handle!(command_buffer).allow(COMMAND_CATEGORY_DISPATCH)
}
