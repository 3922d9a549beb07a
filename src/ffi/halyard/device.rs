//! Ways to a device.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use super::options::{OptionsHandle, resolve};
use crate::driver::device::Opened;
use crate::driver::{Gpu, factory};
use crate::ffi::prelude::*;

/// Opens the device that the options name, or else the most capable.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_device_create(
    options: *const OptionsHandle,
    host_allocator: HostAllocator,
    out_device: *mut *mut Device,
) -> RawStatus {
    guard_new(out_device, || Opened::create(Gpu::open(resolve(options)?)?, factory::NAME.as_bytes(), host_allocator))
}

/// The factory of the `webgpu` driver, to register in any copy of IREE.
/// Ownership: the result is static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_driver_factory() -> *const Factory {
    &factory::FACTORY
}

/// Registers the `webgpu` driver. The registry may be that of the host's own copy of IREE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_webgpu_driver_module_register(registry: *mut Registry) -> RawStatus {
    guard(|| arg!(registry).register(&factory::FACTORY))
}
