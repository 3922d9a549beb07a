//! Every fault of a particular driver that Halyard works around, and the drivers that have it. No other file tests for a
//! vendor. docs/platforms.md has the same table for users.

use ash::vk::DriverId;
use wgpu_types::{AdapterInfo, Backend};

const NVIDIA: u32 = 0x10DE;
const VERISILICON: u32 = 0x10002;

/// What [`adapters`](super::adapters) ends a DX12 driver's description with, where DXC could not be used.
pub const WITH_FXC: &str = "with FXC";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Workaround {
    /// The compiler gets `c[i] += ...` in a loop wrong when another binding of that buffer is `NonWritable`. Such kernels
    /// lose the hint.
    NoReadOnlyHints,
    /// Some versions fill the wrong bytes when a fill of 4,096 or more does not start at a multiple of 16. The first bytes
    /// are copied instead.
    AlignedFills,
    /// Barriers and round trips are a seventh quicker on the queue family that cannot draw, so that one is used.
    ComputeQueues,
    /// The lowest set bit of an 8-bit integer is found 24 places too high, so it is looked for in 32 bits.
    WideBitScans,
    /// The length of an array is wrong if its elements begin with padding. A kernel that asks for one is refused.
    NoPaddedLengths,
    /// Timeline semaphores leak until the device is lost (Mali), end waits early (Imagination) or crash (VeriSilicon). Raw
    /// Vulkan needs them, so the default back end is the portable one, where wgpu-hal uses fences.
    NoTimelineSemaphores,
    /// Any loop ends after 65,535 turns, with no error. Kernels whose loops can be seen to be longer get a warning.
    ShortLoops,
    /// Cached memory must be mapped again between the device's writes and the host's reads. Halyard keeps memory mapped, so
    /// it takes the kind that is not cached.
    UncachedHostMemory,
    /// wgpu-hal sends four bytes for each byte of push constants, and Metal takes 4,096, so the limit is 1,024.
    FewerPushConstants,
    /// The older shader compiler refuses a barrier in a loop whose bound is in a writable buffer. Such a kernel is compiled
    /// again, with its read-only buffers declared so.
    Fxc,
    /// Wine's DX12 leaves out the constants of an indirect dispatch, which is how a kernel learns its workgroup counts. Such
    /// a dispatch is refused.
    NoIndirectCounts,
}

/// The workarounds that one driver needs.
#[derive(Clone, Debug, Default)]
pub struct Workarounds(Vec<Workaround>);

impl Workarounds {
    /// `driver` is known only on raw Vulkan.
    pub fn of(info: &AdapterInfo, driver: Option<DriverId>) -> Self {
        use Workaround::*;
        let (is_nvidia, version) = (driver.is_some() && info.vendor == NVIDIA, info.driver_info.as_str());
        let has_bad_timelines = match driver {
            Some(DriverId::ARM_PROPRIETARY) => !is_at_least(version, "v1.r", 46) && !is_at_least(version, "v1.g", 24),
            Some(DriverId::IMAGINATION_PROPRIETARY) => true,
            // VeriSilicon's driver gives Mesa's id as its own.
            other => other.is_some() && info.vendor == VERISILICON,
        };
        let is_lavapipe = info.name.starts_with("llvmpipe") && version.contains("Mesa ");
        let table = [
            (NoReadOnlyHints, is_nvidia),
            (AlignedFills, is_nvidia),
            (ComputeQueues, is_nvidia),
            (WideBitScans, is_nvidia),
            (NoPaddedLengths, is_nvidia),
            (NoTimelineSemaphores, has_bad_timelines),
            (ShortLoops, is_lavapipe && !is_at_least(version, "Mesa ", 23)),
            (UncachedHostMemory, info.backend == Backend::Dx12 && cfg!(target_arch = "aarch64")),
            (FewerPushConstants, info.backend == Backend::Metal),
            (Fxc, version.ends_with(WITH_FXC)),
            (NoIndirectCounts, info.backend == Backend::Dx12 && is_under_wine()),
        ];
        Self(table.into_iter().filter(|row| row.1).map(|row| row.0).collect())
    }

