//! The functions of `halyard/vulkan.h`.

mod device;
mod memory;
mod semaphore;
