//! Buffer views: a buffer with a shape and an element type.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::ffi::prelude::*;

/// Makes a view of a buffer.
/// Ownership: release the result, which holds the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_create(
    buffer: *mut Buffer,
    shape_rank: HostSize,
    shape: *const Dim,
    element_type: ElementType,
    encoding_type: Encoding,
    host_allocator: HostAllocator,
    out_buffer_view: *mut *mut BufferView,
) -> RawStatus {
    guard_new(out_buffer_view, || {
        BufferView::create(handle!(buffer), shape_of(shape_rank, shape, element_type, encoding_type)?, host_allocator)
    })
}

/// Makes a view with another's shape and type.
/// Ownership: release the result, which holds the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_create_like(
    buffer: *mut Buffer,
    like_view: *mut BufferView,
    host_allocator: HostAllocator,
    out_buffer_view: *mut *mut BufferView,
) -> RawStatus {
    guard_new(out_buffer_view, || BufferView::create(handle!(buffer), handle!(like_view).shape(), host_allocator))
}

/// Allocates a buffer for the shape and uploads any initial data, as much of it as fits.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_allocate_buffer_copy(
    device: *mut Device,
    allocator: *mut Allocator,
    shape_rank: HostSize,
    shape: *const Dim,
    element_type: ElementType,
    encoding_type: Encoding,
    buffer_params: BufferParams,
    initial_data: ConstByteSpan,
    out_buffer_view: *mut *mut BufferView,
) -> RawStatus {
    guard_new(out_buffer_view, || {
        BufferView::allocate(
            optional!(device),
            handle!(allocator),
            shape_of(shape_rank, shape, element_type, encoding_type)?,
            buffer_params,
            initial_data.bytes()?,
        )
    })
}

/// Allocates a buffer for the shape and has the callback fill it.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_generate_buffer(
    device: *mut Device,
    allocator: *mut Allocator,
    shape_rank: HostSize,
    shape: *const Dim,
    element_type: ElementType,
    encoding_type: Encoding,
    buffer_params: BufferParams,
    callback: Generator,
    user_data: *mut c_void,
    out_buffer_view: *mut *mut BufferView,
) -> RawStatus {
    guard_new(out_buffer_view, || {
        let shape = shape_of(shape_rank, shape, element_type, encoding_type)?;
        BufferView::generate(optional!(device), handle!(allocator), shape, buffer_params, |mapping| {
            take!(callback!(callback, mapping, user_data))
        })
    })
}

/// Allocates a view from text such as `2x2xf32=[1 2][3 4]`.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_parse(
    value: StringView,
    device: *mut Device,
    device_allocator: *mut Allocator,
    out_buffer_view: *mut *mut BufferView,
) -> RawStatus {
    guard_new(out_buffer_view, || BufferView::parse(value.bytes(), optional!(device), handle!(device_allocator)))
}

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_retain(buffer_view: *mut BufferView) {
    retain(buffer_view)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_release(buffer_view: *mut BufferView) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(buffer_view) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `buffer_view`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_destroy(buffer_view: *mut BufferView) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy(buffer_view) }
}

/// The buffer.
/// Ownership: the result is borrowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_buffer(buffer_view: *const BufferView) -> *mut Buffer {
    quietly(|| Ok(handle!(buffer_view).buffer.as_ptr()))
}

/// How many dimensions it has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_shape_rank(buffer_view: *const BufferView) -> HostSize {
    quietly(|| Ok(handle!(buffer_view).shape().dims.len()))
}

/// The dimensions.
/// Ownership: the result is the view's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_shape_dims(buffer_view: *const BufferView) -> *const Dim {
    quietly(|| Ok(handle!(buffer_view).shape().dims.as_ptr()))
}

/// One dimension, or 0 past the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_shape_dim(buffer_view: *const BufferView, index: HostSize) -> Dim {
    quietly(|| Ok(handle!(buffer_view).shape().dims.get(index).copied().unwrap_or(0)))
}

/// Copies the dimensions. OUT_OF_RANGE, with the rank, if they do not fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_shape(
    buffer_view: *const BufferView,
    rank_capacity: HostSize,
    out_shape: *mut Dim,
    out_shape_rank: *mut HostSize,
) -> RawStatus {
    guard(|| deliver_list(handle!(buffer_view).shape().dims, rank_capacity, out_shape, out_shape_rank))
}

/// Changes the dimensions, keeping the rank and the element count.
/// Threads: no other may be using the view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_reshape(
    buffer_view: *mut BufferView,
    shape: *const Dim,
    shape_rank: HostSize,
) -> RawStatus {
    guard(|| handle!(buffer_view).reshape(slice!(shape, shape_rank)))
}

/// The product of the dimensions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_element_count(buffer_view: *const BufferView) -> HostSize {
    quietly(|| shape::product(handle!(buffer_view).shape().dims, 1))
}

/// The elements' type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_element_type(buffer_view: *const BufferView) -> ElementType {
    quietly(|| Ok(handle!(buffer_view).element_type))
}

