//! Timestamps. Apple's GPUs take them only at the ends of a pass, so each timed dispatch has its own.

use super::device::SharedDevice;
use super::memory;
use super::owned::Owned;
use crate::backend::{Block, BlockRequest, MemoryClass, timing};
use crate::base::Result;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;
use wgpu_hal as hal;
use wgpu_types as wgt;

pub const TICKS_SIZE: wgt::BufferSize = wgt::BufferSize::new(size_of::<u64>() as u64).unwrap();

/// A start and an end for each dispatch of one command buffer. It lasts only until that has finished.
pub struct Timestamps {
    pub queries: Owned<dyn hal::DynQuerySet>,
    pub count: u32,
    pub ticks: Arc<Ticks>,
}

/// The queries' results, which last until they have been read.
pub struct Ticks {
    pub block: Block,
    count: usize,
    period: f32,
    bits: u32,
}

impl Timestamps {
    pub fn new(shared: &Arc<SharedDevice>, dispatches: usize) -> Result<Self> {
        let count = 2 * dispatches as u32;
        let block = memory::block(
            shared,
            BlockRequest::new(count as usize * size_of::<u64>(), MemoryClass::Host),
            memory::for_reading(shared),
        )?;
        let descriptor = wgt::QuerySetDescriptor { label: None, ty: wgt::QueryType::Timestamp, count };
        // SAFETY: the device has timestamps, and a piece of a list has fewer dispatches than a set can hold.
        let (queries, period) =
            unsafe { (shared.device.create_query_set(&descriptor)?, shared.queue.get_timestamp_period()) };
        let ticks = Arc::new(Ticks { block, count: count as usize, period, bits: shared.timestamp_bits });
        Ok(Self { queries: shared.own(queries), count, ticks })
    }

    pub fn around(&self, dispatch: u32) -> hal::PassTimestampWrites<'_, dyn hal::DynQuerySet> {
        hal::PassTimestampWrites {
            query_set: &*self.queries,
            beginning_of_pass_write_index: Some(2 * dispatch),
            end_of_pass_write_index: Some(2 * dispatch + 1),
        }
    }
}

impl Ticks {
    /// Call it once the command buffer has finished.
    pub fn read(&self) -> Result<Vec<Range<Duration>>> {
        let mapped = self.block.mapping.map_or(std::ptr::null_mut(), |mapping| mapping.start.as_ptr());
        Ok(timing::intervals(slice!(mapped.cast::<u64>(), self.count), self.period, self.bits))
    }
}
