//! Blocks: one allocation with one buffer over it.

use super::{Shared, Vulkan};
use crate::base::Result;
use crate::driver::backend::{Block, MemoryClass, native};
use crate::driver::memory::Region;
use ash::vk::{self, MemoryPropertyFlags as Flags};
use std::sync::Arc;

const COHERENT: Flags = Flags::from_raw(Flags::HOST_VISIBLE.as_raw() | Flags::HOST_COHERENT.as_raw());
const CACHED: Flags = Flags::from_raw(COHERENT.as_raw() | Flags::HOST_CACHED.as_raw());
pub const UNIFIED: Flags = Flags::from_raw(CACHED.as_raw() | Flags::DEVICE_LOCAL.as_raw());
const HOST_ALLOCATION: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;

struct Memory {
    shared: Arc<Shared>,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: no submission uses a block that is dropped. Null handles are allowed.
        unsafe {
            self.shared.device.destroy_buffer(self.buffer, None);
            self.shared.device.free_memory(self.memory, None);
        }
    }
}

pub fn buffer(region: &Region) -> vk::Buffer {
    native::<Memory>(&region.block().native).buffer
}

pub fn create(vulkan: &Vulkan, size: usize, class: MemoryClass) -> Result<Block> {
    let preferences: &[Flags] = match class {
        MemoryClass::Device if vulkan.properties.unified_memory => &[UNIFIED],
        MemoryClass::Device => &[Flags::DEVICE_LOCAL],
        MemoryClass::Host => &[CACHED, COHERENT],
        MemoryClass::Inline => &[COHERENT | Flags::DEVICE_LOCAL, COHERENT],
    };
    // The window onto a discrete GPU's memory is small, and may be full.
    let attempt = |&flags: &Flags| build(vulkan, size, class, flags, None);
    preferences[1..].iter().fold(attempt(&preferences[0]), |block, flags| block.or_else(|_| attempt(flags)))
}

pub fn import(vulkan: &Vulkan, memory: *mut u8, size: usize) -> Result<Block> {
    let block = build(vulkan, size, MemoryClass::Host, COHERENT, Some(memory));
    block.map_err(|cause| {
        error!(Unavailable, "the driver cannot use {size} bytes of host memory at {memory:p}: {}", cause.message())
    })
}

fn build(vulkan: &Vulkan, size: usize, class: MemoryClass, flags: Flags, imported: Option<*mut u8>) -> Result<Block> {
    use vk::BufferUsageFlags as Usage;
    let (shared, device) = (&vulkan.shared, &vulkan.shared.device);
    let addressable = vulkan.properties.features.contains("bufferDeviceAddress");
    let mut usage = Usage::STORAGE_BUFFER
        | Usage::UNIFORM_BUFFER
        | Usage::INDIRECT_BUFFER
        | Usage::TRANSFER_SRC
        | Usage::TRANSFER_DST;
    usage |= Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER;
    let mut by_address = vk::MemoryAllocateFlagsInfo::default();
    if addressable {
        usage |= Usage::SHADER_DEVICE_ADDRESS;
        by_address.flags = vk::MemoryAllocateFlags::DEVICE_ADDRESS;
    }
    let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(HOST_ALLOCATION);
    let mut pointer = vk::ImportMemoryHostPointerInfoEXT::default().handle_type(HOST_ALLOCATION);
    let mut buffer_info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
    let mut memory_info = vk::MemoryAllocateInfo::default().push_next(&mut by_address);
    let mut importable = vk::MemoryHostPointerPropertiesEXT { memory_type_bits: u32::MAX, ..Default::default() };

    // SAFETY: the handles are this device's, the size is within its limit, and imported memory is
    // aligned as it asks and outlives the block. `owned` frees whatever exists on an early return.
    unsafe {
        if let Some(memory) = imported {
            (shared.host_memory.fp().get_memory_host_pointer_properties_ext)(
                device.handle(),
                HOST_ALLOCATION,
                memory.cast(),
                &mut importable,
            )
            .result()?;
            pointer.p_host_pointer = memory.cast();
            (buffer_info, memory_info) = (buffer_info.push_next(&mut external), memory_info.push_next(&mut pointer));
        }
        let mut owned = Memory {
            shared: shared.clone(),
            buffer: device.create_buffer(&buffer_info, None)?,
            memory: vk::DeviceMemory::null(),
        };
        let needs = device.get_buffer_memory_requirements(owned.buffer);
        memory_info.allocation_size = needs.size;
        memory_info.memory_type_index =
            shared.memory_type(needs.memory_type_bits & importable.memory_type_bits, flags)?;
        owned.memory = device.allocate_memory(&memory_info, None)?;
        device.bind_buffer_memory(owned.buffer, owned.memory, 0)?;
        let mapped = match imported {
            Some(memory) => memory,
            None if flags.contains(Flags::HOST_VISIBLE) => {
                device.map_memory(owned.memory, 0, vk::WHOLE_SIZE, Default::default())?.cast()
            }
            None => std::ptr::null_mut(),
        };
        let address = if addressable {
            device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(owned.buffer))
        } else {
            0
        };
        Ok(Block { native: Box::new(owned), class, mapped, address })
    }
}

impl Shared {
    /// Vulkan lists the plainer and the faster types first.
    pub fn memory_type(&self, allowed: u32, flags: Flags) -> Result<u32> {
        let fits =
            |(kind, index): &(&vk::MemoryType, u32)| allowed >> index & 1 != 0 && kind.property_flags.contains(flags);
        let found = self.memory_types.memory_types_as_slice().iter().zip(0..).find(fits);
        found.map(|(_, index)| index).ok_or_else(|| error!(Unavailable, "the device has no {flags:?} memory for this"))
    }
}
