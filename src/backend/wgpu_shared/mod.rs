//! What the portable and the webgpu back ends have in common: both speak in wgpu's terms, and run kernels that have
//! been through naga.

pub mod capabilities;
pub mod kernels;
pub mod opening;
