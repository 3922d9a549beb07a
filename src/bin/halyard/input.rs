//! A file, as every subcommand takes one: a kernel of any format, a .vmfb, or source that compiles to either.

use crate::{files, progress};
use halyard::program::{self, Embedded, Format, Program};
use halyard::toolchain::source::{self, Language};
use halyard::toolchain::{clspv, iree};
use halyard::{Context, Device, ModelInfo, Options, Result};
use std::collections::HashSet;
use std::path::Path;

/// How a file is read.
#[derive(clap::Args, Clone, Default, PartialEq)]
pub struct Reading {
    /// Which of a .vmfb's executables
    #[arg(long, short = 'x', value_name = "NAME")]
    pub executable: Option<String>,
    /// The file's format [default: the bytes decide]
    #[arg(long, value_name = "NAME")]
    pub format: Option<String>,
    /// The compiler's options, for source: such as -DSIZE=4 -Ishaders
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub options: Option<String>,
}

/// What a file holds.
pub enum Contents {
    One(Program),
    /// A .vmfb's executables, when none was picked.
    Several(Vec<Member>),
}

pub struct Member {
    pub name: String,
    pub format: String,
    pub program: Result<Program>,
}

/// An entry point, as users pick one.
#[derive(Clone, PartialEq, serde::Deserialize)]
#[serde(untagged, expecting = "`entry` must be an ordinal or a name")]
pub enum Entry {
    Ordinal(usize),
    Name(String),
}

impl From<String> for Entry {
    fn from(text: String) -> Self {
        text.parse().map_or(Self::Name(text), Self::Ordinal)
    }
}

/// Source with any other extension is taken for OpenCL C.
pub fn compile(path: &Path, arguments: &[String], options: &Options) -> Result<Vec<u8>> {
    let source = program::read_file(path)?;
    ensure!(!source.is_empty(), InvalidArgument, "{} is empty", path.display());
    progress::during(&format!("compiling {}", path.display()), || {
        source::compile(
            Language::of_file(path, &source).unwrap_or(Language::OpenCl),
            &source,
            Some(path),
            arguments,
            options,
        )
    })
}

pub fn is_kernel_source(path: &Path) -> Result<bool> {
    // The bytes of a pipe cannot be read twice, so its name decides.
    Ok(Language::of_file(path, &[]).is_some()
        && (!path.is_file() || Language::of_file(path, &program::read_file(path)?).is_some()))
}

/// For `device` or, without one, for any.
pub fn compile_model(path: &Path, flags: &[String], device: Option<&Device>, options: &Options) -> Result<Vec<u8>> {
    let target = device.map(Device::compiler_target).unwrap_or_default();
    progress::during(&format!("compiling {}", path.display()), || iree::compile(path, &target, flags, options))
}

impl Reading {
    fn format(&self) -> Result<Option<Format>> {
        let known = |name: &str| {
            let all = Format::ALL.map(Format::name).join(", ");
            Format::from_name(name).ok_or_else(|| error!(Unimplemented, "`{name}` is not a format; there are {all}"))
        };
        self.format.as_deref().map(known).transpose()
    }

    pub fn compiler_options(&self) -> Result<Vec<String>> {
        clspv::split_options(self.options.as_deref().unwrap_or_default())
    }

    pub fn compile(&self, path: &Path, options: &Options) -> Result<Vec<u8>> {
        compile(path, &self.compiler_options()?, options)
    }

    /// The file, or for source what it compiles to.
    pub fn bytes(&self, path: &Path, options: &Options) -> Result<Vec<u8>> {
        if is_kernel_source(path)? {
            return self.compile(path, options);
        }
        if iree::is_source(path) {
            return compile_model(path, &self.compiler_options()?, None, options);
        }
        self.check_no_options(path)?;
        program::read_file(path)
    }

    pub fn check_no_options(&self, path: &Path) -> Result<()> {
        let name = path.display();
        ensure!(
            self.options.is_none(),
            InvalidArgument,
            "--options is for a .cl file, or GLSL, HLSL, Slang, ONNX or MLIR, not {name}"
        );
        Ok(())
    }

