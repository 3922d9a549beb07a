//! Timestamps. Apple's GPUs take them only at the ends of a pass, so each timed dispatch has its own.

use super::device::SharedDevice;
use super::memory;
use super::owned::Owned;
use crate::backend::{Block, BlockRequest, MemoryClass};
use crate::base::Result;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;
use wgpu_hal as hal;
use wgpu_types::{self as wgt, BufferUses};

pub const TICKS_SIZE: wgt::BufferSize = wgt::BufferSize::new(size_of::<u64>() as u64).unwrap();

/// A start and an end for each dispatch of one command buffer.
pub struct Timestamps {
    pub queries: Owned<dyn hal::DynQuerySet>,
    pub count: u32,
    pub results: Block,
    nanoseconds_per_tick: f64,
}

impl Timestamps {
    pub fn new(shared: &Arc<SharedDevice>, dispatches: usize) -> Result<Self> {
        let count = 2 * dispatches as u32;
        let results = memory::block(
            shared,
            BlockRequest::new(count as usize * size_of::<u64>(), MemoryClass::Host),
            BufferUses::MAP_READ,
        )?;
        let descriptor = wgt::QuerySetDescriptor { label: None, ty: wgt::QueryType::Timestamp, count };
        // SAFETY: the device has timestamps, and a piece of a list has fewer dispatches than a set can hold.
        let (queries, period) =
            unsafe { (shared.device.create_query_set(&descriptor)?, shared.queue.get_timestamp_period()) };
        Ok(Self { queries: shared.own(queries), count, results, nanoseconds_per_tick: period.into() })
    }

    pub fn around(&self, dispatch: u32) -> hal::PassTimestampWrites<'_, dyn hal::DynQuerySet> {
        hal::PassTimestampWrites {
            query_set: &*self.queries,
            beginning_of_pass_write_index: Some(2 * dispatch),
            end_of_pass_write_index: Some(2 * dispatch + 1),
        }
    }

    /// Call it once the command buffer has finished.
    pub fn read(&self) -> Result<Vec<Range<Duration>>> {
        let mapped = self.results.mapping.map_or(std::ptr::null_mut(), |mapping| mapping.start.as_ptr());
        let bytes: &[u8] = slice!(mapped, self.count as usize * size_of::<u64>());
        let time = |ticks| Duration::from_nanos((u64::from_ne_bytes(ticks) as f64 * self.nanoseconds_per_tick) as u64);
        Ok(bytes.as_chunks().0.as_chunks().0.iter().map(|&[start, end]| time(start)..time(end)).collect())
    }
}
