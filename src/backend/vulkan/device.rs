//! The Vulkan device and its queues' counters, which each of its objects keeps alive.

use super::capabilities::Capabilities;
use crate::Options;
use crate::backend::Properties;
use crate::backend::serials::{Serials, device_lost};
use crate::base::{Error, Result};
use ash::{ext, khr, vk};
use parking_lot::Mutex;
use std::sync::atomic::AtomicU64;

pub struct SharedDevice {
    pub device: ash::Device,
    pub push_descriptors: khr::push_descriptor::Device,
    pub host_memory: ext::external_memory_host::Device,
    pub memory_types: vk::PhysicalDeviceMemoryProperties,
    /// Bytes of device memory that the host has mapped although it cannot cache them.
    pub window_used: AtomicU64,
    /// Zero without the extension.
    pub max_push_descriptors: usize,
    pub family: u32,
    /// There may be fewer of these than of `counters`, and then they are shared in turn.
    pub queues: Vec<Mutex<vk::Queue>>,
    pub counters: Vec<Counter>,
    pub properties: Properties,
    pub options: Options,
    /// Last, since it keeps the instance.
    pub adapter: wgpu_hal::vulkan::Adapter,
}

/// Counts one queue's submissions.
pub struct Counter {
    pub semaphore: vk::Semaphore,
    pub serials: Serials,
}

impl Drop for SharedDevice {
    fn drop(&mut self) {
        // SAFETY: every object of the device holds this value, and every submission has finished.
        unsafe {
            self.counters.iter().for_each(|counter| self.device.destroy_semaphore(counter.semaphore, None));
            self.device.destroy_device(None);
        }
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

impl SharedDevice {
    pub fn open(exposed: wgpu_hal::ExposedAdapter<wgpu_hal::api::Vulkan>, options: &Options) -> Result<Self> {
        let adapter = exposed.adapter;
        let (instance, physical) = (adapter.shared_instance().raw_instance(), adapter.raw_physical_device());
        let mut capabilities = Capabilities::query(&adapter)?;
        let mut properties = capabilities.properties(&exposed.info.name);
        let (family, queue_count) = (capabilities.family, properties.queue_count);
        if options.force.queues {
            properties.queue_count = crate::backend::MAX_QUEUES;
        }
        let names: Vec<_> = capabilities.extensions.iter().map(|name| name.as_ptr()).collect();
        let priorities = vec![1.0; queue_count];
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&priorities)];
        let (memory_types, max_push_descriptors) = (capabilities.memory, capabilities.max_push_descriptors());
        let mut features = capabilities.feature_chain();
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .push_next(&mut features);

        // SAFETY: the device is made from this adapter with only what it offers, and `this` destroys it on an early
        // return.
        unsafe {
            let device = instance.create_device(physical, &info, None)?;
            let mut this = Self {
                push_descriptors: khr::push_descriptor::Device::new(instance, &device),
                host_memory: ext::external_memory_host::Device::new(instance, &device),
                memory_types,
                window_used: AtomicU64::new(0),
                max_push_descriptors: if options.force.descriptor_sets { 0 } else { max_push_descriptors },
                family,
                queues: (0..queue_count).map(|index| device.get_device_queue(family, index as u32).into()).collect(),
                counters: Vec::new(),
                device,
                properties,
                options: options.clone(),
                adapter,
            };
            for _ in 0..this.properties.queue_count {
                let mut counting = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
                let info = vk::SemaphoreCreateInfo::default().push_next(&mut counting);
                let semaphore = this.device.create_semaphore(&info, None)?;
                this.counters.push(Counter { semaphore, serials: Serials::default() });
            }
            Ok(this)
        }
    }

    pub fn physical(&self) -> vk::PhysicalDeviceProperties {
        self.adapter.physical_device_capabilities().properties()
    }

    /// A loss that any queue has seen.
    pub fn check_not_lost(&self) -> Result<()> {
        self.counters.iter().try_for_each(|counter| counter.serials.check_not_lost())
    }

    /// Vulkan lists the plainer and the faster types first.
    pub fn memory_type(&self, allowed: u32, flags: vk::MemoryPropertyFlags) -> Result<u32> {
        let fits =
            |(kind, index): &(&vk::MemoryType, u32)| allowed >> index & 1 != 0 && kind.property_flags.contains(flags);
        let found = self.memory_types.memory_types_as_slice().iter().zip(0..).find(fits);
        found.map(|(_, index)| index).ok_or_else(|| error!(Unavailable, "the device has no {flags:?} memory for this"))
    }
}
