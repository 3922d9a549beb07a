//! What a translation is asked to do. All of it is the cache's key.

use crate::base::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A pipeline's state, as far as it changes the code. What is for another stage is ignored, so
/// one request serves all of a pipeline's entry points.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Request {
    /// The pipeline layout, by group and binding. If empty, it is what the entry point uses.
    pub layout: BTreeMap<(u32, u32), LayoutEntry>,
    /// Values of overrides, by name or by decimal id.
    pub overrides: BTreeMap<String, f64>,
    /// The buffer index of the table of buffer lengths.
    pub lengths_index: u32,
    /// Replace every name, rather than only those that MSL reserves.
    pub rename_symbols: bool,
    /// Clamp indices, and keep the compiler from assuming that loops end.
    pub robustness: bool,
    /// Zero workgroup memory at the start.
    pub zero_workgroup_memory: bool,
    /// Give integer division by zero, and its overflow, WGSL's results.
    pub guard_division: bool,
    /// Ask for [`MathMode::Safe`](super::MathMode::Safe).
    pub strict_math: bool,
    /// The largest workgroup, along each axis.
    pub max_workgroup_size: [u32; 3],
    /// The most invocations in a workgroup.
    pub max_workgroup_invocations: u32,
    /// The most bytes of workgroup memory.
    pub max_workgroup_memory: u32,
    /// To require full subgroups, the device's largest subgroup size; otherwise 0.
    pub full_subgroup_size: u32,
    /// Read vertex inputs from `vertex_buffers` in the shader, instead of through `[[stage_in]]`.
    pub vertex_pulling: bool,
    /// The vertex buffers, by slot.
    pub vertex_buffers: BTreeMap<u32, VertexBuffer>,
    /// Write a point size of 1, which Metal needs for point lists.
    pub point_size: bool,
    /// The samples that a fragment may cover.
    pub sample_mask: u32,
    /// The colour attachment of each member of a `var<pixel_local>`, by the member's position.
    pub pixel_local_attachments: BTreeMap<u32, u32>,
}

/// WebGPU's safety, and the limits of Apple's GPUs.
impl Default for Request {
    fn default() -> Self {
        Self {
            layout: BTreeMap::new(),
            overrides: BTreeMap::new(),
            lengths_index: 30,
            rename_symbols: true,
            robustness: true,
            zero_workgroup_memory: true,
            guard_division: true,
            strict_math: false,
            max_workgroup_size: [1024; 3],
            max_workgroup_invocations: 1024,
            max_workgroup_memory: 32 << 10,
            full_subgroup_size: 0,
            vertex_pulling: false,
            vertex_buffers: BTreeMap::new(),
            point_size: false,
            sample_mask: u32::MAX,
            pixel_local_attachments: BTreeMap::new(),
        }
    }
}

impl Request {
    /// Adds to the layout, in a place that is still free.
    pub fn add_binding(&mut self, group: u32, binding: u32, entry: LayoutEntry) -> Result<()> {
        let taken = self.layout.contains_key(&(group, binding));
        ensure!(!taken, AlreadyExists, "the layout already has group {group}, binding {binding}");
        self.layout.insert((group, binding), entry);
        Ok(())
    }

    /// Adds a vertex buffer without attributes, in a slot that is still free.
    pub fn add_vertex_buffer(&mut self, slot: u32, stride: u32, per_instance: bool) -> Result<()> {
        ensure!(!self.vertex_buffers.contains_key(&slot), AlreadyExists, "there is already a vertex buffer {slot}");
        self.vertex_buffers.insert(slot, VertexBuffer { stride, per_instance, attributes: Vec::new() });
        Ok(())
    }

    /// Adds an attribute to the vertex buffer in `slot`.
    pub fn add_vertex_attribute(&mut self, slot: u32, attribute: VertexAttribute) -> Result<()> {
        super::vertex_formats::format(&attribute.format)?;
        let Some(buffer) = self.vertex_buffers.get_mut(&slot) else {
            fail!(NotFound, "there is no vertex buffer {slot}")
        };
        buffer.attributes.push(attribute);
        Ok(())
    }
}

/// One binding of a pipeline layout.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct LayoutEntry {
    /// What is bound there.
    pub kind: BindingKind,
    /// The [`Stage`]s that see it, as bits. It takes an index only in those.
    pub stages: u32,
}

/// What a layout's binding holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BindingKind {
    /// A uniform buffer.
    UniformBuffer,
    /// A storage buffer, writable or not.
    StorageBuffer,
    /// A sampler.
    Sampler,
    /// A sampled or depth texture.
    Texture,
    /// A storage texture.
    StorageTexture,
    /// Three planes, at consecutive texture indices, and a buffer of parameters.
    ExternalTexture,
}

/// A pipeline stage, with WebGPU's bit for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    /// A vertex function.
    Vertex = 1,
    /// A fragment function.
    Fragment = 2,
    /// A kernel.
    Compute = 4,
}

/// The layout of one vertex buffer.
#[derive(Clone, Debug, Serialize)]
pub struct VertexBuffer {
    /// Bytes from one element to the next. With 0, every vertex reads the first.
    pub stride: u32,
    /// Step with the instance rather than the vertex.
    pub per_instance: bool,
    /// What an element holds.
    pub attributes: Vec<VertexAttribute>,
}

/// One vertex input's place in an element.
#[derive(Clone, Debug, Serialize)]
pub struct VertexAttribute {
    /// The input's `@location`.
    pub location: u32,
    /// WebGPU's name of its format, such as `float32x3`.
    pub format: String,
    /// Its first byte.
    pub offset: u32,
}
