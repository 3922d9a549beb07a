//! Builders of text and of key-value lists.
//!
//! Ownership: borrows its arguments. Pointers into a builder last until it next changes.
//! Threads: one at a time for each builder.

use crate::ffi::prelude::*;

/// Starts a builder that grows in `allocator`. With a null allocator it only counts.
/// Ownership: end it with iree_string_builder_deinitialize.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_builder_initialize(allocator: HostAllocator, out_builder: *mut StringBuilder) {
    quietly(|| out!(out_builder).set(StringBuilder { allocator, ..StringBuilder::default() }))
}

/// Starts a builder that cannot outgrow `buffer`.
/// Ownership: `buffer` must outlive the builder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_builder_initialize_with_storage(
    buffer: *mut c_char,
    buffer_capacity: HostSize,
    out_builder: *mut StringBuilder,
) {
    quietly(|| {
        out!(out_builder).put(StringBuilder { buffer, capacity: buffer_capacity, ..StringBuilder::default() });
        arg_mut!(out_builder).reset()
    })
}

/// Frees the builder's text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_builder_deinitialize(builder: *mut StringBuilder) {
    quietly(|| {
        arg_mut!(builder).deinitialize();
        Ok(())
    })
}

/// The text, NUL-terminated; NULL before there is any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_builder_buffer(builder: *const StringBuilder) -> *const c_char {
    quietly(|| Ok(arg!(builder).buffer.cast_const()))
}

/// The text's length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_builder_size(builder: *const StringBuilder) -> HostSize {
    quietly(|| Ok(arg!(builder).size))
}

/// How many bytes the storage has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_builder_capacity(builder: *const StringBuilder) -> HostSize {
    quietly(|| Ok(arg!(builder).capacity))
}

/// The text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_builder_view(builder: *const StringBuilder) -> StringView {
    quietly(|| arg!(builder).view())
}

/// Empties the builder and gives its text, or NULL if it had none.
/// Ownership: free the result with the builder's allocator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_builder_take_storage(builder: *mut StringBuilder) -> *mut c_char {
    quietly(|| Ok(arg_mut!(builder).take()))
}

/// Grows the storage to at least this many bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_builder_reserve(
    builder: *mut StringBuilder,
    minimum_capacity: HostSize,
) -> RawStatus {
    guard(|| arg_mut!(builder).reserve(minimum_capacity))
}

/// Gives room after the text, to fill and then commit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_builder_reserve_for_append(
    builder: *mut StringBuilder,
    minimum_additional_capacity: HostSize,
    out_buffer: *mut *mut c_char,
    out_capacity: *mut HostSize,
) -> RawStatus {
    guard(|| {
        let (buffer, capacity) = (out!(out_buffer), out!(out_capacity));
        let room = arg_mut!(builder).spare(minimum_additional_capacity)?;
        capacity.put(room.len());
        buffer.set(room.as_mut_ptr().cast())
    })
}

/// Takes that many bytes of the reserved room into the text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_builder_commit_append(builder: *mut StringBuilder, append_size: HostSize) {
    quietly(|| arg_mut!(builder).commit(append_size))
}

/// Empties the text and keeps the storage.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_builder_reset(builder: *mut StringBuilder) {
    quietly(|| arg_mut!(builder).reset())
}

/// Extends the text by `count` bytes for the caller to fill. A builder that only counts gives NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_builder_append_inline(
    builder: *mut StringBuilder,
    count: HostSize,
    out_head: *mut *mut c_char,
) -> RawStatus {
    guard(|| out!(out_head).cleared().set(arg_mut!(builder).extend(count)?.cast()))
}

/// Appends text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_builder_append_string(
    builder: *mut StringBuilder,
    value: StringView,
) -> RawStatus {
    guard(|| arg_mut!(builder).append(value.bytes()))
}

/// Appends a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_builder_append_cstring(
    builder: *mut StringBuilder,
    value: *const c_char,
) -> RawStatus {
    guard(|| arg_mut!(builder).append(c_string(value).unwrap_or_default().to_bytes()))
}

/// Starts an empty list.
/// Ownership: end it with iree_string_pair_builder_deinitialize.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_pair_builder_initialize(
    allocator: HostAllocator,
    out_builder: *mut StringPairBuilder,
) {
    quietly(|| out!(out_builder).set(StringPairBuilder::new(allocator)))
}

/// Frees the list and the strings that it owns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_pair_builder_deinitialize(builder: *mut StringPairBuilder) {
    quietly(|| arg_mut!(builder).deinitialize())
}

/// Adds a pair.
/// Ownership: its strings must outlive the builder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_pair_builder_add(builder: *mut StringPairBuilder, pair: StringPair) -> RawStatus {
    guard(|| arg_mut!(builder).add(pair))
}

/// Adds a pair whose value is a number in decimal.
/// Ownership: `key` must outlive the builder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_pair_builder_add_int32(
    builder: *mut StringPairBuilder,
    key: StringView,
    value: i32,
) -> RawStatus {
    guard(|| {
        let builder = arg_mut!(builder);
        let value = builder.own(value.to_string().as_bytes())?;
        builder.add(StringPair { key, value })
    })
}

/// Points a view at a copy of its text.
/// Ownership: the copy is the builder's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_string_pair_builder_emplace_string(
    builder: *mut StringPairBuilder,
    inout_string: *mut StringView,
) -> RawStatus {
    guard(|| {
        let string = arg_mut!(inout_string);
        *string = arg_mut!(builder).own(string.bytes())?;
        Ok(())
    })
}
