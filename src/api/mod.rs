//! The safe Rust API.

mod device;
mod kernel;
mod model;
mod timing;

pub use device::*;
pub use kernel::*;
pub use model::*;
pub use timing::*;
