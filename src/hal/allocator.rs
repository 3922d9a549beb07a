//! Allocators of buffers, and the statistics that they keep.

use super::buffer::{Buffer, BufferRelease, BufferUsage, MemoryAccess, MemoryType};
use super::device::{AFFINITY_ANY, QueueAffinity};
use super::enums::*;
use crate::base::{DeviceSize, HostAllocator, HostSize, RawStatus, Ref, Result};
use std::ffi::c_void;

#[doc(alias = "iree_hal_buffer_compatibility_t")]
pub type Compatibility = u32;
#[doc(alias = "iree_hal_allocator_pool_t")]
pub type AllocatorPool = u32;
#[doc(alias = "iree_hal_external_buffer_type_t")]
pub type ExternalBufferType = u32;
#[doc(alias = "iree_hal_external_buffer_flags_t")]
pub type ExternalBufferFlags = u32;

/// What a buffer is wanted for. A field left zero takes its default.
#[doc(alias = "iree_hal_buffer_params_t")]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct BufferParams {
    pub usage: BufferUsage,
    pub access: MemoryAccess,
    pub r#type: MemoryType,
    pub queue_affinity: QueueAffinity,
    pub min_alignment: DeviceSize,
}

impl BufferParams {
    pub fn new(r#type: MemoryType, usage: BufferUsage) -> Self {
        Self { r#type, usage, ..Self::default() }.with_defaults()
    }

    pub fn with_defaults(self) -> Self {
        fn or<T: Default + PartialEq>(value: T, default: T) -> T {
            if value == T::default() { default } else { value }
        }
        Self {
            usage: or(self.usage, BUFFER_USAGE_DEFAULT),
            access: or(self.access, MEMORY_ACCESS_ALL),
            r#type: or(self.r#type, MEMORY_TYPE_OPTIMAL),
            queue_affinity: or(self.queue_affinity, AFFINITY_ANY),
            min_alignment: self.min_alignment,
        }
    }

    /// The queue operations that this usage asks for.
    pub fn queue_compatibility(self) -> Compatibility {
        let when = |usage, compatibility| if self.usage & usage != 0 { compatibility } else { 0 };
        when(BUFFER_USAGE_TRANSFER, BUFFER_COMPATIBILITY_QUEUE_TRANSFER)
            | when(BUFFER_USAGE_DISPATCH, BUFFER_COMPATIBILITY_QUEUE_DISPATCH)
    }
}

/// cbindgen:no-export
#[doc(alias = "iree_hal_external_buffer_t")]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ExternalBuffer {
    pub kind: ExternalBufferType,
    pub flags: ExternalBufferFlags,
    pub size: DeviceSize,
    pub pointer: *mut c_void,
}

#[doc(alias = "iree_hal_allocator_memory_heap_t")]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct MemoryHeap {
    pub r#type: MemoryType,
    pub allowed_usage: BufferUsage,
    pub max_allocation_size: DeviceSize,
    pub min_alignment: DeviceSize,
}

#[doc(alias = "iree_hal_allocator_statistics_t")]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Statistics {
    host_bytes_peak: DeviceSize,
    host_bytes_allocated: DeviceSize,
    host_bytes_freed: DeviceSize,
    device_bytes_peak: DeviceSize,
    device_bytes_allocated: DeviceSize,
    device_bytes_freed: DeviceSize,
}

impl Statistics {
    pub fn record(&mut self, memory_type: MemoryType, newly_allocated: usize, newly_freed: usize) {
        let (peak, allocated, freed) = if memory_type & MEMORY_TYPE_HOST_LOCAL == MEMORY_TYPE_HOST_LOCAL {
            (&mut self.host_bytes_peak, &mut self.host_bytes_allocated, &mut self.host_bytes_freed)
        } else {
            (&mut self.device_bytes_peak, &mut self.device_bytes_allocated, &mut self.device_bytes_freed)
        };
        *allocated += newly_allocated;
        *freed += newly_freed;
        *peak = (*allocated - *freed).max(*peak);
    }

    pub fn table(&self) -> String {
        let row = |name: &str, peak: usize, allocated: usize, freed: usize| {
            let live = allocated.wrapping_sub(freed);
            format!("{name:>12}: {peak:12}B peak / {allocated:12}B allocated / {freed:12}B freed / {live:12}B live\n")
        };
        row("HOST_LOCAL", self.host_bytes_peak, self.host_bytes_allocated, self.host_bytes_freed)
            + &row("DEVICE_LOCAL", self.device_bytes_peak, self.device_bytes_allocated, self.device_bytes_freed)
    }
}

