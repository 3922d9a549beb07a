//! Blocking transfers between the host and buffers, on any device.

use super::command_buffer::TransferCommand;
use super::enums::*;
use super::{Buffer, BufferParams, Device, Semaphore, SemaphoreList};
use crate::base::{ByteSpan, Counted, Ref, Result, Timeout};

#[doc(alias = "iree_hal_transfer_buffer_flags_t")]
pub type TransferFlags = u32;

/// One end of a transfer: the device buffer, or host memory if that is NULL.
#[doc(alias = "iree_hal_transfer_buffer_t")]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TransferBuffer {
    pub host_buffer: ByteSpan,
    pub device_buffer: *mut Buffer,
}

/// Large transfers go in pieces, so that the CPU copies one while the device moves another.
const PIECE: usize = 4 << 20;

/// Memory that is mappable but not coherent may be a device's emulation, slower than a transfer.
fn is_direct(buffer: &Buffer) -> bool {
    let has = |flags: u32, wanted| flags & wanted == wanted;
    has(buffer.memory_type, MEMORY_TYPE_HOST_VISIBLE)
        && has(buffer.allowed_usage, BUFFER_USAGE_MAPPING_SCOPED)
        && (has(buffer.memory_type, MEMORY_TYPE_HOST_COHERENT)
            || has(buffer.allowed_usage, BUFFER_USAGE_MAPPING_PERSISTENT)
            || !has(buffer.allowed_usage, BUFFER_USAGE_TRANSFER)
            || !has(buffer.memory_type, MEMORY_TYPE_DEVICE_LOCAL))
}

pub fn staging(device: &Device, size: usize) -> Result<Ref<Buffer>> {
    let params = BufferParams::new(
        MEMORY_TYPE_HOST_LOCAL | MEMORY_TYPE_DEVICE_VISIBLE,
        BUFFER_USAGE_TRANSFER | BUFFER_USAGE_MAPPING,
    );
    device.allocator()?.allocate(params, size)
}

pub(super) fn start_copy(
    device: &Device,
    source: &Buffer,
    from: usize,
    target: &Buffer,
    to: usize,
    length: usize,
) -> Result<Ref<Semaphore>> {
    let done = device.semaphore(0)?;
    let command = TransferCommand::copy(source.as_ptr(), from, target.as_ptr(), to, length);
    device.queue_transfer(
        super::device::AFFINITY_ANY,
        SemaphoreList::default(),
        SemaphoreList::of(&[done.as_ptr()], &[1]),
        command,
    )?;
    Ok(done)
}

pub fn copy(
    device: &Device,
    source: &Buffer,
    from: usize,
    target: &Buffer,
    to: usize,
    length: usize,
    timeout: Timeout,
) -> Result<()> {
    let length = source.copy_length(from, target, to, length)?;
    if length == 0 || (is_direct(source) && is_direct(target)) {
        return source.map_copy(from, target, to, length);
    }
    start_copy(device, source, from, target, to, length)?.wait(1, timeout)
}

pub fn upload(device: &Device, bytes: &[u8], target: &Buffer, offset: usize, timeout: Timeout) -> Result<()> {
    if is_direct(target) {
        return target.map_write(offset, bytes);
    }
    target.range(offset, bytes.len())?;
    let (timeout, mut moving) = (timeout.fixed(), None::<Ref<Semaphore>>);
    for (index, piece) in bytes.chunks(PIECE).enumerate() {
        let staged = staging(device, piece.len())?;
        staged.map_write(0, piece)?;
        let started = start_copy(device, &staged, 0, target, offset + index * PIECE, piece.len())?;
        moving.replace(started).map_or(Ok(()), |earlier| earlier.wait(1, timeout))?;
    }
    moving.map_or(Ok(()), |last| last.wait(1, timeout))
}

pub fn download(device: &Device, source: &Buffer, offset: usize, bytes: &mut [u8], timeout: Timeout) -> Result<()> {
    if is_direct(source) {
        return source.map_read(offset, bytes);
    }
    source.range(offset, bytes.len())?;
    let (timeout, mut moving) = (timeout.fixed(), None);
    let finish = |(done, staged, piece): (Ref<Semaphore>, Ref<Buffer>, &mut [u8])| {
        done.wait(1, timeout)?;
        staged.map_read(0, piece)
    };
    for (index, piece) in bytes.chunks_mut(PIECE).enumerate() {
        let staged = staging(device, piece.len())?;
        let done = start_copy(device, source, offset + index * PIECE, &staged, 0, piece.len())?;
        moving.replace((done, staged, piece)).map_or(Ok(()), finish)?;
    }
    moving.map_or(Ok(()), finish)
}
