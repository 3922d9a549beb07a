//! Shapes, types and elements as text. Each `format` function gives OUT_OF_RANGE, with the length,
//! if `buffer` is NULL or too small.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::ffi::prelude::*;

/// Reads `4x8`. OUT_OF_RANGE, with the rank, if it does not fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_parse_shape(
    value: StringView,
    shape_capacity: HostSize,
    out_shape_rank: *mut HostSize,
    out_shape: *mut Dim,
) -> RawStatus {
    guard(|| {
        out!(out_shape_rank).cleared();
        deliver_list(&shape::parse(value.bytes())?, shape_capacity, out_shape, out_shape_rank)
    })
}

/// Writes `4x8`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_format_shape(
    shape_rank: HostSize,
    shape: *const Dim,
    buffer_capacity: HostSize,
    buffer: *mut c_char,
    out_buffer_length: *mut HostSize,
) -> RawStatus {
    guard(|| deliver(&shape::format(slice!(shape, shape_rank)), buffer_capacity, buffer, out_buffer_length))
}

/// Appends `4x8`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_append_shape_string(
    shape_rank: HostSize,
    shape: *const Dim,
    string_builder: *mut StringBuilder,
) -> RawStatus {
    guard(|| arg_mut!(string_builder).append(shape::format(slice!(shape, shape_rank))))
}

/// Reads a type such as `f32`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_parse_element_type(
    value: StringView,
    out_element_type: *mut ElementType,
) -> RawStatus {
    guard(|| out!(out_element_type).cleared().set(elements::parse_type(value.bytes())?))
}

/// Writes a type such as `f32`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_format_element_type(
    element_type: ElementType,
    buffer_capacity: HostSize,
    buffer: *mut c_char,
    out_buffer_length: *mut HostSize,
) -> RawStatus {
    guard(|| deliver(&elements::format_type(element_type), buffer_capacity, buffer, out_buffer_length))
}

/// Appends a type such as `f32`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_append_element_type_string(
    element_type: ElementType,
    string_builder: *mut StringBuilder,
) -> RawStatus {
    guard(|| arg_mut!(string_builder).append(elements::format_type(element_type)))
}

/// Reads `4x8xf32`, ignoring anything from `=` on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_parse_shape_and_element_type(
    value: StringView,
    shape_capacity: HostSize,
    out_shape_rank: *mut HostSize,
    out_shape: *mut Dim,
    out_element_type: *mut ElementType,
) -> RawStatus {
    guard(|| {
        out!(out_shape_rank).cleared();
        let (element_type, [dims, name, _]) = (out!(out_element_type).cleared(), shape::split_tensor(value.bytes())?);
        deliver_list(&shape::parse(dims)?, shape_capacity, out_shape, out_shape_rank)?;
        element_type.set(elements::parse_type(name)?)
    })
}

/// Appends `4x8xf32`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_append_shape_and_element_type_string(
    shape_rank: HostSize,
    shape: *const Dim,
    element_type: ElementType,
    string_builder: *mut StringBuilder,
) -> RawStatus {
    guard(|| arg_mut!(string_builder).append(shape::format_with_type(slice!(shape, shape_rank), element_type)))
}

/// Reads one element: a number, or hex bytes for a type that has no decimal form.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_parse_element(
    data_str: StringView,
    element_type: ElementType,
    data_ptr: ByteSpan,
) -> RawStatus {
    guard(|| {
        let (size, available) = (elements::size(element_type), data_ptr.data_length);
        ensure!(size <= available, InvalidArgument, "the element takes {size} bytes; there are {available}");
        // SAFETY: the caller gave this memory to be written.
        elements::parse_one(data_str.bytes(), element_type, &mut unsafe { data_ptr.bytes_mut() }?[..size])
    })
}

/// Writes one element.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_format_element(
    data: ConstByteSpan,
    element_type: ElementType,
    buffer_capacity: HostSize,
    buffer: *mut c_char,
    out_buffer_length: *mut HostSize,
) -> RawStatus {
    guard(|| {
        deliver(
            &crate::hal::printing::format_all(data.bytes()?, &[], element_type, 1)?,
            buffer_capacity,
            buffer,
            out_buffer_length,
        )
    })
}

/// Reads elements between spaces, commas or brackets. No text gives zeros; one element is repeated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_parse_buffer_elements(
    data_str: StringView,
    element_type: ElementType,
    data_ptr: ByteSpan,
) -> RawStatus {
    // SAFETY: the caller gave this memory to be written.
    guard(|| elements::parse_all(data_str.bytes(), element_type, unsafe { data_ptr.bytes_mut() }?))
}

/// Writes up to `max_element_count` elements, with rows in brackets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_format_buffer_elements(
    data: ConstByteSpan,
    shape_rank: HostSize,
    shape: *const Dim,
    element_type: ElementType,
    max_element_count: HostSize,
    buffer_capacity: HostSize,
    buffer: *mut c_char,
    out_buffer_length: *mut HostSize,
) -> RawStatus {
    guard(|| {
        let text = crate::hal::printing::format_all(
            data.bytes()?,
            slice!(shape, shape_rank),
            element_type,
            max_element_count,
        )?;
        deliver(&text, buffer_capacity, buffer, out_buffer_length)
    })
}
