//! Buffers, textures, samplers and pipelines.

use super::device::{SharedDevice, new_id};
use super::provider::{Object, Shader, TextureShape};
use super::shadows::Shadow;
use crate::base::Result;
use once_cell::sync::OnceCell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use wgpu_types::{BindingType, BufferBindingType, BufferUsages};

pub struct Buffer {
    pub raw: Object,
    pub id: u64,
    /// The same for all that are one buffer to WebGPU.
    pub identity: usize,
    pub size: usize,
    pub usage: BufferUsages,
    pub shadow: Option<Shadow>,
    /// The host may hold it too, so it is released but never destroyed.
    pub is_shared: AtomicBool,
    shared: Arc<SharedDevice>,
}

impl Buffer {
    pub fn new(shared: &Arc<SharedDevice>, size: usize, usage: BufferUsages, label: Option<&str>) -> Result<Self> {
        Ok(Self::of(shared, shared.provider.create_buffer(size, usage, label)?, size, usage))
    }

    pub fn of(shared: &Arc<SharedDevice>, raw: Object, size: usize, usage: BufferUsages) -> Self {
        let (id, identity) = (new_id(), shared.provider.identity(&raw));
        Self { raw, id, identity, size, usage, shadow: None, is_shared: false.into(), shared: shared.clone() }
    }
}

impl Drop for Buffer {
    /// A kept bind group would otherwise keep the memory.
    fn drop(&mut self) {
        if *self.is_shared.get_mut() {
            self.shared.forget_groups()
        } else {
            self.shared.provider.destroy_buffer(&self.raw)
        }
    }
}

pub struct Texture {
    pub view: Object,
    pub raw: Object,
    pub id: u64,
    pub shape: TextureShape,
    pub shared: Arc<SharedDevice>,
}

impl Drop for Texture {
    fn drop(&mut self) {
        self.shared.forget_groups();
    }
}

pub struct Sampler {
    pub raw: Object,
    pub id: u64,
}

pub struct Pipeline {
    pub primary: Variant,
    /// The same with every storage buffer writable, for a dispatch that reads and writes one buffer. It is compiled from
    /// `shader` when it is first needed.
    pub writable: OnceCell<Variant>,
    /// None if `primary` is that already.
    pub shader: Option<Shader>,
}

pub struct Variant {
    pub raw: Object,
    /// For each group, its layout and that layout's id.
    pub layouts: Vec<(Object, u64)>,
    /// In the order of their places.
    pub entries: Vec<Entry>,
}

/// One of a kernel's variables.
#[derive(Clone, Copy)]
pub struct Entry {
    pub place: naga::ResourceBinding,
    pub ty: BindingType,
    /// Its position among a dispatch's bindings, or None if it holds the constants.
    pub index: Option<usize>,
    /// The least that WebGPU lets be bound, which includes one element of an array without a size.
    pub min_size: usize,
}

impl Entry {
    pub fn is_storage(&self) -> bool {
        matches!(self.ty, BindingType::Buffer { ty: BufferBindingType::Storage { .. }, .. })
    }

    pub fn is_writable(&self) -> bool {
        matches!(self.ty, BindingType::Buffer { ty: BufferBindingType::Storage { read_only: false }, .. })
    }
}
