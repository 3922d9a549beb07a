//! What a graphics API has to provide, and each API's way of providing it.
//!
//! [`Backend`] is the contract. All that it is given has been checked already. It counts each queue's finished
//! submissions, and sees only those semaphores that are shared with the host's own work.

pub mod adapters;
mod bindings;
mod commands;
mod contract;
#[cfg(test)]
pub mod fake;
pub mod handles;
mod memory;
#[cfg(target_vendor = "apple")]
pub mod metal;
mod portable;
mod properties;
mod resources;
mod serials;
mod timing;
pub mod vulkan;
pub mod webgpu;
mod wgpu_shared;
mod workarounds;

pub use bindings::Descriptor;
pub use commands::{Command, Commands, DebugGroups, Dispatch, Gate, Grid};
pub use contract::{Backend, Batch, CompileRequest, Compiled, Submission, Timer};
pub use memory::{ALIGNMENT, Block, BlockRequest, Mapping, MemoryClass, Region, Usage, reserve_locations};
pub use properties::{MAX_QUEUES, Properties};
pub use resources::{Abilities, Image, ImageShape, Pipeline, Sampler, Texels, Timeline, check_channels};
pub use workarounds::{Workaround, Workarounds};
