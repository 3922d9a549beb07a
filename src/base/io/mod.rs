//! File handles and streams. At this release of IREE a file is always a span of host memory.

pub mod file_handle;
mod memory_stream;
pub mod stream;
