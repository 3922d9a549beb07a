//! Options. Wherever a function takes them, NULL gives the defaults and the environment.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use crate::Options;
use crate::ffi::prelude::*;
use parking_lot::Mutex;

super::handle_type! {
    #[doc(alias = "halyard_options_t")]
    struct OptionsHandle(Mutex<Options>) as Options
}

pub fn resolve(options: *const OptionsHandle) -> Result<Options> {
    optional!(options).map_or_else(Options::from_environment, |options| Ok(options.lock().clone()))
}

/// The library's version, as MAJOR.MINOR.PATCH.
/// Ownership: the result is static.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Makes options from the defaults and the HALYARD_* variables.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_options_create(
    host_allocator: HostAllocator,
    out_options: *mut *mut OptionsHandle,
) -> RawStatus {
    guard_new(out_options, || OptionsHandle::create(host_allocator, Options::from_environment()?.into()))
}

/// Sets the option whose variable is HALYARD_<KEY>. An unknown key lists the known ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_options_set(
    options: *mut OptionsHandle,
    key: *const c_char,
    value: *const c_char,
) -> RawStatus {
    guard(|| handle!(options).lock().set(c_text(key, "key")?, c_text(value, "value")?))
}

/// Frees options. What was made with them keeps its own copy. NULL is allowed.
/// Ownership: consumes `options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_options_release(options: *mut OptionsHandle) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(options) }
}
