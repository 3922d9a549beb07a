//! Halyard loads GPU compute kernels and whole models, checks them, and runs them behind IREE's C HAL API.
//!
//! Each layer uses only those below it: `ffi` and `api`, then `model`, `kernel`, `driver`, `device`,
//! `backend`, `hal`, [`toolchain`],
//! [`translate`], [`program`], [`cache`] and `base`. Every format becomes the same
//! [`program::Program`], and nothing that runs one asks which compiler made it.

#[macro_use]
mod base;
#[macro_use]
mod hal;

mod api;
mod backend;
pub mod cache;
mod device;
mod driver;
mod ffi;
mod kernel;
mod model;
mod options;
pub mod program;
pub mod toolchain;
pub mod translate;

pub use api::*;
pub use backend::adapters::{DeviceInfo, devices};
pub use base::log::forward_logs;
pub use base::{Code, Context, Error, Result};
pub use options::{BackendKind, Force, Options};
/// The version of wgpu that [`Device::from_wgpu`] takes a device of.
#[cfg(feature = "wgpu-31")]
pub use wgpu as wgpu_31;
