//! GLSL, HLSL, Slang and OpenCL C, through their own compilers: glslang, slangc and clspv. Each is named by the option
//! with its name, or is in PATH.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use super::options::{OptionsHandle, resolve};
use crate::ffi::prelude::*;
use crate::toolchain::clspv::split_options;
use crate::toolchain::source::{self, Language};
use std::path::Path;

pub(super) fn compile(
    options: *const OptionsHandle,
    (language, text, path): (Language, &[u8], Option<&Path>),
    compiler_options: *const c_char,
    timeout: Timeout,
    allocator: HostAllocator,
) -> Result<ByteSpan> {
    let name = if language == Language::OpenCl { "clspv_options" } else { "compiler_options" };
    let arguments = split_options(if compiler_options.is_null() { "" } else { c_text(compiler_options, name)? })?;
    let time_limit = time::remaining(timeout.deadline());
    let spirv = source::compile_within(language, (text, path), &arguments, &resolve(options)?, time_limit)?;
    Ok(ByteSpan::new(slice_mut!(allocator.copy_terminated(&spirv)?, spirv.len())))
}

/// Compiles source to SPIR-V for halyard_kernel_load. `language` is "glsl", "hlsl", "slang" or "opencl".
/// `compiler_options`, such as "-DSIZE=4 -Ishaders", may be NULL; it is split at white space outside quotes, and no shell
/// sees it. The compiler is stopped at `timeout`. If it fails, the status has its messages.
/// Ownership: free the result's data with iree_allocator_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_source_compile(
    options: *const OptionsHandle,
    language: *const c_char,
    source: StringView,
    compiler_options: *const c_char,
    timeout: Timeout,
    host_allocator: HostAllocator,
    out_spirv: *mut ByteSpan,
) -> RawStatus {
    guard(|| {
        let result = out!(out_spirv).cleared();
        let language = Language::from_name(c_text(language, "language")?)?;
        result.set(compile(options, (language, source.bytes(), None), compiler_options, timeout, host_allocator)?)
    })
}

/// As halyard_source_compile, for a .comp, .glsl, .hlsl, .slang or .cl file. Its includes are looked for beside it.
/// Ownership: free the result's data with iree_allocator_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_source_compile_file(
    options: *const OptionsHandle,
    path: *const c_char,
    compiler_options: *const c_char,
    timeout: Timeout,
    host_allocator: HostAllocator,
    out_spirv: *mut ByteSpan,
) -> RawStatus {
    guard(|| {
        let result = out!(out_spirv).cleared();
        let path = path_named(path)?;
        let text = source::read(path)?;
        let Some(language) = Language::of_file(path, &text) else {
            fail!(InvalidArgument, "{} is not source in a .comp, .glsl, .hlsl, .slang or .cl file", path.display())
        };
        result.set(compile(options, (language, &text, Some(path)), compiler_options, timeout, host_allocator)?)
    })
}
