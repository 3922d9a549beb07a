//! The checks in front of every command buffer's vtable. Their state has IREE's private layout,
//! because a host's own copy of IREE keeps it for our command buffers.

use super::buffer::{
    BufferUsage, MemoryAccess, MemoryType, check_access, check_memory_type, check_usage, range_within,
};
use super::command_buffer::{BindingTable, Category, CommandMode};
use super::enums::*;
use super::{Allocator, Buffer, BufferParams, BufferRef, CommandBuffer, WHOLE_BUFFER, names};
use crate::base::{Context, Result, bitfield, object};
use std::cell::Cell;

/// cbindgen:no-export
#[repr(C)]
pub struct State {
    allocator: Cell<*mut Allocator>,
    /// One bit that says recording is under way, then the depth of debug groups.
    bits: Cell<i32>,
}

/// What the commands so far need of a buffer. One for each slot follows the state.
/// cbindgen:no-export
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Needs {
    compatibility: u32,
    usage: BufferUsage,
    access: MemoryAccess,
    memory_type: MemoryType,
    end: usize,
    alignment: usize,
}

const _: () = assert!(size_of::<State>() == 16 && size_of::<Needs>() == 32);

pub fn state_size(mode: CommandMode, binding_capacity: usize) -> usize {
    let size = binding_capacity.saturating_mul(size_of::<Needs>()).saturating_add(size_of::<State>());
    if mode & COMMAND_BUFFER_MODE_UNVALIDATED == 0 { size } else { 0 }
}

impl Needs {
    const fn new(compatibility: u32, usage: BufferUsage, access: MemoryAccess) -> Self {
        Self { compatibility, usage, access, memory_type: MEMORY_TYPE_DEVICE_VISIBLE, end: 0, alignment: 0 }
    }

    pub const NOTHING: Self = Self::new(0, 0, 0);
    pub const SOURCE: Self =
        Self::new(BUFFER_COMPATIBILITY_QUEUE_TRANSFER, BUFFER_USAGE_TRANSFER_SOURCE, MEMORY_ACCESS_READ);
    pub const TARGET: Self =
        Self::new(BUFFER_COMPATIBILITY_QUEUE_TRANSFER, BUFFER_USAGE_TRANSFER_TARGET, MEMORY_ACCESS_WRITE);
    /// Which access a binding needs depends on the kernel, so the device checks that.
    pub const BINDING: Self = Self::new(BUFFER_COMPATIBILITY_QUEUE_DISPATCH, 0, MEMORY_ACCESS_ANY);
    pub const SEND: Self =
        Self::new(BUFFER_COMPATIBILITY_QUEUE_DISPATCH, BUFFER_USAGE_DISPATCH_STORAGE_READ, MEMORY_ACCESS_READ);
    pub const RECEIVE: Self =
        Self::new(BUFFER_COMPATIBILITY_QUEUE_DISPATCH, BUFFER_USAGE_DISPATCH_STORAGE_WRITE, MEMORY_ACCESS_WRITE);
    pub const COUNTS: Self =
        Self::new(BUFFER_COMPATIBILITY_QUEUE_DISPATCH, BUFFER_USAGE_DISPATCH_INDIRECT_PARAMS, MEMORY_ACCESS_READ)
            .aligned(4);

    pub const fn aligned(self, alignment: usize) -> Self {
        Self { alignment, ..self }
    }

    fn check(&self, allocator: Option<&Allocator>, buffer: &Buffer) -> Result<()> {
        if self.compatibility == 0 {
            return Ok(());
        }
        check_usage(buffer.allowed_usage, self.usage)?;
        if self.compatibility & BUFFER_COMPATIBILITY_QUEUE_DISPATCH != 0
            && buffer.allowed_usage & BUFFER_USAGE_DISPATCH == 0
        {
            check_usage(buffer.allowed_usage, BUFFER_USAGE_DISPATCH_STORAGE)?;
        }
        check_access(buffer.allowed_access, self.access)?;
        check_memory_type(buffer.memory_type, self.memory_type)?;
        if let Some(allocator) = allocator {
            let params = BufferParams::new(buffer.memory_type, buffer.allowed_usage);
            let missing = self.compatibility & !allocator.compatibility(params, buffer.allocation_size)?.0;
            ensure!(
                missing == 0,
                PermissionDenied,
                "the device cannot use this buffer for {}",
                bitfield::format(missing, names::BUFFER_COMPATIBILITY)
            );
        }
        Ok(())
    }
}

impl State {
    pub fn reset(&self, allocator: *mut Allocator) {
        self.allocator.set(allocator);
        self.bits.set(0);
    }

