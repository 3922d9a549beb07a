//! Blocking transfers between the host and buffers. Each waits only for the submitted work that touches its bytes.
//!
//! Mapped memory is copied directly, with no submission. The rest goes through staging memory, as do large reads of
//! memory that the host cannot cache.

use super::footprint::Access;
use super::memory::{Slice, check_writable};
use super::queue::{Order, Timepoint, finish};
use super::record::check_copy;
use super::{Queue, Recorder};
use crate::backend::{MemoryClass, Region};
use crate::base::time::Time;
use crate::base::{Result, threads};
use parking_lot::Mutex;

/// Staged transfers go in pieces, so that the CPU copies one while the device moves another.
const PIECE: usize = 4 << 20;
/// One thread's `memcpy` is slower than the bus, so each this many bytes get a thread, up to a limit.
const BYTES_PER_THREAD: usize = 16 << 20;
const MAX_THREADS: usize = 4;
/// Reading this much across the bus takes about as long as a submission.
const MAX_UNCACHED_READ: usize = 512;

/// How many bytes of a transfer each thread takes.
fn share(length: usize) -> usize {
    let threads = (length / BYTES_PER_THREAD).clamp(1, MAX_THREADS.min(threads::cores()));
    length.div_ceil(threads).next_multiple_of(PIECE).max(PIECE)
}

impl Queue {
    /// As `write`, if that needs no submission. Otherwise it gives false, and has written nothing.
    pub fn write_directly(&self, target: Slice, bytes: &[u8], deadline: Time) -> Result<bool> {
        let target = target.part(0, bytes.len())?;
        check_writable(target.is_writable)?;
        if target.whole.block().mapping.is_some()
            && let Some(_access) = self.gpu.scheduler.begin_host_access(Access::to(&target.region(), true), deadline)?
        {
            // SAFETY: the access keeps the device and other transfers from these bytes.
            let write = |part: Slice, bytes: &mut &[u8]| unsafe { self.gpu.backend.write(&part.region(), bytes) };
            return self.in_shares(target, bytes.chunks(share(bytes.len())), write).map(|()| true);
        }
        Ok(false)
    }

    /// Sets the first bytes of `target`.
    pub fn write(&self, target: Slice, bytes: &[u8], deadline: Time) -> Result<()> {
        if self.write_directly(target, bytes, deadline)? {
            return Ok(());
        }
        self.in_shares(target.part(0, bytes.len())?, bytes.chunks(share(bytes.len())), |target, bytes| {
            let mut moving = None;
            for (index, piece) in bytes.chunks(PIECE).enumerate() {
                let staging = self.gpu.allocate_pooled(MemoryClass::Host, piece.len())?;
                // SAFETY: the memory is new.
                unsafe { self.gpu.backend.write(&staging, piece) }?;
                let started = self.begin_copy(Slice::own(&staging), target.part(index * PIECE, piece.len())?)?;
                moving.replace(started).map_or(Ok(()), |earlier| finish(&earlier, deadline))?;
            }
            moving.map_or(Ok(()), |last| finish(&last, deadline))
        })
    }

    /// Reads the first bytes of `source`.
    pub fn read(&self, source: Slice, bytes: &mut [u8], deadline: Time) -> Result<()> {
        let source = source.part(0, bytes.len())?;
        let shares = bytes.chunks_mut(share(source.length));
        if source.whole.block().mapping.is_some_and(|mapping| mapping.is_cached || source.length <= MAX_UNCACHED_READ)
            && let Some(_access) =
                self.gpu.scheduler.begin_host_access(Access::to(&source.region(), false), deadline)?
        {
            // SAFETY: the access keeps the device and other transfers from writing these bytes.
            return self
                .in_shares(source, shares, |part, bytes| unsafe { self.gpu.backend.read(&part.region(), bytes) });
        }
        let collect = |(done, staging, piece): (Timepoint, Region, &mut [u8])| {
            // SAFETY: only that copy used the memory, and it has finished.
            finish(&done, deadline).and_then(|()| unsafe { self.gpu.backend.read(&staging, piece) })
        };
        self.in_shares(source, shares, |source, bytes| {
            let mut moving = None;
            for (index, piece) in bytes.chunks_mut(PIECE).enumerate() {
                let staging = self.gpu.allocate_readback(piece.len())?;
                let done = self.begin_copy(source.part(index * PIECE, piece.len())?, Slice::own(&staging))?;
                moving.replace((done, staging, piece)).map_or(Ok(()), collect)?;
            }
            moving.map_or(Ok(()), collect)
        })
    }

    /// Copies on the device.
    pub fn copy(&self, source: Slice, target: Slice, deadline: Time) -> Result<()> {
        finish(&self.begin_copy(source, target)?, deadline)
    }

    /// Gives `work` each share of `whole`, with the host's bytes for it.
    fn in_shares<T: Send>(
        &self,
        whole: Slice,
        shares: impl ExactSizeIterator<Item = T>,
        work: impl Fn(Slice, &mut T) -> Result<()> + Sync,
    ) -> Result<()> {
        if shares.len() <= 1 {
            return shares.into_iter().try_for_each(|mut only| work(whole, &mut only));
        }
        let (size, shares) = (share(whole.length), shares.map(Mutex::new).collect::<Vec<_>>());
        let part = |index: usize| whole.part(index * size, size.min(whole.length - index * size));
        self.gpu.helpers.map(shares.len(), |index| work(part(index)?, &mut shares[index].lock())).map(drop)
    }

    /// A copy is a job, so that it keeps its memory even if the caller's time runs out.
    fn begin_copy(&self, source: Slice, target: Slice) -> Result<Timepoint> {
        let mut recorder = Recorder::new(self.gpu.clone(), false);
        let (source, target) = (recorder.bind(source).region, recorder.bind(target).writable()?);
        check_copy(&source, &target)?;
        recorder.copy(&source, &target)?;
        Ok(self.begin(Order::unique(), recorder.finish()))
    }
}
