//! The host's access to buffers. None of this waits for queued work.
//!
//! Ownership: borrows its arguments.
//! Threads: any, on ranges that nothing else is writing; one at a time for each mapping.

use crate::ffi::prelude::*;

/// Maps a range.
/// Ownership: a scoped mapping holds the buffer until iree_hal_buffer_unmap_range; a persistent one
/// does not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_map_range(
    buffer: *mut Buffer,
    mapping_mode: MappingMode,
    memory_access: MemoryAccess,
    byte_offset: DeviceSize,
    byte_length: DeviceSize,
    out_buffer_mapping: *mut Mapping,
) -> RawStatus {
    guard(|| {
        out!(out_buffer_mapping).cleared().set(handle!(buffer).map(
            mapping_mode,
            memory_access,
            byte_offset,
            byte_length,
        )?)
    })
}

/// Ends a mapping and empties it. An empty one is allowed.
/// Ownership: releases a scoped mapping's buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_unmap_range(buffer_mapping: *mut Mapping) -> RawStatus {
    guard(|| arg_mut!(buffer_mapping).unmap())
}

/// Makes the device's writes visible in a mapping that is not coherent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_mapping_invalidate_range(
    buffer_mapping: *mut Mapping,
    byte_offset: DeviceSize,
    byte_length: DeviceSize,
) -> RawStatus {
    guard(|| arg!(buffer_mapping).invalidate(byte_offset, byte_length))
}

/// Makes the host's writes to a mapping that is not coherent visible to the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_mapping_flush_range(
    buffer_mapping: *mut Mapping,
    byte_offset: DeviceSize,
    byte_length: DeviceSize,
) -> RawStatus {
    guard(|| arg!(buffer_mapping).flush(byte_offset, byte_length))
}

/// A checked part of a mapping.
/// Ownership: the span lasts as long as the mapping.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_mapping_subspan(
    buffer_mapping: *mut Mapping,
    memory_access: MemoryAccess,
    byte_offset: DeviceSize,
    byte_length: DeviceSize,
    out_span: *mut ByteSpan,
) -> RawStatus {
    guard(|| out!(out_span).cleared().set(arg!(buffer_mapping).subspan(memory_access, byte_offset, byte_length)?))
}

/// Zeroes a range through a mapping.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_map_zero(
    buffer: *mut Buffer,
    byte_offset: DeviceSize,
    byte_length: DeviceSize,
) -> RawStatus {
    guard(|| handle!(buffer).map_fill(byte_offset, byte_length, &[0]))
}

/// Fills a range with a pattern of 1, 2 or 4 bytes through a mapping.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_map_fill(
    buffer: *mut Buffer,
    byte_offset: DeviceSize,
    byte_length: DeviceSize,
    pattern: *const c_void,
    pattern_length: HostSize,
) -> RawStatus {
    guard(|| handle!(buffer).map_fill(byte_offset, byte_length, slice!(pattern.cast::<u8>(), pattern_length)))
}

/// Reads a range through a mapping.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_map_read(
    source_buffer: *mut Buffer,
    source_offset: DeviceSize,
    target_buffer: *mut c_void,
    data_length: DeviceSize,
) -> RawStatus {
    guard(|| handle!(source_buffer).map_read(source_offset, slice_mut!(target_buffer.cast::<u8>(), data_length)))
}

/// Writes a range through a mapping.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_map_write(
    target_buffer: *mut Buffer,
    target_offset: DeviceSize,
    source_buffer: *const c_void,
    data_length: DeviceSize,
) -> RawStatus {
    guard(|| handle!(target_buffer).map_write(target_offset, slice!(source_buffer.cast::<u8>(), data_length)))
}

/// Copies between ranges that do not overlap, through mappings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_map_copy(
    source_buffer: *mut Buffer,
    source_offset: DeviceSize,
    target_buffer: *mut Buffer,
    target_offset: DeviceSize,
    data_length: DeviceSize,
) -> RawStatus {
    guard(|| handle!(source_buffer).map_copy(source_offset, handle!(target_buffer), target_offset, data_length))
}

/// A `map_range` through a staging buffer, for a host's own buffers.
/// Ownership: the mapping holds the staging buffer until iree_hal_buffer_emulated_unmap_range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_emulated_map_range(
    device: *mut Device,
    buffer: *mut Buffer,
    mapping_mode: MappingMode,
    memory_access: MemoryAccess,
    local_byte_offset: DeviceSize,
    local_byte_length: DeviceSize,
    mapping: *mut Mapping,
) -> RawStatus {
    guard(|| {
        emulated_mapping::map(
            handle!(device),
            handle!(buffer),
            mapping_mode,
            memory_access,
            local_byte_offset,
            local_byte_length,
            arg_mut!(mapping),
        )
    })
}

/// The matching `unmap_range`, which writes back a writable mapping.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_buffer_emulated_unmap_range(
    device: *mut Device,
    buffer: *mut Buffer,
    local_byte_offset: DeviceSize,
    local_byte_length: DeviceSize,
    mapping: *mut Mapping,
) -> RawStatus {
    guard(|| {
        emulated_mapping::unmap(
            handle!(device),
            handle!(buffer),
            local_byte_offset,
            local_byte_length,
            arg_mut!(mapping),
        )
    })
}

/// Copies between buffers or host memory, and blocks until it is done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_transfer_range(
    device: *mut Device,
    source: TransferBuffer,
    source_offset: DeviceSize,
    target: TransferBuffer,
    target_offset: DeviceSize,
    data_length: DeviceSize,
    flags: TransferFlags,
    timeout: Timeout,
) -> RawStatus {
    guard(|| {
        transfer::transfer(
            transferring(device, flags)?,
            source,
            source_offset,
            target,
            target_offset,
            data_length,
            timeout,
        )
    })
}

/// Uploads bytes, and blocks until it is done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_transfer_h2d(
    device: *mut Device,
    source: *const c_void,
    target: *mut Buffer,
    target_offset: DeviceSize,
    data_length: DeviceSize,
    flags: TransferFlags,
    timeout: Timeout,
) -> RawStatus {
    guard(|| {
        transfer::upload(
            transferring(device, flags)?,
            slice!(source.cast::<u8>(), data_length),
            handle!(target),
            target_offset,
            timeout,
        )
    })
}

/// Downloads bytes, and blocks until it is done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_transfer_d2h(
    device: *mut Device,
    source: *mut Buffer,
    source_offset: DeviceSize,
    target: *mut c_void,
    data_length: DeviceSize,
    flags: TransferFlags,
    timeout: Timeout,
) -> RawStatus {
    guard(|| {
        transfer::download(
            transferring(device, flags)?,
            handle!(source),
            source_offset,
            slice_mut!(target.cast::<u8>(), data_length),
            timeout,
        )
    })
}

/// Copies between ranges that do not overlap, and blocks until it is done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_device_transfer_d2d(
    device: *mut Device,
    source: *mut Buffer,
    source_offset: DeviceSize,
    target: *mut Buffer,
    target_offset: DeviceSize,
    data_length: DeviceSize,
    flags: TransferFlags,
    timeout: Timeout,
) -> RawStatus {
    guard(|| {
        transfer::copy(
            transferring(device, flags)?,
            handle!(source),
            source_offset,
            handle!(target),
            target_offset,
            data_length,
            timeout,
        )
    })
}

/// IREE defines no transfer flags, and ignores them.
fn transferring<'a>(device: *mut Device, _: TransferFlags) -> Result<&'a Device> {
    Ok(handle!(device))
}
