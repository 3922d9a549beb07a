//! Ways to a device, and to an executable on it.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use super::options::{OptionsHandle, resolve};
use crate::device::Gpu;
use crate::driver::device::HalDevice;
use crate::driver::executable::HalExecutable;
use crate::driver::factory;
use crate::ffi::prelude::*;
use crate::program::Format;

/// Opens the device that the options name, or else the most capable.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_device_create(
    options: *const OptionsHandle,
    host_allocator: HostAllocator,
    out_device: *mut *mut Device,
) -> RawStatus {
    guard_new(out_device, || HalDevice::create(Gpu::open(resolve(options)?)?, factory::NAME.as_bytes(), host_allocator))
}

/// The factory of the `webgpu` driver, to register in any copy of IREE.
/// Ownership: the result is static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_driver_factory() -> *const Factory {
    crate::ffi::entry::prepare_process();
    &factory::FACTORY
}

/// Registers the `webgpu` driver. The registry may be that of the host's own copy of IREE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_webgpu_driver_module_register(registry: *mut Registry) -> RawStatus {
    guard(|| arg!(registry).register(&factory::FACTORY))
}

/// Loads a module that the builder saved. `executable_format` is empty, or names any format that holds SPIR-V.
/// Pipeline layouts may be left out, and are then inferred.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_spirv_executable_create(
    device: *mut Device,
    executable_params: *const ExecutableParams,
    host_allocator: HostAllocator,
    out_executable: *mut *mut Executable,
) -> RawStatus {
    create_executable(device, executable_params, host_allocator, out_executable, |name| {
        let format = if name.is_empty() { Some(Format::Tvm) } else { Format::from_name(name) };
        let format = format.filter(|format| !matches!(format, Format::IreeWgsl | Format::Wgsl));
        format.ok_or_else(|| error!(Unimplemented, "executable format `{name}` does not hold SPIR-V"))
    })
}

/// `format_named` decides what the parameters' `executable_format` stands for.
pub(super) fn create_executable(
    device: *mut Device,
    executable_params: *const ExecutableParams,
    host_allocator: HostAllocator,
    out_executable: *mut *mut Executable,
    format_named: impl FnOnce(&str) -> Result<Format>,
) -> RawStatus {
    guard_new(out_executable, || {
        let (gpu, params) = (HalDevice::of(handle!(device))?.gpu(), arg!(executable_params));
        HalExecutable::load(gpu, params, format_named(&params.executable_format.lossy())?, false, host_allocator)
    })
}
