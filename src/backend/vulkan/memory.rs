//! Blocks: one allocation with one buffer over it.

use super::capabilities::{CACHED, COHERENT, UNIFIED};
use super::device::SharedDevice;
use super::objects::Buffer;
use crate::backend::{Block, Mapping, MemoryClass, Region, handles};
use crate::base::Result;
use ash::vk::{self, MemoryPropertyFlags as Flags};
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// A discrete GPU's own memory, as the host reaches it across the bus.
const WINDOW: Flags = Flags::from_raw(COHERENT.as_raw() | Flags::DEVICE_LOCAL.as_raw());
/// The largest block that goes in a window that covers only a part of the GPU's memory.
const SMALL_BLOCK: usize = 2 << 20;
const HOST_ALLOCATION: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;

pub fn buffer(region: &Region) -> vk::Buffer {
    region.block().handle.vulkan().raw
}

/// Whether a block of device memory should be in the window. A small window is shared with the driver and with other
/// processes, so only small blocks go there, and take no more than a quarter of it.
fn fits_window(memory: &vk::PhysicalDeviceMemoryProperties, used: u64, size: usize) -> bool {
    let heap_of = |flags| {
        let kind = memory.memory_types_as_slice().iter().find(|kind| kind.property_flags.contains(flags))?;
        Some(memory.memory_heaps[kind.heap_index as usize].size)
    };
    heap_of(WINDOW).is_some_and(|window| {
        Some(window) >= heap_of(Flags::DEVICE_LOCAL) || (size <= SMALL_BLOCK && used + size as u64 <= window / 4)
    })
}

pub fn create(shared: &Arc<SharedDevice>, size: usize, class: MemoryClass) -> Result<Block> {
    let (force, used) = (shared.options.force, shared.window_used.load(Ordering::Relaxed));
    let preferences: &[Flags] = match class {
        MemoryClass::Device if force.staging => &[Flags::DEVICE_LOCAL],
        MemoryClass::Device if shared.properties.unified_memory && !force.window => &[UNIFIED],
        MemoryClass::Device if fits_window(&shared.memory_types, used, size) => &[WINDOW, Flags::DEVICE_LOCAL],
        MemoryClass::Device => &[Flags::DEVICE_LOCAL],
        MemoryClass::Host => &[CACHED, COHERENT],
        MemoryClass::Inline => &[WINDOW, COHERENT],
    };
    // SAFETY: nothing is imported.
    let attempt = |&flags: &Flags| unsafe { build(shared, size, class, flags, None) };
    preferences[1..].iter().fold(attempt(&preferences[0]), |block, flags| block.or_else(|_| attempt(flags)))
}

/// # Safety
/// As for [`Backend::import_block`](crate::backend::Backend::import_block).
pub unsafe fn import(shared: &Arc<SharedDevice>, memory: *mut u8, size: usize) -> Result<Block> {
    // SAFETY: the caller's contract.
    unsafe { build(shared, size, MemoryClass::Host, COHERENT, Some(memory)) }.map_err(|cause| {
        error!(Unavailable, "the driver cannot use {size} bytes of host memory at {memory:p}: {}", cause.message())
    })
}

/// # Safety
/// Any `imported` memory is as [`import`] asks.
unsafe fn build(
    shared: &Arc<SharedDevice>,
    size: usize,
    class: MemoryClass,
    flags: Flags,
    imported: Option<*mut u8>,
) -> Result<Block> {
    use vk::BufferUsageFlags as Usage;
    let device = &shared.device;
    let addressable = shared.properties.features.contains("bufferDeviceAddress");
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
        let mut owned = Buffer::empty(shared);
        owned.raw = device.create_buffer(&buffer_info, None)?;
        let needs = device.get_buffer_memory_requirements(owned.raw);
        memory_info.allocation_size = needs.size;
        memory_info.memory_type_index =
            shared.memory_type(needs.memory_type_bits & importable.memory_type_bits, flags)?;
        owned.memory = device.allocate_memory(&memory_info, None)?;
        device.bind_buffer_memory(owned.raw, owned.memory, 0)?;
        let mapped = match imported {
            Some(memory) => memory,
            None if flags.contains(Flags::HOST_VISIBLE) => {
                device.map_memory(owned.memory, 0, vk::WHOLE_SIZE, Default::default())?.cast()
            }
            None => std::ptr::null_mut(),
        };
        let address = if addressable {
            device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(owned.raw))
        } else {
            0
        };
        if flags == WINDOW {
            owned.window_bytes = needs.size;
            shared.window_used.fetch_add(needs.size, Ordering::Relaxed);
        }
        let mapping = NonNull::new(mapped).map(|start| Mapping { start, is_cached: flags != WINDOW });
        let block = Block::new(handles::Buffer::Vulkan(owned), size, class, mapping);
        Ok(Block { address, is_imported: imported.is_some(), ..block })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A GPU with 8 GiB, of which the host can map `window` bytes.
    fn gpu(window: u64) -> vk::PhysicalDeviceMemoryProperties {
        let heaps = [8 << 30, window].map(|size| vk::MemoryHeap::default().size(size));
        let kind = |flags, heap| vk::MemoryType::default().property_flags(flags).heap_index(heap);
        let kinds = [kind(Flags::DEVICE_LOCAL, 0), kind(WINDOW, 1)];
        let kinds = if window == 0 { &kinds[..1] } else { &kinds };
        vk::PhysicalDeviceMemoryProperties::default().memory_heaps(&heaps).memory_types(kinds)
    }

    #[test]
    fn a_small_window_takes_only_small_blocks_and_only_until_a_quarter_is_used() {
        assert!(fits_window(&gpu(8 << 30), 7 << 30, 1 << 30));
        assert!(fits_window(&gpu(256 << 20), 62 << 20, 2 << 20));
        assert!(!fits_window(&gpu(256 << 20), 64 << 20, 2 << 20));
        assert!(!fits_window(&gpu(256 << 20), 0, 64 << 20));
        assert!(!fits_window(&gpu(0), 0, 2 << 20));
    }
}
