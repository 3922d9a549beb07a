//! Opening a device through wgpu-hal.

use crate::backend::Properties;
use ash::vk;
use wgpu_hal::{self as hal, vulkan};
use wgpu_types::{Features, Limits, MemoryHints};

/// wgpu-hal's own pool should hold little in reserve.
pub const HINTS: MemoryHints = MemoryHints::MemoryUsage;

/// Also turns on two features that wgpu does not know, which every device of Vulkan 1.2 has.
///
/// # Safety
/// The features and limits are within the adapter's.
pub unsafe fn on_vulkan(
    adapter: &vulkan::Adapter,
    features: Features,
    limits: &Limits,
    properties: &mut Properties,
) -> Result<hal::OpenDevice<hal::api::Vulkan>, hal::DeviceError> {
    let mut layouts =
        vk::PhysicalDeviceUniformBufferStandardLayoutFeatures::default().uniform_buffer_standard_layout(true);
    let mut types =
        vk::PhysicalDeviceShaderSubgroupExtendedTypesFeatures::default().shader_subgroup_extended_types(true);
    let (layouts, types) = (&mut layouts, &mut types);
    let add: Box<vulkan::CreateDeviceCallback> =
        Box::new(|it| *it.create_info = it.create_info.push_next(layouts).push_next(types));
    let is_1_2 = adapter.physical_device_capabilities().properties().api_version >= vk::API_VERSION_1_2;
    if !is_1_2 {
        properties.features.remove("shaderSubgroupExtendedTypes");
    }
    // SAFETY: the caller's contract.
    unsafe { adapter.open_with_callback(features, limits, &HINTS, is_1_2.then_some(add)) }
}
