//! Images, samplers and buffer views. An image is in the general layout, except during a transfer.

use super::device::SharedDevice;
use super::{memory, objects};
use crate::backend::{Abilities, Command, Image, ImageShape, Region, handles};
use crate::base::Result;
use crate::program::{Addressing, Channel, ImageFormat, SamplerState};
use ash::vk::{self, FormatFeatureFlags as Can, ImageUsageFlags as Usage};
use std::sync::Arc;

const COPY: Usage = Usage::from_raw(Usage::TRANSFER_SRC.as_raw() | Usage::TRANSFER_DST.as_raw());
const WHOLE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: vk::REMAINING_ARRAY_LAYERS,
};

fn vulkan_format(format: ImageFormat) -> vk::Format {
    use vk::Format as F;
    let by_channels = match format.channel {
        Channel::Unorm8 => [F::R8_UNORM, F::R8G8_UNORM, F::R8G8B8A8_UNORM],
        Channel::Snorm8 => [F::R8_SNORM, F::R8G8_SNORM, F::R8G8B8A8_SNORM],
        Channel::Uint8 => [F::R8_UINT, F::R8G8_UINT, F::R8G8B8A8_UINT],
        Channel::Sint8 => [F::R8_SINT, F::R8G8_SINT, F::R8G8B8A8_SINT],
        Channel::Unorm16 => [F::R16_UNORM, F::R16G16_UNORM, F::R16G16B16A16_UNORM],
        Channel::Snorm16 => [F::R16_SNORM, F::R16G16_SNORM, F::R16G16B16A16_SNORM],
        Channel::Uint16 => [F::R16_UINT, F::R16G16_UINT, F::R16G16B16A16_UINT],
        Channel::Sint16 => [F::R16_SINT, F::R16G16_SINT, F::R16G16B16A16_SINT],
        Channel::Float16 => [F::R16_SFLOAT, F::R16G16_SFLOAT, F::R16G16B16A16_SFLOAT],
        Channel::Uint32 => [F::R32_UINT, F::R32G32_UINT, F::R32G32B32A32_UINT],
        Channel::Sint32 => [F::R32_SINT, F::R32G32_SINT, F::R32G32B32A32_SINT],
        Channel::Float32 => [F::R32_SFLOAT, F::R32G32_SFLOAT, F::R32G32B32A32_SFLOAT],
    };
    by_channels[usize::from(format.channels / 2)]
}

fn describe(shared: &Arc<SharedDevice>, format: ImageFormat) -> (vk::Format, vk::FormatProperties) {
    let (instance, physical) = shared.physical.handles();
    let raw = vulkan_format(format);
    // SAFETY: the physical device is this instance's.
    (raw, unsafe { instance.get_physical_device_format_properties(physical, raw) })
}

fn extent(shape: &ImageShape) -> (vk::Extent3D, u32) {
    let ([width, height, depth], layers) = shape.extent();
    (vk::Extent3D { width, height, depth }, layers)
}

/// The copy between all of an image and tightly packed texels.
fn whole_copy(shape: &ImageShape, texels: &Region) -> [vk::BufferImageCopy; 1] {
    let (image_extent, layer_count) = extent(shape);
    let image_subresource =
        vk::ImageSubresourceLayers { aspect_mask: WHOLE.aspect_mask, layer_count, ..Default::default() };
    [vk::BufferImageCopy { buffer_offset: texels.offset as u64, image_subresource, image_extent, ..Default::default() }]
}

/// Records `command`, which clears or copies `image`, in the layout that suits it.
///
/// # Safety
/// `raw` is recording, and the command's list keeps the image and the texels.
pub unsafe fn transfer(device: &ash::Device, raw: vk::CommandBuffer, image: &Image, command: &Command) {
    use vk::{AccessFlags as Access, ImageLayout as Layout};
    let (shape, image) = (&image.shape, image.handle.vulkan().raw);
    let (before, during) = match command {
        Command::ClearImage(_) => (Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL),
        Command::CopyToImage(..) => (Layout::GENERAL, Layout::TRANSFER_DST_OPTIMAL),
        _ => (Layout::GENERAL, Layout::TRANSFER_SRC_OPTIMAL),
    };
    let change = |old, new| {
        let stages = vk::PipelineStageFlags::TRANSFER | vk::PipelineStageFlags::COMPUTE_SHADER;
        let writes = Access::TRANSFER_WRITE | Access::SHADER_WRITE;
        let barrier = vk::ImageMemoryBarrier::default().image(image).subresource_range(WHOLE);
        let barrier = barrier.old_layout(old).new_layout(new).src_access_mask(writes);
        let barrier = barrier.dst_access_mask(writes | Access::TRANSFER_READ | Access::SHADER_READ);
        // SAFETY: the caller's contract, and each access belongs to one of the stages.
        unsafe { device.cmd_pipeline_barrier(raw, stages, stages, Default::default(), &[], &[], &[barrier]) }
    };
    change(before, during);
    // SAFETY: the caller's contract, and the image is now in that layout.
    unsafe {
        match command {
            Command::CopyToImage(texels, _) => {
                device.cmd_copy_buffer_to_image(raw, memory::buffer(texels), image, during, &whole_copy(shape, texels))
            }
            Command::CopyFromImage(_, texels) => {
                device.cmd_copy_image_to_buffer(raw, image, during, memory::buffer(texels), &whole_copy(shape, texels))
            }
            _ => device.cmd_clear_color_image(raw, image, during, &Default::default(), &[WHOLE]),
        }
    }
    change(during, Layout::GENERAL);
}

