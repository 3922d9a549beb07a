//! IREE's blocking transfers. Halyard's own buffers take its device's short way, and all others go through vtables.

use super::buffer;
use super::device::HalDevice;
use crate::base::views::check_range;
use crate::base::{ByteSpan, Result, Timeout};
use crate::device::Queue;
use crate::hal::buffer::check_access;
use crate::hal::enums::{MEMORY_ACCESS_READ, MEMORY_ACCESS_WRITE};
use crate::hal::transfer::{self as generic, TransferBuffer};
use crate::hal::{Buffer, Device, WHOLE_BUFFER};

/// The device's queue, if it is Halyard's and made these buffers.
fn own_queue<'a>(device: &'a Device, buffers: &[&Buffer]) -> Option<&'a Queue> {
    let queue = HalDevice::find(device)?.queue();
    buffers.iter().all(|buffer| buffer::is_on(&queue.gpu, buffer)).then_some(queue)
}

pub fn upload(device: &Device, bytes: &[u8], target: &Buffer, offset: usize, timeout: Timeout) -> Result<()> {
    let Some(queue) = own_queue(device, &[target]) else {
        return generic::upload(device, bytes, target, offset, timeout);
    };
    check_access(target.allowed_access, MEMORY_ACCESS_WRITE)?;
    queue.write(buffer::slice(&queue.gpu, target, offset, bytes.len())?, bytes, timeout.deadline())
}

pub fn download(device: &Device, source: &Buffer, offset: usize, bytes: &mut [u8], timeout: Timeout) -> Result<()> {
    let Some(queue) = own_queue(device, &[source]) else {
        return generic::download(device, source, offset, bytes, timeout);
    };
    check_access(source.allowed_access, MEMORY_ACCESS_READ)?;
    queue.read(buffer::slice(&queue.gpu, source, offset, bytes.len())?, bytes, timeout.deadline())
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
    let Some(queue) = own_queue(device, &[source, target]) else {
        return generic::copy(device, source, from, target, to, length, timeout);
    };
    let length = source.copy_length(from, target, to, length)?;
    check_access(source.allowed_access, MEMORY_ACCESS_READ)?;
    let slice = |buffer, offset| buffer::slice(&queue.gpu, buffer, offset, length);
    queue.copy(slice(source, from)?, slice(target, to)?, timeout.deadline())
}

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
            // SAFETY: the caller gave this memory to be written.
            download(
                device,
                buffer,
                from,
                unsafe { host_part(target.host_buffer, to, buffer, from)?.bytes_mut() }?,
                timeout,
            )
        }
        (None, None) => fail!(InvalidArgument, "a transfer needs a device buffer at one end at least"),
    }
}
