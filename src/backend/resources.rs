//! Images, samplers, texel views, pipelines and timelines: each a back end's handle, with what is known about it.

use super::handles;
use super::memory::Region;
use crate::base::Result;
use crate::program::{Binding, Channel, Constants, EntryPoint, ImageFormat, Program, SamplerState};
use std::sync::Arc;
use wgpu_types::TextureFormat;

#[derive(Clone, Copy, Debug)]
pub struct ImageShape {
    pub format: ImageFormat,
    pub dimensions: u8,
    /// Whether it has layers, which are then counted on the axis after its last.
    pub arrayed: bool,
    /// Unused axes are 1.
    pub size: [u32; 3],
}

/// What a device can do with an image's or a texel view's format.
#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    pub sample: bool,
    pub filter: bool,
    pub store: bool,
    /// Move its texels to and from the host.
    pub copy: bool,
}

pub struct Image {
    pub handle: handles::Image,
    pub shape: ImageShape,
    pub abilities: Abilities,
    /// Its device's number.
    pub device: usize,
    /// Stands for all its texels, as [`Region::location`] does for a buffer's bytes.
    pub location: u64,
}

pub struct Sampler {
    pub handle: handles::Sampler,
    pub state: SamplerState,
    /// Its device's number.
    pub device: usize,
}

/// A buffer's range, read as texels.
pub struct Texels {
    pub handle: handles::Texels,
    pub format: ImageFormat,
    pub abilities: Abilities,
    pub region: Region,
    pub is_writable: bool,
}

/// One entry point, compiled for a device.
pub struct Pipeline {
    pub handle: handles::Pipeline,
    /// Its device's number.
    pub device: usize,
    /// What each dispatch binds, in order.
    pub bindings: Vec<Binding>,
    pub constants: Constants,
    pub push_constant_size: u32,
    /// It would not see its workgroup counts in an indirect dispatch.
    pub needs_direct_counts: bool,
    /// It may read and write any of the device's memory.
    pub follows_addresses: bool,
    pub program: Arc<Program>,
    pub ordinal: usize,
}

/// A semaphore of the API's own, which the host's work can wait for and signal too. Only Vulkan has them.
pub struct Timeline {
    pub handle: handles::Semaphore,
    /// Its device's number.
    pub device: usize,
    /// Stands for it in footprints, so that its signals keep their order.
    pub location: u64,
}

impl Timeline {
    pub fn value(&self) -> Result<u64> {
        self.handle.vulkan().value()
    }

    /// `value` is above its own, and below any that submitted work will signal.
    pub fn signal(&self, value: u64) -> Result<()> {
        self.handle.vulkan().signal(value)
    }
}

impl Pipeline {
    pub fn entry(&self) -> &EntryPoint {
        &self.program.entry_points[self.ordinal]
    }
}

impl ImageShape {
    /// With `arrayed`, the last of `size` counts the layers.
    pub fn new(format: ImageFormat, size: &[u32], arrayed: bool) -> Result<Self> {
        check_channels(format)?;
        let (axes, least) = (size.len(), 1 + usize::from(arrayed));
        ensure!(
            (least..=3).contains(&axes),
            InvalidArgument,
            "an image has {least} to 3 axes, counting any layers; this has {axes}"
        );
        ensure!(!size.contains(&0), InvalidArgument, "the image's size {size:?} has a zero");
        let size = std::array::from_fn(|axis| size.get(axis).copied().unwrap_or(1));
        Ok(Self { format, dimensions: axes as u8 - u8::from(arrayed), arrayed, size })
    }

    /// The size without the layers, and how many layers there are.
    pub fn extent(&self) -> ([u32; 3], u32) {
        let mut extent = self.size;
        let layers = if self.arrayed { std::mem::replace(&mut extent[usize::from(self.dimensions)], 1) } else { 1 };
        (extent, layers)
    }

    /// Bytes in all its texels, tightly packed.
    pub fn byte_size(&self) -> usize {
        self.size.iter().fold(self.format.size(), |bytes, &extent| bytes.saturating_mul(extent as usize))
    }
}

pub fn check_channels(ImageFormat { channels, .. }: ImageFormat) -> Result<()> {
    ensure!(matches!(channels, 1 | 2 | 4), InvalidArgument, "a format has 1, 2 or 4 channels, not {channels}");
    Ok(())
}

pub fn texture_format(format: ImageFormat) -> TextureFormat {
    use TextureFormat::*;
    let by_channels = match format.channel {
        Channel::Unorm8 => [R8Unorm, Rg8Unorm, Rgba8Unorm],
        Channel::Snorm8 => [R8Snorm, Rg8Snorm, Rgba8Snorm],
        Channel::Uint8 => [R8Uint, Rg8Uint, Rgba8Uint],
        Channel::Sint8 => [R8Sint, Rg8Sint, Rgba8Sint],
        Channel::Unorm16 => [R16Unorm, Rg16Unorm, Rgba16Unorm],
        Channel::Snorm16 => [R16Snorm, Rg16Snorm, Rgba16Snorm],
        Channel::Uint16 => [R16Uint, Rg16Uint, Rgba16Uint],
        Channel::Sint16 => [R16Sint, Rg16Sint, Rgba16Sint],
        Channel::Float16 => [R16Float, Rg16Float, Rgba16Float],
        Channel::Uint32 => [R32Uint, Rg32Uint, Rgba32Uint],
        Channel::Sint32 => [R32Sint, Rg32Sint, Rgba32Sint],
        Channel::Float32 => [R32Float, Rg32Float, Rgba32Float],
    };
    by_channels[usize::from(format.channels / 2)]
}
