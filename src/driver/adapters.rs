//! Finding devices, and choosing one.

use super::{Backend, vulkan};
use crate::Options;
use crate::base::{Result, text};
use wgpu_hal::{ExposedAdapter, Instance};
use wgpu_types::DeviceType;

const WHAT_TO_INSTALL: &str = "install the Vulkan loader and your GPU's driver; on Debian, `apt-get install libvulkan1 \
    mesa-vulkan-drivers` covers AMD and Intel, and adds lavapipe, which runs on the CPU";

pub struct Adapter(ExposedAdapter<wgpu_hal::api::Vulkan>);

/// A device that could be opened.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What its driver calls it.
    pub name: String,
    /// Such as "discrete GPU" or "CPU".
    pub kind: String,
    /// The graphics API that it is reached through.
    pub backend: String,
    /// Its driver's name and version.
    pub driver: String,
}

/// Every device, in the system's order. None at all is an error that says what to install.
pub fn enumerate() -> Result<Vec<Adapter>> {
    let descriptor = wgpu_hal::InstanceDescriptor {
        name: "halyard",
        flags: wgpu_types::InstanceFlags::empty(),
        memory_budget_thresholds: Default::default(),
        backend_options: Default::default(),
        telemetry: None,
        display: None,
    };
    // SAFETY: the descriptor is valid, and each adapter keeps the instance alive.
    let adapters =
        unsafe { wgpu_hal::vulkan::Instance::init(&descriptor).map(|instance| instance.enumerate_adapters(None)) };
    let adapters =
        adapters.map_err(|cause| error!(Unavailable, "there is no Vulkan device ({cause}): {WHAT_TO_INSTALL}"))?;
    ensure!(!adapters.is_empty(), Unavailable, "there is no Vulkan device: {WHAT_TO_INSTALL}");
    Ok(adapters.into_iter().map(Adapter).collect())
}

/// The device that the options name, or else the most capable.
pub fn choose(adapters: &[Adapter], options: &Options) -> Result<usize> {
    let names = || adapters.iter().map(|adapter| &adapter.0.info.name);
    let index = match options.device.as_deref().map(str::trim) {
        None => (0..adapters.len()).min_by_key(|&index| adapters[index].rank(options.low_power)),
        Some(wanted) => match wanted.parse::<usize>() {
            Ok(index) if index < adapters.len() => Some(index),
            // A longer number is more likely a model, such as 4090.
            Ok(..100) => None,
            _ => names().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())),
        },
    };
    index.ok_or_else(|| {
        let known = text::list(names().enumerate().map(|(index, name)| format!("{index}: {name}")));
        error!(NotFound, "no device is `{}`; there are {known}", options.device.as_deref().unwrap_or_default())
    })
}

impl Adapter {
    fn rank(&self, low_power: bool) -> u8 {
        match self.0.info.device_type {
            DeviceType::IntegratedGpu if low_power => 0,
            DeviceType::DiscreteGpu => 1,
            DeviceType::IntegratedGpu => 2,
            DeviceType::VirtualGpu | DeviceType::Other => 3,
            DeviceType::Cpu => 4,
        }
    }

    pub fn info(&self) -> DeviceInfo {
        let info = &self.0.info;
        let kind = match info.device_type {
            DeviceType::DiscreteGpu => "discrete GPU",
            DeviceType::IntegratedGpu => "integrated GPU",
            DeviceType::VirtualGpu => "virtual GPU",
            DeviceType::Cpu => "CPU",
            DeviceType::Other => "other",
        };
        let driver = format!("{} {}", info.driver, info.driver_info);
        DeviceInfo { name: info.name.clone(), kind: kind.into(), backend: format!("{:?}", info.backend), driver }
    }

    pub fn open(self, options: &Options) -> Result<Box<dyn Backend>> {
        ensure!(!options.portable, Unimplemented, "this build has no portable back end");
        Ok(Box::new(vulkan::Vulkan::open(self.0, options)?))
    }
}
