//! Compiles OpenCL C by running clspv.

use super::source::{self, Language};
use crate::Options;
use crate::base::Result;
use std::path::Path;
use std::time::Duration;

/// How long [`compile`] lets clspv run.
pub const DEFAULT_TIME_LIMIT: Duration = source::DEFAULT_TIME_LIMIT;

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
    source::compile_within(Language::OpenCl, (source, source_path), arguments, options, time_limit)
}

/// Reads a source file, or as much of it as shows that it is too long to compile.
pub fn read_source(path: &Path) -> Result<Vec<u8>> {
    source::read(path)
}

/// Splits options at white space, with a POSIX shell's quotes and backslashes. Nothing is expanded.
pub fn split_options(text: &str) -> Result<Vec<String>> {
    shlex::split(&text.replace("\r\n", "\n")).ok_or_else(|| {
        error!(InvalidArgument, "the compiler's options end inside a quote or after a backslash: {text}")
    })
}
