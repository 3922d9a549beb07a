//! The queue's part of the device's vtable. Each operation is checked in full before it is queued,
//! so a call that returns an error has signalled and failed nothing.

use super::command_buffer::Commands;
use super::device::Opened;
use super::file::{self, Direction};
use super::queue::{Points, Work};
use super::timeline::Point;
use super::waiting;
use crate::base::guard::{guard, guard_new};
use crate::base::{Context, Counted, RawStatus, Result, Timeout};
use crate::hal::command_buffer::BindingTable;
use crate::hal::device::{File, QueueAffinity};
use crate::hal::enums::*;
use crate::hal::{Buffer, BufferParams, CommandBuffer, Device, SemaphoreList};

fn points(list: SemaphoreList) -> Result<Points> {
    Ok(list.points()?.map(Point::new).collect())
}

fn enqueue(
    device: *mut Device,
    waits: SemaphoreList,
    signals: SemaphoreList,
    work: impl FnOnce(&Opened) -> Result<Work>,
) -> Result<()> {
    let (this, waits, signals) = (&this!(device, Opened).body, points(waits)?, points(signals)?);
    this.queue().submit(waits, signals, work(this)?);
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
    guard(|| enqueue(device, waits, signals, |_| Ok(Work::Hold(handle!(buffer).retain()))))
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
    let work = |this: &Opened| {
        let (command_buffers, tables) =
            (slice!(command_buffers, count), slice!(tables, if tables.is_null() { 0 } else { count }));
        let commands = |index: usize| Commands::of(handle!(command_buffers[index]), this.gpu());
        let list = |index| commands(index)?.list(tables.get(index).map_or(Ok(&[][..]), BindingTable::entries)?);
        let lists =
            (0..count).map(|index| list(index).context(|| format!("command buffer {index}"))).collect::<Result<_>>()?;
        (0..count).try_for_each(|index| commands(index)?.mark_submitted())?;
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
        waiting::wait(&points(list)?, mode == WAIT_MODE_ANY, timeout)
    })
}