    pub fn has(&self, workaround: Workaround) -> bool {
        self.0.contains(&workaround)
    }

    /// How many turns a loop can take, if the driver limits that.
    pub fn loop_limit(&self) -> Option<u32> {
        self.has(Workaround::ShortLoops).then_some(65_535)
    }

    /// Lines for `halyard devices`: what they cost the user, and their names.
    pub fn describe(&self) -> String {
        let loops =
            self.loop_limit().map(|turns| format!("this driver ends any loop after {turns} turns, with no error"));
        let fxc = self.has(Workaround::Fxc).then(|| {
            "the shader compiler is FXC, which lacks f16, 64-bit integers and subgroups, and can take a minute for a large \
             kernel; put dxcompiler.dll beside the program to use DXC"
                .into()
        });
        let warnings: String = loops.into_iter().chain(fxc).map(|warning| format!("warning: {warning}\n")).collect();
        let names: Vec<_> = self.0.iter().map(|workaround| format!("{workaround:?}")).collect();
        format!("{warnings}workarounds: {}\n", if names.is_empty() { "none".into() } else { names.join(" ") })
    }
}

#[cfg(windows)]
fn is_under_wine() -> bool {
    use std::ffi::{c_char, c_void};
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleA(name: *const c_char) -> *mut c_void;
        fn GetProcAddress(module: *mut c_void, name: *const c_char) -> *mut c_void;
    }
    // SAFETY: both names end in NUL, and every process has ntdll loaded.
    unsafe { !GetProcAddress(GetModuleHandleA(c"ntdll.dll".as_ptr()), c"wine_get_version".as_ptr()).is_null() }
}

#[cfg(not(windows))]
fn is_under_wine() -> bool {
    false
}

/// Whether `version` has `prefix`, followed by a number of at least `least`.
fn is_at_least(version: &str, prefix: &str, least: u32) -> bool {
    let digits = version.split_once(prefix).and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next());
    digits.and_then(|digits| digits.parse::<u32>().ok()).is_some_and(|number| number >= least)
}

#[cfg(test)]
mod tests {
    use super::{Workaround::*, *};

    fn of(backend: Backend, vendor: u32, name: &str, version: &str, driver: Option<DriverId>) -> Vec<Workaround> {
        let blank = AdapterInfo::new(wgpu_types::DeviceType::Other, backend);
        Workarounds::of(&AdapterInfo { vendor, name: name.into(), driver_info: version.into(), ..blank }, driver).0
    }

    #[test]
    fn a_driver_has_its_faults_only_until_the_release_that_mends_them() {
        let mali = |version| of(Backend::Vulkan, 0x13B5, "Mali", version, Some(DriverId::ARM_PROPRIETARY));
        assert_eq!(["v1.r45p0", "v1.g13p0", "unknown"].map(mali), [[NoTimelineSemaphores]; 3]);
        assert_eq!(["v1.r46p0", "v1.g24p0"].map(mali), [[]; 2]);
        assert_eq!(of(Backend::Vulkan, 0x13B5, "Mali", "Mesa 25.0", Some(DriverId::MESA_PANVK)), []);
        assert_eq!(of(Backend::Vulkan, VERISILICON, "VSI", "", Some(DriverId::MESA_RADV)), [NoTimelineSemaphores]);
        assert_eq!(of(Backend::Vulkan, 0, "llvmpipe", "Mesa 22.3.6 (LLVM 15)", None), [ShortLoops]);
        assert_eq!(of(Backend::Vulkan, 0, "llvmpipe", "Mesa 25.0.7", None), []);
        assert_eq!(of(Backend::Metal, 0, "Apple M2", "", None), [FewerPushConstants]);
        assert!(of(Backend::Dx12, NVIDIA, "RTX", "32.0, with FXC", None).contains(&Fxc));
    }
}
