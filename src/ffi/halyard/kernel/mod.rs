//! The kernel API.

mod arguments;
mod buffer;
mod launch;
mod object;
