use crate::base::bitfield::{self, BitName, name};
use crate::base::enums::*;
use crate::base::object::RefCount;
use crate::base::{ByteSpan, ConstByteSpan, Counted, HostSize, Kind, RawStatus, Result};
use std::ffi::c_void;

#[doc(alias = "iree_io_stream_mode_t")]
pub type StreamMode = u32;
#[doc(alias = "iree_io_stream_seek_mode_t")]
pub type SeekMode = u32;
#[doc(alias = "iree_io_stream_pos_t")]
pub type Position = i64;

#[doc(alias = "iree_io_stream_release_fn_t")]
pub type StreamReleaseFn = Option<unsafe extern "C" fn(user_data: *mut c_void, stream: *mut Stream)>;

#[doc(alias = "iree_io_stream_release_callback_t")]
#[repr(C)]
#[allow(dead_code, reason = "only hosts' own streams use it")]
pub struct StreamRelease {
    r#fn: StreamReleaseFn,
    user_data: *mut c_void,
}

#[doc(alias = "iree_io_stream_vtable_t")]
#[repr(C)]
pub struct StreamVtable {
    pub destroy: Option<unsafe extern "C" fn(stream: *mut Stream)>,
    pub offset: Option<unsafe extern "C" fn(stream: *mut Stream) -> Position>,
    pub length: Option<unsafe extern "C" fn(stream: *mut Stream) -> Position>,
    pub seek:
        Option<unsafe extern "C" fn(stream: *mut Stream, seek_mode: SeekMode, seek_offset: Position) -> RawStatus>,
    pub read: Option<
        unsafe extern "C" fn(
            stream: *mut Stream,
            buffer_capacity: HostSize,
            buffer: *mut c_void,
            out_buffer_length: *mut HostSize,
        ) -> RawStatus,
    >,
    pub write:
        Option<unsafe extern "C" fn(stream: *mut Stream, buffer_length: HostSize, buffer: *const c_void) -> RawStatus>,
    pub fill: Option<
        unsafe extern "C" fn(
            stream: *mut Stream,
            count: Position,
            pattern: *const c_void,
            pattern_length: HostSize,
        ) -> RawStatus,
    >,
    pub map_read:
        Option<unsafe extern "C" fn(stream: *mut Stream, length: HostSize, out_span: *mut ConstByteSpan) -> RawStatus>,
    pub map_write:
        Option<unsafe extern "C" fn(stream: *mut Stream, length: HostSize, out_span: *mut ByteSpan) -> RawStatus>,
}

/// The start of every stream. `reserved` is padding in IREE; leave it zero.
#[doc(alias = "iree_io_stream_t")]
#[repr(C)]
pub struct Stream {
    ref_count: RefCount,
    reserved: u32,
    vtable: *const StreamVtable,
    pub mode: StreamMode,
}

// SAFETY: it begins with a count and a tag.
unsafe impl Counted for Stream {
    const KIND: Kind = Kind::Stream;

    unsafe fn destroy(this: *mut Self) {
        // SAFETY: the vtable is this stream's.
        unsafe { (*this).vtable().destroy.inspect(|destroy| destroy(this)) };
    }
}

static MODE_NAMES: [BitName; 5] = [
    name(IO_STREAM_MODE_READABLE, "READABLE"),
    name(IO_STREAM_MODE_WRITABLE, "WRITABLE"),
    name(IO_STREAM_MODE_RESIZABLE, "RESIZABLE"),
    name(IO_STREAM_MODE_SEEKABLE, "SEEKABLE"),
    name(IO_STREAM_MODE_MAPPABLE, "MAPPABLE"),
];

const COPY_BLOCK: usize = 64 << 10;

impl Stream {
    pub fn new(vtable: &'static StreamVtable, mode: StreamMode) -> Self {
        Self { ref_count: 0.into(), reserved: 0, vtable, mode }
    }

    pub fn vtable(&self) -> &StreamVtable {
        // SAFETY: a vtable outlives its objects.
        unsafe { &*self.vtable }
    }

    pub fn require(&self, mode: StreamMode) -> Result<&Self> {
        let show = |mode| bitfield::format(mode, &MODE_NAMES);
        ensure!(
            self.mode & mode == mode,
            PermissionDenied,
            "the stream is {}, and this needs {}",
            show(self.mode),
            show(mode)
        );
        Ok(self)
    }

    pub fn seek_to_alignment(&self, alignment: Position) -> Result<()> {
        if alignment == 0 {
            return Ok(());
        }
        ensure!(
            alignment > 0 && alignment.count_ones() == 1,
            InvalidArgument,
            "alignment {alignment} is not a power of two"
        );
        let position = slot!(self, offset);
        match position.wrapping_neg() & (alignment - 1) {
            0 => Ok(()),
            gap => call_slot!(self, seek, IO_STREAM_SEEK_SET, position.saturating_add(gap)),
        }
    }

    /// With a null `out_length` the whole buffer must be filled.
    pub fn read(&self, buffer: &mut [u8], out_length: *mut HostSize) -> Result<()> {
        self.require(IO_STREAM_MODE_READABLE)?;
        if buffer.is_empty() {
            Ok(())
        } else {
            call_slot!(self, read, buffer.len(), buffer.as_mut_ptr().cast(), out_length)
        }
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.require(IO_STREAM_MODE_WRITABLE)?;
        if bytes.is_empty() { Ok(()) } else { call_slot!(self, write, bytes.len(), bytes.as_ptr().cast()) }
    }

    pub fn fill(&self, count: Position, pattern: &[u8]) -> Result<()> {
        self.require(IO_STREAM_MODE_WRITABLE)?;
        ensure!(
            matches!(pattern.len(), 1 | 2 | 4 | 8),
            InvalidArgument,
            "a pattern has 1, 2, 4 or 8 bytes, not {}",
            pattern.len()
        );
        if count == 0 { Ok(()) } else { call_slot!(self, fill, count, pattern.as_ptr().cast(), pattern.len()) }
    }

    pub fn copy_to(&self, target: &Stream, length: Position) -> Result<()> {
        let mut left = usize::try_from(length).map_err(|_| error!(OutOfRange, "length {length} is negative"))?;
        let mut block = vec![0; left.min(COPY_BLOCK)];
        while left > 0 {
            let (block, mut read) = (&mut block[..left.min(COPY_BLOCK)], 0);
            self.read(block, &mut read)?;
            ensure!(read == block.len(), OutOfRange, "the source ended {} bytes short of {length}", left - read);
            target.write(block)?;
            left -= read;
        }
        Ok(())
    }
}
