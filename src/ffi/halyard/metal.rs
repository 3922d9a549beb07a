//! The functions of `halyard/metal.h` and `iree/hal/drivers/metal/builtin_executables.h`, which are written by hand and
//! document them.
#![cfg(target_vendor = "apple")]

use super::msl::Msl;
use crate::Options;
use crate::backend::metal;
use crate::device::builtins::metal::{Buffer, Device, Encoder, Kernels};
use crate::ffi::prelude::{DeviceSize, HostAllocator, HostSize, RawStatus, c_char, c_text, c_void, guard, quietly};
use objc2::rc::Retained;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_metal_function_create(
    device: *mut Device,
    msl: *const Msl,
    label: *const c_char,
    out_function: *mut *mut c_void,
) -> RawStatus {
    guard(|| {
        let (out, label) = (out!(out_function).cleared(), if label.is_null() { "" } else { c_text(label, "label")? });
        let (_, function) = metal::compile(arg!(device), &arg!(msl).compilation(label)?)?;
        out.set(Retained::into_raw(function).cast())
    })
}

/// IREE's `iree_hal_metal_builtin_executable_t`.
#[repr(C)]
pub struct MetalBuiltins {
    host_allocator: HostAllocator,
    entry_point_count: HostSize,
    kernels: Kernels,
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_metal_builtin_executable_create(
    device: *mut Device,
    host_allocator: HostAllocator,
    out_executable: *mut *mut MetalBuiltins,
) -> RawStatus {
    guard(|| {
        let out = out!(out_executable).cleared();
        let kernels = Kernels::compile(arg!(device), &Options::from_environment()?)?;
        let executable = host_allocator.allocate(size_of::<MetalBuiltins>())?.cast::<MetalBuiltins>();
        // SAFETY: the allocation is new and of this size.
        unsafe { executable.write(MetalBuiltins { host_allocator, entry_point_count: Kernels::COUNT, kernels }) };
        out.set(executable)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_metal_builtin_executable_destroy(executable: *mut MetalBuiltins) {
    quietly(|| {
        if !executable.is_null() {
            // SAFETY: the caller hands over what `create` made with this allocator.
            unsafe { executable.read().host_allocator.free(executable.cast()) };
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_metal_builtin_executable_fill_buffer(
    executable: *const MetalBuiltins,
    encoder: *mut Encoder,
    target_buffer: *mut Buffer,
    target_offset: DeviceSize,
    length: DeviceSize,
    pattern: u32,
) -> RawStatus {
    guard(|| arg!(executable).kernels.fill(arg!(encoder), arg!(target_buffer), target_offset, length, pattern))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_metal_builtin_executable_copy_buffer(
    executable: *const MetalBuiltins,
    encoder: *mut Encoder,
    source_buffer: *mut Buffer,
    source_offset: DeviceSize,
    target_buffer: *mut Buffer,
    target_offset: DeviceSize,
    length: DeviceSize,
) -> RawStatus {
    guard(|| {
        let (source, target) = ((arg!(source_buffer), source_offset), (arg!(target_buffer), target_offset));
        arg!(executable).kernels.copy(arg!(encoder), source, target, length)
    })
}
