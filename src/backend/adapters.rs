//! Finding devices, and choosing one.

use super::contract::Backend;
use super::portable::Portable;
use super::vulkan::{self, PhysicalDevice, instance};
#[cfg(feature = "webgpu")]
use super::webgpu::{Builtin, Webgpu};
use crate::base::{Result, helpers, text};
use crate::{BackendKind, Options};
use wgpu_hal::DynExposedAdapter;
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
    Vulkan(Box<PhysicalDevice>),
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
        adapters_of::<wgpu_hal::api::Metal>(Default::default()),
        instance::load().and_then(|entry| instance::create(entry, false)).and_then(|instance| of_vulkan(&instance)),
        #[cfg(windows)]
        of_dx12(),
    ];
    let causes: String =
        found.iter().filter_map(|found| Some(format!(" ({})", found.as_ref().err()?.message()))).collect();
    let adapters: Vec<_> = found.into_iter().flatten().flatten().collect();
    ensure!(!adapters.is_empty(), Unavailable, "there is no {APIS} device{causes}: {WHAT_TO_INSTALL}");
    Ok(adapters)
}

/// Lists the devices that could be opened.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    helpers::on_new_thread(|| Ok(enumerate()?.iter().map(Adapter::info).collect()))
}

/// The devices of one Vulkan instance.
pub fn of_vulkan(instance: &instance::Instance) -> Result<Vec<Adapter>> {
    Ok(PhysicalDevice::all(instance)?.into_iter().map(|physical| Adapter::Vulkan(physical.into())).collect())
}

/// With DXC if it can be loaded, and otherwise with FXC. Under DXC, wgpu-hal leaves out devices below shader model 6.
#[cfg(windows)]
fn of_dx12() -> Result<Vec<Adapter>> {
    use wgpu_types::{BackendOptions, Dx12Compiler};
    let with = |compiler, label: &str| -> Result<Vec<Adapter>> {
        let mut options = BackendOptions::default();
        options.dx12.shader_compiler = compiler;
        let mut adapters = adapters_of::<wgpu_hal::api::Dx12>(options)?;
        for adapter in &mut adapters {
            if let Adapter::Other(exposed) = adapter {
                exposed.info.driver_info += label;
            }
        }
        Ok(adapters)
    };
    let with_dxc = with(Dx12Compiler::DynamicDxc { dxc_path: "dxcompiler.dll".into() }, "with DXC");
    with_dxc
        .ok()
        .filter(|found| !found.is_empty())
        .map_or_else(|| with(Dx12Compiler::Fxc, super::workarounds::WITH_FXC), Ok)
}

#[cfg(any(target_vendor = "apple", windows))]
fn adapters_of<A: wgpu_hal::Api>(backend_options: wgpu_types::BackendOptions) -> Result<Vec<Adapter>> {
    use wgpu_hal::Instance;
    let descriptor = wgpu_hal::InstanceDescriptor {
        name: "halyard",
        flags: wgpu_types::InstanceFlags::empty(),
        memory_budget_thresholds: Default::default(),
        backend_options,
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
        None => (0..adapters.len()).min_by_key(|&index| adapters[index].rank(options)),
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
            Self::Vulkan(physical) => &physical.info,
            Self::Other(exposed) => &exposed.info,
        }
    }

    /// The back end that the options ask for, or else the one that suits it.
    fn backend(&self, options: &Options) -> BackendKind {
        let is_raw = matches!(self, Self::Vulkan(physical) if physical.suits_raw_vulkan() || !physical.suits_wgpu());
        options.backend.unwrap_or(if is_raw && !options.portable { BackendKind::Vulkan } else { BackendKind::Portable })
    }

    /// Lower is better. A device that its back end cannot run comes last.
    fn rank(&self, options: &Options) -> u8 {
        let can_run = match (self, self.backend(options)) {
            (Self::Vulkan(physical), BackendKind::Vulkan) => physical.version >= ash::vk::API_VERSION_1_2,
            (Self::Vulkan(physical), _) => physical.suits_wgpu(),
            (Self::Other(_), backend) => backend != BackendKind::Vulkan,
        };
        match self.raw_info().device_type {
            _ if !can_run => 5,
            DeviceType::IntegratedGpu if options.low_power => 0,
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
        Ok(match (self.backend(options), self) {
            (BackendKind::Vulkan, Self::Vulkan(physical)) => Box::new(vulkan::Vulkan::open(*physical, options)?),
            (BackendKind::Vulkan, Self::Other(exposed)) => {
                let AdapterInfo { name, backend, .. } = exposed.info;
                fail!(Unavailable, "the vulkan back end cannot run {name}, which is reached through {backend:?}")
            }
            (BackendKind::Portable, Self::Vulkan(physical)) => {
                Box::new(Portable::open(physical.expose()?.into(), options)?)
            }
            (BackendKind::Portable, Self::Other(exposed)) => Box::new(Portable::open(*exposed, options)?),
            #[cfg(feature = "webgpu")]
            (BackendKind::Webgpu, Self::Vulkan(physical)) => {
                Box::new(Webgpu::new(Builtin::on_vulkan(physical.expose()?)?, options))
            }
            #[cfg(feature = "webgpu")]
            (BackendKind::Webgpu, Self::Other(exposed)) => Box::new(Webgpu::new(Builtin::on_other(*exposed)?, options)),
            #[cfg(not(feature = "webgpu"))]
            (BackendKind::Webgpu, _) => fail!(
                Unimplemented,
                "this build has the webgpu back end only on a host's WGPUDevice; build with the cargo feature `webgpu`, \
                 or with CMake's HALYARD_WEBGPU"
            ),
        })
    }
}
