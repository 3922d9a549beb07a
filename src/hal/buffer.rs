//! Buffers: a range of an allocation, with what may be done to it.

use super::enums::*;
use super::mapping::{Mapping, MappingMode};
use super::{Allocator, BufferParams, Resource, names};
use crate::base::bitfield::{self, BitName};
use crate::base::guard::quietly;
pub use crate::base::ranges::{check_pattern, range_within};
use crate::base::{Counted, DeviceSize, HostAllocator, RawStatus, Result};
use std::ffi::c_void;

#[doc(alias = "iree_hal_memory_type_t")]
pub type MemoryType = u32;
#[doc(alias = "iree_hal_memory_access_t")]
pub type MemoryAccess = u16;
#[doc(alias = "iree_hal_buffer_usage_t")]
pub type BufferUsage = u32;
#[doc(alias = "iree_hal_buffer_overlap_t")]
pub type Overlap = u32;

/// As a length: all that follows the offset.
pub const WHOLE_BUFFER: usize = usize::MAX;

pub const EVERY_MAPPING: BufferUsage = BUFFER_USAGE_MAPPING
    | BUFFER_USAGE_MAPPING_PERSISTENT
    | BUFFER_USAGE_MAPPING_OPTIONAL
    | BUFFER_USAGE_MAPPING_ACCESS_SEQUENTIAL_WRITE;
pub const EVERY_USAGE: BufferUsage = BUFFER_USAGE_TRANSFER
    | BUFFER_USAGE_DISPATCH
    | EVERY_MAPPING
    | BUFFER_USAGE_SHARING_EXPORT
    | BUFFER_USAGE_SHARING_REPLICATE
    | BUFFER_USAGE_SHARING_CONCURRENT
    | BUFFER_USAGE_SHARING_IMMUTABLE;

#[doc(alias = "iree_hal_buffer_release_fn_t")]
pub type BufferReleaseFn = Option<unsafe extern "C" fn(user_data: *mut c_void, buffer: *mut Buffer)>;

/// Called, from any thread, once nothing uses wrapped or imported memory.
#[doc(alias = "iree_hal_buffer_release_callback_t")]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct BufferRelease {
    r#fn: BufferReleaseFn,
    user_data: *mut c_void,
}

impl BufferRelease {
    pub fn call(self, buffer: *mut Buffer) {
        if let Some(function) = self.r#fn {
            // SAFETY: the host gave this function for this buffer.
            unsafe { function(self.user_data, buffer) }
        }
    }
}

/// Offsets given to these functions count from the start of the allocation.
#[doc(alias = "iree_hal_buffer_vtable_t")]
#[repr(C)]
pub struct BufferVtable {
    pub recycle: Option<unsafe extern "C" fn(buffer: *mut Buffer)>,
    pub destroy: Option<unsafe extern "C" fn(buffer: *mut Buffer)>,
    pub map_range: Option<
        unsafe extern "C" fn(
            buffer: *mut Buffer,
            mapping_mode: MappingMode,
            memory_access: MemoryAccess,
            local_byte_offset: DeviceSize,
            local_byte_length: DeviceSize,
            mapping: *mut Mapping,
        ) -> RawStatus,
    >,
    pub unmap_range: Option<
        unsafe extern "C" fn(
            buffer: *mut Buffer,
            local_byte_offset: DeviceSize,
            local_byte_length: DeviceSize,
            mapping: *mut Mapping,
        ) -> RawStatus,
    >,
    pub invalidate_range: Option<
        unsafe extern "C" fn(
            buffer: *mut Buffer,
            local_byte_offset: DeviceSize,
            local_byte_length: DeviceSize,
        ) -> RawStatus,
    >,
    pub flush_range: Option<
        unsafe extern "C" fn(
            buffer: *mut Buffer,
            local_byte_offset: DeviceSize,
            local_byte_length: DeviceSize,
        ) -> RawStatus,
    >,
}

/// The start of every buffer. Read it through the accessors; implementations fill it in with
/// iree_hal_buffer_initialize.
#[doc(alias = "iree_hal_buffer_t")]
#[repr(C)]
pub struct Buffer {
    pub resource: Resource,
    pub allocated_buffer: *mut Buffer,
    pub allocation_size: DeviceSize,
    pub byte_offset: DeviceSize,
    pub byte_length: DeviceSize,
    pub host_allocator: HostAllocator,
    pub device_allocator: *mut Allocator,
    pub memory_type: MemoryType,
    pub allowed_usage: BufferUsage,
    pub allowed_access: MemoryAccess,
    pub flags: u16,
}

