//! The Vulkan back end: raw Vulkan, on a device of Halyard's own or on the host's. Only that gives reusable command
//! buffers, push descriptors, several queues, specialisation and required subgroup sizes.

mod barriers;
mod capabilities;
mod code;
mod debug;
mod descriptors;
mod device;
mod encoder;
mod extensions;
mod host;
mod images;
pub mod instance;
mod matrices;
mod memory;
pub mod objects;
mod physical;
mod pipeline;
mod sharing;
mod submission;
mod timing;

pub use capabilities::Advice;
pub use host::{HostDevice, QueueLock};
pub use physical::PhysicalDevice;
pub use sharing::{HostBuffer, HostImage, Sharing};

use super::{
    Abilities, Backend, Block, BlockRequest, Commands, CompileRequest, Compiled, ImageShape, Properties, Region,
    Submission, Timer, handles,
};
use crate::Options;
use crate::base::Result;
use crate::program::{ImageFormat, SamplerState};
use ash::vk;
use device::{Counter, SharedDevice};
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Duration;
use submission::Submitter;
use timing::Timestamps;

pub struct Vulkan {
    /// One for each queue.
    submitters: Vec<Mutex<Submitter>>,
    shared: Arc<SharedDevice>,
}

impl Vulkan {
    pub fn open(physical: PhysicalDevice, options: &Options) -> Result<Self> {
        SharedDevice::open(physical, options).map(Self::on)
    }

    /// # Safety
    /// `host` is true to its device, which outlasts the result and all that is made from it.
    pub unsafe fn wrap(host: HostDevice, options: &Options) -> Result<Self> {
        // SAFETY: the caller's contract.
        unsafe { SharedDevice::wrap(host, options) }.map(Self::on)
    }

    /// `device` is its number.
    pub fn sharing(&self, device: usize) -> Sharing<'_> {
        Sharing { shared: &self.shared, device }
    }

    fn on(shared: SharedDevice) -> Self {
        let shared = Arc::new(shared);
        let submitters = (0..shared.counters.len()).map(|queue| Submitter::new(shared.clone(), queue).into()).collect();
        Self { submitters, shared }
    }
}

impl Backend for Vulkan {
    fn properties(&self) -> &Properties {
        &self.shared.properties
    }

    fn create_block(&self, request: BlockRequest) -> Result<Block> {
        memory::create(&self.shared, request)
    }

    unsafe fn import_block(&self, memory: *mut u8, size: usize) -> Result<Block> {
        // SAFETY: the caller's contract.
        unsafe { memory::import(&self.shared, memory, size) }
    }

    unsafe fn read(&self, source: &Region, bytes: &mut [u8]) -> Result<()> {
        memory::refresh(source)?;
        // SAFETY: the caller's contract.
        unsafe { source.read_mapped(bytes) }
    }

    fn create_image(&self, shape: &ImageShape) -> Result<(handles::Image, Abilities)> {
        images::create_image(&self.shared, shape)
    }

    fn create_sampler(&self, state: SamplerState) -> Result<handles::Sampler> {
        images::create_sampler(&self.shared, state)
    }

    fn create_texels(&self, region: &Region, format: ImageFormat) -> Result<(handles::Texels, Abilities)> {
        images::create_texels(&self.shared, region, format)
    }

    fn compile(&self, request: &CompileRequest) -> Result<Compiled> {
        pipeline::compile(&self.shared, request)
    }

    fn encode(&self, commands: &Commands) -> Result<Option<handles::Encoded>> {
        encoder::encode_reusable(&self.shared, commands).map(|encoded| Some(handles::Encoded::Vulkan(encoded)))
    }

    unsafe fn submit(&self, submission: &Submission) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { self.submitters[submission.queue].lock().submit(submission, None) }
    }

    unsafe fn submit_timed(&self, submission: &Submission) -> Result<Timer> {
        self.shared.check_not_lost()?;
        let timestamps = Timestamps::new(&self.shared, submission.batches[0].commands.dispatches().count())?;
        // SAFETY: the caller's contract.
        unsafe { self.submitters[submission.queue].lock().submit(submission, Some(&timestamps)) }?;
        Ok(Box::new(move || timestamps.read()))
    }

    fn submitted(&self, queue: usize) -> u64 {
        self.shared.counters[queue].serials.submitted()
    }

    fn completed(&self, queue: usize) -> Result<u64> {
        let Counter { semaphore, serials } = &self.shared.counters[queue];
        self.shared.check_not_lost()?;
        // SAFETY: the semaphore is this device's.
        serials.poll(|| unsafe { self.shared.device.get_semaphore_counter_value(*semaphore) })
    }

    fn wait(&self, queue: usize, serial: u64, timeout: Duration) {
        let Counter { semaphore, serials } = &self.shared.counters[queue];
        let (semaphores, values) = ([*semaphore], [serial]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the semaphore is this device's. The caller learns the outcome from `completed`.
        drop(serials.watch(match unsafe { self.shared.device.wait_semaphores(&info, timeout.as_nanos() as u64) } {
            Err(vk::Result::TIMEOUT) => Ok(()),
            other => other,
        }));
    }

    fn trim(&self) {
        self.submitters.iter().for_each(|submitter| submitter.lock().free_finished(0));
    }
}
