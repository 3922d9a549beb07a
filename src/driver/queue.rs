//! The queue's part of the device's vtable. Each operation is checked in full before it is queued,
//! so a call that returns an error has signalled and failed nothing.

use super::command_buffer::HalCommandBuffer;
use super::device_body::HalDevice;
use super::file::{self, Direction};
use super::semaphore::timepoints;
use crate::base::guard::{guard, guard_new};
use crate::base::{AnyObject, Context, RawStatus, Result, Timeout};
use crate::device::queue::{self, Order, Work};
use crate::hal::command_buffer::BindingTable;
use crate::hal::device::{File, QueueAffinity};
use crate::hal::enums::*;
use crate::hal::{Buffer, BufferParams, CommandBuffer, Device, SemaphoreList};

fn enqueue(
    device: *mut Device,
    waits: SemaphoreList,
    signals: SemaphoreList,
    work: impl FnOnce(&HalDevice) -> Result<Work>,
) -> Result<()> {
    let (this, waits, signals) = (&this!(device, HalDevice).body, timepoints(waits)?, timepoints(signals)?);
    this.queue().submit(Order::QUEUE, waits, signals, work(this)?);
    Ok(())
}

pub unsafe extern "C" fn alloca(
    device: *mut Device,
    _: QueueAffinity,
    waits: SemaphoreList,
    signals: SemaphoreList,
    _: u32,
    params: BufferParams,
    size: usize,
    out: *mut *mut Buffer,
) -> RawStatus {
    guard_new(out, || {
        let buffer = arg!(device).allocator()?.allocate(params, size)?;
        enqueue(device, waits, signals, |_| Ok(Work::Lists(Default::default())))?;
        Ok(buffer)
    })
}

pub unsafe extern "C" fn dealloca(
    device: *mut Device,
    _: QueueAffinity,
    waits: SemaphoreList,
    signals: SemaphoreList,
    buffer: *mut Buffer,
) -> RawStatus {
    guard(|| enqueue(device, waits, signals, |_| Ok(Work::Hold(AnyObject::new(handle!(buffer)).retain()))))
}

pub unsafe extern "C" fn read(
    device: *mut Device,
    _: QueueAffinity,
    waits: SemaphoreList,
    signals: SemaphoreList,
    file: *mut File,
    file_offset: u64,
    buffer: *mut Buffer,
    offset: usize,
    length: usize,
    _: u32,
) -> RawStatus {
    guard(|| {
        enqueue(device, waits, signals, |this| {
            file::transfer(
                this.queue(),
                Direction::ToBuffer,
                handle!(file),
                file_offset,
                handle!(buffer),
                offset,
                length,
            )
        })
    })
}

pub unsafe extern "C" fn write(
    device: *mut Device,
    _: QueueAffinity,
    waits: SemaphoreList,
    signals: SemaphoreList,
    buffer: *mut Buffer,
    offset: usize,
    file: *mut File,
    file_offset: u64,
    length: usize,
    _: u32,
) -> RawStatus {
    guard(|| {
        enqueue(device, waits, signals, |this| {
            file::transfer(this.queue(), Direction::ToFile, handle!(file), file_offset, handle!(buffer), offset, length)
        })
    })
}

pub unsafe extern "C" fn execute(
    device: *mut Device,
    _: QueueAffinity,
    waits: SemaphoreList,
    signals: SemaphoreList,
    count: usize,
    command_buffers: *const *mut CommandBuffer,
    tables: *const BindingTable,
) -> RawStatus {
    let work = |this: &HalDevice| {
        let (command_buffers, tables) =
            (slice!(command_buffers, count), slice!(tables, if tables.is_null() { 0 } else { count }));
        let commands = |index: usize| HalCommandBuffer::of(handle!(command_buffers[index]), this.gpu());
        let table = |index| tables.get(index).map_or(Ok(&[][..]), BindingTable::entries);
        let list = |index| commands(index)?.list(table(index)?, this.queue().timing.is_wanted());
        let lists =
            (0..count).map(|index| list(index).context(|| format!("command buffer {index}"))).collect::<Result<_>>()?;
        (0..count).try_for_each(|index| commands(index)?.lock().mark_submitted())?;
        Ok(Work::Lists(lists))
    };
    guard(|| enqueue(device, waits, signals, work))
}

/// Nothing is ever held back.
pub unsafe extern "C" fn flush(_: *mut Device, _: QueueAffinity) -> RawStatus {
    RawStatus::default()
}

pub unsafe extern "C" fn wait_semaphores(
    _: *mut Device,
    mode: u32,
    list: SemaphoreList,
    timeout: Timeout,
) -> RawStatus {
    guard(|| {
        ensure!(
            matches!(mode, WAIT_MODE_ALL | WAIT_MODE_ANY),
            InvalidArgument,
            "wait mode {mode} is neither ALL nor ANY"
        );
        queue::wait(&timepoints(list)?, mode == WAIT_MODE_ANY, timeout.deadline())
    })
}
