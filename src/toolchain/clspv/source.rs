//! Reading OpenCL C, up to its limit.

use super::job::read_up_to;
use crate::base::{Context, Result};
use std::path::Path;

/// The most bytes of source.
pub(super) const MAX_SOURCE: usize = 64 << 20;

/// Reads a source file, or as much of it as shows that it is too long to compile.
pub fn read_source(path: &Path) -> Result<Vec<u8>> {
    read_up_to(path, MAX_SOURCE + 1).context(|| format!("reading {}", path.display()))
}
