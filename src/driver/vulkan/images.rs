//! Images, samplers and buffer views. An image is in the general layout, except during a transfer.

use super::{Shared, Vulkan, memory};
use crate::base::Result;
use crate::driver::backend::{Native, native};
use crate::driver::command_list::Command;
use crate::driver::image::{self, Abilities, ImageShape, texture_format};
use crate::driver::memory::Region;
use crate::program::{Addressing, ImageFormat, SamplerState, ScalarKind};
use ash::vk::{self, FormatFeatureFlags as Can};
use std::sync::Arc;

/// Whichever handles an object has; the rest are null.
pub struct Handles {
    shared: Arc<Shared>,
    pub image: vk::Image,
    memory: vk::DeviceMemory,
    pub view: vk::ImageView,
    /// A border colour is a real or an integer, and must match the image: one sampler for each.
    pub samplers: [vk::Sampler; 2],
    pub texels: vk::BufferView,
}

impl Handles {
    fn new(vulkan: &Vulkan) -> Box<Self> {
        let (image, memory, view, samplers, texels) = Default::default();
        Box::new(Self { shared: vulkan.shared.clone(), image, memory, view, samplers, texels })
    }

    pub fn sampler_for(&self, texel: ScalarKind) -> vk::Sampler {
        self.samplers[usize::from(texel != ScalarKind::Float)]
    }
}

impl Drop for Handles {
    fn drop(&mut self) {
        let device = &self.shared.device;
        // SAFETY: no submission uses an object that is dropped. Null handles are allowed.
        unsafe {
            device.destroy_image_view(self.view, None);
            device.destroy_image(self.image, None);
            device.free_memory(self.memory, None);
            self.samplers.iter().for_each(|&sampler| device.destroy_sampler(sampler, None));
            device.destroy_buffer_view(self.texels, None);
        }
    }
}

const WHOLE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: vk::REMAINING_ARRAY_LAYERS,
};

fn describe(vulkan: &Vulkan, format: ImageFormat) -> (vk::Format, vk::FormatProperties) {
    let (adapter, raw) = (&vulkan.shared.adapter, vulkan.shared.adapter.texture_format_as_raw(texture_format(format)));
    // SAFETY: the physical device is this instance's.
    (raw, unsafe {
        adapter
            .shared_instance()
            .raw_instance()
            .get_physical_device_format_properties(adapter.raw_physical_device(), raw)
    })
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
pub unsafe fn transfer(device: &ash::Device, raw: vk::CommandBuffer, image: &image::Image, command: &Command) {
    use vk::{AccessFlags as Access, ImageLayout as Layout};
    let (shape, image) = (&image.shape, native::<Handles>(&image.native).image);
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

pub fn create_image(vulkan: &Vulkan, shape: &ImageShape) -> Result<(Native, Abilities)> {
    use vk::{ImageType, ImageUsageFlags as Usage, ImageViewType as View};
    let (format, properties) = describe(vulkan, shape.format);
    let can = |flags| properties.optimal_tiling_features.contains(flags);
    let abilities = Abilities {
        sample: can(Can::SAMPLED_IMAGE),
        filter: can(Can::SAMPLED_IMAGE_FILTER_LINEAR),
        store: can(Can::STORAGE_IMAGE),
    };
    ensure!(
        abilities.sample && can(Can::TRANSFER_SRC | Can::TRANSFER_DST),
        Unavailable,
        "the device has no images of format {}",
        shape.format
    );
    let usage = Usage::TRANSFER_SRC
        | Usage::TRANSFER_DST
        | Usage::SAMPLED
        | if abilities.store { Usage::STORAGE } else { Usage::empty() };
    let (image_type, view_type) = match (shape.dimensions, shape.arrayed) {
        (1, arrayed) => (ImageType::TYPE_1D, if arrayed { View::TYPE_1D_ARRAY } else { View::TYPE_1D }),
        (2, arrayed) => (ImageType::TYPE_2D, if arrayed { View::TYPE_2D_ARRAY } else { View::TYPE_2D }),
        _ => (ImageType::TYPE_3D, View::TYPE_3D),
    };
    let (extent, array_layers) = extent(shape);
    let samples = vk::SampleCountFlags::TYPE_1;
    let info = vk::ImageCreateInfo {
        image_type,
        format,
        extent,
        mip_levels: 1,
        array_layers,
        samples,
        usage,
        ..Default::default()
    };
    let (device, mut owned) = (&vulkan.shared.device, Handles::new(vulkan));
    // SAFETY: the size is within the device's limits and the usage within the format's features.
    // `owned` frees whatever exists on an early return.
    unsafe {
        owned.image = device.create_image(&info, None)?;
        let needs = device.get_image_memory_requirements(owned.image);
        let index = vulkan.shared.memory_type(needs.memory_type_bits, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
        owned.memory = device.allocate_memory(
            &vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index),
            None,
        )?;
        device.bind_image_memory(owned.image, owned.memory, 0)?;
        owned.view = device.create_image_view(
            &vk::ImageViewCreateInfo {
                image: owned.image,
                view_type,
                format,
                subresource_range: WHOLE,
                ..Default::default()
            },
            None,
        )?;
    }
    Ok((owned, abilities))
}

pub fn create_sampler(vulkan: &Vulkan, state: SamplerState) -> Result<Native> {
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
    let mut owned = Handles::new(vulkan);
    for (sampler, border) in owned
        .samplers
        .iter_mut()
        .zip([vk::BorderColor::FLOAT_TRANSPARENT_BLACK, vk::BorderColor::INT_TRANSPARENT_BLACK])
    {
        // SAFETY: the state has been checked against the rules for unnormalised coordinates.
        *sampler = unsafe { vulkan.shared.device.create_sampler(&info.border_color(border), None) }?;
    }
    Ok(owned)
}

pub fn create_texels(vulkan: &Vulkan, region: &Region, format: ImageFormat) -> Result<(Native, Abilities)> {
    let limits = vulkan.shared.adapter.physical_device_capabilities().properties().limits;
    let (count, limit, alignment) =
        (region.length / format.size(), limits.max_texel_buffer_elements, limits.min_texel_buffer_offset_alignment);
    ensure!(count <= limit as usize, OutOfRange, "{count} texels are over the device's limit of {limit}");
    ensure!(
        (region.offset as u64).is_multiple_of(alignment),
        InvalidArgument,
        "a texel buffer must be aligned to {alignment} bytes"
    );
    let (raw, properties) = describe(vulkan, format);
    // The block has both usages, so its views need both features.
    let usable = properties.buffer_features.contains(Can::UNIFORM_TEXEL_BUFFER | Can::STORAGE_TEXEL_BUFFER);
    ensure!(usable, Unavailable, "the device has no texel buffers of format {format}");
    let info = vk::BufferViewCreateInfo::default()
        .buffer(memory::buffer(region))
        .format(raw)
        .offset(region.offset as u64)
        .range(region.length as u64);
    let mut owned = Handles::new(vulkan);
    // SAFETY: the range, alignment and format have just been checked.
    owned.texels = unsafe { vulkan.shared.device.create_buffer_view(&info, None) }?;
    Ok((owned, Abilities { sample: true, filter: false, store: true }))
}
