//! Parameters: weights that are kept outside a model, each under a scope and a key. A NULL scope is the empty one.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::Parameters;
use crate::ffi::prelude::*;

crate::ffi::halyard::handle_type! {
    #[doc(alias = "halyard_parameters_t")]
    struct ParametersHandle(Parameters) as Parameters
}

fn scope_named<'a>(scope: *const c_char) -> Result<&'a str> {
    if scope.is_null() { Ok("") } else { c_text(scope, "scope") }
}

/// Makes an empty set of parameters.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_parameters_create(
    host_allocator: HostAllocator,
    out_parameters: *mut *mut ParametersHandle,
) -> RawStatus {
    guard_new(out_parameters, || ParametersHandle::create(host_allocator, Parameters::new()))
}

/// Adds those of an .irpa, .safetensors or GGUF file to a scope. A key that the scope has already is refused.
/// The file is mapped, and must not change while anything holds these parameters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_parameters_add_file(
    parameters: *mut ParametersHandle,
    scope: *const c_char,
    path: *const c_char,
) -> RawStatus {
    guard(|| handle!(parameters).add_file(scope_named(scope)?, path_named(path)?))
}

/// Adds a copy of `data` as one parameter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_parameters_add(
    parameters: *mut ParametersHandle,
    scope: *const c_char,
    key: *const c_char,
    data: *const c_void,
    length: HostSize,
) -> RawStatus {
    guard(|| handle!(parameters).add(scope_named(scope)?, c_text(key, "key")?, slice!(data.cast::<u8>(), length)))
}

/// Copies a parameter's first `length` bytes to `data`, with any changes that models have made to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_parameters_read(
    parameters: *mut ParametersHandle,
    scope: *const c_char,
    key: *const c_char,
    data: *mut c_void,
    length: HostSize,
) -> RawStatus {
    guard(|| handle!(parameters).read(scope_named(scope)?, c_text(key, "key")?, slice_mut!(data.cast::<u8>(), length)))
}

/// Drops the caller's reference. A model that still needs the parameters keeps them. NULL is allowed.
/// Ownership: consumes `parameters`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_parameters_release(parameters: *mut ParametersHandle) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(parameters) }
}
