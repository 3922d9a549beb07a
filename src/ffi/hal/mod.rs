//! The functions of `iree/hal/api.h`.

mod allocator;
mod buffer;
mod buffer_view;
mod channel;
mod command_buffer;
mod device;
mod driver;
mod executable;
mod fence;
mod mapping;
mod names;
mod queue;
mod semaphore;
mod string_util;
