//! Compiles a model from ONNX or MLIR by running IREE's tools, which contain LLVM.

mod onnx;
mod stored;

use super::process;
use crate::Options;
use crate::base::mapped::MappedFile;
use crate::base::{Context, Result, trace};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The importer knows older operators only in part, so older models are upgraded to this version.
const LEAST_OPSET: i64 = 17;
/// Flags that choose the device. The user's replace ours.
const DEVICE_FLAGS: [&str; 2] = ["iree-hal-target-backends", "iree-hal-target-device"];
const ALLOCATION_FLAG: &str = "iree-stream-resource-max-allocation-size";
/// The default target has no `f16`, and the compiler then reads two of them as one `f32`, with no warning.
const FEATURES_FLAG: &str = "iree-vulkan-target-features";
const FEATURES: &str = "spirv:v1.3,cap:Shader,cap:Float16,cap:StorageBuffer16BitAccess,ext:SPV_KHR_16bit_storage";
/// Flags that would send the result elsewhere, or make it something other than a `.vmfb`.
const OUTPUT_FLAGS: [&str; 3] = ["o", "output-format", "compile-to"];

/// What the compiler must know of the device. The default suits any.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Target {
    /// The most bytes that a kernel can be given in one binding.
    pub max_binding_size: usize,
}

impl Default for Target {
    fn default() -> Self {
        Self { max_binding_size: 128 << 20 }
    }
}

/// Whether [`compile`] takes a file with this name.
pub fn is_source(path: &Path) -> bool {
    ["onnx", "mlir", "mlirbc"].into_iter().any(|extension| has_extension(path, extension))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Compiles an `.onnx` file, or MLIR, to a `.vmfb`. `flags` go to `iree-compile` after Halyard's own.
///
/// The result is cached by the compiler's version, the flags and the bytes of the model, with its external data.
pub fn compile(path: &Path, target: &Target, flags: &[String], options: &Options) -> Result<Vec<u8>> {
    let _span = trace::span(|| "compile model".into());
    let job = Job { path, flags: all_flags(target, flags)?, compiler: find_compiler(options)? };
    let is_caching = options.cache_dir.is_some() || options.cache_store.is_some();
    let fingerprint = || (is_caching && !names_a_file(flags)).then(|| job.fingerprint()).transpose();
    let key = fingerprint()?;
    if let Some(model) = key.and_then(|key| stored::load(options, key)) {
        return Ok(model);
    }
    let model = job.run()?;
    // If a file was saved meanwhile, there is no telling which version the tools read.
    if let Some(key) = key.filter(|_| fingerprint().is_ok_and(|now| now == key)) {
        stored::store(options, key, &model);
    }
    Ok(model)
}

fn find_flag<'a>(flags: &'a [String], names: &[&str]) -> Option<&'a String> {
    let name = |flag: &'a str| flag.strip_prefix('-')?.trim_start_matches('-').split('=').next();
    flags.iter().find(|flag| name(flag).is_some_and(|name| names.contains(&name)))
}

fn all_flags(target: &Target, given: &[String]) -> Result<Vec<String>> {
    let find = |names: &[&str]| find_flag(given, names);
    if let Some(flag) = find(&OUTPUT_FLAGS) {
        fail!(
            InvalidArgument,
            "the flag `{flag}` would change the compiler's output, which Halyard collects as a .vmfb"
        );
    }
    // The compiler packs weights into buffers of up to this size, and binds each one whole.
    let size = 1usize << target.max_binding_size.max(1).ilog2();
    let device = find(&DEVICE_FLAGS).is_none().then(|| format!("--{}=vulkan-spirv", DEVICE_FLAGS[0]));
    let allocation = find(&[ALLOCATION_FLAG]).is_none().then(|| format!("--{ALLOCATION_FLAG}={size}"));
    Ok(device.into_iter().chain(allocation).chain(given.iter().cloned()).collect())
}

/// The compiler may read or write such a file, which the cache knows nothing of.
fn names_a_file(flags: &[String]) -> bool {
    flags.iter().flat_map(|flag| flag.split(['=', ',', '@'])).any(|part| Path::new(part).exists())
}

/// Whether MLIR may have that type. Only text can be searched for it.
fn uses_f16(mlir: &[u8]) -> bool {
    let is_bytecode = mlir.starts_with(b"ML\xEFR");
    is_bytecode || mlir.windows(5).any(|text| text.ends_with(b"f16>") && text[0] != b'b')
}

fn advice(problem: String) -> String {
    format!(
        "compiling a model needs IREE's compiler, and {problem}. Install it with \
         `pip install 'iree-base-compiler[onnx]'`, then put it in PATH or name iree-compile with \
         HALYARD_IREE_COMPILE. A .vmfb needs no compiler"
    )
}

