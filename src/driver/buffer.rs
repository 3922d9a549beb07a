//! The device's buffers.

use crate::backend::Region;
use crate::base::guard::guard;
use crate::base::views::check_range;
use crate::base::{AnyObject, ByteSpan, Counted, Object, RawStatus, Ref, Result};
use crate::device::memory::Slice;
use crate::device::{Gpu, Intent, Queue, StagedMappings};
use crate::hal::allocator::Statistics;
use crate::hal::buffer::{self, BufferRelease, BufferVtable, MemoryAccess};
use crate::hal::enums::*;
use crate::hal::mapping::{Mapping, MappingMode};
use crate::hal::{Allocator, Buffer, BufferParams, WHOLE_BUFFER};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock};

/// What an allocator shares with its buffers.
pub struct Heap {
    pub queue: Arc<Queue>,
    pub statistics: Mutex<Statistics>,
}

pub struct HalBuffer {
    region: Region,
    /// None if the host uses the region's own mapping.
    staged: Option<StagedMappings>,
    /// The same bytes at the start of a `VkBuffer`, once the host has asked for that.
    alias: OnceCell<Region>,
    /// After `region`, so that imported memory is let go before its owner is told.
    owner: Owner,
}

struct Owner {
    heap: Arc<Heap>,
    /// The buffer's header points to it.
    _allocator: Ref<Allocator>,
    /// The memory type and size that the statistics count, if it was allocated.
    counted: Option<(u32, usize)>,
    /// Set once an imported buffer exists, so that a failed import leaves the memory with the host.
    release: OnceLock<(*mut Buffer, BufferRelease)>,
}

impl Drop for Owner {
    fn drop(&mut self) {
        if let Some(&(buffer, release)) = self.release.get() {
            release.call(buffer);
        }
        if let Some((memory_type, size)) = self.counted {
            self.heap.statistics.lock().record(memory_type, 0, size);
        }
    }
}

impl HalBuffer {
    /// With `release`, the region is the host's memory.
    pub(super) fn create(
        allocator: &Allocator,
        heap: &Arc<Heap>,
        params: BufferParams,
        region: Region,
        release: Option<BufferRelease>,
    ) -> Result<Ref<Buffer>> {
        let (host, size) = (allocator.host_allocator()?, region.length);
        let counted = release.is_none().then_some((params.r#type, size));
        if counted.is_some() {
            heap.statistics.lock().record(params.r#type, size, 0);
        }
        let owner = Owner { heap: heap.clone(), _allocator: allocator.retain(), counted, release: OnceLock::new() };
        let staged = (params.r#type & MEMORY_TYPE_HOST_COHERENT == 0).then(StagedMappings::default);
        let body = Self { region, staged, alias: OnceCell::new(), owner };
        let buffer = Object::create(host, |this| Buffer::whole(this, &VTABLE, host, allocator, params, size), body)?;
        if let Some(release) = release {
            this!(buffer.as_ptr(), Self).body.owner.release.get_or_init(|| (buffer.as_ptr(), release));
        }
        Ok(buffer)
    }

    fn synchronize(&self, offset: usize, length: usize, is_upload: bool) -> Result<()> {
        let Some(staged) = &self.staged else { return Ok(()) };
        staged.synchronize(&self.owner.heap.queue, Slice::own(&self.region).part(offset, length)?, is_upload)
    }
}

fn body_on<'a>(gpu: &Gpu, buffer: &'a Buffer) -> Option<&'a HalBuffer> {
    // SAFETY: the vtable is this type's.
    unsafe { buffer.allocated().body::<HalBuffer>(&VTABLE) }
        .ok()?
        .filter(|body| body.owner.heap.queue.gpu.handle == gpu.handle)
}

fn body_of(buffer: &Buffer) -> Result<&HalBuffer> {
    // SAFETY: the vtable is this type's.
    unsafe { buffer.allocated().body(&VTABLE) }?
        .ok_or_else(|| error!(InvalidArgument, "the buffer is not in a device's memory, or belongs to another driver"))
}

/// The device that a buffer is on, and its bytes there.
pub fn locate(buffer: &Buffer) -> Result<(&Gpu, Region)> {
    let gpu = &body_of(buffer)?.owner.heap.queue.gpu;
    Ok((gpu, slice(gpu, buffer, 0, WHOLE_BUFFER)?.region()))
}

/// A buffer that is no subspan, at the start of a `VkBuffer` that lasts as long as it does.
pub fn alias(buffer: &Buffer) -> Result<&Region> {
    ensure!(
        std::ptr::eq(buffer, buffer.allocated()),
        InvalidArgument,
        "the buffer is a subspan; halyard_vulkan_buffer_handle gives a VkBuffer with an offset"
    );
    let body = body_of(buffer)?;
    body.alias.get_or_try_init(|| body.owner.heap.queue.gpu.vulkan()?.alias(&body.region))
}

/// Whether it is one of `gpu`'s buffers, or a subspan of one.
pub fn is_on(gpu: &Gpu, buffer: &Buffer) -> bool {
    body_on(gpu, buffer).is_some()
}

/// A range of such a buffer.
pub fn slice<'a>(gpu: &Gpu, buffer: &'a Buffer, offset: usize, length: usize) -> Result<Slice<'a>> {
    let body = body_on(gpu, buffer);
    let whole =
        &body.ok_or_else(|| error!(InvalidArgument, "the buffer was not made by this device's allocator"))?.region;
    let (offset, length) = buffer.range(offset, length)?;
    check_range("the allocation", offset, length, whole.length)?;
    let is_writable = buffer.allowed_access & MEMORY_ACCESS_WRITE != 0;
    Ok(Slice { whole, offset, length, is_writable, owner: Some(AnyObject::new(buffer)) })
}