    fn allocator(&self) -> Option<&Allocator> {
        // SAFETY: a command buffer's allocator outlives it.
        unsafe { self.allocator.get().as_ref() }
    }

    pub fn is_recording(&self) -> bool {
        self.bits.get() & 1 != 0
    }

    pub fn set_recording(&self, recording: bool) {
        self.bits.set(self.bits.get() & !1 | i32::from(recording));
    }

    pub fn group_depth(&self) -> i32 {
        self.bits.get() >> 1
    }

    pub fn nest(&self, change: i32) {
        self.bits.set(self.bits.get().wrapping_add(change * 2));
    }
}

impl CommandBuffer {
    pub fn validation(&self) -> Option<&State> {
        // SAFETY: a command buffer has no state, or owns it.
        let state = unsafe { self.validation_state.cast::<State>().as_ref() };
        state.filter(|_| self.mode & COMMAND_BUFFER_MODE_UNVALIDATED == 0)
    }

    /// Halyard's device checks buffers itself, and asking would be a quarter of recording's cost.
    fn allocator_to_ask(&self) -> Option<&Allocator> {
        self.validation().filter(|_| !object::is_ours(self))?.allocator()
    }

    fn slot_needs(&self) -> &[Cell<Needs>] {
        let needs = self.validation_state.cast::<State>().wrapping_add(1).cast();
        // SAFETY: the state is followed by one entry for each slot.
        self.validation().map_or(&[], |_| unsafe { std::slice::from_raw_parts(needs, self.binding_capacity as usize) })
    }

    /// Checks that commands of this category may be recorded now.
    pub fn allow(&self, category: Category) -> Result<&Self> {
        if let Some(state) = self.validation() {
            ensure!(state.is_recording(), FailedPrecondition, "the command buffer is not recording; begin it first");
            let show = |categories| bitfield::format(categories, names::COMMAND_CATEGORY);
            ensure!(
                self.allowed_categories & category == category,
                FailedPrecondition,
                "the command buffer takes {} commands, and this is a {} command",
                show(self.allowed_categories),
                show(category)
            );
        }
        Ok(self)
    }

    /// Checks a buffer now, or notes what its slot will have to hold.
    pub fn need(&self, reference: BufferRef, needs: Needs) -> Result<()> {
        if self.validation().is_none() {
            return Ok(());
        }
        if let Some(buffer) = optional!(reference.buffer) {
            needs.check(self.allocator_to_ask(), buffer)?;
            return buffer.range(reference.offset, reference.length).map(drop);
        }
        let slot = reference.slot();
        let Some(cell) = self.slot_needs().get(slot as usize) else {
            fail!(
                OutOfRange,
                "the buffer is NULL, and slot {slot} is not below the binding capacity of {}",
                self.binding_capacity
            )
        };
        self.binding_count.set(self.binding_count.get().max(slot + 1));
        let (old, length) = (cell.get(), if reference.length == WHOLE_BUFFER { 0 } else { reference.length });
        cell.set(Needs {
            compatibility: old.compatibility | needs.compatibility,
            usage: old.usage | needs.usage,
            access: old.access | needs.access,
            memory_type: old.memory_type | needs.memory_type,
            end: old.end.max(reference.offset.saturating_add(length)),
            alignment: old.alignment.max(needs.alignment),
        });
        Ok(())
    }

    pub fn check_table(&self, table: Option<&BindingTable>) -> Result<()> {
        let count = self.binding_count.get() as usize;
        if count == 0 {
            return Ok(());
        }
        let entries = table
            .ok_or_else(|| error!(InvalidArgument, "the command buffer uses {count} slots, and has no binding table"))?
            .entries()?;
        ensure!(
            entries.len() >= count,
            OutOfRange,
            "the command buffer uses {count} slots, and its binding table has {}",
            entries.len()
        );
        let allocator = self.allocator_to_ask();
        for (slot, (entry, needs)) in entries.iter().zip(self.slot_needs().iter().map(Cell::get)).enumerate() {
            let check = || {
                let buffer = handle!(entry.buffer);
                needs.check(allocator, buffer)?;
                range_within(0, buffer.range(entry.offset, entry.length)?.1, 0, needs.end)?;
                ensure!(
                    entry.offset.is_multiple_of(needs.alignment.max(1)),
                    InvalidArgument,
                    "offset {} is not a multiple of {}",
                    entry.offset,
                    needs.alignment
                );
                Ok(())
            };
            if needs.compatibility != 0 {
                check().context(|| format!("binding table slot {slot}"))?;
            }
        }
        Ok(())
    }
}
