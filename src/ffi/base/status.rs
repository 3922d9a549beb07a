//! Statuses.
//!
//! Ownership: borrows its arguments. The caller owns a status that is returned.
//! Threads: any; each status belongs to one at a time.

use crate::ffi::prelude::*;

/// The code for an `errno` value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_status_code_from_errno(error_number: c_int) -> RawCode {
    errno::code_for(error_number) as RawCode
}

/// The code's name; empty if it has none.
/// Ownership: the result is static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_status_code_string(code: RawCode) -> *const c_char {
    status::code_name(code).as_ptr()
}

/// Makes a status with copies of `file`, which may be NULL, and `message`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_status_allocate(
    code: RawCode,
    file: *const c_char,
    line: u32,
    message: StringView,
) -> RawStatus {
    guard(|| status::allocate(code, c_string(file), line, message.bytes()))
}

/// Copies a status, with its annotations.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_status_clone(status: RawStatus) -> RawStatus {
    guard(|| borrowed(status).as_ref().copied().map_err(Error::clone))
}

/// Frees a status.
/// Ownership: consumes `status`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_status_free(status: RawStatus) {
    drop(take!(status))
}

/// Frees a status and gives OK.
/// Ownership: consumes `status`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_status_ignore(status: RawStatus) -> RawStatus {
    drop(take!(status));
    null_mut()
}

/// Gives the first of two statuses that is a failure.
/// Ownership: consumes both; the caller owns the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_status_join(base_status: RawStatus, new_status: RawStatus) -> RawStatus {
    status::into_raw(take!(base_status).and(take!(new_status)))
}

/// Prints the status to stderr and aborts the process. Only IREE_CHECK_OK calls it, never the
/// library.
/// Ownership: consumes `status`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_status_abort(status: RawStatus) -> ! {
    eprintln!("{}", describe(status));
    std::process::abort()
}

/// Frees a status and gives its code.
/// Ownership: consumes `status`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_status_consume_code(status: RawStatus) -> RawCode {
    status::code_of(&take!(status))
}

/// Adds a copy of `message` to a failure.
/// Ownership: consumes `base_status`; the caller owns the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_status_annotate(base_status: RawStatus, message: StringView) -> RawStatus {
    guard(|| take!(base_status).map_err(|error| error.annotate(message.bytes())))
}

/// Gives the same status with nothing borrowed from elsewhere.
/// Ownership: consumes `status`; the caller owns the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_status_freeze(status: RawStatus) -> RawStatus {
    guard(|| take!(status).map_err(|error| error.clone()))
}

/// Writes as much of the status's text as fits. `buffer` may be NULL; the length is that of the
/// whole text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_status_format(
    status: RawStatus,
    buffer_capacity: HostSize,
    buffer: *mut c_char,
    out_buffer_length: *mut HostSize,
) -> bool {
    quietly(|| {
        let text = describe(status);
        out!(out_buffer_length).put(text.len());
        if !buffer.is_null() {
            text::copy_terminated(text.as_bytes(), slice_mut!(buffer.cast::<u8>(), buffer_capacity));
        }
        Ok(true)
    })
}

/// Gives the status's text, NUL-terminated.
/// Ownership: free `*out_buffer` with `allocator`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_status_to_string(
    status: RawStatus,
    allocator: *const HostAllocator,
    out_buffer: *mut *mut c_char,
    out_buffer_length: *mut HostSize,
) -> bool {
    quietly(|| {
        let (text, buffer, length) = (describe(status), out!(out_buffer), out!(out_buffer_length).cleared());
        buffer.put(arg!(allocator).copy_terminated(text.as_bytes())?.cast());
        length.put(text.len());
        Ok(true)
    })
}

/// Prints the status and a newline.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_status_fprint(file: *mut FILE, status: RawStatus) {
    quietly(|| print(file, &(describe(status) + "\n")))
}

fn borrowed(status: RawStatus) -> std::mem::ManuallyDrop<Result<()>> {
    // SAFETY: the caller's status outlives the call.
    unsafe { status::borrow(status) }
}

fn describe(status: RawStatus) -> String {
    borrowed(status).as_ref().map_or_else(Error::to_string, |()| "OK".into())
}
