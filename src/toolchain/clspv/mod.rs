//! Compiles OpenCL C by running clspv.
//!
//! clspv is a separate process because it is all of LLVM, and exits on an option that it does not know.

mod inputs;
mod job;
mod source;

use crate::Options;
use crate::base::Result;
use crate::cache::{Entry, Kind};
use job::Job;
use source::MAX_SOURCE;
pub use source::read_source;
use std::path::Path;
use std::time::Duration;

/// How long [`compile`] lets clspv run.
pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(300);
/// clspv's options that would send the result elsewhere, or make it something other than SPIR-V.
const OUTPUT_OPTIONS: [&str; 5] = ["o", "output-format", "emit-ir", "emit-binary-ir", "mfmt"];

/// Compiles OpenCL C to SPIR-V with clspv's reflection.
///
/// `source_path` is the file that the source was read from: messages name it, and its includes are
/// looked for beside it. Without one, or if it no longer holds `source`, they are looked for in the
/// working directory.
pub fn compile(source: &[u8], source_path: Option<&Path>, arguments: &[String], options: &Options) -> Result<Vec<u8>> {
    compile_within(source, source_path, arguments, options, Some(DEFAULT_TIME_LIMIT))
}

/// As [`compile`], ending clspv after `time_limit`, or never.
pub fn compile_within(
    source: &[u8],
    source_path: Option<&Path>,
    arguments: &[String],
    options: &Options,
    time_limit: Option<Duration>,
) -> Result<Vec<u8>> {
    check_source(source)?;
    arguments.iter().try_for_each(|argument| check_argument(argument))?;
    // A pipe cannot be read twice, so only a file that still holds the source is given by name.
    let file = source_path.filter(|path| path.is_file() && read_source(path).is_ok_and(|bytes| bytes == source));
    let job = Job { tool: &job::find_tool(options)?, source, file, arguments };

    let is_caching = options.cache_dir.is_some() || options.cache_store.is_some();
    let key = is_caching.then(|| inputs::fingerprint(&job)).flatten();
    let entry = key.and_then(|key| Entry::new(options, Kind::Clspv, &[key.as_bytes()]));
    if let Some(spirv) = entry.as_ref().and_then(Entry::load) {
        return Ok(spirv);
    }
    let spirv = job.run(time_limit)?;
    // If a file was saved meanwhile, there is no telling which version clspv read.
    if let Some(entry) = entry.filter(|_| inputs::fingerprint(&job) == key) {
        entry.store(&spirv);
    }
    Ok(spirv)
}

/// Splits options at white space, with a POSIX shell's quotes and backslashes. Nothing is expanded.
pub fn split_options(text: &str) -> Result<Vec<String>> {
    shlex::split(&text.replace("\r\n", "\n")).ok_or_else(|| {
        error!(InvalidArgument, "the compiler's options end inside a quote or after a backslash: {text}")
    })
}

fn check_source(source: &[u8]) -> Result<()> {
    ensure!(source.len() <= MAX_SOURCE, OutOfRange, "the source is over the limit of {MAX_SOURCE} bytes");
    if let Some(offset) = source.iter().position(|&byte| byte == 0) {
        fail!(InvalidArgument, "the source has a NUL at byte {offset}; OpenCL C is text in UTF-8");
    }
    Ok(())
}

fn check_argument(argument: &str) -> Result<()> {
    ensure!(
        !argument.starts_with('@'),
        InvalidArgument,
        "`{argument}` would have clspv read options from a file; give the options themselves"
    );
    let name = argument.split('=').next().unwrap_or_default();
    ensure!(
        !(name.starts_with('-') && OUTPUT_OPTIONS.contains(&name.trim_start_matches('-'))),
        InvalidArgument,
        "the option `{argument}` would change clspv's output, which Halyard collects as SPIR-V"
    );
    Ok(())
}
