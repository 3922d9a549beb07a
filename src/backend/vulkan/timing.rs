//! A timestamp before and after each dispatch of one submission.

use super::device::SharedDevice;
use crate::base::Result;
use ash::vk;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

pub struct Timestamps {
    shared: Arc<SharedDevice>,
    pub pool: vk::QueryPool,
    pub count: u32,
}

impl Drop for Timestamps {
    fn drop(&mut self) {
        // SAFETY: the encoder that writes to the pool holds it until its submission is done.
        unsafe { self.shared.device.destroy_query_pool(self.pool, None) }
    }
}

impl Timestamps {
    pub fn new(shared: &Arc<SharedDevice>, dispatches: usize) -> Result<Arc<Self>> {
        let count = 2 * dispatches as u32;
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(count);
        // SAFETY: the count is not zero.
        let pool = unsafe { shared.device.create_query_pool(&info, None) }?;
        Ok(Arc::new(Self { shared: shared.clone(), pool, count }))
    }

    /// Call it once the submission is done.
    pub fn read(&self) -> Result<Vec<Range<Duration>>> {
        let mut ticks = vec![0u64; self.count as usize];
        // SAFETY: there is room for every query, and each has been written.
        unsafe {
            self.shared.device.get_query_pool_results(
                self.pool,
                0,
                &mut ticks,
                vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT,
            )
        }?;
        let SharedDevice { physical, family, .. } = &*self.shared;
        let bits = physical.families[*family as usize].timestamp_valid_bits;
        Ok(crate::backend::timing::intervals(&ticks, physical.properties.limits.timestamp_period, bits))
    }
}
