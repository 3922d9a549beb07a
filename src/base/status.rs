//! Errors, stored exactly as IREE stores an `iree_status_t`, so either side may annotate and free
//! the other's: a code in the low five bits of a pointer to 32-byte-aligned storage.

use super::{HostAllocator, StringView};
use std::ffi::{CStr, c_char};
use std::fmt;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

/// What every fallible function gives.
pub type Result<T> = std::result::Result<T, Error>;

/// cbindgen:no-export
#[doc(alias = "iree_status_handle_t")]
#[repr(C)]
pub struct StatusHandle([u8; 0]);

/// NULL for success. Any other status has one owner, who returns, consumes or frees it.
#[doc(alias = "iree_status_t")]
pub type RawStatus = *mut StatusHandle;

#[doc(alias = "iree_status_code_t")]
pub type RawCode = u32;

macro_rules! codes {
    ($($variant:ident $name:literal)*) => {
        /// What kind of failure an [`Error`] is. The values are IREE's.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs)]
        pub enum Code { $($variant,)* }
        const CODES: &[(Code, &CStr)] = &[$((Code::$variant, $name),)*];
    };
}

codes! {
    Ok c"OK" Cancelled c"CANCELLED" Unknown c"UNKNOWN" InvalidArgument c"INVALID_ARGUMENT"
    DeadlineExceeded c"DEADLINE_EXCEEDED" NotFound c"NOT_FOUND" AlreadyExists c"ALREADY_EXISTS"
    PermissionDenied c"PERMISSION_DENIED" ResourceExhausted c"RESOURCE_EXHAUSTED"
    FailedPrecondition c"FAILED_PRECONDITION" Aborted c"ABORTED" OutOfRange c"OUT_OF_RANGE"
    Unimplemented c"UNIMPLEMENTED" Internal c"INTERNAL" Unavailable c"UNAVAILABLE" DataLoss c"DATA_LOSS"
    Unauthenticated c"UNAUTHENTICATED" Deferred c"DEFERRED"
}

pub fn code_name(code: RawCode) -> &'static CStr {
    CODES.get(code as usize).map_or(c"", |entry| entry.1)
}

const ALIGNMENT: usize = 32;
const CODE_MASK: usize = ALIGNMENT - 1;
const MESSAGE_PAYLOAD: u32 = 1;

#[repr(C)]
struct Storage {
    first: *mut Payload,
    last: *mut Payload,
    file: *const c_char,
    line: u32,
    message: StringView,
}

#[repr(C)]
struct Payload {
    next: *mut Payload,
    kind: u32,
    allocator: HostAllocator,
    format: Option<unsafe extern "C" fn(*const Payload, usize, *mut u8, *mut usize)>,
}

#[repr(C)]
struct Annotation {
    payload: Payload,
    message: StringView,
}

const _: () = assert!(size_of::<Storage>() == 48 && size_of::<Annotation>() == 56);

/// A failure: a [`Code`], a message that names the cause, and any context added on the way up.
pub struct Error(NonNull<StatusHandle>);

// SAFETY: an error owns its storage, and changes it only by value.
unsafe impl Send for Error {}
// SAFETY: as above.
unsafe impl Sync for Error {}

/// # Safety
/// `status` is a status that the caller owns.
pub unsafe fn from_raw(status: RawStatus) -> Result<()> {
    NonNull::new(status).map_or(Ok(()), |handle| Err(Error(handle)))
}

/// # Safety
/// `status` is a status that outlives the result.
pub unsafe fn borrow(status: RawStatus) -> ManuallyDrop<Result<()>> {
    ManuallyDrop::new(take!(status))
}

pub fn into_raw(result: Result<()>) -> RawStatus {
    result.err().map_or(ptr::null_mut(), |error| ManuallyDrop::new(error).0.as_ptr())
}

/// A result that is only a code, and allocates nothing.
pub fn from_code(code: RawCode) -> Result<()> {
    take!(ptr::without_provenance_mut(code as usize & CODE_MASK))
}

