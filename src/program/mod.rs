//! Bytes of any format become one [`Program`]. No GPU and no unsafe code.
#![forbid(unsafe_code)]

mod model;

pub use model::*;
