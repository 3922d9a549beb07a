//! The one form that every format is read into.

use super::EntryPoint;

/// Compute kernels, with all that is needed to call them.
///
/// The fields are for reading. Before a device runs a kernel it checks that the code is still valid, and that the
/// kernel's description still covers all that the code does.
#[derive(Debug)]
pub struct Program {
    /// What the program was read from.
    pub format: Format,
    /// The code. Several entry points may share a module.
    pub modules: Vec<Module>,
    /// The kernels, by ordinal.
    pub entry_points: Vec<EntryPoint>,
    /// One for each module.
    pub(crate) outlines: Vec<Outline>,
    /// Of each module's SPIR-V as it was validated.
    pub(super) fingerprints: Vec<Option<blake3::Hash>>,
}

/// What lets one of a module's kernels be worked on without reading the others.
#[derive(Debug)]
pub(crate) enum Outline {
    Spirv(Box<super::spirv::Outline>),
    Wgsl(super::wgsl::Outline),
}

/// A kind of file or container.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// IREE's `vulkan-spirv-fb`.
    IreeSpirv,
    /// IREE's `vulkan-spirv-bda-v1`, whose buffers are passed by address.
    IreeSpirvBda,
    /// IREE's `webgpu-wgsl-fb`.
    IreeWgsl,
    /// A bare SPIR-V module.
    Spirv,
    /// WGSL text.
    Wgsl,
    /// One of TVM's saved modules, of kind `vulkan` or `webgpu`.
    Tvm,
    /// SPIR-V with clspv's reflection.
    Clspv,
}

/// One unit of validated code.
#[derive(Debug)]
pub enum Module {
    /// SPIR-V words, repaired where their producer is known to need it.
    Spirv(Vec<u32>),
    /// WGSL, with naga's reading of it.
    Wgsl(Box<WgslModule>),
}

impl Module {
    pub(super) fn fingerprint(&self) -> Option<blake3::Hash> {
        let Self::Spirv(words) = self else { return None };
        Some(blake3::hash(bytemuck::cast_slice(words)))
    }
}

/// WGSL text, parsed and validated.
#[derive(Debug)]
pub struct WgslModule {
    /// The text.
    pub source: String,
    /// naga's form of it.
    pub ir: naga::Module,
    /// What validation found out.
    pub info: naga::valid::ModuleInfo,
}