static VTABLE: BufferVtable = BufferVtable {
    recycle: Some(buffer::recycle),
    destroy: Some(Object::<Buffer, HalBuffer>::destroy),
    map_range: Some(map_range),
    unmap_range: Some(unmap_range),
    invalidate_range: Some(invalidate_range),
    flush_range: Some(flush_range),
};

unsafe extern "C" fn map_range(
    buffer: *mut Buffer,
    mode: MappingMode,
    access: MemoryAccess,
    offset: usize,
    length: usize,
    mapping: *mut Mapping,
) -> RawStatus {
    guard(|| {
        let (this, mapping) = (&this!(buffer, HalBuffer).body, arg_mut!(mapping));
        let range = Slice::own(&this.region).part(offset, length)?;
        let data = match &this.staged {
            None => range.region().mapped()?,
            Some(staged) => {
                ensure!(
                    mode & MAPPING_MODE_PERSISTENT == 0,
                    PermissionDenied,
                    "the buffer was not allocated with MAPPING_PERSISTENT usage"
                );
                let allows = |wanted| access & (wanted | MEMORY_ACCESS_ANY) != 0;
                let (reads, writes) = (allows(MEMORY_ACCESS_READ), allows(MEMORY_ACCESS_WRITE));
                let intent = Intent { reads, writes, discards: access & MEMORY_ACCESS_DISCARD != 0 };
                staged.open(&this.owner.heap.queue, range, intent)?
            }
        };
        mapping.contents = ByteSpan { data, data_length: length };
        Ok(())
    })
}

unsafe extern "C" fn unmap_range(
    buffer: *mut Buffer,
    offset: usize,
    length: usize,
    mapping: *mut Mapping,
) -> RawStatus {
    guard(|| {
        let (this, mapping) = (&this!(buffer, HalBuffer).body, arg!(mapping));
        let Some(staged) = &this.staged else { return Ok(()) };
        staged.close(&this.owner.heap.queue, Slice::own(&this.region).part(offset, length)?, mapping.contents.data)
    })
}

unsafe extern "C" fn invalidate_range(buffer: *mut Buffer, offset: usize, length: usize) -> RawStatus {
    guard(|| this!(buffer, HalBuffer).body.synchronize(offset, length, false))
}

unsafe extern "C" fn flush_range(buffer: *mut Buffer, offset: usize, length: usize) -> RawStatus {
    guard(|| this!(buffer, HalBuffer).body.synchronize(offset, length, true))
}
