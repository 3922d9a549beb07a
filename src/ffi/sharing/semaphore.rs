//! Timeline semaphores that order Halyard's work with the host's, with CUDA's or with another process's, on the device.
//! iree_hal_vulkan_semaphore_handle gives the VkSemaphore of a HAL semaphore. For memory's file descriptors, see
//! iree_hal_allocator_import_buffer and iree_hal_allocator_export_buffer.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::backend::Timeline;
use crate::backend::vulkan::Sharing;
use crate::device::queue;
use crate::driver::device::HalDevice;
use crate::driver::semaphore;
use crate::ffi::prelude::*;
use crate::ffi::vulkan::types::*;

fn create(device: &Device, timeline: impl FnOnce(Sharing) -> Result<Timeline>) -> Result<Ref<Semaphore>> {
    let own = HalDevice::of(device)?;
    semaphore::wrap(queue::Semaphore::wrap(timeline(own.gpu().vulkan()?)?), own.queue(), device.host_allocator()?)
}

/// Makes a HAL semaphore of a timeline semaphore of `owner`'s.
/// Ownership: release the result. The host keeps the VkSemaphore until then, and until the work that uses it has finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_vulkan_wrap_semaphore(
    device: *mut Device,
    owner: VulkanDevice,
    host_semaphore: VulkanSemaphore,
    out_semaphore: *mut *mut Semaphore,
) -> RawStatus {
    guard_new(out_semaphore, || {
        // SAFETY: the host vouches for its semaphore.
        create(handle!(device), |vulkan| unsafe { vulkan.wrap_timeline(from_c(owner), from_c(host_semaphore)) })
    })
}

/// Gives an opaque file descriptor of a HAL semaphore's timeline. The device needs VK_KHR_external_semaphore_fd.
/// Ownership: close the result, or give it to whatever imports it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_vulkan_export_semaphore(semaphore: *mut Semaphore, out_fd: *mut c_int) -> RawStatus {
    guard(|| {
        let result = out!(out_fd);
        result.put(-1);
        let (gpu, timeline) = semaphore::share(handle!(semaphore))?;
        result.set(gpu.vulkan()?.export_timeline(&timeline)?)
    })
}

/// Makes a HAL semaphore from the opaque file descriptor of a timeline semaphore.
/// Ownership: release the result. On success it closes `fd`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_vulkan_import_semaphore(
    device: *mut Device,
    fd: c_int,
    out_semaphore: *mut *mut Semaphore,
) -> RawStatus {
    // SAFETY: the host vouches for its file descriptor.
    guard_new(out_semaphore, || create(handle!(device), |vulkan| unsafe { vulkan.import_timeline(fd) }))
}
