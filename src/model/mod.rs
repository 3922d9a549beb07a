//! Whole models: the program in a `.vmfb`, run on a device.
//!
//! `bytecode` decodes and verifies the program once. `vm` interprets it, and `imports` turns its calls into
//! the HAL's, with the work ordered by `timeline`. `instance` ties these to a model's state.
#![forbid(unsafe_code)]

pub mod boundary;
mod bytecode;
pub mod describe;
mod duplicate;
mod imports;
pub mod instance;
mod limits;
pub mod linked;
mod objects;
pub mod parameters;
pub mod tensor;
#[cfg(test)]
mod tests;
mod timeline;
mod vm;
