//! The part of a semaphore that the host's own device work can see.
//!
//! Its timeline rises in three ways: by the host's work, by ours, and by [`Shared::keep_up`] for all else that raises the
//! semaphore. Vulkan lets none of them lower it or overtake a pending signal.

use crate::backend::Timeline;
use std::collections::VecDeque;
use std::sync::Arc;

pub struct Shared {
    pub timeline: Arc<Timeline>,
    /// What submitted work will signal on the device, in rising order.
    sent: VecDeque<u64>,
    /// Work that was running when the semaphore became shared signals up to this value, and does so on the host.
    last_on_host: u64,
}

impl Shared {
    pub fn new(timeline: Timeline, last_on_host: u64) -> Self {
        Self { timeline: Arc::new(timeline), sent: VecDeque::new(), last_on_host }
    }

    /// Says whether work may signal `value` on the device, and if so expects it to.
    pub fn send(&mut self, value: u64) -> bool {
        let is_next = |now| now >= self.last_on_host && value > self.sent.back().map_or(now, |&last| last.max(now));
        let may_send = self.timeline.value().is_ok_and(is_next);
        self.sent.extend(may_send.then_some(value));
        may_send
    }

    /// The work that was to signal `value` has ended, or will never run.
    pub fn forget(&mut self, value: u64) {
        self.sent.binary_search(&value).map(|index| self.sent.remove(index)).ok();
    }

    /// Raises the timeline to `value`, or as near as pending signals allow.
    pub fn keep_up(&self, value: u64) {
        let value = self.sent.front().map_or(value, |next| value.min(next - 1));
        let raised =
            self.timeline.value().and_then(|now| if now < value { self.timeline.signal(value) } else { Ok(()) });
        if let Err(error) = raised {
            log!(Warning, "a VkSemaphore could not be signalled: {error}");
        }
    }
}
