//! Buffers that are a range of another.

use super::buffer::{self, BufferVtable, MemoryAccess};
use super::mapping::{Mapping, MappingMode};
use super::{Allocator, Buffer, Resource};
use crate::base::guard::guard;
use crate::base::views::check_range;
use crate::base::{Counted, HostAllocator, RawStatus, Ref, Result, object};

static VTABLE: BufferVtable = BufferVtable {
    recycle: Some(buffer::recycle),
    destroy: Some(destroy),
    map_range: Some(map_range),
    unmap_range: Some(unmap_range),
    invalidate_range: Some(invalidate_range),
    flush_range: Some(flush_range),
};

/// A subspan's header, which owns a reference to `allocated`.
pub fn header(
    allocated: &Buffer,
    offset: usize,
    length: usize,
    device_allocator: *mut Allocator,
    host: HostAllocator,
) -> Buffer {
    Buffer {
        resource: Resource::new(&VTABLE),
        allocated_buffer: allocated.retain().into_raw(),
        byte_offset: offset,
        byte_length: length,
        host_allocator: host,
        device_allocator,
        flags: 0,
        ..*allocated
    }
}

pub fn create(
    allocated: &Buffer,
    offset: usize,
    length: usize,
    device_allocator: *mut Allocator,
    host: HostAllocator,
) -> Result<Ref<Buffer>> {
    check_range("the allocation", offset, length, allocated.allocation_size)?;
    let memory = host.allocate(size_of::<Buffer>())?.cast::<Buffer>();
    // SAFETY: new memory of the right size.
    unsafe {
        memory.write(header(allocated, offset, length, device_allocator, host));
        Ok(Ref::adopt(memory))
    }
}

pub fn deinitialize(buffer: &mut Buffer) {
    // SAFETY: `header` took this reference.
    drop(unsafe { Ref::from_raw(std::mem::take(&mut buffer.allocated_buffer)) });
}

impl Buffer {
    pub fn subspan(&self, offset: usize, length: usize) -> Result<Ref<Self>> {
        let (offset, length) = self.range(offset, length)?;
        let allocated = self.allocated();
        if length == self.byte_length {
            return Ok(self.retain());
        }
        create(allocated, offset, length, std::ptr::null_mut(), allocated.host_allocator)
    }
}

unsafe extern "C" fn destroy(buffer: *mut Buffer) {
    // SAFETY: the buffer has been handed over, and came from its host allocator.
    unsafe {
        deinitialize(&mut *buffer);
        object::free(buffer, (*buffer).host_allocator);
    }
}

unsafe extern "C" fn map_range(
    buffer: *mut Buffer,
    mode: MappingMode,
    access: MemoryAccess,
    offset: usize,
    length: usize,
    mapping: *mut Mapping,
) -> RawStatus {
    guard(|| call_slot!(arg!(arg!(buffer).allocated_buffer), map_range, mode, access, offset, length, mapping))
}

unsafe extern "C" fn unmap_range(
    buffer: *mut Buffer,
    offset: usize,
    length: usize,
    mapping: *mut Mapping,
) -> RawStatus {
    guard(|| match optional!(arg!(buffer).allocated_buffer) {
        Some(allocated) => call_slot!(allocated, unmap_range, offset, length, mapping),
        None => Ok(()),
    })
}

unsafe extern "C" fn invalidate_range(buffer: *mut Buffer, offset: usize, length: usize) -> RawStatus {
    guard(|| call_slot!(arg!(arg!(buffer).allocated_buffer), invalidate_range, offset, length))
}

unsafe extern "C" fn flush_range(buffer: *mut Buffer, offset: usize, length: usize) -> RawStatus {
    guard(|| call_slot!(arg!(arg!(buffer).allocated_buffer), flush_range, offset, length))
}
