//! Streams: work that runs in order, with no barriers, command buffers or semaphores for the caller to write.
//!
//! A stream puts a barrier after every command, and recording takes out those that order nothing. Its batches follow one
//! another on a semaphore of its own.

use super::Snapshot;
use crate::base::Result;
use crate::base::ranges::check_pattern;
use crate::base::time::{self, Time};
use crate::device::memory::Slice;
use crate::device::queue::{self, Order, Progress, Semaphore, Timepoint, Work};
use crate::device::record::check_copy;
use crate::device::{CommandList, Gpu, Queue, Recorder};
use std::sync::Arc;

/// A batch is submitted once it has this many commands and barriers. The first is small, to start the device early.
const FIRST_BATCH: usize = 32;
const LARGEST_BATCH: usize = 512;
/// Or once its writes hold this much staging memory.
const LARGEST_STAGING: usize = 16 << 20;

pub struct Stream {
    /// What has been recorded and not submitted.
    batch: Option<Recorder>,
    batch_limit: usize,
    staged_bytes: usize,
    /// While a graph is being captured, its lists so far.
    captured: Option<Vec<Arc<CommandList>>>,
    semaphore: Arc<Semaphore>,
    /// The value that the latest submission signals.
    submitted: u64,
    order: Order,
    queue: Arc<Queue>,
}

/// Work that was captured from a stream.
pub struct Graph {
    pub(super) lists: Vec<Arc<CommandList>>,
    pub(super) device: usize,
}

impl Stream {
    pub fn new(queue: Arc<Queue>) -> Self {
        let (semaphore, order) = (Semaphore::new(0), Order::unique());
        Self {
            batch: None,
            batch_limit: FIRST_BATCH,
            staged_bytes: 0,
            captured: None,
            semaphore,
            submitted: 0,
            order,
            queue,
        }
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.queue.gpu
    }

    pub fn launch(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.record(|recorder| snapshot.record(recorder))
    }

    pub fn fill(&mut self, target: Slice, pattern: &[u8]) -> Result<()> {
        check_pattern(pattern.len(), 0, target.length)?;
        self.record(|recorder| recorder.bind(target).writable().and_then(|target| recorder.fill(&target, pattern)))
    }

    pub fn copy(&mut self, source: Slice, target: Slice) -> Result<()> {
        self.record(|recorder| {
            let (source, target) = (recorder.bind(source).region, recorder.bind(target).writable()?);
            check_copy(&source, &target)?;
            recorder.copy(&source, &target)
        })
    }

    /// `bytes` are as many as `target` has, and are copied before it returns.
    pub fn write(&mut self, target: Slice, bytes: &[u8]) -> Result<()> {
        if self.batch.is_none() && self.captured.is_none() && matches!(self.end().progress(), Progress::Reached) {
            // An immediate deadline gives way if other work is using the bytes.
            if self.queue.write_directly(target, bytes, time::PAST).unwrap_or(false) {
                return Ok(());
            }
        }
        self.staged_bytes += bytes.len();
        self.record(|recorder| recorder.bind(target).writable().and_then(|target| recorder.update(bytes, &target)))
    }

    /// Waits for the stream, and then reads.
    pub fn read(&mut self, source: Slice, bytes: &mut [u8]) -> Result<()> {
        self.synchronize(time::FUTURE)?;
        self.queue.read(source, bytes, time::FUTURE)
    }

    /// Submits all so far, and gives the timepoint of its end.
    pub fn flush(&mut self) -> Result<Timepoint> {
        ensure!(
            self.captured.is_none(),
            FailedPrecondition,
            "the stream is capturing, so it cannot be read, waited for or ordered with other work; end the capture first"
        );
        self.close_batch();
        Ok(self.end())
    }

    /// Waits for all so far. If any of it failed, this says why, and the stream can be used again.
    pub fn synchronize(&mut self, deadline: Time) -> Result<()> {
        let end = self.flush()?;
        let outcome = queue::finish(&end, deadline);
        if matches!(end.progress(), Progress::Failed(_)) {
            (self.semaphore, self.submitted) = (Semaphore::new(0), 0);
        }
        self.batch_limit = FIRST_BATCH;
        outcome
    }

    /// Holds later work back until `point` is reached.
    pub fn wait(&mut self, point: Timepoint) -> Result<()> {
        self.flush().map(|_| self.submit(Some(point), None, []))
    }

    /// Has `point` signalled after all so far.
    pub fn signal(&mut self, point: Timepoint) -> Result<()> {
        self.flush().map(|_| self.submit(None, Some(point), []))
    }

    /// Puts work that `submit` queues by itself into the stream. It waits for a value of the semaphore that it is given,
    /// and signals the next, unless it fails.
    pub fn lend<T>(&mut self, submit: impl FnOnce(&Arc<Semaphore>, u64) -> Result<T>) -> Result<T> {
        self.flush()?;
        submit(&self.semaphore, self.submitted).inspect(|_| self.submitted += 1)
    }

    pub fn is_capturing(&self) -> bool {
        self.captured.is_some()
    }

    pub fn begin_capture(&mut self) -> Result<()> {
        ensure!(!self.is_capturing(), FailedPrecondition, "the stream is already capturing");
        self.close_batch();
        self.captured = Some(Vec::new());
        Ok(())
    }

    pub fn end_capture(&mut self) -> Result<Graph> {
        ensure!(self.is_capturing(), FailedPrecondition, "the stream is not capturing");
        self.close_batch();
        Ok(Graph { lists: self.captured.take().unwrap_or_default(), device: self.gpu().handle })
    }

    pub fn replay(&mut self, graph: &Graph) -> Result<()> {
        ensure!(graph.device == self.gpu().handle, InvalidArgument, "the graph belongs to another device");
        self.append(graph.lists.iter().cloned());
        Ok(())
    }

    /// Adds lists of this device's after all so far.
    pub fn append(&mut self, lists: impl IntoIterator<Item = Arc<CommandList>>) {
        self.close_batch();
        match &mut self.captured {
            Some(captured) => captured.extend(lists),
            None => self.submit(None, None, lists),
        }
    }

    fn end(&self) -> Timepoint {
        Timepoint::new(&self.semaphore, self.submitted)
    }

    fn record(&mut self, record: impl FnOnce(&mut Recorder) -> Result<()>) -> Result<()> {
        let is_capturing = self.is_capturing();
        let recorder = self.batch.get_or_insert_with(|| Recorder::new(self.queue.gpu.clone(), is_capturing));
        recorder.barrier();
        record(recorder)?;
        if !is_capturing && (recorder.command_count() >= self.batch_limit || self.staged_bytes >= LARGEST_STAGING) {
            self.batch_limit = LARGEST_BATCH.min(2 * self.batch_limit);
            self.close_batch();
        }
        Ok(())
    }

    fn close_batch(&mut self) {
        self.staged_bytes = 0;
        if let Some(recorder) = self.batch.take() {
            self.append([recorder.finish()]);
        }
    }

    fn submit(
        &mut self,
        wait: Option<Timepoint>,
        signal: Option<Timepoint>,
        lists: impl IntoIterator<Item = Arc<CommandList>>,
    ) {
        let waits = [self.end()].into_iter().chain(wait).collect();
        self.submitted += 1;
        let signals = [self.end()].into_iter().chain(signal).collect();
        self.queue.submit(self.order, waits, signals, Work::Lists(lists.into_iter().collect()));
    }
}

impl Drop for Stream {
    /// What was recorded still runs, unless it was being captured.
    fn drop(&mut self) {
        self.close_batch();
    }
}
