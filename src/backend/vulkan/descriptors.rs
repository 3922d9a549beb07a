//! A dispatch's bindings, in the forms that descriptor writes point to.

use super::memory::buffer;
use crate::backend::{Descriptor, Image, Sampler};
use crate::program::ScalarKind;
use ash::vk;

pub enum Info {
    Buffer([vk::DescriptorBufferInfo; 1]),
    Image([vk::DescriptorImageInfo; 1]),
    Texels([vk::BufferView; 1]),
}

impl Info {
    /// `all` is everything that the dispatch binds.
    pub fn new(descriptor: &Descriptor, all: &[Descriptor]) -> Self {
        let texel = |descriptor: &Descriptor| match descriptor {
            Descriptor::Image(image) | Descriptor::Combined(image, _) => Some(image.shape.format.texel()),
            _ => None,
        };
        let image = |image: Option<&Image>, sampler: Option<&Sampler>| {
            // A border is all zero bits either way, so a sampler used with both kinds is still right.
            let texel = texel(descriptor).or_else(|| all.iter().find_map(texel)).unwrap_or(ScalarKind::Float);
            let sampler = sampler.map(|sampler| sampler.handle.vulkan());
            let sampler = sampler.map(|it| if texel == ScalarKind::Float { it.for_reals } else { it.for_integers });
            Self::Image([vk::DescriptorImageInfo {
                sampler: sampler.unwrap_or_default(),
                image_view: image.map(|image| image.handle.vulkan().view).unwrap_or_default(),
                image_layout: vk::ImageLayout::GENERAL,
            }])
        };
        match descriptor {
            Descriptor::Buffer(region) => Self::Buffer([vk::DescriptorBufferInfo {
                buffer: buffer(region),
                offset: region.offset as u64,
                range: region.length as u64,
            }]),
            Descriptor::Image(bound) => image(Some(bound), None),
            Descriptor::Sampler(sampler) => image(None, Some(sampler)),
            Descriptor::Combined(bound, sampler) => image(Some(bound), Some(sampler)),
            Descriptor::Texels(texels) => Self::Texels([texels.handle.vulkan().view]),
        }
    }

    pub fn fill<'a>(&'a self, write: vk::WriteDescriptorSet<'a>) -> vk::WriteDescriptorSet<'a> {
        match self {
            Self::Buffer(info) => write.buffer_info(info),
            Self::Image(info) => write.image_info(info),
            Self::Texels(view) => write.texel_buffer_view(view),
        }
    }
}
