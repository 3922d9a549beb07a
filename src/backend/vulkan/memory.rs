//! Blocks: one allocation with one buffer over it.

use super::capabilities::{CACHED, COHERENT, READBACK, UNIFIED};
use super::debug;
use super::device::SharedDevice;
use super::objects::Buffer;
use crate::backend::{Block, BlockRequest, Mapping, MemoryClass, Region, handles};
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
pub const FILE: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;

pub fn buffer(region: &Region) -> vk::Buffer {
    region.block().handle.vulkan().raw
}

/// Lets the host see what the device has written, where memory is not coherent.
pub fn refresh(region: &Region) -> Result<()> {
    let Buffer { shared, memory, is_incoherent: true, .. } = region.block().handle.vulkan() else { return Ok(()) };
    let whole = vk::MappedMemoryRange::default().memory(*memory).size(vk::WHOLE_SIZE);
    // SAFETY: all of it is mapped, and the host never writes it.
    Ok(unsafe { shared.device.invalidate_mapped_memory_ranges(&[whole]) }?)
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

pub fn create(shared: &Arc<SharedDevice>, request: BlockRequest) -> Result<Block> {
    let BlockRequest { size, class, name, is_exportable, is_readback } = request;
    let (force, used) = (shared.options.force, shared.window_used.load(Ordering::Relaxed));
    let is_exportable = is_exportable && class == MemoryClass::Device && check_files(shared).is_ok();
    let preferences: &[Flags] = match class {
        _ if is_exportable => &[flags_of_files(shared)],
        _ if is_readback => &[READBACK, COHERENT],
        MemoryClass::Device if force.staging => &[Flags::DEVICE_LOCAL],
        MemoryClass::Device if shared.properties.unified_memory && !force.window => &[UNIFIED],
        MemoryClass::Device if fits_window(&shared.memory_types, used, size) => &[WINDOW, Flags::DEVICE_LOCAL],
        MemoryClass::Device => &[Flags::DEVICE_LOCAL],
        MemoryClass::Host => &[CACHED, COHERENT],
        MemoryClass::Inline => &[WINDOW, COHERENT],
    };
    let origin = if is_exportable { Origin::Exportable } else { Origin::New };
    // SAFETY: nothing is imported.
    let attempt = |&flags: &Flags| unsafe { build(shared, size, class, flags, origin) };
    let block =
        preferences[1..].iter().fold(attempt(&preferences[0]), |block, flags| block.or_else(|_| attempt(flags)))?;
    debug::name(shared, block.handle.vulkan().raw, name.unwrap_or("Halyard's pool"));
    Ok(block)
}

/// # Safety
/// As for [`Backend::import_block`](crate::backend::Backend::import_block).
pub unsafe fn import(shared: &Arc<SharedDevice>, memory: *mut u8, size: usize) -> Result<Block> {
    // SAFETY: the caller's contract.
    unsafe { build(shared, size, MemoryClass::Host, COHERENT, Origin::Host(memory)) }.map_err(|cause| {
        error!(Unavailable, "the driver cannot use {size} bytes of host memory at {memory:p}: {}", cause.message())
    })
}

/// # Safety
/// `file` is of `size` bytes of this physical device's memory. On success it is the driver's.
pub unsafe fn import_file(shared: &Arc<SharedDevice>, file: i32, size: usize) -> Result<Block> {
    // SAFETY: the caller's contract.
    unsafe { build(shared, size, MemoryClass::Device, flags_of_files(shared), Origin::File(file)) }
}

/// Refuses a device that cannot share memory through file descriptors.
pub fn check_files(shared: &SharedDevice) -> Result<()> {
    use vk::ExternalMemoryFeatureFlags as Can;
    let name = &shared.properties.name;
    ensure!(
        shared.properties.features.contains("VK_KHR_external_memory_fd"),
        Unavailable,
        "{name} does not have VK_KHR_external_memory_fd turned on"
    );
    let (instance, physical) = shared.physical.handles();
    let info = vk::PhysicalDeviceExternalBufferInfo::default().usage(usage(shared)).handle_type(FILE);
    let mut properties = vk::ExternalBufferProperties::default();
    // SAFETY: the physical device is this instance's.
    unsafe { instance.get_physical_device_external_buffer_properties(physical, &info, &mut properties) };
    let can = properties.external_memory_properties.external_memory_features;
    ensure!(can == Can::EXPORTABLE | Can::IMPORTABLE, Unavailable, "{name} shares buffers as files only with {can:?}");
    Ok(())
}

/// The two sides of a file descriptor must choose the same type of memory.
fn flags_of_files(shared: &SharedDevice) -> Flags {
    if shared.properties.unified_memory { UNIFIED } else { Flags::DEVICE_LOCAL }
}

/// All that a block may be used for. A host may also draw from it.
pub fn usage(shared: &SharedDevice) -> vk::BufferUsageFlags {
    use vk::BufferUsageFlags as Usage;
    let when = |condition, flags| if condition { flags } else { Usage::empty() };
    Usage::STORAGE_BUFFER
        | Usage::UNIFORM_BUFFER
        | Usage::INDIRECT_BUFFER
        | Usage::TRANSFER_SRC
        | Usage::TRANSFER_DST
        | Usage::UNIFORM_TEXEL_BUFFER
        | Usage::STORAGE_TEXEL_BUFFER
        | when(shared.properties.is_hosts, Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER)
        | when(shared.properties.features.contains("bufferDeviceAddress"), Usage::SHADER_DEVICE_ADDRESS)
}

/// A buffer with no memory yet. `external` is the kind of handle that its memory will have, if any.
pub fn create_buffer(
    shared: &Arc<SharedDevice>,
    size: usize,
    usage: vk::BufferUsageFlags,
    external: vk::ExternalMemoryHandleTypeFlags,
) -> Result<(Buffer, vk::MemoryRequirements)> {
    let (mode, families) = shared.sharing_mode();
    let mut handles = vk::ExternalMemoryBufferCreateInfo::default().handle_types(external);
    let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
    let info = info.sharing_mode(mode).queue_family_indices(families);
    let info = if external.is_empty() { info } else { info.push_next(&mut handles) };
    let mut owned = Buffer::empty(shared);
    // SAFETY: the size is within the device's limit, and the usage within its features.
    unsafe {
        (owned.raw, owned.usage) = (shared.device.create_buffer(&info, None)?, usage);
        let needs = shared.device.get_buffer_memory_requirements(owned.raw);
        Ok((owned, needs))
    }
}

/// The device address of a buffer that has its memory, or zero if it was not made to have one.
pub fn address(buffer: &Buffer) -> u64 {
    let info = vk::BufferDeviceAddressInfo::default().buffer(buffer.raw);
    let has_one = buffer.usage.contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS);
    // SAFETY: the buffer has that usage.
    if has_one { unsafe { buffer.shared.device.get_buffer_device_address(&info) } } else { 0 }
}

