//! Streams, and the graphs that they capture.

use super::model::deadline;
use super::{Buffer, Device, Fence, Kernel, Launch, Model, ModelValue};
use crate::base::Result;
use crate::driver::semaphore::timepoint;
use crate::kernel::{self, Snapshot};
use std::time::Duration;

/// Work that runs in the order of the calls, with no barriers to write.
///
/// It is submitted in batches, so it may not start until the stream is flushed, read, waited for or dropped. To use a
/// part of a buffer, give its [`slice`](Buffer::slice).
///
/// ```
/// use halyard::{Device, Options, Stream};
///
/// let device = Device::open(&Options::from_environment()?)?;
/// let (buffer, mut stream) = (device.buffer(8)?, Stream::new(&device));
/// stream.fill(&buffer, &[7])?;
/// stream.write(&buffer, 1, &[1, 2])?;
/// stream.copy(&buffer.slice(0, 3)?, &buffer.slice(5, 3)?)?;
/// let mut bytes = [0; 8];
/// stream.read(&buffer, 0, &mut bytes)?;
/// assert_eq!(bytes, [7, 1, 2, 7, 7, 7, 1, 2]);
/// # Ok::<(), halyard::Error>(())
/// ```
///
/// ```
/// # let device = halyard::Device::open(&halyard::Options::from_environment()?)?;
/// let (source, target, mut bytes) = (device.buffer(4)?, device.buffer(4)?, [0; 4]);
/// let mut stream = halyard::Stream::new(&device);
/// stream.fill(&source, &[7])?;
/// stream.write(&source, 1, &[8, 9])?;
/// stream.copy(&source, &target)?;
/// stream.read(&target, 0, &mut bytes)?;
/// assert_eq!(bytes, [7, 8, 9, 7]);
/// # Ok::<(), halyard::Error>(())
/// ```
#[non_exhaustive]
pub struct Stream {
    inner: kernel::Stream,
    /// Last, so that the queue is open for the last batch.
    device: Device,
}

/// Work that was captured from a stream, to run any number of times.
#[non_exhaustive]
pub struct Graph {
    inner: kernel::Graph,
    _device: Device,
}

impl Stream {
    /// An empty stream.
    pub fn new(device: &Device) -> Self {
        Self { inner: kernel::Stream::new(device.inner().queue().clone()), device: device.clone() }
    }

    /// Launches a kernel with the arguments that it has now.
    pub fn launch(&mut self, kernel: &Kernel, launch: Launch) -> Result<()> {
        self.inner.launch(&Snapshot::take(&kernel.inner, launch)?)
    }

    /// As [`launch`](Self::launch), with as many workgroups as the first three 32-bit words of `counts` say when it runs.
    pub fn launch_indirect(&mut self, kernel: &Kernel, counts: &Buffer) -> Result<()> {
        self.inner.launch(&Snapshot::take_indirect(&kernel.inner, counts.on(kernel.inner.gpu())?.hold())?)
    }

    /// Calls a model's function, as [`Model::call`] names it. It blocks only where the program needs a value from the
    /// device to go on.
    pub fn call(
        &mut self,
        model: &mut Model,
        function: Option<&str>,
        inputs: &[ModelValue],
    ) -> Result<Vec<ModelValue>> {
        model.invoke(function, inputs, |instance, function, inputs| instance.call_in(&mut self.inner, function, inputs))
    }

    /// Fills a buffer with a pattern of 1, 2 or 4 bytes, of which its length is a multiple.
    pub fn fill(&mut self, target: &Buffer, pattern: &[u8]) -> Result<()> {
        self.inner.fill(target.on(self.inner.gpu())?, pattern)
    }

    /// Copies a buffer to one of the same length that does not overlap it.
    pub fn copy(&mut self, source: &Buffer, target: &Buffer) -> Result<()> {
        self.inner.copy(source.on(self.inner.gpu())?, target.on(self.inner.gpu())?)
    }

    /// Sets some of a buffer's bytes. It does not wait for the stream.
    pub fn write(&mut self, target: &Buffer, offset: usize, bytes: &[u8]) -> Result<()> {
        self.inner.write(target.on(self.inner.gpu())?.part(offset, bytes.len())?, bytes)
    }

    /// Waits as [`synchronize`](Self::synchronize) does, and then reads some of a buffer's bytes.
    pub fn read(&mut self, source: &Buffer, offset: usize, bytes: &mut [u8]) -> Result<()> {
        self.inner.read(source.on(self.inner.gpu())?.part(offset, bytes.len())?, bytes)
    }

    /// Submits the work so far, and does not wait for it.
    pub fn flush(&mut self) -> Result<()> {
        self.inner.flush().map(drop)
    }

    /// Submits the work so far, and waits for it. After work fails, the stream runs no more until this has returned the
    /// cause.
    pub fn synchronize(&mut self, timeout: Option<Duration>) -> Result<()> {
        self.inner.synchronize(deadline(timeout))
    }

    /// Holds later work back until all that `other` has been given so far is done.
    pub fn wait_stream(&mut self, other: &mut Self) -> Result<()> {
        self.inner.wait(other.inner.flush()?)
    }

    /// Holds later work back until a fence is signalled. The caller does not wait.
    pub fn wait_fence(&mut self, fence: &Fence) -> Result<()> {
        self.inner.wait(timepoint(&fence.0, 1))
    }

    /// Submits the work so far, and has a fence signalled when it is done, or failed if it fails.
    pub fn signal_fence(&mut self, fence: &Fence) -> Result<()> {
        self.inner.signal(timepoint(&fence.0, 1))
    }

    /// Gives the work that `record` puts into the stream as a graph, without running it. Meanwhile the stream cannot
    /// flush, read, wait or signal, nor call a function that needs a value from the device or changes its model's state.
    pub fn capture(&mut self, record: impl FnOnce(&mut Self) -> Result<()>) -> Result<Graph> {
        self.inner.begin_capture()?;
        let (recorded, graph) = (record(self), self.inner.end_capture());
        recorded.and(graph).map(|inner| Graph { inner, _device: self.device.clone() })
    }

    /// Runs a graph that any of the device's streams captured. It reads its buffers as they are then.
    pub fn replay(&mut self, graph: &Graph) -> Result<()> {
        self.inner.replay(&graph.inner)
    }
}
