//! Buffers, images and semaphores that the host uses too: by their handles, or through file descriptors.

use super::device::SharedDevice;
use super::{images, memory, objects};
use crate::backend::{Block, Image, ImageShape, MemoryClass, Region, Timeline, Usage, handles, reserve_locations};
use crate::base::{Result, descriptors};
use ash::vk::{self, BufferUsageFlags as Flags, Handle};
use std::sync::Arc;

const FILE: vk::ExternalSemaphoreHandleTypeFlags = vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;

#[rustfmt::skip]
const USAGES: [(Usage, Flags, &str); 7] = [
    (Usage::Transfer, Flags::TRANSFER_SRC, "VK_BUFFER_USAGE_TRANSFER_SRC_BIT"),
    (Usage::Transfer, Flags::TRANSFER_DST, "VK_BUFFER_USAGE_TRANSFER_DST_BIT"),
    (Usage::Uniform, Flags::UNIFORM_BUFFER, "VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT"),
    (Usage::Indirect, Flags::INDIRECT_BUFFER, "VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT"),
    (Usage::Texels, Flags::UNIFORM_TEXEL_BUFFER, "VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT"),
    (Usage::Texels, Flags::STORAGE_TEXEL_BUFFER, "VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT"),
    (Usage::Address, Flags::SHADER_DEVICE_ADDRESS, "VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT"),
];

/// A device, for what only Vulkan can do. The regions, images and timelines that it is given are its own.
#[derive(Clone, Copy)]
pub struct Sharing<'a> {
    pub(super) shared: &'a Arc<SharedDevice>,
    /// Its number.
    pub(super) device: usize,
}

pub struct Handles {
    pub instance: vk::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: vk::Device,
    pub family: u32,
    pub uuid: [u8; vk::UUID_SIZE],
}

pub struct HostBuffer {
    pub device: vk::Device,
    pub raw: vk::Buffer,
    pub offset: usize,
    pub length: usize,
    pub usage: Flags,
}

pub struct HostImage {
    pub device: vk::Device,
    pub raw: vk::Image,
    pub usage: vk::ImageUsageFlags,
}

