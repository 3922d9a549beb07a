//! Streams: launches, model calls, fills, copies, writes and reads that run in the order of their calls. Work is submitted
//! in batches, so it may not start until the stream is flushed, read or waited for. Two streams, or a stream and a queue
//! call, are ordered only by the calls that wait and signal.
//!
//! Ownership: borrows its arguments. Work in a stream or a graph holds all that it uses.
//! Threads: any. One stream's calls run one after another.

use super::kernel::launch::{indirect, range};
use super::kernel::object::KernelHandle;
use crate::Launch;
use crate::driver::device::HalDevice;
use crate::driver::{buffer, semaphore};
use crate::ffi::prelude::*;
use crate::kernel::{self, Snapshot};
use parking_lot::Mutex;

super::handle_type! {
    #[doc(alias = "halyard_stream_t")]
    struct StreamHandle(HeldStream) as WorkStream
}

super::handle_type! {
    /// Work that was captured from a stream.
    #[doc(alias = "halyard_graph_t")]
    struct GraphHandle(HeldGraph) as Graph
}

pub struct HeldStream {
    pub stream: Mutex<kernel::Stream>,
    /// Last, so that the queue is open for the stream's last batch.
    device: Ref<Device>,
}

pub struct HeldGraph {
    graph: kernel::Graph,
    /// Last, since a graph refers to the device's own kernels.
    _device: Ref<Device>,
}

fn with(stream: *mut StreamHandle, body: impl FnOnce(&mut kernel::Stream) -> Result<()>) -> RawStatus {
    guard(|| body(&mut handle!(stream).stream.lock()))
}

fn launch(stream: &mut kernel::Stream, kernel: *mut KernelHandle, launch: Launch) -> Result<()> {
    let snapshot = Snapshot::take(&handle!(kernel).kernel.lock().inner, launch)?;
    stream.launch(&snapshot)
}

/// Ownership: release the result. It holds the device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_create(device: *mut Device, out_stream: *mut *mut StreamHandle) -> RawStatus {
    guard_new(out_stream, || {
        let device = handle!(device);
        let stream = kernel::Stream::new(HalDevice::of(device)?.queue().clone()).into();
        StreamHandle::create(device.host_allocator()?, HeldStream { stream, device: device.retain() })
    })
}

/// Adds a reference. NULL is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_retain(stream: *mut StreamHandle) {
    retain(stream)
}

/// Drops a reference. The stream's work still runs. NULL is allowed.
/// Ownership: consumes `stream`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_release(stream: *mut StreamHandle) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(stream) }
}

/// Launches a grid of workgroups, with the arguments that the kernel has now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_launch(
    stream: *mut StreamHandle,
    kernel: *mut KernelHandle,
    x: u32,
    y: u32,
    z: u32,
) -> RawStatus {
    with(stream, |stream| launch(stream, kernel, Launch::Groups([x, y, z])))
}

/// As halyard_stream_launch, for the range that halyard_kernel_record_range takes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_launch_range(
    stream: *mut StreamHandle,
    kernel: *mut KernelHandle,
    dimensions: HostSize,
    global_size: *const usize,
    local_size: *const usize,
    offset: *const usize,
) -> RawStatus {
    with(stream, |stream| launch(stream, kernel, range(dimensions, global_size, local_size, offset)?))
}

/// As halyard_stream_launch, with as many workgroups as the three 32-bit words at `offset` in `counts` say when it runs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_launch_indirect(
    stream: *mut StreamHandle,
    kernel: *mut KernelHandle,
    counts: *mut Buffer,
    offset: DeviceSize,
) -> RawStatus {
    with(stream, |stream| {
        let snapshot = indirect(&handle!(kernel).kernel.lock().inner, counts, offset)?;
        stream.launch(&snapshot)
    })
}

/// Fills a range with a pattern of 1, 2 or 4 bytes, of which the offset and length are multiples.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_fill(
    stream: *mut StreamHandle,
    target: *mut Buffer,
    offset: DeviceSize,
    length: DeviceSize,
    pattern: *const c_void,
    pattern_length: HostSize,
) -> RawStatus {
    with(stream, |stream| {
        check_pattern(pattern_length, offset, 0)?;
        let target = buffer::slice(stream.gpu(), handle!(target), offset, length)?;
        stream.fill(target, slice!(pattern.cast::<u8>(), pattern_length))
    })
}