    /// `bytes` came from `path`.
    pub fn parse(&self, bytes: &[u8], path: &Path, options: &Options) -> Result<Contents> {
        let (name, format, place) = (self.executable.as_deref(), self.format()?, || format!("in {}", path.display()));
        // That form of TVM's has its function info in a second file.
        if files::has_extension(path, "vulkan") {
            return Program::load_file(path, name, format, options).map(Contents::One);
        }
        let Some(mut members) =
            program::executables(bytes).context(place)?.filter(|all| name.is_none() && !all.is_empty())
        else {
            return Program::load_named(bytes, name, format, options).map(Contents::One).context(place);
        };
        let is_known = |found: &Embedded| Format::from_name(&found.format).is_some();
        // With nothing to load, the library's refusal says what to compile for instead.
        let refusal = (!members.iter().any(is_known)).then(|| Program::load(bytes, format, options).err()).flatten();
        let refusal = refusal.unwrap_or_else(|| error!(Unimplemented, "it is for another kind of device"));
        if members.iter().any(|found| Some(&found.format) == self.format.as_ref()) {
            members.retain(|found| Some(&found.format) == self.format.as_ref());
        }
        let load = |found: Embedded| {
            let program = if is_known(&found) {
                Program::load(&found.bytes, format, options).context(|| format!("in executable `{}`", found.name))
            } else {
                Err(refusal.clone())
            };
            Member { program: program.context(place), name: found.name, format: found.format }
        };
        Ok(Contents::Several(members.into_iter().map(load).collect()))
    }

    pub fn load(&self, path: &Path, options: &Options) -> Result<Contents> {
        self.parse(&self.bytes(path, options)?, path, options)
    }

    /// As `load`. Of a .vmfb, unless one executable is picked, it also reads the program.
    pub fn load_with_model(&self, path: &Path, options: &Options) -> Result<(Contents, Option<Result<ModelInfo>>)> {
        let (bytes, place) = (self.bytes(path, options)?, || format!("in {}", path.display()));
        let members = program::executables(&bytes).context(place)?.filter(|_| self.executable.is_none());
        let model = members.as_ref().map(|_| ModelInfo::read(&bytes).context(place));
        let has_no_kernels = members.is_some_and(|members| members.is_empty());
        Ok((if has_no_kernels { Contents::Several(Vec::new()) } else { self.parse(&bytes, path, options)? }, model))
    }
}

impl Member {
    /// Whether it is for another kind of device, rather than faulty.
    pub fn is_foreign(&self) -> bool {
        Format::from_name(&self.format).is_none()
    }
}

impl Contents {
    /// Each program, and its name in a .vmfb. Those for other devices are left out, unless all are.
    pub fn programs(self) -> Result<Vec<(Option<String>, Program)>> {
        match self {
            Self::One(program) => Ok(vec![(None, program)]),
            Self::Several(mut members) => {
                if !members.iter().all(Member::is_foreign) {
                    members.retain(|member| !member.is_foreign());
                }
                members.into_iter().map(|member| Ok((Some(member.name), member.program?))).collect()
            }
        }
    }

    /// As `programs`, with one variant of each executable: the one that most devices run.
    pub fn distinct(self) -> Result<Vec<(Option<String>, Program)>> {
        let mut programs = self.programs()?;
        let is_plain = |program: &Program| program.format == Format::IreeSpirv;
        let plain: HashSet<_> =
            programs.iter().filter(|found| is_plain(&found.1)).map(|found| found.0.clone()).collect();
        let mut seen = HashSet::new();
        programs.retain(|(name, program)| (is_plain(program) || !plain.contains(name)) && seen.insert(name.clone()));
        Ok(programs)
    }

    /// One kernel. In a .vmfb, an entry point's name is enough if only one executable has it.
    pub fn kernel(mut self, choice: Option<&Entry>) -> Result<(Program, usize)> {
        if let (Self::Several(members), Some(Entry::Name(name))) = (&mut self, choice) {
            let has_it = |member: &Member| member.program.as_ref().is_ok_and(|program| program.find(name).is_ok());
            if members.iter().any(has_it) {
                members.retain(has_it);
            }
        }
        let [(_, program)] = <[_; 1]>::try_from(self.distinct()?).map_err(|all| {
            let describe = |(name, program): &(Option<String>, Program)| {
                format!("\n  {}: {}", name.as_deref().unwrap_or_default(), entry_names(program))
            };
            let list: String = all.iter().take(LISTED).map(describe).collect();
            error!(InvalidArgument, "choose an executable or one of its entry points; there are {}:{list}", all.len())
        })?;
        let entry = match (choice, program.entry_points.len()) {
            (Some(Entry::Name(name)), _) => program.find(name)?,
            (Some(&Entry::Ordinal(ordinal)), _) => program.entry_point(ordinal).map(|_| ordinal)?,
            (None, 0 | 1) => program.entry_point(0).map(|_| 0)?,
            (None, all) => fail!(InvalidArgument, "choose an entry point; there are {all}: {}", entry_names(&program)),
        };
        Ok((program, entry))
    }
}

const LISTED: usize = 32;

fn entry_names(program: &Program) -> String {
    program.entry_points.iter().take(LISTED).map(|entry| entry.name.as_str()).collect::<Vec<_>>().join(", ")
}
