//! Compute pipelines, from naga's form of a kernel. Every binding is in one group.

use super::device::SharedDevice;
use super::images::format_capabilities;
use super::objects::Pipeline;
use crate::backend::wgpu_shared::kernels;
use crate::backend::{CompileRequest, Compiled, Workaround, handles};
use crate::base::{Code, Error, Result};
use crate::program::{Binding, BindingKind, Constants, EntryPoint, ImageType};
use crate::translate::portable::{aliasing, stand_in_format};
use crate::translate::writer::{self, Zeroing};
use crate::translate::{ir, push_constants};
use naga::AddressSpace;
use std::borrow::Cow;
use std::sync::Arc;
use wgpu_hal::{self as hal, TextureFormatCapabilities as Can};
use wgpu_types::{self as wgt, BindingType, StorageTextureAccess};

pub fn compile(shared: &Arc<SharedDevice>, request: &CompileRequest) -> Result<Compiled> {
    compile_as(shared, request, true).or_else(|cause| {
        let may_need_read_only =
            cause.code() == Code::Unimplemented && shared.properties.workarounds.has(Workaround::Fxc);
        if may_need_read_only { compile_as(shared, request, false) } else { Err(cause) }
    })
}

/// Unless `all_writable`, a dispatch must copy each read-only range that shares its block with a writable one.
fn compile_as(shared: &Arc<SharedDevice>, request: &CompileRequest, all_writable: bool) -> Result<Compiled> {
    let (entry, properties) = (&request.program.entry_points[request.entry], &shared.properties);
    let limit = properties.max_push_constant_size;
    let mut module = kernels::translate(request, properties)?;

    let (mut constants, mut bindings) = (entry.constants, entry.bindings.iter().collect::<Vec<_>>());
    if let Some(index) = bindings.iter().position(|binding| constants == Constants::Uniform(binding.slot))
        && !shared.options.force.uniform_constants
        && let Some(converted) = push_constants::convert(&module, bindings[index], limit)
    {
        (module, constants) = (converted, Constants::Push);
        bindings.remove(index);
    }
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    if all_writable {
        kernels::make_writable(&mut module);
    }
    let entries = flatten(shared, &mut module, entry, &bindings)?;
    let push_constant_size = kernels::sizes_in(&module, AddressSpace::Immediate).max().unwrap_or(0).next_multiple_of(4);
    kernels::check_constant_size(push_constant_size, properties)?;
    let is_wgsl = kernels::is_wgsl(request);
    let starts_as_zeros = is_wgsl || entry.features.contains("shaderZeroInitializeWorkgroupMemory");
    let backend = shared.exposed.info.backend;
    kernels::check_for_api(request, &module, backend, properties.kind)?;
    if backend == wgt::Backend::Metal {
        ir::metal::prepare(&mut module)?;
        // Metal allocates each variable in units of 16 bytes.
        kernels::check_workgroup_memory(&module, 16, properties)?;
    }
    if backend == wgt::Backend::Dx12 {
        ir::hlsl::prepare(&mut module)?;
    }
    let info = kernels::validate(&module, shared.exposed.features, properties)?;
    let needs_direct_counts = kernels::needs_direct_counts(&module, properties);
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
    let chosen = pipeline.raw.get_subgroup_size().or(shared.options.subgroup_size);
    kernels::check_subgroup_size(request, chosen, properties.kind)?;
    Ok(Compiled {
        handle: handles::Pipeline::Portable(Arc::new(pipeline)),
        constants,
        push_constant_size,
        needs_direct_counts,
    })
}

/// Gives each variable its own number in group 0, even those that shared a slot.
fn flatten(
    shared: &SharedDevice,
    module: &mut naga::Module,
    entry: &EntryPoint,
    bindings: &[&Binding],
) -> Result<Vec<(BindingType, usize)>> {
    let allows = |format, access| {
        format_capabilities(shared, format).contains(match access {
            StorageTextureAccess::Atomic => Can::STORAGE_ATOMIC,
            StorageTextureAccess::ReadOnly => Can::STORAGE_READ_ONLY,
            StorageTextureAccess::WriteOnly => Can::STORAGE_WRITE_ONLY,
            StorageTextureAccess::ReadWrite => Can::STORAGE_READ_WRITE,
        })
    };
    let mut entries = Vec::new();
    for (_, variable) in module.global_variables.iter() {
        let Some(place) = &variable.binding else { continue };
        let index = kernels::index_of(place, bindings)?;
        let ty = kernels::binding_type(variable, module, (entry, bindings[index]), shared.properties.kind, allows)?;
        entries.push((ty, index));
    }
    let places = module.global_variables.iter_mut().filter_map(|(_, variable)| variable.binding.as_mut());
    places.zip(0..).for_each(|(place, binding)| *place = naga::ResourceBinding { group: 0, binding });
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

fn create(
    shared: &Arc<SharedDevice>,
    shader: hal::ShaderInput,
    [name, label]: [&str; 2],
    entries: Vec<(BindingType, usize)>,
    immediate_size: u32,
    zero_initialize_workgroup_memory: bool,
) -> Result<Pipeline> {
    let (device, checked) = (shared.compiler(), shared.options.checked);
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
