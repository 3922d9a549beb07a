//! One run of clspv.

use crate::Options;
use crate::base::{Context, Error, Result};
use crate::toolchain::process;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const MAX_OUTPUT: usize = 256 << 20;

pub struct Job<'a> {
    pub tool: &'a Path,
    pub source: &'a [u8],
    /// The file that holds `source`. Without one, clspv reads standard input.
    pub file: Option<&'a Path>,
    pub arguments: &'a [String],
}

pub fn find_tool(options: &Options) -> Result<PathBuf> {
    process::find(options.clspv.as_deref().unwrap_or(Path::new("clspv")), |problem| {
        format!(
            "compiling OpenCL C needs the clspv program, and {problem}. Build it from \
             https://github.com/google/clspv, then put it in PATH or name it with HALYARD_CLSPV or the `clspv` \
             option. A module that is already compiled needs no clspv"
        )
    })
}

pub fn read_up_to(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Job<'_> {
    pub fn run(&self, time_limit: Option<Duration>) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir().map_err(Error::from).context(|| "making a folder for clspv".into())?;
        let (output, mut command) = (folder.path().join("kernel.spv"), Command::new(self.tool));
        let (file, input) = self.file.map_or(("-".into(), self.source), |file| (process::file_argument(file), &[][..]));
        // The user's come last, where one that lacks its value cannot take one of ours.
        command.arg(file).arg("-o").arg(&output).args(self.arguments);
        let log = process::run("clspv", &mut command, input, time_limit)?;
        ensure!(output.is_file(), InvalidArgument, "clspv wrote no module:\n{log}");
        let spirv = read_up_to(&output, MAX_OUTPUT + 1)?;
        ensure!(spirv.len() <= MAX_OUTPUT, OutOfRange, "clspv's output is over the limit of {MAX_OUTPUT} bytes");
        ensure!(
            spirv.starts_with(&rspirv::spirv::MAGIC_NUMBER.to_ne_bytes()),
            InvalidArgument,
            "what clspv wrote is not SPIR-V:\n{log}"
        );
        if !log.is_empty() {
            log!(Warning, "clspv: {log}");
        }
        Ok(spirv)
    }
}
