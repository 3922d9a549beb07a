//! The safe Rust API.

mod device;
mod kernel;
mod timing;

pub use device::*;
pub use kernel::*;
pub use timing::*;
