//! Pooled memory, and the ranges of buffers that commands are given.

mod pool;
mod slice;

pub(super) use pool::Pool;
pub(super) use slice::check_writable;
pub use slice::{Bound, HeldSlice, Slice};
