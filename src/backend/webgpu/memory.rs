//! Blocks: one buffer each, Halyard's or the host's.

use super::device::SharedDevice;
use super::objects::Buffer;
use super::provider::{HostBuffer, Object, Resource};
use super::shadows::Shadow;
use crate::backend::{Block, BlockRequest, Mapping, MemoryClass, Region, Usage, handles};
use crate::base::{Context, Result};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use wgpu_types::{self as wgt, BufferUsages as Usages};

const USAGES: [(Usage, Usages, &str); 4] = [
    (Usage::Transfer, Usages::COPY_SRC, "the usage CopySrc"),
    (Usage::Transfer, Usages::COPY_DST, "the usage CopyDst"),
    (Usage::Uniform, Usages::UNIFORM, "the usage Uniform"),
    (Usage::Indirect, Usages::INDIRECT, "the usage Indirect"),
];

/// All that a kernel or a copy may use a buffer for.
pub const FOR_COMPUTE: Usages =
    Usages::STORAGE.union(Usages::UNIFORM).union(Usages::INDIRECT).union(Usages::COPY_SRC).union(Usages::COPY_DST);

pub fn buffer(region: &Region) -> &Arc<Buffer> {
    region.block().handle.webgpu()
}

pub fn create_block(shared: &Arc<SharedDevice>, BlockRequest { size, class, name, .. }: BlockRequest) -> Result<Block> {
    let for_drawing = if shared.properties.is_hosts { Usages::VERTEX | Usages::INDEX } else { Usages::empty() };
    let mut buffer = Buffer::new(shared, size, FOR_COMPUTE | for_drawing, name)?;
    buffer.shadow = (class != MemoryClass::Device).then(|| Shadow::new(size)).transpose()?;
    let start = buffer.shadow.as_ref().and_then(|shadow| NonNull::new(shadow.start()));
    let mapping = start.map(|start| Mapping { start, is_cached: true });
    Ok(Block::new(handles::Buffer::Webgpu(Arc::new(buffer)), size, class, mapping))
}

pub fn wrap(
    shared: &Arc<SharedDevice>,
    HostBuffer { raw, size, usage }: HostBuffer,
    offset: usize,
    length: usize,
) -> Result<Region> {
    ensure!(usage.contains(Usages::STORAGE), InvalidArgument, "the host's buffer was not made with the usage Storage");
    let fits = offset.checked_add(length).is_some_and(|end| end <= size);
    ensure!(fits, OutOfRange, "{length} bytes at {offset} go past the host's buffer of {size}");
    let is_whole = length > 0 && (offset | length).is_multiple_of(4);
    ensure!(is_whole, InvalidArgument, "{length} bytes at {offset} are not one or more whole words");
    check_binds(shared, &raw).context(|| "the host's buffer is of another device, or is not valid".into())?;
    let mut buffer = Buffer::of(shared, raw, size, usage);
    *buffer.is_shared.get_mut() = true;
    let lacks = USAGES.iter().filter(|row| !usage.contains(row.1)).map(|row| (row.0, row.2)).collect();
    let block = Block::new(handles::Buffer::Webgpu(Arc::new(buffer)), size, MemoryClass::Device, None);
    Ok(Region::new(Arc::new(Block { lacks, is_imported: true, ..block }), offset, length, ()))
}

/// WebGPU has no way to ask whose a buffer is, but to try it.
fn check_binds(shared: &SharedDevice, buffer: &Object) -> Result<()> {
    let ty = wgt::BufferBindingType::Storage { read_only: true };
    let ty = wgt::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let entry = wgt::BindGroupLayoutEntry { binding: 0, visibility: wgt::ShaderStages::COMPUTE, ty, count: None };
    let layout = shared.provider.create_layout(&[entry])?;
    shared.provider.create_group(&layout, &[(0, Resource::Buffer { buffer, offset: 0, length: 4 })]).map(drop)
}

pub fn share(region: &Region) -> Result<&Object> {
    let buffer = buffer(region);
    ensure!(
        buffer.shadow.is_none(),
        FailedPrecondition,
        "the buffer is in host memory; only device-local ones can be shared"
    );
    buffer.is_shared.store(true, Ordering::Relaxed);
    Ok(&buffer.raw)
}
