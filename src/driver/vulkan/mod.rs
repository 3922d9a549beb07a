//! The Vulkan back end: raw Vulkan on a device that wgpu-hal finds and opens. Only that gives
//! reusable command buffers, push descriptors, specialisation and required subgroup sizes.

mod capabilities;
mod code;
mod descriptors;
mod encoder;
mod extensions;
mod hazards;
mod images;
mod memory;
mod pipeline;
mod submission;
mod timestamps;

use super::backend::{Backend, Block, CompileRequest, Compiled, MemoryClass, Native, Properties, Timer};
use super::command_list::CommandList;
use super::image::{Abilities, ImageShape};
use super::memory::Region;
use super::serials::{Serials, device_lost};
use crate::Options;
use crate::base::{Error, Result};
use crate::program::{ImageFormat, SamplerState};
use ash::{ext, khr, vk};
use capabilities::Capabilities;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Duration;
use submission::Submitter;
use timestamps::Timestamps;

pub struct Vulkan {
    submitter: Mutex<Submitter>,
    properties: Properties,
    options: Options,
    shared: Arc<Shared>,
}

/// The device, which each of its objects keeps alive.
struct Shared {
    device: ash::Device,
    push_descriptors: khr::push_descriptor::Device,
    host_memory: ext::external_memory_host::Device,
    memory_types: vk::PhysicalDeviceMemoryProperties,
    /// Zero without the extension.
    max_push_descriptors: usize,
    family: u32,
    /// Counts finished submissions.
    timeline: vk::Semaphore,
    serials: Serials,
    /// Dropped in this order: wgpu-hal's objects, the device, and the adapter with its instance.
    opened: wgpu_hal::OpenDevice<wgpu_hal::api::Vulkan>,
    _owner: Owner,
    adapter: wgpu_hal::vulkan::Adapter,
}

/// Destroys the device. Left to wgpu-hal, it would leak when that fails to set itself up.
struct Owner(ash::Device);

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: every object of the device holds the `Shared` that this is in.
        unsafe { self.0.destroy_device(None) }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // SAFETY: every submission held this value until it was retired.
        unsafe { self.device.destroy_semaphore(self.timeline, None) }
    }
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => error!(ResourceExhausted, "the device is out of memory"),
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_TOO_MANY_OBJECTS => {
                error!(ResourceExhausted, "the Vulkan driver reports {result:?}")
            }
            vk::Result::ERROR_DEVICE_LOST => device_lost(),
            _ => error!(Internal, "the Vulkan driver reports {result:?}"),
        }
    }
}

impl Vulkan {
    fn physical(&self) -> vk::PhysicalDeviceProperties {
        self.shared.adapter.physical_device_capabilities().properties()
    }

    pub fn open(exposed: wgpu_hal::ExposedAdapter<wgpu_hal::api::Vulkan>, options: &Options) -> Result<Self> {
        let (adapter, name) = (&exposed.adapter, &exposed.info.name);
        let (instance, physical) = (adapter.shared_instance().raw_instance(), adapter.raw_physical_device());
        let mut capabilities = Capabilities::query(adapter)?;
        let family = capabilities.family;
        let mut extensions = adapter.required_device_extensions(wgpu_types::Features::empty());
        extensions.extend(&capabilities.extensions);
        extensions.sort();
        extensions.dedup();
        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let properties = capabilities.properties(name);
        let (memory_types, max_push_descriptors) = (capabilities.memory, capabilities.max_push_descriptors());
        let mut features = capabilities.feature_chain();
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .push_next(&mut features);
        let mut counting = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);

        // SAFETY: the device is made from this adapter with only what it offers, and wgpu-hal is
        // told the same extensions and queue.
        let shared = unsafe {
            let device = instance.create_device(physical, &info, None)?;
            let owner = Owner(device.clone());
            let hints = wgpu_types::MemoryHints::default();
            let opened = adapter.device_from_raw(
                device.clone(),
                Some(Box::new(|| {})),
                &extensions,
                Default::default(),
                &exposed.capabilities.limits,
                &hints,
                family,
                0,
            );
            let opened = opened.map_err(|cause| match cause {
                wgpu_hal::DeviceError::OutOfMemory => error!(ResourceExhausted, "there is no memory to open {name}"),
                _ => error!(Unavailable, "cannot open {name}: {cause}"),
            })?;
            Arc::new(Shared {
                push_descriptors: khr::push_descriptor::Device::new(instance, &device),
                host_memory: ext::external_memory_host::Device::new(instance, &device),
                memory_types,
                max_push_descriptors: if options.force.descriptor_sets { 0 } else { max_push_descriptors },
                family,
                timeline: device
                    .create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut counting), None)?,
                serials: Serials::default(),
                device,
                opened,
                _owner: owner,
                adapter: exposed.adapter,
            })
        };
        let submitter = Submitter::new(shared.clone(), shared.opened.device.raw_queue()).into();
        Ok(Self { submitter, properties, options: options.clone(), shared })
    }
}

impl Backend for Vulkan {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn create_block(&self, size: usize, class: MemoryClass) -> Result<Block> {
        memory::create(self, size, class)
    }

    fn import_block(&self, memory: *mut u8, size: usize) -> Result<Block> {
        memory::import(self, memory, size)
    }

    fn create_image(&self, shape: &ImageShape) -> Result<(Native, Abilities)> {
        images::create_image(self, shape)
    }

    fn create_sampler(&self, state: SamplerState) -> Result<Native> {
        images::create_sampler(self, state)
    }

    fn create_texels(&self, region: &Region, format: ImageFormat) -> Result<(Native, Abilities)> {
        images::create_texels(self, region, format)
    }

    fn compile(&self, request: &CompileRequest) -> Result<Compiled> {
        pipeline::compile(self, request)
    }

    fn submit(&self, list: &CommandList) -> Result<()> {
        self.shared.serials.check_not_lost()?;
        self.submitter.lock().submit(list)
    }

    fn has_timestamps(&self) -> bool {
        self.physical().limits.timestamp_compute_and_graphics == vk::TRUE
    }

    fn submit_timed(&self, list: &CommandList) -> Result<Timer> {
        self.shared.serials.check_not_lost()?;
        let (timestamps, period) =
            (Timestamps::new(&self.shared, list.dispatch_count())?, self.physical().limits.timestamp_period);
        self.submitter.lock().submit_timed(list, timestamps.clone())?;
        Ok(Box::new(move || timestamps.read(period)))
    }

    fn submitted(&self) -> u64 {
        self.shared.serials.submitted()
    }

    fn completed(&self) -> Result<u64> {
        let shared = &self.shared;
        // SAFETY: the semaphore is this device's.
        shared.serials.poll(|| unsafe { shared.device.get_semaphore_counter_value(shared.timeline) })
    }

    fn wait(&self, serial: u64, timeout: Duration) {
        let (semaphores, values) = ([self.shared.timeline], [serial]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the semaphore is this device's. The caller learns the outcome from `completed`.
        drop(self.shared.serials.watch(
            match unsafe { self.shared.device.wait_semaphores(&info, timeout.as_nanos() as u64) } {
                Err(vk::Result::TIMEOUT) => Ok(()),
                other => other,
            },
        ));
    }
}
