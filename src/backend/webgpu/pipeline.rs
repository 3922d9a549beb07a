//! Compute pipelines. A kernel keeps its groups and bindings where WebGPU allows, and its constants are a uniform buffer
//! with a dynamic offset where IREE's WebGPU driver has them, so that a host can use the pipeline by itself.

use super::device::{SharedDevice, new_id};
use super::images::format_features;
use super::objects::{Entry, Pipeline, Variant};
use super::provider::Shader;
use crate::backend::wgpu_shared::kernels;
use crate::backend::{CompileRequest, Compiled, handles};
use crate::base::{Result, helpers};
use crate::program::{Binding, Constants, EntryPoint, Slot};
use crate::translate::portable::aliasing;
use naga::{AddressSpace, ResourceBinding};
use std::collections::BTreeSet;
use wgpu_types::{self as wgt, BindingType, BufferBindingType, StorageTextureAccess, TextureFormatFeatureFlags as Can};

const PLACE_OF_CONSTANTS: ResourceBinding =
    ResourceBinding { group: Slot::CONSTANTS.set, binding: Slot::CONSTANTS.binding };

pub fn compile(shared: &SharedDevice, request: &CompileRequest) -> Result<Compiled> {
    let (entry, properties) = (&request.program.entry_points[request.entry], &shared.properties);
    let description = shared.provider.description();
    kernels::check_subgroup_size(request, shared.options.subgroup_size, properties.kind)?;
    let mut module = kernels::translate(request, properties)?;
    if description.allows_overlap {
        kernels::make_writable(&mut module);
    }

    let (mut constants, mut bindings) = (entry.constants, entry.bindings.iter().collect::<Vec<_>>());
    let fits = |binding: &&Binding| {
        constants == Constants::Uniform(binding.slot) && binding.min_size <= properties.max_push_constant_size.into()
    };
    let taken = bindings.iter().position(fits).filter(|_| !shared.options.force.uniform_constants);
    let taken = taken.map(|index| bindings.remove(index).slot).inspect(|_| constants = Constants::Push);
    let taken = taken.map(|slot| ResourceBinding { group: slot.set, binding: slot.binding });
    let mut entries = describe(shared, &mut module, entry, &bindings, taken)?;
    let push_constant_size =
        entries.iter().find(|entry| entry.index.is_none()).map_or(0, |entry| entry.min_size as u32);
    kernels::check_constant_size(push_constant_size, properties)?;
    place(&mut module, &mut entries, &description.limits);

    match description.api {
        Some(api) => kernels::check_for_api(request, &module, api, properties.kind)?,
        None => aliasing::refuse(request.program, request.entry, "WGSL")?,
    }
    kernels::validate(&module, description.features, properties)?;
    let needs_direct_counts = kernels::needs_direct_counts(&module, properties);
    let is_aliased = aliasing::find(request.program, request.entry)?.is_some();
    let shader = Shader { module, label: entry.name.clone(), was_wgsl: kernels::is_wgsl(request), is_aliased };
    let kept = entries.iter().any(|entry| entry.is_storage() && !entry.is_writable()).then(|| shader.clone());
    let pipeline = Pipeline { primary: create(shared, shader, entries)?, writable: Default::default(), shader: kept };
    Ok(Compiled {
        handle: handles::Pipeline::Webgpu(Box::new(pipeline)),
        constants,
        push_constant_size,
        needs_direct_counts,
    })
}

/// The variant in which every storage buffer is writable.
pub fn writable<'a>(shared: &SharedDevice, pipeline: &'a Pipeline) -> Result<&'a Variant> {
    let Some(shader) = &pipeline.shader else { return Ok(&pipeline.primary) };
    pipeline.writable.get_or_try_init(|| {
        helpers::on_new_thread(|| {
            let (mut shader, mut entries) = (shader.clone(), pipeline.primary.entries.clone());
            kernels::make_writable(&mut shader.module);
            for entry in &mut entries {
                if let BindingType::Buffer { ty: BufferBindingType::Storage { read_only }, .. } = &mut entry.ty {
                    *read_only = false;
                }
            }
            create(shared, shader, entries)
        })
    })
}

