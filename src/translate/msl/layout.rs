//! Groups and bindings, flattened into Metal's three tables of buffers, textures and samplers.
//!
//! Indices count up through the layout's bindings that the stage sees, used or not, so that every
//! function of one layout agrees on them. Vertex buffers come next, and then the immediate data.

use super::support::used;
use super::{BindingKind, LayoutEntry, Request, Resource, Role, Stage};
use crate::base::Result;
use naga::back::msl::{BindExternalTextureTarget, BindSamplerTarget, BindTarget, EntryPointResources};
use naga::valid::ModuleInfo;
use naga::{AddressSpace, GlobalVariable, ImageClass, TypeInner};
use std::collections::BTreeMap;

struct Table {
    name: &'static str,
    size: u8,
    next: u8,
}

impl Table {
    fn take(&mut self, count: u8) -> Result<u8> {
        let (Self { name, size, .. }, first) = (&*self, self.next);
        ensure!(first + count <= *size, ResourceExhausted, "the stage needs more than Metal's {size} {name} indices");
        self.next += count;
        Ok(first)
    }
}

pub struct ArgumentTables {
    buffers: Table,
    resources: Vec<Resource>,
    pub targets: EntryPointResources,
    /// By buffer index, the member of naga's structure that holds the buffer's length.
    pub length_members: BTreeMap<u8, String>,
    pub lengths_index: u8,
}

impl ArgumentTables {
    pub fn flatten(ir: &naga::Module, info: &ModuleInfo, stage: Stage, request: &Request) -> Result<Self> {
        let buffers = Table { name: "buffer", size: 31, next: 0 };
        let mut textures = Table { name: "texture", size: 128, next: 0 };
        let mut samplers = Table { name: "sampler", size: 16, next: 0 };
        let (lengths, last) = (request.lengths_index, buffers.size - 1);
        ensure!(lengths <= last.into(), OutOfRange, "the index for buffer lengths is {lengths}; the limit is {last}");
        let mut layout = Self {
            buffers,
            resources: Vec::new(),
            targets: EntryPointResources { sizes_buffer: Some(lengths as u8), ..Default::default() },
            length_members: BTreeMap::new(),
            lengths_index: lengths as u8,
        };

        let mut entries = request.layout.clone();
        let mut variables = BTreeMap::new();
        for (handle, variable) in used(ir, info) {
            let Some(naga::ResourceBinding { group, binding }) = variable.binding else { continue };
            let (kind, name) = (kind(ir, variable), variable.name.as_deref().unwrap_or_default());
            if request.layout.is_empty() {
                entries.insert((group, binding), LayoutEntry { kind, stages: stage as u32 });
            }
            let place = format!("`{name}` at group {group}, binding {binding}");
            let Some(entry) = entries.get(&(group, binding)) else {
                fail!(InvalidArgument, "{place} is not in the layout")
            };
            ensure!(entry.stages & stage as u32 != 0, InvalidArgument, "{place} is not visible to the {stage:?} stage");
            ensure!(
                entry.kind == kind,
                InvalidArgument,
                "{place} is a {kind:?}, and the layout has a {:?}",
                entry.kind
            );
            variables.insert((group, binding), handle);
        }

        for (&(group, binding), entry) in entries.iter().filter(|(_, entry)| entry.stages & stage as u32 != 0) {
            let (buffer, texture, sampler) = match entry.kind {
                BindingKind::UniformBuffer | BindingKind::StorageBuffer => (Some(layout.buffers.take(1)?), None, None),
                BindingKind::Texture | BindingKind::StorageTexture => (None, Some(textures.take(1)?), None),
                BindingKind::ExternalTexture => (Some(layout.buffers.take(1)?), Some(textures.take(3)?), None),
                BindingKind::Sampler => (None, None, Some(samplers.take(1)?)),
            };
            let Some(&handle) = variables.get(&(group, binding)) else { continue };
            let resource = Resource { role: Role::Binding(entry.kind, group, binding), buffer, texture, sampler };
            layout.resources.push(resource);
            layout.targets.resources.insert(naga::ResourceBinding { group, binding }, target(resource));
            if ir.types[ir.global_variables[handle].ty].inner.is_dynamically_sized(&ir.types) {
                layout.length_members.extend(buffer.map(|index| (index, format!("size{}", handle.index()))));
            }
        }
        Ok(layout)
    }

    /// Gives the next buffer index to something that is not in the layout.
    pub fn add_buffer(&mut self, role: Role) -> Result<u8> {
        let index = self.buffers.take(1)?;
        self.resources.push(buffer(role, index));
        Ok(index)
    }

    pub fn place_immediates(&mut self, ir: &naga::Module, info: &ModuleInfo) -> Result<()> {
        if used(ir, info).any(|(_, variable)| variable.space == AddressSpace::Immediate) {
            self.targets.immediates_buffer = Some(self.add_buffer(Role::Immediates)?);
        }
        Ok(())
    }

    pub fn into_resources(mut self, needs_lengths: bool) -> Result<Vec<Resource>> {
        if needs_lengths {
            let (index, taken) = (self.lengths_index, self.buffers.next);
            ensure!(
                index >= taken,
                InvalidArgument,
                "the index for buffer lengths is {index}, but {taken} buffers come first"
            );
            self.resources.push(buffer(Role::Lengths, index));
        }
        Ok(self.resources)
    }
}

fn buffer(role: Role, index: u8) -> Resource {
    Resource { role, buffer: Some(index), texture: None, sampler: None }
}

fn kind(ir: &naga::Module, variable: &GlobalVariable) -> BindingKind {
    match ir.types[variable.ty].inner {
        TypeInner::Image { class: ImageClass::External, .. } => BindingKind::ExternalTexture,
        TypeInner::Image { class: ImageClass::Storage { .. }, .. } => BindingKind::StorageTexture,
        TypeInner::Image { .. } => BindingKind::Texture,
        TypeInner::Sampler { .. } => BindingKind::Sampler,
        _ if variable.space == AddressSpace::Uniform => BindingKind::UniformBuffer,
        _ => BindingKind::StorageBuffer,
    }
}

fn target(Resource { buffer, texture, sampler, .. }: Resource) -> BindTarget {
    match buffer.zip(texture) {
        Some((params, first)) => BindTarget {
            external_texture: Some(BindExternalTextureTarget { planes: [first, first + 1, first + 2], params }),
            ..Default::default()
        },
        None => BindTarget { buffer, texture, sampler: sampler.map(BindSamplerTarget::Resource), ..Default::default() },
    }
}
