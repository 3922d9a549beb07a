//! The portable back end: one lowering to wgpu-hal, for Metal, DX12 and Vulkan.
//!
//! It keeps to the strictest of the three everywhere, so that a run on Vulkan tests the paths that
//! the others take. That is mostly DX12, where a whole buffer is in one state at a time.

mod capabilities;
mod dispatch;
mod encoder;
mod images;
mod memory;
mod owned;
mod pipeline;
mod submission;
mod timing;
mod transfer;

use super::backend::{Backend, Block, CompileRequest, Compiled, MemoryClass, Native, Properties, Timer};
use super::command_list::CommandList;
use super::image::{Abilities, ImageShape};
use super::memory::Region;
use super::serials::{Serials, device_lost};
use crate::Options;
use crate::base::{Error, Result};
use crate::program::{ImageFormat, SamplerState};
use ash::vk;
use owned::Owned;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Duration;
use submission::Submitter;
use wgpu_hal::{self as hal, DeviceError};

pub struct Portable {
    submitter: Mutex<Submitter>,
    timeline: Timeline,
    properties: Properties,
    options: Options,
    shared: Arc<Shared>,
}

/// The device, which each of its objects keeps alive. The fields are in the order that they must drop.
struct Shared {
    queue: Box<dyn hal::DynQueue>,
    device: Box<dyn hal::DynDevice>,
    /// With only the features that were turned on.
    exposed: hal::DynExposedAdapter,
}

/// Counts submissions.
struct Timeline {
    fence: Owned<dyn hal::DynFence>,
    serials: Serials,
}

impl From<DeviceError> for Error {
    fn from(cause: DeviceError) -> Self {
        match cause {
            DeviceError::OutOfMemory => error!(ResourceExhausted, "the device is out of memory"),
            DeviceError::Lost => device_lost(),
            DeviceError::Unexpected => error!(Internal, "the device's driver reports an unexpected error"),
        }
    }
}

impl Timeline {
    fn completed(&self) -> Result<u64> {
        // SAFETY: the fence is this device's.
        self.serials.poll(|| unsafe { self.fence.device().get_fence_value(&*self.fence) })
    }

    /// The caller learns the outcome from `completed`.
    fn wait(&self, serial: u64, timeout: Duration) {
        // SAFETY: the fence is this device's, and the serial has been submitted.
        drop(self.serials.watch(unsafe { self.fence.device().wait(&*self.fence, serial, Some(timeout)) }));
    }
}

impl Portable {
    pub fn open(mut exposed: hal::DynExposedAdapter, options: &Options) -> Result<Self> {
        exposed.features &= capabilities::WANTED;
        let mut properties = capabilities::properties(&exposed)?;
        // Blocks are pooled already, so wgpu-hal's own pool should hold little in reserve.
        let hints = wgpu_types::MemoryHints::MemoryUsage;
        let (features, limits) = (exposed.features, &exposed.capabilities.limits);
        // wgpu knows neither of these, which every device of Vulkan 1.2 has.
        let mut layouts =
            vk::PhysicalDeviceUniformBufferStandardLayoutFeatures::default().uniform_buffer_standard_layout(true);
        let mut types =
            vk::PhysicalDeviceShaderSubgroupExtendedTypesFeatures::default().shader_subgroup_extended_types(true);
        let (layouts, types) = (&mut layouts, &mut types);
        // SAFETY: the features and limits are the adapter's own.
        let opened = unsafe {
            match exposed.adapter.as_any().downcast_ref::<hal::vulkan::Adapter>() {
                Some(it) if it.physical_device_capabilities().properties().api_version >= vk::API_VERSION_1_2 => {
                    let add: Box<hal::vulkan::CreateDeviceCallback> =
                        Box::new(|it| *it.create_info = it.create_info.push_next(layouts).push_next(types));
                    it.open_with_callback(features, limits, &hints, Some(add)).map(Into::into)
                }
                vulkan => {
                    if vulkan.is_some() {
                        properties.features.remove("shaderSubgroupExtendedTypes");
                    }
                    exposed.adapter.open(features, limits, &hints)
                }
            }
        };
        let hal::DynOpenDevice { device, queue } =
            opened.map_err(|cause| error!(Unavailable, "cannot open {}: {cause}", properties.name))?;
        let shared = Arc::new(Shared { queue, device, exposed });
        // SAFETY: making a fence has no conditions.
        let fence = shared.own(unsafe { shared.device.create_fence() }?);
        Ok(Self {
            submitter: Submitter::new(shared.clone()).into(),
            timeline: Timeline { fence, serials: Serials::default() },
            properties,
            options: options.clone(),
            shared,
        })
    }
}

impl Backend for Portable {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn create_block(&self, size: usize, class: MemoryClass) -> Result<Block> {
        memory::create_block(self, size, class)
    }

    fn import_block(&self, _memory: *mut u8, _size: usize) -> Result<Block> {
        fail!(Unavailable, "the portable back end cannot import host memory")
    }

    fn create_image(&self, shape: &ImageShape) -> Result<(Native, Abilities)> {
        images::create_image(&self.shared, shape)
    }

    fn create_sampler(&self, state: SamplerState) -> Result<Native> {
        images::create_sampler(&self.shared, state)
    }

    fn create_texels(&self, _region: &Region, _format: ImageFormat) -> Result<(Native, Abilities)> {
        fail!(Unavailable, "the portable back end has no texel buffers")
    }

    fn compile(&self, request: &CompileRequest) -> Result<Compiled> {
        pipeline::compile(self, request)
    }

    fn submit(&self, list: &CommandList) -> Result<()> {
        self.submitter.lock().submit(list, &self.timeline, None)
    }

    fn has_timestamps(&self) -> bool {
        self.shared.exposed.features.contains(wgpu_types::Features::TIMESTAMP_QUERY)
    }

    fn submit_timed(&self, list: &CommandList) -> Result<Timer> {
        let mut pieces = Vec::new();
        self.submitter.lock().submit(list, &self.timeline, Some(&mut pieces))?;
        Ok(Box::new(move || Ok(pieces.iter().map(|piece| piece.read()).collect::<Result<Vec<_>>>()?.concat())))
    }

    fn submitted(&self) -> u64 {
        self.timeline.serials.submitted()
    }

    fn completed(&self) -> Result<u64> {
        let completed = self.timeline.completed()?;
        // Metal's command buffers hold on to their memory until they are released.
        if let Some(mut submitter) = self.submitter.try_lock() {
            submitter.retire(completed);
        }
        Ok(completed)
    }

    fn wait(&self, serial: u64, timeout: Duration) {
        self.timeline.wait(serial, timeout);
    }
}
