//! Scoped mapping through a staging buffer, for hosts that implement buffers the CPU cannot reach.

use super::buffer::MemoryAccess;
use super::enums::*;
use super::mapping::{Mapping, MappingMode};
use super::{Buffer, Device, transfer};
use crate::base::{Ref, Result, Timeout};

pub fn map(
    device: &Device,
    buffer: &Buffer,
    mode: MappingMode,
    access: MemoryAccess,
    offset: usize,
    length: usize,
    mapping: &mut Mapping,
) -> Result<()> {
    ensure!(mode != MAPPING_MODE_PERSISTENT, InvalidArgument, "an emulated mapping cannot be persistent");
    let staging = transfer::staging(device, length)?;
    if access & MEMORY_ACCESS_DISCARD == 0 {
        copy(device, buffer.allocated(), offset, &staging, 0, length)?;
    }
    let inner = staging.map(MAPPING_MODE_SCOPED, MEMORY_ACCESS_READ | MEMORY_ACCESS_WRITE, 0, length)?;
    mapping.contents = inner.contents;
    mapping.r#impl.private = Box::into_raw(Box::new((staging, inner))).cast();
    Ok(())
}

pub fn unmap(device: &Device, buffer: &Buffer, offset: usize, length: usize, mapping: &mut Mapping) -> Result<()> {
    let state = std::mem::take(&mut mapping.r#impl.private);
    ensure!(!state.is_null(), FailedPrecondition, "the mapping is not an emulated one");
    // SAFETY: `map` stored this box.
    let (staging, mut inner) = *unsafe { Box::from_raw(state.cast::<(Ref<Buffer>, Mapping)>()) };
    inner.unmap()?;
    if mapping.r#impl.access & (MEMORY_ACCESS_WRITE | MEMORY_ACCESS_ANY) != 0 {
        copy(device, &staging, 0, buffer.allocated(), offset, length)?;
    }
    Ok(())
}

/// Always on the queue: mapping the buffer would only lead back here.
fn copy(device: &Device, source: &Buffer, from: usize, target: &Buffer, to: usize, length: usize) -> Result<()> {
    if length == 0 {
        return Ok(());
    }
    transfer::start_copy(device, source, from, target, to, length)?.wait(1, Timeout::INFINITE)
}
