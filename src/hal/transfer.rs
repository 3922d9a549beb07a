//! Blocking transfers between the host and buffers, on any device.

use super::command_buffer::TransferCommand;
use super::enums::*;
use super::{Buffer, BufferParams, Device, Semaphore, SemaphoreList, WHOLE_BUFFER};
use crate::base::views::check_range;
use crate::base::{ByteSpan, Counted, Ref, Result, Timeout, threads};
use parking_lot::Mutex;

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
/// One thread's `memcpy` is slower than the bus, so each this many bytes get a thread, up to a limit.
const BYTES_PER_LANE: usize = 16 << 20;
const MAX_LANES: usize = 4;

pub fn transfer(
    device: &Device,
    source: TransferBuffer,
    from: usize,
    target: TransferBuffer,
    to: usize,
    length: usize,
    timeout: Timeout,
) -> Result<()> {
    if length == 0 {
        return Ok(());
    }
    let host_part = |host: ByteSpan, offset: usize, buffer: &Buffer, buffer_offset| -> Result<ByteSpan> {
        let available = buffer.range(buffer_offset, length)?.1;
        let length =
            if length == WHOLE_BUFFER { available.min(host.data_length.saturating_sub(offset)) } else { length };
        check_range("the host memory", offset, length, host.data_length)?;
        Ok(host.part(offset, length))
    };
    match (optional!(source.device_buffer), optional!(target.device_buffer)) {
        (Some(source), Some(target)) => copy(device, source, from, target, to, length, timeout),
        (None, Some(buffer)) => {
            upload(device, host_part(source.host_buffer, from, buffer, to)?.bytes()?, buffer, to, timeout)
        }
        (Some(buffer), None) => {
            download(device, buffer, from, host_part(target.host_buffer, to, buffer, from)?.bytes_mut()?, timeout)
        }
        (None, None) => fail!(InvalidArgument, "a transfer needs a device buffer at one end at least"),
    }
}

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

fn lane_size(length: usize) -> usize {
    let lanes = (length / BYTES_PER_LANE).clamp(1, MAX_LANES.min(threads::cores()));
    length.div_ceil(lanes).next_multiple_of(PIECE).max(PIECE)
}

fn in_lanes<T: Send>(parts: impl Iterator<Item = T>, lane: impl Fn(usize, &mut T) -> Result<()> + Sync) -> Result<()> {
    let parts: Vec<_> = parts.map(Mutex::new).collect();
    let run = |index: usize| lane(index, &mut parts[index].lock());
    if parts.len() == 1 { run(0) } else { threads::map_in_parallel(parts.len(), run).map(drop) }
}

pub fn upload(device: &Device, bytes: &[u8], target: &Buffer, offset: usize, timeout: Timeout) -> Result<()> {
    if is_direct(target) {
        return target.map_write(offset, bytes);
    }
    target.range(offset, bytes.len())?;
    let (timeout, size) = (timeout.fixed(), lane_size(bytes.len()));
    in_lanes(bytes.chunks(size), |lane, bytes| {
        let mut moving: Option<Ref<Semaphore>> = None;
        for (index, piece) in bytes.chunks(PIECE).enumerate() {
            let staged = staging(device, piece.len())?;
            staged.map_write(0, piece)?;
            let started = start_copy(device, &staged, 0, target, offset + lane * size + index * PIECE, piece.len())?;
            moving.replace(started).map_or(Ok(()), |earlier| earlier.wait(1, timeout))?;
        }
        moving.map_or(Ok(()), |last| last.wait(1, timeout))
    })
}

pub fn download(device: &Device, source: &Buffer, offset: usize, bytes: &mut [u8], timeout: Timeout) -> Result<()> {
    if is_direct(source) {
        return source.map_read(offset, bytes);
    }
    source.range(offset, bytes.len())?;
    let (timeout, size) = (timeout.fixed(), lane_size(bytes.len()));
    let finish = |(done, staged, piece): (Ref<Semaphore>, Ref<Buffer>, &mut [u8])| {
        done.wait(1, timeout)?;
        staged.map_read(0, piece)
    };
    in_lanes(bytes.chunks_mut(size), |lane, bytes| {
        let mut moving = None;
        for (index, piece) in bytes.chunks_mut(PIECE).enumerate() {
            let staged = staging(device, piece.len())?;
            let done = start_copy(device, source, offset + lane * size + index * PIECE, &staged, 0, piece.len())?;
            moving.replace((done, staged, piece)).map_or(Ok(()), finish)?;
        }
        moving.map_or(Ok(()), finish)
    })
}
