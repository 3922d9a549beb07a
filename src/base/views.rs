//! Pointer-and-length views of memory that someone else owns.
//!
//! A view carries no lifetime, as in C. One that came from C is valid for the call; whoever makes
//! one in Rust keeps its memory alive for as long as C may read it. None is part of the Rust API.

use super::Result;
use std::borrow::Cow;
use std::ffi::c_char;

#[doc(alias = "iree_host_size_t")]
pub type HostSize = usize;
#[doc(alias = "iree_device_size_t")]
pub type DeviceSize = usize;

/// Borrowed text, not necessarily NUL-terminated.
/// cbindgen:no-export
#[doc(alias = "iree_string_view_t")]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct StringView {
    data: *const c_char,
    size: HostSize,
}

// SAFETY: a view only reads.
unsafe impl Send for StringView {}
// SAFETY: as above.
unsafe impl Sync for StringView {}

impl StringView {
    /// A view that keeps its address even if it is empty. `data` is a C caller's argument, with that many bytes.
    pub fn at(data: *const c_char, size: HostSize) -> Self {
        Self { data, size }
    }

    pub const fn new(bytes: &[u8]) -> Self {
        Self { data: bytes.as_ptr().cast(), size: bytes.len() }
    }

    pub const fn of(text: &str) -> Self {
        Self::new(text.as_bytes())
    }

    /// A null view is empty, whatever its size says.
    pub fn bytes(&self) -> &[u8] {
        if self.data.is_null() || self.size > isize::MAX as usize {
            return &[];
        }
        // SAFETY: the module's contract.
        unsafe { std::slice::from_raw_parts(self.data.cast(), self.size) }
    }

    /// The bytes of a view that the caller says are writable.
    pub fn bytes_mut(&mut self) -> Result<&mut [u8]> {
        Ok(slice_mut!(self.data.cast_mut().cast::<u8>(), self.size))
    }

    pub fn lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes())
    }

    pub fn text(&self) -> Result<&str> {
        str::from_utf8(self.bytes()).map_err(|cause| error!(InvalidArgument, "\"{}\": {cause}", self.lossy()))
    }
}

#[doc(alias = "iree_string_view_list_t")]
#[repr(C)]
#[allow(dead_code, reason = "only hosts use it")]
pub struct StringViewList {
    count: HostSize,
    values: *const StringView,
}

/// Borrowed, writable bytes.
#[doc(alias = "iree_byte_span_t")]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ByteSpan {
    pub data: *mut u8,
    pub data_length: HostSize,
}

impl ByteSpan {
    pub fn new(bytes: &mut [u8]) -> Self {
        Self { data: bytes.as_mut_ptr(), data_length: bytes.len() }
    }

    pub fn bytes<'a>(self) -> Result<&'a [u8]> {
        let Self { data, data_length } = self;
        Ok(slice!(data, data_length))
    }

    /// # Safety
    /// For as long as the result is used, the span is writable and nothing else uses it.
    pub unsafe fn bytes_mut<'a>(self) -> Result<&'a mut [u8]> {
        let Self { data, data_length } = self;
        Ok(slice_mut!(data, data_length))
    }

    /// A part of the span that the caller has checked lies within it.
    pub fn part(self, offset: usize, length: usize) -> Self {
        Self { data: self.data.wrapping_add(offset), data_length: length }
    }
}

/// Borrowed, read-only bytes.
#[doc(alias = "iree_const_byte_span_t")]
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ConstByteSpan {
    pub data: *const u8,
    pub data_length: HostSize,
}

impl ConstByteSpan {
    pub fn new(bytes: &[u8]) -> Self {
        Self { data: bytes.as_ptr(), data_length: bytes.len() }
    }

    pub fn bytes(&self) -> Result<&[u8]> {
        let Self { data, data_length } = *self;
        Ok(slice!(data, data_length))
    }
}

/// Checks that `length` bytes at `offset` lie within `size`, without overflow.
pub fn check_range(what: &str, offset: usize, length: usize, size: usize) -> Result<()> {
    ensure!(
        offset <= size && length <= size - offset,
        OutOfRange,
        "{length} bytes at offset {offset} run past the end of {what}, which has {size}"
    );
    Ok(())
}