/// The format, and all that its images can be used for.
fn usage_of(shared: &Arc<SharedDevice>, format: ImageFormat) -> (vk::Format, vk::ImageUsageFlags, Can) {
    let (raw, can) = describe(shared, format);
    let uses = [
        (Can::SAMPLED_IMAGE, Usage::SAMPLED),
        (Can::STORAGE_IMAGE, Usage::STORAGE),
        (Can::TRANSFER_SRC | Can::TRANSFER_DST, COPY),
    ];
    let offered = uses.into_iter().filter(|row| can.optimal_tiling_features.contains(row.0));
    (raw, offered.fold(Usage::empty(), |all, row| all | row.1), can.optimal_tiling_features)
}

pub fn create_image(shared: &Arc<SharedDevice>, shape: &ImageShape) -> Result<(handles::Image, Abilities)> {
    let (format, usage, _) = usage_of(shared, shape.format);
    ensure!(usage.contains(Usage::SAMPLED | COPY), Unavailable, "the device has no images of format {}", shape.format);
    let ((extent, layers), (mode, families)) = (extent(shape), shared.sharing_mode());
    let info = vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::from_raw(i32::from(shape.dimensions) - 1))
        .format(format)
        .extent(extent)
        .mip_levels(1)
        .array_layers(layers)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(usage)
        .sharing_mode(mode)
        .queue_family_indices(families);
    let (device, mut owned) = (&shared.device, objects::Image::empty(shared));
    // SAFETY: the size is within the device's limits and the usage within the format's features.
    // `owned` frees whatever exists on an early return.
    unsafe {
        (owned.raw, owned.usage) = (device.create_image(&info, None)?, usage);
        let needs = device.get_image_memory_requirements(owned.raw);
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
        owned.memory = shared.allocate(info, needs.memory_type_bits, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
        device.bind_image_memory(owned.raw, owned.memory, 0)?;
        with_view(owned, shape)
    }
}

/// # Safety
/// The image has its memory, and this shape.
pub unsafe fn with_view(mut owned: objects::Image, shape: &ImageShape) -> Result<(handles::Image, Abilities)> {
    use vk::ImageViewType as View;
    let (format, offered, can) = usage_of(&owned.shared, shape.format);
    let has = |usage| (owned.usage & offered).contains(usage);
    let abilities = Abilities {
        sample: has(Usage::SAMPLED),
        filter: can.contains(Can::SAMPLED_IMAGE_FILTER_LINEAR),
        store: has(Usage::STORAGE),
        copy: has(COPY),
    };
    let view_type = match (shape.dimensions, shape.arrayed) {
        (1, false) => View::TYPE_1D,
        (1, true) => View::TYPE_1D_ARRAY,
        (2, false) => View::TYPE_2D,
        (2, true) => View::TYPE_2D_ARRAY,
        _ => View::TYPE_3D,
    };
    let range = vk::ImageSubresourceRange { layer_count: shape.extent().1, ..WHOLE };
    let info = vk::ImageViewCreateInfo::default().image(owned.raw).view_type(view_type).format(format);
    // SAFETY: the caller's contract.
    owned.view = unsafe { owned.shared.device.create_image_view(&info.subresource_range(range), None) }?;
    Ok((handles::Image::Vulkan(owned), abilities))
}

pub fn create_sampler(shared: &Arc<SharedDevice>, state: SamplerState) -> Result<handles::Sampler> {
    let mode = match state.addressing {
        Addressing::Unspecified | Addressing::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Addressing::ClampToBorder => vk::SamplerAddressMode::CLAMP_TO_BORDER,
        Addressing::Repeat => vk::SamplerAddressMode::REPEAT,
        Addressing::MirroredRepeat => vk::SamplerAddressMode::MIRRORED_REPEAT,
    };
    let filter = if state.linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .unnormalized_coordinates(!state.normalized);
    let info = info.address_mode_u(mode).address_mode_v(mode).address_mode_w(mode);
    // SAFETY: the state has been checked against the rules for unnormalised coordinates.
    let create = |border| unsafe { shared.device.create_sampler(&info.border_color(border), None) };
    let mut owned = objects::Sampler::empty(shared);
    owned.for_reals = create(vk::BorderColor::FLOAT_TRANSPARENT_BLACK)?;
    owned.for_integers = create(vk::BorderColor::INT_TRANSPARENT_BLACK)?;
    Ok(handles::Sampler::Vulkan(owned))
}

pub fn create_texels(
    shared: &Arc<SharedDevice>,
    region: &Region,
    format: ImageFormat,
) -> Result<(handles::Texels, Abilities)> {
    let limits = &shared.physical.properties.limits;
    let (count, limit, alignment) =
        (region.length / format.size(), limits.max_texel_buffer_elements, limits.min_texel_buffer_offset_alignment);
    ensure!(count <= limit as usize, OutOfRange, "{count} texels are over the device's limit of {limit}");
    ensure!(
        (region.offset as u64).is_multiple_of(alignment),
        InvalidArgument,
        "a texel buffer must be aligned to {alignment} bytes"
    );
    let (raw, properties) = describe(shared, format);
    // The block has both usages, so its views need both features.
    let usable = properties.buffer_features.contains(Can::UNIFORM_TEXEL_BUFFER | Can::STORAGE_TEXEL_BUFFER);
    ensure!(usable, Unavailable, "the device has no texel buffers of format {format}");
    let info = vk::BufferViewCreateInfo::default()
        .buffer(memory::buffer(region))
        .format(raw)
        .offset(region.offset as u64)
        .range(region.length as u64);
    let mut owned = objects::Texels::empty(shared);
    // SAFETY: the range, alignment and format have just been checked.
    owned.view = unsafe { shared.device.create_buffer_view(&info, None) }?;
    Ok((handles::Texels::Vulkan(owned), Abilities { sample: true, filter: false, store: true, copy: true }))
}