pub fn code_of(result: &Result<()>) -> RawCode {
    result.as_ref().map_or_else(Error::raw_code, |()| 0)
}

/// A status that owns copies of `file` and `message`. Without memory it is only the code.
pub fn allocate(code: RawCode, file: Option<&CStr>, line: u32, message: &[u8]) -> Result<()> {
    let file_bytes = file.map_or(&[][..], CStr::to_bytes_with_nul);
    let size = (size_of::<Storage>() + message.len() + 1 + file_bytes.len()).next_multiple_of(ALIGNMENT);
    let storage = if code as usize & CODE_MASK == 0 { ptr::null_mut() } else { aligned::allocate(size) };
    if storage.is_null() {
        return from_code(code);
    }
    // SAFETY: `size` covers the header, the message with its terminator, and the file name.
    unsafe {
        let text = storage.add(size_of::<Storage>());
        let name = text.add(message.len() + 1);
        text.copy_from_nonoverlapping(message.as_ptr(), message.len());
        text.add(message.len()).write(0);
        name.copy_from_nonoverlapping(file_bytes.as_ptr(), file_bytes.len());
        storage.cast::<Storage>().write(Storage {
            first: ptr::null_mut(),
            last: ptr::null_mut(),
            file: file.map_or(ptr::null(), |_| name.cast_const().cast()),
            line,
            message: StringView::new(std::slice::from_raw_parts(text, message.len())),
        });
        from_raw(storage.map_addr(|address| address | (code as usize & CODE_MASK)).cast())
    }
}

impl Error {
    /// An error with this message. [`Code::Ok`] is not a failure, and gives [`Code::Unknown`].
    #[cold]
    pub fn new(code: Code, message: impl fmt::Display) -> Self {
        let made = allocate(code as RawCode, None, 0, message.to_string().as_bytes());
        made.err().unwrap_or_else(|| Self::new(Code::Unknown, message))
    }

    /// An error without a message, for outcomes that callers expect and loop on.
    pub(crate) fn bare(code: Code) -> Self {
        from_code(code as RawCode).err().unwrap_or_else(|| Self::new(code, ""))
    }

    /// The kind of failure.
    pub fn code(&self) -> Code {
        CODES.get(self.raw_code() as usize).map_or(Code::Unknown, |entry| entry.0)
    }

    pub(crate) fn raw_code(&self) -> RawCode {
        (self.0.addr().get() & CODE_MASK) as RawCode
    }

    fn storage_pointer(&self) -> *mut Storage {
        self.0.as_ptr().map_addr(|address| address & !CODE_MASK).cast()
    }

    fn storage(&self) -> Option<&Storage> {
        // SAFETY: the upper bits are null or the storage that this error owns.
        unsafe { self.storage_pointer().as_ref() }
    }

    fn location(&self) -> Option<(&CStr, u32)> {
        let storage = self.storage().filter(|storage| !storage.file.is_null())?;
        // SAFETY: a status's file name is a C string that outlives it.
        Some((unsafe { CStr::from_ptr(storage.file) }, storage.line))
    }

    /// The message and its annotations, innermost first, joined by semicolons.
    pub fn message(&self) -> String {
        let Some(storage) = self.storage() else { return String::new() };
        let mut parts = vec![storage.message.lossy().into_owned()];
        let mut next = storage.first;
        // SAFETY: the list is this error's. A formatter is measured with a null buffer, then given
        // that many bytes and one for its terminator.
        unsafe {
            while let Some(payload) = next.as_ref() {
                if let Some(format) = payload.format {
                    let mut length = 0;
                    format(next, 0, ptr::null_mut(), &mut length);
                    let mut text = vec![0; length + 1];
                    format(next, text.len(), text.as_mut_ptr(), &mut length);
                    text.truncate(length);
                    parts.push(String::from_utf8_lossy(&text).into_owned());
                }
                next = payload.next;
            }
        }
        parts.retain(|part| !part.is_empty());
        parts.join("; ")
    }

