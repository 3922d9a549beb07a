//! The host's own VkDevice.
//!
//! Ownership: borrows its arguments. Vulkan's objects stay the host's, and must outlast all that is made from them.
//! Threads: any.

use crate::backend::vulkan::{self, Advice, HostDevice, PhysicalDevice, instance};
use crate::device::Gpu;
use crate::driver::device::HalDevice;
use crate::ffi::halyard::options::{OptionsHandle, resolve};
use crate::ffi::prelude::*;
use crate::ffi::vulkan::symbols::Symbols;
use crate::ffi::vulkan::types::*;
use ash::vk;

#[doc(alias = "VkQueue")]
pub type VulkanQueue = *mut c_void;
#[doc(alias = "VkDeviceCreateInfo")]
pub type VulkanCreateInfo = c_void;

/// A lock on the queues that the host shares with Halyard, which calls both functions around each use of one, on any
/// thread. They must not call Halyard, and nor must the host while it holds the lock.
#[doc(alias = "halyard_vulkan_queue_lock_t")]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct QueueLock {
    lock: Option<unsafe extern "C" fn(user_data: *mut c_void, queue: VulkanQueue)>,
    unlock: Option<unsafe extern "C" fn(user_data: *mut c_void, queue: VulkanQueue)>,
    user_data: *mut c_void,
}

/// A device that the host has made.
#[doc(alias = "halyard_vulkan_device_t")]
#[repr(C)]
pub struct HostDescription {
    /// NULL stands for the system's loader.
    syms: *const Symbols,
    instance: VulkanInstance,
    /// The instance's apiVersion, which is 1.2 or later.
    api_version: u32,
    physical_device: VulkanPhysicalDevice,
    device: VulkanDevice,
    /// What vkCreateDevice was given, which is read only during the call. It has the feature timelineSemaphore.
    create_info: *const VulkanCreateInfo,
    /// The queues that Halyard may use. It takes the first two.
    queues: QueueSet,
    /// All zeros if the host does not use those queues.
    queue_lock: QueueLock,
}

/// The handles of a device on the vulkan back end.
#[doc(alias = "halyard_vulkan_handles_t")]
#[repr(C)]
pub struct DeviceHandles {
    instance: VulkanInstance,
    physical_device: VulkanPhysicalDevice,
    device: VulkanDevice,
    queue_family_index: u32,
    /// File descriptors can be shared only with a device that has the same one, in Vulkan or CUDA.
    device_uuid: [u8; 16],
}

crate::ffi::halyard::handle_type! {
    #[doc(alias = "halyard_vulkan_advice_t")]
    struct AdviceHandle(Advice) as Advice
}

// SAFETY: the host's functions may be called on any thread.
unsafe impl Send for QueueLock {}
// SAFETY: as above.
unsafe impl Sync for QueueLock {}

impl vulkan::QueueLock for QueueLock {
    fn lock(&self, queue: vk::Queue) {
        // SAFETY: the host gave this function for these arguments.
        self.lock.inspect(|lock| unsafe { lock(self.user_data, to_c(queue)) });
    }

    fn unlock(&self, queue: vk::Queue) {
        // SAFETY: as above.
        self.unlock.inspect(|unlock| unsafe { unlock(self.user_data, to_c(queue)) });
    }
}

fn borrow(syms: *const Symbols, raw: VulkanInstance, api_version: u32) -> Result<instance::Instance> {
    let entry = optional!(syms).map_or_else(instance::load, |syms| Ok((**syms).clone()))?;
    // SAFETY: the host vouches for its instance.
    unsafe { instance::borrow(entry, from_c(raw), api_version) }
}

/// Finds out all that Halyard can use of a physical device, for the host to turn on. `syms` and `api_version` are as in
/// halyard_vulkan_device_t.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_vulkan_advice_create(
    syms: *const Symbols,
    instance: VulkanInstance,
    api_version: u32,
    physical_device: VulkanPhysicalDevice,
    host_allocator: HostAllocator,
    out_advice: *mut *mut AdviceHandle,
) -> RawStatus {
    guard_new(out_advice, || {
        let physical = PhysicalDevice::find(&borrow(syms, instance, api_version)?, from_c(physical_device))?;
        AdviceHandle::create(host_allocator, Advice::new(&physical, false)?)
    })
}

/// The queues, extensions and chain of features, to give to vkCreateDevice as they are or to add to the host's own.
/// Ownership: the result lasts as long as `advice`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_vulkan_advice_create_info(advice: *const AdviceHandle) -> *const VulkanCreateInfo {
    quietly(|| Ok(std::ptr::from_ref(&handle!(advice).info).cast()))
}

/// Frees advice. NULL is allowed.
/// Ownership: consumes `advice`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_vulkan_advice_release(advice: *mut AdviceHandle) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(advice) }
}

/// Makes a HAL device on the host's, with the features that the host turned on. The options that choose a device and a
/// back end have no effect.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_vulkan_wrap_device(
    host_device: *const HostDescription,
    options: *const OptionsHandle,
    host_allocator: HostAllocator,
    out_device: *mut *mut Device,
) -> RawStatus {
    guard_new(out_device, || {
        let HostDescription {
            syms,
            instance,
            api_version,
            physical_device,
            device,
            create_info,
            ref queues,
            queue_lock,
        } = *arg!(host_device);
        let is_paired = queue_lock.lock.is_some() == queue_lock.unlock.is_some();
        ensure!(is_paired, InvalidArgument, "queue_lock has only one of its two functions");
        let create_info = create_info.cast::<vk::DeviceCreateInfo>();
        let host = HostDevice {
            instance: borrow(syms, instance, api_version)?,
            physical: from_c(physical_device),
            device: from_c(device),
            create_info: Some(arg!(create_info)),
            family: queues.queue_family_index,
            queue_indices: queues.queue_indices,
            other_family: None,
            lock: Some(Box::new(queue_lock)),
        };
        // SAFETY: the host vouches for its device.
        HalDevice::create(unsafe { Gpu::wrap_vulkan(host, resolve(options)?) }?, b"vulkan", host_allocator)
    })
}

/// Gives the handles of a device, whether the host's or Halyard's own.
/// Ownership: they last as long as the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_vulkan_device_handles(
    device: *mut Device,
    out_handles: *mut DeviceHandles,
) -> RawStatus {
    guard(|| {
        let found = HalDevice::of(handle!(device))?.gpu().vulkan()?.handles();
        out!(out_handles).set(DeviceHandles {
            instance: to_c(found.instance),
            physical_device: to_c(found.physical),
            device: to_c(found.device),
            queue_family_index: found.family,
            device_uuid: found.uuid,
        })
    })
}
