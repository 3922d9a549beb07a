//! String views.
//!
//! Ownership: borrows its arguments. A view that is returned points into the one given.
//! Threads: any.

use crate::ffi::prelude::*;

/// Whether the bytes are the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_equal(lhs: StringView, rhs: StringView) -> bool {
    lhs.bytes() == rhs.bytes()
}

/// Whether they are the same but for ASCII letter case.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_equal_case(lhs: StringView, rhs: StringView) -> bool {
    lhs.bytes().eq_ignore_ascii_case(rhs.bytes())
}

/// Below, at or above zero as `lhs` sorts before, with or after `rhs`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_compare(lhs: StringView, rhs: StringView) -> c_int {
    lhs.bytes().cmp(rhs.bytes()) as c_int
}

/// The first `c` at or after `pos`, or IREE_STRING_VIEW_NPOS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_find_char(value: StringView, c: c_char, pos: HostSize) -> HostSize {
    find(value.bytes(), pos, &[c as u8])
}

/// The first byte at or after `pos` that is in `s`, or IREE_STRING_VIEW_NPOS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_find_first_of(value: StringView, s: StringView, pos: HostSize) -> HostSize {
    find(value.bytes(), pos, s.bytes())
}

/// The last byte at or before `pos` that is in `s`, or IREE_STRING_VIEW_NPOS.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_find_last_of(value: StringView, s: StringView, pos: HostSize) -> HostSize {
    value.bytes().iter().take(pos.saturating_add(1)).rposition(|byte| s.bytes().contains(byte)).unwrap_or(NOT_FOUND)
}

/// Whether it starts with `prefix`. An empty prefix never matches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_starts_with(value: StringView, prefix: StringView) -> bool {
    without_prefix(value, prefix).is_some()
}

/// Whether it ends with `suffix`. An empty suffix never matches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_ends_with(value: StringView, suffix: StringView) -> bool {
    without_suffix(value, suffix).is_some()
}

/// All but the first `n` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_remove_prefix(value: StringView, n: HostSize) -> StringView {
    StringView::new(value.bytes().get(n..).unwrap_or_default())
}

/// All but the last `n` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_remove_suffix(value: StringView, n: HostSize) -> StringView {
    StringView::new(&value.bytes()[..value.bytes().len().saturating_sub(n)])
}

/// The view without `prefix`, if it has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_strip_prefix(value: StringView, prefix: StringView) -> StringView {
    without_prefix(value, prefix).unwrap_or(value)
}

/// The view without `suffix`, if it has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_strip_suffix(value: StringView, suffix: StringView) -> StringView {
    without_suffix(value, suffix).unwrap_or(value)
}

/// Removes `prefix` in place, and says whether it was there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_consume_prefix(value: *mut StringView, prefix: StringView) -> bool {
    quietly(|| Ok(without_prefix(*arg!(value), prefix).map(|rest| optional_out!(value).put(rest)).is_some()))
}

/// Removes `suffix` in place, and says whether it was there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_consume_suffix(value: *mut StringView, suffix: StringView) -> bool {
    quietly(|| Ok(without_suffix(*arg!(value), suffix).map(|rest| optional_out!(value).put(rest)).is_some()))
}

/// The view without white space at either end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_trim(value: StringView) -> StringView {
    StringView::new(text::trim(value.bytes()))
}

/// Up to `n` bytes from `pos`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_substr(value: StringView, pos: HostSize, n: HostSize) -> StringView {
    let rest = &value.bytes()[pos.min(value.bytes().len())..];
    StringView::new(&rest[..n.min(rest.len())])
}

/// Splits at the first `split_char` and gives its index, or -1. Either output may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_split(
    value: StringView,
    split_char: c_char,
    out_lhs: *mut StringView,
    out_rhs: *mut StringView,
) -> isize {
    let (lhs, rhs) = text::split(value.bytes(), split_char as u8);
    optional_out!(out_lhs).put(StringView::new(lhs));
    optional_out!(out_rhs).put(StringView::new(rhs));
    if lhs.len() == value.bytes().len() { -1 } else { lhs.len() as isize }
}

/// Replaces a byte throughout the text, which must be writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_replace_char(value: StringView, old_char: c_char, new_char: c_char) {
    quietly(|| {
        { value }
            .bytes_mut()?
            .iter_mut()
            .filter(|byte| **byte == old_char as u8)
            .for_each(|byte| *byte = new_char as u8);
        Ok(())
    })
}

