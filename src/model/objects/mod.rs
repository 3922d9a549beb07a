//! The objects that a running program holds.

pub mod bytes;
pub mod commands;
pub mod executable;
pub mod fence;
pub mod heap;
pub mod value;
