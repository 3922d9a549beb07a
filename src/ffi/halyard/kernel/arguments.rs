//! A kernel's arguments. `name` is an argument's name, its position in decimal, such as "0", or a member
//! of a uniform or push-constant block, such as "settings.lights[2].colour". A value stays
//! set until it is set again; one that is refused changes nothing.
//!
//! Ownership: borrows its arguments. The kernel copies values, and holds buffers, images and samplers.
//! Threads: any.

use super::object::KernelHandle;
use crate::Value;
use crate::device::Gpu;
use crate::ffi::halyard::image::{ImageHandle, SamplerHandle};
use crate::ffi::prelude::*;
use crate::kernel::ArgumentValue;
use crate::program::{ImageFormat, Scalar, ScalarKind};

fn set(kernel: *mut KernelHandle, name: *const c_char, value: Value) -> Result<()> {
    handle!(kernel).kernel.lock().set_named(c_text(name, "name")?, value)
}

fn set_with(
    kernel: *mut KernelHandle,
    name: *const c_char,
    make: impl FnOnce(&Gpu) -> Result<ArgumentValue>,
) -> Result<()> {
    handle!(kernel).kernel.lock().inner.set_named(c_text(name, "name")?, make)
}

fn set_scalar(kernel: *mut KernelHandle, name: *const c_char, kind: ScalarKind, bytes: &[u8]) -> RawStatus {
    guard(|| set(kernel, name, Value::Typed(Scalar { kind, bytes: bytes.len() as u8 }, bytes)))
}

/// Values of one of IREE's element types. A boolean is widened to the 4 bytes that kernels have.
fn typed(element_type: ElementType, values: *const c_void, count: usize) -> Result<(Scalar, Vec<u8>)> {
    let kind = match ((element_type >> 24) as u8, element_type & 0xFF_FFFF) {
        (NUMERICAL_TYPE_INTEGER | NUMERICAL_TYPE_INTEGER_SIGNED, 8 | 16 | 32 | 64) => ScalarKind::Signed,
        (NUMERICAL_TYPE_INTEGER_UNSIGNED, 8 | 16 | 32 | 64) => ScalarKind::Unsigned,
        (NUMERICAL_TYPE_FLOAT_IEEE, 16 | 32 | 64) => ScalarKind::Float,
        (NUMERICAL_TYPE_BOOLEAN, 8) => ScalarKind::Bool,
        _ => fail!(InvalidArgument, "element type {element_type:#x} is not an integer, an IEEE real or a boolean"),
    };
    let size = element_type as u8 / 8;
    let values = slice!(values.cast::<u8>(), count.saturating_mul(size.into()));
    Ok(match kind {
        ScalarKind::Bool => {
            (Scalar { kind, bytes: 4 }, values.iter().flat_map(|&value| u32::from(value != 0).to_le_bytes()).collect())
        }
        _ => (Scalar { kind, bytes: size }, values.to_vec()),
    })
}

/// Sets a buffer argument to a whole buffer. A pointer or a 64-bit integer takes its address.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_set_buffer(
    kernel: *mut KernelHandle,
    name: *const c_char,
    buffer: *mut Buffer,
) -> RawStatus {
    guard(|| set_with(kernel, name, |gpu| ArgumentValue::buffer(gpu, handle!(buffer), 0, WHOLE_BUFFER)))
}

/// Sets a buffer argument to a range, whose `length` may be IREE_WHOLE_BUFFER.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_set_buffer_range(
    kernel: *mut KernelHandle,
    name: *const c_char,
    buffer: *mut Buffer,
    offset: DeviceSize,
    length: DeviceSize,
) -> RawStatus {
    guard(|| set_with(kernel, name, |gpu| ArgumentValue::buffer(gpu, handle!(buffer), offset, length)))
}

/// Sets a 32-bit integer. An unsigned argument takes it too, if it fits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_set_i32(
    kernel: *mut KernelHandle,
    name: *const c_char,
    value: i32,
) -> RawStatus {
    set_scalar(kernel, name, ScalarKind::Signed, &value.to_le_bytes())
}