    /// Adds context after the message.
    pub fn annotate(self, note: impl AsRef<[u8]>) -> Self {
        let note = note.as_ref();
        if note.is_empty() {
            return self;
        }
        let storage = self.storage_pointer();
        if storage.is_null() {
            return allocate(self.raw_code(), None, 0, note).err().unwrap_or(self);
        }
        let allocator = HostAllocator::SYSTEM;
        let Ok(memory) = allocator.allocate(size_of::<Annotation>() + note.len() + 1) else { return self };
        let payload = memory.cast::<Payload>();
        // SAFETY: the zeroed allocation covers the annotation and its text, and the storage is ours.
        unsafe {
            let text = memory.cast::<u8>().add(size_of::<Annotation>());
            text.copy_from_nonoverlapping(note.as_ptr(), note.len());
            memory.cast::<Annotation>().write(Annotation {
                payload: Payload { next: ptr::null_mut(), kind: MESSAGE_PAYLOAD, allocator, format: Some(format_note) },
                message: StringView::new(std::slice::from_raw_parts(text, note.len())),
            });
            match (*storage).last.as_mut() {
                Some(last) => last.next = payload,
                None => (*storage).first = payload,
            }
            (*storage).last = payload;
        }
        self
    }
}

unsafe extern "C" fn format_note(payload: *const Payload, capacity: usize, buffer: *mut u8, length: *mut usize) {
    // SAFETY: this formatter is only installed on annotations; the caller owns `buffer` and `length`.
    unsafe {
        let note = (*payload.cast::<Annotation>()).message.bytes();
        *length = note.len();
        if !buffer.is_null() {
            super::text::copy_terminated(note, std::slice::from_raw_parts_mut(buffer, capacity));
        }
    }
}

impl Clone for Error {
    fn clone(&self) -> Self {
        if self.storage().is_none() {
            return Self(self.0);
        }
        let (file, line) = self.location().unzip();
        let copy = allocate(self.raw_code(), file, line.unwrap_or(0), self.message().as_bytes());
        copy.err().unwrap_or_else(|| Self::bare(Code::Unknown))
    }
}

impl Drop for Error {
    fn drop(&mut self) {
        let Some(storage) = self.storage() else { return };
        let mut next = storage.first;
        // SAFETY: this error owns its payloads, each from the allocator that it names, and its storage.
        unsafe {
            while !next.is_null() {
                let (payload, allocator) = (next, (*next).allocator);
                next = (*payload).next;
                allocator.free(payload.cast());
            }
            aligned::free(self.storage_pointer().cast());
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((file, line)) = self.location() {
            write!(f, "{}:{line}: ", file.to_string_lossy())?;
        }
        f.write_str(&code_name(self.raw_code()).to_string_lossy())?;
        match self.message() {
            message if message.is_empty() => Ok(()),
            message => write!(f, "; {message}"),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Says what was being done when an error came up.
pub trait Context<T> {
    /// Annotates a failure with `note()`.
    fn context(self, note: impl FnOnce() -> String) -> Result<T>;
}

impl<T, E: Into<Error>> Context<T> for std::result::Result<T, E> {
    fn context(self, note: impl FnOnce() -> String) -> Result<T> {
        self.map_err(|error| error.into().annotate(note()))
    }
}

/// The C library's aligned heap, which IREE frees statuses into.
mod aligned {
    pub fn allocate(size: usize) -> *mut u8 {
        // SAFETY: the alignment is a power of two that divides the size.
        unsafe {
            #[cfg(windows)]
            return libc::aligned_malloc(size, super::ALIGNMENT).cast();
            #[cfg(not(windows))]
            libc::aligned_alloc(super::ALIGNMENT, size).cast()
        }
    }

    #[cfg(windows)]
    pub use libc::aligned_free as free;
    #[cfg(not(windows))]
    pub use libc::free;
}
