//! Tools that make executables. None needs a GPU.

pub mod builder;
pub mod clspv;
pub mod iree;
mod process;
pub mod source;
#[cfg(unix)]
mod watcher;
