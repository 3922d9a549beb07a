//! Vulkan's handles of the HAL's buffers and semaphores, on the vulkan back end.
//!
//! Ownership: borrows its arguments. A handle lasts as long as the object that it came from.
//! Threads: any.

use super::types::*;
use crate::driver::{buffer, semaphore};
use crate::ffi::prelude::*;

/// Gives a VkBuffer that starts where the buffer does, which must not be a subspan. The memory is VK_NULL_HANDLE unless the
/// buffer starts that too, and most buffers are parts of larger allocations. Either output may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_vulkan_allocated_buffer_handle(
    allocated_buffer: *mut Buffer,
    out_memory: *mut VulkanMemory,
    out_handle: *mut VulkanBuffer,
) -> RawStatus {
    guard(|| {
        let (memory, raw) = (optional_out!(out_memory).cleared(), optional_out!(out_handle).cleared());
        let buffer = handle!(allocated_buffer);
        let (vulkan, alias) = (buffer::locate(buffer)?.0.vulkan()?, buffer::alias(buffer)?);
        memory.put(to_c(vulkan.memory(alias)));
        raw.set(to_c(vulkan.buffer(alias).raw))
    })
}

/// Gives a timeline semaphore with the semaphore's value, which the host's own work may wait for and signal. From then on,
/// HAL work waits for it and signals it on the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn iree_hal_vulkan_semaphore_handle(
    semaphore: *mut Semaphore,
    out_handle: *mut VulkanSemaphore,
) -> RawStatus {
    guard(|| {
        let result = out!(out_handle).cleared();
        let (gpu, timeline) = semaphore::share(handle!(semaphore))?;
        result.set(to_c(gpu.vulkan()?.semaphore(&timeline)))
    })
}
