//! The safe Rust API.

mod device;
mod kernel;
mod model;
mod stream;
mod timing;
mod webgpu_limits;
#[cfg(feature = "wgpu-31")]
mod wgpu_host;

pub use device::*;
pub use kernel::*;
pub use model::*;
pub use stream::*;
pub use timing::*;
pub use webgpu_limits::Excess;
