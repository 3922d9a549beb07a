//! What can be given for a binding, and whether it will do.

use crate::backend::{Abilities, Descriptor, Image, ImageShape, Region};
use crate::base::Result;
use crate::device::Gpu;
use crate::device::layout::kind_name;
use crate::device::memory::{Bound, check_writable};
use crate::program::{Binding, BindingKind, ImageFormat, ImageType, ScalarKind};

pub type Resource = Descriptor<Bound>;

/// Whether `resource` will do for `binding`.
pub fn check_resource(gpu: &Gpu, binding: &Binding, resource: &Resource) -> Result<()> {
    let stores = matches!(binding.kind, BindingKind::StorageImage(_) | BindingKind::StorageTexels(_));
    let check_device = |owner| {
        ensure!(owner == gpu.handle, InvalidArgument, "the image or sampler belongs to another device");
        Ok(())
    };
    let check_writes = |is_writable| check_writable(is_writable || !binding.writes);
    match (binding.kind, resource) {
        (BindingKind::StorageBuffer | BindingKind::UniformBuffer, Resource::Buffer(bound)) => {
            check_writes(bound.is_writable).and_then(|()| check_range(binding, &bound.region))
        }
        (BindingKind::SampledImage(wanted) | BindingKind::StorageImage(wanted), Resource::Image(image)) => {
            check_device(image.device).and(check_image(image, wanted, stores))
        }
        (BindingKind::CombinedImage(wanted), Resource::Combined(image, sampler)) => {
            check_device(image.device).and(check_device(sampler.device)).and(check_image(image, wanted, false))
        }
        (BindingKind::Sampler, Resource::Sampler(sampler)) => check_device(sampler.device),
        (BindingKind::UniformTexels(wanted) | BindingKind::StorageTexels(wanted), Resource::Texels(texels)) => {
            check_format(texels.format, texels.abilities, wanted, stores).and(check_writes(texels.is_writable))
        }
        (kind, _) => fail!(InvalidArgument, "the kernel takes {}", kind_name(kind)),
    }
}

fn check_range(binding: &Binding, region: &Region) -> Result<()> {
    ensure!(
        region.offset.is_multiple_of(4),
        InvalidArgument,
        "the binding starts {} bytes past a multiple of 4, and is not aligned",
        region.offset % 4
    );
    ensure!(
        region.length.next_multiple_of(4) as u64 >= binding.min_size,
        OutOfRange,
        "the binding has {} bytes, and the kernel's type needs {}",
        region.length,
        binding.min_size
    );
    Ok(())
}

fn check_image(image: &Image, wanted: ImageType, stores: bool) -> Result<()> {
    let ImageShape { format, dimensions, arrayed, .. } = image.shape;
    let name = |dimensions, arrayed| format!("{dimensions}D{}", if arrayed { " with layers" } else { "" });
    ensure!(
        (dimensions, arrayed) == (wanted.dimensions, wanted.arrayed),
        InvalidArgument,
        "the image is {}, and the kernel's is {}",
        name(dimensions, arrayed),
        name(wanted.dimensions, wanted.arrayed)
    );
    check_format(format, image.abilities, wanted, stores)
}

fn check_format(format: ImageFormat, abilities: Abilities, wanted: ImageType, stores: bool) -> Result<()> {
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
