//! wgpu-hal's device and queue, which each of their objects keeps alive.

use crate::backend::Properties;
use crate::backend::serials::device_lost;
use crate::backend::wgpu_shared::{capabilities, opening};
use crate::base::{Error, Result};
use crate::{BackendKind, Options};
use wgpu_hal::{self as hal, DeviceError};
use wgpu_types::{Backend, DeviceType, Features};

/// The fields are in the order that they must drop.
pub struct SharedDevice {
    /// On Metal, a second view of the device, which compiles with safe maths.
    compiler: Option<Box<dyn hal::DynDevice>>,
    pub queue: Box<dyn hal::DynQueue>,
    pub device: Box<dyn hal::DynDevice>,
    /// With only the features that were turned on.
    pub exposed: hal::DynExposedAdapter,
    pub properties: Properties,
    /// How many bits of a timestamp count.
    pub timestamp_bits: u32,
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
        let mut properties = properties(&exposed)?;
        let (features, limits) = (exposed.features, &exposed.capabilities.limits);
        // SAFETY: the features and limits are the adapter's own.
        let opened = unsafe {
            match exposed.adapter.as_any().downcast_ref::<hal::vulkan::Adapter>() {
                Some(adapter) => opening::on_vulkan(adapter, features, limits, &mut properties).map(Into::into),
                None => exposed.adapter.open(features, limits, &opening::HINTS),
            }
        };
        let hal::DynOpenDevice { device, queue } =
            opened.map_err(|cause| error!(Unavailable, "cannot open {}: {cause}", properties.name))?;
        #[cfg(target_vendor = "apple")]
        let compiler = crate::backend::metal::with_safe_math(&*device, features, limits);
        #[cfg(not(target_vendor = "apple"))]
        let compiler = None;
        let timestamp_bits = timestamp_bits(&exposed);
        Ok(Self { compiler, queue, device, exposed, properties, timestamp_bits, options: options.clone() })
    }

    /// What makes pipelines. They are then the device's own.
    pub fn compiler(&self) -> &dyn hal::DynDevice {
        self.compiler.as_deref().unwrap_or(&*self.device)
    }
}

/// wgpu-hal uses the first queue family.
fn timestamp_bits(exposed: &hal::DynExposedAdapter) -> u32 {
    exposed.adapter.as_any().downcast_ref::<hal::vulkan::Adapter>().map_or(64, |adapter| {
        let instance = adapter.shared_instance().raw_instance();
        // SAFETY: the physical device is this instance's.
        let families = unsafe { instance.get_physical_device_queue_family_properties(adapter.raw_physical_device()) };
        families[0].timestamp_valid_bits
    })
}

fn properties(exposed: &hal::DynExposedAdapter) -> Result<Properties> {
    let info = &exposed.info;
    ensure!(exposed.features.contains(Features::IMMEDIATES), Unavailable, "{} has no push constants", info.name);
    let mut properties =
        capabilities::properties(BackendKind::Portable, info, exposed.features, &exposed.capabilities.limits);
    // Other integrated GPUs read memory that the host caches more slowly than their own.
    properties.unified_memory =
        properties.software || (info.backend, info.device_type) == (Backend::Metal, DeviceType::IntegratedGpu);
    properties.features.extend(without_format(exposed).map(String::from));
    Ok(properties)
}

/// What the device can do with storage images that have no format. wgpu has no feature for it, and Vulkan 1.3 needs none
/// to be turned on.
fn without_format(exposed: &hal::DynExposedAdapter) -> impl Iterator<Item = &'static str> {
    let vulkan = exposed.adapter.as_any().downcast_ref::<hal::vulkan::Adapter>().filter(|adapter| {
        let version = adapter.physical_device_capabilities().properties().api_version;
        version.min(adapter.shared_instance().instance_api_version()) >= ash::vk::API_VERSION_1_3
    });
    let offered = vulkan.map(|adapter| {
        // SAFETY: the physical device is this instance's.
        let it = unsafe {
            adapter.shared_instance().raw_instance().get_physical_device_features(adapter.raw_physical_device())
        };
        [it.shader_storage_image_read_without_format != 0, it.shader_storage_image_write_without_format != 0]
    });
    let offered = offered.unwrap_or([exposed.info.backend == Backend::Metal; 2]);
    let names = ["shaderStorageImageReadWithoutFormat", "shaderStorageImageWriteWithoutFormat"];
    names.into_iter().zip(offered).filter_map(|(name, is_offered)| is_offered.then_some(name))
}
