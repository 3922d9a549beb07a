//! The Vulkan device and its queues' counters, which each of its objects keeps alive.

use super::capabilities::{Advice, Capabilities};
use super::host::{HostDevice, QueueLock};
use super::physical::PhysicalDevice;
use crate::Options;
use crate::backend::Properties;
use crate::backend::serials::{Serials, device_lost};
use crate::base::{Error, Result};
use ash::{ext, khr, vk};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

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
    /// How many `VkDeviceMemory` objects Halyard has.
    allocations: AtomicU32,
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
    pub physical: PhysicalDevice,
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
    pub fn open(physical: PhysicalDevice, options: &Options) -> Result<Self> {
        let Advice { info, capabilities, .. } = &Advice::new(&physical, options.prefers_compute_family)?;
        let (instance, raw) = physical.handles();
        let queues: Vec<_> = (0..capabilities.queue_count() as u32).collect();
        // SAFETY: the device is made from this physical device with only what it offers, and with these queues.
        unsafe {
            let device = instance.create_device(raw, info, None)?;
            Self::on(device, physical, capabilities, &queues, options).with_counters()
        }
    }

    /// # Safety
    /// As for [`Vulkan::wrap`](super::Vulkan::wrap).
    pub unsafe fn wrap(host: HostDevice, options: &Options) -> Result<Self> {
        // SAFETY: the caller's contract.
        unsafe {
            let (physical, stated) = (PhysicalDevice::find(&host.instance, host.physical)?, host.stated()?);
            let mut capabilities = Capabilities::query(&physical, false)?;
            let (queues, family_properties) = host.queues()?;
            capabilities.restrict(&stated);
            (capabilities.family, capabilities.family_properties) = (host.family, family_properties);
            let mut this = Self::on(host.load()?, physical, &capabilities, &queues, options);
            (this.properties.is_hosts, this.families, this.host_lock) = (true, host.families(), host.lock);
            this.with_counters()
        }
    }

    /// # Safety
    /// The device is that physical device's, and has these capabilities, and these queues of their family.
    unsafe fn on(
        device: ash::Device,
        physical: PhysicalDevice,
        capabilities: &Capabilities,
        queues: &[u32],
        options: &Options,
    ) -> Self {
        let ((instance, _), family) = (physical.handles(), capabilities.family);
        let has_names = physical.instance.shared_instance().extensions().contains(&ext::debug_utils::NAME);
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
            allocations: AtomicU32::new(0),
            max_push_descriptors: if options.force.descriptor_sets { 0 } else { capabilities.max_push_descriptors() },
            family,
            families: vec![family],
            // SAFETY: the caller's contract.
            queues: queues.iter().map(|&index| unsafe { device.get_device_queue(family, index) }.into()).collect(),
            host_lock: None,
            counters: Vec::new(),
            device,
            properties: Properties { queue_count, ..capabilities.properties(&physical) },
            options: options.clone(),
            physical,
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

    /// A loss that any queue has seen.
    pub fn check_not_lost(&self) -> Result<()> {
        self.counters.iter().try_for_each(|counter| counter.serials.check_not_lost())
    }

    /// Memory of one of the `allowed` types that has these flags.
    ///
    /// # Safety
    /// What is chained to `info` is valid for the device.
    pub unsafe fn allocate(
        &self,
        info: vk::MemoryAllocateInfo,
        allowed: u32,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let info = info.memory_type_index(self.memory_type(allowed, flags, info.allocation_size)?);
        let limit = self.physical.properties.limits.max_memory_allocation_count;
        let counted = self
            .allocations
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |count| (count < limit).then(|| count + 1));
        ensure!(
            counted.is_ok(),
            ResourceExhausted,
            "the device has reached its limit of {limit} allocations; each image and each large buffer takes one"
        );
        // SAFETY: the caller's contract, and the size and the count are within the limits.
        let memory = unsafe { self.device.allocate_memory(&info, None) };
        Ok(memory.inspect_err(|_| _ = self.allocations.fetch_sub(1, Ordering::Relaxed))?)
    }

    /// # Safety
    /// The memory is null or came from `allocate`, and nothing uses it.
    pub unsafe fn free(&self, memory: vk::DeviceMemory) {
        // SAFETY: the caller's contract.
        unsafe { self.device.free_memory(memory, None) };
        self.allocations.fetch_sub((memory != vk::DeviceMemory::null()).into(), Ordering::Relaxed);
    }

    /// The first whose heap is large enough. Vulkan lists the plainer and the faster types first.
    fn memory_type(&self, allowed: u32, flags: vk::MemoryPropertyFlags, size: u64) -> Result<u32> {
        let kinds = self.memory_types.memory_types_as_slice().iter().zip(0..);
        let mut heaps = kinds
            .filter(|(kind, index)| allowed >> index & 1 != 0 && kind.property_flags.contains(flags))
            .map(|(kind, index)| (self.memory_types.memory_heaps[kind.heap_index as usize].size, index));
        let Some((largest, _)) = heaps.clone().max() else {
            fail!(Unavailable, "the device has no {flags:?} memory for this")
        };
        let found = heaps.find(|&(heap, _)| size <= heap).map(|(_, index)| index);
        found.ok_or_else(|| {
            error!(ResourceExhausted, "{size} bytes are over the device's {largest} of {flags:?} memory")
        })
    }
}
