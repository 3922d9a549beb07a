//! Bytes of any format become one [`Program`]. No GPU, and no unsafe code but flatc's.
//!
//! `format` tells what the bytes are. A container's reader turns them into `contents::Contents`: pieces
//! of code, and what is exported from them. `spirv` and `wgsl` check each piece and reflect on it.
#![deny(unsafe_code)]

mod arguments;
mod bindings;
mod contents;
mod entry_point;
pub mod features;
mod fields;
mod file;
pub(crate) mod format;
pub(crate) mod generated;
mod images;
mod iree;
pub(crate) mod layout;
pub mod limits;
mod load;
mod loops;
pub(crate) mod members;
pub(crate) mod mistakes;
mod model;
mod printing;
mod recheck;
pub(crate) mod sampling;
mod scalar;
mod slot;
pub(crate) mod spirv;
mod subgroups;
#[cfg(test)]
pub(crate) mod tests;
pub mod tvm;
pub(crate) mod vmfb;
pub(crate) mod wgsl;

pub use crate::base::errno::file_failure;
pub use arguments::*;
pub use entry_point::*;
pub use file::read_file;
pub use images::*;
pub use members::{Member, Members};
pub use mistakes::check_text;
pub use model::*;
pub use scalar::*;
pub use slot::*;
pub use spirv::words::from_bytes as spirv_words;
pub use spirv::{disassemble_spirv, validate_spirv};
pub use vmfb::{Embedded, executables, is_vmfb};
