//! The allocator of plain host memory, which needs no device.

use super::Buffer;
use super::allocator::*;
use super::buffer::{self, BufferRelease, BufferVtable, MemoryAccess};
use super::enums::*;
use super::mapping::{Mapping, MappingMode};
use crate::base::guard::{deliver_list, guard, guard_new, quietly};
use crate::base::{ByteSpan, Counted, HostAllocator, Object, RawStatus, Ref, Result};
use parking_lot::Mutex;
use std::cell::Cell;

const ALIGNMENT: usize = 64;

struct Heap {
    data_allocator: HostAllocator,
    statistics: Mutex<Statistics>,
}

struct HeapBuffer {
    data: ByteSpan,
    /// IREE's buffers dangle when their allocator goes first; these keep it.
    allocator: Ref<Allocator>,
    /// Set once the buffer exists, so that a failed wrap leaves the memory with its owner.
    owner: Cell<Option<(*mut Buffer, BufferRelease)>>,
    /// The memory type that the statistics count it under, if the heap allocated it.
    allocated_as: Option<u32>,
}

impl Drop for HeapBuffer {
    fn drop(&mut self) {
        if let Some((buffer, release)) = self.owner.get() {
            release.call(buffer);
        }
        // SAFETY: the vtable is the heap's.
        if let (Some(memory_type), Ok(Some(heap))) = (self.allocated_as, unsafe { self.allocator.body::<Heap>(&HEAP) })
        {
            heap.statistics.lock().record(memory_type, 0, self.data.data_length);
            // SAFETY: `allocate_buffer` took the data from this allocator.
            unsafe { heap.data_allocator.free_aligned(self.data.data.cast()) };
        }
    }
}

pub fn create(data_allocator: HostAllocator, host_allocator: HostAllocator) -> Result<Ref<Allocator>> {
    let heap = Heap { data_allocator, statistics: Mutex::default() };
    Object::create_on_host(host_allocator, |_| Allocator::header(&HEAP), heap)
}

fn create_buffer(
    allocator: &Allocator,
    params: BufferParams,
    allocation_size: usize,
    body: HeapBuffer,
) -> Result<Ref<Buffer>> {
    let (host, length) = (allocator.host_allocator()?, body.data.data_length);
    Object::create_on_host(
        host,
        |this| Buffer { allocation_size, ..Buffer::whole(this, &BUFFER, host, allocator, params, length) },
        body,
    )
}

pub fn wrap(
    allocator: &Allocator,
    params: BufferParams,
    allocation_size: usize,
    data: ByteSpan,
    release: BufferRelease,
) -> Result<Ref<Buffer>> {
    data.bytes()?;
    ensure!(
        params.access & MEMORY_ACCESS_UNALIGNED != 0 || data.data.addr().is_multiple_of(ALIGNMENT),
        OutOfRange,
        "the memory at {:p} is not aligned to {ALIGNMENT} bytes; allow that with IREE_HAL_MEMORY_ACCESS_UNALIGNED",
        data.data
    );
    let body = HeapBuffer { data, allocator: allocator.retain(), owner: None.into(), allocated_as: None };
    let buffer = create_buffer(allocator, params, allocation_size, body)?;
    this!(buffer.as_ptr(), HeapBuffer).body.owner.set(Some((buffer.as_ptr(), release)));
    Ok(buffer)
}

fn granted(params: BufferParams) -> BufferParams {
    let usage = BUFFER_USAGE_MAPPING | BUFFER_USAGE_MAPPING_PERSISTENT | BUFFER_USAGE_TRANSFER;
    BufferParams {
        r#type: (params.r#type | MEMORY_TYPE_HOST_VISIBLE) & !MEMORY_TYPE_OPTIMAL,
        usage: params.usage | usage,
        ..params
    }
}

static HEAP: AllocatorVtable = AllocatorVtable {
    destroy: Some(Object::<Allocator, Heap>::destroy),
    host_allocator: Some(host_allocator),
    trim: Some(trim),
    query_statistics: Some(query_statistics),
    query_memory_heaps: Some(query_memory_heaps),
    query_buffer_compatibility: Some(query_buffer_compatibility),
    allocate_buffer: Some(allocate_buffer),
    deallocate_buffer: Some(destroy_buffer),
    import_buffer: Some(import_buffer),
    export_buffer: Some(export_buffer),
};

unsafe extern "C" fn host_allocator(allocator: *const Allocator) -> HostAllocator {
    quietly(|| Ok(this!(allocator, Heap).allocator))
}

unsafe extern "C" fn trim(_: *mut Allocator) -> RawStatus {
    RawStatus::default()
}

unsafe extern "C" fn query_statistics(allocator: *mut Allocator, out: *mut Statistics) {
    quietly(|| out!(out).set(*this!(allocator, Heap).body.statistics.lock()))
}

