//! Drivers, and the registry that makes them.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::ffi::prelude::*;

/// Adds a reference. NULL is allowed.
/// Ownership: the caller must release it.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_retain(driver: *mut Driver) {
    retain(driver)
}

/// Drops a reference. NULL is allowed.
/// Ownership: consumes one reference.
/// Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_release(driver: *mut Driver) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(driver) }
}

/// Destroys it whatever its count. Hosts release it instead.
/// Ownership: consumes `driver`.
/// Threads: no other may be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_destroy(driver: *mut Driver) {
    // SAFETY: the caller hands the object over.
    unsafe { destroy(driver) }
}

/// Lists the devices.
/// Ownership: free `*out_device_infos` with `host_allocator`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_query_available_devices(
    driver: *mut Driver,
    host_allocator: HostAllocator,
    out_device_info_count: *mut HostSize,
    out_device_infos: *mut *mut DeviceInfo,
) -> RawStatus {
    guard(|| {
        out!(out_device_info_count).cleared();
        out!(out_device_infos).cleared();
        call_slot!(handle!(driver), query_available_devices, host_allocator, out_device_info_count, out_device_infos)
    })
}

/// Appends a description of a device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_dump_device_info(
    driver: *mut Driver,
    device_id: DeviceId,
    builder: *mut StringBuilder,
) -> RawStatus {
    guard(|| call_slot!(handle!(driver), dump_device_info, device_id, arg_mut!(builder)))
}

/// Opens the driver's choice of device.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_create_default_device(
    driver: *mut Driver,
    host_allocator: HostAllocator,
    out_device: *mut *mut Device,
) -> RawStatus {
    guard_new(out_device, || {
        create_by_slot!(handle!(driver), create_device_by_id, DEFAULT_DEVICE, 0, std::ptr::null(), host_allocator)
    })
}

/// Opens a device by the id that the list gave.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_create_device_by_id(
    driver: *mut Driver,
    device_id: DeviceId,
    param_count: HostSize,
    params: *const StringPair,
    host_allocator: HostAllocator,
    out_device: *mut *mut Device,
) -> RawStatus {
    guard_new(out_device, || {
        create_by_slot!(handle!(driver), create_device_by_id, device_id, param_count, params, host_allocator)
    })
}

/// Opens a device by its place in the list.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_create_device_by_ordinal(
    driver: *mut Driver,
    device_ordinal: HostSize,
    param_count: HostSize,
    params: *const StringPair,
    host_allocator: HostAllocator,
    out_device: *mut *mut Device,
) -> RawStatus {
    guard_new(out_device, || {
        let id = handle!(driver).id_at(device_ordinal, host_allocator)?;
        create_by_slot!(handle!(driver), create_device_by_id, id, param_count, params, host_allocator)
    })
}

/// Opens a device by path: for Halyard an index, part of a name, or empty.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_create_device_by_path(
    driver: *mut Driver,
    driver_name: StringView,
    device_path: StringView,
    param_count: HostSize,
    params: *const StringPair,
    host_allocator: HostAllocator,
    out_device: *mut *mut Device,
) -> RawStatus {
    guard_new(out_device, || {
        create_by_slot!(
            handle!(driver),
            create_device_by_path,
            driver_name,
            device_path,
            param_count,
            params,
            host_allocator
        )
    })
}

/// Opens `driver://path?key=value&key=value`.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_create_device_by_uri(
    driver: *mut Driver,
    device_uri: StringView,
    host_allocator: HostAllocator,
    out_device: *mut *mut Device,
) -> RawStatus {
    guard_new(out_device, || handle!(driver).open_uri(device_uri.bytes(), host_allocator))
}

/// Makes the driver that a URI names, and opens the device.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_create_device(
    registry: *mut Registry,
    device_uri: StringView,
    host_allocator: HostAllocator,
    out_device: *mut *mut Device,
) -> RawStatus {
    guard_new(out_device, || {
        let name = StringView::new(text::split(device_uri.bytes(), b':').0);
        arg!(registry).create(name, host_allocator)?.open_uri(device_uri.bytes(), host_allocator)
    })
}

/// The process's registry.
/// Ownership: the result is static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_registry_default() -> *mut Registry {
    std::ptr::from_ref(&registry::DEFAULT).cast_mut()
}

/// Makes an empty registry.
/// Ownership: free it with iree_hal_driver_registry_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_registry_allocate(
    host_allocator: HostAllocator,
    out_registry: *mut *mut Registry,
) -> RawStatus {
    guard(|| {
        let result = out!(out_registry).cleared();
        let memory = host_allocator.allocate(size_of::<Registry>())?.cast();
        out!(memory).put(Registry::new(host_allocator));
        result.set(memory)
    })
}

/// Frees a registry. NULL is allowed.
/// Ownership: consumes `registry`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_registry_free(registry: *mut Registry) {
    if !registry.is_null() {
        // SAFETY: it came from its allocator; the default one has none, and stays.
        unsafe { (*registry).allocator.free(registry.cast()) }
    }
}

/// Adds a factory, up to 15.
/// Ownership: it must live for as long as it is registered.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_registry_register_factory(
    registry: *mut Registry,
    factory: *const Factory,
) -> RawStatus {
    guard(|| arg!(registry).register(arg!(factory)))
}

/// Removes a factory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_registry_unregister_factory(
    registry: *mut Registry,
    factory: *const Factory,
) -> RawStatus {
    guard(|| arg!(registry).unregister(arg!(factory)))
}

/// Lists the drivers.
/// Ownership: free `*out_driver_infos` with `host_allocator`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_registry_enumerate(
    registry: *mut Registry,
    host_allocator: HostAllocator,
    out_driver_info_count: *mut HostSize,
    out_driver_infos: *mut *mut DriverInfo,
) -> RawStatus {
    guard(|| {
        let (count, infos) = (out!(out_driver_info_count).cleared(), out!(out_driver_infos).cleared());
        let found = arg!(registry).enumerate(host_allocator)?;
        count.put(found.0);
        infos.set(found.1)
    })
}

/// Makes a driver by name.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_driver_registry_try_create(
    registry: *mut Registry,
    driver_name: StringView,
    host_allocator: HostAllocator,
    out_driver: *mut *mut Driver,
) -> RawStatus {
    guard_new(out_driver, || arg!(registry).create(driver_name, host_allocator))
}
