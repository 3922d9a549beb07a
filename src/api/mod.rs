//! The safe Rust API.

mod device;
mod kernel;
mod model;
mod stream;
mod timing;

pub use device::*;
pub use kernel::*;
pub use model::*;
pub use stream::*;
pub use timing::*;
