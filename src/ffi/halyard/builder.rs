//! SPIR-V tools and the module builder, which need no GPU. A Vulkan version is encoded as by
//! VK_MAKE_API_VERSION, and a SPIR-V version as in a module's header; 0 means 1.0.
//!
//! Ownership: borrows its arguments.
//! Threads: any; one at a time for each builder.

use super::options::{OptionsHandle, resolve};
use crate::base::Context;
use crate::ffi::prelude::*;
use crate::program;
use crate::toolchain::builder::{Builder, Kernel, PostProcessor, Target};
use parking_lot::{Mutex, MutexGuard};

c_enums! {
    halyard_spirv_builder_flag_bits_t: u32 {
        // Each kernel's entry point must be `main`, and its arguments all buffers.
        HALYARD_SPIRV_BUILDER_WEBGPU = 1,
    }
    halyard_spirv_kernel_flag_bits_t: u32 {
        // The scalars are in a uniform buffer, bound after the others, instead of push constants.
        HALYARD_SPIRV_KERNEL_SCALARS_IN_UNIFORM = 1,
    }
}

super::handle_type! {
    #[doc(alias = "halyard_spirv_builder_t")]
    struct BuilderHandle(Mutex<Building>) as Builder
}

pub struct Building {
    builder: Builder,
    /// For each kernel, views of its argument types and of its launch tags.
    lists: Vec<[Vec<StringView>; 2]>,
}

/// A kernel and its function info. Start from zeros.
#[doc(alias = "halyard_spirv_kernel_t")]
#[repr(C)]
#[derive(Default)]
pub struct SpirvKernelRecord {
    pub name: StringView,
    pub code: ConstByteSpan,
    /// TVM's names: "handle" for each buffer, then "int32", "float32" and so on for each scalar.
    pub argument_count: HostSize,
    pub argument_types: *const StringView,
    /// Such as "blockIdx.x" and "threadIdx.x".
    pub launch_tag_count: HostSize,
    pub launch_tags: *const StringView,
    /// What the code was generated from. It is dumped, and not kept.
    pub source: StringView,
    /// halyard_spirv_kernel_flag_bits_t.
    pub flags: u32,
    pub reserved: [u64; 4],
}

/// Replaces a kernel's code. `out_code` starts as `code`; what it is set to must last until
/// halyard_spirv_builder_add_kernel returns, and is copied.
#[doc(alias = "halyard_spirv_post_processor_t")]
pub type SpirvPostProcessor = Option<
    unsafe extern "C" fn(
        user_data: *mut c_void,
        name: StringView,
        code: ConstByteSpan,
        out_code: *mut ConstByteSpan,
    ) -> RawStatus,
>;

/// Waiting would never end if the caller is the builder's own post-processor.
fn building<'a>(builder: *const BuilderHandle) -> Result<MutexGuard<'a, Building>> {
    handle!(builder).try_lock().ok_or_else(|| error!(FailedPrecondition, "the builder is in use by another call"))
}

fn texts(views: &[StringView]) -> Result<Vec<String>> {
    views.iter().map(|view| view.text().map(str::to_owned)).collect()
}

/// Validates a module for an environment. The status holds the validator's diagnostic.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_spirv_validate(
    code: ConstByteSpan,
    vulkan_version: u32,
    spirv_version: u32,
) -> RawStatus {
    guard(|| program::validate_spirv(&program::spirv_words(code.bytes()?)?, vulkan_version, spirv_version))
}

/// Appends a module's disassembly, indented and with friendly names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_spirv_disassemble(code: ConstByteSpan, text: *mut StringBuilder) -> RawStatus {
    guard(|| arg_mut!(text).append(program::disassemble_spirv(&program::spirv_words(code.bytes()?)?)?.as_bytes()))
}

/// Starts an empty module. `flags` are halyard_spirv_builder_flag_bits_t. Beside the options, it reads
/// TVM_VULKAN_DEBUG_SHADER_SAVEPATH and TVM_VULKAN_DISABLE_SHADER_VALIDATION.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_spirv_builder_create(
    vulkan_version: u32,
    spirv_version: u32,
    flags: u32,
    options: *const OptionsHandle,
    host_allocator: HostAllocator,
    out_builder: *mut *mut BuilderHandle,
) -> RawStatus {
    guard_new(out_builder, || {
        ensure!(flags & !HALYARD_SPIRV_BUILDER_WEBGPU == 0, InvalidArgument, "the flags {flags:#x} have unknown bits");
        let builder = Builder::new(Target { vulkan_version, spirv_version, webgpu: flags != 0 }, &resolve(options)?);
        BuilderHandle::create(host_allocator, Building { builder, lists: Vec::new() }.into())
    })
}

/// Frees a builder. NULL is allowed.
/// Ownership: consumes `builder`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_spirv_builder_release(builder: *mut BuilderHandle) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(builder) }
}

