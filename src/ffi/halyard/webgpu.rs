//! The functions of IREE's experimental WebGPU driver. A WGPUDevice must be one that Halyard gave
//! out, or the host's after halyard_webgpu_device_register. The handles of layouts only tell objects apart.
//!
//! Ownership: borrows its arguments. What is returned lasts as long as the object that it came from.
//! Threads: any.

use super::enums::*;
use super::options::{OptionsHandle, resolve};
use crate::device::Gpu;
use crate::driver::device::HalDevice;
use crate::driver::executable::{Entry, HalExecutable};
use crate::driver::layout::{Layout, Set};
use crate::ffi::prelude::*;
use crate::program::Format;
use parking_lot::Mutex;
use std::sync::Arc;

#[doc(alias = "WGPUDevice")]
pub type WebgpuDevice = *mut c_void;
#[doc(alias = "WGPUComputePipeline")]
pub type WebgpuPipeline = *mut c_void;
#[doc(alias = "WGPUBindGroupLayout")]
pub type WebgpuSetLayout = *mut c_void;
#[doc(alias = "WGPUPipelineLayout")]
pub type WebgpuLayout = *mut c_void;
#[doc(alias = "WGPUPowerPreference")]
pub type PowerPreference = u32;
#[doc(alias = "iree_hal_webgpu_device_flags_t")]
pub type WebgpuFlags = u32;
#[doc(alias = "iree_hal_webgpu_binding_mask_t")]
pub type BindingMask = u32;
#[doc(alias = "iree_hal_webgpu_driver_log_level_t")]
pub type WebgpuLogLevel = u32;
#[doc(alias = "iree_hal_webgpu_driver_backend_t")]
pub type WebgpuBackend = u32;

/// cbindgen:no-export
#[doc(alias = "iree_hal_webgpu_staging_buffer_t")]
#[repr(C)]
pub struct StagingBuffer([u8; 0]);

/// Halyard stages constants in pooled memory as it needs to, so neither field has an effect.
#[doc(alias = "iree_hal_webgpu_device_options_t")]
#[repr(C)]
pub struct WebgpuDeviceOptions {
    flags: WebgpuFlags,
    queue_uniform_buffer_size: DeviceSize,
}

/// No function takes these; Halyard's own options do the same jobs.
#[doc(alias = "iree_hal_webgpu_driver_options_t")]
#[repr(C)]
pub struct WebgpuDriverOptions {
    log_level: WebgpuLogLevel,
    backend_preference: WebgpuBackend,
    device_options: WebgpuDeviceOptions,
    power_preference: PowerPreference,
}

#[doc(alias = "iree_hal_webgpu_entry_point_t")]
#[repr(C)]
pub struct WebgpuEntryPoint {
    pipeline: WebgpuPipeline,
    layout: *mut PipelineLayout,
}

const _: () = assert!(size_of::<WebgpuEntryPoint>() <= size_of::<Entry>());

/// A layout's first four sets. Each mask has a bit for each of bindings 0 to 31.
#[doc(alias = "iree_hal_webgpu_set_binding_info_t")]
#[repr(C)]
#[derive(Default)]
pub struct SetBindingInfo {
    set_count: HostSize,
    set_layouts: [WebgpuSetLayout; 4],
    set_masks: [BindingMask; 4],
}

// SAFETY: the handles are never dereferenced.
unsafe impl Send for SetBindingInfo {}
// SAFETY: as above.
unsafe impl Sync for SetBindingInfo {}

const DEFAULTS: WebgpuDeviceOptions =
    WebgpuDeviceOptions { flags: IREE_HAL_WEBGPU_DEVICE_RESERVED, queue_uniform_buffer_size: 128 << 10 };
const HIGH_PERFORMANCE: PowerPreference = 2;

/// The devices that the host holds a handle to.
pub(super) static HELD: Mutex<Vec<Arc<Gpu>>> = Mutex::new(Vec::new());

fn binding_mask(layout: &SetLayout) -> Result<BindingMask> {
    Ok(Set::of(layout)?.bindings.keys().filter_map(|&binding| 1u32.checked_shl(binding)).sum())
}

/// Opens a device and gives its WGPUDevice.
/// Ownership: release the result with halyard_webgpu_device_release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_webgpu_device_create(
    options: *const OptionsHandle,
    out_device: *mut WebgpuDevice,
) -> RawStatus {
    guard(|| {
        let result = out!(out_device).cleared();
        let gpu = Gpu::open(resolve(options)?)?;
        result.put(std::ptr::without_provenance_mut(gpu.webgpu_handle));
        HELD.lock().push(gpu);
        Ok(())
    })
}

/// Gives up a WGPUDevice that was created or registered. What was made from it goes on working. NULL is allowed.
/// Ownership: consumes `device`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_webgpu_device_release(device: WebgpuDevice) {
    quietly(|| Ok(HELD.lock().extract_if(.., |gpu| gpu.webgpu_handle == device.addr()).next()));
}

/// A HAL device's WGPUDevice, or NULL if it is another driver's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_device_webgpu_handle(device: *mut Device) -> WebgpuDevice {
    quietly(|| Ok(std::ptr::without_provenance_mut(HalDevice::of(handle!(device))?.gpu().webgpu_handle)))
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_webgpu_device_options_initialize(out_options: *mut WebgpuDeviceOptions) {
    optional_out!(out_options).put(DEFAULTS)
}

/// Sets the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_webgpu_driver_options_initialize(out_options: *mut WebgpuDriverOptions) {
    optional_out!(out_options).put(WebgpuDriverOptions {
        log_level: IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_OFF,
        backend_preference: IREE_HAL_WEBGPU_DRIVER_BACKEND_ANY,
        device_options: DEFAULTS,
        power_preference: HIGH_PERFORMANCE,
    })
}