// SAFETY: the header does not change while the buffer is shared.
unsafe impl Sync for Buffer {}

has_vtable!(Buffer, BufferVtable, Buffer, |buffer| {
    // SAFETY: the last reference has gone.
    unsafe { recycle(buffer) }
});

/// Hands a buffer that nothing refers to back to its allocator, which may keep it for reuse.
pub unsafe extern "C" fn recycle(buffer: *mut Buffer) {
    quietly(|| {
        // SAFETY: a buffer's allocator outlives it, and the buffer has been handed over.
        match unsafe { arg!(buffer).device_allocator.as_ref() } {
            Some(allocator) => slot!(allocator, deallocate_buffer, buffer),
            // SAFETY: as above.
            None => unsafe { Buffer::destroy_now(buffer) },
        }
        Ok(())
    })
}

impl Buffer {
    /// The header of a buffer that is the whole of its own allocation, and will live at `this`.
    pub fn whole(
        this: *mut Self,
        vtable: &'static BufferVtable,
        host: HostAllocator,
        allocator: &Allocator,
        params: BufferParams,
        size: usize,
    ) -> Self {
        Self {
            resource: Resource::new(vtable),
            allocated_buffer: this,
            allocation_size: size,
            byte_offset: 0,
            byte_length: size,
            host_allocator: host,
            device_allocator: allocator.as_ptr(),
            memory_type: params.r#type,
            allowed_usage: params.usage,
            allowed_access: params.access,
            flags: 0,
        }
    }

    /// The buffer that owns the memory.
    pub fn allocated(&self) -> &Self {
        // SAFETY: a buffer keeps its allocated buffer alive.
        unsafe { self.allocated_buffer.as_ref() }.unwrap_or(self)
    }

    /// A range of this buffer, as an offset into the allocation and a length.
    pub fn range(&self, offset: usize, length: usize) -> Result<(usize, usize)> {
        range_within(self.byte_offset, self.byte_length, offset, length)
    }

    pub fn overlap(
        &self,
        offset: usize,
        length: usize,
        other: &Self,
        other_offset: usize,
        other_length: usize,
    ) -> Overlap {
        let extent = |buffer: &Self, offset: usize, length| {
            let length = if length == WHOLE_BUFFER { buffer.byte_length.saturating_sub(offset) } else { length };
            let start = buffer.byte_offset.saturating_add(offset);
            start..start.saturating_add(length)
        };
        let (a, b) = (extent(self, offset, length), extent(other, other_offset, other_length));
        if !std::ptr::eq(self.allocated(), other.allocated()) || a.start.max(b.start) >= a.end.min(b.end) {
            BUFFER_OVERLAP_DISJOINT
        } else if a == b {
            BUFFER_OVERLAP_COMPLETE
        } else {
            BUFFER_OVERLAP_PARTIAL
        }
    }

    pub fn check_disjoint(&self, offset: usize, target: &Self, target_offset: usize, length: usize) -> Result<()> {
        ensure!(
            self.overlap(offset, length, target, target_offset, length) == BUFFER_OVERLAP_DISJOINT,
            InvalidArgument,
            "a copy of {length} bytes from offset {offset} to offset {target_offset} overlaps itself"
        );
        Ok(())
    }
}

fn check_flags(what: &str, names: &[BitName], allowed: u32, needed: u32) -> Result<()> {
    let show = |flags| if flags == 0 { "NONE".into() } else { bitfield::format(flags, names) };
    ensure!(
        allowed & needed == needed,
        PermissionDenied,
        "the buffer's {what} is {}, and this needs {}",
        show(allowed),
        show(needed)
    );
    Ok(())
}

pub fn check_memory_type(actual: MemoryType, needed: MemoryType) -> Result<()> {
    check_flags("memory type", names::MEMORY_TYPE, actual, needed)
}

pub fn check_usage(allowed: BufferUsage, needed: BufferUsage) -> Result<()> {
    check_flags("usage", names::BUFFER_USAGE, allowed, needed)
}

pub fn check_access(allowed: MemoryAccess, needed: MemoryAccess) -> Result<()> {
    if needed & MEMORY_ACCESS_ANY != 0 {
        return Ok(());
    }
    ensure!(
        needed & (MEMORY_ACCESS_READ | MEMORY_ACCESS_WRITE) != 0,
        InvalidArgument,
        "access {needed:#x} has neither READ nor WRITE"
    );
    check_flags("access", names::MEMORY_ACCESS, allowed.into(), needed.into())
}
