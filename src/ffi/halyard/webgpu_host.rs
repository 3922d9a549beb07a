//! The host's own WGPUDevice, from Dawn, wgpu-native or another implementation of the stable webgpu.h.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use super::options::{OptionsHandle, resolve};
use super::webgpu::{HELD, WebgpuDevice};
use crate::backend::webgpu::{Host, HostDevice, Webgpu};
use crate::device::Gpu;
use crate::driver::buffer;
use crate::driver::device::HalDevice;
use crate::ffi::prelude::*;
use std::sync::Arc;

#[doc(alias = "WGPUInstance")]
pub type WebgpuInstance = *mut c_void;
#[doc(alias = "WGPUAdapter")]
pub type WebgpuAdapter = *mut c_void;
#[doc(alias = "WGPUBuffer")]
pub type WebgpuBuffer = *mut c_void;

/// A device that the host has made.
#[doc(alias = "halyard_webgpu_host_t")]
#[repr(C)]
pub struct WebgpuHost {
    instance: WebgpuInstance,
    /// It gives the device's name and subgroup sizes, and may be NULL.
    adapter: WebgpuAdapter,
    device: WebgpuDevice,
    /// Gives the function with a name such as "wgpuDeviceGetQueue", or NULL. `dlsym` will do, with the library as
    /// `user_data`.
    resolve: Option<unsafe extern "C" fn(user_data: *mut c_void, name: *const c_char) -> *mut c_void>,
    /// Both or neither. Halyard calls them around its uses of the device, on any thread, which a host needs if its
    /// implementation is not thread-safe. The host must not call Halyard while it holds that lock.
    lock: Option<unsafe extern "C" fn(user_data: *mut c_void)>,
    unlock: Option<unsafe extern "C" fn(user_data: *mut c_void)>,
    user_data: *mut c_void,
}

fn host_of(gpu: &Gpu) -> Result<(&Webgpu, &Host)> {
    let found = gpu.webgpu().ok().and_then(|webgpu| Some((webgpu, webgpu.provider()?)));
    found.ok_or_else(|| error!(FailedPrecondition, "the device is not on a host's WGPUDevice"))
}

/// Has iree_hal_webgpu_wrap_device and its relatives take the host's WGPUDevice, which then runs on the webgpu back end.
/// Halyard processes the instance's events, so the host's callbacks may run on its threads.
/// Ownership: it adds references to the instance and the device. Undo it with halyard_webgpu_device_release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_webgpu_device_register(
    host: *const WebgpuHost,
    options: *const OptionsHandle,
) -> RawStatus {
    guard(|| {
        let (WebgpuHost { instance, adapter, device, resolve: resolver, lock, unlock, user_data }, options) =
            (arg!(host), resolve(options)?);
        ensure!(!instance.is_null(), InvalidArgument, "the WGPUInstance is NULL");
        ensure!(!device.is_null(), InvalidArgument, "the WGPUDevice is NULL");
        ensure!(
            device.addr() % 2 == 0,
            InvalidArgument,
            "WGPUDevice {device:?} is Halyard's own, and needs no registering"
        );
        ensure!(lock.is_some() == unlock.is_some(), InvalidArgument, "only one of lock and unlock is given");
        let is_known = HELD.lock().iter().any(|gpu| gpu.webgpu_handle == device.addr());
        ensure!(!is_known, AlreadyExists, "WGPUDevice {device:?} is registered already");
        let given = HostDevice {
            instance: *instance,
            adapter: *adapter,
            device: *device,
            resolve: resolver.ok_or_else(|| crate::base::guard::null("resolve"))?,
            lock: lock.zip(*unlock),
            user_data: *user_data,
        };
        // SAFETY: the host vouches for its handles and functions.
        let gpu = Gpu::new(Arc::new(Webgpu::new(unsafe { Host::new(given) }?, &options)), options);
        HELD.lock().push(gpu);
        Ok(())
    })
}

/// Makes a HAL buffer of whole words of the host's, with no copy. It needs the usage Storage, and the others only where a
/// kernel takes it in their ways. Both sides submit to one queue, so their work runs in the order of its submission.
/// Ownership: release the result, which adds a reference to `buffer`. The host must not destroy that meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_webgpu_wrap_buffer(
    device: *mut Device,
    buffer: WebgpuBuffer,
    offset: DeviceSize,
    length: DeviceSize,
    out_buffer: *mut *mut Buffer,
) -> RawStatus {
    guard_new(out_buffer, || {
        let own = HalDevice::of(handle!(device))?;
        let (webgpu, host) = host_of(own.gpu())?;
        ensure!(!buffer.is_null(), InvalidArgument, "the WGPUBuffer is NULL");
        // SAFETY: the host vouches for its buffer.
        own.wrap_buffer(webgpu.wrap_buffer(unsafe { host.describe(buffer) }, offset, length)?, Default::default())
    })
}

/// Says where a device-local HAL buffer or subspan is.
/// Ownership: the WGPUBuffer lasts as long as the HAL buffer, or as a reference that the host adds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_webgpu_buffer_handle(
    buffer: *mut Buffer,
    out_handle: *mut WebgpuBuffer,
    out_offset: *mut DeviceSize,
) -> RawStatus {
    guard(|| {
        let (handle, offset) = (out!(out_handle).cleared(), out!(out_offset).cleared());
        let (gpu, region) = buffer::locate(handle!(buffer))?;
        handle.put(Host::pointer(host_of(gpu)?.0.share_buffer(&region)?));
        offset.set(region.offset)
    })
}
