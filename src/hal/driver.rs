//! Drivers, which list and open devices, and the URIs that name them.

use super::Device;
use crate::base::string_builder::StringBuilder;
use crate::base::string_pairs::StringPair;
use crate::base::{Context, HostAllocator, HostSize, RawStatus, Ref, Result, StringView, text};

#[doc(alias = "iree_hal_device_id_t")]
pub type DeviceId = usize;

pub const DEFAULT_DEVICE: DeviceId = 0;

#[doc(alias = "iree_hal_device_info_t")]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DeviceInfo {
    pub device_id: DeviceId,
    pub path: StringView,
    pub name: StringView,
}

#[doc(alias = "iree_hal_driver_vtable_t")]
#[repr(C)]
pub struct DriverVtable {
    pub destroy: Option<unsafe extern "C" fn(driver: *mut Driver)>,
    pub query_available_devices: Option<
        unsafe extern "C" fn(
            driver: *mut Driver,
            host_allocator: HostAllocator,
            out_device_info_count: *mut HostSize,
            out_device_infos: *mut *mut DeviceInfo,
        ) -> RawStatus,
    >,
    pub dump_device_info: Option<
        unsafe extern "C" fn(driver: *mut Driver, device_id: DeviceId, builder: *mut StringBuilder) -> RawStatus,
    >,
    pub create_device_by_id: Option<
        unsafe extern "C" fn(
            driver: *mut Driver,
            device_id: DeviceId,
            param_count: HostSize,
            params: *const StringPair,
            host_allocator: HostAllocator,
            out_device: *mut *mut Device,
        ) -> RawStatus,
    >,
    pub create_device_by_path: Option<
        unsafe extern "C" fn(
            driver: *mut Driver,
            driver_name: StringView,
            device_path: StringView,
            param_count: HostSize,
            params: *const StringPair,
            host_allocator: HostAllocator,
            out_device: *mut *mut Device,
        ) -> RawStatus,
    >,
}

opaque! {
    #[doc(alias = "iree_hal_driver_t")]
    struct Driver(DriverVtable)
}

impl Driver {
    pub fn id_at(&self, ordinal: usize, allocator: HostAllocator) -> Result<DeviceId> {
        let (mut count, mut infos) = (0, std::ptr::null_mut());
        call_slot!(self, query_available_devices, allocator, &mut count, &mut infos)?;
        let id = slice!(infos, count).get(ordinal).map(|info| info.device_id);
        // SAFETY: the driver took the list from this allocator.
        unsafe { allocator.free(infos.cast()) };
        id.ok_or_else(|| error!(OutOfRange, "there is no device {ordinal}; the driver has {count}"))
    }

    /// Opens `driver://path?key=value&key=value`.
    pub fn open_uri(&self, uri: &[u8], allocator: HostAllocator) -> Result<Ref<Device>> {
        let (name, rest) = text::split(uri, b':');
        let (path, query) = text::split(rest.strip_prefix(b"//").or(rest.strip_prefix(b"/")).unwrap_or(rest), b'?');
        let pair = |(key, value)| StringPair { key: StringView::new(key), value: StringView::new(value) };
        let parts = text::trim(query).split(|&byte| byte == b'&').filter(|part| !part.is_empty());
        let params: Vec<_> = parts.map(|part| pair(text::split(part, b'='))).collect();
        let open = || {
            create_by_slot!(
                self,
                create_device_by_path,
                StringView::new(name),
                StringView::new(path),
                params.len(),
                params.as_ptr(),
                allocator
            )
        };
        open().context(|| format!("creating device '{}'", String::from_utf8_lossy(uri)))
    }
}
