//! Builds a module of named SPIR-V kernels: what TVM does to them once it has generated their code.

use crate::Options;
use crate::base::{Context, Result, dump, numbers, text};
use crate::program::{self, BindingKind, Format, Program, limits, tvm};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use crate::program::tvm::Kernel;

/// What a module is built for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    /// As `VK_MAKE_API_VERSION` encodes it. 0 is 1.0.
    pub vulkan_version: u32,
    /// As a module's header encodes it. 0 is 1.0.
    pub spirv_version: u32,
    /// Each kernel's entry point must be `main`, and its arguments all buffers.
    pub webgpu: bool,
}

/// Gives new code for a kernel, from its name and its code.
pub type PostProcessor = Box<dyn Fn(&str, &[u32]) -> Result<Vec<u32>> + Send>;

/// A module that kernels are added to.
pub struct Builder {
    target: Target,
    validate: bool,
    dump_folders: Vec<PathBuf>,
    post_processor: Option<PostProcessor>,
    kernels: Vec<Kernel>,
    names: HashSet<String>,
    source: String,
}

impl Builder {
    /// Reads TVM's two variables, which apply beside the options.
    pub fn new(target: Target, options: &Options) -> Self {
        let disabled = std::env::var_os("TVM_VULKAN_DISABLE_SHADER_VALIDATION");
        let disabled = disabled.is_some_and(|value| is_true_for_tvm(value.as_encoded_bytes()));
        let folder = std::env::var_os("TVM_VULKAN_DEBUG_SHADER_SAVEPATH").filter(|folder| !folder.is_empty());
        Self {
            target,
            validate: options.validates_spirv() && !disabled,
            dump_folders: options.dump_dir.clone().into_iter().chain(folder.map(PathBuf::from)).collect(),
            post_processor: None,
            kernels: Vec::new(),
            names: HashSet::new(),
            source: String::new(),
        }
    }

    /// Applies to the kernels that are added afterwards.
    pub fn set_post_processor(&mut self, post_processor: Option<PostProcessor>) {
        self.post_processor = post_processor;
    }

    /// Dumps a kernel with the `source` that it was generated from, checks it, post-processes it and
    /// checks it again. On failure the module is unchanged.
    pub fn add(&mut self, mut kernel: Kernel, source: &[u8]) -> Result<()> {
        let name = kernel.name.clone();
        ensure!(!name.is_empty(), InvalidArgument, "a kernel needs a name");
        ensure!(!self.names.contains(&name), AlreadyExists, "the module already has a kernel `{name}`");
        ensure!(self.kernels.len() < limits::MODULES, ResourceExhausted, "a module holds {} kernels", limits::MODULES);
        for folder in &self.dump_folders {
            // As in TVM, a debugging aid that fails does not stop the build.
            if let Err(error) = dump(folder, &kernel, source) {
                log!(Warning, "dumping kernel `{name}` in {}: {error}", folder.display());
            }
        }
        self.check(&kernel).context(|| format!("in kernel `{name}`"))?;
        if let Some(post_process) = &self.post_processor {
            kernel.words = post_process(&name, &kernel.words).context(|| format!("post-processing kernel `{name}`"))?;
            self.check(&kernel).context(|| format!("in the post-processor's output for kernel `{name}`"))?;
        }
        self.source += &program::disassemble_spirv(&kernel.words).context(|| format!("in kernel `{name}`"))?;
        self.names.insert(name);
        self.kernels.push(kernel);
        Ok(())
    }

    fn check(&self, kernel: &Kernel) -> Result<()> {
        if self.validate {
            program::validate_spirv(&kernel.words, self.target.vulkan_version, self.target.spirv_version)?;
        }
        let mut trusting = Options::default();
        trusting.set("disable_validation", "1")?;
        if self.target.webgpu {
            check_for_webgpu(kernel, &trusting)?;
        }
        // Function info that disagrees with the code is found now, rather than when the module is loaded.
        let module = tvm::write_module(std::slice::from_ref(kernel))?;
        if self.validate {
            Program::load(&module, Some(Format::Tvm), &trusting)?;
        }
        Ok(())
    }

    /// The kernels as post-processed, in the order that they were added.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// Their disassemblies, joined.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The module as TVM saves one, which is the format [`Format::Tvm`].
    pub fn save(&self) -> Result<Vec<u8>> {
        ensure!(!self.kernels.is_empty(), FailedPrecondition, "the module has no kernels");
        tvm::write_module(&self.kernels)
    }
}

/// TVM takes a leading integer at its value, and any other text, even "false", as true.
fn is_true_for_tvm(value: &[u8]) -> bool {
    numbers::leading_integer(text::trim(value), 10).map_or(!value.is_empty(), |(number, _)| number != 0)
}

fn check_for_webgpu(kernel: &Kernel, options: &Options) -> Result<()> {
    if let Some((position, kind)) = kernel.arg_types.iter().enumerate().find(|(_, kind)| *kind != "handle") {
        fail!(InvalidArgument, "argument {position} is `{kind}`, and the WebGPU restriction allows only buffers");
    }
    let code = Program::load(bytemuck::cast_slice(&kernel.words), None, options)?;
    let entry = &code.entry_points[code.find("main").map_err(|_| {
        let names = text::list(code.entry_points.iter().map(|entry| &entry.symbol));
        error!(InvalidArgument, "the WebGPU restriction needs the entry point `main`; the code has {names}")
    })?];
    let is_buffer = |kind| matches!(kind, BindingKind::StorageBuffer | BindingKind::UniformBuffer);
    ensure!(
        entry.push_constant_size == 0 && entry.bindings.iter().all(|binding| is_buffer(binding.kind)),
        InvalidArgument,
        "the code takes push constants, images or samplers, and the WebGPU restriction allows only buffers"
    );
    Ok(())
}

/// The text is last, since code that cannot be disassembled is the most worth keeping.
fn dump(folder: &Path, kernel: &Kernel, source: &[u8]) -> Result<()> {
    dump::write(folder, &kernel.name, "_tir.txt", source)?;
    dump::write(folder, &kernel.name, "_spv.spv", bytemuck::cast_slice(&kernel.words))?;
    dump::write(folder, &kernel.name, "_spv.txt", program::disassemble_spirv(&kernel.words)?.as_bytes())
}
