//! Settings, from the environment and then from the caller.

use crate::base::{Context, Result, log, numbers, text};
use std::path::PathBuf;

/// How kernels are loaded and which device runs them.
///
/// Each field has a key for [`set`](Self::set) and for device URIs, and the variable `HALYARD_<KEY>`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The device's index, or part of its name.
    pub device: Option<String>,
    /// With no device named, prefer an integrated GPU to a discrete one.
    pub low_power: bool,
    /// Which back end runs the device. With none, it is raw Vulkan where that suits the device, unless `portable` is set.
    pub backend: Option<BackendKind>,
    /// Use the portable back end even on Vulkan, if `backend` names none.
    pub portable: bool,
    /// The disk cache's folder. Without one nothing is cached.
    pub cache_dir: Option<PathBuf>,
    /// The most bytes that the disk cache keeps; 1 GiB if none.
    pub cache_size: Option<u64>,
    /// The host's own cache, used instead of the folder. It has no key or variable.
    pub cache_store: Option<std::sync::Arc<dyn crate::base::store::Store>>,
    /// The `clspv` program.
    pub clspv: Option<PathBuf>,
    /// The `glslang` program, for GLSL and HLSL.
    pub glslang: Option<PathBuf>,
    /// The `slangc` program.
    pub slangc: Option<PathBuf>,
    /// The `iree-compile` program. IREE's ONNX importer is looked for beside it.
    pub iree_compile: Option<PathBuf>,
    /// Where to write the code that is generated.
    pub dump_dir: Option<PathBuf>,
    /// Take SPIR-V on trust. Code that is not valid is then undefined behaviour in the driver, inside this process.
    #[deprecated(note = "safe code should not turn validation off; use the unsafe `Options::trust_spirv`")]
    pub disable_validation: bool,
    /// Add WebGPU's index checks and loop bounds to WGSL.
    pub checked: bool,
    /// The subgroup size that kernels were written for and run with, in place of what Halyard infers from their code,
    /// or guesses of a device that does not say.
    pub subgroup_size: Option<u32>,
    /// Paths to take even where the device has a faster one.
    pub force: Force,
    /// Take a queue family that cannot draw, wherever there is one.
    pub(crate) prefers_compute_family: bool,
}

/// A way of running work on a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BackendKind {
    /// Raw Vulkan, which is the fastest, and runs the most kernels.
    Vulkan,
    /// wgpu-hal, on Metal, DX12 or Vulkan.
    Portable,
    /// WebGPU's rules, which keep a kernel inside its own bindings.
    Webgpu,
}

impl BackendKind {
    /// The value of the option `backend` that chooses it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vulkan => "vulkan",
            Self::Portable => "portable",
            Self::Webgpu => "webgpu",
        }
    }

    fn parse(name: &str) -> Result<Self> {
        let all = [Self::Vulkan, Self::Portable, Self::Webgpu];
        let found = all.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| error!(InvalidArgument, "option `backend` is vulkan, portable or webgpu, not \"{name}\""))
    }
}

/// Paths that some devices need, which tests and bug reports can ask for on any device.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Force {
    /// Device memory is not mapped, as on a discrete GPU.
    pub staging: bool,
    /// Fills and copies always use the built-in kernels.
    pub kernels: bool,
    /// Bindings go in descriptor sets instead of being pushed.
    pub descriptor_sets: bool,
    /// A WGSL container's constants stay in a uniform buffer.
    pub uniform_constants: bool,
    /// Loops that update a buffer in place lose their `NonWritable` hints, as on NVIDIA.
    pub no_read_only_hints: bool,
    /// The host reaches device memory only through a window across the bus, as on most discrete GPUs.
    pub window: bool,
    /// Work is spread over two queues even if the device has one, which they then share.
    pub queues: bool,
}

const KEYS: &[&str] = &[
    "device",
    "low_power",
    "portable",
    "backend",
    "cache_dir",
    "cache_size",
    "clspv",
    "glslang",
    "slangc",
    "iree_compile",
    "log",
    "dump_dir",
    "disable_validation",
    "checked",
    "subgroup_size",
    "force",
];

