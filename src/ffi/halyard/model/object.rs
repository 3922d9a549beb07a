//! Models: a .vmfb from IREE's compiler on one device, with the state that lasts between its calls.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use super::description::{Description, FunctionRecord};
use super::parameters::ParametersHandle;
use crate::Parameters;
use crate::driver::device::HalDevice;
use crate::ffi::prelude::*;
use crate::model::instance::Instance;
use parking_lot::Mutex;

crate::ffi::halyard::handle_type! {
    #[doc(alias = "halyard_model_t")]
    struct ModelHandle(HeldModel) as Model
}

pub struct HeldModel {
    pub instance: Mutex<Instance>,
    description: Description,
    allocator: HostAllocator,
}

fn hold(instance: Instance, allocator: HostAllocator) -> Result<Ref<ModelHandle>> {
    let description = Description::new(instance.info());
    ModelHandle::create(allocator, HeldModel { instance: instance.into(), description, allocator })
}

fn load(
    device: *mut Device,
    parameters: *mut ParametersHandle,
    load: impl FnOnce(&Device, &Parameters) -> Result<Instance>,
) -> Result<Ref<ModelHandle>> {
    let (device, parameters) = (handle!(device), optional!(parameters).map(|held| Parameters::clone(held)));
    HalDevice::of(device)?;
    hold(load(device, &parameters.unwrap_or_default())?, device.host_allocator()?)
}

/// Verifies a .vmfb, compiles its kernels and puts its weights on the device. `parameters` may be NULL.
/// Ownership: release the result. It holds the device, and does not refer to `data`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_model_load(
    device: *mut Device,
    data: *const c_void,
    length: HostSize,
    parameters: *mut ParametersHandle,
    out_model: *mut *mut ModelHandle,
) -> RawStatus {
    guard_new(out_model, || {
        let bytes = slice!(data.cast::<u8>(), length);
        load(device, parameters, |device, parameters| Instance::load(device, bytes, None, parameters))
    })
}

/// As halyard_model_load, from a file. It is mapped, and must not change until this returns.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_model_load_file(
    device: *mut Device,
    path: *const c_char,
    parameters: *mut ParametersHandle,
    out_model: *mut *mut ModelHandle,
) -> RawStatus {
    guard_new(out_model, || {
        let path = path_named(path)?;
        load(device, parameters, |device, parameters| Instance::load_file(device, path, parameters))
    })
}

/// Makes another instance, for another thread. It shares the kernels and constant weights, and starts with a copy
/// of the state that `model` has. This waits for `model`'s queued calls.
/// Ownership: release the result, before or after `model`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_model_clone(model: *mut ModelHandle, out_model: *mut *mut ModelHandle) -> RawStatus {
    guard_new(out_model, || {
        let model = handle!(model);
        let instance = model.instance.lock().duplicate()?;
        hold(instance, model.allocator)
    })
}

/// How many functions can be called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_model_function_count(model: *const ModelHandle) -> HostSize {
    quietly(|| Ok(handle!(model).description.functions.len()))
}

/// The name and types of the function at an index, or NULL if there is none.
/// Ownership: the result lasts as long as the model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_model_function(model: *const ModelHandle, index: HostSize) -> *const FunctionRecord {
    quietly(|| Ok(handle!(model).description.functions.get(index).map_or(std::ptr::null(), std::ptr::from_ref)))
}

/// Adds a reference. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_model_retain(model: *mut ModelHandle) {
    retain(model)
}

/// Drops a reference. Queued calls still run, and results stay usable. NULL is allowed.
/// Ownership: consumes `model`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_model_release(model: *mut ModelHandle) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(model) }
}
