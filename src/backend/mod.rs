//! What a graphics API has to provide, and each API's way of providing it.
//!
//! [`Backend`] is the contract. All that it is given has been checked already, and it never sees a semaphore of
//! the host's: it only counts each queue's finished submissions.

pub mod adapters;
mod bindings;
mod commands;
mod contract;
#[cfg(test)]
pub mod fake;
pub mod handles;
mod memory;
mod portable;
mod properties;
mod resources;
mod serials;
mod vulkan;

pub use bindings::Descriptor;
pub use commands::{Command, Commands, Dispatch, Grid};
pub use contract::{Backend, Batch, CompileRequest, Compiled, Submission, Timer};
pub use memory::{ALIGNMENT, Block, Mapping, MemoryClass, Region, reserve_locations};
pub use properties::{MAX_QUEUES, Properties};
pub use resources::{Abilities, Image, ImageShape, Pipeline, Sampler, Texels, check_channels};
