//! The source languages, and how each one's compiler is found and called.

use crate::Options;
use crate::base::{Result, text};
use crate::program::format;
use crate::toolchain::process;
use std::path::{Path, PathBuf};

/// A language that another program compiles to SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// OpenCL C, by clspv.
    OpenCl,
    /// A GLSL compute shader, by glslang.
    Glsl,
    /// An HLSL compute shader, by glslang.
    Hlsl,
    /// Slang, by slangc.
    Slang,
}

const NAMES: [(&str, Language); 4] =
    [("opencl", Language::OpenCl), ("glsl", Language::Glsl), ("hlsl", Language::Hlsl), ("slang", Language::Slang)];

impl Language {
    /// The one called `opencl`, `glsl`, `hlsl` or `slang`.
    pub fn from_name(name: &str) -> Result<Self> {
        let found = NAMES.iter().find(|row| row.0.eq_ignore_ascii_case(name)).map(|row| row.1);
        found.ok_or_else(|| {
            error!(InvalidArgument, "`{name}` is not a language; there are {}", text::list(NAMES.map(|row| row.0)))
        })
    }

    /// The language of a file with these bytes, if its extension is `cl`, `comp`, `glsl`, `hlsl` or `slang` and it is not
    /// already an executable.
    pub fn of_file(path: &Path, bytes: &[u8]) -> Option<Self> {
        let has = |word: &str| bytes.windows(word.len()).any(|window| window == word.as_bytes());
        let language = match path.extension()?.to_str()?.to_lowercase().as_str() {
            "cl" => return Some(Self::OpenCl),
            // People give HLSL's stages GLSL's extensions.
            "comp" if has("numthreads") && !has("#version") => Self::Hlsl,
            "comp" | "glsl" => Self::Glsl,
            "hlsl" => Self::Hlsl,
            "slang" => Self::Slang,
            _ => return None,
        };
        let is_wgsl = has("@compute") && has("@workgroup_size") && !has("#version") && !has("numthreads");
        (!format::has_signature(bytes) && !is_wgsl).then_some(language)
    }

    pub(super) fn title(self) -> &'static str {
        ["OpenCL C", "GLSL", "HLSL", "Slang"][self as usize]
    }

    /// The compiler's name, which is also that of the option that says where it is.
    pub(super) fn compiler(self) -> &'static str {
        ["clspv", "glslang", "glslang", "slangc"][self as usize]
    }

    pub(super) fn is_by_glslang(self) -> bool {
        matches!(self, Self::Glsl | Self::Hlsl)
    }

    pub(super) fn find_compiler(self, options: &Options) -> Result<PathBuf> {
        let (given, origin) = match self {
            Self::OpenCl => (&options.clspv, "Build it from https://github.com/google/clspv"),
            Self::Slang => {
                (&options.slangc, "Install the Vulkan SDK, or a release from https://github.com/shader-slang/slang")
            }
            Self::Glsl | Self::Hlsl => {
                (&options.glslang, "Install the Vulkan SDK, or on Debian the package glslang-tools")
            }
        };
        let (title, name) = (self.title(), self.compiler());
        let advice = |problem| {
            format!(
                "compiling {title} needs the {name} program, and {problem}. {origin}, then put it in PATH or name it with \
                 HALYARD_{} or the `{name}` option. A module that is already compiled needs no {name}",
                name.to_uppercase()
            )
        };
        let found = process::find(given.as_deref().unwrap_or(Path::new(name)), advice);
        if given.is_none() && self.is_by_glslang() {
            // Its name before release 12.3.
            return found.or_else(|cause| process::find(Path::new("glslangValidator"), |it| it).or(Err(cause)));
        }
        found
    }

    /// What comes before the file. The user's options come after it, and overrule these.
    pub(super) fn own_options(self) -> &'static [&'static str] {
        match self {
            Self::OpenCl => &[],
            Self::Glsl => &["--quiet", "-V", "--target-env", "vulkan1.2", "-S", "comp"],
            // glslang declares HLSL's buffers in a way that SPIR-V after 1.3 forbids.
            Self::Hlsl => {
                &["--quiet", "-V", "--target-env", "vulkan1.1", "-S", "comp", "-D", "-e", "main", "--auto-map-bindings"]
            }
            // The driver optimises, and not every build of slangc has an optimiser.
            Self::Slang => &["-target", "spirv", "-O0", "-fvk-use-entrypoint-name", "-lang", "slang"],
        }
    }
}
