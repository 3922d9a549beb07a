//! HAL devices and drivers on the host's VkDevice or VkInstance. They are always on the vulkan back end, and take their
//! other options from the HALYARD_* variables.
//!
//! Ownership: borrows its arguments. Vulkan's objects stay the host's, and must outlast all that is made from them.
//! Threads: any.

use super::symbols::Symbols;
use super::types::*;
use crate::backend::vulkan::{HostDevice, instance};
use crate::device::Gpu;
use crate::driver::device::HalDevice;
use crate::driver::factory::HalDriver;
use crate::ffi::prelude::*;
use crate::{BackendKind, Options};
use ash::vk;

const DEFAULTS: VulkanDeviceOptions = VulkanDeviceOptions { flags: DEVICE_FLAG_NONE };

/// Sets the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_vulkan_device_options_initialize(out_options: *mut VulkanDeviceOptions) {
    optional_out!(out_options).put(DEFAULTS)
}

/// Makes a HAL device on the host's, which is of Vulkan 1.2 or later and has the feature timelineSemaphore. It assumes no
/// other feature, and that the host leaves the compute queues alone while any HAL work is queued;
/// halyard_vulkan_wrap_device can be told more. `transfer_queue_set` may be NULL. Its queues are not used, but buffers are
/// shared with its family.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_vulkan_wrap_device(
    identifier: StringView,
    options: *const VulkanDeviceOptions,
    instance_syms: *const Symbols,
    instance: VulkanInstance,
    physical_device: VulkanPhysicalDevice,
    logical_device: VulkanDevice,
    compute_queue_set: *const QueueSet,
    transfer_queue_set: *const QueueSet,
    host_allocator: HostAllocator,
    out_device: *mut *mut Device,
) -> RawStatus {
    guard_new(out_device, || {
        arg!(options);
        let (entry, compute) = ((**handle!(instance_syms)).clone(), arg!(compute_queue_set));
        // SAFETY: the host vouches for its handles.
        let gpu = unsafe {
            let host = HostDevice {
                instance: instance::borrow(entry, from_c(instance), vk::API_VERSION_1_2)?,
                physical: from_c(physical_device),
                device: from_c(logical_device),
                create_info: None,
                family: compute.queue_family_index,
                queue_indices: compute.queue_indices,
                other_family: transfer_queue_set
                    .as_ref()
                    .filter(|set| set.queue_indices != 0)
                    .map(|set| set.queue_family_index),
                lock: None,
            };
            Gpu::wrap_vulkan(host, Options::from_environment()?)?
        };
        HalDevice::create(gpu, identifier.bytes(), host_allocator)
    })
}

/// Sets the defaults, with Vulkan 1.2.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_vulkan_driver_options_initialize(out_options: *mut VulkanDriverOptions) {
    optional_out!(out_options).put(VulkanDriverOptions {
        api_version: vk::API_VERSION_1_2,
        requested_features: 0,
        debug_verbosity: 0,
        device_options: DEFAULTS,
    })
}

/// Makes a driver with a VkInstance of its own.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_vulkan_driver_create(
    identifier: StringView,
    options: *const VulkanDriverOptions,
    syms: *mut Symbols,
    host_allocator: HostAllocator,
    out_driver: *mut *mut Driver,
) -> RawStatus {
    guard_new(out_driver, || {
        let (options, entry) = (arg!(options), (**handle!(syms)).clone());
        // SAFETY: asking has no conditions.
        let offered = unsafe { entry.try_enumerate_instance_version() }?.unwrap_or(vk::API_VERSION_1_0);
        let [wanted, offered] =
            [options.api_version, offered].map(|it| (vk::api_version_major(it), vk::api_version_minor(it)));
        ensure!(
            wanted <= offered,
            Unavailable,
            "Vulkan {}.{} is wanted, and the loader has {}.{}",
            wanted.0,
            wanted.1,
            offered.0,
            offered.1
        );
        let instance = instance::create(entry, options.requested_features & FEATURE_ENABLE_VALIDATION_LAYERS != 0)?;
        create_driver(identifier, options, instance, host_allocator)
    })
}

/// Makes a driver whose devices are made on the host's VkInstance.
/// Ownership: release the result, and its devices, before the instance is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_vulkan_driver_create_using_instance(
    identifier: StringView,
    options: *const VulkanDriverOptions,
    instance_syms: *mut Symbols,
    instance: VulkanInstance,
    host_allocator: HostAllocator,
    out_driver: *mut *mut Driver,
) -> RawStatus {
    guard_new(out_driver, || {
        let (options, entry) = (arg!(options), (**handle!(instance_syms)).clone());
        // SAFETY: the host vouches for its instance.
        let instance = unsafe { instance::borrow(entry, from_c(instance), options.api_version) }?;
        create_driver(identifier, options, instance, host_allocator)
    })
}

fn create_driver(
    identifier: StringView,
    given: &VulkanDriverOptions,
    instance: instance::Instance,
    allocator: HostAllocator,
) -> Result<Ref<Driver>> {
    let prefers_compute_family = given.device_options.flags & DEVICE_FLAG_DEDICATED_COMPUTE_QUEUE != 0;
    let options =
        Options { backend: Some(BackendKind::Vulkan), prefers_compute_family, ..Options::from_environment()? };
    HalDriver { identifier: identifier.bytes().into(), options, instance: Some(instance) }.create(allocator)
}
