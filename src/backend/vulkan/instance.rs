//! Vulkan instances, Halyard's own and the host's, in the form that wgpu-hal can open devices from.

use crate::base::Result;
use ash::{ext, khr, vk};
use std::ffi::CStr;
use std::sync::Arc;
use wgpu_types::InstanceFlags;

pub type Instance = Arc<wgpu_hal::vulkan::Instance>;

pub const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
/// Halyard uses nothing of later versions.
const LATEST: u32 = vk::API_VERSION_1_3;

/// The system's loader.
pub fn load() -> Result<ash::Entry> {
    // SAFETY: the loader's initialisers are taken to be sound.
    unsafe { ash::Entry::load() }.map_err(|cause| error!(Unavailable, "the Vulkan loader is missing: {cause}"))
}

/// wgpu-hal can make one too, but with names it also takes over what the validation layers print.
pub fn create(entry: ash::Entry, wants_validation: bool) -> Result<Instance> {
    let refusal = |cause: &dyn std::fmt::Display| error!(Unavailable, "there is no Vulkan instance: {cause}");
    // SAFETY: only what the loader offers is asked for, and wgpu-hal is told what that was.
    unsafe {
        let version = entry.try_enumerate_instance_version()?.map_or(vk::API_VERSION_1_0, |it| it.min(LATEST));
        let mut extensions = wgpu_hal::vulkan::Instance::desired_extensions(&entry, version, InstanceFlags::DEBUG)
            .map_err(|cause| refusal(&cause))?;
        if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
            // Mesa would look for a Wayland desktop, and print an error on the host's stderr.
            extensions.retain(|&name| name != khr::wayland_surface::NAME);
        }
        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let layers = if wants_validation { entry.enumerate_instance_layer_properties()? } else { Vec::new() };
        let has_layer = layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER));
        let layers = [VALIDATION_LAYER.as_ptr()];
        let application = vk::ApplicationInfo::default().application_name(c"halyard").api_version(version);
        let mut info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_layer_names(&layers[..usize::from(has_layer)])
            .enabled_extension_names(&names);
        if extensions.contains(&khr::portability_enumeration::NAME) {
            info.flags = vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        let raw = entry.create_instance(&info, None).map_err(|cause| refusal(&cause))?;
        from_raw(entry, raw, version, extensions, false)
    }
}

/// The host's instance, which stays the host's.
///
/// # Safety
/// `raw` is null, or was made from `entry` for at least this version and outlasts the result.
pub unsafe fn borrow(entry: ash::Entry, raw: vk::Instance, version: u32) -> Result<Instance> {
    ensure!(raw != vk::Instance::null(), InvalidArgument, "the VkInstance is NULL");
    let (major, minor) = (vk::api_version_major(version), vk::api_version_minor(version));
    ensure!(
        version >= vk::API_VERSION_1_2,
        InvalidArgument,
        "the instance is of Vulkan {major}.{minor}, and 1.2 is needed"
    );
    // SAFETY: the caller's contract. The loader has an extension's functions only if it is on.
    unsafe {
        let has_names = entry.get_instance_proc_addr(raw, c"vkSetDebugUtilsObjectNameEXT".as_ptr()).is_some();
        // wgpu-hal asks for properties by the extension's names, which an instance of 1.2 need not have.
        let extensions = Vec::from_iter(has_names.then_some(ext::debug_utils::NAME));
        let raw = ash::Instance::load(entry.static_fn(), raw);
        from_raw(entry, raw, version.min(LATEST), extensions, true)
    }
}

/// # Safety
/// `raw` was made from `entry`, for this version and with these extensions.
unsafe fn from_raw(
    entry: ash::Entry,
    raw: ash::Instance,
    version: u32,
    extensions: Vec<&'static CStr>,
    is_hosts: bool,
) -> Result<Instance> {
    // Drivers such as WSL2's work, although they have not been through Khronos' tests.
    let flags = InstanceFlags::ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER;
    let (thresholds, swapchains) = (Default::default(), wgpu_types::VulkanSwapchainKind::Native);
    // With a callback, wgpu-hal does not destroy the instance.
    let keep = is_hosts.then(|| Box::new(|| ()) as wgpu_hal::DropCallback);
    // SAFETY: the caller's contract.
    unsafe {
        wgpu_hal::vulkan::Instance::from_raw(
            entry, raw, version, 0, None, extensions, flags, thresholds, false, swapchains, None, keep,
        )
    }
    .map(Arc::new)
    .map_err(|cause| error!(Unavailable, "the Vulkan instance cannot be used: {cause}"))
}
