//! Blocks: one buffer each.

use super::device::SharedDevice;
use super::objects::Buffer;
use crate::backend::{Block, BlockRequest, Mapping, MemoryClass, Region, handles};
use crate::base::Result;
use std::sync::Arc;
use wgpu_types::BufferUses;

pub fn buffer(region: &Region) -> &Arc<Buffer> {
    region.block().handle.portable()
}

pub fn create_block(shared: &Arc<SharedDevice>, request: BlockRequest) -> Result<Block> {
    let mapping = match request.class {
        MemoryClass::Device if !shared.properties.unified_memory || shared.options.force.is_discrete() => {
            BufferUses::empty()
        }
        // The host can write this too. Asking for both gives memory that is a hundred times slower to read.
        MemoryClass::Device | MemoryClass::Host => BufferUses::MAP_READ,
        MemoryClass::Inline => BufferUses::MAP_WRITE,
    };
    block(shared, request, mapping)
}

pub fn block(shared: &Arc<SharedDevice>, request: BlockRequest, mapping: BufferUses) -> Result<Block> {
    let BlockRequest { size, class, name, .. } = request;
    let buffer = Buffer::new(shared, size, mapping, name)?;
    let mut mapped = None;
    if !mapping.is_empty() {
        // SAFETY: the buffer can be mapped, and all three APIs let it stay so while it is used and freed.
        let mapping = unsafe { shared.device.map_buffer(&*buffer.raw, 0..size as u64) }?;
        ensure!(mapping.is_coherent, Unavailable, "the device has no coherent memory for the host");
        mapped = Some(Mapping { start: mapping.ptr, is_cached: class != MemoryClass::Inline });
    }
    Ok(Block::new(handles::Buffer::Portable(Arc::new(buffer)), size, class, mapped))
}
