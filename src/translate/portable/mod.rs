//! Any kernel as naga's IR, and from there as WGSL or in a `webgpu-wgsl-fb`.
//!
//! naga reads SPIR-V as its own back end writes it, and misreads much of what other compilers write.
//! So `passes` first reduces a kernel to the forms that naga is known to get right, and refuses the
//! rest by name. `polish` then mends what SPIR-V has no way to say to naga.

pub(crate) mod aliasing;
mod editor;
mod pack;
mod passes;
mod polish;
mod spirv;
mod text;
mod wgsl;

pub use pack::{pack, pack_with};
pub use spirv::{to_spirv, to_spirv_with};
pub(crate) use wgsl::subgroup_warning;
pub use wgsl::{to_wgsl, to_wgsl_with};

use crate::Options;
use crate::base::{Context, Result, threads};
use crate::program::{self, Module, Program, SpecValues};

/// One compute entry point, specialised and validated.
///
/// Its resources have their original sets and bindings. Push constants are an immediate block with
/// the original byte offsets. A storage buffer may have become an array of 32-bit words, so the
/// range that is bound must be rounded up to a multiple of 4 bytes.
#[derive(Debug)]
pub struct NagaKernel {
    /// The code.
    pub module: naga::Module,
    /// What validation found out.
    pub info: naga::valid::ModuleInfo,
}

/// A kernel of any format as naga's IR. What would not mean the same there is `UNIMPLEMENTED`.
pub fn naga_kernel(program: &Program, entry: usize, values: &SpecValues, _: &Options) -> Result<NagaKernel> {
    let kernel = program.entry_point(entry)?;
    let (module, info) = threads::on_large_stack(|| match &program.modules[kernel.module] {
        Module::Wgsl(_) => program::wgsl::isolate(program.wgsl(kernel.module)?, kernel, values),
        Module::Spirv(_) => from_spirv(program, entry, values).context(|| format!("in entry point `{}`", kernel.name)),
    })?;
    Ok(NagaKernel { module, info })
}

fn from_spirv(program: &Program, entry: usize, values: &SpecValues) -> Result<(naga::Module, naga::valid::ModuleInfo)> {
    let kernel = program.entry_point(entry)?;
    let (workgroup_size, _) = program.specialized_shape(entry, values)?;
    let mut editor = editor::Editor::read(program.spirv(kernel.module)?, &kernel.symbol)?;
    passes::run(&mut editor, kernel, values)?;
    let words = editor.write(&kernel.symbol, workgroup_size);

    let refused = |cause: &dyn std::error::Error| {
        error!(Unimplemented, "naga cannot translate this kernel: {}", program::wgsl::explain(cause))
    };
    let reader = naga::front::spv::Frontend::new(words.into_iter(), &naga::front::spv::Options::default());
    let mut module = reader.parse().map_err(|cause| refused(&cause))?;
    program::wgsl::validate(&module).map_err(|cause| refused(&cause))?;
    polish::run(&mut module);
    let info = program::wgsl::validate(&module).map_err(|cause| refused(&cause))?;
    Ok((module, info))
}
