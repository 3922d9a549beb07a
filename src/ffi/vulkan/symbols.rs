//! The way to Vulkan's functions.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::backend::vulkan::instance;
use crate::ffi::prelude::*;
use ash::vk;

crate::ffi::halyard::handle_type! {
    #[doc(alias = "iree_hal_vulkan_syms_t")]
    struct Symbols(ash::Entry) as Symbols
}

/// Takes the host's own vkGetInstanceProcAddr, which must last as long as all that is made with the result.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_vulkan_syms_create(
    get_instance_proc_addr: *mut c_void,
    host_allocator: HostAllocator,
    out_syms: *mut *mut Symbols,
) -> RawStatus {
    guard_new(out_syms, || {
        arg!(get_instance_proc_addr.cast::<u8>());
        // SAFETY: the host gave that function.
        let entry = unsafe {
            let function = std::mem::transmute::<*mut c_void, vk::PFN_vkGetInstanceProcAddr>(get_instance_proc_addr);
            let is_loader = function(vk::Instance::null(), c"vkCreateInstance".as_ptr()).is_some();
            ensure!(is_loader, NotFound, "the function given as vkGetInstanceProcAddr has no vkCreateInstance");
            ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr: function })
        };
        Symbols::create(host_allocator, entry)
    })
}

/// Opens the system's Vulkan loader.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_vulkan_syms_create_from_system_loader(
    host_allocator: HostAllocator,
    out_syms: *mut *mut Symbols,
) -> RawStatus {
    guard_new(out_syms, || Symbols::create(host_allocator, instance::load()?))
}

/// Adds a reference. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_vulkan_syms_retain(syms: *mut Symbols) {
    retain(syms)
}

/// Drops a reference. Drivers and devices keep what they need. NULL is allowed.
/// Ownership: consumes `syms`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_vulkan_syms_release(syms: *mut Symbols) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(syms) }
}
