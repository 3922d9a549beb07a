//! The device's allocator: which memory IREE's flags ask for.

use super::buffer::{self, HalBuffer, Heap};
use crate::backend::{ALIGNMENT, BlockRequest, MemoryClass, Region};
use crate::base::guard::{deliver_list, guard, guard_new, quietly};
use crate::base::{Counted, HostAllocator, Object, RawStatus, Ref, Result};
use crate::device::Queue;
use crate::hal::Buffer;
use crate::hal::allocator::*;
use crate::hal::buffer::{BufferRelease, EVERY_USAGE};
use crate::hal::enums::*;
use ash::vk::{self, Handle};
use parking_lot::Mutex;
use std::sync::Arc;

pub struct HalAllocator(Arc<Heap>);

const MAPPED: u32 = MEMORY_TYPE_HOST_VISIBLE | MEMORY_TYPE_HOST_COHERENT | MEMORY_TYPE_HOST_CACHED;

impl HalAllocator {
    pub fn create(queue: Arc<Queue>, host: HostAllocator) -> Result<Ref<Allocator>> {
        Allocator::create(&VTABLE, host, Self(Arc::new(Heap { queue, statistics: Mutex::default() })))
    }

    fn is_unified(&self) -> bool {
        self.0.queue.gpu.properties().unified_memory
    }