unsafe extern "C" fn query_memory_heaps(
    _: *mut Allocator,
    capacity: usize,
    heaps: *mut MemoryHeap,
    out_count: *mut usize,
) -> RawStatus {
    let heap = MemoryHeap {
        r#type: MEMORY_TYPE_DEVICE_LOCAL | MEMORY_TYPE_HOST_VISIBLE | MEMORY_TYPE_HOST_COHERENT,
        allowed_usage: buffer::EVERY_USAGE,
        max_allocation_size: usize::MAX,
        min_alignment: ALIGNMENT,
    };
    guard(|| deliver_list(&[heap], capacity, heaps, out_count))
}

unsafe extern "C" fn query_buffer_compatibility(
    _: *mut Allocator,
    params: *mut BufferParams,
    _: *mut usize,
) -> Compatibility {
    quietly(|| {
        let params = arg_mut!(params);
        let queues = if params.r#type & MEMORY_TYPE_DEVICE_VISIBLE != 0 { params.queue_compatibility() } else { 0 };
        *params = granted(*params);
        Ok(BUFFER_COMPATIBILITY_ALLOCATABLE
            | BUFFER_COMPATIBILITY_IMPORTABLE
            | BUFFER_COMPATIBILITY_EXPORTABLE
            | queues)
    })
}

unsafe extern "C" fn allocate_buffer(
    allocator: *mut Allocator,
    params: *const BufferParams,
    size: usize,
    out: *mut *mut Buffer,
) -> RawStatus {
    guard_new(out, || {
        let (this, params) = (this!(allocator, Heap), granted(*arg!(params)));
        let alignment = params.min_alignment.max(ALIGNMENT);
        // SAFETY: there is no earlier allocation.
        let data =
            unsafe { this.body.data_allocator.reallocate_aligned(std::ptr::null_mut(), size.max(1), alignment, 0) }?;
        this.body.statistics.lock().record(params.r#type, size, 0);
        let data = ByteSpan { data: data.cast(), data_length: size };
        let body =
            HeapBuffer { data, allocator: this.header.retain(), owner: None.into(), allocated_as: Some(params.r#type) };
        create_buffer(&this.header, params, size, body)
    })
}

fn check_is_memory(kind: ExternalBufferType) -> Result<()> {
    let is_memory = matches!(kind, EXTERNAL_BUFFER_TYPE_HOST_ALLOCATION | EXTERNAL_BUFFER_TYPE_DEVICE_ALLOCATION);
    ensure!(is_memory, Unavailable, "the heap allocator deals in pointers, not in external buffer type {kind}");
    Ok(())
}

unsafe extern "C" fn import_buffer(
    allocator: *mut Allocator,
    params: *const BufferParams,
    external: *mut ExternalBuffer,
    release: BufferRelease,
    out: *mut *mut Buffer,
) -> RawStatus {
    guard_new(out, || {
        let ExternalBuffer { kind, size, pointer, .. } = *arg!(external);
        check_is_memory(kind)?;
        wrap(
            arg!(allocator),
            granted(*arg!(params)),
            size,
            ByteSpan { data: pointer.cast(), data_length: size },
            release,
        )
    })
}

unsafe extern "C" fn export_buffer(
    _: *mut Allocator,
    buffer: *mut Buffer,
    kind: ExternalBufferType,
    flags: ExternalBufferFlags,
    out: *mut ExternalBuffer,
) -> RawStatus {
    guard(|| {
        check_is_memory(kind)?;
        out!(out).set(export_mapped(handle!(buffer), kind, flags)?)
    })
}

static BUFFER: BufferVtable = BufferVtable {
    recycle: Some(buffer::recycle),
    destroy: Some(Object::<Buffer, HeapBuffer>::destroy),
    map_range: Some(map_range),
    unmap_range: Some(unmap_range),
    invalidate_range: Some(order_accesses),
    flush_range: Some(order_accesses),
};

unsafe extern "C" fn map_range(
    buffer: *mut Buffer,
    _: MappingMode,
    _: MemoryAccess,
    offset: usize,
    length: usize,
    mapping: *mut Mapping,
) -> RawStatus {
    guard(|| {
        let data = this!(buffer, HeapBuffer).body.data;
        crate::base::views::check_range("the buffer", offset, length, data.data_length)?;
        arg_mut!(mapping).contents = data.part(offset, length);
        Ok(())
    })
}

unsafe extern "C" fn unmap_range(_: *mut Buffer, _: usize, _: usize, _: *mut Mapping) -> RawStatus {
    RawStatus::default()
}

unsafe extern "C" fn order_accesses(_: *mut Buffer, _: usize, _: usize) -> RawStatus {
    std::sync::atomic::fence(std::sync::atomic::Ordering::AcqRel);
    RawStatus::default()
}
