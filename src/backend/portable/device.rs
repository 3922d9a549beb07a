//! wgpu-hal's device and queue, which each of their objects keeps alive.

use super::capabilities;
use crate::Options;
use crate::backend::Properties;
use crate::backend::serials::device_lost;
use crate::base::{Error, Result};
use ash::vk;
use wgpu_hal::{self as hal, DeviceError};

/// The fields are in the order that they must drop.
pub struct SharedDevice {
    pub queue: Box<dyn hal::DynQueue>,
    pub device: Box<dyn hal::DynDevice>,
    /// With only the features that were turned on.
    pub exposed: hal::DynExposedAdapter,
    pub properties: Properties,
    pub options: Options,
}

impl From<DeviceError> for Error {
    fn from(cause: DeviceError) -> Self {
        match cause {
            DeviceError::OutOfMemory => error!(ResourceExhausted, "the device is out of memory"),
            DeviceError::Lost => device_lost(),
            DeviceError::Unexpected => error!(Internal, "the device's driver reports an unexpected error"),
        }
    }
}

impl SharedDevice {
    pub fn open(mut exposed: hal::DynExposedAdapter, options: &Options) -> Result<Self> {
        exposed.features &= capabilities::WANTED;
        let mut properties = capabilities::properties(&exposed)?;
        // Blocks are pooled already, so wgpu-hal's own pool should hold little in reserve.
        let hints = wgpu_types::MemoryHints::MemoryUsage;
        let (features, limits) = (exposed.features, &exposed.capabilities.limits);
        // wgpu knows neither of these, which every device of Vulkan 1.2 has.
        let mut layouts =
            vk::PhysicalDeviceUniformBufferStandardLayoutFeatures::default().uniform_buffer_standard_layout(true);
        let mut types =
            vk::PhysicalDeviceShaderSubgroupExtendedTypesFeatures::default().shader_subgroup_extended_types(true);
        let (layouts, types) = (&mut layouts, &mut types);
        // SAFETY: the features and limits are the adapter's own.
        let opened = unsafe {
            match exposed.adapter.as_any().downcast_ref::<hal::vulkan::Adapter>() {
                Some(it) if it.physical_device_capabilities().properties().api_version >= vk::API_VERSION_1_2 => {
                    let add: Box<hal::vulkan::CreateDeviceCallback> =
                        Box::new(|it| *it.create_info = it.create_info.push_next(layouts).push_next(types));
                    it.open_with_callback(features, limits, &hints, Some(add)).map(Into::into)
                }
                vulkan => {
                    if vulkan.is_some() {
                        properties.features.remove("shaderSubgroupExtendedTypes");
                    }
                    exposed.adapter.open(features, limits, &hints)
                }
            }
        };
        let hal::DynOpenDevice { device, queue } =
            opened.map_err(|cause| error!(Unavailable, "cannot open {}: {cause}", properties.name))?;
        Ok(Self { queue, device, exposed, properties, options: options.clone() })
    }
}