/// Copies at any alignment, between ranges that do not overlap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_copy(
    stream: *mut StreamHandle,
    source: *mut Buffer,
    source_offset: DeviceSize,
    target: *mut Buffer,
    target_offset: DeviceSize,
    length: DeviceSize,
) -> RawStatus {
    with(stream, |stream| {
        let source = buffer::slice(stream.gpu(), handle!(source), source_offset, length)?;
        stream.copy(source, buffer::slice(stream.gpu(), handle!(target), target_offset, length)?)
    })
}

/// Sets `length` bytes of a buffer. It does not wait for the stream.
/// Ownership: `data` is copied before it returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_write(
    stream: *mut StreamHandle,
    target: *mut Buffer,
    offset: DeviceSize,
    data: *const c_void,
    length: HostSize,
) -> RawStatus {
    with(stream, |stream| {
        let bytes = slice!(data.cast::<u8>(), length);
        stream.write(buffer::slice(stream.gpu(), handle!(target), offset, length)?, bytes)
    })
}

/// Waits as halyard_stream_synchronize does, and then copies `length` bytes of a buffer to `data`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_read(
    stream: *mut StreamHandle,
    source: *mut Buffer,
    offset: DeviceSize,
    data: *mut c_void,
    length: HostSize,
) -> RawStatus {
    with(stream, |stream| {
        let (source, bytes) = (handle!(source), slice_mut!(data.cast::<u8>(), length));
        check_access(source.allowed_access, MEMORY_ACCESS_READ)?;
        stream.read(buffer::slice(stream.gpu(), source, offset, length)?, bytes)
    })
}

/// Submits the work so far, and does not wait for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_flush(stream: *mut StreamHandle) -> RawStatus {
    with(stream, |stream| stream.flush().map(drop))
}

/// Submits the work so far, and waits for it. After work fails, the stream runs no more until this has returned the
/// cause.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_synchronize(stream: *mut StreamHandle, timeout: Timeout) -> RawStatus {
    with(stream, |stream| stream.synchronize(timeout.deadline()))
}

/// Holds the stream's later work back until all that `other` has been given so far is done. It may be on any device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_wait_stream(stream: *mut StreamHandle, other: *mut StreamHandle) -> RawStatus {
    guard(|| {
        let end = handle!(other).stream.lock().flush()?;
        handle!(stream).stream.lock().wait(end)
    })
}

/// Holds the stream's later work back until a semaphore of any driver's reaches `value`. The caller does not wait.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_wait_semaphore(
    stream: *mut StreamHandle,
    semaphore: *mut Semaphore,
    value: u64,
) -> RawStatus {
    with(stream, |stream| stream.wait(semaphore::timepoint(handle!(semaphore), value)))
}

/// Submits the work so far, and has a semaphore signalled when it is done, or failed if it fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_signal_semaphore(
    stream: *mut StreamHandle,
    semaphore: *mut Semaphore,
    value: u64,
) -> RawStatus {
    with(stream, |stream| stream.signal(semaphore::timepoint(handle!(semaphore), value)))
}

/// From now on, work goes into a graph and does not run. Meanwhile the stream cannot flush, read, wait or signal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_begin_capture(stream: *mut StreamHandle) -> RawStatus {
    with(stream, kernel::Stream::begin_capture)
}

/// Gives the graph. It has the buffers, values and written bytes that were given, and reads the buffers when it runs.
/// Ownership: release the result with halyard_graph_release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_end_capture(
    stream: *mut StreamHandle,
    out_graph: *mut *mut GraphHandle,
) -> RawStatus {
    guard_new(out_graph, || {
        let held = handle!(stream);
        let graph = held.stream.lock().end_capture()?;
        GraphHandle::create(held.device.host_allocator()?, HeldGraph { graph, _device: held.device.clone() })
    })
}

/// Runs a graph in any stream of its device's, as often as is wanted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_stream_replay(stream: *mut StreamHandle, graph: *mut GraphHandle) -> RawStatus {
    with(stream, |stream| stream.replay(&handle!(graph).graph))
}

/// Frees a graph. Replays of it still run. NULL is allowed.
/// Ownership: consumes `graph`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn halyard_graph_release(graph: *mut GraphHandle) {
    // SAFETY: the caller hands one reference over.
    unsafe { release(graph) }
}
