//! The structures and numbers of the stable webgpu.h that Halyard uses. One that starts with `next` has no extension.

use std::ffi::c_void;
use std::marker::PhantomData;
use wgpu_types as wgt;

pub type Handle = *mut c_void;

pub const SUCCESS: u32 = 1;
pub const ALLOW_SPONTANEOUS: u32 = 3;
pub const FILTER_VALIDATION: u32 = 1;
pub const FILTER_OUT_OF_MEMORY: u32 = 2;
pub const NO_ERROR: u32 = 1;
pub const OUT_OF_MEMORY: u32 = 3;
pub const SHADER_SOURCE_WGSL: u32 = 2;
pub const QUERY_TIMESTAMP: u32 = 2;
pub const ADAPTER_CPU: u32 = 3;
pub const ASPECT_ALL: u32 = 1;
pub const MAP_READ: u64 = 1;
const STAGE_COMPUTE: u64 = 4;

pub const FEATURES: [(u32, wgt::Features); 4] = [
    (9, wgt::Features::TIMESTAMP_QUERY),
    (11, wgt::Features::SHADER_F16),
    (14, wgt::Features::FLOAT32_FILTERABLE),
    (18, wgt::Features::SUBGROUP),
];

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Text<'a>(*const u8, usize, PhantomData<&'a str>);

impl<'a> Text<'a> {
    pub const NONE: Self = Self(std::ptr::null(), usize::MAX, PhantomData);

    pub fn of(text: &'a [u8]) -> Self {
        Self(text.as_ptr(), text.len(), PhantomData)
    }

    /// # Safety
    /// It is valid, as webgpu.h gives them.
    pub unsafe fn read(self) -> String {
        // SAFETY: the caller's contract. The largest length stands for a C string.
        let bytes = unsafe {
            match self.1 {
                _ if self.0.is_null() => &[],
                usize::MAX => std::ffi::CStr::from_ptr(self.0.cast()).to_bytes(),
                length => std::slice::from_raw_parts(self.0, length),
            }
        };
        String::from_utf8_lossy(bytes).trim().into()
    }
}

/// What every descriptor starts with.
#[repr(C)]
#[derive(Default)]
pub struct Head<'a> {
    pub next: *const c_void,
    pub label: Text<'a>,
}

impl<'a> Head<'a> {
    pub fn named(label: &'a str) -> Self {
        Self { next: std::ptr::null(), label: Text::of(label.as_bytes()) }
    }
}

/// A count and a pointer.
#[repr(C)]
pub struct List<'a, T>(usize, *const T, PhantomData<&'a [T]>);

impl<'a, T> List<'a, T> {
    pub fn of(items: &'a [T]) -> Self {
        Self(items.len(), items.as_ptr(), PhantomData)
    }
}

