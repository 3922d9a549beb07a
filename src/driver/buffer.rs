//! The device's buffers. Those that the host cannot reach are mapped through a staging copy.

use super::allocator::DeviceAllocator;
use super::backend::MemoryClass;
use super::memory::Region;
use super::{Gpu, Queue, Recorder};
use crate::base::guard::guard;
use crate::base::views::check_range;
use crate::base::{ByteSpan, Counted, Object, RawStatus, Ref, Result};
use crate::hal::buffer::{self, BufferRelease, BufferVtable, MemoryAccess};
use crate::hal::enums::*;
use crate::hal::mapping::{Mapping, MappingMode};
use crate::hal::{Allocator, Buffer, BufferParams};
use parking_lot::Mutex;
use std::sync::{Arc, OnceLock};

pub struct DeviceBuffer {
    region: Region,
    /// Whether the host uses the region's own mapping.
    direct: bool,
    /// Open mappings of a buffer that is not direct.
    staged: Mutex<Vec<Staged>>,
    /// After `region`, so that imported memory is let go before its owner is told.
    owner: Owner,
}

#[derive(Clone)]
struct Staged {
    offset: usize,
    memory: Region,
    access: MemoryAccess,
}

impl Staged {
    fn allows(&self, access: MemoryAccess) -> bool {
        self.access & (access | MEMORY_ACCESS_ANY) != 0
    }
}

struct Owner {
    allocator: Ref<Allocator>,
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
            DeviceAllocator::of(&self.allocator).statistics.lock().record(memory_type, 0, size);
        }
    }
}

impl DeviceBuffer {
    /// `allocator` is a [`DeviceAllocator`]. With `release`, the region is the host's memory.
    pub(super) fn create(
        allocator: &Allocator,
        params: BufferParams,
        region: Region,
        release: Option<BufferRelease>,
    ) -> Result<Ref<Buffer>> {
        let (host, size) = (allocator.host_allocator()?, region.length);
        let counted = release.is_none().then_some((params.r#type, size));
        if counted.is_some() {
            DeviceAllocator::of(allocator).statistics.lock().record(params.r#type, size, 0);
        }
        let owner = Owner { allocator: allocator.retain(), counted, release: OnceLock::new() };
        let body =
            Self { region, direct: params.r#type & MEMORY_TYPE_HOST_COHERENT != 0, staged: Mutex::default(), owner };
        let buffer = Object::create(host, |this| Buffer::whole(this, &VTABLE, host, allocator, params, size), body)?;
        if let Some(release) = release {
            this!(buffer.as_ptr(), Self).body.owner.release.get_or_init(|| (buffer.as_ptr(), release));
        }
        Ok(buffer)
    }

    fn queue(&self) -> &Arc<Queue> {
        &DeviceAllocator::of(&self.owner.allocator).queue
    }

    /// Moves a range between the buffer and its open mappings: up for `WRITE`, down for `READ`. The
    /// vtable does not say which mapping is meant, so each that covers the range is, the latest last.
    fn synchronize(&self, offset: usize, length: usize, direction: MemoryAccess) -> Result<()> {
        let covers = |staged: &&Staged| {
            staged.offset <= offset && offset.saturating_add(length) <= staged.offset + staged.memory.length
        };
        let open: Vec<_> = self.staged.lock().iter().filter(covers).cloned().collect();
        open.iter().filter(|staged| staged.allows(direction)).try_for_each(|staged| {
            let (device, host) = (self.region.part(offset, length), staged.memory.part(offset - staged.offset, length));
            if direction == MEMORY_ACCESS_WRITE {
                copy_now(self.queue(), &host, &device)
            } else {
                copy_now(self.queue(), &device, &host)
            }
        })
    }
}

/// The memory behind a range of one of `gpu`'s buffers, or of a subspan of one.
pub fn region(gpu: &Gpu, buffer: &Buffer, offset: usize, length: usize) -> Result<Region> {
    locate(gpu, buffer, offset, length).map(|(whole, offset, length)| whole.part(offset, length))
}

/// As [`region`], giving the allocation's memory and the range within it.
pub fn locate<'a>(gpu: &Gpu, buffer: &'a Buffer, offset: usize, length: usize) -> Result<(&'a Region, usize, usize)> {
    // SAFETY: the vtable is this type's.
    let ours = unsafe { buffer.allocated().body::<DeviceBuffer>(&VTABLE) }
        .filter(|ours| ours.queue().gpu.handle == gpu.handle);
    let ours = ours.ok_or_else(|| error!(InvalidArgument, "the buffer was not made by this device's allocator"))?;
    let (offset, length) = buffer.range(offset, length)?;
    check_range("the allocation", offset, length, ours.region.length)?;
    Ok((&ours.region, offset, length))
}

/// Copies on the device, and blocks until that is done.
pub(super) fn copy_now(queue: &Arc<Queue>, source: &Region, target: &Region) -> Result<()> {
    let mut recorder = Recorder::new(queue.gpu.clone(), false);
    recorder.copy(source, target)?;
    queue.run(recorder.finish())
}

static VTABLE: BufferVtable = BufferVtable {
    recycle: Some(buffer::recycle),
    destroy: Some(Object::<Buffer, DeviceBuffer>::destroy),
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
        let (this, mapping) = (&this!(buffer, DeviceBuffer).body, arg_mut!(mapping));
        check_range("the buffer", offset, length, this.region.length)?;
        let mut region = this.region.part(offset, length);
        if !this.direct {
            ensure!(
                mode & MAPPING_MODE_PERSISTENT == 0,
                PermissionDenied,
                "the buffer was not allocated with MAPPING_PERSISTENT usage"
            );
            let staging = this.queue().gpu.allocate(MemoryClass::Host, length)?;
            if access & MEMORY_ACCESS_DISCARD == 0 {
                copy_now(this.queue(), &region, &staging)?;
            }
            this.staged.lock().push(Staged { offset, memory: staging.clone(), access });
            region = staging;
        }
        mapping.contents = ByteSpan { data: region.mapped(), data_length: length };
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
        let (this, mapping) = (&this!(buffer, DeviceBuffer).body, arg!(mapping));
        let closed = this.staged.lock().extract_if(.., |staged| staged.memory.mapped() == mapping.contents.data).next();
        match closed.filter(|staged| staged.allows(MEMORY_ACCESS_WRITE)) {
            Some(staged) => copy_now(this.queue(), &staged.memory, &this.region.part(offset, length)),
            None => Ok(()),
        }
    })
}

unsafe extern "C" fn invalidate_range(buffer: *mut Buffer, offset: usize, length: usize) -> RawStatus {
    guard(|| this!(buffer, DeviceBuffer).body.synchronize(offset, length, MEMORY_ACCESS_READ))
}

unsafe extern "C" fn flush_range(buffer: *mut Buffer, offset: usize, length: usize) -> RawStatus {
    guard(|| this!(buffer, DeviceBuffer).body.synchronize(offset, length, MEMORY_ACCESS_WRITE))
}
