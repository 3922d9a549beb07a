//! Files, with their names in every error.

use halyard::{Code, Error, Result};
use std::io::{self, ErrorKind};
use std::path::Path;

pub fn failure(verb: &str, path: &Path, cause: io::Error) -> Error {
    let code = match cause.kind() {
        ErrorKind::NotFound => Code::NotFound,
        ErrorKind::PermissionDenied => Code::PermissionDenied,
        ErrorKind::OutOfMemory => Code::ResourceExhausted,
        _ => Code::Unavailable,
    };
    Error::new(code, format_args!("cannot {verb} {}: {cause}", path.display()))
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
