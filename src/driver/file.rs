//! Files, and the queue's transfers to and from them.

use super::backend::MemoryClass;
use super::buffer::{self, copy_now};
use super::queue::{Queue, Work};
use crate::base::enums::{IO_FILE_ACCESS_READ, IO_FILE_ACCESS_WRITE};
use crate::base::io::file_handle::FileHandle;
use crate::base::views::check_range;
use crate::base::{Counted, HostAllocator, Object, Ref, Result};
use crate::hal::Buffer;
use crate::hal::buffer::{MemoryAccess, check_access};
use crate::hal::device::{File, FileVtable};
use crate::hal::enums::*;
use std::sync::Arc;

/// How much staging memory a transfer takes, however large it is.
const PIECE: usize = 16 << 20;

pub struct Imported {
    handle: Ref<FileHandle>,
    access: MemoryAccess,
}

static VTABLE: FileVtable = FileVtable { destroy: Some(Object::<File, Imported>::destroy) };

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    ToBuffer,
    ToFile,
}

pub fn import(handle: &FileHandle, access: MemoryAccess, allocator: HostAllocator) -> Result<Ref<File>> {
    handle.contents()?.bytes()?;
    let allowed = |ours, theirs| if handle.access & theirs != 0 { access & ours } else { 0 };
    let access = allowed(MEMORY_ACCESS_READ, IO_FILE_ACCESS_READ) | allowed(MEMORY_ACCESS_WRITE, IO_FILE_ACCESS_WRITE);
    File::create(&VTABLE, allocator, Imported { handle: handle.retain(), access })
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
    let file = unsafe { file.body::<Imported>(&VTABLE) }
        .ok_or_else(|| error!(InvalidArgument, "the file was imported by another driver"))?;
    let (of_file, of_buffer, verb) = match direction {
        Direction::ToBuffer => (MEMORY_ACCESS_READ, MEMORY_ACCESS_WRITE, "read"),
        Direction::ToFile => (MEMORY_ACCESS_WRITE, MEMORY_ACCESS_READ, "written"),
    };
    ensure!(file.access & of_file != 0, PermissionDenied, "the file's access does not let it be {verb}");
    check_access(buffer.allowed_access, of_buffer)?;
    let region = buffer::region(&queue.gpu, buffer, offset, length)?;
    check_range("the file", file_offset as usize, region.length, file.handle.contents()?.data_length)?;

    let (queue, handle, buffer) = (queue.clone(), file.handle.clone(), buffer.retain());
    Ok(Work::Host(Box::new(move || {
        let direct = buffer.memory_type & MEMORY_TYPE_HOST_COHERENT != 0;
        for start in (0..region.length).step_by(PIECE) {
            let piece = region.part(start, PIECE.min(region.length - start));
            let contents = handle.contents()?.part(file_offset as usize + start, piece.length);
            let mapped = if direct { piece.clone() } else { queue.gpu.allocate(MemoryClass::Host, piece.length)? };
            let stage = |source, target| if direct { Ok(()) } else { copy_now(&queue, source, target) };
            if direction == Direction::ToBuffer {
                mapped.write(contents.bytes()?)?;
                stage(&mapped, &piece)?;
            } else {
                stage(&piece, &mapped)?;
                contents.bytes_mut()?.copy_from_slice(mapped.bytes()?);
            }
        }
        Ok(())
    })))
}
