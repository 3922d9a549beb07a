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

pub(crate) use editor::Foreign;
pub use pack::{pack, pack_with};
pub(crate) use passes::stand_in_format;
pub use spirv::{to_spirv, to_spirv_with};
pub(crate) use wgsl::{subgroup_warning, write as write_wgsl};
pub use wgsl::{to_wgsl, to_wgsl_with};

use crate::Options;
use crate::base::{Context, Result, helpers};
use crate::program::{self, BindingKind, Format, ImageType, Module, Program, SpecValues};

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
    let is_formatless = |kind| matches!(kind, BindingKind::StorageImage(ImageType { format: None, .. }));
    ensure!(
        matches!(program.modules[kernel.module], Module::Wgsl(_))
            || !kernel.bindings.iter().any(|it| is_formatless(it.kind)),
        Unimplemented,
        "a storage image without a format (shaderStorageImageWriteWithoutFormat), which wgpu lacks, cannot be written \
         in WGSL; give it one, as `[format(\"r32f\")]` does in Slang; in entry point `{}`",
        kernel.name
    );
    Ok(lower(program, entry, values, false)?.0)
}

/// As [`naga_kernel`], for those who can do more than WGSL. An image without a format gets a [`stand_in_format`]. For
/// Metal, some functions are left for MSL to define, and texel buffers become images of one dimension.
pub(crate) fn lower(
    program: &Program,
    entry: usize,
    values: &SpecValues,
    is_for_metal: bool,
) -> Result<(NagaKernel, Vec<Foreign>)> {
    let kernel = program.entry_point(entry)?;
    helpers::on_large_stack(|| match &program.modules[kernel.module] {
        Module::Wgsl(_) => {
            let (module, info) = program::wgsl::isolate(program.wgsl(kernel.module)?, kernel, values)?;
            Ok((NagaKernel { module, info }, Vec::new()))
        }
        Module::Spirv(_) => {
            from_spirv(program, entry, values, is_for_metal).context(|| format!("in entry point `{}`", kernel.name))
        }
    })
}

fn from_spirv(
    program: &Program,
    entry: usize,
    values: &SpecValues,
    is_for_metal: bool,
) -> Result<(NagaKernel, Vec<Foreign>)> {
    let kernel = program.entry_point(entry)?;
    let (workgroup_size, _) = program.specialized_shape(entry, values)?;
    // The runtime makes the addresses that IREE's and clspv's kernels take, and a host of the MSL could not.
    let has_runtime_addresses = kernel.features.contains("bufferDeviceAddress") && program.format != Format::Spirv;
    let mut editor =
        editor::Editor::read(program.spirv(kernel.module)?, kernel, is_for_metal && !has_runtime_addresses)?;
    passes::run(&mut editor, kernel, values, program.format == Format::Clspv)?;
    let words = editor.write(&kernel.symbol, workgroup_size);

    let refused = |cause: &dyn std::error::Error| {
        error!(Unimplemented, "naga cannot translate this kernel: {}", program::wgsl::explain(cause))
    };
    let reader = naga::front::spv::Frontend::new(words.into_iter(), &naga::front::spv::Options::default());
    let mut module = reader.parse().map_err(|cause| refused(&cause))?;
    polish::type_image_parameters(&mut module);
    program::wgsl::validate(&module).map_err(|cause| refused(&cause))?;
    polish::run(&mut module);
    let info = program::wgsl::validate(&module).map_err(|cause| refused(&cause))?;
    Ok((NagaKernel { module, info }, editor.foreign))
}
