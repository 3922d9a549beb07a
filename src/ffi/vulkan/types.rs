//! The types of IREE's Vulkan driver.

use crate::ffi::prelude::*;
use ash::vk::Handle;

c_enums! {
    iree_hal_vulkan_feature_bits_t: u32 {
        // Halyard's own instance gets the validation layer, where that is installed.
        FEATURE_ENABLE_VALIDATION_LAYERS = 1,
        // The rest have no effect: Halyard uses names, robustness and addresses wherever there are
        // any, has tracing of its own, and has no sparse buffers.
        FEATURE_ENABLE_DEBUG_UTILS = 2,
        FEATURE_ENABLE_TRACING = 4,
        FEATURE_ENABLE_ROBUST_BUFFER_ACCESS = 8,
        FEATURE_ENABLE_SPARSE_BINDING = 16,
        FEATURE_ENABLE_SPARSE_RESIDENCY_ALIASED = 48,
        FEATURE_ENABLE_BUFFER_DEVICE_ADDRESSES = 64,
    }
    iree_hal_vulkan_extensibility_set_e as iree_hal_vulkan_extensibility_set_t: u32 {
        EXTENSIBILITY_INSTANCE_LAYERS_REQUIRED = 0,
        EXTENSIBILITY_INSTANCE_LAYERS_OPTIONAL = 1,
        EXTENSIBILITY_INSTANCE_EXTENSIONS_REQUIRED = 2,
        EXTENSIBILITY_INSTANCE_EXTENSIONS_OPTIONAL = 3,
        EXTENSIBILITY_DEVICE_EXTENSIONS_REQUIRED = 4,
        EXTENSIBILITY_DEVICE_EXTENSIONS_OPTIONAL = 5,
        EXTENSIBILITY_SET_COUNT = 6,
    }
    iree_hal_vulkan_device_flag_bits_t: u32 {
        DEVICE_FLAG_NONE = 0,
        // A driver's devices use a queue family that cannot draw, where there is one.
        DEVICE_FLAG_DEDICATED_COMPUTE_QUEUE = 1,
    }
}

#[doc(alias = "VkInstance")]
pub type VulkanInstance = *mut c_void;
#[doc(alias = "VkPhysicalDevice")]
pub type VulkanPhysicalDevice = *mut c_void;
#[doc(alias = "VkDevice")]
pub type VulkanDevice = *mut c_void;
#[doc(alias = "VkDeviceMemory")]
pub type VulkanMemory = *mut c_void;
#[doc(alias = "VkBuffer")]
pub type VulkanBuffer = *mut c_void;
#[doc(alias = "VkSemaphore")]
pub type VulkanSemaphore = *mut c_void;
#[doc(alias = "iree_hal_vulkan_features_t")]
pub type VulkanFeatures = u32;
#[doc(alias = "iree_hal_vulkan_extensibility_set_t")]
pub type ExtensibilitySet = u32;
#[doc(alias = "iree_hal_vulkan_device_flags_t")]
pub type VulkanDeviceFlags = u32;

/// Queues of one family, with a bit for each one's index.
#[doc(alias = "iree_hal_vulkan_queue_set_t")]
#[repr(C)]
pub struct QueueSet {
    pub queue_family_index: u32,
    pub queue_indices: u64,
}

#[doc(alias = "iree_hal_vulkan_device_options_t")]
#[repr(C)]
pub struct VulkanDeviceOptions {
    pub flags: VulkanDeviceFlags,
}

#[doc(alias = "iree_hal_vulkan_driver_options_t")]
#[repr(C)]
pub struct VulkanDriverOptions {
    /// That of the host's instance, or the least that the driver's own must have.
    pub api_version: u32,
    pub requested_features: VulkanFeatures,
    /// It has no effect. The validation layer has its own settings.
    pub debug_verbosity: i32,
    pub device_options: VulkanDeviceOptions,
}

pub fn from_c<T: Handle>(handle: *mut c_void) -> T {
    T::from_raw(handle.expose_provenance() as u64)
}

pub fn to_c(handle: impl Handle) -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(handle.as_raw() as usize)
}
