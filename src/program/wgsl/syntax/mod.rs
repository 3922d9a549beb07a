//! WGSL as a syntax tree, from the `wgsl-parse` crate: reading it, walking it, and writing it out again.

pub mod build;
mod parser;
mod precedence;
mod print;
mod query;
pub(super) mod tokens;
mod visit;

pub use parser::*;
pub use print::{Printed, print};
pub use query::*;
pub use visit::*;
pub use wgsl_parse::syntax::*;
