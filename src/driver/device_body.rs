//! What a HAL device holds: a GPU, with a queue and an allocator.

use crate::base::Ref;
use crate::device::queue::Worker;
use crate::device::{Gpu, Queue};
use crate::hal::Allocator;
use crate::hal::channel::ChannelProvider;
use parking_lot::Mutex;
use std::path::PathBuf;
use std::sync::Arc;

pub struct HalDevice {
    /// First, so that the queue has emptied before the rest goes.
    pub(super) worker: Worker,
    pub(super) identifier: Vec<u8>,
    pub(super) allocator: Mutex<Ref<Allocator>>,
    /// The first, which the host may have replaced since.
    pub(super) own_allocator: Ref<Allocator>,
    pub(super) channel_provider: Mutex<Option<Ref<ChannelProvider>>>,
    /// Where the trace that profiling began is to go.
    pub(super) trace_path: Mutex<Option<PathBuf>>,
}

impl HalDevice {
    pub fn queue(&self) -> &Arc<Queue> {
        &self.worker.queue
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.queue().gpu
    }
}
