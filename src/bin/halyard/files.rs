//! Files, with their names in every error.

use halyard::program::{Format, Program, limits};
use halyard::{Code, Context, Error, Options, Result};
use std::io::{self, ErrorKind, Read};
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

/// A kernel or a case file. The limit is for pipes and devices, which may never end.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| failure("read", path, cause))?;
    ensure!(bytes.len() <= limits::BYTES, ResourceExhausted, "{} has over {} bytes", path.display(), limits::BYTES);
    Ok(bytes)
}

pub fn load_program(path: &Path, format: Option<&str>, options: &Options) -> Result<Program> {
    let format = format.map(|name| {
        let known = Format::ALL.map(Format::name).join(", ");
        Format::from_name(name).ok_or_else(|| error!(Unimplemented, "`{name}` is not a format; there are {known}"))
    });
    Program::load(&read(path)?, format.transpose()?, options).context(|| format!("in {}", path.display()))
}
