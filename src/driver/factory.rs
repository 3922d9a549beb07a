//! Drivers, which list and open devices, and the factory that registries make the `webgpu` one with.

use super::device::HalDevice;
use crate::Options;
use crate::backend::adapters::{self, Adapter};
use crate::backend::vulkan::instance::Instance;
use crate::base::guard::{guard, guard_new};
use crate::base::string_builder::StringBuilder;
use crate::base::string_pairs::StringPair;
use crate::base::{Code, HostAllocator, Object, RawStatus, Ref, Result, StringView, helpers};
use crate::device::Gpu;
use crate::hal::Device;
use crate::hal::driver::{DEFAULT_DEVICE, DeviceId, DeviceInfo, Driver, DriverVtable};
use crate::hal::registry::{DriverInfo, Factory};
use std::ffi::c_void;
use std::sync::Arc;

pub const NAME: &str = "webgpu";

pub static FACTORY: Factory =
    Factory { this: std::ptr::null_mut(), enumerate: Some(enumerate), try_create: Some(try_create) };

static INFO: DriverInfo = DriverInfo { driver_name: StringView::of(NAME), full_name: StringView::of("Halyard") };

static DRIVER: DriverVtable = DriverVtable {
    destroy: Some(Object::<Driver, HalDriver>::destroy),
    query_available_devices: Some(query_available_devices),
    dump_device_info: Some(dump_device_info),
    create_device_by_id: Some(create_device_by_id),
    create_device_by_path: Some(create_device_by_path),
};

pub struct HalDriver {
    /// What its devices are called.
    pub identifier: Vec<u8>,
    pub options: Options,
    /// With one, it has only that instance's devices.
    pub instance: Option<Instance>,
}

impl HalDriver {
    pub fn create(self, allocator: HostAllocator) -> Result<Ref<Driver>> {
        Driver::create(&DRIVER, allocator, self)
    }

    fn adapters(&self) -> Result<Vec<Adapter>> {
        self.instance.as_ref().map_or_else(adapters::enumerate, adapters::of_vulkan)
    }

    fn open(&self, path: &str, params: &[StringPair]) -> Result<Arc<Gpu>> {
        let mut options = self.options.clone();
        params.iter().try_for_each(|pair| options.set(pair.key.text()?, pair.value.text()?))?;
        if !path.is_empty() {
            options.device = Some(path.into());
        }
        Gpu::open_among(|| self.adapters(), options)
    }

    fn create_device(&self, path: &str, params: &[StringPair], allocator: HostAllocator) -> Result<Ref<Device>> {
        HalDevice::create(self.open(path, params)?, &self.identifier, allocator)
    }
}

unsafe extern "C" fn enumerate(_: *mut c_void, out_count: *mut usize, out_infos: *mut *const DriverInfo) -> RawStatus {
    guard(|| out!(out_count).set(1).and(out!(out_infos).set(&INFO)))
}

unsafe extern "C" fn try_create(
    _: *mut c_void,
    name: StringView,
    allocator: HostAllocator,
    out: *mut *mut Driver,
) -> RawStatus {
    guard_new(out, || {
        ensure!(
            name.bytes() == NAME.as_bytes(),
            Unavailable,
            "this factory makes the `{NAME}` driver, not `{}`",
            name.lossy()
        );
        HalDriver { identifier: NAME.into(), options: Options::from_environment()?, instance: None }.create(allocator)
    })
}

/// A device's path is its index, and its id one more than that.
unsafe extern "C" fn query_available_devices(
    driver: *mut Driver,
    allocator: HostAllocator,
    out_count: *mut usize,
    out_infos: *mut *mut DeviceInfo,
) -> RawStatus {
    guard(|| {
        let (count, result) = (out!(out_count), out!(out_infos));
        // Hosts list every driver's devices together, and one with none must not spoil that.
        let this = &this!(driver, HalDriver).body;
        let found = helpers::on_new_thread(|| Ok(this.adapters()?.iter().map(Adapter::info).collect()));
        let found =
            found.or_else(|error| if error.code() == Code::Unavailable { Ok(Vec::new()) } else { Err(error) })?;
        let paths: Vec<_> = (0..found.len()).map(|index| index.to_string()).collect();
        let info = |index: usize| DeviceInfo {
            device_id: index + 1,
            path: StringView::of(&paths[index]),
            name: StringView::of(&found[index].name),
        };
        let infos: Vec<_> = (0..found.len()).map(info).collect();
        result.put(allocator.copy_with_strings(&infos, |info| [&mut info.path, &mut info.name])?);
        count.set(infos.len())
    })
}

fn path_of(id: DeviceId) -> String {
    if id == DEFAULT_DEVICE { String::new() } else { (id - 1).to_string() }
}

unsafe extern "C" fn dump_device_info(driver: *mut Driver, id: DeviceId, builder: *mut StringBuilder) -> RawStatus {
    guard(|| arg_mut!(builder).append(this!(driver, HalDriver).body.open(&path_of(id), &[])?.describe()))
}

unsafe extern "C" fn create_device_by_id(
    driver: *mut Driver,
    id: DeviceId,
    count: usize,
    params: *const StringPair,
    allocator: HostAllocator,
    out: *mut *mut Device,
) -> RawStatus {
    guard_new(out, || this!(driver, HalDriver).body.create_device(&path_of(id), slice!(params, count), allocator))
}

unsafe extern "C" fn create_device_by_path(
    driver: *mut Driver,
    _: StringView,
    path: StringView,
    count: usize,
    params: *const StringPair,
    allocator: HostAllocator,
    out: *mut *mut Device,
) -> RawStatus {
    guard_new(out, || this!(driver, HalDriver).body.create_device(path.text()?, slice!(params, count), allocator))
}