/// Sets a 32-bit unsigned integer. A signed argument takes it too, if it fits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_set_u32(
    kernel: *mut KernelHandle,
    name: *const c_char,
    value: u32,
) -> RawStatus {
    set_scalar(kernel, name, ScalarKind::Unsigned, &value.to_le_bytes())
}

/// Sets a 64-bit integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_set_i64(
    kernel: *mut KernelHandle,
    name: *const c_char,
    value: i64,
) -> RawStatus {
    set_scalar(kernel, name, ScalarKind::Signed, &value.to_le_bytes())
}

/// Sets a 64-bit unsigned integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_set_u64(
    kernel: *mut KernelHandle,
    name: *const c_char,
    value: u64,
) -> RawStatus {
    set_scalar(kernel, name, ScalarKind::Unsigned, &value.to_le_bytes())
}

/// Sets a 32-bit real.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_set_f32(
    kernel: *mut KernelHandle,
    name: *const c_char,
    value: f32,
) -> RawStatus {
    set_scalar(kernel, name, ScalarKind::Float, &value.to_le_bytes())
}

/// Sets a 64-bit real.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_set_f64(
    kernel: *mut KernelHandle,
    name: *const c_char,
    value: f64,
) -> RawStatus {
    set_scalar(kernel, name, ScalarKind::Float, &value.to_le_bytes())
}

/// Sets a vector, a matrix or an array from `count` numbers with no padding, in the order that the source indexes them;
/// or with 1, a scalar of any type. INT types count as signed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_set_values(
    kernel: *mut KernelHandle,
    name: *const c_char,
    element_type: ElementType,
    values: *const c_void,
    count: HostSize,
) -> RawStatus {
    guard(|| {
        let (scalar, bytes) = typed(element_type, values, count)?;
        set(kernel, name, Value::Typed(scalar, &bytes))
    })
}

/// Sets a struct, a whole block or any other value, in the kernel's layout. Only its size is checked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_set_bytes(
    kernel: *mut KernelHandle,
    name: *const c_char,
    data: *const c_void,
    length: HostSize,
) -> RawStatus {
    guard(|| set(kernel, name, Value::Bytes(slice!(data.cast::<u8>(), length))))
}

/// Sets how many bytes of workgroup memory a `__local` argument has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_set_local_memory(
    kernel: *mut KernelHandle,
    name: *const c_char,
    length: HostSize,
) -> RawStatus {
    guard(|| set(kernel, name, Value::Local(length)))
}

/// Sets a sampled or storage image.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_set_image(
    kernel: *mut KernelHandle,
    name: *const c_char,
    image: *mut ImageHandle,
) -> RawStatus {
    guard(|| set(kernel, name, Value::Image(handle!(image))))
}

/// Sets a sampler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_set_sampler(
    kernel: *mut KernelHandle,
    name: *const c_char,
    sampler: *mut SamplerHandle,
) -> RawStatus {
    guard(|| set(kernel, name, Value::Sampler(handle!(sampler))))
}

/// Sets an argument that is both an image and a sampler, such as GLSL's `sampler2D`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_set_image_sampler(
    kernel: *mut KernelHandle,
    name: *const c_char,
    image: *mut ImageHandle,
    sampler: *mut SamplerHandle,
) -> RawStatus {
    guard(|| set(kernel, name, Value::Combined(handle!(image), handle!(sampler))))
}

/// Sets a texel buffer to a range of a buffer, read in one of the images' formats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_set_texels(
    kernel: *mut KernelHandle,
    name: *const c_char,
    format: *const c_char,
    buffer: *mut Buffer,
    offset: DeviceSize,
    length: DeviceSize,
) -> RawStatus {
    guard(|| {
        let format = ImageFormat::from_name(c_text(format, "format")?)?;
        set_with(kernel, name, |gpu| ArgumentValue::texels(gpu, handle!(buffer), offset, length, format))
    })
}

/// Sets a specialisation constant or a WGSL override. Here `name` is its name, or its id in decimal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_specialize(
    kernel: *mut KernelHandle,
    name: *const c_char,
    element_type: ElementType,
    value: *const c_void,
) -> RawStatus {
    guard(|| {
        let (scalar, bytes) = typed(element_type, value, 1)?;
        handle!(kernel).kernel.lock().specialize(c_text(name, "name")?, scalar, &bytes)
    })
}