#[doc(alias = "iree_hal_allocator_vtable_t")]
#[repr(C)]
pub struct AllocatorVtable {
    pub destroy: Option<unsafe extern "C" fn(allocator: *mut Allocator)>,
    pub host_allocator: Option<unsafe extern "C" fn(allocator: *const Allocator) -> HostAllocator>,
    pub trim: Option<unsafe extern "C" fn(allocator: *mut Allocator) -> RawStatus>,
    pub query_statistics: Option<unsafe extern "C" fn(allocator: *mut Allocator, out_statistics: *mut Statistics)>,
    pub query_memory_heaps: Option<
        unsafe extern "C" fn(
            allocator: *mut Allocator,
            capacity: HostSize,
            heaps: *mut MemoryHeap,
            out_count: *mut HostSize,
        ) -> RawStatus,
    >,
    pub query_buffer_compatibility: Option<
        unsafe extern "C" fn(
            allocator: *mut Allocator,
            params: *mut BufferParams,
            allocation_size: *mut DeviceSize,
        ) -> Compatibility,
    >,
    pub allocate_buffer: Option<
        unsafe extern "C" fn(
            allocator: *mut Allocator,
            params: *const BufferParams,
            allocation_size: DeviceSize,
            out_buffer: *mut *mut Buffer,
        ) -> RawStatus,
    >,
    pub deallocate_buffer: Option<unsafe extern "C" fn(allocator: *mut Allocator, buffer: *mut Buffer)>,
    pub import_buffer: Option<
        unsafe extern "C" fn(
            allocator: *mut Allocator,
            params: *const BufferParams,
            external_buffer: *mut ExternalBuffer,
            release_callback: BufferRelease,
            out_buffer: *mut *mut Buffer,
        ) -> RawStatus,
    >,
    pub export_buffer: Option<
        unsafe extern "C" fn(
            allocator: *mut Allocator,
            buffer: *mut Buffer,
            requested_type: ExternalBufferType,
            requested_flags: ExternalBufferFlags,
            out_external_buffer: *mut ExternalBuffer,
        ) -> RawStatus,
    >,
}

opaque! {
    #[doc(alias = "iree_hal_allocator_t")]
    struct Allocator(AllocatorVtable)
}

impl Allocator {
    pub fn host_allocator(&self) -> Result<HostAllocator> {
        Ok(slot!(self, host_allocator))
    }

    pub fn statistics(&self) -> Result<Statistics> {
        let mut statistics = Statistics::default();
        slot!(self, query_statistics, &mut statistics);
        Ok(statistics)
    }

    /// What such a buffer could do, and the parameters and size that it would really have.
    pub fn compatibility(&self, params: BufferParams, mut size: usize) -> Result<(Compatibility, BufferParams, usize)> {
        let mut params = params.with_defaults();
        let compatibility = slot!(self, query_buffer_compatibility, &mut params, &mut size);
        Ok((compatibility, params, size))
    }

    pub fn allocate(&self, params: BufferParams, size: usize) -> Result<Ref<Buffer>> {
        create_by_slot!(self, allocate_buffer, &params.with_defaults(), size)
    }
}

/// The `deallocate_buffer` of an allocator that keeps no buffers back.
pub unsafe extern "C" fn destroy_buffer(_: *mut Allocator, buffer: *mut Buffer) {
    if !buffer.is_null() {
        // SAFETY: deallocation hands the buffer over.
        unsafe { Buffer::destroy_now(buffer) }
    }
}

/// The `export_buffer` of an allocator whose buffers can only be exported as host memory.
pub fn export_mapped(buffer: &Buffer, kind: ExternalBufferType, flags: ExternalBufferFlags) -> Result<ExternalBuffer> {
    let access = buffer.allowed_access & (MEMORY_ACCESS_READ | MEMORY_ACCESS_WRITE);
    let contents = buffer.map(MAPPING_MODE_PERSISTENT, access, 0, super::WHOLE_BUFFER)?.contents;
    Ok(ExternalBuffer { kind, flags, size: contents.data_length, pointer: contents.data.cast() })
}
