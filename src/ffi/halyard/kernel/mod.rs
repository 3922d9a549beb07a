//! The kernel API.

mod arguments;
mod buffer;
pub mod launch;
pub mod object;
