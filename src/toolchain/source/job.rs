//! One run of a compiler.

use super::language::Language;
use crate::base::{Context, Result};
use crate::toolchain::process;
use std::io::Read;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

/// The most bytes of source.
pub const MAX_SOURCE: usize = 64 << 20;
const MAX_OUTPUT: usize = 256 << 20;

pub struct Job<'a> {
    pub language: Language,
    pub tool: &'a Path,
    pub source: &'a [u8],
    /// The file that holds `source`. Without one, the compiler is given the text itself.
    pub file: Option<&'a Path>,
    pub arguments: &'a [String],
}

/// Reads a source file, or as much of it as shows that it is too long to compile.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_up_to(path, MAX_SOURCE + 1).context(|| format!("reading {}", path.display()))
}

fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Job<'_> {
    pub fn run(&self, time_limit: Option<Duration>) -> Result<Vec<u8>> {
        let name = self.language.compiler();
        let folder = process::folder_for(name)?;
        let (output, mut command) = (folder.path().join("kernel.spv"), Command::new(self.tool));
        let (file, input) = match (self.file, self.language) {
            (Some(file), _) => (process::file_argument(file), &[][..]),
            (None, Language::OpenCl) => ("-".into(), self.source),
            (None, _) => {
                let copy = folder.path().join("source");
                std::fs::write(&copy, self.source)?;
                command.arg("-I.");
                (copy, &[][..])
            }
        };
        // The user's come last, where one that lacks its value cannot take one of ours.
        command.args(self.language.own_options()).arg(file).arg("-o").arg(&output).args(self.arguments);
        let log = process::run(name, &mut command, &folder, input, time_limit)?;
        ensure!(output.is_file(), InvalidArgument, "{name} wrote no module:\n{log}");
        let spirv = read_up_to(&output, MAX_OUTPUT + 1)?;
        ensure!(spirv.len() <= MAX_OUTPUT, OutOfRange, "{name}'s output is over the limit of {MAX_OUTPUT} bytes");
        ensure!(
            spirv.starts_with(&rspirv::spirv::MAGIC_NUMBER.to_ne_bytes()),
            InvalidArgument,
            "what {name} wrote is not SPIR-V:\n{log}"
        );
        if !log.is_empty() {
            log!(Warning, "{name}: {log}");
        }
        Ok(spirv)
    }
}
