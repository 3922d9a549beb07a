//! A [`Program`](crate::program::Program)'s kernels in the form that a back end takes. No GPU and no
//! unsafe code.
#![forbid(unsafe_code)]

pub(crate) mod ir;
pub mod msl;
pub mod portable;
pub(crate) mod push_constants;
#[cfg(test)]
pub(crate) mod tests;
mod values;
mod vulkan;

pub use values::NamedValues;
pub use vulkan::{VulkanCode, VulkanTarget, vulkan_code};
pub(crate) use vulkan::{bit_scans, lengths, redundant, writer};
