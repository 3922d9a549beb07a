//! Halyard's device, in plain Rust.
//!
//! A [`Recorder`] checks commands into a [`CommandList`], and orders them by the bytes that they touch. A [`Queue`]
//! holds lists until their semaphores allow, and the [`Gpu`]'s scheduler spreads them over the back end's queues.

pub mod builtins;
pub mod executable;
mod footprint;
mod gpu;
mod image;
pub mod layout;
mod list;
mod mapping;
pub mod memory;
mod pipeline;
pub mod queue;
pub mod record;
mod scheduler;
#[cfg(test)]
mod tests;
mod transfer;

pub use gpu::Gpu;
pub use list::CommandList;
pub use mapping::{Intent, StagedMappings};
pub use queue::Queue;
pub use record::Recorder;
