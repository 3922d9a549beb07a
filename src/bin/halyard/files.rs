//! Files, with their names in every error.

use halyard::Result;
pub use halyard::program::file_failure as failure;
use std::path::Path;

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(path, bytes).map_err(|cause| failure("write", path, cause))
}

/// To a file, or else to standard output.
pub fn write_text(path: Option<&Path>, text: &str) -> Result<()> {
    match path {
        Some(path) => write(path, text.as_bytes()),
        None => crate::report::line(format_args!("{}", text.trim_end_matches('\n'))),
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
