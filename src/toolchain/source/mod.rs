//! Compiles OpenCL C, GLSL, HLSL and Slang to SPIR-V, through the cache.
//!
//! Each compiler is a separate process, since they are large, and exit on an option that they do not know.

mod inputs;
mod job;
mod language;
mod registers;

use crate::Options;
use crate::base::{Context, Result};
use crate::cache::{Entry, Kind};
use crate::program::{self, Format, Program, mistakes};
pub(crate) use job::read;
use job::{Job, MAX_SOURCE};
pub use language::Language;
use std::path::Path;
use std::time::Duration;

/// How long [`compile`] lets a compiler run.
pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(300);
/// The options that would send the result elsewhere, or make it something other than SPIR-V.
const OUTPUT_OPTIONS: [&str; 6] = ["o", "output-format", "emit-ir", "emit-binary-ir", "mfmt", "vn"];
const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// Compiles source to SPIR-V. `arguments` are the compiler's options, such as `-DSIZE=4` and `-Ifolder`.
///
/// `path` is the file that the source was read from: messages name it, and its includes are looked for beside it. Without
/// one, or if it no longer holds `source`, they are looked for in the working directory.
pub fn compile(
    language: Language,
    source: &[u8],
    path: Option<&Path>,
    arguments: &[String],
    options: &Options,
) -> Result<Vec<u8>> {
    compile_within(language, (source, path), arguments, options, Some(DEFAULT_TIME_LIMIT))
}

/// As [`compile`], ending the compiler after `time_limit`, or never.
pub(crate) fn compile_within(
    language: Language,
    (mut source, path): (&[u8], Option<&Path>),
    arguments: &[String],
    options: &Options,
    time_limit: Option<Duration>,
) -> Result<Vec<u8>> {
    check_source(language, source)?;
    arguments.iter().try_for_each(|argument| check_argument(language, argument))?;
    // A pipe cannot be read twice, so only a file that still holds the source is given by name.
    let mut file = path.filter(|path| path.is_file() && read(path).is_ok_and(|bytes| bytes == source));
    let mut arguments = if language.is_by_glslang() { join_values(arguments) } else { arguments.to_vec() };
    if let Some(rest) = source.strip_prefix(BYTE_ORDER_MARK).filter(|_| language.is_by_glslang()) {
        // glslang stops at the mark, so it gets the text without it.
        let folder = file.take().and_then(Path::parent).map(|folder| Path::new(".").join(folder));
        arguments.extend(folder.map(|folder| format!("-I{}", folder.display())));
        source = rest;
    }
    let job = Job { language, tool: &language.find_compiler(options)?, source, file, arguments: &arguments };

    let is_caching = options.cache_dir.is_some() || options.cache_store.is_some();
    let key = is_caching.then(|| inputs::fingerprint(&job)).flatten();
    let kind = if language == Language::OpenCl { Kind::Clspv } else { Kind::Translation };
    let entry = key.and_then(|key| Entry::new(options, kind, &[key.as_bytes()]));
    if let Some(spirv) = entry.as_ref().and_then(Entry::load) {
        return Ok(spirv);
    }
    let mut spirv = job.run(time_limit)?;
    if matches!(language, Language::Hlsl | Language::Slang) {
        spirv = registers::separate(&spirv, source)?;
    }
    // If a file was saved meanwhile, there is no telling which version the compiler read.
    if let Some(entry) = entry.filter(|_| inputs::fingerprint(&job) == key) {
        entry.store(&spirv);
    }
    Ok(spirv)
}

/// As [`Program::load_file`], but a source file is compiled first. HLSL does not mark its entry point, so `entry` names it.
pub(crate) fn load_file(
    path: &Path,
    (executable, entry): (Option<&str>, Option<&str>),
    format: Option<Format>,
    options: &Options,
) -> Result<Program> {
    if format.is_some() || Language::of_file(path, &[]).is_none() {
        return Program::load_file(path, executable, format, options);
    }
    let (bytes, place) = (program::read_file(path)?, || format!("in {}", path.display()));
    let compiled =
        Language::of_file(path, &bytes).filter(|_| !program::format::has_signature(&bytes)).map(|language| {
            let arguments = entry.filter(|_| language == Language::Hlsl).map(|entry| vec!["-e".into(), entry.into()]);
            compile(language, &bytes, Some(path), &arguments.unwrap_or_default(), options)
        });
    Program::load_named(&compiled.unwrap_or(Ok(bytes)).context(place)?, executable, None, options).context(place)
}

/// glslang takes `-DNAME` and `-Ifolder` only as one word each.
fn join_values(arguments: &[String]) -> Vec<String> {
    let mut joined = Vec::<String>::new();
    for argument in arguments {
        match joined.last_mut() {
            Some(option) if matches!(option.as_str(), "-D" | "-I") && !argument.starts_with('-') => {
                option.push_str(argument)
            }
            _ => joined.push(argument.clone()),
        }
    }
    joined
}

fn check_source(language: Language, source: &[u8]) -> Result<()> {
    ensure!(source.len() <= MAX_SOURCE, OutOfRange, "the source is over the limit of {MAX_SOURCE} bytes");
    mistakes::check(source)?;
    if let Some(offset) = source.iter().position(|&byte| byte == 0) {
        let reason = if mistakes::is_utf16(source) { ", since it is UTF-16" } else { "" };
        fail!(InvalidArgument, "the source has a NUL at byte {offset}{reason}; {} is text in UTF-8", language.title());
    }
    Ok(())
}

fn check_argument(language: Language, argument: &str) -> Result<()> {
    let compiler = language.compiler();
    ensure!(
        !argument.starts_with('@'),
        InvalidArgument,
        "`{argument}` would have {compiler} read options from a file; give the options themselves"
    );
    let name = argument.split('=').next().unwrap_or_default();
    ensure!(
        !(name.starts_with('-') && OUTPUT_OPTIONS.contains(&name.trim_start_matches('-'))),
        InvalidArgument,
        "the option `{argument}` would change {compiler}'s output, which Halyard collects as SPIR-V"
    );
    Ok(())
}
