//! Translation to the Metal Shading Language. It needs no GPU, and works on every platform.
//!
//! Ownership: borrows its arguments.
//! Threads: any.

use super::options::{OptionsHandle, resolve};
use super::reflection::ProgramHandle;
use super::translate::named_values;
use crate::base::string_pairs::StringPair;
use crate::ffi::prelude::*;
use crate::translate::msl::{self, BindingKind, LayoutEntry, Request, Role, Translation, VertexAttribute};
use parking_lot::Mutex;

c_enums! {
    halyard_msl_stage_bits_t: u32 {
        HALYARD_MSL_STAGE_VERTEX = 1,
        HALYARD_MSL_STAGE_FRAGMENT = 2,
        HALYARD_MSL_STAGE_COMPUTE = 4,
    }
    // A layout takes the kinds up to EXTERNAL_TEXTURE. The others appear only in results.
    halyard_msl_resource_kind_e: u32 {
        HALYARD_MSL_UNIFORM_BUFFER = 0,
        HALYARD_MSL_STORAGE_BUFFER = 1,
        HALYARD_MSL_SAMPLER = 2,
        HALYARD_MSL_TEXTURE = 3,
        HALYARD_MSL_STORAGE_TEXTURE = 4,
        HALYARD_MSL_EXTERNAL_TEXTURE = 5,
        HALYARD_MSL_VERTEX_BUFFER = 6,
        HALYARD_MSL_IMMEDIATES = 7,
        HALYARD_MSL_BUFFER_LENGTHS = 8,
    }
    // MTLMathMode's values.
    halyard_msl_math_mode_e: u32 {
        HALYARD_MSL_MATH_SAFE = 0,
        HALYARD_MSL_MATH_FAST = 2,
    }
    halyard_msl_setting_e: u32 {
        // Switches, 1 by default. With RENAME_SYMBOLS at 0, only what MSL reserves is renamed.
        HALYARD_MSL_RENAME_SYMBOLS = 0,
        HALYARD_MSL_ROBUSTNESS = 1,
        HALYARD_MSL_ZERO_WORKGROUP_MEMORY = 2,
        HALYARD_MSL_GUARD_DIVISION = 3,
        // Switches, 0 by default.
        HALYARD_MSL_STRICT_MATH = 4,
        HALYARD_MSL_VERTEX_PULLING = 5,
        HALYARD_MSL_POINT_SIZE = 6,
        // The samples that a fragment may cover; all by default.
        HALYARD_MSL_SAMPLE_MASK = 7,
        // The buffer index of the table of lengths; 30 by default.
        HALYARD_MSL_LENGTHS_INDEX = 8,
        // Limits; by default 1024, and 32768 bytes of memory.
        HALYARD_MSL_MAX_WORKGROUP_SIZE_X = 9,
        HALYARD_MSL_MAX_WORKGROUP_SIZE_Y = 10,
        HALYARD_MSL_MAX_WORKGROUP_SIZE_Z = 11,
        HALYARD_MSL_MAX_WORKGROUP_INVOCATIONS = 12,
        HALYARD_MSL_MAX_WORKGROUP_MEMORY = 13,
        // To require full subgroups, the device's largest subgroup size; 0 by default.
        HALYARD_MSL_FULL_SUBGROUP_SIZE = 14,
    }
}

/// In the order of their numbers in C.
const KINDS: [BindingKind; 6] = [
    BindingKind::UniformBuffer,
    BindingKind::StorageBuffer,
    BindingKind::Sampler,
    BindingKind::Texture,
    BindingKind::StorageTexture,
    BindingKind::ExternalTexture,
];

super::handle_type! {
    #[doc(alias = "halyard_msl_request_t")]
    struct MslRequest(Mutex<Request>) as MslRequest
}