impl Options {
    /// Has SPIR-V loaded without validation.
    ///
    /// # Safety
    /// All the SPIR-V that is loaded with these options, and then run, is valid for Vulkan.
    #[allow(deprecated)]
    pub unsafe fn trust_spirv(&mut self) {
        self.disable_validation = true;
    }

    /// Whether SPIR-V is validated when it is loaded.
    #[allow(deprecated)]
    pub fn validates_spirv(&self) -> bool {
        !self.disable_validation
    }

    /// The defaults, changed by any `HALYARD_*` variables.
    pub fn from_environment() -> Result<Self> {
        let mut options = Self::default();
        // The log level is the process's, and reads its own variable once.
        for key in KEYS.iter().filter(|&&key| key != "log") {
            let variable = format!("HALYARD_{}", key.to_uppercase());
            if let Some(value) = std::env::var_os(&variable) {
                options.set(key, &value.to_string_lossy()).context(|| format!("in {variable}"))?;
            }
        }
        Ok(options)
    }

    /// Sets one option from text. An empty value is the default.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let given = Some(value).filter(|value| !value.is_empty());
        match key {
            "device" => self.device = given.map(Into::into),
            "low_power" => self.low_power = switch(key, value)?,
            "portable" => (self.portable, self.backend) = (switch(key, value)?, None),
            "backend" => self.backend = given.map(BackendKind::parse).transpose()?,
            "cache_dir" => self.cache_dir = given.map(Into::into),
            "cache_size" => {
                self.cache_size =
                    given.map(|size| numbers::byte_size(size.as_bytes())).transpose()?.map(|size| size as u64)
            }
            "clspv" => self.clspv = given.map(Into::into),
            "glslang" => self.glslang = given.map(Into::into),
            "slangc" => self.slangc = given.map(Into::into),
            "iree_compile" => self.iree_compile = given.map(Into::into),
            "log" => log::set_level(log::parse(given.unwrap_or("off"))?),
            "dump_dir" => self.dump_dir = given.map(Into::into),
            #[allow(deprecated)]
            "disable_validation" => self.disable_validation = switch(key, value)?,
            "checked" => self.checked = switch(key, value)?,
            "subgroup_size" => self.subgroup_size = given.map(subgroup_size).transpose()?,
            "force" => self.force = Force::parse(value)?,
            _ => fail!(InvalidArgument, "`{key}` is not an option; there are {}", text::list(KEYS)),
        }
        Ok(())
    }
}

fn switch(key: &str, value: &str) -> Result<bool> {
    match value.to_lowercase().as_str() {
        "1" | "true" | "on" | "yes" => Ok(true),
        "" | "0" | "false" | "off" | "no" => Ok(false),
        _ => fail!(InvalidArgument, "option `{key}` is 1 or 0, not \"{value}\""),
    }
}

fn subgroup_size(value: &str) -> Result<u32> {
    let size = value.parse().ok().filter(|size: &u32| size.is_power_of_two() && *size <= 128);
    size.ok_or_else(|| error!(InvalidArgument, "option `subgroup_size` is a power of two up to 128, not \"{value}\""))
}

impl Force {
    /// Whether memory is treated as a discrete GPU's.
    pub(crate) fn is_discrete(self) -> bool {
        self.staging || self.window
    }

    fn parse(list: &str) -> Result<Self> {
        let mut force = Self::default();
        for name in list.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            let flag = match name {
                "staging" => &mut force.staging,
                "kernels" => &mut force.kernels,
                "descriptor-sets" => &mut force.descriptor_sets,
                "uniform-constants" => &mut force.uniform_constants,
                "no-read-only-hints" => &mut force.no_read_only_hints,
                "window" => &mut force.window,
                "queues" => &mut force.queues,
                _ => fail!(
                    InvalidArgument,
                    "`{name}` is not staging, window, queues, kernels, descriptor-sets, uniform-constants or no-read-only-hints"
                ),
            };
            *flag = true;
        }
        Ok(force)
    }
}
