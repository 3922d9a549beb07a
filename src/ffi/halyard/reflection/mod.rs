//! Programs: kernels of any format, read and validated without a GPU.
//!
//! Ownership: borrows its arguments.
//! Threads: any. A program never changes.

mod describe;
mod queries;
mod records;

use super::options::{OptionsHandle, resolve};
use crate::driver::device::HalDevice;
use crate::driver::executable::HalExecutable;
use crate::ffi::prelude::*;
use crate::program::{self, Format, Program};
use std::sync::Arc;

super::handle_type! {
    #[doc(alias = "halyard_program_t")]
    struct ProgramHandle(Arc<Program>) as Program
}

/// Is told of one executable. Its arguments last until it returns; an error ends the listing.
#[doc(alias = "halyard_executable_visitor_t")]
pub type ExecutableVisitor = Option<
    unsafe extern "C" fn(
        user_data: *mut c_void,
        name: StringView,
        format: StringView,
        bytes: ConstByteSpan,
    ) -> RawStatus,
>;

fn optional_text<'a>(text: *const c_char, name: &str) -> Result<Option<&'a str>> {
    if text.is_null() { Ok(None) } else { c_text(text, name).map(Some) }
}

fn format_named(format: *const c_char) -> Result<Option<Format>> {
    let known = |name| {
        Format::from_name(name).ok_or_else(|| {
            error!(Unimplemented, "`{name}` is not a format; there are {}", text::list(Format::ALL.map(Format::name)))
        })
    };
    optional_text(format, "format")?.map(known).transpose()
}

/// Reads a program from bytes, which it does not keep. `executable` picks one of a .vmfb's by name,
/// and may be NULL if only one can be loaded. With a NULL `format`, the bytes decide.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_program_load(
    bytes: ConstByteSpan,
    executable: *const c_char,
    format: *const c_char,
    options: *const OptionsHandle,
    host_allocator: HostAllocator,
    out_program: *mut *mut ProgramHandle,
) -> RawStatus {
    guard_new(out_program, || {
        let (executable, format) = (optional_text(executable, "executable")?, format_named(format)?);
        let program = Program::load_named(bytes.bytes()?, executable, format, &resolve(options)?)?;
        ProgramHandle::create(host_allocator, program.into())
    })
}

/// As halyard_program_load, from a file. A TVM .vulkan file's .tvm_meta.json is found beside it.
/// Without a `format`, a .comp, .glsl, .hlsl, .slang or .cl file is compiled first.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_program_load_file(
    path: *const c_char,
    executable: *const c_char,
    format: *const c_char,
    options: *const OptionsHandle,
    host_allocator: HostAllocator,
    out_program: *mut *mut ProgramHandle,
) -> RawStatus {
    guard_new(out_program, || {
        let (executable, format) = (optional_text(executable, "executable")?, format_named(format)?);
        let program =
            crate::toolchain::source::load_file(path_named(path)?, (executable, None), format, &resolve(options)?)?;
        ProgramHandle::create(host_allocator, program.into())
    })
}

/// Adds a reference. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_program_retain(program: *mut ProgramHandle) {
    retain(program)
}

/// Drops a reference. Kernels and executables made from the program stay usable. NULL is allowed.
/// Ownership: consumes a reference to `program`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_program_release(program: *mut ProgramHandle) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(program) }
}

/// Calls `visitor` for each executable in a .vmfb, even those that cannot be loaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_vmfb_list_executables(
    bytes: ConstByteSpan,
    visitor: ExecutableVisitor,
    user_data: *mut c_void,
) -> RawStatus {
    guard(|| {
        visitor.ok_or_else(|| crate::base::guard::null("visitor"))?;
        let Some(executables) = program::executables(bytes.bytes()?)? else {
            fail!(InvalidArgument, "these {} bytes are not a .vmfb", bytes.data_length)
        };
        for found in &executables {
            let (name, format) = (StringView::of(&found.name), StringView::of(&found.format));
            take!(callback!(visitor, user_data, name, format, ConstByteSpan::new(&found.bytes)))?;
        }
        Ok(())
    })
}

/// Compiles every entry point for iree_hal_command_buffer_dispatch, with layouts that are inferred:
/// see iree_hal_webgpu_executable_lookup_entry_point. Constant i specialises the constant with id i.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_program_create_executable(
    program: *const ProgramHandle,
    device: *mut Device,
    constant_count: HostSize,
    constants: *const u32,
    host_allocator: HostAllocator,
    out_executable: *mut *mut Executable,
) -> RawStatus {
    guard_new(out_executable, || {
        let (program, gpu) = (Arc::clone(handle!(program)), HalDevice::of(handle!(device))?.gpu());
        HalExecutable::compile(gpu, program, &[], slice!(constants, constant_count), host_allocator)
    })
}
