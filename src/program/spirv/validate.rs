//! Validation and disassembly by SPIRV-Tools.

use super::{depth, repair, words};
use crate::base::{Result, threads};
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
    threads::on_large_stack(|| tools::validate(&words, minors, false, false))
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
    threads::on_large_stack(|| tools::disassemble(&words))
}

#[cfg(feature = "spirv-tools")]
mod tools {
    use crate::base::Result;
    use crate::program::spirv::names;
    use spirv_tools::TargetEnv;
    use spirv_tools::assembler::{Assembler, DisassembleOptions};
    use spirv_tools::val::{Validator, ValidatorOptions};

    fn explain(cause: spirv_tools::Error) -> String {
        let text =
            cause.diagnostic.map_or(cause.inner.to_string(), |found| format!("{}\n{}", found.message, found.notes));
        text.trim_end().into()
    }

    /// `minors` are the minor versions of Vulkan and SPIR-V.
    pub fn validate(
        words: &[u32],
        minors: (u32, u32),
        uniform_buffer_standard_layout: bool,
        scalar_block_layout: bool,
    ) -> Result<()> {
        let environment = match minors {
            (0, _) => TargetEnv::Vulkan_1_0,
            (1, ..4) => TargetEnv::Vulkan_1_1,
            (1, _) => TargetEnv::Vulkan_1_1_Spirv_1_4,
            (2, _) => TargetEnv::Vulkan_1_2,
            _ => TargetEnv::Vulkan_1_3,
        };
        let options = ValidatorOptions { uniform_buffer_standard_layout, scalar_block_layout, ..Default::default() };
        let verdict = spirv_tools::val::create(Some(environment)).validate(names::shortened(words), Some(options));
        verdict.map_err(explain).map_err(|cause| {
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
        let options = DisassembleOptions {
            comment: false,
            use_friendly_names: names::costly(words).is_empty(),
            ..Default::default()
        };
        let text = spirv_tools::assembler::create(Some(TargetEnv::Universal_1_6)).disassemble(words, options);
        let text =
            text.map_err(|cause| error!(InvalidArgument, "the SPIR-V cannot be disassembled: {}", explain(cause)))?;
        Ok(text.unwrap_or_default())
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
