//! A stream over a file handle's memory.

use super::file_handle::FileHandle;
use super::stream::*;
use crate::base::enums::*;
use crate::base::guard::{guard, quietly};
use crate::base::views::check_range;
use crate::base::{ByteSpan, ConstByteSpan, HostAllocator, Object, RawStatus, Ref, Result};
use std::cell::Cell;
use std::ffi::c_void;

pub struct MemoryStream {
    _file: Ref<FileHandle>,
    contents: ByteSpan,
    position: Cell<usize>,
}

static VTABLE: StreamVtable = StreamVtable {
    destroy: Some(Object::<Stream, MemoryStream>::destroy),
    offset: Some(offset),
    length: Some(length),
    seek: Some(seek),
    read: Some(read),
    write: Some(write),
    fill: Some(fill),
    map_read: Some(map_read),
    map_write: Some(map_write),
};

impl MemoryStream {
    pub fn create(
        mode: StreamMode,
        file: Ref<FileHandle>,
        contents: ByteSpan,
        allocator: HostAllocator,
    ) -> Result<Ref<Stream>> {
        Object::create(allocator, |_| Stream::new(&VTABLE, mode), Self { _file: file, contents, position: 0.into() })
    }

    fn advance(&self, length: usize) -> Result<ByteSpan> {
        let start = self.position.get();
        check_range("the stream", start, length, self.contents.data_length)?;
        self.position.set(start + length);
        Ok(self.contents.part(start, length))
    }
}

fn this<'a>(stream: *mut Stream) -> Result<&'a MemoryStream> {
    Ok(&arg!(stream.cast::<Object<Stream, MemoryStream>>()).body)
}

unsafe extern "C" fn offset(stream: *mut Stream) -> Position {
    quietly(|| Ok(this(stream)?.position.get() as Position))
}

unsafe extern "C" fn length(stream: *mut Stream) -> Position {
    quietly(|| Ok(this(stream)?.contents.data_length as Position))
}

unsafe extern "C" fn seek(stream: *mut Stream, mode: SeekMode, offset: Position) -> RawStatus {
    guard(|| {
        let this = this(stream)?;
        let length = this.contents.data_length;
        let origin = match mode {
            IO_STREAM_SEEK_SET => 0,
            IO_STREAM_SEEK_FROM_CURRENT => this.position.get(),
            IO_STREAM_SEEK_FROM_END => length,
            _ => fail!(InvalidArgument, "seek mode {mode} is unknown"),
        };
        let target = origin.checked_add_signed(offset as isize).filter(|&target| target <= length);
        this.position.set(
            target.ok_or_else(|| error!(OutOfRange, "{offset} bytes from {origin} is outside a stream of {length}"))?,
        );
        Ok(())
    })
}

unsafe extern "C" fn read(
    stream: *mut Stream,
    capacity: usize,
    buffer: *mut c_void,
    out_length: *mut usize,
) -> RawStatus {
    guard(|| {
        let this = this(stream)?;
        let left = this.contents.data_length - this.position.get();
        let length = if out_length.is_null() { capacity } else { capacity.min(left) };
        slice_mut!(buffer.cast::<u8>(), length).copy_from_slice(this.advance(length)?.bytes()?);
        optional_out!(out_length).set(length)
    })
}

unsafe extern "C" fn write(stream: *mut Stream, length: usize, buffer: *const c_void) -> RawStatus {
    guard(|| {
        let bytes = slice!(buffer.cast::<u8>(), length);
        // SAFETY: the stream is writable, and has one user at a time.
        unsafe { this(stream)?.advance(length)?.bytes_mut() }?.copy_from_slice(bytes);
        Ok(())
    })
}

unsafe extern "C" fn fill(
    stream: *mut Stream,
    count: Position,
    pattern: *const c_void,
    pattern_length: usize,
) -> RawStatus {
    guard(|| {
        let pattern = slice!(pattern.cast::<u8>(), pattern_length);
        // SAFETY: the stream is writable, and has one user at a time.
        let target = unsafe { this(stream)?.advance((count as usize).saturating_mul(pattern_length))?.bytes_mut() }?;
        target.chunks_exact_mut(pattern_length).for_each(|element| element.copy_from_slice(pattern));
        Ok(())
    })
}

unsafe extern "C" fn map_read(stream: *mut Stream, length: usize, out_span: *mut ConstByteSpan) -> RawStatus {
    guard(|| out!(out_span).set(ConstByteSpan::new(this(stream)?.advance(length)?.bytes()?)))
}

unsafe extern "C" fn map_write(stream: *mut Stream, length: usize, out_span: *mut ByteSpan) -> RawStatus {
    guard(|| out!(out_span).set(this(stream)?.advance(length)?))
}
