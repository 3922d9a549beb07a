//! IREE's vtables for Halyard's device. Each callback turns C's arguments into the plain types of `device`, and calls it.

mod allocator;
pub mod buffer;
pub mod command_buffer;
pub mod device;
mod device_body;
pub mod executable;
pub mod factory;
mod file;
pub mod layout;
mod queue;
pub mod semaphore;
pub mod transfer;