macro_rules! structures {
    ($($(#[$attribute:meta])* $name:ident $(<$life:lifetime>)? { $($field:ident: $type:ty),* })*) => {
        $(#[repr(C)] $(#[$attribute])* pub struct $name $(<$life>)? { $(pub $field: $type),* })*
    };
}

structures! {
    #[derive(Default)]
    Limits {
        next: Handle, texture_sides: [u32; 3], texture_layers: u32, groups: u32, groups_and_vertex_buffers: u32,
        bindings_in_group: u32, dynamic_buffers: [u32; 2], sampled_textures: u32, samplers: u32, storage_buffers: u32,
        storage_textures: u32, uniform_buffers: u32, uniform_size: u64, storage_size: u64, uniform_alignment: u32,
        storage_alignment: u32, vertex_buffers: u32, buffer_size: u64, for_drawing: [u32; 5], workgroup_memory: u32,
        invocations: u32, workgroup_size: [u32; 3], workgroups: u32, immediate_size: u32
    }
    #[derive(Clone, Copy, Default)]
    AdapterInfo<'a> {
        next: Handle, vendor: Text<'a>, architecture: Text<'a>, device: Text<'a>, description: Text<'a>, backend: u32,
        kind: u32, ids: [u32; 2], subgroup_sizes: [u32; 2]
    }
    BufferDescriptor<'a> { head: Head<'a>, usage: u64, size: u64, is_mapped: u32 }
    TextureDescriptor<'a> {
        head: Head<'a>, usage: u64, dimension: u32, size: [u32; 3], format: u32, mip_levels: u32, samples: u32,
        view_formats: List<'a, u32>
    }
    ViewDescriptor<'a> { head: Head<'a>, format: u32, dimension: u32, mip_levels: [u32; 2], layers: [u32; 2], aspect: u32, usage: u64 }
    SamplerDescriptor<'a> {
        head: Head<'a>, addressing: [u32; 3], filters: [u32; 3], lod_clamp: [f32; 2], compare: u32, anisotropy: u16
    }
    #[derive(Default)]
    BufferLayout { next: Handle, kind: u32, has_dynamic_offset: u32, min_size: u64 }
    #[derive(Default)]
    SamplerLayout { next: Handle, kind: u32 }
    #[derive(Default)]
    TextureLayout { next: Handle, sample_type: u32, dimension: u32, is_multisampled: u32 }
    #[derive(Default)]
    StorageTextureLayout { next: Handle, access: u32, format: u32, dimension: u32 }
    #[derive(Default)]
    LayoutEntry {
        next: Handle, binding: u32, visibility: u64, array_size: u32, buffer: BufferLayout, sampler: SamplerLayout,
        texture: TextureLayout, storage_texture: StorageTextureLayout
    }
    LayoutDescriptor<'a> { head: Head<'a>, entries: List<'a, LayoutEntry> }
    PipelineLayoutDescriptor<'a> { head: Head<'a>, layouts: List<'a, Handle>, immediate_size: u32 }
    Chain { next: Handle, kind: u32 }
    WgslSource<'a> { chain: Chain, code: Text<'a> }
    PipelineDescriptor<'a> {
        head: Head<'a>, layout: Handle, next_of_stage: Handle, module: Handle, entry_point: Text<'a>, constants: List<'a, u64>
    }
    #[derive(Default)]
    GroupEntry { next: Handle, binding: u32, buffer: Handle, offset: u64, size: u64, sampler: Handle, view: Handle }
    GroupDescriptor<'a> { head: Head<'a>, layout: Handle, entries: List<'a, GroupEntry> }
    QuerySetDescriptor<'a> { head: Head<'a>, kind: u32, count: u32 }
    TimestampWrites { next: Handle, set: Handle, indices: [u32; 2] }
    PassDescriptor<'a> { head: Head<'a>, timestamps: Option<&'a TimestampWrites> }
    TexelLayout { offset: u64, row_pitch: u32, rows: u32 }
    TexelBuffer { layout: TexelLayout, buffer: Handle }
    TexelTexture { texture: Handle, mip_level: u32, origin: [u32; 3], aspect: u32 }
    Callback { next: Handle, mode: u32, function: *const c_void, user_data: [*const c_void; 2] }
}

impl Limits {
    pub fn to_wgpu(&self) -> wgt::Limits {
        wgt::Limits {
            max_texture_dimension_1d: self.texture_sides[0],
            max_texture_dimension_2d: self.texture_sides[1],
            max_texture_dimension_3d: self.texture_sides[2],
            max_texture_array_layers: self.texture_layers,
            max_bind_groups: self.groups,
            max_bindings_per_bind_group: self.bindings_in_group,
            max_sampled_textures_per_shader_stage: self.sampled_textures,
            max_samplers_per_shader_stage: self.samplers,
            max_storage_buffers_per_shader_stage: self.storage_buffers,
            max_storage_textures_per_shader_stage: self.storage_textures,
            max_uniform_buffers_per_shader_stage: self.uniform_buffers,
            max_uniform_buffer_binding_size: self.uniform_size,
            max_storage_buffer_binding_size: self.storage_size,
            min_uniform_buffer_offset_alignment: self.uniform_alignment,
            min_storage_buffer_offset_alignment: self.storage_alignment,
            max_buffer_size: self.buffer_size,
            max_compute_workgroup_storage_size: self.workgroup_memory,
            max_compute_invocations_per_workgroup: self.invocations,
            max_compute_workgroup_size_x: self.workgroup_size[0],
            max_compute_workgroup_size_y: self.workgroup_size[1],
            max_compute_workgroup_size_z: self.workgroup_size[2],
            max_compute_workgroups_per_dimension: self.workgroups,
            ..Default::default()
        }
    }
}

