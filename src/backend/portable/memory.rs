//! Blocks: one buffer each.

use super::device::SharedDevice;
use super::objects::Buffer;
use crate::backend::{Block, BlockRequest, Mapping, MemoryClass, Region, Workaround, handles};
use crate::base::Result;
use std::sync::Arc;
use wgpu_types::BufferUses;

pub fn buffer(region: &Region) -> &Arc<Buffer> {
    region.block().handle.portable()
}

/// The mapping of memory that the host reads. It can write that too: asking for both gives memory that is not cached, and
/// is a hundred times slower to read.
pub fn for_reading(shared: &SharedDevice) -> BufferUses {
    let is_uncached = shared.properties.workarounds.has(Workaround::UncachedHostMemory);
    if is_uncached { BufferUses::MAP_READ | BufferUses::MAP_WRITE } else { BufferUses::MAP_READ }
}

pub fn create_block(shared: &Arc<SharedDevice>, request: BlockRequest) -> Result<Block> {
    let mapping = match request.class {
        MemoryClass::Device if !shared.properties.unified_memory || shared.options.force.is_discrete() => {
            BufferUses::empty()
        }
        MemoryClass::Device | MemoryClass::Host => for_reading(shared),
        MemoryClass::Inline => BufferUses::MAP_WRITE,
    };
    block(shared, request, mapping)
}

pub fn block(shared: &Arc<SharedDevice>, request: BlockRequest, mapping: BufferUses) -> Result<Block> {
    let BlockRequest { size, class, name, .. } = request;
    let mut buffer = Buffer::new(shared, size, mapping, name)?;
    let mut mapped = None;
    if !mapping.is_empty() {
        // SAFETY: the buffer can be mapped, and all three APIs let it stay so while it is used.
        let mapping = unsafe { shared.device.map_buffer(&*buffer.raw, 0..size as u64) }?;
        buffer.is_mapped = true;
        ensure!(mapping.is_coherent, Unavailable, "the device has no coherent memory for the host");
        mapped = Some(Mapping { start: mapping.ptr, is_cached: class != MemoryClass::Inline });
    }
    Ok(Block::new(handles::Buffer::Portable(Arc::new(buffer)), size, class, mapped))
}
