//! Launching a kernel. A launch takes the arguments as they are then; setting them later does not change it.
//!
//! Ownership: borrows its arguments. A recorded launch holds all that it uses.
//! Threads: any for the kernel; one at a time for each command buffer.

use super::object::KernelHandle;
use crate::Launch;
use crate::driver::buffer::slice;
use crate::driver::command_buffer::HalCommandBuffer;
use crate::ffi::prelude::*;
use crate::kernel::{Kernel, Snapshot};
use std::sync::Arc;

/// Receives the text of one printf, which is not terminated and lasts until the call returns.
#[doc(alias = "halyard_print_fn_t")]
pub type PrintFn = Option<unsafe extern "C" fn(user_data: *mut c_void, text: StringView)>;

pub(in crate::ffi::halyard) fn range<'a>(
    count: usize,
    global: *const usize,
    local: *const usize,
    offset: *const usize,
) -> Result<Launch<'a>> {
    Ok(Launch::Range {
        global: slice!(global, count),
        local: if local.is_null() { None } else { Some(slice!(local, count)) },
        offset: if offset.is_null() { None } else { Some(slice!(offset, count)) },
    })
}

pub(in crate::ffi::halyard) fn indirect(kernel: &Kernel, counts: *mut Buffer, offset: DeviceSize) -> Result<Snapshot> {
    Snapshot::take_indirect(kernel, slice(kernel.gpu(), handle!(counts), offset, WHOLE_BUFFER)?.hold())
}

fn record(
    kernel: *mut KernelHandle,
    command_buffer: *mut CommandBuffer,
    take: impl FnOnce(&Kernel) -> Result<Snapshot>,
) -> Result<()> {
    let kernel = handle!(kernel).kernel.lock();
    let commands = HalCommandBuffer::of(handle!(command_buffer).allow(COMMAND_CATEGORY_DISPATCH)?, kernel.inner.gpu())?;
    let snapshot = take(&kernel.inner)?;
    commands.lock().record(move |recorder| snapshot.record(recorder))
}

fn run(kernel: *mut KernelHandle, launch: Launch) -> Result<()> {
    let kernel = handle!(kernel).kernel.lock();
    let mut commands = kernel.device.commands()?;
    commands.launch(&kernel, launch)?;
    drop(kernel);
    commands.run()
}

/// Records a grid of workgroups into a command buffer. As with any dispatch, put a barrier between
/// it and the commands that it depends on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_record(
    kernel: *mut KernelHandle,
    command_buffer: *mut CommandBuffer,
    x: u32,
    y: u32,
    z: u32,
) -> RawStatus {
    guard(|| record(kernel, command_buffer, |kernel| Snapshot::take(kernel, Launch::Groups([x, y, z]))))
}

/// Records an NDRange of 1 to 3 `dimensions`, counted in invocations. With a NULL `local_size`, the
/// kernel's own is used or one is chosen. A NULL `offset` is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_record_range(
    kernel: *mut KernelHandle,
    command_buffer: *mut CommandBuffer,
    dimensions: HostSize,
    global_size: *const usize,
    local_size: *const usize,
    offset: *const usize,
) -> RawStatus {
    guard(|| {
        record(kernel, command_buffer, |kernel| {
            Snapshot::take(kernel, range(dimensions, global_size, local_size, offset)?)
        })
    })
}

/// Records as many workgroups as the three 32-bit words at `offset` in `counts` say when the launch runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_record_indirect(
    kernel: *mut KernelHandle,
    command_buffer: *mut CommandBuffer,
    counts: *mut Buffer,
    offset: DeviceSize,
) -> RawStatus {
    guard(|| record(kernel, command_buffer, |kernel| indirect(kernel, counts, offset)))
}

/// Runs a grid of workgroups after the work that the device has already started, and waits for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_run(kernel: *mut KernelHandle, x: u32, y: u32, z: u32) -> RawStatus {
    guard(|| run(kernel, Launch::Groups([x, y, z])))
}

/// As halyard_kernel_run, for the range that halyard_kernel_record_range takes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_run_range(
    kernel: *mut KernelHandle,
    dimensions: HostSize,
    global_size: *const usize,
    local_size: *const usize,
    offset: *const usize,
) -> RawStatus {
    guard(|| run(kernel, range(dimensions, global_size, local_size, offset)?))
}

/// Sends what later launches print to `callback`, or with NULL to the standard output. It is called on
/// any thread, before the submission's semaphores are signalled, and must not wait for the device.
/// Ownership: `user_data` must last until those launches have run for the last time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_kernel_set_print_callback(
    kernel: *mut KernelHandle,
    callback: PrintFn,
    user_data: *mut c_void,
) -> RawStatus {
    let address = user_data.expose_provenance();
    let sink = callback.map(|callback| -> crate::kernel::Sink {
        // SAFETY: the host gave this function for this data.
        Arc::new(move |text| unsafe {
            callback(std::ptr::with_exposed_provenance_mut(address), StringView::new(text.as_bytes()))
        })
    });
    guard(|| {
        handle!(kernel).kernel.lock().inner.on_print(sink);
        Ok(())
    })
}