/// Whether it matches a pattern in which `*` is any run and `?` any one byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_match_pattern(value: StringView, pattern: StringView) -> bool {
    text::matches(value.bytes(), pattern.bytes())
}

/// Copies as much as fits before a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_to_cstring(value: StringView, buffer: *mut c_char, buffer_length: HostSize) {
    quietly(|| {
        text::copy_terminated(value.bytes(), slice_mut!(buffer.cast::<u8>(), buffer_length));
        Ok(())
    })
}

/// Copies the text to `buffer`, points `target_value` at the copy, and gives its length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_append_to_buffer(
    source_value: StringView,
    target_value: *mut StringView,
    buffer: *mut c_char,
) -> HostSize {
    quietly(|| {
        let copy = slice_mut!(buffer.cast::<u8>(), source_value.bytes().len());
        copy.copy_from_slice(source_value.bytes());
        out!(target_value).put(StringView::at(buffer, copy.len()));
        Ok(copy.len())
    })
}

/// Reads a leading integer in C's notation. False if there is none or it has over 32 bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_atoi_int32(value: StringView, out_value: *mut i32) -> bool {
    store(integer(value, 0, 32).map(|value| value as i32), out_value)
}

/// As iree_string_view_atoi_int32, unsigned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_atoi_uint32(value: StringView, out_value: *mut u32) -> bool {
    store(integer(value, 0, 32).map(|value| value as u32), out_value)
}

/// Reads a leading integer in C's notation. False if there is none or it is out of range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_atoi_int64(value: StringView, out_value: *mut i64) -> bool {
    store(integer(value, 0, 64).and_then(|value| value.try_into().ok()), out_value)
}

/// As iree_string_view_atoi_int64, unsigned. A negative number wraps, as with strtoull.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_atoi_uint64(value: StringView, out_value: *mut u64) -> bool {
    store(integer(value, 0, 64).map(|value| value as u64), out_value)
}

/// As iree_string_view_atoi_uint64, in a given base.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_atoi_uint64_base(
    value: StringView,
    base: c_int,
    out_value: *mut u64,
) -> bool {
    store(integer(value, base as u32, 64).map(|value| value as u64), out_value)
}

/// Reads a leading real number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_atof(value: StringView, out_value: *mut f32) -> bool {
    store(numbers::leading_real(value.bytes()).map(|(value, _)| value as f32), out_value)
}

/// Reads a leading real number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_atod(value: StringView, out_value: *mut f64) -> bool {
    store(numbers::leading_real(value.bytes()).map(|(value, _)| value), out_value)
}

/// Reads exactly `buffer_length` hex pairs, which a space or dash may separate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_parse_hex_bytes(
    value: StringView,
    buffer_length: HostSize,
    out_buffer: *mut u8,
) -> bool {
    quietly(|| Ok(text::parse_hex(value.bytes(), slice_mut!(out_buffer, buffer_length))))
}

/// Reads a size with an optional unit: b, kb, kib, mb, mib, gb or gib.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_view_parse_device_size(value: StringView, out_size: *mut DeviceSize) -> RawStatus {
    guard(|| out!(out_size).set(numbers::byte_size(value.bytes())?))
}

const NOT_FOUND: usize = usize::MAX;

fn find(text: &[u8], from: usize, wanted: &[u8]) -> usize {
    (from..text.len()).find(|&at| wanted.contains(&text[at])).unwrap_or(NOT_FOUND)
}

fn without_prefix(value: StringView, prefix: StringView) -> Option<StringView> {
    value.bytes().strip_prefix(prefix.bytes()).filter(|_| !prefix.bytes().is_empty()).map(StringView::new)
}

fn without_suffix(value: StringView, suffix: StringView) -> Option<StringView> {
    value.bytes().strip_suffix(suffix.bytes()).filter(|_| !suffix.bytes().is_empty()).map(StringView::new)
}

fn integer(text: StringView, base: u32, bits: u32) -> Option<i128> {
    numbers::leading_integer(text.bytes(), base)
        .map(|(value, _)| value)
        .filter(|&value| numbers::fits_either_sign(value, bits))
}

fn store<T>(value: Option<T>, out_value: *mut T) -> bool {
    value.map(|value| optional_out!(out_value).put(value)).is_some() && !out_value.is_null()
}
