//! Images and samplers.

use super::device::{SharedDevice, new_id};
use super::objects::{Sampler, Texture};
use super::provider::TextureShape;
use crate::backend::resources::texture_format;
use crate::backend::wgpu_shared::kernels::view_dimension;
use crate::backend::{Abilities, ImageShape, handles};
use crate::base::Result;
use crate::program::{Addressing, ImageFormat, SamplerState};
use std::sync::Arc;
use wgpu_types::{self as wgt, TextureFormatFeatureFlags as Can, TextureUsages as Usages};

const BORDERS: wgt::Features =
    wgt::Features::ADDRESS_MODE_CLAMP_TO_BORDER.union(wgt::Features::ADDRESS_MODE_CLAMP_TO_ZERO);

/// None if the device lacks the format.
pub fn format_features(shared: &SharedDevice, format: ImageFormat) -> Option<wgt::TextureFormatFeatures> {
    let format = texture_format(format);
    shared
        .provider
        .description()
        .features
        .contains(format.required_features())
        .then(|| shared.provider.format_features(format))
}

pub fn create_image(shared: &Arc<SharedDevice>, shape: &ImageShape) -> Result<(handles::Image, Abilities)> {
    let needed = Usages::TEXTURE_BINDING | Usages::COPY_SRC | Usages::COPY_DST;
    let can = format_features(shared, shape.format).filter(|can| can.allowed_usages.contains(needed));
    let can = can.ok_or_else(|| error!(Unavailable, "the device has no images of format {}", shape.format))?;
    let mut wanted = needed | Usages::STORAGE_BINDING;
    wanted.set(Usages::STORAGE_ATOMIC, shared.provider.description().features.contains(wgt::Features::TEXTURE_ATOMIC));
    let usage = can.allowed_usages & wanted;
    let [width, height, depth_or_array_layers] = shape.size;
    let shape = TextureShape {
        format: texture_format(shape.format),
        dimension: view_dimension(shape.dimensions, shape.arrayed, shared.properties.kind)?,
        size: wgt::Extent3d { width, height, depth_or_array_layers },
    };
    let [raw, view] = shared.provider.create_texture(&shape, usage)?;
    let (filter, store) = (can.flags.contains(Can::FILTERABLE), usage.contains(Usages::STORAGE_BINDING));
    let texture = Texture { view, raw, id: new_id(), shape, shared: shared.clone() };
    Ok((handles::Image::Webgpu(texture), Abilities { sample: true, filter, store, copy: true }))
}

pub fn create_sampler(shared: &SharedDevice, state: SamplerState) -> Result<handles::Sampler> {
    ensure!(state.normalized, Unavailable, "the webgpu back end has no samplers with unnormalised coordinates");
    let has_borders = shared.provider.description().features.contains(BORDERS);
    let addressing = match state.addressing {
        Addressing::Unspecified | Addressing::ClampToEdge => wgt::AddressMode::ClampToEdge,
        Addressing::ClampToBorder if has_borders => wgt::AddressMode::ClampToBorder,
        Addressing::ClampToBorder => fail!(Unavailable, "WebGPU has no samplers that clamp to a border"),
        Addressing::Repeat => wgt::AddressMode::Repeat,
        Addressing::MirroredRepeat => wgt::AddressMode::MirrorRepeat,
    };
    let filter = if state.linear { wgt::FilterMode::Linear } else { wgt::FilterMode::Nearest };
    Ok(handles::Sampler::Webgpu(Sampler { raw: shared.provider.create_sampler(addressing, filter)?, id: new_id() }))
}
