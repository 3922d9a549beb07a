//! Compute pipelines, from naga's form of a kernel. Every binding is in one group.

use super::capabilities;
use super::device::SharedDevice;
use super::images::{format_capabilities, view_dimension};
use super::objects::Pipeline;
use crate::backend::resources::texture_format;
use crate::backend::{CompileRequest, Compiled, handles};
use crate::base::{Error, Result};
use crate::program::{
    Binding, BindingKind, Constants, EntryPoint, ImageType, Module, ScalarKind, Slot, Subgroups, wgsl,
};
use crate::translate::portable::{NagaKernel, aliasing, lower, stand_in_format};
use crate::translate::writer::{self, Zeroing};
use crate::translate::{ir, push_constants};
use naga::{AddressSpace, ImageClass, StorageAccess, TypeInner};
use std::borrow::Cow;
use std::sync::Arc;
use wgpu_hal::{self as hal, TextureFormatCapabilities as Can};
use wgpu_types::{self as wgt, BindingType, BufferBindingType};

pub fn compile(shared: &Arc<SharedDevice>, request: &CompileRequest) -> Result<Compiled> {
    let entry = &request.program.entry_points[request.entry];
    let limit = shared.properties.max_push_constant_size;
    entry.bindings.iter().try_for_each(check_kind)?;
    let (NagaKernel { mut module, .. }, _) = lower(request.program, request.entry, request.values, false)?;
    if request.needs_one_invocation {
        module.entry_points[0].workgroup_size = [1; 3];
    }

    let (mut constants, mut bindings) = (entry.constants, entry.bindings.iter().collect::<Vec<_>>());
    if let Some(index) = bindings.iter().position(|binding| constants == Constants::Uniform(binding.slot))
        && !shared.options.force.uniform_constants
        && bindings[index].min_size.next_multiple_of(16) <= limit.into()
        && let Some(converted) = push_constants::convert(&module, bindings[index].slot)
    {
        (module, constants) = (converted, Constants::Push);
        bindings.remove(index);
    }
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    let entries = flatten(shared, &mut module, entry, &bindings)?;
    let immediates = module.global_variables.iter().filter(|(_, variable)| variable.space == AddressSpace::Immediate);
    let size = immediates.map(|(_, variable)| module.types[variable.ty].inner.size(module.to_ctx())).max();
    let push_constant_size = size.unwrap_or(0).next_multiple_of(4);
    ensure!(
        push_constant_size <= limit,
        OutOfRange,
        "the kernel has {push_constant_size} bytes of push constants; the device's limit is {limit}"
    );
    let tiles = module.global_variables.iter().filter(|(_, variable)| variable.space == AddressSpace::WorkGroup);
    let memory: u64 = tiles.map(|(_, variable)| u64::from(module.types[variable.ty].inner.size(module.to_ctx()))).sum();
    let limit = shared.properties.max_workgroup_memory;
    ensure!(
        memory <= limit,
        OutOfRange,
        "with its integers held in 32 bits, the kernel has {memory} bytes of workgroup memory; \
         the device's limit is {limit}"
    );
    let is_wgsl = matches!(request.program.modules[entry.module], Module::Wgsl(_));
    let starts_as_zeros = is_wgsl || entry.features.contains("shaderZeroInitializeWorkgroupMemory");
    let backend = shared.exposed.info.backend;
    check_for_backend(request, &module, is_wgsl, backend)?;
    if backend == wgt::Backend::Metal {
        ir::metal::prepare(&mut module)?;
    }
    let info = wgsl::validate_with(&module, capabilities::of_naga(shared.exposed.features)).map_err(|cause| {
        error!(Unavailable, "{} cannot run the kernel: {}", shared.properties.name, wgsl::explain(cause.as_inner()))
    })?;
    let name = module.entry_points[0].name.clone();
    let words;
    // wgpu-hal would give the driver naga's SPIR-V unmended and unchecked. It numbers the bindings as `flatten` has.
    let shader = if backend == wgt::Backend::Vulkan {
        let settings = writer::Settings {
            checked: shared.options.checked,
            zeroing: if starts_as_zeros { Zeroing::Kernel } else { Zeroing::Nobody },
            wraps_shifts: is_wgsl,
            is_aliased: aliasing::find(request.program, request.entry)?.is_some(),
            unknown_formats: entry
                .bindings
                .iter()
                .filter_map(|binding| match binding.kind {
                    BindingKind::StorageImage(ImageType { format: None, texel, .. }) => {
                        Some(stand_in_format(entry, texel).ok()?.0)
                    }
                    _ => None,
                })
                .collect(),
        };
        words = writer::write(module, &settings)?;
        hal::ShaderInput::SpirV(&words)
    } else {
        hal::ShaderInput::Naga(hal::NagaShader { module: Cow::Owned(module), info, debug_source: None })
    };
    let pipeline = create(shared, shader, [&name, &entry.name], entries, push_constant_size, starts_as_zeros)?;
    if let Some(size) = request.subgroup_size {
        check_subgroup_size(entry, size, pipeline.raw.get_subgroup_size().or(shared.options.subgroup_size))?;
    }
    Ok(Compiled { handle: handles::Pipeline::Portable(Arc::new(pipeline)), constants, push_constant_size })
}