/// Sets what is done to each kernel that is added afterwards, or with NULL, nothing.
/// Ownership: `user_data` must last while kernels are added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_spirv_builder_set_post_processor(
    builder: *mut BuilderHandle,
    post_processor: SpirvPostProcessor,
    user_data: *mut c_void,
) -> RawStatus {
    guard(|| {
        let address = user_data.expose_provenance();
        let call = move |name: &str, words: &[u32]| {
            let code = ConstByteSpan::new(bytemuck::cast_slice(words));
            let (user_data, mut replaced) = (std::ptr::with_exposed_provenance_mut(address), code);
            take!(callback!(post_processor, user_data, StringView::of(name), code, &raw mut replaced))?;
            program::spirv_words(replaced.bytes()?)
        };
        building(builder)?.builder.set_post_processor(post_processor.map(|_| Box::new(call) as PostProcessor));
        Ok(())
    })
}

/// Dumps a kernel, validates it, post-processes it and validates the result, which is copied into
/// the module. On failure the module is unchanged.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_spirv_builder_add_kernel(
    builder: *mut BuilderHandle,
    kernel: *const SpirvKernelRecord,
) -> RawStatus {
    guard(|| {
        let &SpirvKernelRecord { argument_count, argument_types, launch_tag_count, launch_tags, flags, .. } =
            arg!(kernel);
        let SpirvKernelRecord { name, code, source, reserved, .. } = arg!(kernel);
        ensure!(
            flags & !HALYARD_SPIRV_KERNEL_SCALARS_IN_UNIFORM == 0 && *reserved == [0; 4],
            InvalidArgument,
            "the kernel has unknown flags, or reserved fields that are not zero"
        );
        let kernel = Kernel {
            name: name.text()?.into(),
            words: program::spirv_words(code.bytes()?).context(|| format!("in kernel `{}`", name.lossy()))?,
            arg_types: texts(slice!(argument_types, argument_count))?,
            launch_tags: texts(slice!(launch_tags, launch_tag_count))?,
            scalars_in_uniform: flags != 0,
        };
        // A string's bytes stay where they are when its kernel moves.
        let views = |list: &Vec<String>| list.iter().map(|text| StringView::of(text)).collect();
        let (lists, mut building) = ([&kernel.arg_types, &kernel.launch_tags].map(views), building(builder)?);
        building.builder.add(kernel, source.bytes())?;
        building.lists.push(lists);
        Ok(())
    })
}

/// How many kernels have been added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_spirv_builder_kernel_count(builder: *const BuilderHandle) -> HostSize {
    quietly(|| Ok(building(builder)?.lists.len()))
}

/// A kernel as post-processed, by the order that they were added in.
/// Ownership: the result's views last as long as the builder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_spirv_builder_kernel(
    builder: *const BuilderHandle,
    index: HostSize,
    out_kernel: *mut SpirvKernelRecord,
) -> RawStatus {
    guard(|| {
        let (out, building) = (out!(out_kernel).cleared(), building(builder)?);
        let Some((kernel, [types, tags])) = building.builder.kernels().get(index).zip(building.lists.get(index)) else {
            fail!(OutOfRange, "there is no kernel {index}; the module has {}", building.lists.len())
        };
        out.set(SpirvKernelRecord {
            name: StringView::of(&kernel.name),
            code: ConstByteSpan::new(bytemuck::cast_slice(&kernel.words)),
            argument_count: types.len(),
            argument_types: types.as_ptr(),
            launch_tag_count: tags.len(),
            launch_tags: tags.as_ptr(),
            flags: kernel.scalars_in_uniform.into(),
            ..SpirvKernelRecord::default()
        })
    })
}

/// The kernels' disassemblies, joined.
/// Ownership: the result lasts until the next kernel is added, or the builder is released.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_spirv_builder_source(builder: *const BuilderHandle) -> StringView {
    quietly(|| Ok(StringView::of(building(builder)?.builder.source())))
}

/// The module as TVM saves one, which is the format `tvm`.
/// Ownership: free the result's data with `allocator`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_spirv_builder_save(
    builder: *const BuilderHandle,
    allocator: HostAllocator,
    out_bytes: *mut ByteSpan,
) -> RawStatus {
    guard(|| {
        let (out, bytes) = (out!(out_bytes).cleared(), building(builder)?.builder.save()?);
        out.set(ByteSpan { data: allocator.copy_terminated(&bytes)?, data_length: bytes.len() })
    })
}

/// As halyard_spirv_builder_save, to a file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_spirv_builder_save_file(
    builder: *const BuilderHandle,
    path: *const c_char,
) -> RawStatus {
    guard(|| {
        let path = path_named(path)?;
        std::fs::write(path, building(builder)?.builder.save()?).context(|| format!("writing {}", path.display()))
    })
}
