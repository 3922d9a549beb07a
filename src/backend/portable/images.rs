//! Images and samplers.

use super::device::SharedDevice;
use super::objects::{Sampler, State, Texture};
use crate::backend::resources::texture_format;
use crate::backend::wgpu_shared::kernels::view_dimension;
use crate::backend::{Abilities, ImageShape, handles};
use crate::base::Result;
use crate::program::{Addressing, ImageFormat, SamplerState};
use std::sync::Arc;
use wgpu_hal::{self as hal, TextureFormatCapabilities as Can};
use wgpu_types::{self as wgt, TextureUses};

pub fn format_capabilities(shared: &SharedDevice, format: ImageFormat) -> Can {
    let format = texture_format(format);
    if !shared.exposed.features.contains(format.required_features()) {
        return Can::empty();
    }
    // SAFETY: asking has no conditions.
    unsafe { shared.exposed.adapter.texture_format_capabilities(format) }
}

pub fn create_image(shared: &Arc<SharedDevice>, shape: &ImageShape) -> Result<(handles::Image, Abilities)> {
    let can = format_capabilities(shared, shape.format);
    ensure!(
        can.contains(Can::SAMPLED | Can::COPY_SRC | Can::COPY_DST),
        Unavailable,
        "the device has no images of format {}",
        shape.format
    );
    let store = can.intersects(Can::STORAGE_READ_ONLY | Can::STORAGE_WRITE_ONLY);
    let mut usage = TextureUses::RESOURCE;
    usage.set(TextureUses::STORAGE_READ_WRITE, store);
    let atomics = shared.exposed.features.contains(wgt::Features::TEXTURE_ATOMIC);
    usage.set(TextureUses::STORAGE_ATOMIC, atomics && can.contains(Can::STORAGE_ATOMIC));
    let (format, dimension) =
        (texture_format(shape.format), view_dimension(shape.dimensions, shape.arrayed, shared.properties.kind)?);
    let [width, height, depth_or_array_layers] = shape.size;
    let texture = hal::TextureDescriptor {
        label: None,
        size: wgt::Extent3d { width, height, depth_or_array_layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: dimension.compatible_texture_dimension(),
        format,
        usage: usage | TextureUses::COPY_SRC | TextureUses::COPY_DST,
        memory_flags: hal::MemoryFlags::empty(),
        texture_binding_view_dimension: Some(dimension),
        view_formats: Vec::new(),
    };
    let range = wgt::ImageSubresourceRange {
        mip_level_count: Some(1),
        array_layer_count: Some(shape.extent().1),
        ..Default::default()
    };
    let view = hal::TextureViewDescriptor { label: None, format, dimension, usage, range, swizzle: Default::default() };
    // SAFETY: the size is within the device's limits and the usage within the format's capabilities.
    let texture = unsafe {
        let raw = shared.own(shared.device.create_texture(&texture)?);
        let view = shared.own(shared.device.create_texture_view(&*raw, &view)?);
        Texture { view, raw, state: State::new(TextureUses::UNINITIALIZED) }
    };
    Ok((
        handles::Image::Portable(texture),
        Abilities { sample: true, filter: can.contains(Can::SAMPLED_LINEAR), store, copy: true },
    ))
}

pub fn create_sampler(shared: &Arc<SharedDevice>, state: SamplerState) -> Result<handles::Sampler> {
    ensure!(state.normalized, Unavailable, "the portable back end has no samplers with unnormalised coordinates");
    let mode = match state.addressing {
        Addressing::Unspecified | Addressing::ClampToEdge => wgt::AddressMode::ClampToEdge,
        Addressing::ClampToBorder => wgt::AddressMode::ClampToBorder,
        Addressing::Repeat => wgt::AddressMode::Repeat,
        Addressing::MirroredRepeat => wgt::AddressMode::MirrorRepeat,
    };
    let has_border = state.addressing == Addressing::ClampToBorder;
    ensure!(
        !has_border || shared.exposed.features.contains(wgt::Features::ADDRESS_MODE_CLAMP_TO_ZERO),
        Unavailable,
        "the device has no samplers that clamp to a border"
    );
    let filter = if state.linear { wgt::FilterMode::Linear } else { wgt::FilterMode::Nearest };
    let descriptor = hal::SamplerDescriptor {
        label: None,
        address_modes: [mode; 3],
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: wgt::MipmapFilterMode::Nearest,
        lod_clamp: 0.0..0.0,
        compare: None,
        anisotropy_clamp: 1,
        border_color: has_border.then_some(wgt::SamplerBorderColor::Zero),
    };
    // SAFETY: the device has the one feature that the state may need.
    let sampler: Sampler = shared.own(unsafe { shared.device.create_sampler(&descriptor) }?);
    Ok(handles::Sampler::Portable(sampler))
}
