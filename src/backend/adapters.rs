//! Finding devices, and choosing one.

use super::contract::Backend;
use super::portable::Portable;
use super::vulkan::{self, instance};
use super::webgpu::{Builtin, Webgpu};
use crate::base::{Result, text, threads};
use crate::{BackendKind, Options};
use wgpu_hal::{DynExposedAdapter, ExposedAdapter, Instance, api};
use wgpu_types::{AdapterInfo, DeviceType};

const APIS: &str = if cfg!(target_vendor = "apple") {
    "Metal or Vulkan"
} else if cfg!(windows) {
    "Vulkan or DX12"
} else {
    "Vulkan"
};

const WHAT_TO_INSTALL: &str = if cfg!(any(target_vendor = "apple", windows)) {
    "update the system and your GPU's driver"
} else {
    "install the Vulkan loader and your GPU's driver; on Debian, `apt-get install libvulkan1 mesa-vulkan-drivers` \
    covers AMD and Intel, and adds lavapipe, which runs on the CPU"
};

pub enum Adapter {
    /// Every back end can open it.
    Vulkan(Box<ExposedAdapter<api::Vulkan>>),
    #[cfg_attr(not(any(target_vendor = "apple", windows)), expect(dead_code, reason = "only Vulkan is here"))]
    Other(Box<DynExposedAdapter>),
}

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

/// Every device of every API, each in the system's order. Of two that are as capable the earlier is
/// chosen, so Metal comes before Vulkan, which Apple only emulates, and Vulkan before DX12, which
/// runs fewer kernels. None at all is an error that says what to install.
pub fn enumerate() -> Result<Vec<Adapter>> {
    let found = [
        #[cfg(target_vendor = "apple")]
        adapters_of::<api::Metal>(),
        instance::load().and_then(|entry| instance::create(entry, false)).map(|instance| of_vulkan(&instance)),
        #[cfg(windows)]
        adapters_of::<api::Dx12>(),
    ];
    let causes: String =
        found.iter().filter_map(|found| Some(format!(" ({})", found.as_ref().err()?.message()))).collect();
    let adapters: Vec<_> = found.into_iter().flatten().flatten().collect();
    ensure!(!adapters.is_empty(), Unavailable, "there is no {APIS} device{causes}: {WHAT_TO_INSTALL}");
    Ok(adapters)
}

/// Lists the devices that could be opened.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    threads::on_large_stack(|| Ok(enumerate()?.iter().map(Adapter::info).collect()))
}

/// The devices of one Vulkan instance.
pub fn of_vulkan(instance: &instance::Instance) -> Vec<Adapter> {
    // SAFETY: each adapter keeps what it needs of the instance alive.
    unsafe { instance.enumerate_adapters(None) }.into_iter().map(|exposed| Adapter::Vulkan(Box::new(exposed))).collect()
}

#[cfg(any(target_vendor = "apple", windows))]
fn adapters_of<A: wgpu_hal::Api>() -> Result<Vec<Adapter>> {
    let descriptor = wgpu_hal::InstanceDescriptor {
        name: "halyard",
        flags: wgpu_types::InstanceFlags::empty(),
        memory_budget_thresholds: Default::default(),
        backend_options: Default::default(),
        telemetry: None,
        display: None,
    };
    // SAFETY: the descriptor is valid, and each adapter keeps what it needs of the instance alive.
    let found = unsafe { A::Instance::init(&descriptor).map(|instance| instance.enumerate_adapters(None)) };
    let found = found.map_err(|cause| error!(Unavailable, "{cause}"))?;
    Ok(found.into_iter().map(|exposed| Adapter::Other(Box::new(exposed.into()))).collect())
}

/// The device that the options name, or else the most capable.
pub fn choose(adapters: &[Adapter], options: &Options) -> Result<usize> {
    let names = || adapters.iter().map(|adapter| &adapter.raw_info().name);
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
    fn raw_info(&self) -> &AdapterInfo {
        match self {
            Self::Vulkan(exposed) => &exposed.info,
            Self::Other(exposed) => &exposed.info,
        }
    }

    fn rank(&self, low_power: bool) -> u8 {
        match self.raw_info().device_type {
            DeviceType::IntegratedGpu if low_power => 0,
            DeviceType::DiscreteGpu => 1,
            DeviceType::IntegratedGpu => 2,
            DeviceType::VirtualGpu | DeviceType::Other => 3,
            DeviceType::Cpu => 4,
        }
    }

    pub fn info(&self) -> DeviceInfo {
        let info = self.raw_info();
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
        Ok(match (self, options.backend.or(options.portable.then_some(BackendKind::Portable))) {
            (Self::Vulkan(exposed), None | Some(BackendKind::Vulkan)) => {
                Box::new(vulkan::Vulkan::open(*exposed, options)?)
            }
            (Self::Other(exposed), Some(BackendKind::Vulkan)) => {
                let AdapterInfo { name, backend, .. } = exposed.info;
                fail!(Unavailable, "the vulkan back end cannot run {name}, which is reached through {backend:?}")
            }
            (Self::Vulkan(exposed), Some(BackendKind::Webgpu)) => {
                Box::new(Webgpu::new(Builtin::on_vulkan(*exposed)?, options))
            }
            (Self::Other(exposed), Some(BackendKind::Webgpu)) => {
                Box::new(Webgpu::new(Builtin::on_other(*exposed)?, options))
            }
            (Self::Vulkan(exposed), _) => Box::new(Portable::open((*exposed).into(), options)?),
            (Self::Other(exposed), _) => Box::new(Portable::open(*exposed, options)?),
        })
    }
}
