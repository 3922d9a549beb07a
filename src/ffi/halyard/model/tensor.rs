//! Short ways to make and read a model's tensors. A tensor is a buffer view, and any of the device's will do.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::ffi::prelude::*;
use crate::model::tensor;

/// Makes a tensor in the device's memory from an array whose last axis varies fastest. `length` is its size in
/// bytes, and must be what the shape and type need. Elements of fewer than 8 bits are packed.
/// Ownership: release the result with iree_hal_buffer_view_release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_tensor_create(
    device: *mut Device,
    element_type: ElementType,
    rank: HostSize,
    shape: *const Dim,
    data: *const c_void,
    length: HostSize,
    out_tensor: *mut *mut BufferView,
) -> RawStatus {
    guard_new(out_tensor, || {
        let element = tensor::ElementType::from_code(element_type);
        tensor::create(handle!(device), element, slice!(shape, rank), slice!(data.cast::<u8>(), length))
    })
}

/// Copies all of a tensor's elements to an array of just their size. After a queued call, wait for its fence first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_tensor_read(
    device: *mut Device,
    tensor: *mut BufferView,
    data: *mut c_void,
    length: HostSize,
) -> RawStatus {
    guard(|| tensor::read(handle!(device), handle!(tensor), slice_mut!(data.cast::<u8>(), length)))
}