/// Where a block's memory comes from.
#[derive(Clone, Copy)]
enum Origin {
    New,
    Exportable,
    Host(*mut u8),
    File(i32),
}

/// # Safety
/// Imported memory is as [`import`] or [`import_file`] asks.
unsafe fn build(
    shared: &Arc<SharedDevice>,
    size: usize,
    class: MemoryClass,
    flags: Flags,
    origin: Origin,
) -> Result<Block> {
    let device = &shared.device;
    let external = match origin {
        Origin::New => Default::default(),
        Origin::Exportable | Origin::File(_) => FILE,
        Origin::Host(_) => HOST_ALLOCATION,
    };
    let (mut owned, needs) = create_buffer(shared, size, usage(shared), external)?;
    let mut by_address = vk::MemoryAllocateFlagsInfo::default();
    if owned.usage.contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS) {
        by_address.flags = vk::MemoryAllocateFlags::DEVICE_ADDRESS;
    }
    let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(FILE);
    let mut file = vk::ImportMemoryFdInfoKHR::default().handle_type(FILE);
    let mut pointer = vk::ImportMemoryHostPointerInfoEXT::default().handle_type(HOST_ALLOCATION);
    let mut importable = vk::MemoryHostPointerPropertiesEXT { memory_type_bits: u32::MAX, ..Default::default() };
    let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).push_next(&mut by_address);

    // SAFETY: the handles are this device's, the size is within its limit, and imported memory is
    // aligned as it asks and outlives the block. `owned` frees whatever exists on an early return.
    unsafe {
        let info = match origin {
            Origin::New => info,
            Origin::Exportable => {
                owned.exportable_size = needs.size;
                info.push_next(&mut export)
            }
            Origin::File(descriptor) => {
                ensure!(needs.size <= size as u64, OutOfRange, "a buffer of {size} bytes needs {}", needs.size);
                file.fd = descriptor;
                info.push_next(&mut file)
            }
            Origin::Host(memory) => {
                let query = shared.host_memory.fp().get_memory_host_pointer_properties_ext;
                query(device.handle(), HOST_ALLOCATION, memory.cast(), &mut importable).result()?;
                pointer.p_host_pointer = memory.cast();
                info.push_next(&mut pointer)
            }
        };
        owned.memory = shared.allocate(info, needs.memory_type_bits & importable.memory_type_bits, flags)?;
        owned.is_incoherent = flags == READBACK;
        device.bind_buffer_memory(owned.raw, owned.memory, 0)?;
        let mapped = match origin {
            Origin::Host(memory) => memory,
            Origin::New | Origin::Exportable if flags.contains(Flags::HOST_VISIBLE) => {
                device.map_memory(owned.memory, 0, vk::WHOLE_SIZE, Default::default())?.cast()
            }
            _ => std::ptr::null_mut(),
        };
        if flags == WINDOW {
            owned.window_bytes = needs.size;
            shared.window_used.fetch_add(needs.size, Ordering::Relaxed);
        }
        let mapping = NonNull::new(mapped).map(|start| Mapping { start, is_cached: flags != WINDOW });
        // The other side of an exported block may be an import of this same device's.
        let (address, is_imported) = (address(&owned), !matches!(origin, Origin::New));
        Ok(Block { address, is_imported, ..Block::new(handles::Buffer::Vulkan(owned), size, class, mapping) })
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
