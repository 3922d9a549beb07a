//! Files of generated code, for the option `dump_dir`. A kernel's name is the user's text, and cannot lead out of the folder.

use super::{Context, Result};
use std::path::Path;

/// Writes the file that has this name and ending, and makes the folder if need be.
pub fn write(folder: &Path, name: &str, ending: &str, bytes: &[u8]) -> Result<()> {
    let path = folder.join(file_stem(name) + ending);
    std::fs::create_dir_all(folder)
        .and_then(|()| std::fs::write(&path, bytes))
        .context(|| format!("writing the dump {}", path.display()))
}

/// As `write`, to `NAME.HASH.EXTENSION`, so that each form of one kernel has a file of its own.
pub fn write_variant(folder: &Path, name: &str, extension: &str, bytes: &[u8]) -> Result<()> {
    write(folder, name, &format!(".{:.8}.{extension}", blake3::hash(bytes).to_hex().as_str()), bytes)
}

/// One part of a path, short enough for any file system, and different for each name.
fn file_stem(name: &str) -> String {
    const LONGEST: usize = 240;
    let escape = |byte: u8| match byte {
        b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'-' | b'.' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let stem: String = name.bytes().map(escape).collect();
    if stem.len() <= LONGEST {
        return stem;
    }
    format!("{}~{}", &stem[..LONGEST - 17], &blake3::hash(name.as_bytes()).to_hex()[..16])
}
