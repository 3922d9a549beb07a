//! OpenCL C, through the clspv compiler.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use super::device::create_executable;
use super::options::OptionsHandle;
use super::source::compile;
use crate::ffi::prelude::*;
use crate::program::Format;
use crate::toolchain::clspv;
use crate::toolchain::source::Language;

/// Compiles OpenCL C to SPIR-V by running the clspv program, which is the `clspv` option or is in PATH.
/// `clspv_options` may be NULL; it is split at white space outside quotes, and no shell sees it.
/// clspv is stopped at `timeout`. If it fails, the status has its log.
/// Ownership: free the result's data with iree_allocator_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_clspv_compile(
    options: *const OptionsHandle,
    source: StringView,
    clspv_options: *const c_char,
    timeout: Timeout,
    host_allocator: HostAllocator,
    out_spirv: *mut ByteSpan,
) -> RawStatus {
    guard(|| {
        let result = out!(out_spirv).cleared();
        result.set(compile(options, (Language::OpenCl, source.bytes(), None), clspv_options, timeout, host_allocator)?)
    })
}

/// As halyard_clspv_compile, for a file. Its includes are looked for beside it.
/// Ownership: free the result's data with iree_allocator_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_clspv_compile_file(
    options: *const OptionsHandle,
    path: *const c_char,
    clspv_options: *const c_char,
    timeout: Timeout,
    host_allocator: HostAllocator,
    out_spirv: *mut ByteSpan,
) -> RawStatus {
    guard(|| {
        let result = out!(out_spirv).cleared();
        let path = path_named(path)?;
        result.set(compile(
            options,
            (Language::OpenCl, &clspv::read_source(path)?, Some(path)),
            clspv_options,
            timeout,
            host_allocator,
        )?)
    })
}

/// Loads clspv's SPIR-V for iree_hal_command_buffer_dispatch. The format is "clspv" or empty. Without layouts in
/// `executable_params`, iree_hal_webgpu_executable_lookup_entry_point gives reflected ones. Constants 0 to 2 are
/// the local size. A kernel that needs more than buffers and values is refused by name: use halyard_kernel_t.
/// Ownership: release the result, which copies the data and holds the layouts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_clspv_executable_create(
    device: *mut Device,
    executable_params: *const ExecutableParams,
    host_allocator: HostAllocator,
    out_executable: *mut *mut Executable,
) -> RawStatus {
    create_executable(device, executable_params, host_allocator, out_executable, |name| {
        ensure!(matches!(name, "" | "clspv"), Unimplemented, "executable format `{name}` is not `clspv`");
        Ok(Format::Clspv)
    })
}
