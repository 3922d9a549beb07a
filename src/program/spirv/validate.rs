//! Validation and disassembly by SPIRV-Tools.

use super::{depth, repair, words};
use crate::base::{Result, helpers};
use crate::{Options, cache};

/// Validates a module that is being loaded, and gives the feature, if any, that its buffer layouts need.
pub fn layout_feature(words: &[u32], options: &Options) -> Result<Option<String>> {
    cache::remember(options, cache::Kind::Verdict, &[bytemuck::cast_slice(words)], || {
        depth::check(words)?;
        let words = repair::for_validation(words);
        let run = |standard, scalar| tools::validate(&words, (3, 6), standard, scalar);
        if run(false, false).is_ok() {
            return Ok(None);
        }
        run(true, true)?;
        Ok(Some(if run(true, false).is_ok() { "uniformBufferStandardLayout" } else { "scalarBlockLayout" }.into()))
    })
}

/// Validates a module as it is, with no repair, for a Vulkan version (as `VK_MAKE_API_VERSION` gives
/// it) and the highest SPIR-V version that may be used (as in a module's header).
pub fn validate_spirv(words: &[u32], vulkan_version: u32, spirv_version: u32) -> Result<()> {
    let words = words::from_bytes(bytemuck::cast_slice(words))?;
    depth::check(&words)?;
    let minors = (vulkan_version.saturating_sub(1 << 22) >> 12, spirv_version.saturating_sub(1 << 16) >> 8);
    helpers::on_large_stack(|| tools::validate(&words, minors, false, false))
}

/// Checks what Halyard has written. It is left to the driver in a build without the validator, or if it is past the
/// validator's limits, as a chain of thousands of `else if` is.
pub fn validate_generated(words: &[u32]) -> Result<()> {
    if cfg!(not(feature = "spirv-tools")) || depth::check(words).is_err() {
        return Ok(());
    }
    let verdict = tools::validate(words, (3, 6), true, false);
    verdict.map_err(|cause| error!(Internal, "Halyard's translation of the kernel is wrong: {}", cause.message()))
}

/// A module as text, indented and with friendly names unless hundreds are the same. It need not be valid.
pub fn disassemble_spirv(words: &[u32]) -> Result<String> {
    let words = words::from_bytes(bytemuck::cast_slice(words))?;
    helpers::on_large_stack(|| tools::disassemble(&words))
}

#[cfg(feature = "spirv-tools")]
mod tools {
    use crate::base::Result;
    use crate::program::spirv::names;
    use halyard_validator::{Layouts, TargetEnv};

    /// `minors` are the minor versions of Vulkan and SPIR-V.
    pub fn validate(words: &[u32], minors: (u32, u32), standard_uniforms: bool, scalar: bool) -> Result<()> {
        let environment = match minors {
            (0, _) => TargetEnv::Vulkan_1_0,
            (1, ..4) => TargetEnv::Vulkan_1_1,
            (1, _) => TargetEnv::Vulkan_1_1_Spirv_1_4,
            (2, _) => TargetEnv::Vulkan_1_2,
            _ => TargetEnv::Vulkan_1_3,
        };
        let layouts = Layouts { standard_uniforms, scalar };
        halyard_validator::validate(&names::shortened(words), environment, layouts).map_err(|cause| {
            // These are the parser's words for a number that it has no name for.
            let is_unknown = cause.starts_with("Invalid ") && (cause.contains(" operand: ") || cause.contains(" number: "));
            if is_unknown || cause.starts_with("Invalid opcode: ") {
                return error!(
                    InvalidArgument,
                    "the SPIR-V is damaged, or too new for Halyard's validator, which does not know this: {cause}. If the \
                     module is valid and the driver supports it, HALYARD_DISABLE_VALIDATION=1 takes it on trust"
                );
            }
            error!(InvalidArgument, "the SPIR-V is not valid for Vulkan: {cause}")
        })
    }

    pub fn disassemble(words: &[u32]) -> Result<String> {
        halyard_validator::disassemble(words, names::costly(words).is_empty())
            .map_err(|cause| error!(InvalidArgument, "the SPIR-V cannot be disassembled: {cause}"))
    }
}

#[cfg(not(feature = "spirv-tools"))]
mod tools {
    use crate::base::Result;

    pub fn validate(_: &[u32], _: (u32, u32), _: bool, _: bool) -> Result<()> {
        fail!(
            Unimplemented,
            "this build cannot validate SPIR-V: build with the cargo feature `spirv-tools`, \
             or set HALYARD_DISABLE_VALIDATION=1 to take the code on trust"
        )
    }

    pub fn disassemble(_: &[u32]) -> Result<String> {
        fail!(Unimplemented, "this build cannot disassemble SPIR-V: build with the cargo feature `spirv-tools`")
    }
}
