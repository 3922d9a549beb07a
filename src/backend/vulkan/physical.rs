//! A physical device, as its driver describes it. wgpu-hal's own list leaves out those that cannot draw.

use super::instance::Instance;
use crate::backend::{Workaround, Workarounds};
use crate::base::Result;
use ash::{khr, vk};
use std::ffi::CStr;
use wgpu_hal::{ExposedAdapter, api};
use wgpu_types::{AdapterInfo, Backend, DeviceType};

pub struct PhysicalDevice {
    pub raw: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
    /// The lower of its own version of Vulkan and its instance's.
    pub version: u32,
    pub families: Vec<vk::QueueFamilyProperties>,
    pub info: AdapterInfo,
    pub workarounds: Workarounds,
    extensions: Vec<vk::ExtensionProperties>,
    pub instance: Instance,
}

impl PhysicalDevice {
    /// Those of the instance's devices that can compute.
    pub fn all(instance: &Instance) -> Result<Vec<Self>> {
        // SAFETY: the instance is alive.
        let listed = unsafe { instance.shared_instance().raw_instance().enumerate_physical_devices() }?;
        // SAFETY: each is that instance's.
        let all = listed.into_iter().map(|raw| unsafe { Self::new(instance, raw) }).collect::<Result<Vec<_>>>()?;
        let computes = |family: &vk::QueueFamilyProperties| family.queue_flags.contains(vk::QueueFlags::COMPUTE);
        Ok(all.into_iter().filter(|device| device.families.iter().any(computes)).collect())
    }

    /// Refuses a handle that is not the instance's.
    pub fn find(instance: &Instance, raw: vk::PhysicalDevice) -> Result<Self> {
        let found = Self::all(instance)?.into_iter().find(|device| device.raw == raw);
        found.ok_or_else(|| error!(InvalidArgument, "the VkPhysicalDevice {raw:?} is not one of the instance's"))
    }

    /// # Safety
    /// `raw` is the instance's.
    unsafe fn new(instance: &Instance, raw: vk::PhysicalDevice) -> Result<Self> {
        let (calls, mut driver) =
            (instance.shared_instance().raw_instance(), vk::PhysicalDeviceDriverProperties::default());
        // SAFETY: the caller's contract, and the driver is asked about itself only where it can answer.
        unsafe {
            let properties = calls.get_physical_device_properties(raw);
            let version = properties.api_version.min(instance.shared_instance().instance_api_version());
            let extensions = calls.enumerate_device_extension_properties(raw)?;
            let is_described = version >= vk::API_VERSION_1_2
                || (version >= vk::API_VERSION_1_1 && lists(&extensions, khr::driver_properties::NAME));
            if is_described {
                let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
                calls.get_physical_device_properties2(raw, &mut chain);
            }
            let mut info = describe(&properties, &driver);
            if is_described && driver.conformance_version.major == 0 {
                info.driver_info += ", not conformant";
            }
            let workarounds = Workarounds::of(&info, Some(driver.driver_id));
            let families = calls.get_physical_device_queue_family_properties(raw);
            Ok(Self { raw, properties, version, families, info, workarounds, extensions, instance: instance.clone() })
        }
    }

    pub fn handles(&self) -> (&ash::Instance, vk::PhysicalDevice) {
        (self.instance.shared_instance().raw_instance(), self.raw)
    }

    pub fn has_extension(&self, name: &CStr) -> bool {
        lists(&self.extensions, name)
    }

    /// Whether raw Vulkan can run it, and is safe to choose unasked.
    pub fn suits_raw_vulkan(&self) -> bool {
        self.version >= vk::API_VERSION_1_2 && !self.workarounds.has(Workaround::NoTimelineSemaphores)
    }

    /// wgpu-hal uses only the first queue family, and needs it to draw.
    pub fn suits_wgpu(&self) -> bool {
        self.families[0].queue_flags.contains(vk::QueueFlags::GRAPHICS)
    }

    /// For the back ends that go through wgpu-hal.
    pub fn expose(&self) -> Result<ExposedAdapter<api::Vulkan>> {
        let name = &self.info.name;
        ensure!(self.suits_wgpu(), Unavailable, "{name} only computes, so only the vulkan back end can run it");
        let exposed = self.instance.expose_adapter(self.raw);
        exposed.ok_or_else(|| error!(Unavailable, "{name} has Vulkan 1.0, without the extensions that wgpu needs"))
    }
}

fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

fn describe(device: &vk::PhysicalDeviceProperties, driver: &vk::PhysicalDeviceDriverProperties) -> AdapterInfo {
    let text = |text: Option<&CStr>| text.unwrap_or_default().to_string_lossy().into_owned();
    let kind = match device.device_type {
        vk::PhysicalDeviceType::DISCRETE_GPU => DeviceType::DiscreteGpu,
        vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceType::IntegratedGpu,
        vk::PhysicalDeviceType::VIRTUAL_GPU => DeviceType::VirtualGpu,
        vk::PhysicalDeviceType::CPU => DeviceType::Cpu,
        _ => DeviceType::Other,
    };
    AdapterInfo {
        name: text(device.device_name_as_c_str().ok()),
        vendor: device.vendor_id,
        device: device.device_id,
        driver: text(driver.driver_name_as_c_str().ok()),
        driver_info: text(driver.driver_info_as_c_str().ok()),
        ..AdapterInfo::new(kind, Backend::Vulkan)
    }
}
