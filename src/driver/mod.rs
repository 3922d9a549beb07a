//! Halyard's device.
//!
//! Commands are checked and simplified by a [`Recorder`] into one plain list, which a [`Backend`]
//! lowers when the [`Queue`] finds its waits met. Semaphores live on the host; the back end only
//! counts finished submissions. Everything that a back end is given has been checked already.

pub mod adapters;
mod allocator;
mod backend;
mod bindings;
pub mod buffer;
pub mod builtins;
pub mod command_buffer;
pub mod command_list;
pub mod device;
mod device_queue;
pub mod dispatch;
pub mod executable;
pub mod factory;
mod file;
mod gpu;
pub mod image;
pub mod layout;
pub mod memory;
pub mod pipeline;
pub mod player;
mod portable;
mod queue;
mod recorder;
mod serials;
mod timeline;
pub mod timing;
mod unassisted;
mod vulkan;
mod waiting;
mod worker;

pub use backend::{Backend, MemoryClass, Properties};
pub use gpu::Gpu;
pub use queue::Queue;
pub use recorder::Recorder;
