//! The built-in fill and copy kernels. A command buffer picks between these and the device's transfer
//! commands by itself; these functions always use the kernels.
//!
//! Ownership: borrows its arguments. A recorded command holds its buffers.
//! Threads: any for the executable; one at a time for each command buffer.

use crate::device::Gpu;
use crate::device::record::check_copy;
use crate::driver::buffer;
use crate::driver::command_buffer::HalCommandBuffer;
use crate::driver::device::HalDevice;
use crate::ffi::prelude::*;
use std::sync::Arc;

super::handle_type! {
    #[doc(alias = "iree_hal_builtin_executable_t")]
    struct BuiltinExecutable(Arc<Gpu>) as Builtins
}

/// Compiles the kernels for a device.
/// Ownership: free the result with iree_hal_builtin_executable_destroy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_builtin_executable_create(
    device: *mut Device,
    host_allocator: HostAllocator,
    out_executable: *mut *mut BuiltinExecutable,
) -> RawStatus {
    guard_new(out_executable, || {
        let gpu = HalDevice::of(handle!(device))?.gpu();
        gpu.prepare_builtins()?;
        BuiltinExecutable::create(host_allocator, gpu.clone())
    })
}

/// Frees the executable. Recorded commands still run. NULL is allowed.
/// Ownership: consumes `executable`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_builtin_executable_destroy(executable: *mut BuiltinExecutable) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(executable) }
}

/// Records a fill with a pattern of 1, 2 or 4 bytes, of which the offset and length are multiples.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_builtin_executable_fill_buffer(
    executable: *const BuiltinExecutable,
    command_buffer: *mut CommandBuffer,
    target_buffer: *mut Buffer,
    target_offset: DeviceSize,
    length: DeviceSize,
    pattern: *const c_void,
    pattern_length: HostSize,
) -> RawStatus {
    guard(|| {
        let target = handle!(target_buffer).retain();
        check_pattern(pattern_length, target_offset, target.range(target_offset, length)?.1)?;
        let pattern = slice!(pattern.cast::<u8>(), pattern_length).to_vec();
        HalCommandBuffer::of(handle!(command_buffer), handle!(executable))?.lock().record(move |recorder| {
            let target = recorder.bind(buffer::slice(&recorder.gpu, &target, target_offset, length)?).writable()?;
            recorder.fill_pattern_by_kernel(&target, &pattern)
        })
    })
}

/// Records a copy at any alignment, between ranges that do not overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_builtin_executable_copy_buffer(
    executable: *const BuiltinExecutable,
    command_buffer: *mut CommandBuffer,
    source_buffer: *mut Buffer,
    source_offset: DeviceSize,
    target_buffer: *mut Buffer,
    target_offset: DeviceSize,
    length: DeviceSize,
) -> RawStatus {
    guard(|| {
        let (source, target) = (handle!(source_buffer).retain(), handle!(target_buffer).retain());
        HalCommandBuffer::of(handle!(command_buffer), handle!(executable))?.lock().record(move |recorder| {
            let source = recorder.bind(buffer::slice(&recorder.gpu, &source, source_offset, length)?).region;
            let target = recorder.bind(buffer::slice(&recorder.gpu, &target, target_offset, length)?).writable()?;
            check_copy(&source, &target)?;
            recorder.copy_by_kernel(&source, &target)
        })
    })
}
