//! Files, with their names in every error.

use halyard::Result;
pub use halyard::program::file_failure as failure;
use std::io::Read;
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

/// By its name, or else by its first bytes. Those of a pipe cannot be read twice, so they are left alone.
pub fn is_vmfb(path: &Path) -> bool {
    let mut start = [0; 16];
    let is_read = path.is_file() && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    has_extension(path, "vmfb") || (is_read && halyard::program::is_vmfb(&start))
}