/// An argument of a translated entry point. An index that it does not have is -1.
#[doc(alias = "halyard_msl_resource_t")]
#[repr(C)]
pub struct MslResource {
    /// A halyard_msl_resource_kind_e.
    kind: u32,
    group: u32,
    /// For a vertex buffer, its slot.
    binding: u32,
    buffer_index: i32,
    /// For an external texture, the first of three.
    texture_index: i32,
    sampler_index: i32,
    reserved: [u32; 2],
}

/// A translated entry point. Only the library makes one, and a later version may add fields.
#[doc(alias = "halyard_msl_t")]
#[repr(C)]
pub struct Msl {
    /// For newLibraryWithSource:.
    source: *const c_char,
    /// For newFunctionWithName:.
    entry_point: *const c_char,
    resource_count: HostSize,
    resources: *const MslResource,
    threadgroup_allocation_count: HostSize,
    /// Bytes for setThreadgroupMemoryLength:, by index.
    threadgroup_allocations: *const u32,
    /// One of halyard_msl_stage_bits_t.
    stage: u32,
    /// Zeros unless it is a kernel.
    workgroup_size: [u32; 3],
    /// A halyard_msl_math_mode_e, to compile with.
    math_mode: u32,
    /// The oldest MTLLanguageVersion to compile with.
    language_version: u32,
    /// Whether HALYARD_MSL_BUFFER_LENGTHS is among the resources: a uint32_t for each buffer index,
    /// with the length in bytes of what is bound there.
    needs_lengths: bool,
    /// Whether to compile with preserveInvariance.
    has_invariant: bool,
}

impl Msl {
    #[cfg(target_vendor = "apple")]
    pub(super) fn compilation(&self, label: &str) -> Result<msl::compilation::Compilation<'_>> {
        let entry_point = c_text(self.entry_point, "the entry point")?;
        Ok(msl::compilation::Compilation {
            source: c_text(self.source, "the source")?,
            entry_point,
            language_version: self.language_version,
            has_fast_math: self.math_mode == HALYARD_MSL_MATH_FAST,
            preserves_invariance: self.has_invariant,
            label: msl::compilation::Compilation::label(label, entry_point),
        })
    }
}

impl From<&msl::Resource> for MslResource {
    fn from(resource: &msl::Resource) -> Self {
        let (kind, group, binding) = match resource.role {
            Role::Binding(kind, group, binding) => (kind as u32, group, binding),
            Role::VertexBuffer(slot) => (HALYARD_MSL_VERTEX_BUFFER, 0, slot),
            Role::Immediates => (HALYARD_MSL_IMMEDIATES, 0, 0),
            Role::Lengths => (HALYARD_MSL_BUFFER_LENGTHS, 0, 0),
        };
        let [buffer_index, texture_index, sampler_index] =
            [resource.buffer, resource.texture, resource.sampler].map(|index| index.map_or(-1, i32::from));
        Self { kind, group, binding, buffer_index, texture_index, sampler_index, reserved: [0; 2] }
    }
}

/// Copies `items` to the cursor and moves it past them.
///
/// # Safety
/// The cursor is aligned for `T` and has room for them.
unsafe fn append<T>(cursor: &mut *mut u8, items: &[T]) -> *const T {
    let start = cursor.cast::<T>();
    // SAFETY: the caller's contract.
    unsafe {
        start.copy_from_nonoverlapping(items.as_ptr(), items.len());
        *cursor = start.add(items.len()).cast();
    }
    start
}

