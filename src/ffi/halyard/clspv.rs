//! OpenCL C, through the clspv compiler.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use super::options::{OptionsHandle, resolve};
use super::reflection::path_named;
use crate::driver::device::Opened;
use crate::driver::executable::Loaded;
use crate::ffi::prelude::*;
use crate::program::{ArgumentKind, EntryPoint, Format, Place, Program, Supply};
use crate::toolchain::clspv;
use std::path::Path;
use std::sync::Arc;

fn compile(
    options: *const OptionsHandle,
    (source, path): (&[u8], Option<&Path>),
    clspv_options: *const c_char,
    timeout: Timeout,
    allocator: HostAllocator,
) -> Result<ByteSpan> {
    let text = if clspv_options.is_null() { "" } else { c_text(clspv_options, "clspv_options")? };
    let time_limit = time::remaining(timeout.deadline());
    let spirv = clspv::compile_within(source, path, &clspv::split_options(text)?, &resolve(options)?, time_limit)?;
    Ok(ByteSpan::new(slice_mut!(allocator.copy_terminated(&spirv)?, spirv.len())))
}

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
        result.set(compile(options, (source.bytes(), None), clspv_options, timeout, host_allocator)?)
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
        result.set(compile(options, (&clspv::read_source(path)?, Some(path)), clspv_options, timeout, host_allocator)?)
    })
}

/// A HAL dispatch gives a kernel only what its caller binds and pushes.
fn check_needs_nothing_supplied(entry: &EntryPoint, constant_count: usize) -> Result<()> {
    let is_given = |place| matches!(place, Place::Specialization { id, .. } if (id as usize) < constant_count);
    let refuse = |what: String| {
        fail!(Unimplemented, "kernel `{}` needs {what}, which only halyard_kernel_t supplies", entry.name)
    };
    for argument in &entry.arguments {
        match (argument.kind, argument.place) {
            (_, Place::Dropped) => {}
            (ArgumentKind::Local, place) if !is_given(place) => {
                return refuse(format!("the size of its local argument `{}`", argument.name));
            }
            (ArgumentKind::Buffer, Place::Push(_) | Place::Block(..)) => {
                return refuse(format!("the address of its argument `{}`", argument.name));
            }
            _ => {}
        }
    }
    for supplied in entry.supplied.iter().filter(|supplied| !is_given(supplied.place)) {
        let is_specialization = matches!(supplied.place, Place::Specialization { .. });
        let what = match supplied.value {
            // Their defaults describe a plain dispatch.
            Supply::LocalSize(_) | Supply::GlobalOffset(_) | Supply::WorkDimensions if is_specialization => continue,
            Supply::SubgroupSize => "the subgroup size",
            Supply::ConstantData(_) => "its constant data",
            Supply::ProgramVariables { .. } => "its program's variables",
            Supply::Sampler(_) => "a literal sampler",
            Supply::ChannelOrder(_) | Supply::ChannelType(_) | Supply::SamplerMask(_) => "an image's description",
            Supply::PrintBuffer(_) => "a printf buffer",
            _ => "the sizes and offsets of its range",
        };
        return refuse(what.into());
    }
    Ok(())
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
    guard_new(out_executable, || {
        let (gpu, params) = (Opened::of(handle!(device))?.gpu(), arg!(executable_params));
        let format = params.executable_format.lossy();
        ensure!(matches!(&*format, "" | "clspv"), Unimplemented, "executable format `{format}` is not `clspv`");
        let ExecutableParams { pipeline_layouts, pipeline_layout_count, constants, constant_count, .. } = *params;
        let count = Some(pipeline_layout_count).filter(|&count| count > 0);
        let program =
            Program::load_counted(params.executable_data.bytes()?, Format::from_name("clspv"), count, &gpu.options)?;
        program.entry_points.iter().try_for_each(|entry| check_needs_nothing_supplied(entry, constant_count))?;
        let (layouts, constants) = (slice!(pipeline_layouts, pipeline_layout_count), slice!(constants, constant_count));
        Loaded::compile(gpu, Arc::new(program), layouts, constants, host_allocator)
    })
}
