//! Buffers and images that both the host's work and Halyard's use, with no copy. Order the two with semaphores. Those of
//! the host's are owned by Halyard's queue family, or are shared with it by VK_SHARING_MODE_CONCURRENT.
//!
//! Ownership: borrows its arguments. A handle lasts as long as the object that it came from.
//! Threads: any.

use crate::backend::ImageShape;
use crate::backend::vulkan::{HostBuffer, HostImage};
use crate::driver::buffer;
use crate::driver::device::HalDevice;
use crate::ffi::halyard::image::{ImageHandle, describe};
use crate::ffi::prelude::*;
use crate::ffi::vulkan::types::*;
use ash::vk;

#[doc(alias = "VkImage")]
pub type VulkanImage = *mut c_void;

/// A range of a VkBuffer.
#[doc(alias = "halyard_vulkan_buffer_t")]
#[repr(C)]
pub struct BufferDescription {
    device: VulkanDevice,
    buffer: VulkanBuffer,
    /// Its VkBufferUsageFlags.
    usage: u32,
    offset: DeviceSize,
    length: DeviceSize,
}

/// A VkImage with one sample a texel, which is in VK_IMAGE_LAYOUT_GENERAL whenever Halyard's work begins or ends.
#[doc(alias = "halyard_vulkan_image_t")]
#[repr(C)]
pub struct ImageDescription {
    device: VulkanDevice,
    image: VulkanImage,
    /// Its VkImageUsageFlags.
    usage: u32,
}

/// Makes a HAL buffer of a range whose offset and length are multiples of 4. It needs the usage STORAGE_BUFFER, and the
/// others only where a kernel takes it in their ways.
/// Ownership: release the result. The host keeps the VkBuffer until `release_callback`, which may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_vulkan_wrap_buffer(
    device: *mut Device,
    host_buffer: *const BufferDescription,
    release_callback: BufferRelease,
    out_buffer: *mut *mut Buffer,
) -> RawStatus {
    guard_new(out_buffer, || {
        let (own, given) = (HalDevice::of(handle!(device))?, arg!(host_buffer));
        let host = HostBuffer {
            device: from_c(given.device),
            raw: from_c(given.buffer),
            offset: given.offset,
            length: given.length,
            usage: vk::BufferUsageFlags::from_raw(given.usage),
        };
        // SAFETY: the host vouches for its buffer.
        own.wrap_buffer(unsafe { own.gpu().vulkan()?.wrap_buffer(host) }?, release_callback)
    })
}

/// Says where a HAL buffer or subspan is. The rest of that VkBuffer belongs to others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_vulkan_buffer_handle(
    buffer: *mut Buffer,
    out_handle: *mut BufferDescription,
) -> RawStatus {
    guard(|| {
        let (gpu, region) = buffer::locate(handle!(buffer))?;
        let HostBuffer { device, raw, offset, length, usage } = gpu.vulkan()?.buffer(&region);
        out!(out_handle).set(BufferDescription {
            device: to_c(device),
            buffer: to_c(raw),
            usage: usage.as_raw(),
            offset,
            length,
        })
    })
}

/// As halyard_image_create, with the first mip level of the host's image, which has that format and size. It needs the
/// usage STORAGE or SAMPLED, and both TRANSFER usages to be read or written from the host.
/// Ownership: release the result. The host keeps the VkImage until then, and until the work that uses it has finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_vulkan_wrap_image(
    device: *mut Device,
    host_image: *const ImageDescription,
    format: *const c_char,
    dimensions: HostSize,
    size: *const u32,
    layers: u32,
    out_image: *mut *mut ImageHandle,
) -> RawStatus {
    guard_new(out_image, || {
        let (given, (format, size)) = (arg!(host_image), describe(format, dimensions, size, layers)?);
        let usage = vk::ImageUsageFlags::from_raw(given.usage);
        let host = HostImage { device: from_c(given.device), raw: from_c(given.image), usage };
        let (own, shape) = (crate::Device::of(handle!(device))?, ImageShape::new(format, &size, layers > 0)?);
        // SAFETY: the host vouches for its image.
        let inner = unsafe { own.inner().gpu().wrap_image(host, shape) }?;
        ImageHandle::create(arg!(device).host_allocator()?, crate::Image { inner, device: own })
    })
}

/// Gives an image's VkImage.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_vulkan_image_handle(
    image: *mut ImageHandle,
    out_handle: *mut ImageDescription,
) -> RawStatus {
    guard(|| {
        let image = handle!(image);
        let HostImage { device, raw, usage } = image.device.inner().gpu().vulkan()?.image(&image.inner);
        out!(out_handle).set(ImageDescription { device: to_c(device), image: to_c(raw), usage: usage.as_raw() })
    })
}
