//! Making images, samplers and texel views, which IREE's API lacks, and moving an image's texels.

use super::memory::Bound;
use super::{Gpu, Queue, Recorder};
use crate::backend::vulkan::HostImage;
use crate::backend::{
    Command, Image, ImageShape, MemoryClass, Region, Sampler, Texels, Usage, check_channels, reserve_locations,
};
use crate::base::Result;
use crate::program::{Addressing, ImageFormat, SamplerState};
use std::sync::Arc;

fn check_limits(shape: &ImageShape, gpu: &Gpu) -> Result<()> {
    let (ImageShape { dimensions, size, .. }, properties) = (*shape, gpu.properties());
    let ((extent, layers), limit) = (shape.extent(), properties.max_image_size[usize::from(dimensions) - 1]);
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
    let (bytes, limit) = (shape.byte_size(), properties.max_allocation_size);
    ensure!(bytes <= limit, ResourceExhausted, "an image of {bytes} bytes is over the device's limit of {limit}");
    Ok(())
}

impl Queue {
    /// An image of zeros.
    pub fn create_image(&self, shape: ImageShape) -> Result<Arc<Image>> {
        check_limits(&shape, &self.gpu)?;
        let (handle, abilities) = self.gpu.backend.create_image(&shape)?;
        let image =
            Arc::new(Image { handle, shape, abilities, device: self.gpu.handle, location: reserve_locations(1) });
        self.run_command(Command::ClearImage(image.clone())).map(|()| image)
    }

    /// Sets every texel, after the submitted work that uses the image, and blocks until done.
    pub fn write_image(&self, image: &Arc<Image>, bytes: &[u8]) -> Result<()> {
        let staging = self.staging_for(image, bytes.len())?;
        // SAFETY: the memory is new.
        unsafe { self.gpu.backend.write(&staging, bytes) }?;
        self.run_command(Command::CopyToImage(staging, image.clone()))
    }

    pub fn read_image(&self, image: &Arc<Image>, bytes: &mut [u8]) -> Result<()> {
        let staging = self.staging_for(image, bytes.len())?;
        self.run_command(Command::CopyFromImage(image.clone(), staging.clone()))?;
        // SAFETY: only that command used the memory, and it has finished.
        unsafe { self.gpu.backend.read(&staging, bytes) }
    }

    fn staging_for(&self, image: &Image, length: usize) -> Result<Region> {
        ensure!(image.abilities.copy, PermissionDenied, "the host's image was not made with both usages for transfers");
        let needed = image.shape.byte_size();
        ensure!(length == needed, InvalidArgument, "the image has {needed} bytes, and {length} were given");
        self.gpu.allocate(MemoryClass::Host, length)
    }

    fn run_command(&self, command: Command) -> Result<()> {
        let mut recorder = Recorder::new(self.gpu.clone(), false);
        recorder.list.commands.writes_for_host = matches!(command, Command::CopyFromImage(..));
        recorder.list.commands.items.push(command);
        self.run_alone(recorder.finish())
    }
}

impl Gpu {
    /// # Safety
    /// As for [`Sharing::wrap_image`](crate::backend::vulkan::Sharing::wrap_image).
    pub unsafe fn wrap_image(&self, image: HostImage, shape: ImageShape) -> Result<Arc<Image>> {
        check_limits(&shape, self)?;
        // SAFETY: the caller's contract.
        unsafe { self.vulkan()?.wrap_image(image, shape) }.map(Arc::new)
    }

    pub fn create_sampler(&self, state: SamplerState) -> Result<Arc<Sampler>> {
        let repeats = matches!(state.addressing, Addressing::Repeat | Addressing::MirroredRepeat);
        ensure!(state.normalized || !repeats, InvalidArgument, "a sampler that repeats needs normalised coordinates");
        Ok(Arc::new(Sampler { handle: self.backend.create_sampler(state)?, state, device: self.handle }))
    }

    /// Whoever records a dispatch with it also has the recorder keep its buffer.
    pub fn create_texels(&self, Bound { region, is_writable }: Bound, format: ImageFormat) -> Result<Arc<Texels>> {
        check_channels(format)?;
        region.block().check_usage(Usage::Texels)?;
        ensure!(
            region.length > 0 && region.length.is_multiple_of(format.size()),
            InvalidArgument,
            "{} bytes are not a whole number of {format} texels",
            region.length
        );
        let (handle, abilities) = self.backend.create_texels(&region, format)?;
        Ok(Arc::new(Texels { handle, format, abilities, region, is_writable }))
    }
}