/// Bytes in an element.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_element_size(buffer_view: *const BufferView) -> HostSize {
    quietly(|| Ok(elements::size(handle!(buffer_view).element_type)))
}

/// How the elements are arranged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_encoding_type(buffer_view: *const BufferView) -> Encoding {
    quietly(|| Ok(handle!(buffer_view).encoding))
}

/// Bytes in all the elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_byte_length(buffer_view: *const BufferView) -> DeviceSize {
    quietly(|| Ok(handle!(buffer_view).byte_length))
}

/// An element's byte offset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_compute_offset(
    buffer_view: *const BufferView,
    indices_count: HostSize,
    indices: *const Dim,
    out_offset: *mut DeviceSize,
) -> RawStatus {
    guard(|| out!(out_offset).cleared().set(handle!(buffer_view).shape().offset(slice!(indices, indices_count))?))
}

/// The bytes of a contiguous slice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_compute_range(
    buffer_view: *const BufferView,
    indices_count: HostSize,
    start_indices: *const Dim,
    lengths_count: HostSize,
    lengths: *const Dim,
    out_start_offset: *mut DeviceSize,
    out_length: *mut DeviceSize,
) -> RawStatus {
    guard(|| {
        deliver_range(
            handle!(buffer_view).shape(),
            slice!(start_indices, indices_count),
            slice!(lengths, lengths_count),
            out_start_offset,
            out_length,
        )
    })
}

/// Bytes in a dense shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_compute_view_size(
    shape_rank: HostSize,
    shape: *const Dim,
    element_type: ElementType,
    encoding_type: Encoding,
    out_allocation_size: *mut DeviceSize,
) -> RawStatus {
    guard(|| {
        out!(out_allocation_size).cleared().set(shape_of(shape_rank, shape, element_type, encoding_type)?.byte_size()?)
    })
}

/// An element's byte offset in a dense shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_compute_view_offset(
    shape_rank: HostSize,
    shape: *const Dim,
    element_type: ElementType,
    encoding_type: Encoding,
    indices_count: HostSize,
    indices: *const Dim,
    out_offset: *mut DeviceSize,
) -> RawStatus {
    guard(|| {
        out!(out_offset)
            .cleared()
            .set(shape_of(shape_rank, shape, element_type, encoding_type)?.offset(slice!(indices, indices_count))?)
    })
}

/// The bytes of a contiguous slice of a dense shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_compute_view_range(
    shape_rank: HostSize,
    shape: *const Dim,
    element_type: ElementType,
    encoding_type: Encoding,
    indices_count: HostSize,
    start_indices: *const Dim,
    lengths_count: HostSize,
    lengths: *const Dim,
    out_start_offset: *mut DeviceSize,
    out_length: *mut DeviceSize,
) -> RawStatus {
    guard(|| {
        deliver_range(
            shape_of(shape_rank, shape, element_type, encoding_type)?,
            slice!(start_indices, indices_count),
            slice!(lengths, lengths_count),
            out_start_offset,
            out_length,
        )
    })
}

/// Writes the view as text. OUT_OF_RANGE, with the length, if `buffer` is NULL or too small.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_format(
    buffer_view: *const BufferView,
    max_element_count: HostSize,
    buffer_capacity: HostSize,
    buffer: *mut c_char,
    out_buffer_length: *mut HostSize,
) -> RawStatus {
    guard(|| deliver(&handle!(buffer_view).format(max_element_count)?, buffer_capacity, buffer, out_buffer_length))
}

/// Appends the view as text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_append_to_builder(
    buffer_view: *mut BufferView,
    max_element_count: HostSize,
    builder: *mut StringBuilder,
) -> RawStatus {
    guard(|| arg_mut!(builder).append(handle!(buffer_view).format(max_element_count)?))
}

/// Prints the view as text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_view_fprint(
    file: *mut FILE,
    buffer_view: *const BufferView,
    max_element_count: HostSize,
    host_allocator: HostAllocator,
) -> RawStatus {
    guard(|| {
        let mut text = StringBuilder { allocator: host_allocator, ..StringBuilder::default() };
        let printed = text
            .append(handle!(buffer_view).format(max_element_count)?)
            .and_then(|()| print(file, &text.view()?.lossy()));
        text.deinitialize();
        printed
    })
}

fn shape_of<'a>(rank: usize, shape: *const Dim, element_type: ElementType, encoding: Encoding) -> Result<Shape<'a>> {
    Ok(Shape { dims: slice!(shape, rank), element_type, encoding })
}

fn deliver_range(
    shape: Shape,
    starts: &[Dim],
    lengths: &[Dim],
    out_start_offset: *mut usize,
    out_length: *mut usize,
) -> Result<()> {
    let (start, length) = (out!(out_start_offset).cleared(), out!(out_length).cleared());
    let range = shape.range(starts, lengths)?;
    start.put(range.0);
    length.set(range.1)
}