/// Refuses what wgpu has no binding for, in plainer words than translation would.
fn check_kind(Binding { slot, kind, .. }: &Binding) -> Result<()> {
    let lacking = match *kind {
        BindingKind::UniformTexels(_) | BindingKind::StorageTexels(_) => "texel buffers",
        BindingKind::CombinedImage(_) => "combined images and samplers",
        _ => return Ok(()),
    };
    fail!(Unavailable, "the portable back end has no {lacking}, and the kernel has one at {slot}")
}

/// Refuses what would mean something else under one of the three interfaces.
fn check_for_backend(
    request: &CompileRequest,
    module: &naga::Module,
    is_wgsl: bool,
    backend: wgt::Backend,
) -> Result<()> {
    let entry = &request.program.entry_points[request.entry];
    let reads_own_writes = entry.bindings.iter().any(|binding| binding.reads && binding.writes);
    let lacking = match backend {
        wgt::Backend::Vulkan if is_wgsl && entry.features.contains("storagePushConstant16") => {
            "16-bit numbers in `var<immediate>` (storagePushConstant16)"
        }
        wgt::Backend::Vulkan => return Ok(()),
        wgt::Backend::Dx12 if wgsl::has_packed_uniforms(module) => "`uniform_buffer_standard_layout`",
        _ if reads_own_writes && ir::barriers::has_subgroup_barrier(module) => "a subgroup barrier that orders buffers",
        _ => return aliasing::refuse(request.program, request.entry, "MSL and HLSL"),
    };
    fail!(Unavailable, "the kernel needs {lacking}, which the portable back end lacks on {backend:?}")
}

/// wgpu cannot ask for a size, and only Metal says which it chose.
fn check_subgroup_size(entry: &EntryPoint, needed: u32, chosen: Option<u32>) -> Result<()> {
    let is_exact = matches!(entry.subgroups, Subgroups::Exactly(_));
    ensure!(
        chosen.is_some_and(|chosen| chosen == needed || (chosen > needed && !is_exact)),
        Unavailable,
        "the kernel needs a subgroup size of {}{needed}, and the portable back end cannot ask this device for one; \
         if you know which it uses, state that with the option `subgroup_size`",
        if is_exact { "" } else { "at least " }
    );
    Ok(())
}

/// Gives each variable its own number in group 0, even those that shared a slot.
fn flatten(
    shared: &SharedDevice,
    module: &mut naga::Module,
    entry: &EntryPoint,
    bindings: &[&Binding],
) -> Result<Vec<(BindingType, usize)>> {
    let mut entries = Vec::new();
    for (_, variable) in module.global_variables.iter_mut() {
        let Some(place) = &mut variable.binding else { continue };
        let slot = Slot { set: place.group, binding: place.binding };
        let index = bindings.binary_search_by_key(&slot, |binding| binding.slot);
        let index =
            index.map_err(|_| error!(Internal, "the translated kernel uses {slot}, and the original does not"))?;
        *place = naga::ResourceBinding { group: 0, binding: entries.len() as u32 };
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let ty = match (&mut variable.space, &module.types[variable.ty].inner, bindings[index].kind) {
            (AddressSpace::Storage { access }, _, BindingKind::StorageBuffer) => {
                // Inputs share a buffer with outputs, and DX12 cannot have it read-only and writable at once.
                *access |= StorageAccess::LOAD | StorageAccess::STORE;
                buffer(BufferBindingType::Storage { read_only: false })
            }
            (AddressSpace::Uniform, _, BindingKind::UniformBuffer) => buffer(BufferBindingType::Uniform),
            (_, TypeInner::Sampler { .. }, BindingKind::Sampler) => {
                BindingType::Sampler(wgt::SamplerBindingType::Filtering)
            }
            (
                _,
                TypeInner::Image { class: ImageClass::Storage { access, .. }, .. },
                BindingKind::StorageImage(image),
            ) => storage_image(shared, entry, image, *access)?,
            (_, TypeInner::Image { .. }, BindingKind::SampledImage(image)) => sampled_image(image)?,
            (.., kind) => fail!(Internal, "translation changed what {slot} holds from {kind:?}"),
        };
        entries.push((ty, index));
    }
    let limits = &shared.exposed.capabilities.limits;
    let buffers = entries.iter().filter(|(ty, _)| matches!(ty, BindingType::Buffer { .. })).count();
    for (what, count, limit) in [
        ("buffers", buffers, limits.max_buffers_and_acceleration_structures_per_shader_stage),
        ("bindings", entries.len(), limits.max_bindings_per_bind_group),
    ] {
        ensure!(count <= limit as usize, OutOfRange, "the kernel has {count} {what}; the device's limit is {limit}");
    }
    Ok(entries)
}

