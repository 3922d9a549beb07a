//! SPIR-V for a Vulkan driver, with every binding in descriptor set 0.

mod accumulators;
pub(crate) mod bit_scans;
mod code;
mod from_spirv;
mod from_wgsl;
mod layouts;
pub(crate) mod lengths;
mod mending;
mod numbering;
mod read_only;
pub(crate) mod redundant;
mod settings;
pub(crate) mod writer;

use crate::base::{Result, helpers};
use crate::program::{Module, Program, SpecValues};
pub use code::{VulkanCode, VulkanTarget};
pub(crate) use numbering::Numbering;

/// The code of one entry point. WGSL has `values` applied; SPIR-V is left for the driver to specialise.
pub fn vulkan_code(program: &Program, entry: usize, values: &SpecValues, target: &VulkanTarget) -> Result<VulkanCode> {
    numbered_code(program, entry, values, target, Numbering::Flat)
}

pub(crate) fn numbered_code(
    program: &Program,
    entry: usize,
    values: &SpecValues,
    target: &VulkanTarget,
    numbering: Numbering,
) -> Result<VulkanCode> {
    let entry = program.entry_point(entry)?;
    let mut code = match &program.modules[entry.module] {
        Module::Spirv(_) => from_spirv::translate(program.spirv(entry.module)?, entry, numbering),
        Module::Wgsl(_) => helpers::on_large_stack(|| {
            from_wgsl::translate(program.wgsl(entry.module)?, entry, values, target, numbering)
        }),
    }?;
    if target.distrusts_read_only && read_only::is_at_risk(&code.words, entry) {
        accumulators::keep_in_registers(&mut code.words);
        read_only::drop_hints(&mut code.words);
    }
    Ok(code)
}
