//! The Vulkan device and its queues' counters, which each of its objects keeps alive.

use super::capabilities::{Advice, Capabilities};
use super::host::{HostDevice, QueueLock};
use super::instance;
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
    pub memory_files: khr::external_memory_fd::Device,
    pub semaphore_files: khr::external_semaphore_fd::Device,
    /// None unless the instance has `VK_EXT_debug_utils`.
    pub debug_utils: Option<ext::debug_utils::Device>,
    pub uuid: [u8; vk::UUID_SIZE],
    pub memory_types: vk::PhysicalDeviceMemoryProperties,
    /// Bytes of device memory that the host has mapped although it cannot cache them.
    pub window_used: AtomicU64,
    /// Zero without the extension.
    pub max_push_descriptors: usize,
    pub family: u32,
    /// Every family that may use what is allocated, this one among them.
    families: Vec<u32>,
    /// There may be fewer of these than of `counters`, and then they are shared in turn.
    queues: Vec<Mutex<vk::Queue>>,
    host_lock: Option<Box<dyn QueueLock>>,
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
            if !self.properties.is_hosts {
                self.device.destroy_device(None);
            }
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
        let Advice { info, capabilities, .. } = &Advice::new(&exposed.adapter, options.prefers_compute_family)?;
        let (instance, physical) = instance::of(&exposed.adapter);
        let queues: Vec<_> = (0..capabilities.queue_count() as u32).collect();
        // SAFETY: the device is made from this adapter with only what it offers, and with these queues.
        unsafe {
            let device = instance.create_device(physical, info, None)?;
            Self::on(device, exposed, capabilities, &queues, options).with_counters()
        }
    }

    /// # Safety
    /// As for [`Vulkan::wrap`](super::Vulkan::wrap).
    pub unsafe fn wrap(host: HostDevice, options: &Options) -> Result<Self> {
        // SAFETY: the caller's contract.
        unsafe {
            let (exposed, stated) = (instance::adapter(&host.instance, host.physical)?, host.stated()?);
            let mut capabilities = Capabilities::query(&exposed.adapter, false)?;
            let (queues, family_properties) = host.queues()?;
            capabilities.restrict(&stated);
            (capabilities.family, capabilities.family_properties) = (host.family, family_properties);
            let mut this = Self::on(host.load()?, exposed, &capabilities, &queues, options);
            (this.properties.is_hosts, this.families, this.host_lock) = (true, host.families(), host.lock);
            this.with_counters()
        }
    }

    /// # Safety
    /// The device is the adapter's, and has these capabilities, and these queues of their family.
    unsafe fn on(
        device: ash::Device,
        exposed: wgpu_hal::ExposedAdapter<wgpu_hal::api::Vulkan>,
        capabilities: &Capabilities,
        queues: &[u32],
        options: &Options,
    ) -> Self {
        let (adapter, family) = (exposed.adapter, capabilities.family);
        let (instance, _) = instance::of(&adapter);
        let has_names = adapter.shared_instance().extensions().contains(&ext::debug_utils::NAME);
        let queue_count = if options.force.queues { crate::backend::MAX_QUEUES } else { queues.len() };
        Self {
            push_descriptors: khr::push_descriptor::Device::new(instance, &device),
            host_memory: ext::external_memory_host::Device::new(instance, &device),
            memory_files: khr::external_memory_fd::Device::new(instance, &device),
            semaphore_files: khr::external_semaphore_fd::Device::new(instance, &device),
            debug_utils: has_names.then(|| ext::debug_utils::Device::new(instance, &device)),
            uuid: capabilities.limits_1_1.device_uuid,
            memory_types: capabilities.memory,
            window_used: AtomicU64::new(0),
            max_push_descriptors: if options.force.descriptor_sets { 0 } else { capabilities.max_push_descriptors() },
            family,
            families: vec![family],
            // SAFETY: the caller's contract.
            queues: queues.iter().map(|&index| unsafe { device.get_device_queue(family, index) }.into()).collect(),
            host_lock: None,
            counters: Vec::new(),
            device,
            properties: Properties { queue_count, ..capabilities.properties(&exposed.info.name) },
            options: options.clone(),
            adapter,
        }
    }

    fn with_counters(mut self) -> Result<Self> {
        for _ in 0..self.properties.queue_count {
            let semaphore = self.create_timeline(0, Default::default())?;
            self.counters.push(Counter { semaphore, serials: Serials::default() });
        }
        Ok(self)
    }

    /// A timeline semaphore that can be exported as those kinds of handle, which the device allows.
    pub fn create_timeline(&self, value: u64, exports: vk::ExternalSemaphoreHandleTypeFlags) -> Result<vk::Semaphore> {
        let mut timeline =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE).initial_value(value);
        let mut export = vk::ExportSemaphoreCreateInfo::default().handle_types(exports);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut timeline);
        let info = if exports.is_empty() { info } else { info.push_next(&mut export) };
        // SAFETY: every device that Halyard uses has timeline semaphores.
        Ok(unsafe { self.device.create_semaphore(&info, None) }?)
    }

    /// Gives this thread a queue, which the host may share.
    pub fn with_queue<T>(&self, index: usize, body: impl FnOnce(vk::Queue) -> T) -> T {
        let queue = self.queues[index % self.queues.len()].lock();
        self.host_lock.as_ref().inspect(|lock| lock.lock(*queue));
        let outcome = body(*queue);
        self.host_lock.as_ref().inspect(|lock| lock.unlock(*queue));
        outcome
    }

    /// How buffers and images are shared among families, so that the host needs no transfer of ownership.
    pub fn sharing_mode(&self) -> (vk::SharingMode, &[u32]) {
        match &self.families[..] {
            [_] => (vk::SharingMode::EXCLUSIVE, &[]),
            several => (vk::SharingMode::CONCURRENT, several),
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