/// Zero, which WebGPU refuses, for one that Halyard has no images of.
pub fn format(format: wgt::TextureFormat) -> u32 {
    use wgt::TextureFormat::*;
    #[rustfmt::skip]
    let runs: [(u32, &[wgt::TextureFormat]); 3] = [
        (1, &[
            R8Unorm, R8Snorm, R8Uint, R8Sint, R16Unorm, R16Snorm, R16Uint, R16Sint, R16Float, Rg8Unorm, Rg8Snorm, Rg8Uint,
            Rg8Sint, R32Float, R32Uint, R32Sint, Rg16Unorm, Rg16Snorm, Rg16Uint, Rg16Sint, Rg16Float, Rgba8Unorm,
        ]),
        (24, &[Rgba8Snorm, Rgba8Uint, Rgba8Sint]),
        (33, &[
            Rg32Float, Rg32Uint, Rg32Sint, Rgba16Unorm, Rgba16Snorm, Rgba16Uint, Rgba16Sint, Rgba16Float, Rgba32Float,
            Rgba32Uint, Rgba32Sint,
        ]),
    ];
    runs.into_iter().flat_map(|(first, run)| (first..).zip(run)).find(|it| *it.1 == format).map_or(0, |it| it.0)
}

/// The numbers of the texture's dimension and of its view's.
pub fn dimensions(dimension: wgt::TextureViewDimension) -> (u32, u32) {
    match dimension {
        wgt::TextureViewDimension::D1 => (1, 1),
        wgt::TextureViewDimension::D2Array => (2, 3),
        wgt::TextureViewDimension::D3 => (3, 6),
        _ => (2, 2),
    }
}

pub fn extent(size: wgt::Extent3d) -> [u32; 3] {
    [size.width, size.height, size.depth_or_array_layers]
}

impl LayoutEntry {
    pub fn of(entry: &wgt::BindGroupLayoutEntry) -> Self {
        use wgt::{BindingType, BufferBindingType, StorageTextureAccess, TextureSampleType};
        let mut this = Self { binding: entry.binding, visibility: STAGE_COMPUTE, ..Self::default() };
        match entry.ty {
            BindingType::Buffer { ty, has_dynamic_offset, .. } => {
                this.buffer.has_dynamic_offset = has_dynamic_offset.into();
                this.buffer.kind = match ty {
                    BufferBindingType::Uniform => 2,
                    BufferBindingType::Storage { read_only: false } => 3,
                    BufferBindingType::Storage { read_only: true } => 4,
                }
            }
            BindingType::Texture { sample_type, view_dimension, .. } => {
                this.texture.dimension = dimensions(view_dimension).1;
                this.texture.sample_type = match sample_type {
                    TextureSampleType::Float { filterable: true } => 2,
                    TextureSampleType::Float { filterable: false } => 3,
                    TextureSampleType::Depth => 4,
                    TextureSampleType::Sint => 5,
                    TextureSampleType::Uint => 6,
                }
            }
            BindingType::StorageTexture { access, format: named, view_dimension } => {
                (this.storage_texture.format, this.storage_texture.dimension) =
                    (format(named), dimensions(view_dimension).1);
                this.storage_texture.access = match access {
                    StorageTextureAccess::WriteOnly => 2,
                    StorageTextureAccess::ReadOnly => 3,
                    StorageTextureAccess::ReadWrite | StorageTextureAccess::Atomic => 4,
                }
            }
            // A sampler that filters, which is all that is left.
            _ => this.sampler.kind = 2,
        }
        this
    }
}