fn find_compiler(options: &Options) -> Result<PathBuf> {
    process::find(options.iree_compile.as_deref().unwrap_or(Path::new("iree-compile")), advice)
}

struct Job<'a> {
    path: &'a Path,
    flags: Vec<String>,
    compiler: PathBuf,
}

impl Job<'_> {
    /// None for MLIR.
    fn outline(&self, source: &[u8]) -> Result<Option<onnx::Outline>> {
        let outline = has_extension(self.path, "onnx").then(|| onnx::read(source));
        outline.transpose().context(|| format!("in {}", self.path.display()))
    }

    fn external_files(&self, outline: Option<&onnx::Outline>) -> Result<Vec<MappedFile>> {
        let names = outline.into_iter().flat_map(|outline| &outline.external_files);
        let files = names.map(|name| MappedFile::open(&self.path.parent().unwrap_or(self.path).join(name)));
        files.collect::<Result<_>>().context(|| format!("{} keeps its weights there", self.path.display()))
    }

    fn fingerprint(&self) -> Result<blake3::Hash> {
        let source = MappedFile::open(self.path)?;
        let external = self.external_files(self.outline(&source)?.as_ref())?;
        // pip's program is a stub that stays the same when the compiler is upgraded.
        let folder = process::folder_for("iree-compile")?;
        let version = process::run("iree-compile", Command::new(&self.compiler).arg("--version"), &folder, &[], None)?;
        let mut key = blake3::Hasher::new();
        key.update(format!("{:?}", (version, &self.flags, has_extension(self.path, "onnx"))).as_bytes());
        for file in std::iter::once(&source).chain(&external) {
            key.update(blake3::hash(file).as_bytes());
        }
        Ok(key.finalize())
    }

    fn run(&self) -> Result<Vec<u8>> {
        let folder = process::folder_for("iree-compile")?;
        let (mut input, output) = (process::file_argument(self.path), folder.path().join("model.vmfb"));
        let source = MappedFile::open(self.path)?;
        ensure!(!source.is_empty(), InvalidArgument, "{} is empty", self.path.display());
        let mut piped: &[u8] = &[];
        if let Some(outline) = self.outline(&source)? {
            self.external_files(Some(&outline))?;
            input = self.import(&outline, &folder)?;
        } else if let Some(text) = source.strip_prefix("\u{FEFF}".as_bytes()) {
            // MLIR's parser does not take a byte-order mark.
            (input, piped) = ("-".into(), text);
        }
        let mut command = Command::new(&self.compiler);
        command.arg(&input).arg("-o").arg(&output).args(&self.flags);
        let is_default_target = find_flag(&self.flags, &["iree-vulkan-target", FEATURES_FLAG]).is_none();
        let mlir = MappedFile::open(if piped.is_empty() { &input } else { self.path })?;
        if is_default_target && (uses_f16(&mlir) || self.flags.iter().any(|flag| flag.contains("f16"))) {
            command.arg(format!("--{FEATURES_FLAG}={FEATURES}"));
        }
        let log = process::run("iree-compile", &mut command, &folder, piped, None).map_err(|error| {
            let is_too_old = is_default_target && error.message().contains(FEATURES_FLAG);
            let advice = "this compiler's default target computes f16 wrongly. Upgrade it, or name a GPU with a flag \
                          such as `--iree-vulkan-target=ampere`";
            if is_too_old { error!(Unimplemented, "{advice}") } else { error }
        })?;
        ensure!(output.is_file(), InvalidArgument, "iree-compile wrote no model:\n{log}");
        if !log.is_empty() {
            log!(Warning, "iree-compile: {log}");
        }
        Ok(std::fs::read(output)?)
    }

    /// Writes an ONNX model as MLIR in `folder`, with the importer that was installed beside the compiler.
    fn import(&self, outline: &onnx::Outline, folder: &tempfile::TempDir) -> Result<PathBuf> {
        const NAME: &str = "iree-import-onnx";
        let beside = self.compiler.with_file_name(NAME).with_extension(std::env::consts::EXE_EXTENSION);
        let importer = process::find(if beside.is_file() { &beside } else { Path::new(NAME) }, advice)?;
        let (output, mut command) = (folder.path().join("model.mlir"), Command::new(importer));
        command.arg(process::file_argument(self.path)).arg("-o").arg(&output);
        if outline.opset < LEAST_OPSET {
            command.arg(format!("--opset-version={LEAST_OPSET}"));
        }
        process::run(NAME, &mut command, folder, &[], None).map(|_| output).map_err(|error| {
            let lacks_onnx = error.message().contains("No module named 'onnx'");
            if lacks_onnx {
                error!(NotFound, "{}", advice("its importer lacks the `onnx` package".into()))
            } else {
                error
            }
        })
    }
}
