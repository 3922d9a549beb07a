//! Halyard loads GPU compute kernels and whole models, checks them, and runs them behind IREE's C HAL API.
//!
//! This is its Rust API. Open a [`Device`], then call a [`Model`], or launch [`Kernel`]s alone or in a [`Stream`].
//! [`program`], [`translate`] and [`toolchain`] read, translate and compile kernels with no GPU.
//!
//! ```
//! use halyard::program::Program;
//! use halyard::{Device, Kernel, Launch, Options, Value};
//!
//! let source = "
//!     @group(0) @binding(0) var<storage, read_write> data: array<u32>;
//!     @compute @workgroup_size(2) fn double(@builtin(global_invocation_id) id: vec3u) { data[id.x] *= 2; }";
//! let options = Options::from_environment()?;
//! let device = Device::open(&options)?;
//! let mut kernel = Kernel::new(&device, Program::load(source.as_bytes(), None, &options)?.into(), 0)?;
//!
//! let (buffer, mut bytes) = (device.buffer(8)?, [3, 0, 0, 0, 5, 0, 0, 0]);
//! buffer.write(0, &bytes)?;
//! kernel.set_named("data", Value::Buffer(&buffer))?;
//! kernel.run(Launch::Groups([1, 1, 1]))?;
//! buffer.read(0, &mut bytes)?;
//! assert_eq!(bytes, [6, 0, 0, 0, 10, 0, 0, 0]);
//! # Ok::<(), halyard::Error>(())
//! ```
//!
//! No call here needs `unsafe`, but kernels are trusted as native code is: see [`Device`].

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