/// An entry for each variable that is bound, in the module's order. The constants, which are immediates or else the
/// uniform buffer at `taken`, become one too.
fn describe(
    shared: &SharedDevice,
    module: &mut naga::Module,
    entry: &EntryPoint,
    bindings: &[&Binding],
    taken: Option<ResourceBinding>,
) -> Result<Vec<Entry>> {
    let allows = |format, access| {
        format_features(shared, format).is_some_and(|can| {
            can.flags.contains(match access {
                StorageTextureAccess::Atomic => Can::STORAGE_ATOMIC,
                StorageTextureAccess::ReadOnly => Can::STORAGE_READ_ONLY,
                StorageTextureAccess::WriteOnly => Can::STORAGE_WRITE_ONLY,
                StorageTextureAccess::ReadWrite => Can::STORAGE_READ_WRITE,
            })
        })
    };
    for (_, variable) in module.global_variables.iter_mut() {
        if variable.space == AddressSpace::Immediate || (taken.is_some() && variable.binding == taken) {
            (variable.space, variable.binding) = (AddressSpace::Uniform, None);
        }
    }
    let mut entries = Vec::new();
    for (_, variable) in module.global_variables.iter() {
        let min_size = (module.types[variable.ty].inner.size(module.to_ctx()) as usize).next_multiple_of(4);
        if let Some(place) = variable.binding {
            let index = kernels::index_of(&place, bindings)?;
            let ty = kernels::binding_type(variable, module, (entry, bindings[index]), shared.properties.kind, allows)?;
            entries.push(Entry { place, ty, index: Some(index), min_size });
        } else if variable.space == AddressSpace::Uniform {
            let ty = BindingType::Buffer {
                ty: BufferBindingType::Uniform,
                has_dynamic_offset: true,
                min_binding_size: None,
            };
            entries.push(Entry { place: PLACE_OF_CONSTANTS, ty, index: None, min_size });
        }
    }
    Ok(entries)
}

/// Gives each variable its entry's place. If any is past the limits or is shared, all are numbered afresh in group 0.
fn place(module: &mut naga::Module, entries: &mut [Entry], limits: &wgt::Limits) {
    let places: BTreeSet<_> = entries.iter().map(|entry| entry.place).collect();
    let fits = |place: &ResourceBinding| {
        place.group < limits.max_bind_groups && place.binding < limits.max_bindings_per_bind_group
    };
    if places.len() < entries.len() || !places.iter().all(fits) {
        entries.iter_mut().zip(0..).for_each(|(entry, binding)| entry.place = ResourceBinding { group: 0, binding });
    }
    let bound =
        module.global_variables.iter_mut().filter(|(_, it)| it.binding.is_some() || it.space == AddressSpace::Uniform);
    bound.zip(&*entries).for_each(|((_, variable), entry)| variable.binding = Some(entry.place));
    entries.sort_by_key(|entry| entry.place);
}

fn create(shared: &SharedDevice, shader: Shader, entries: Vec<Entry>) -> Result<Variant> {
    let layout_of = |group| {
        let members = entries.iter().filter(|entry| entry.place.group == group);
        let visibility = wgt::ShaderStages::COMPUTE;
        let member = |entry: &Entry| wgt::BindGroupLayoutEntry {
            binding: entry.place.binding,
            visibility,
            ty: entry.ty,
            count: None,
        };
        shared.provider.create_layout(&members.map(member).collect::<Vec<_>>())
    };
    let layouts =
        (0..entries.last().map_or(0, |last| last.place.group + 1)).map(layout_of).collect::<Result<Vec<_>>>()?;
    let raw = shared.provider.create_pipeline(shader, &layouts)?;
    Ok(Variant { raw, layouts: layouts.into_iter().map(|layout| (layout, new_id())).collect(), entries })
}
