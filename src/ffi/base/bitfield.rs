//! Flag words as text.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::ffi::prelude::*;

/// Reads names and numbers joined by `|`, in any letter case.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_bitfield_parse(
    value: StringView,
    mapping_count: HostSize,
    mappings: *const BitName,
    out_value: *mut u32,
) -> RawStatus {
    guard(|| out!(out_value).set(bitfield::parse(value.bytes(), slice!(mappings, mapping_count))?))
}

/// Appends the names of the bits, and any others in hex.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_bitfield_format(
    value: u32,
    mapping_count: HostSize,
    mappings: *const BitName,
    string_builder: *mut StringBuilder,
) -> RawStatus {
    guard(|| arg_mut!(string_builder).append(bitfield::format(value, slice!(mappings, mapping_count))))
}

/// Formats the bits; "(error)" if the text does not fit.
/// Ownership: the result points into `out_temp`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_bitfield_format_inline(
    value: u32,
    mapping_count: HostSize,
    mappings: *const BitName,
    out_temp: *mut TextBuffer,
) -> StringView {
    quietly(|| Ok(arg_mut!(out_temp).hold(&bitfield::format(value, slice!(mappings, mapping_count)))))
}
