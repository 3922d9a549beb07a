//! Files, with their names in every error.

use halyard::{Error, Result};
use std::io;
use std::path::Path;

pub fn failure(verb: &str, path: &Path, cause: io::Error) -> Error {
    let message = format!("cannot {verb} {}: {cause}", path.display());
    Error::new(Error::from(cause).code(), message)
}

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
