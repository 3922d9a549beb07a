//! Halyard loads GPU compute kernels, checks them, and runs them behind IREE's C HAL API.

#[macro_use]
mod base;
mod options;
pub mod program;
pub mod translate;

pub use base::{Code, Context, Error, Result};
pub use options::{Force, Options};
