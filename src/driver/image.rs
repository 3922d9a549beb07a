//! Images, samplers and texel views, which IREE's API lacks.

use super::backend::{MemoryClass, Native};
use super::command_list::Command;
use super::dispatch::Bound;
use super::memory::Region;
use super::{Gpu, Queue, Recorder};
use crate::base::Result;
use crate::program::{Addressing, Channel, ImageFormat, ImageType, SamplerState, ScalarKind};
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
}

pub struct Image {
    pub native: Native,
    pub shape: ImageShape,
    pub abilities: Abilities,
    pub(super) device: usize,
}

pub struct Sampler {
    pub native: Native,
    pub state: SamplerState,
    pub(super) device: usize,
}

/// A buffer's range, read as texels.
pub struct Texels {
    pub native: Native,
    pub format: ImageFormat,
    pub abilities: Abilities,
    pub bound: Bound,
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

    fn check(&self, gpu: &Gpu) -> Result<()> {
        let (Self { dimensions, size, .. }, properties) = (*self, gpu.properties());
        let ((extent, layers), limit) = (self.extent(), properties.max_image_size[usize::from(dimensions) - 1]);
        ensure!(
            extent.iter().all(|&extent| extent <= limit),
            OutOfRange,
            "an image of {size:?} is over the device's limit of {limit} a side"
        );
        ensure!(
            layers <= properties.max_image_layers,
            OutOfRange,
            "{layers} layers are over the device's limit of {}",
            properties.max_image_layers
        );
        let (bytes, limit) = (self.byte_size(), properties.max_allocation_size);
        ensure!(bytes <= limit, ResourceExhausted, "an image of {bytes} bytes is over the device's limit of {limit}");
        Ok(())
    }
}

impl Image {
    /// An image of zeros.
    pub fn create(queue: &Arc<Queue>, shape: ImageShape) -> Result<Arc<Self>> {
        shape.check(&queue.gpu)?;
        let (native, abilities) = queue.gpu.backend.create_image(&shape)?;
        let image = Arc::new(Self { native, shape, abilities, device: queue.gpu.handle });
        run(queue, Command::ClearImage(image.clone()))?;
        Ok(image)
    }

    fn staging(&self, queue: &Queue, length: usize) -> Result<Region> {
        let needed = self.shape.byte_size();
        ensure!(length == needed, InvalidArgument, "the image has {needed} bytes, and {length} were given");
        queue.gpu.allocate(MemoryClass::Host, length)
    }

    /// Sets every texel, after the work that the queue has already started, and blocks until done.
    pub fn upload(self: &Arc<Self>, queue: &Arc<Queue>, bytes: &[u8]) -> Result<()> {
        let staging = self.staging(queue, bytes.len())?;
        staging.write(bytes)?;
        run(queue, Command::CopyToImage(staging, self.clone()))
    }

    pub fn download(self: &Arc<Self>, queue: &Arc<Queue>, bytes: &mut [u8]) -> Result<()> {
        let staging = self.staging(queue, bytes.len())?;
        run(queue, Command::CopyFromImage(self.clone(), staging.clone()))?;
        bytes.copy_from_slice(staging.bytes()?);
        Ok(())
    }

    pub(super) fn check_fits(&self, wanted: ImageType, stores: bool) -> Result<()> {
        let ImageShape { format, dimensions, arrayed, .. } = self.shape;
        let name = |dimensions, arrayed| format!("{dimensions}D{}", if arrayed { " with layers" } else { "" });
        ensure!(
            (dimensions, arrayed) == (wanted.dimensions, wanted.arrayed),
            InvalidArgument,
            "the image is {}, and the kernel's is {}",
            name(dimensions, arrayed),
            name(wanted.dimensions, wanted.arrayed)
        );
        check_format(format, self.abilities, wanted, stores)
    }
}

fn check_channels(ImageFormat { channels, .. }: ImageFormat) -> Result<()> {
    ensure!(matches!(channels, 1 | 2 | 4), InvalidArgument, "a format has 1, 2 or 4 channels, not {channels}");
    Ok(())
}

fn run(queue: &Arc<Queue>, command: Command) -> Result<()> {
    let mut recorder = Recorder::new(queue.gpu.clone(), false);
    recorder.list.writes_mapped_memory = matches!(command, Command::CopyFromImage(..));
    recorder.list.commands.push(command);
    queue.run(recorder.finish())
}

pub(super) fn check_format(format: ImageFormat, abilities: Abilities, wanted: ImageType, stores: bool) -> Result<()> {
    if let Some(named) = wanted.format {
        ensure!(named == format, InvalidArgument, "the format is {format}, and the kernel's is {named}");
    }
    let name = |kind| match kind {
        ScalarKind::Signed => "signed integers",
        ScalarKind::Unsigned => "unsigned integers",
        _ => "reals",
    };
    ensure!(
        format.texel() == wanted.texel,
        InvalidArgument,
        "{format} holds {}, and the kernel takes {}",
        name(format.texel()),
        name(wanted.texel)
    );
    let (able, action) = if stores { (abilities.store, "use as storage") } else { (abilities.sample, "sample") };
    ensure!(able, Unavailable, "the device cannot {action} the format {format}");
    Ok(())
}

impl Sampler {
    pub fn create(gpu: &Gpu, state: SamplerState) -> Result<Arc<Self>> {
        let repeats = matches!(state.addressing, Addressing::Repeat | Addressing::MirroredRepeat);
        ensure!(state.normalized || !repeats, InvalidArgument, "a sampler that repeats needs normalised coordinates");
        Ok(Arc::new(Self { native: gpu.backend.create_sampler(state)?, state, device: gpu.handle }))
    }
}

impl Texels {
    /// Whoever records a dispatch with it also has the recorder keep its buffer.
    pub fn create(gpu: &Gpu, bound: Bound, format: ImageFormat) -> Result<Arc<Self>> {
        check_channels(format)?;
        let (region, size) = (&bound.region, format.size());
        ensure!(
            region.length > 0 && region.length.is_multiple_of(size),
            InvalidArgument,
            "{} bytes are not a whole number of {format} texels",
            region.length
        );
        let (native, abilities) = gpu.backend.create_texels(region, format)?;
        Ok(Arc::new(Self { native, format, abilities, bound }))
    }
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
