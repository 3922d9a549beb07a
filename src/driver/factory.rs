//! The `webgpu` driver, and the factory that registries make it with.

use super::device::HalDevice;
use crate::Options;
use crate::backend::adapters::devices;
use crate::base::guard::{guard, guard_new};
use crate::base::string_builder::StringBuilder;
use crate::base::string_pairs::StringPair;
use crate::base::{Code, HostAllocator, Object, RawStatus, Ref, Result, StringView};
use crate::device::Gpu;
use crate::hal::Device;
use crate::hal::driver::{DEFAULT_DEVICE, DeviceId, DeviceInfo, Driver, DriverVtable};
use crate::hal::registry::{DriverInfo, Factory};
use std::ffi::c_void;

pub const NAME: &str = "webgpu";

pub static FACTORY: Factory =
    Factory { this: std::ptr::null_mut(), enumerate: Some(enumerate), try_create: Some(try_create) };

static INFO: DriverInfo = DriverInfo { driver_name: StringView::of(NAME), full_name: StringView::of("Halyard") };

static DRIVER: DriverVtable = DriverVtable {
    destroy: Some(Object::<Driver, Options>::destroy),
    query_available_devices: Some(query_available_devices),
    dump_device_info: Some(dump_device_info),
    create_device_by_id: Some(create_device_by_id),
    create_device_by_path: Some(create_device_by_path),
};

pub fn create_driver(options: Options, allocator: HostAllocator) -> Result<Ref<Driver>> {
    Driver::create(&DRIVER, allocator, options)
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
        create_driver(Options::from_environment()?, allocator)
    })
}

/// A device's path is its index, and its id one more than that.
unsafe extern "C" fn query_available_devices(
    _: *mut Driver,
    allocator: HostAllocator,
    out_count: *mut usize,
    out_infos: *mut *mut DeviceInfo,
) -> RawStatus {
    guard(|| {
        let (count, result) = (out!(out_count), out!(out_infos));
        // Hosts list every driver's devices together, and one with none must not spoil that.
        let found =
            devices().or_else(|error| if error.code() == Code::Unavailable { Ok(Vec::new()) } else { Err(error) })?;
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

fn open(driver: *mut Driver, path: &str, params: &[StringPair]) -> Result<std::sync::Arc<Gpu>> {
    let mut options = this!(driver, Options).body.clone();
    params.iter().try_for_each(|pair| options.set(pair.key.text()?, pair.value.text()?))?;
    if !path.is_empty() {
        options.device = Some(path.into());
    }
    Gpu::open(options)
}

unsafe extern "C" fn dump_device_info(driver: *mut Driver, id: DeviceId, builder: *mut StringBuilder) -> RawStatus {
    guard(|| arg_mut!(builder).append(open(driver, &path_of(id), &[])?.describe()))
}

unsafe extern "C" fn create_device_by_id(
    driver: *mut Driver,
    id: DeviceId,
    count: usize,
    params: *const StringPair,
    allocator: HostAllocator,
    out: *mut *mut Device,
) -> RawStatus {
    guard_new(out, || HalDevice::create(open(driver, &path_of(id), slice!(params, count))?, NAME.as_bytes(), allocator))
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
    guard_new(out, || HalDevice::create(open(driver, path.text()?, slice!(params, count))?, NAME.as_bytes(), allocator))
}
