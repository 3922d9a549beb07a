//! IREE's object model. Every object has IREE's C layout and is reached through its vtable, so the
//! code here works alike on Halyard's objects and on a host's own.
//!
//! This layer checks what IREE's does: usage, access and recording state. What only a device can
//! know is checked behind the vtable, where a host with its own copy of IREE also arrives.

#[macro_use]
pub mod resource;

pub mod allocator;
pub mod buffer;
pub mod buffer_view;
pub mod channel;
pub mod command_buffer;
pub mod device;
pub mod driver;
pub mod elements;
pub mod emulated_mapping;
pub mod enums;
pub mod executable;
pub mod fence;
pub mod heap;
pub mod mapping;
pub mod names;
pub mod printing;
pub mod recording;
pub mod registry;
pub mod semaphore;
pub mod shape;
pub mod subspan;
pub mod transfer;
pub mod validation;

pub use allocator::{Allocator, BufferParams};
pub use buffer::{Buffer, WHOLE_BUFFER};
pub use command_buffer::{BufferRef, CommandBuffer};
pub use device::Device;
pub use resource::Resource;
pub use semaphore::{Semaphore, SemaphoreList};
