//! Flags as text.
//!
//! Ownership: borrows its arguments. Formatted text points into `out_temp`.
//! Threads: any.

use crate::ffi::prelude::*;

/// Reads compatibility flags joined by `|`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_compatibility_parse(
    value: StringView,
    out_value: *mut Compatibility,
) -> RawStatus {
    guard(|| out!(out_value).set(bitfield::parse(value.bytes(), names::BUFFER_COMPATIBILITY)?))
}

/// Names compatibility flags.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_compatibility_format(
    value: Compatibility,
    out_temp: *mut TextBuffer,
) -> StringView {
    show(value, names::BUFFER_COMPATIBILITY, out_temp)
}

/// Reads usage flags joined by `|`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_usage_parse(value: StringView, out_value: *mut BufferUsage) -> RawStatus {
    guard(|| out!(out_value).set(bitfield::parse(value.bytes(), names::BUFFER_USAGE)?))
}

/// Names usage flags.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_usage_format(value: BufferUsage, out_temp: *mut TextBuffer) -> StringView {
    show(value, names::BUFFER_USAGE, out_temp)
}

/// Reads access flags joined by `|`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_memory_access_parse(value: StringView, out_value: *mut MemoryAccess) -> RawStatus {
    guard(|| out!(out_value).set(bitfield::parse(value.bytes(), names::MEMORY_ACCESS)? as MemoryAccess))
}

/// Names access flags.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_memory_access_format(value: MemoryAccess, out_temp: *mut TextBuffer) -> StringView {
    show(value.into(), names::MEMORY_ACCESS, out_temp)
}

/// Reads memory type flags joined by `|`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_memory_type_parse(value: StringView, out_value: *mut MemoryType) -> RawStatus {
    guard(|| out!(out_value).set(bitfield::parse(value.bytes(), names::MEMORY_TYPE)?))
}

/// Names memory type flags.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_memory_type_format(value: MemoryType, out_temp: *mut TextBuffer) -> StringView {
    show(value, names::MEMORY_TYPE, out_temp)
}

/// Names a command buffer's mode.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_buffer_mode_format(
    value: CommandMode,
    out_temp: *mut TextBuffer,
) -> StringView {
    show(value, names::COMMAND_BUFFER_MODE, out_temp)
}

/// Names command categories.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_command_category_format(value: Category, out_temp: *mut TextBuffer) -> StringView {
    show(value, names::COMMAND_CATEGORY, out_temp)
}

/// Names a collective operation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_collective_op_format(
    op: *const CollectiveOp,
    out_temp: *mut TextBuffer,
) -> StringView {
    quietly(|| Ok(arg_mut!(out_temp).hold(arg!(op).name().as_deref().unwrap_or("iree_hal_collective_unknown"))))
}

fn show(value: u32, names: &[BitName], out_temp: *mut TextBuffer) -> StringView {
    quietly(|| Ok(arg_mut!(out_temp).hold(&bitfield::format(value, names))))
}
