//! The webgpu back end: one lowering to WebGPU's rules, over a [`Provider`] that is wgpu-core or the host's webgpu.h.
//!
//! WebGPU orders commands by itself, so barriers are dropped. It maps no memory that the device is using, so a block that
//! the host must reach has a *shadow* in host memory. And it forbids several ways of binding one buffer twice, which
//! `dispatch` works around.

#[cfg(feature = "webgpu")]
mod builtin;
mod device;
mod dispatch;
mod host;
mod images;
mod lowering;
mod memory;
pub mod objects;
mod pipeline;
mod provider;
mod shadows;
mod submission;

#[cfg(feature = "webgpu")]
pub use builtin::Builtin;
pub use host::{Host, HostDevice};

use super::serials::Serials;
use super::{
    Abilities, Backend, Block, BlockRequest, CompileRequest, Compiled, ImageShape, Pipeline, Properties, Region,
    Submission, Timer, handles,
};
use crate::Options;
use crate::base::Result;
use crate::program::{ImageFormat, SamplerState};
use device::SharedDevice;
use parking_lot::Mutex;
use provider::{HostBuffer, Object, Provider};
use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};
use submission::Submitter;

/// While wgpu waits, other threads cannot free memory.
const LONGEST_WAIT: Duration = Duration::from_millis(2);

/// It has one queue.
pub struct Webgpu {
    submitter: Mutex<Submitter>,
    serials: Serials,
    shared: Arc<SharedDevice>,
}

impl Webgpu {
    pub fn new(provider: impl Provider, options: &Options) -> Self {
        let shared = Arc::new(SharedDevice::new(Box::new(provider), options));
        Self { submitter: Submitter::new(shared.clone()).into(), serials: Serials::default(), shared }
    }

    /// Its provider, if that is of this type.
    pub fn provider<P: Provider>(&self) -> Option<&P> {
        (&*self.shared.provider as &dyn Any).downcast_ref()
    }

    /// `buffer` comes from this device's kind of provider.
    pub fn wrap_buffer(&self, buffer: HostBuffer, offset: usize, length: usize) -> Result<Region> {
        memory::wrap(&self.shared, buffer, offset, length)
    }

    /// The provider's buffer for one of this device's regions.
    pub fn share_buffer<'a>(&self, region: &'a Region) -> Result<&'a Object> {
        memory::share(region)
    }

    /// The address of a `WGPUComputePipeline`, if the provider is a host's.
    pub fn host_pipeline(&self, pipeline: &Pipeline) -> Option<usize> {
        self.provider::<Host>().map(|_| Host::pointer(&pipeline.handle.webgpu().primary.raw).expose_provenance())
    }
}

impl Backend for Webgpu {
    fn properties(&self) -> &Properties {
        &self.shared.properties
    }

    fn create_block(&self, request: BlockRequest) -> Result<Block> {
        memory::create_block(&self.shared, request)
    }

    unsafe fn import_block(&self, _memory: *mut u8, _size: usize) -> Result<Block> {
        fail!(Unavailable, "the webgpu back end cannot import host memory")
    }

    fn create_image(&self, shape: &ImageShape) -> Result<(handles::Image, Abilities)> {
        images::create_image(&self.shared, shape)
    }

    fn create_sampler(&self, state: SamplerState) -> Result<handles::Sampler> {
        images::create_sampler(&self.shared, state)
    }

    fn create_texels(&self, _region: &Region, _format: ImageFormat) -> Result<(handles::Texels, Abilities)> {
        fail!(Unavailable, "the webgpu back end has no texel buffers")
    }

    fn compile(&self, request: &CompileRequest) -> Result<Compiled> {
        pipeline::compile(&self.shared, request)
    }

    unsafe fn submit(&self, submission: &Submission) -> Result<()> {
        let mut submitter = self.submitter.lock();
        submission.batches.iter().try_for_each(|batch| submitter.submit(batch.commands, &self.serials, None))
    }

    unsafe fn submit_timed(&self, submission: &Submission) -> Result<Timer> {
        let (ticks, period) = (Arc::default(), self.shared.provider.description().timestamp_period);
        self.submitter.lock().submit(submission.batches[0].commands, &self.serials, Some(&ticks))?;
        Ok(Box::new(move || Ok(super::timing::intervals(&ticks.lock(), period, 64))))
    }

    fn submitted(&self, _queue: usize) -> u64 {
        self.serials.submitted()
    }

    fn completed(&self, _queue: usize) -> Result<u64> {
        // While another thread submits, the last answer will do.
        self.serials.poll(|| self.submitter.try_lock().map_or(Ok(0), |mut submitter| submitter.retire()))
    }

    fn wait(&self, _queue: usize, serial: u64, timeout: Duration) {
        let start = Instant::now();
        let unfinished = || {
            let mut submitter = self.submitter.lock();
            self.serials.poll(|| submitter.retire()).ok().and_then(|_| submitter.token(serial))
        };
        while let Some((token, left)) = unfinished().zip(timeout.checked_sub(start.elapsed())) {
            drop(self.serials.watch(self.shared.provider.wait(&token, left.min(LONGEST_WAIT))));
        }
    }

    fn trim(&self) {
        self.submitter.lock().trim();
        self.shared.forget_groups();
    }
}
