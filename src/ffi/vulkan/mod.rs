//! The functions of `iree/hal/drivers/vulkan/api.h`.

mod device;
mod extensibility;
mod handles;
pub(super) mod symbols;
pub(super) mod types;
