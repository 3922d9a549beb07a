//! All that the back end needs of a WebGPU implementation.

use crate::backend::Properties;
use crate::base::Result;
use std::any::Any;
use std::ffi::CStr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use wgpu_types as wgt;

/// One of a provider's objects. Dropping the last reference releases it.
pub type Object = Arc<dyn Any + Send + Sync>;

/// Set once, when something that a provider has started ends. An error means that the device is lost.
pub type Outcome = Arc<OnceLock<Result<()>>>;

/// Any thread may call any method. What WebGPU refuses is an error, and reaches neither the host's handlers nor its queue.
pub trait Provider: Any + Send + Sync {
    fn description(&self) -> &Description;

    fn format_features(&self, format: wgt::TextureFormat) -> wgt::TextureFormatFeatures {
        format.guaranteed_format_features(self.description().features)
    }

    fn create_buffer(&self, size: usize, usage: wgt::BufferUsages, label: Option<&str>) -> Result<Object>;

    /// Frees its memory once submitted work has finished, whatever still refers to it.
    fn destroy_buffer(&self, buffer: &Object);

    /// The same for all objects that stand for one buffer.
    fn identity(&self, buffer: &Object) -> usize;

    /// The texture, and a view of all of it.
    fn create_texture(&self, texture: &TextureShape, usage: wgt::TextureUsages) -> Result<[Object; 2]>;

    fn create_sampler(&self, addressing: wgt::AddressMode, filter: wgt::FilterMode) -> Result<Object>;

    fn create_layout(&self, entries: &[wgt::BindGroupLayoutEntry]) -> Result<Object>;

    /// `layouts` has one for each group. Must run on the large stack.
    fn create_pipeline(&self, shader: Shader, layouts: &[Object]) -> Result<Object>;

    fn create_group(&self, layout: &Object, entries: &[(u32, Resource)]) -> Result<Object>;

    fn create_timestamps(&self, count: u32) -> Result<Object>;

    /// Does the uploads, and then the steps. Gives a token for [`wait`](Self::wait).
    fn submit(&self, uploads: &[Upload], steps: &[Step]) -> Result<Object>;

    /// It is set when all that has been submitted has finished.
    fn when_done(&self) -> Outcome;

    /// Maps the start of a buffer for reading, after the submitted work that uses it.
    fn map(&self, buffer: &Object, length: usize) -> Outcome;

    /// Shows `read` what was mapped, and unmaps it.
    fn read(&self, buffer: &Object, length: usize, read: &mut dyn FnMut(&[u8])) -> Result<()>;

    /// Sets the outcomes that are due.
    fn poll(&self) -> Result<()>;

    /// Blocks for at most about `limit`, and not long after that submission has finished.
    fn wait(&self, token: &Object, limit: Duration) -> Result<()>;
}

pub struct Description {
    pub properties: Properties,
    pub features: wgt::Features,
    pub limits: wgt::Limits,
    /// What is underneath wgpu-core. None for a provider that takes WGSL.
    pub api: Option<wgt::Backend>,
    /// Whether two writable bindings may overlap, which the standard forbids.
    pub allows_overlap: bool,
    /// The nanoseconds in a tick.
    pub timestamp_period: f32,
}

/// A buffer that the host made.
pub struct HostBuffer {
    pub raw: Object,
    pub size: usize,
    pub usage: wgt::BufferUsages,
}

#[derive(Clone, Copy)]
pub struct TextureShape {
    pub format: wgt::TextureFormat,
    pub dimension: wgt::TextureViewDimension,
    pub size: wgt::Extent3d,
}

/// A valid kernel with one entry point, whose resources are all in groups.
#[derive(Clone)]
#[cfg_attr(not(feature = "webgpu"), expect(dead_code, reason = "only the built-in provider reads some fields"))]
pub struct Shader {
    pub module: naga::Module,
    pub label: String,
    /// WGSL defines a shift by any count.
    pub was_wgsl: bool,
    /// Its buffers may overlap.
    pub is_aliased: bool,
}

pub enum Resource<'a> {
    Buffer { buffer: &'a Object, offset: usize, length: usize },
    View(&'a Object),
    Sampler(&'a Object),
}

/// A place in a buffer.
pub type BufferOffset = (Object, usize);

pub enum Upload<'a> {
    Buffer(BufferOffset, &'a [u8]),
    /// Every texel, tightly packed.
    Texture(Object, TextureShape, &'a [u8]),
}

pub enum Step {
    Copy {
        source: BufferOffset,
        target: BufferOffset,
        length: usize,
    },
    Clear(BufferOffset, usize),
    /// To the start of `target`, with rows that are `pitch` bytes apart.
    CopyFromTexture {
        texture: Object,
        shape: TextureShape,
        target: Object,
        pitch: u32,
    },
    /// With timestamps, its start goes to that index of the set, and its end to the next.
    Pass {
        timestamps: Option<(Object, u32)>,
        calls: Vec<PassCall>,
    },
    Resolve {
        timestamps: Object,
        count: u32,
        target: Object,
    },
    PushGroup(Arc<CStr>),
    PopGroup,
}

pub enum PassCall {
    SetPipeline(Object),
    /// With a dynamic offset, if the group has one.
    SetGroup(u32, Object, Option<u32>),
    Dispatch([u32; 3]),
    DispatchIndirect(BufferOffset),
}

impl TextureShape {
    pub fn row_size(&self) -> u32 {
        self.size.width * self.format.block_copy_size(None).unwrap_or(0)
    }
}

/// The object as the type that its provider made it with.
pub fn cast<T: Any>(object: &Object) -> &T {
    object.downcast_ref().expect("objects are checked against their device when they are recorded")
}