fn sampled_image(image: ImageType) -> Result<BindingType> {
    let sample_type = match image.texel {
        ScalarKind::Signed => wgt::TextureSampleType::Sint,
        ScalarKind::Unsigned => wgt::TextureSampleType::Uint,
        _ => wgt::TextureSampleType::Float { filterable: true },
    };
    let view_dimension = view_dimension(image.dimensions, image.arrayed)?;
    Ok(BindingType::Texture { sample_type, view_dimension, multisampled: false })
}

fn storage_image(
    shared: &SharedDevice,
    entry: &EntryPoint,
    image: ImageType,
    access: StorageAccess,
) -> Result<BindingType> {
    use wgt::StorageTextureAccess::*;
    let format = image.format.map_or_else(|| stand_in_format(entry, image.texel).map(|it| it.1), Ok)?;
    let (access, needed, action) = match access {
        _ if access.contains(StorageAccess::ATOMIC) => (Atomic, Can::STORAGE_ATOMIC, "atomically change"),
        StorageAccess::LOAD => (ReadOnly, Can::STORAGE_READ_ONLY, "read"),
        StorageAccess::STORE => (WriteOnly, Can::STORAGE_WRITE_ONLY, "write"),
        _ => (ReadWrite, Can::STORAGE_READ_WRITE, "both read and write"),
    };
    ensure!(
        image.format.is_none() || format_capabilities(shared, format).contains(needed),
        Unavailable,
        "the device cannot {action} a storage image of format {format}"
    );
    let view_dimension = view_dimension(image.dimensions, image.arrayed)?;
    Ok(BindingType::StorageTexture { access, format: texture_format(format), view_dimension })
}

fn create(
    shared: &Arc<SharedDevice>,
    shader: hal::ShaderInput,
    [name, label]: [&str; 2],
    entries: Vec<(BindingType, usize)>,
    immediate_size: u32,
    zero_initialize_workgroup_memory: bool,
) -> Result<Pipeline> {
    let (device, checked) = (&shared.device, shared.options.checked);
    let visibility = wgt::ShaderStages::COMPUTE;
    let described: Vec<_> = (entries.iter().zip(0..))
        .map(|(&(ty, _), binding)| wgt::BindGroupLayoutEntry { binding, visibility, ty, count: None })
        .collect();
    let group =
        hal::BindGroupLayoutDescriptor { label: None, flags: hal::BindGroupLayoutFlags::empty(), entries: &described };
    let runtime_checks =
        wgt::ShaderRuntimeChecks { bounds_checks: checked, force_loop_bounding: checked, ..Default::default() };
    let refusal = |cause: &dyn std::fmt::Display| -> Error {
        error!(Unimplemented, "the kernel cannot be compiled for {}: {cause}", shared.properties.name)
    };
    // SAFETY: the module has been validated against the device's features, the layout was made from
    // it, and both are within the device's limits.
    unsafe {
        let group_layout = shared.own(device.create_bind_group_layout(&group)?);
        let layout = shared.own(device.create_pipeline_layout(&hal::PipelineLayoutDescriptor {
            label: None,
            // HLSL has no built-in for the workgroup count, so DX12 passes it as constants.
            flags: hal::PipelineLayoutFlags::NUM_WORK_GROUPS | hal::PipelineLayoutFlags::INDIRECT_BUILTIN_UPDATE,
            bind_group_layouts: &[Some(&*group_layout)][..usize::from(!entries.is_empty())],
            immediate_size,
        })?);
        let descriptor = hal::ShaderModuleDescriptor { label: None, runtime_checks };
        let module = device.create_shader_module(&descriptor, shader);
        let module = shared.own(module.map_err(|cause| match cause {
            hal::ShaderError::Device(cause) => cause.into(),
            cause => refusal(&cause),
        })?);
        let stage = hal::ProgrammableStage {
            module: &*module,
            entry_point: name,
            constants: &Default::default(),
            zero_initialize_workgroup_memory,
        };
        let descriptor = hal::ComputePipelineDescriptor { label: Some(label), layout: &*layout, stage, cache: None };
        let raw = shared.own(device.create_compute_pipeline(&descriptor).map_err(|cause| match cause {
            hal::PipelineError::Device(cause) => cause.into(),
            cause => refusal(&cause),
        })?);
        Ok(Pipeline { raw, layout, group_layout, entries })
    }
}