/// One allocation that holds the result and all that it points to.
fn give(allocator: HostAllocator, translation: &Translation) -> Result<*mut Msl> {
    let resources: Vec<MslResource> = translation.resources.iter().map(Into::into).collect();
    let allocations = &translation.threadgroup_allocations[..];
    let [source, name] = [&translation.source, &translation.entry_point].map(|text| format!("{text}\0"));
    let tail = size_of_val(&resources[..]) + size_of_val(allocations) + source.len() + name.len();
    let result = allocator.allocate_with_tail::<Msl, u8>(tail)?;
    // SAFETY: the allocation was measured for these parts, and none is more aligned than the one before.
    unsafe {
        let cursor = &mut result.add(1).cast();
        result.write(Msl {
            resource_count: resources.len(),
            resources: append(cursor, &resources),
            threadgroup_allocation_count: allocations.len(),
            threadgroup_allocations: append(cursor, allocations),
            source: append(cursor, source.as_bytes()).cast(),
            entry_point: append(cursor, name.as_bytes()).cast(),
            stage: translation.stage as u32,
            workgroup_size: translation.workgroup_size,
            math_mode: translation.math_mode as u32,
            language_version: translation.language_version_number(),
            needs_lengths: translation.needs_lengths,
            has_invariant: translation.has_invariant,
        });
    }
    Ok(result)
}

/// Makes a request with the defaults. It holds a pipeline's state, and can serve each of its stages.
/// Ownership: release the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_msl_request_create(
    host_allocator: HostAllocator,
    out_request: *mut *mut MslRequest,
) -> RawStatus {
    guard_new(out_request, || MslRequest::create(host_allocator, Mutex::default()))
}

/// Frees a request. NULL is allowed.
/// Ownership: consumes `request`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_msl_request_release(request: *mut MslRequest) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(request) }
}

/// Changes a halyard_msl_setting_e.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_msl_request_set(request: *mut MslRequest, setting: u32, value: u32) -> RawStatus {
    guard(|| {
        let request = &mut *handle!(request).lock();
        let switch = || {
            ensure!(value <= 1, InvalidArgument, "setting {setting} is a switch, 0 or 1, not {value}");
            Ok(value == 1)
        };
        match setting {
            HALYARD_MSL_RENAME_SYMBOLS => request.rename_symbols = switch()?,
            HALYARD_MSL_ROBUSTNESS => request.robustness = switch()?,
            HALYARD_MSL_ZERO_WORKGROUP_MEMORY => request.zero_workgroup_memory = switch()?,
            HALYARD_MSL_GUARD_DIVISION => request.guard_division = switch()?,
            HALYARD_MSL_STRICT_MATH => request.strict_math = switch()?,
            HALYARD_MSL_VERTEX_PULLING => request.vertex_pulling = switch()?,
            HALYARD_MSL_POINT_SIZE => request.point_size = switch()?,
            HALYARD_MSL_SAMPLE_MASK => request.sample_mask = value,
            HALYARD_MSL_LENGTHS_INDEX => request.lengths_index = value,
            HALYARD_MSL_MAX_WORKGROUP_SIZE_X => request.max_workgroup_size[0] = value,
            HALYARD_MSL_MAX_WORKGROUP_SIZE_Y => request.max_workgroup_size[1] = value,
            HALYARD_MSL_MAX_WORKGROUP_SIZE_Z => request.max_workgroup_size[2] = value,
            HALYARD_MSL_MAX_WORKGROUP_INVOCATIONS => request.max_workgroup_invocations = value,
            HALYARD_MSL_MAX_WORKGROUP_MEMORY => request.max_workgroup_memory = value,
            HALYARD_MSL_FULL_SUBGROUP_SIZE => request.full_subgroup_size = value,
            _ => fail!(InvalidArgument, "{setting} is not a halyard_msl_setting_e"),
        }
        Ok(())
    })
}

/// Gives a value to the override with this name or decimal id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_msl_request_set_override(
    request: *mut MslRequest,
    key: *const c_char,
    value: f64,
) -> RawStatus {
    guard(|| {
        handle!(request).lock().overrides.insert(c_text(key, "key")?.into(), value);
        Ok(())
    })
}