/// Makes a HAL device, with a queue of its own, on a WGPUDevice.
/// Ownership: release the result, which keeps the WGPUDevice open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_webgpu_wrap_device(
    identifier: StringView,
    options: *const WebgpuDeviceOptions,
    handle: WebgpuDevice,
    host_allocator: HostAllocator,
    out_device: *mut *mut Device,
) -> RawStatus {
    guard_new(out_device, || {
        arg!(options);
        HalDevice::create(Gpu::from_webgpu_handle(handle.addr())?, identifier.bytes(), host_allocator)
    })
}

/// Loads a `webgpu-wgsl-fb`, with one layout for each entry point.
/// Ownership: release the result, which copies the data and holds the layouts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_webgpu_executable_create(
    device: WebgpuDevice,
    executable_params: *const ExecutableParams,
    host_allocator: HostAllocator,
    out_executable: *mut *mut Executable,
) -> RawStatus {
    guard_new(out_executable, || {
        let (gpu, params) = (Gpu::from_webgpu_handle(device.addr())?, arg!(executable_params));
        let (given, wanted) = (params.executable_format.lossy(), Format::IreeWgsl.name());
        ensure!(
            given == wanted,
            Unimplemented,
            "executable format `{given}` is not `{wanted}`; the executable cache loads the others"
        );
        HalExecutable::load(&gpu, params, Format::IreeWgsl, true, host_allocator)
    })
}

/// An entry point's pipeline and layout, or NULL past the last. It works for every format. On a host's WGPUDevice the
/// pipeline is a real one, whose layouts wgpuComputePipelineGetBindGroupLayout gives; elsewhere it is opaque.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_webgpu_executable_lookup_entry_point(
    executable: *mut Executable,
    ordinal: u32,
) -> *const WebgpuEntryPoint {
    quietly(|| {
        Ok(HalExecutable::of(handle!(executable))?
            .entries
            .get(ordinal as usize)
            .map_or(std::ptr::null(), |entry| std::ptr::from_ref(entry).cast()))
    })
}

/// As iree_hal_descriptor_set_layout_create.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_webgpu_descriptor_set_layout_create(
    device: WebgpuDevice,
    flags: SetLayoutFlags,
    binding_count: HostSize,
    bindings: *const LayoutBinding,
    host_allocator: HostAllocator,
    out_descriptor_set_layout: *mut *mut SetLayout,
) -> RawStatus {
    guard_new(out_descriptor_set_layout, || {
        Gpu::from_webgpu_handle(device.addr())?;
        ensure!(flags <= DESCRIPTOR_SET_LAYOUT_FLAG_INDIRECT, InvalidArgument, "layout flags {flags:#x} are unknown");
        Set::create(slice!(bindings, binding_count), host_allocator)
    })
}

/// The set layout's WGPU handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_webgpu_descriptor_set_layout_handle(layout: *mut SetLayout) -> WebgpuSetLayout {
    quietly(|| Set::of(handle!(layout)).map(|_| layout.cast()))
}

/// A bit for each of bindings 0 to 31 that the layout has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_webgpu_descriptor_set_layout_binding_mask(layout: *mut SetLayout) -> BindingMask {
    quietly(|| binding_mask(handle!(layout)))
}

/// As iree_hal_pipeline_layout_create. `staging_buffer` must be NULL: Halyard has none.
/// Ownership: release the result, which holds the set layouts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_webgpu_pipeline_layout_create(
    device: WebgpuDevice,
    set_layout_count: HostSize,
    set_layouts: *const *mut SetLayout,
    push_constant_count: HostSize,
    staging_buffer: *mut StagingBuffer,
    host_allocator: HostAllocator,
    out_pipeline_layout: *mut *mut PipelineLayout,
) -> RawStatus {
    guard_new(out_pipeline_layout, || {
        Gpu::from_webgpu_handle(device.addr())?;
        ensure!(
            staging_buffer.is_null(),
            InvalidArgument,
            "staging_buffer must be NULL; Halyard stages constants itself"
        );
        ensure!(
            set_layout_count <= 3,
            OutOfRange,
            "{set_layout_count} sets are over the limit of 3, since group 3 holds the constants"
        );
        Layout::create(push_constant_count, slice!(set_layouts, set_layout_count), host_allocator)
    })
}

/// The pipeline layout's WGPU handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_webgpu_pipeline_layout_handle(layout: *mut PipelineLayout) -> WebgpuLayout {
    quietly(|| Layout::of(handle!(layout)).map(|_| layout.cast()))
}

/// How many 32-bit constants the layout has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_webgpu_pipeline_layout_push_constant_count(layout: *mut PipelineLayout) -> HostSize {
    quietly(|| Ok(Layout::of(handle!(layout))?.constant_count))
}

/// The layout's own sets. Unlike IREE's, it has no entry for the constants' group.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_webgpu_pipeline_layout_set_binding_info(
    layout: *mut PipelineLayout,
) -> *const SetBindingInfo {
    quietly(|| {
        let layout = Layout::of(handle!(layout))?;
        let mut info = SetBindingInfo::default();
        for (index, set) in layout.sets.iter().take(info.set_masks.len()).enumerate() {
            (info.set_count, info.set_layouts[index], info.set_masks[index]) =
                (index + 1, set.as_ptr().cast(), binding_mask(set)?);
        }
        Ok(layout
            .description
            .get_or_init(|| Box::new(info))
            .downcast_ref()
            .map_or(std::ptr::null(), std::ptr::from_ref))
    })
}
