//! Files, and the queue's transfers to and from them.

use super::buffer;
use crate::base::enums::{IO_FILE_ACCESS_READ, IO_FILE_ACCESS_WRITE};
use crate::base::io::file_handle::FileHandle;
use crate::base::views::check_range;
use crate::base::{Counted, HostAllocator, Object, Ref, Result, time};
use crate::device::Queue;
use crate::device::queue::Work;
use crate::hal::Buffer;
use crate::hal::buffer::{MemoryAccess, check_access};
use crate::hal::device::{File, FileVtable};
use crate::hal::enums::*;
use std::sync::Arc;

pub struct HalFile {
    handle: Ref<FileHandle>,
    access: MemoryAccess,
}

static VTABLE: FileVtable = FileVtable { destroy: Some(Object::<File, HalFile>::destroy) };

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    ToBuffer,
    ToFile,
}

pub fn import(handle: &FileHandle, access: MemoryAccess, allocator: HostAllocator) -> Result<Ref<File>> {
    handle.contents()?.bytes()?;
    let allowed = |ours, theirs| if handle.access & theirs != 0 { access & ours } else { 0 };
    let access = allowed(MEMORY_ACCESS_READ, IO_FILE_ACCESS_READ) | allowed(MEMORY_ACCESS_WRITE, IO_FILE_ACCESS_WRITE);
    File::create(&VTABLE, allocator, HalFile { handle: handle.retain(), access })
}

/// Checks a transfer, and gives the work that does it.
pub fn transfer(
    queue: &Arc<Queue>,
    direction: Direction,
    file: &File,
    file_offset: u64,
    buffer: &Buffer,
    offset: usize,
    length: usize,
) -> Result<Work> {
    // SAFETY: the vtable is this type's.
    let file = unsafe { file.body::<HalFile>(&VTABLE) }?
        .ok_or_else(|| error!(InvalidArgument, "the file was imported by another driver"))?;
    let (of_file, of_buffer, verb) = match direction {
        Direction::ToBuffer => (MEMORY_ACCESS_READ, MEMORY_ACCESS_WRITE, "read"),
        Direction::ToFile => (MEMORY_ACCESS_WRITE, MEMORY_ACCESS_READ, "written"),
    };
    ensure!(file.access & of_file != 0, PermissionDenied, "the file's access does not let it be {verb}");
    check_access(buffer.allowed_access, of_buffer)?;
    let held = buffer::slice(&queue.gpu, buffer, offset, length)?.hold();
    let length = held.bound.region.length;
    check_range("the file", file_offset as usize, length, file.handle.contents()?.data_length)?;

    let (queue, handle) = (queue.clone(), file.handle.clone());
    Ok(Work::Host(Box::new(move || {
        let contents = handle.contents()?.part(file_offset as usize, length);
        match direction {
            Direction::ToBuffer => queue.write(held.slice(), contents.bytes()?, time::FUTURE),
            // SAFETY: the file is writable, and its host leaves the range alone until the signal.
            Direction::ToFile => queue.read(held.slice(), unsafe { contents.bytes_mut() }?, time::FUTURE),
        }
    })))
}