/// Adds a binding to the pipeline layout, visible to `stages`. Each stage numbers the bindings that
/// it sees in order of group and binding. A request with none numbers what the entry point uses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_msl_request_add_binding(
    request: *mut MslRequest,
    group: u32,
    binding: u32,
    kind: u32,
    stages: u32,
) -> RawStatus {
    guard(|| {
        let Some(&kind) = KINDS.get(kind as usize) else { fail!(InvalidArgument, "a layout cannot hold kind {kind}") };
        let all = HALYARD_MSL_STAGE_VERTEX | HALYARD_MSL_STAGE_FRAGMENT | HALYARD_MSL_STAGE_COMPUTE;
        ensure!(stages & !all == 0, InvalidArgument, "the stages {stages:#x} have bits outside {all:#x}");
        handle!(request).lock().add_binding(group, binding, LayoutEntry { kind, stages })
    })
}

/// Describes a vertex buffer, for HALYARD_MSL_VERTEX_PULLING. With a stride of 0, every vertex reads
/// the first element.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_msl_request_add_vertex_buffer(
    request: *mut MslRequest,
    slot: u32,
    stride: u32,
    per_instance: bool,
) -> RawStatus {
    guard(|| handle!(request).lock().add_vertex_buffer(slot, stride, per_instance))
}

/// Adds an attribute to a vertex buffer. `format` is WebGPU's name for it, such as "float32x3".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_msl_request_add_vertex_attribute(
    request: *mut MslRequest,
    slot: u32,
    location: u32,
    format: *const c_char,
    offset: u32,
) -> RawStatus {
    guard(|| {
        let attribute = VertexAttribute { location, format: c_text(format, "format")?.into(), offset };
        handle!(request).lock().add_vertex_attribute(slot, attribute)
    })
}

/// Says which colour attachment holds a member of a fragment function's `var<pixel_local>`. Members count from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_msl_request_set_pixel_local_attachment(
    request: *mut MslRequest,
    member: u32,
    attachment: u32,
) -> RawStatus {
    guard(|| {
        handle!(request).lock().pixel_local_attachments.insert(member, attachment);
        Ok(())
    })
}

/// Translates one entry point of any stage. `entry_point` may be NULL if the code has only one, and
/// `request` may be NULL for the defaults.
/// Ownership: free the result with iree_allocator_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_msl_from_wgsl(
    wgsl: ConstByteSpan,
    entry_point: *const c_char,
    request: *const MslRequest,
    options: *const OptionsHandle,
    host_allocator: HostAllocator,
    out_msl: *mut *mut Msl,
) -> RawStatus {
    guard(|| {
        let out = out!(out_msl).cleared();
        let entry_point = if entry_point.is_null() { None } else { Some(c_text(entry_point, "entry_point")?) };
        let request = optional!(request).map(|request| request.lock().clone()).unwrap_or_default();
        out.set(give(host_allocator, &msl::from_wgsl(wgsl.bytes()?, entry_point, &request, &resolve(options)?)?)?)
    })
}

/// Translates a kernel of any format, with its specialisation constants at their defaults. Names are
/// kept, the math mode is safe, and indices are checked only with the option `checked`.
/// Ownership: free the result with iree_allocator_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_msl_from_program(
    program: *const ProgramHandle,
    entry: HostSize,
    options: *const OptionsHandle,
    host_allocator: HostAllocator,
    out_msl: *mut *mut Msl,
) -> RawStatus {
    guard(|| {
        let out = out!(out_msl).cleared();
        out.set(give(host_allocator, &msl::from_program(handle!(program), entry, &resolve(options)?)?)?)
    })
}

/// As halyard_msl_from_program, with values as halyard_wgsl_from_program_with_values takes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_msl_from_program_with_values(
    program: *const ProgramHandle,
    entry: HostSize,
    value_count: HostSize,
    values: *const StringPair,
    options: *const OptionsHandle,
    host_allocator: HostAllocator,
    out_msl: *mut *mut Msl,
) -> RawStatus {
    guard(|| {
        let (out, values) = (out!(out_msl).cleared(), named_values(slice!(values, value_count)));
        out.set(give(host_allocator, &msl::from_program_with(handle!(program), entry, &values, &resolve(options)?)?)?)
    })
}
