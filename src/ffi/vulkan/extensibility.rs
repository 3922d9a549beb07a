//! What a host turns on before iree_hal_vulkan_wrap_device. halyard_vulkan_advice_create gives more.
//!
//! Ownership: the names are static.
//! Threads: any.

use super::types::*;
use crate::backend::vulkan::instance::VALIDATION_LAYER;
use crate::ffi::prelude::*;

/// Lists layers or extensions. With `out_string_values` NULL it only counts them. None is required: the instance and the
/// device must be of Vulkan 1.2 or later, with the feature timelineSemaphore.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_vulkan_query_extensibility_set(
    requested_features: VulkanFeatures,
    set: ExtensibilitySet,
    string_capacity: HostSize,
    out_string_count: *mut HostSize,
    out_string_values: *mut *const c_char,
) -> RawStatus {
    guard(|| {
        let (count, wants) = (out!(out_string_count).cleared(), |features| requested_features & features != 0);
        ensure!(set < EXTENSIBILITY_SET_COUNT, InvalidArgument, "{set} is not an extensibility set");
        let names: &[&CStr] = match set {
            EXTENSIBILITY_INSTANCE_LAYERS_OPTIONAL if wants(FEATURE_ENABLE_VALIDATION_LAYERS) => &[VALIDATION_LAYER],
            EXTENSIBILITY_INSTANCE_EXTENSIONS_OPTIONAL
                if wants(FEATURE_ENABLE_DEBUG_UTILS | FEATURE_ENABLE_TRACING) =>
            {
                &[ash::ext::debug_utils::NAME]
            }
            EXTENSIBILITY_DEVICE_EXTENSIONS_OPTIONAL => &[ash::khr::portability_subset::NAME],
            _ => &[],
        };
        if out_string_values.is_null() {
            return count.set(names.len());
        }
        let names: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        deliver_list(&names, string_capacity, out_string_values, out_string_count)
    })
}
