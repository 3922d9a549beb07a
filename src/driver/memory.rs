//! Pooled memory. The back end makes large blocks, each with one buffer over it, and allocations
//! are ranges of those: asking the driver takes hundreds of microseconds, and the pool under one.

use super::Gpu;
use super::backend::{Block, MemoryClass};
use crate::base::{Code, Context, Result};
use offset_allocator::Allocator as Ranges;
use parking_lot::Mutex;
use std::sync::Arc;

/// Every allocation starts at a multiple of this, which no binding alignment exceeds.
pub const ALIGNMENT: usize = 256;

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
    block: Block,
    size: usize,
    tier: Option<usize>,
    /// The free ranges, and how many allocations there are. Only locked under the pool's lock.
    ranges: Mutex<(Ranges, usize)>,
}

pub struct Allocation {
    pooled: Arc<Pooled>,
    offset: usize,
    /// None for imported memory.
    ticket: Option<(Arc<Pool>, offset_allocator::Allocation)>,
}

/// Bytes of an allocation, which it keeps alive.
#[derive(Clone)]
pub struct Region {
    allocation: Arc<Allocation>,
    /// From the start of the block.
    pub offset: usize,
    pub length: usize,
}

impl Region {
    fn new(allocation: Allocation, length: usize) -> Self {
        Self { offset: allocation.offset, length, allocation: Arc::new(allocation) }
    }

    pub fn imported(block: Block, offset: usize, length: usize) -> Self {
        let pooled = Arc::new(Pooled {
            block,
            size: offset + length,
            tier: None,
            ranges: (Ranges::with_max_allocs(1, 3), 0).into(),
        });
        Self::new(Allocation { pooled, offset, ticket: None }, length)
    }

    pub fn block(&self) -> &Block {
        &self.allocation.pooled.block
    }

    /// A range of the same allocation, counted from the start of the block.
    pub fn at(&self, offset: usize, length: usize) -> Self {
        Self { allocation: self.allocation.clone(), offset, length }
    }

    pub fn part(&self, offset: usize, length: usize) -> Self {
        self.at(self.offset + offset, length)
    }

    pub fn address(&self) -> u64 {
        self.block().address + self.offset as u64
    }

    pub fn end(&self) -> usize {
        self.offset + self.length
    }

    pub fn shares_allocation(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.allocation, &other.allocation)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.shares_allocation(other) && self.offset.max(other.offset) < self.end().min(other.end())
    }

    /// Null if the host cannot reach it.
    pub fn mapped(&self) -> *mut u8 {
        let base = self.block().mapped;
        if base.is_null() { base } else { base.wrapping_add(self.offset) }
    }

    /// Sets the first bytes of mapped memory that the device is not using.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        slice_mut!(self.mapped(), self.length)[..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    /// Mapped memory that the device is not writing.
    pub fn bytes(&self) -> Result<&[u8]> {
        Ok(slice!(self.mapped(), self.length))
    }
}

impl Gpu {
    pub(super) fn check_allocation(&self, length: usize) -> Result<()> {
        let limit = self.properties().max_allocation_size;
        ensure!(length <= limit, ResourceExhausted, "a buffer of {length} bytes is over the device's limit of {limit}");
        Ok(())
    }

    pub fn allocate(&self, class: MemoryClass, length: usize) -> Result<Region> {
        self.check_allocation(length)?;
        let size = length.max(1).next_multiple_of(ALIGNMENT);
        let tier = TIERS.iter().position(|&(largest, _)| size <= largest);
        // A block of its own is one unit, whatever its size.
        let units = tier.map_or(1, |_| (size / ALIGNMENT) as u32);
        let mut blocks = self.pool.0.lock();
        let mut busy = tier.iter().flat_map(|&tier| blocks.busy[class as usize][tier].iter().rev());
        if let Some(allocation) = busy.find_map(|pooled| self.pool.carve(pooled, units)) {
            return Ok(Region::new(allocation, length));
        }
        let size = tier.map_or(size, |tier| TIERS[tier].1);
        let fits = |idle: &Arc<Pooled>| {
            idle.block.class == class && idle.tier == tier && (size..=size + size / 4).contains(&idle.size)
        };
        let pooled = match blocks.idle.iter().rposition(fits) {
            Some(index) => blocks.idle.remove(index),
            None => parking_lot::MutexGuard::unlocked(&mut blocks, || self.create_pooled(class, size, tier))
                .context(|| format!("allocating {length} bytes"))?,
        };
        let allocation =
            self.pool.carve(&pooled, units).ok_or_else(|| error!(Internal, "an empty block had no room"))?;
        if let Some(tier) = tier {
            blocks.busy[class as usize][tier].push(pooled);
        }
        Ok(Region::new(allocation, length))
    }

    fn create_pooled(&self, class: MemoryClass, size: usize, tier: Option<usize>) -> Result<Arc<Pooled>> {
        let block = match self.backend.create_block(size, class) {
            Err(error) if error.code() == Code::ResourceExhausted && self.pool.trim() => {
                self.backend.create_block(size, class)
            }
            created => created,
        }?;
        let units = tier.map_or(1, |_| size / ALIGNMENT);
        // A node for each of the smallest allocations that fit and for each gap between them.
        let smallest = if tier == Some(1) { TIERS[0].0 / ALIGNMENT } else { 1 };
        let ranges = Ranges::with_max_allocs(units as u32, (2 * units / smallest + 4) as u32);
        Ok(Arc::new(Pooled { block, size, tier, ranges: (ranges, 0).into() }))
    }
}

impl Pool {
    fn carve(self: &Arc<Self>, pooled: &Arc<Pooled>, units: u32) -> Option<Allocation> {
        let mut ranges = pooled.ranges.lock();
        let range = ranges.0.allocate(units)?;
        ranges.1 += 1;
        Some(Allocation {
            pooled: pooled.clone(),
            offset: range.offset as usize * ALIGNMENT,
            ticket: Some((self.clone(), range)),
        })
    }

    /// Frees the empty blocks, and says whether there were any.
    pub fn trim(&self) -> bool {
        let idle = std::mem::take(&mut self.0.lock().idle);
        !idle.is_empty()
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let Some((pool, range)) = self.ticket.take() else { return };
        // Declared first, so that the driver frees these after the lock is released.
        let mut surplus = Vec::new();
        let mut blocks = pool.0.lock();
        let mut ranges = self.pooled.ranges.lock();
        ranges.0.free(range);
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
