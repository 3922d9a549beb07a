//! Pooled memory. The back end makes large blocks, each with one buffer over it, and allocations
//! are ranges of those: asking the driver takes hundreds of microseconds, and the pool under one.

use crate::backend::{ALIGNMENT, Backend, Block, BlockRequest, MemoryClass, Region};
use crate::base::{Code, Context, Result};
use offset_allocator::Allocator as Ranges;
use parking_lot::Mutex;
use std::sync::Arc;

/// The largest allocation and the block size of each tier. Small allocations keep apart so that
/// they cannot pin large blocks; those past the last tier get a block to themselves.
const TIERS: [(usize, usize); 2] = [(64 << 10, 2 << 20), (16 << 20, 64 << 20)];

/// Empty blocks are kept for reuse, up to this many bytes beyond the latest one.
const IDLE_LIMIT: usize = 512 << 20;

#[derive(Default)]
pub struct Pool(Mutex<Blocks>);

#[derive(Default)]
struct Blocks {
    /// By class and tier: those with something allocated.
    busy: [[Vec<Arc<Pooled>>; TIERS.len()]; 3],
    /// Oldest first.
    idle: Vec<Arc<Pooled>>,
}

struct Pooled {
    block: Arc<Block>,
    size: usize,
    tier: Option<usize>,
    /// The free ranges, and how many allocations there are. Only locked under the pool's lock.
    ranges: Mutex<(Ranges, usize)>,
}

/// An allocation's claim on its range, which dropping gives up.
struct Lease {
    pool: Arc<Pool>,
    pooled: Arc<Pooled>,
    range: offset_allocator::Allocation,
}

impl Pool {
    pub fn allocate(self: &Arc<Self>, backend: &dyn Backend, class: MemoryClass, length: usize) -> Result<Region> {
        let size = length.max(1).next_multiple_of(ALIGNMENT);
        let tier = TIERS.iter().position(|&(largest, _)| size <= largest);
        // A block of its own is one unit, whatever its size.
        let units = tier.map_or(1, |_| (size / ALIGNMENT) as u32);
        let mut blocks = self.0.lock();
        let mut busy = tier.iter().flat_map(|&tier| blocks.busy[class as usize][tier].iter().rev());
        if let Some(region) = busy.find_map(|pooled| self.carve(pooled, units, length)) {
            return Ok(region);
        }
        let size = tier.map_or(size, |tier| TIERS[tier].1);
        let fits = |idle: &Arc<Pooled>| {
            idle.block.class == class && idle.tier == tier && (size..=size + size / 4).contains(&idle.size)
        };
        let pooled = match blocks.idle.iter().rposition(fits) {
            Some(index) => blocks.idle.remove(index),
            None => parking_lot::MutexGuard::unlocked(&mut blocks, || self.create_pooled(backend, class, size, tier))
                .context(|| format!("allocating {length} bytes"))?,
        };
        let region =
            self.carve(&pooled, units, length).ok_or_else(|| error!(Internal, "an empty block had no room"))?;
        if let Some(tier) = tier {
            blocks.busy[class as usize][tier].push(pooled);
        }
        Ok(region)
    }

    /// A block that is not pooled. If there is no room for it, the empty blocks make way.
    pub fn create_block(&self, backend: &dyn Backend, request: BlockRequest) -> Result<Block> {
        match backend.create_block(request) {
            Err(error) if error.code() == Code::ResourceExhausted && self.trim() => backend.create_block(request),
            created => created,
        }
    }

    fn create_pooled(
        &self,
        backend: &dyn Backend,
        class: MemoryClass,
        size: usize,
        tier: Option<usize>,
    ) -> Result<Arc<Pooled>> {
        let block = self.create_block(backend, BlockRequest::new(size, class))?;
        let units = tier.map_or(1, |_| size / ALIGNMENT);
        // A node for each of the smallest allocations that fit and for each gap between them.
        let smallest = if tier == Some(1) { TIERS[0].0 / ALIGNMENT } else { 1 };
        let ranges = Ranges::with_max_allocs(units as u32, (2 * units / smallest + 4) as u32);
        Ok(Arc::new(Pooled { block: Arc::new(block), size, tier, ranges: (ranges, 0).into() }))
    }

    fn carve(self: &Arc<Self>, pooled: &Arc<Pooled>, units: u32, length: usize) -> Option<Region> {
        let mut ranges = pooled.ranges.lock();
        let range = ranges.0.allocate(units)?;
        ranges.1 += 1;
        let lease = Lease { pool: self.clone(), pooled: pooled.clone(), range };
        Some(Region::new(pooled.block.clone(), range.offset as usize * ALIGNMENT, length, lease))
    }

    /// Frees the empty blocks, and says whether there were any.
    pub fn trim(&self) -> bool {
        let idle = std::mem::take(&mut self.0.lock().idle);
        !idle.is_empty()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // Declared first, so that the driver frees these after the lock is released.
        let mut surplus = Vec::new();
        let mut blocks = self.pool.0.lock();
        let mut ranges = self.pooled.ranges.lock();
        ranges.0.free(self.range);
        ranges.1 -= 1;
        if ranges.1 > 0 {
            return;
        }
        if let Some(tier) = self.pooled.tier {
            blocks.busy[self.pooled.block.class as usize][tier].retain(|pooled| !Arc::ptr_eq(pooled, &self.pooled));
        }
        let mut idle_bytes: usize = blocks.idle.iter().map(|pooled| pooled.size).sum();
        while idle_bytes > IDLE_LIMIT {
            idle_bytes -= blocks.idle[0].size;
            surplus.push(blocks.idle.remove(0));
        }
        blocks.idle.push(self.pooled.clone());
    }
}
