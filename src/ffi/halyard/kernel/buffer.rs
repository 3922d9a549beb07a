//! Short ways to make and read a kernel's buffers. Any buffer of the device's will do as well.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::ffi::prelude::*;

/// Makes a buffer in the device's memory that holds a copy of `data`, or zeros if that is NULL.
/// Ownership: release the result with iree_hal_buffer_release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_buffer_create(
    device: *mut Device,
    data: *const c_void,
    length: HostSize,
    out_buffer: *mut *mut Buffer,
) -> RawStatus {
    guard_new(out_buffer, || filled(crate::Device::of(handle!(device))?.buffer(length)?, data))
}

/// As halyard_buffer_create, with a name that RenderDoc and the validation layers show. Other buffers share their
/// VkBuffers, and are quicker to make.
/// Ownership: release the result with iree_hal_buffer_release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_buffer_create_named(
    device: *mut Device,
    name: *const c_char,
    data: *const c_void,
    length: HostSize,
    out_buffer: *mut *mut Buffer,
) -> RawStatus {
    guard_new(out_buffer, || {
        filled(crate::Device::of(handle!(device))?.named_buffer(c_text(name, "name")?, length)?, data)
    })
}

fn filled(buffer: crate::Buffer, data: *const c_void) -> Result<Ref<Buffer>> {
    if data.is_null() { buffer.clear() } else { buffer.write(0, slice!(data.cast::<u8>(), buffer.len())) }?;
    Ok(buffer.buffer)
}

/// Copies a buffer's first `length` bytes to `data`. Wait first for the work that writes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_buffer_read(
    device: *mut Device,
    buffer: *mut Buffer,
    data: *mut c_void,
    length: HostSize,
) -> RawStatus {
    guard(|| {
        transfer::download(
            handle!(device),
            handle!(buffer),
            0,
            slice_mut!(data.cast::<u8>(), length),
            Timeout::INFINITE,
        )
    })
}