impl Sharing<'_> {
    pub fn handles(self) -> Handles {
        let (instance, physical) = self.shared.physical.handles();
        let SharedDevice { ref device, family, uuid, .. } = **self.shared;
        Handles { instance: instance.handle(), physical, device: device.handle(), family, uuid }
    }

    /// Vulkan cannot tell whose a handle is, so the host says.
    fn check_handle<T: Handle>(self, owner: vk::Device, raw: T, what: &str) -> Result<()> {
        ensure!(!raw.is_null(), InvalidArgument, "the {what} is VK_NULL_HANDLE");
        let own = self.shared.device.handle();
        ensure!(
            owner == own,
            InvalidArgument,
            "the {what} belongs to another device: {owner:?}, where this is {own:?}"
        );
        Ok(())
    }

    fn check_size(self, size: usize) -> Result<()> {
        let limit = self.shared.properties.max_allocation_size;
        ensure!(size <= limit, OutOfRange, "a buffer of {size} bytes is over the device's limit of {limit}");
        ensure!(size > 0 && size.is_multiple_of(4), InvalidArgument, "{size} bytes are not one or more whole words");
        Ok(())
    }

    /// # Safety
    /// The buffer is as described, has its memory, and outlasts the region.
    pub unsafe fn wrap_buffer(self, HostBuffer { device, raw, offset, length, usage }: HostBuffer) -> Result<Region> {
        self.check_handle(device, raw, "VkBuffer")?;
        self.check_size(length)?;
        ensure!(offset.is_multiple_of(4), InvalidArgument, "the offset {offset} is not a multiple of 4");
        let is_storage = usage.contains(Flags::STORAGE_BUFFER);
        ensure!(is_storage, InvalidArgument, "the VkBuffer was not made with VK_BUFFER_USAGE_STORAGE_BUFFER_BIT");
        // SAFETY: the caller's contract.
        let size = unsafe { self.shared.device.get_buffer_memory_requirements(raw) }.size as usize;
        let fits = offset.checked_add(length).is_some_and(|end| end <= size);
        ensure!(fits, OutOfRange, "{length} bytes at {offset} go past the VkBuffer's {size}");
        let mut buffer = objects::Buffer::empty(self.shared);
        (buffer.raw, buffer.usage, buffer.borrows_raw) = (raw, usage & memory::usage(self.shared), true);
        Ok(region_of(buffer, offset, length))
    }

    /// # Safety
    /// The memory is the device's, has at least `size` bytes, suits a buffer, and outlasts the region.
    pub unsafe fn wrap_memory(self, raw: vk::DeviceMemory, size: usize) -> Result<Region> {
        self.check_handle(self.shared.device.handle(), raw, "VkDeviceMemory")?;
        self.check_size(size)?;
        // The memory may not have been allocated for addresses.
        let usage = memory::usage(self.shared) & !Flags::SHADER_DEVICE_ADDRESS;
        let (mut buffer, _) = memory::create_buffer(self.shared, size, usage, Default::default())?;
        (buffer.memory, buffer.borrows_memory) = (raw, true);
        // SAFETY: the caller's contract.
        unsafe { self.shared.device.bind_buffer_memory(buffer.raw, raw, 0) }?;
        Ok(region_of(buffer, 0, size))
    }

    pub fn buffer(self, region: &Region) -> HostBuffer {
        let (objects::Buffer { raw, usage, .. }, device) =
            (region.block().handle.vulkan(), self.shared.device.handle());
        HostBuffer { device, raw: *raw, offset: region.offset, length: region.length, usage: *usage }
    }

    /// The memory that a region starts, or null if it starts none.
    pub fn memory(self, region: &Region) -> vk::DeviceMemory {
        if region.offset == 0 { region.block().handle.vulkan().memory } else { vk::DeviceMemory::null() }
    }

    /// The same bytes at the start of a buffer, which keeps them.
    pub fn alias(self, region: &Region) -> Result<Region> {
        let home = region.block().handle.vulkan();
        if region.offset == 0 {
            return Ok(region.clone());
        }
        let size = region.length.max(1).next_multiple_of(4);
        let (buffer, needs) = memory::create_buffer(self.shared, size, home.usage, Default::default())?;
        ensure!(
            !region.block().is_imported && (region.offset as u64).is_multiple_of(needs.alignment),
            Unavailable,
            "no VkBuffer can start where this buffer does; halyard_vulkan_buffer_handle gives one with an offset"
        );
        // SAFETY: the range is inside the memory, aligned as the buffer needs, and kept by the result.
        unsafe { self.shared.device.bind_buffer_memory(buffer.raw, home.memory, region.offset as u64) }?;
        let block = Block::new(handles::Buffer::Vulkan(buffer), size, region.block().class, None);
        Ok(Region::new(Arc::new(block), 0, region.length, region.clone()))
    }

    /// Whether memory can be shared through file descriptors.
    pub fn shares_files(self) -> bool {
        memory::check_files(self.shared).is_ok()
    }

    /// A new file descriptor of the region's memory, and that memory's size.
    pub fn export_memory(self, region: &Region) -> Result<(i32, usize)> {
        memory::check_files(self.shared)?;
        let buffer = region.block().handle.vulkan();
        ensure!(
            buffer.exportable_size > 0 && region.offset == 0,
            FailedPrecondition,
            "only the start of a device-local buffer that was allocated with SHARING_EXPORT usage can be exported"
        );
        let info = vk::MemoryGetFdInfoKHR::default().memory(buffer.memory).handle_type(memory::FILE);
        // SAFETY: the memory was allocated for that.
        Ok((unsafe { self.shared.memory_files.get_memory_fd(&info) }?, buffer.exportable_size as usize))
    }

    /// # Safety
    /// `file` is the caller's to give, and is of `size` bytes of this physical device's memory.
    pub unsafe fn import_memory(self, file: i32, size: usize) -> Result<Region> {
        memory::check_files(self.shared)?;
        self.check_size(size)?;
        // SAFETY: the caller's contract.
        let block = unsafe { descriptors::hand_over(file, |file| memory::import_file(self.shared, file, size)) }?;
        Ok(Region::new(Arc::new(block), 0, size, ()))
    }

    /// # Safety
    /// The image is as described, has its memory, and outlasts the result.
    pub unsafe fn wrap_image(self, HostImage { device, raw, usage }: HostImage, shape: ImageShape) -> Result<Image> {
        self.check_handle(device, raw, "VkImage")?;
        ensure!(
            usage.intersects(vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::SAMPLED),
            InvalidArgument,
            "the VkImage was made with neither VK_IMAGE_USAGE_STORAGE_BIT nor VK_IMAGE_USAGE_SAMPLED_BIT"
        );
        let mut image = objects::Image::empty(self.shared);
        (image.raw, image.usage, image.borrows_raw) = (raw, usage, true);
        // SAFETY: the caller's contract.
        let (handle, abilities) = unsafe { images::with_view(image, &shape) }?;
        // The same image may be wrapped again, so all that are wrapped count as one.
        Ok(Image { handle, shape, abilities, device: self.device, location: 1 })
    }

    pub fn image(self, image: &Image) -> HostImage {
        let objects::Image { raw, usage, .. } = *image.handle.vulkan();
        HostImage { device: self.shared.device.handle(), raw, usage }
    }

    fn check_semaphore_files(self) -> Result<()> {
        use vk::ExternalSemaphoreFeatureFlags as Can;
        let (instance, physical) = self.shared.physical.handles();
        let mut timeline = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::PhysicalDeviceExternalSemaphoreInfo::default().handle_type(FILE).push_next(&mut timeline);
        let mut properties = vk::ExternalSemaphoreProperties::default();
        if self.shared.properties.features.contains("VK_KHR_external_semaphore_fd") {
            // SAFETY: the physical device is this instance's.
            unsafe { instance.get_physical_device_external_semaphore_properties(physical, &info, &mut properties) };
        }
        ensure!(
            properties.external_semaphore_features.contains(Can::EXPORTABLE | Can::IMPORTABLE),
            Unavailable,
            "{} does not have VK_KHR_external_semaphore_fd turned on for timeline semaphores",
            self.shared.properties.name
        );
        Ok(())
    }

    fn timeline(self, raw: vk::Semaphore, is_exportable: bool, borrows_raw: bool) -> Timeline {
        let mut semaphore = objects::Semaphore::empty(self.shared);
        (semaphore.raw, semaphore.is_exportable, semaphore.borrows_raw) = (raw, is_exportable, borrows_raw);
        Timeline { handle: handles::Semaphore::Vulkan(semaphore), device: self.device, location: reserve_locations(1) }
    }

    /// It can be exported wherever the device allows.
    pub fn create_timeline(self, value: u64) -> Result<Timeline> {
        let is_exportable = self.check_semaphore_files().is_ok();
        let raw = self.shared.create_timeline(value, if is_exportable { FILE } else { Default::default() })?;
        Ok(self.timeline(raw, is_exportable, false))
    }

    /// # Safety
    /// `raw` is a timeline semaphore of `device`, and outlasts the result.
    pub unsafe fn wrap_timeline(self, device: vk::Device, raw: vk::Semaphore) -> Result<Timeline> {
        self.check_handle(device, raw, "VkSemaphore").map(|()| self.timeline(raw, false, true))
    }

    pub fn semaphore(self, timeline: &Timeline) -> vk::Semaphore {
        timeline.handle.vulkan().raw
    }

    pub fn export_timeline(self, timeline: &Timeline) -> Result<i32> {
        self.check_semaphore_files()?;
        let objects::Semaphore { raw, is_exportable, .. } = *timeline.handle.vulkan();
        ensure!(is_exportable, FailedPrecondition, "the semaphore is the host's, so only the host can export it");
        let info = vk::SemaphoreGetFdInfoKHR::default().semaphore(raw).handle_type(FILE);
        // SAFETY: the semaphore was made for that.
        Ok(unsafe { self.shared.semaphore_files.get_semaphore_fd(&info) }?)
    }

    /// # Safety
    /// `file` is the caller's to give, and is of a timeline semaphore of this physical device.
    pub unsafe fn import_timeline(self, file: i32) -> Result<Timeline> {
        self.check_semaphore_files()?;
        let timeline = self.create_timeline(0)?;
        let info = vk::ImportSemaphoreFdInfoKHR::default().semaphore(self.semaphore(&timeline)).handle_type(FILE);
        let files = &self.shared.semaphore_files;
        // SAFETY: the caller's contract.
        unsafe { descriptors::hand_over(file, |file| Ok(files.import_semaphore_fd(&info.fd(file))?)) }?;
        Ok(timeline)
    }
}

/// A range of the host's buffer, which the host does not have mapped for Halyard.
fn region_of(buffer: objects::Buffer, offset: usize, length: usize) -> Region {
    let lacks = USAGES.iter().filter(|row| !buffer.usage.contains(row.1)).map(|row| (row.0, row.2)).collect();
    let address = memory::address(&buffer);
    let block = Block::new(handles::Buffer::Vulkan(buffer), offset + length, MemoryClass::Device, None);
    Region::new(Arc::new(Block { address, lacks, is_imported: true, ..block }), offset, length, ())
}
