//! Translation to WGSL and SPIR-V, and packing. halyard_msl_from_program gives MSL. None needs a GPU.
//! What would not give the same results in the other language is UNIMPLEMENTED, by name.
//!
//! Ownership: borrows its arguments. Free the result's data with `allocator`.
//! Threads: any.

use super::options::{OptionsHandle, resolve};
use super::reflection::ProgramHandle;
use crate::ffi::prelude::*;
use crate::program::Program;
use crate::translate::portable;

fn give(allocator: HostAllocator, bytes: &[u8]) -> Result<ByteSpan> {
    Ok(ByteSpan { data: allocator.copy_terminated(bytes)?, data_length: bytes.len() })
}

/// One entry point as standard WGSL, with its specialisation constants at their defaults. Push
/// constants become a uniform buffer at group 3, binding 0. A NUL follows the text and is not counted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_wgsl_from_program(
    program: *const ProgramHandle,
    entry: HostSize,
    options: *const OptionsHandle,
    allocator: HostAllocator,
    out_text: *mut ByteSpan,
) -> RawStatus {
    guard(|| {
        let out = out!(out_text).cleared();
        out.set(give(allocator, portable::to_wgsl(handle!(program), entry, &resolve(options)?)?.as_bytes())?)
    })
}

/// One entry point as a SPIR-V module for Vulkan, with its own sets and bindings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_spirv_from_program(
    program: *const ProgramHandle,
    entry: HostSize,
    options: *const OptionsHandle,
    allocator: HostAllocator,
    out_code: *mut ByteSpan,
) -> RawStatus {
    guard(|| {
        let out = out!(out_code).cleared();
        let words = portable::to_spirv(handle!(program), entry, &resolve(options)?)?;
        out.set(give(allocator, bytemuck::cast_slice(&words))?)
    })
}

/// Every entry point of WGSL, SPIR-V or IREE programs, in order, as one `webgpu-wgsl-fb` executable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_pack_programs(
    program_count: HostSize,
    programs: *const *mut ProgramHandle,
    options: *const OptionsHandle,
    allocator: HostAllocator,
    out_executable: *mut ByteSpan,
) -> RawStatus {
    guard(|| {
        let out = out!(out_executable).cleared();
        let mut borrowed = Vec::<&Program>::new();
        for &program in slice!(programs, program_count) {
            borrowed.push(handle!(program));
        }
        out.set(give(allocator, &portable::pack(&borrowed, &resolve(options)?)?)?)
    })
}