    /// The host reads a discrete GPU's own memory a hundred times slower than it copies from it. So
    /// such a buffer is mapped through staging, unless it must be coherent, and then it is the host's.
    fn place(&self, params: BufferParams) -> (MemoryClass, BufferParams) {
        let has = |flags: u32| params.r#type & flags == flags;
        let wants_host = has(MEMORY_TYPE_HOST_LOCAL) && !has(MEMORY_TYPE_DEVICE_LOCAL);
        let optional = params.usage & BUFFER_USAGE_MAPPING_OPTIONAL != 0;
        let needs_coherence =
            has(MEMORY_TYPE_HOST_COHERENT) || (params.usage & BUFFER_USAGE_MAPPING_PERSISTENT != 0 && !optional);
        let (class, added) = if self.is_unified() {
            (MemoryClass::Device, MAPPED | if wants_host { 0 } else { MEMORY_TYPE_DEVICE_LOCAL })
        } else if wants_host || needs_coherence {
            (MemoryClass::Host, MAPPED)
        } else {
            (MemoryClass::Device, MEMORY_TYPE_DEVICE_LOCAL)
        };
        let r#type = params.r#type & !MEMORY_TYPE_OPTIMAL | MEMORY_TYPE_DEVICE_VISIBLE | added;
        let usage = if added & MAPPED == MAPPED {
            params.usage | BUFFER_USAGE_MAPPING | BUFFER_USAGE_MAPPING_PERSISTENT
        } else {
            params.usage & !BUFFER_USAGE_MAPPING_PERSISTENT
        };
        // Host transfers to any buffer should work, as they do where all memory is mapped.
        (class, BufferParams { r#type, usage: usage | BUFFER_USAGE_TRANSFER, ..params })
    }

    /// Importing gives host memory, which is not what a discrete GPU's weights should be in.
    fn can_import(&self, params: BufferParams) -> bool {
        let wants_device = params.r#type & MEMORY_TYPE_DEVICE_LOCAL == MEMORY_TYPE_DEVICE_LOCAL;
        self.0.queue.gpu.properties().import_alignment.is_some() && (self.is_unified() || !wants_device)
    }

    fn import_host_memory(&self, params: BufferParams, external: ExternalBuffer) -> Result<Region> {
        let (gpu, memory) = (&self.0.queue.gpu, external.pointer.cast::<u8>());
        ensure!(self.can_import(params), Unavailable, "this device cannot use host memory for such a buffer");
        let length = slice!(memory, external.size).len();
        // SAFETY: the host keeps the memory until the buffer's release callback, which comes after its regions are gone.
        unsafe { gpu.import(memory, length) }
    }

    fn import_device_memory(&self, ExternalBuffer { kind, size, pointer, .. }: ExternalBuffer) -> Result<Region> {
        let (vulkan, handle) = (self.0.queue.gpu.vulkan().ok(), pointer.addr() as u64);
        // SAFETY: the host vouches for its handle, and keeps its memory until the buffer's release callback.
        unsafe {
            match (kind, vulkan) {
                (EXTERNAL_BUFFER_TYPE_DEVICE_ALLOCATION, Some(vulkan)) => {
                    vulkan.wrap_memory(vk::DeviceMemory::from_raw(handle), size)
                }
                (EXTERNAL_BUFFER_TYPE_OPAQUE_FD, Some(vulkan)) => vulkan.import_memory(handle as i32, size),
                _ => fail!(
                    Unavailable,
                    "only host memory and, on the vulkan back end, a VkDeviceMemory or a file descriptor can be imported, not external buffer type {kind}"
                ),
            }
        }
    }

    fn shares_files(&self) -> bool {
        self.0.queue.gpu.vulkan().is_ok_and(|vulkan| vulkan.shares_files())
    }
}

/// One with a name, or for export, has its memory to itself.
pub(super) fn allocate(
    allocator: &Allocator,
    params: BufferParams,
    size: usize,
    name: Option<&str>,
) -> Result<Ref<Buffer>> {
    let this = &this!(allocator.as_ptr(), HalAllocator).body;
    let ((class, params), gpu) = (this.place(params), &this.0.queue.gpu);
    let (wanted, limit) = (params.min_alignment, ALIGNMENT);
    ensure!(wanted <= limit, InvalidArgument, "an alignment of {wanted} bytes is over the limit of {limit}");
    let is_exportable = params.usage & BUFFER_USAGE_SHARING_EXPORT != 0 && this.shares_files();
    let region = match name {
        None if !is_exportable => gpu.allocate(class, size),
        _ => gpu.allocate_alone(BlockRequest { name, is_exportable, ..BlockRequest::new(size, class) }),
    };
    HalBuffer::create(allocator, &this.0, params, region?, None)
}

/// A buffer over the host's device memory, which Halyard cannot map.
pub(super) fn wrap(
    allocator: &Allocator,
    params: BufferParams,
    region: Region,
    release: BufferRelease,
) -> Result<Ref<Buffer>> {
    let r#type = MEMORY_TYPE_DEVICE_LOCAL | params.r#type & MEMORY_TYPE_HOST_VISIBLE;
    let usage = params.usage & !BUFFER_USAGE_MAPPING_PERSISTENT | BUFFER_USAGE_TRANSFER;
    let heap = &this!(allocator.as_ptr(), HalAllocator).body.0;
    HalBuffer::create(allocator, heap, BufferParams { r#type, usage, ..params }, region, Some(release))
}

static VTABLE: AllocatorVtable = AllocatorVtable {
    destroy: Some(Object::<Allocator, HalAllocator>::destroy),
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
    quietly(|| Ok(this!(allocator, HalAllocator).allocator))
}

unsafe extern "C" fn trim(allocator: *mut Allocator) -> RawStatus {
    guard(|| {
        this!(allocator, HalAllocator).body.0.queue.trim();
        Ok(())
    })
}

unsafe extern "C" fn query_statistics(allocator: *mut Allocator, out: *mut Statistics) {
    quietly(|| out!(out).set(*this!(allocator, HalAllocator).body.0.statistics.lock()))
}

unsafe extern "C" fn query_memory_heaps(
    allocator: *mut Allocator,
    capacity: usize,
    heaps: *mut MemoryHeap,
    out_count: *mut usize,
) -> RawStatus {
    guard(|| {
        let this = &this!(allocator, HalAllocator).body;
        let heap = |r#type, usage| {
            let (_, params) = this.place(BufferParams::new(r#type, usage));
            let max_allocation_size = this.0.queue.gpu.properties().max_allocation_size;
            MemoryHeap {
                r#type: params.r#type,
                allowed_usage: params.usage,
                max_allocation_size,
                min_alignment: ALIGNMENT,
            }
        };
        deliver_list(
            &[heap(MEMORY_TYPE_DEVICE_LOCAL, EVERY_USAGE), heap(MEMORY_TYPE_HOST_LOCAL, EVERY_USAGE)],
            capacity,
            heaps,
            out_count,
        )
    })
}

unsafe extern "C" fn query_buffer_compatibility(
    allocator: *mut Allocator,
    params: *mut BufferParams,
    size: *mut usize,
) -> Compatibility {
    quietly(|| {
        let (this, params) = (&this!(allocator, HalAllocator).body, arg_mut!(params));
        if *arg!(size) > this.0.queue.gpu.properties().max_allocation_size || params.min_alignment > ALIGNMENT {
            return Ok(BUFFER_COMPATIBILITY_NONE);
        }
        let asked = std::mem::replace(params, this.place(*params).1);
        let when = |condition, compatibility| if condition { compatibility } else { 0 };
        let is_for_export = params.usage & BUFFER_USAGE_SHARING_EXPORT != 0 && this.shares_files();
        let both_ways = MEMORY_TYPE_DEVICE_LOCAL | MEMORY_TYPE_HOST_VISIBLE;
        Ok(BUFFER_COMPATIBILITY_ALLOCATABLE
            | params.queue_compatibility()
            | when(this.can_import(asked), BUFFER_COMPATIBILITY_IMPORTABLE)
            | when(params.r#type & MAPPED == MAPPED || is_for_export, BUFFER_COMPATIBILITY_EXPORTABLE)
            | when(asked.r#type & both_ways == both_ways && !this.is_unified(), BUFFER_COMPATIBILITY_LOW_PERFORMANCE))
    })
}

unsafe extern "C" fn allocate_buffer(
    allocator: *mut Allocator,
    params: *const BufferParams,
    size: usize,
    out: *mut *mut Buffer,
) -> RawStatus {
    guard_new(out, || allocate(arg!(allocator), *arg!(params), size, None))
}

unsafe extern "C" fn import_buffer(
    allocator: *mut Allocator,
    params: *const BufferParams,
    external: *mut ExternalBuffer,
    release: BufferRelease,
    out: *mut *mut Buffer,
) -> RawStatus {
    guard_new(out, || {
        let (this, params) = (this!(allocator, HalAllocator), *arg!(params));
        let external = *arg!(external);
        if external.kind != EXTERNAL_BUFFER_TYPE_HOST_ALLOCATION {
            return wrap(&this.header, params, this.body.import_device_memory(external)?, release);
        }
        let region = this.body.import_host_memory(params, external)?;
        let (_, params) = this.body.place(BufferParams { r#type: params.r#type | MAPPED, ..params });
        HalBuffer::create(&this.header, &this.body.0, params, region, Some(release))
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
        let buffer = handle!(buffer);
        if kind == EXTERNAL_BUFFER_TYPE_OPAQUE_FD {
            let (gpu, region) = buffer::locate(buffer)?;
            let (file, size) = gpu.vulkan()?.export_memory(&region)?;
            return out!(out).set(ExternalBuffer {
                kind,
                flags,
                size,
                pointer: std::ptr::without_provenance_mut(file as usize),
            });
        }
        ensure!(
            kind == EXTERNAL_BUFFER_TYPE_HOST_ALLOCATION,
            Unavailable,
            "buffers are only exported as host memory or as a file descriptor, not as external buffer type {kind}"
        );
        ensure!(
            buffer.memory_type & MAPPED == MAPPED,
            Unavailable,
            "the buffer is not in memory that the host can reach"
        );
        out!(out).set(export_mapped(buffer, kind, flags)?)
    })
}
