//! Safe calls to SPIRV-Tools. An error is its own message.

use spirv_tools_sys::assembler::{self, DisassembleOptions};
use spirv_tools_sys::diagnostics::{self, Diagnostic};
pub use spirv_tools_sys::shared::TargetEnv;
use spirv_tools_sys::shared::{self, Binary, SpirvResult, ToolContext};
use spirv_tools_sys::val;
use std::ffi::CStr;
use std::ptr::null_mut;

/// The rules for buffers' layouts that a device has relaxed.
#[derive(Clone, Copy, Default)]
pub struct Layouts {
    /// Vulkan's `uniformBufferStandardLayout`.
    pub standard_uniforms: bool,
    /// Vulkan's `scalarBlockLayout`.
    pub scalar: bool,
}

/// Gives `tool` a context, and a place for its message.
fn call(
    environment: TargetEnv,
    tool: impl FnOnce(*const ToolContext, *mut *mut Diagnostic) -> SpirvResult,
) -> Result<(), String> {
    // SAFETY: the context lasts for the call, and a diagnostic has a C string. Destroying a null one does nothing.
    unsafe {
        let (context, mut diagnostic) = (shared::context_create(environment), null_mut());
        let result = tool(context, &raw mut diagnostic);
        let message = diagnostic.as_ref().map(|it| CStr::from_ptr(it.error).to_string_lossy().trim_end().into());
        diagnostics::diagnostic_destroy(diagnostic);
        shared::context_destroy(context);
        if result == SpirvResult::Success { Ok(()) } else { Err(message.unwrap_or_else(|| result.to_string())) }
    }
}

/// Checks a module against an environment's rules.
pub fn validate(words: &[u32], environment: TargetEnv, layouts: Layouts) -> Result<(), String> {
    let binary = Binary { code: words.as_ptr(), size: words.len() };
    // SAFETY: the options and the words last for the call.
    call(environment, |context, diagnostic| unsafe {
        let options = val::validator_options_create();
        val::validator_options_set_uniform_buffer_standard_layout(options, layouts.standard_uniforms);
        val::validator_options_set_scalar_block_layout(options, layouts.scalar);
        let result = val::validate_with_options(context, options, &binary, diagnostic);
        val::validator_options_destroy(options);
        result
    })
}

/// A module as indented text. With `names_ids`, an id is shown by its name where it has one.
pub fn disassemble(words: &[u32], names_ids: bool) -> Result<String, String> {
    let naming = if names_ids { DisassembleOptions::FriendlyNames as u32 } else { 0 };
    let (options, mut text) = (DisassembleOptions::Indent as u32 | naming, null_mut());
    // SAFETY: the words last for the call, which on success gives text of that length.
    unsafe {
        call(TargetEnv::Universal_1_6, |context, diagnostic| {
            assembler::disassemble(context, words.as_ptr(), words.len(), options, &raw mut text, diagnostic)
        })?;
        let copy = String::from_utf8_lossy(std::slice::from_raw_parts((*text).data.cast(), (*text).length)).into();
        assembler::text_destroy(text);
        Ok(copy)
    }
}

/// The module that some text describes.
pub fn assemble(text: &str, environment: TargetEnv) -> Result<Vec<u32>, String> {
    let mut binary = null_mut();
    // SAFETY: the text lasts for the call, which on success gives that many words.
    unsafe {
        call(environment, |context, diagnostic| {
            assembler::assemble(context, text.as_ptr().cast(), text.len(), 0, &raw mut binary, diagnostic)
        })?;
        let words = std::slice::from_raw_parts((*binary).code, (*binary).size).into();
        shared::binary_destroy(binary);
        Ok(words)
    }
}
