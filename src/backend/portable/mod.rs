//! The portable back end: one lowering to wgpu-hal, for Metal, DX12 and Vulkan.
//!
//! It keeps to the strictest of the three everywhere, so that a run on Vulkan tests the paths that
//! the others take. That is mostly DX12, where a whole buffer is in one state at a time.

mod device;
mod dispatch;
mod encoder;
mod failures;
mod images;
mod lowering;
mod memory;
pub mod objects;
mod owned;
mod pipeline;
mod submission;
mod timing;
mod transfer;

use super::{
    Abilities, Backend, Block, BlockRequest, CompileRequest, Compiled, ImageShape, Properties, Region, Submission,
    Timer, handles,
};
use crate::Options;
use crate::base::Result;
use crate::program::{ImageFormat, SamplerState};
use device::SharedDevice;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Duration;
use submission::{Counter, Submitter};

/// It has one queue.
pub struct Portable {
    submitter: Mutex<Submitter>,
    counter: Counter,
    shared: Arc<SharedDevice>,
}

impl Portable {
    pub fn open(exposed: wgpu_hal::DynExposedAdapter, options: &Options) -> Result<Self> {
        let shared = Arc::new(SharedDevice::open(exposed, options)?);
        Ok(Self { submitter: Submitter::new(shared.clone()).into(), counter: Counter::new(&shared)?, shared })
    }
}

impl Backend for Portable {
    fn properties(&self) -> &Properties {
        &self.shared.properties
    }

    fn create_block(&self, request: BlockRequest) -> Result<Block> {
        memory::create_block(&self.shared, request)
    }

    unsafe fn import_block(&self, _memory: *mut u8, _size: usize) -> Result<Block> {
        fail!(Unavailable, "the portable back end cannot import host memory")
    }

    fn create_image(&self, shape: &ImageShape) -> Result<(handles::Image, Abilities)> {
        images::create_image(&self.shared, shape)
    }

    fn create_sampler(&self, state: SamplerState) -> Result<handles::Sampler> {
        images::create_sampler(&self.shared, state)
    }

    fn create_texels(&self, _region: &Region, _format: ImageFormat) -> Result<(handles::Texels, Abilities)> {
        fail!(Unavailable, "the portable back end has no texel buffers")
    }

    fn compile(&self, request: &CompileRequest) -> Result<Compiled> {
        pipeline::compile(&self.shared, request)
    }

    unsafe fn submit(&self, submission: &Submission) -> Result<()> {
        let mut submitter = self.submitter.lock();
        // SAFETY: the caller's contract.
        submission.batches.iter().try_for_each(|batch| unsafe { submitter.submit(batch.commands, &self.counter, None) })
    }

    unsafe fn submit_timed(&self, submission: &Submission) -> Result<Timer> {
        let mut pieces = Vec::new();
        // SAFETY: the caller's contract.
        unsafe { self.submitter.lock().submit(submission.batches[0].commands, &self.counter, Some(&mut pieces)) }?;
        Ok(Box::new(move || Ok(pieces.iter().map(|piece| piece.read()).collect::<Result<Vec<_>>>()?.concat())))
    }

    fn submitted(&self, _queue: usize) -> u64 {
        self.counter.serials.submitted()
    }

    fn completed(&self, _queue: usize) -> Result<u64> {
        let completed = self.counter.completed()?;
        // Metal's command buffers hold on to their memory until they are released.
        if let Some(mut submitter) = self.submitter.try_lock() {
            submitter.retire(completed);
        }
        Ok(completed)
    }

    fn wait(&self, _queue: usize, serial: u64, timeout: Duration) {
        self.counter.wait(serial, timeout);
    }

    fn trim(&self) {
        self.submitter.lock().trim();
    }
}
