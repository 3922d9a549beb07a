//! The names that the exported functions use, and the few helpers that they share.

pub use super::entry::{guard, guard_new, guard_or, quietly};
pub use crate::base::allocator::*;
pub use crate::base::arena::Arena;
pub use crate::base::bitfield::{BitName, TextBuffer};
pub use crate::base::enums::*;
pub use crate::base::guard::deliver_list;
pub use crate::base::inline_loop::InlineLoopStorage;
pub use crate::base::io::{file_handle::*, stream::*};
pub use crate::base::loops::*;
pub use crate::base::status::RawCode;
pub use crate::base::string_builder::StringBuilder;
pub use crate::base::string_pairs::*;
pub use crate::base::time::{Nanoseconds, Time};
pub use crate::base::wait_source::*;
pub use crate::base::{
    ByteSpan, Code, ConstByteSpan, Counted, DeviceSize, Error, HostSize, RawStatus, Ref, Result, StringView, Timeout,
    bitfield, errno, inline_loop, numbers, status, text, time,
};
pub use crate::driver::transfer;
pub use crate::hal::buffer_view::*;
pub use crate::hal::elements::ElementType;
pub use crate::hal::fence::Fence;
pub use crate::hal::registry::{DriverInfo, Factory, Registry};
pub use crate::hal::shape::{Dim, Encoding, Shape};
pub use crate::hal::transfer::{TransferBuffer, TransferFlags};
pub use crate::hal::validation::Needs;
pub use crate::hal::{Resource, elements, emulated_mapping, heap, names, registry, shape, subspan, validation};
pub use crate::hal::{allocator::*, buffer::*, channel::*, command_buffer::*, device::*, driver::*};
pub use crate::hal::{enums::*, executable::*, mapping::*, semaphore::*};
pub use libc::FILE;
pub use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;
pub use std::ptr::null_mut;

/// A source that fails when it is waited for. An empty one would look resolved.
pub const UNUSABLE_SOURCE: WaitSource = WaitSource { this: null_mut(), data: 0, control: Some(control::<Semaphore>) };

pub fn retain<T: Counted>(object: *mut T) {
    quietly(|| Ok(optional!(object).map(|object| object.retain().into_raw())));
}

/// # Safety
/// `object` is null, or the caller hands one reference over.
pub unsafe fn release<T: Counted>(object: *mut T) {
    // SAFETY: the caller's contract.
    unsafe { destroy_with(object, |object| drop(Ref::from_raw(object))) }
}

/// # Safety
/// `object` is null, or the caller hands the object over.
pub unsafe fn destroy<T: Counted>(object: *mut T) {
    // SAFETY: the caller's contract.
    unsafe { destroy_with(object, T::destroy) }
}

/// # Safety
/// `object` is null, or may be given to `end`.
pub unsafe fn destroy_with<T: Counted>(object: *mut T, end: unsafe fn(*mut T)) {
    // SAFETY: the caller's contract.
    quietly(|| Ok(optional!(object).map(|_| unsafe { end(object) })));
}

pub fn c_string<'a>(text: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the boundary's contract.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
}

/// A C string that must be there, and be UTF-8.
pub fn c_text<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    let text = c_string(text).ok_or_else(|| crate::base::guard::null(name))?;
    text.to_str().map_err(|cause| error!(InvalidArgument, "{name} is not UTF-8: {cause}"))
}

/// On Unix a path need not be UTF-8.
pub fn path_named<'a>(path: *const c_char) -> Result<&'a Path> {
    let path = c_string(path).ok_or_else(|| crate::base::guard::null("path"))?;
    #[cfg(unix)]
    let path: &std::ffi::OsStr = std::os::unix::ffi::OsStrExt::from_bytes(path.to_bytes());
    #[cfg(not(unix))]
    let path = path.to_str().map_err(|_| error!(InvalidArgument, "the path is not UTF-8"))?;
    Ok(Path::new(path))
}

pub fn print(file: *mut FILE, text: &str) -> Result<()> {
    arg!(file);
    // SAFETY: an open file, and a buffer of that length.
    let printed =
        unsafe { libc::fwrite(text.as_ptr().cast(), 1, text.len(), file) == text.len() && libc::fflush(file) == 0 };
    if printed { Ok(()) } else { Err(std::io::Error::last_os_error().into()) }
}

/// Ends one of IREE's formatting functions: the length is always reported, and a buffer that is
/// null or too small gives a bare `OUT_OF_RANGE`, which callers use to measure.
pub fn deliver(text: &str, capacity: usize, buffer: *mut c_char, out_length: *mut usize) -> Result<()> {
    optional_out!(out_length).put(text.len());
    let fits = !buffer.is_null() && text::copy_terminated(text.as_bytes(), slice_mut!(buffer.cast::<u8>(), capacity));
    if fits { Ok(()) } else { Err(Error::bare(Code::OutOfRange)) }
}
