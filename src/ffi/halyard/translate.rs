//! Translation to WGSL and SPIR-V, and packing. halyard_msl_from_program gives MSL. None needs a GPU.
//! What would not give the same results in the other language is UNIMPLEMENTED, by name.
//!
//! Ownership: borrows its arguments. Free the result's data with `allocator`.
//! Threads: any.

use super::options::{OptionsHandle, resolve};
use super::reflection::ProgramHandle;
use crate::base::string_pairs::StringPair;
use crate::ffi::prelude::*;
use crate::program::Program;
use crate::translate::{NamedValues, portable};

fn give(allocator: HostAllocator, bytes: &[u8]) -> Result<ByteSpan> {
    Ok(ByteSpan { data: allocator.copy_terminated(bytes)?, data_length: bytes.len() })
}

pub(super) fn named_values(pairs: &[StringPair]) -> NamedValues {
    let mut values = NamedValues::default();
    for StringPair { key, value } in pairs {
        values.set(&key.lossy(), &value.lossy());
    }
    values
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
    // SAFETY: the arguments are the caller's own.
    unsafe { halyard_wgsl_from_program_with_values(program, entry, 0, std::ptr::null(), options, allocator, out_text) }
}

/// As halyard_wgsl_from_program, with values for overrides or specialisation constants. Each key is a
/// name or an id, and each value is text such as "64", "0.5" or "true".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_wgsl_from_program_with_values(
    program: *const ProgramHandle,
    entry: HostSize,
    value_count: HostSize,
    values: *const StringPair,
    options: *const OptionsHandle,
    allocator: HostAllocator,
    out_text: *mut ByteSpan,
) -> RawStatus {
    guard(|| {
        let (out, values) = (out!(out_text).cleared(), named_values(slice!(values, value_count)));
        out.set(give(
            allocator,
            portable::to_wgsl_with(handle!(program), entry, &values, &resolve(options)?)?.as_bytes(),
        )?)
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
    // SAFETY: the arguments are the caller's own.
    unsafe { halyard_spirv_from_program_with_values(program, entry, 0, std::ptr::null(), options, allocator, out_code) }
}

/// As halyard_spirv_from_program, with values as halyard_wgsl_from_program_with_values takes them. They
/// become the defaults of SPIR-V's own specialisation constants.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_spirv_from_program_with_values(
    program: *const ProgramHandle,
    entry: HostSize,
    value_count: HostSize,
    values: *const StringPair,
    options: *const OptionsHandle,
    allocator: HostAllocator,
    out_code: *mut ByteSpan,
) -> RawStatus {
    guard(|| {
        let (out, values) = (out!(out_code).cleared(), named_values(slice!(values, value_count)));
        let words = portable::to_spirv_with(handle!(program), entry, &values, &resolve(options)?)?;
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
    // SAFETY: the arguments are the caller's own.
    unsafe {
        halyard_pack_programs_with_values(
            program_count,
            programs,
            0,
            std::ptr::null(),
            options,
            allocator,
            out_executable,
        )
    }
}

/// As halyard_pack_programs, with values as halyard_wgsl_from_program_with_values takes them. Each goes
/// to every kernel that has such a constant.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_pack_programs_with_values(
    program_count: HostSize,
    programs: *const *mut ProgramHandle,
    value_count: HostSize,
    values: *const StringPair,
    options: *const OptionsHandle,
    allocator: HostAllocator,
    out_executable: *mut ByteSpan,
) -> RawStatus {
    guard(|| {
        let (out, values) = (out!(out_executable).cleared(), named_values(slice!(values, value_count)));
        let mut borrowed = Vec::<&Program>::new();
        for &program in slice!(programs, program_count) {
            borrowed.push(handle!(program));
        }
        out.set(give(allocator, &portable::pack_with(&borrowed, &values, &resolve(options)?)?)?)
    })
}
