//! Validation by SPIRV-Tools.

use crate::base::Result;

/// Validates for Vulkan, and gives the feature, if any, that the module's buffer layouts need.
#[cfg(feature = "spirv-tools")]
pub fn validate(words: &[u32]) -> Result<Option<&'static str>> {
    use spirv_tools::val::{Validator, ValidatorOptions};

    let validator = spirv_tools::val::create(Some(spirv_tools::TargetEnv::Vulkan_1_3));
    let run = |uniform_buffer_standard_layout, scalar_block_layout| {
        let options = ValidatorOptions { uniform_buffer_standard_layout, scalar_block_layout, ..Default::default() };
        validator.validate(words, Some(options))
    };
    if run(false, false).is_ok() {
        return Ok(None);
    }
    if let Err(cause) = run(true, true) {
        let text =
            cause.diagnostic.map_or(cause.inner.to_string(), |found| format!("{}\n{}", found.message, found.notes));
        fail!(InvalidArgument, "the SPIR-V is not valid for Vulkan: {}", text.trim_end());
    }
    Ok(Some(if run(true, false).is_ok() { "uniformBufferStandardLayout" } else { "scalarBlockLayout" }))
}

#[cfg(not(feature = "spirv-tools"))]
pub fn validate(_: &[u32]) -> Result<Option<&'static str>> {
    fail!(
        Unimplemented,
        "this build cannot validate SPIR-V: build with the cargo feature `spirv-tools`, \
         or set HALYARD_DISABLE_VALIDATION=1 to take the code on trust"
    )
}
