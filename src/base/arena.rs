//! A bump allocator over storage that the caller owns, usually on its stack.

use super::allocator::{AllocatorCommand, MIN_ALIGNMENT, requested_size};
use super::enums::*;
use super::{HostSize, Result};
use std::ffi::c_void;

/// Declare one with IREE_ALLOCATOR_INLINE_STORAGE.
#[doc(alias = "iree_allocator_inline_storage_t")]
#[repr(C)]
pub struct Arena {
    capacity: HostSize,
    length: HostSize,
    head_size: HostSize,
    buffer: *mut u8,
}

impl Arena {
    /// Only an allocation that is alone in the arena can be resized or given back.
    ///
    /// # Safety
    /// The arguments follow the allocator protocol.
    pub unsafe fn control(
        &mut self,
        command: AllocatorCommand,
        params: *const c_void,
        memory: &mut *mut c_void,
    ) -> Result<()> {
        let is_alone = |memory: *mut c_void| memory.cast() == self.buffer && self.head_size == self.length;
        if command == ALLOCATOR_COMMAND_FREE {
            if is_alone(*memory) {
                (self.length, self.head_size) = (0, 0);
            }
            return Ok(());
        }
        // SAFETY: the caller's contract.
        let size = unsafe { requested_size(command, params) }?;
        let resizing = command == ALLOCATOR_COMMAND_REALLOC && !memory.is_null();
        ensure!(!resizing || is_alone(*memory), Internal, "an arena can only resize its one allocation");
        let start = if resizing { 0 } else { self.length.next_multiple_of(MIN_ALIGNMENT) };
        let free = self.capacity.saturating_sub(start);
        ensure!(size <= free, ResourceExhausted, "the arena has {free} bytes left; {size} were asked for");
        self.length = start + size;
        if start == 0 {
            self.head_size = size;
        }
        *memory = self.buffer.wrapping_add(start).cast();
        if command == ALLOCATOR_COMMAND_CALLOC {
            slice_mut!(memory.cast::<u8>(), size).fill(0);
        }
        Ok(())
    }
}
