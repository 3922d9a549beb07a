//! A device that the host made: its queues, and which of its features are on.

use super::instance::Instance;
use crate::backend::MAX_QUEUES;
use crate::base::Result;
use ash::vk::{self, StructureType as Type};
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CStr;
use std::mem::offset_of;

type Core11 = vk::PhysicalDeviceVulkan11Features<'static>;
type Core12 = vk::PhysicalDeviceVulkan12Features<'static>;
type Core13 = vk::PhysicalDeviceVulkan13Features<'static>;

/// A chain that is longer has a loop in it.
const MAX_CHAIN: usize = 1024;
const HEADER: usize = size_of::<vk::BaseInStructure>();

/// An extension's features that a later Vulkan gathered into one structure: the type of the extension's own, how many
/// members that has, the gathering's type, and where they start in it.
#[rustfmt::skip]
const GATHERED: [(Type, usize, Type, usize); 15] = {
    const V11: Type = Type::PHYSICAL_DEVICE_VULKAN_1_1_FEATURES;
    const V12: Type = Type::PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
    const V13: Type = Type::PHYSICAL_DEVICE_VULKAN_1_3_FEATURES;
    [
        (Type::PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, 4, V11, offset_of!(Core11, storage_buffer16_bit_access)),
        (Type::PHYSICAL_DEVICE_VARIABLE_POINTERS_FEATURES, 2, V11, offset_of!(Core11, variable_pointers_storage_buffer)),
        (Type::PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES, 3, V12, offset_of!(Core12, storage_buffer8_bit_access)),
        (Type::PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES, 2, V12, offset_of!(Core12, shader_buffer_int64_atomics)),
        (Type::PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES, 2, V12, offset_of!(Core12, shader_float16)),
        (Type::PHYSICAL_DEVICE_SCALAR_BLOCK_LAYOUT_FEATURES, 1, V12, offset_of!(Core12, scalar_block_layout)),
        (Type::PHYSICAL_DEVICE_UNIFORM_BUFFER_STANDARD_LAYOUT_FEATURES, 1, V12, offset_of!(Core12, uniform_buffer_standard_layout)),
        (Type::PHYSICAL_DEVICE_SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES, 1, V12, offset_of!(Core12, shader_subgroup_extended_types)),
        (Type::PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, 1, V12, offset_of!(Core12, timeline_semaphore)),
        (Type::PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, 3, V12, offset_of!(Core12, buffer_device_address)),
        (Type::PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES, 3, V12, offset_of!(Core12, vulkan_memory_model)),
        (Type::PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES, 2, V13, offset_of!(Core13, subgroup_size_control)),
        (Type::PHYSICAL_DEVICE_ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES, 1, V13, offset_of!(Core13, shader_zero_initialize_workgroup_memory)),
        (Type::PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_FEATURES, 1, V13, offset_of!(Core13, shader_integer_dot_product)),
        (Type::PHYSICAL_DEVICE_MAINTENANCE_4_FEATURES, 1, V13, offset_of!(Core13, maintenance4)),
    ]
};

/// Keeps the host from a queue while Halyard uses it.
pub trait QueueLock: Send + Sync {
    fn lock(&self, queue: vk::Queue);
    fn unlock(&self, queue: vk::Queue);
}

pub struct HostDevice<'a> {
    pub instance: Instance,
    pub physical: vk::PhysicalDevice,
    pub device: vk::Device,
    /// What it was made with. With none, only timeline semaphores are taken to be on.
    pub create_info: Option<&'a vk::DeviceCreateInfo<'a>>,
    pub family: u32,
    /// A bit for each of that family's queues that Halyard may use.
    pub queue_indices: u64,
    /// Another family that the host is known to use.
    pub other_family: Option<u32>,
    pub lock: Option<Box<dyn QueueLock>>,
}

/// What the host has turned on.
#[derive(Default)]
pub struct Stated<'a> {
    extensions: BTreeSet<&'a CStr>,
    core: vk::PhysicalDeviceFeatures,
    /// The start of each structure in the chain, by its type.
    structures: BTreeMap<Type, *const u8>,
}

impl<'a> HostDevice<'a> {
    /// # Safety
    /// The create info is valid for Vulkan.
    pub(super) unsafe fn stated(&self) -> Result<Stated<'a>> {
        let Some(info) = self.create_info else { return Ok(Stated::default()) };
        ensure!(info.s_type == Type::DEVICE_CREATE_INFO, InvalidArgument, "create_info is {:?}", info.s_type);
        let names = slice!(info.pp_enabled_extension_names, info.enabled_extension_count as usize);
        // SAFETY: the caller's contract.
        let stated = unsafe {
            let first = info.p_next.cast::<vk::BaseInStructure>().as_ref();
            let chain = std::iter::successors(first, |link| link.p_next.as_ref()).take(MAX_CHAIN);
            let starts = std::iter::once(info.p_next.cast()).chain(chain.clone().map(|link| link.p_next.cast()));
            let structures: BTreeMap<_, *const u8> = chain.map(|link| link.s_type).zip(starts).collect();
            let in_chain = structures.get(&Type::PHYSICAL_DEVICE_FEATURES_2).map(|start| start.add(HEADER).cast());
            let core = in_chain.unwrap_or(info.p_enabled_features).as_ref().copied().unwrap_or_default();
            Stated { extensions: names.iter().map(|&name| CStr::from_ptr(name)).collect(), core, structures }
        };
        let has_timelines = stated.core().2.timeline_semaphore == vk::TRUE;
        ensure!(has_timelines, FailedPrecondition, "the VkDevice was made without the feature timelineSemaphore");
        Ok(stated)
    }

    fn queue_infos(&self) -> Result<Option<&'a [vk::DeviceQueueCreateInfo<'a>]>> {
        let Some(info) = self.create_info else { return Ok(None) };
        Ok(Some(slice!(info.p_queue_create_infos, info.queue_create_info_count as usize)))
    }

    /// The indices of the queues to use, and their family's properties.
    pub(super) fn queues(&self) -> Result<(Vec<u32>, vk::QueueFamilyProperties)> {
        let Self { family, queue_indices, .. } = *self;
        let instance = self.instance.shared_instance().raw_instance();
        // SAFETY: the physical device is this instance's.
        let families = unsafe { instance.get_physical_device_queue_family_properties(self.physical) };
        for named in self.other_family.into_iter().chain([family]) {
            let count = families.len();
            ensure!(
                (named as usize) < count,
                InvalidArgument,
                "there is no queue family {named}; the device has {count}"
            );
        }
        let properties = families[family as usize];
        let can_compute = properties.queue_flags.contains(vk::QueueFlags::COMPUTE);
        ensure!(can_compute, InvalidArgument, "queue family {family} cannot compute");
        ensure!(queue_indices != 0, InvalidArgument, "the queue set is empty; at least one compute queue is needed");
        let is_meant = |info: &&vk::DeviceQueueCreateInfo| info.queue_family_index == family && info.flags.is_empty();
        let made = self.queue_infos()?.map(|infos| infos.iter().find(is_meant).map_or(0, |info| info.queue_count));
        let (last, count) = (queue_indices.ilog2(), made.unwrap_or(properties.queue_count));
        ensure!(last < count, InvalidArgument, "there is no queue {last} in family {family}; the device has {count}");
        Ok(((0..=last).filter(|index| queue_indices >> index & 1 != 0).take(MAX_QUEUES).collect(), properties))
    }

    /// Every family that the device is known to have queues of.
    pub(super) fn families(&self) -> Vec<u32> {
        let made = self.queue_infos().ok().flatten().unwrap_or_default().iter().map(|info| info.queue_family_index);
        made.chain(self.other_family).chain([self.family]).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// # Safety
    /// The device is null, or is the instance's.
    pub(super) unsafe fn load(&self) -> Result<ash::Device> {
        ensure!(self.device != vk::Device::null(), InvalidArgument, "the VkDevice is NULL");
        let instance = self.instance.shared_instance().raw_instance();
        // SAFETY: the caller's contract.
        unsafe {
            let is_1_2 = instance.get_device_proc_addr(self.device, c"vkGetSemaphoreCounterValue".as_ptr()).is_some();
            ensure!(is_1_2, FailedPrecondition, "the VkDevice lacks Vulkan 1.2; give its instance that apiVersion");
            Ok(ash::Device::load(instance.fp_v1_0(), self.device))
        }
    }
}

impl<'a> Stated<'a> {
    pub fn has_extension(&self, name: &CStr) -> bool {
        self.extensions.contains(name)
    }

    /// The `count` members of a structure of features, whether the host gave that or the one that gathers it.
    pub fn members(&self, structure: Type, count: usize) -> Option<&'a [vk::Bool32]> {
        let gathered = GATHERED.iter().find(|row| row.0 == structure).map(|row| (row.2, row.3));
        let mut places = [(structure, HEADER)].into_iter().chain(gathered);
        let start =
            places.find_map(|(structure, offset)| Some(self.structures.get(&structure)?.wrapping_add(offset)))?;
        // SAFETY: a structure of that type has those members there.
        Some(unsafe { std::slice::from_raw_parts(start.cast(), count) })
    }

    /// The features of Vulkan 1.0, 1.1 and 1.2.
    pub fn core(&self) -> (vk::PhysicalDeviceFeatures, Core11, Core12) {
        (self.core, self.gather(), self.gather())
    }

    fn gather<T: Copy + Default + vk::TaggedStructure>(&self) -> T {
        let mut all = T::default();
        let start = (&raw mut all).cast::<u8>();
        // SAFETY: the chain's structure of that type is a `T`, and each row's members lie inside one.
        unsafe {
            if let Some(given) = self.structures.get(&T::STRUCTURE_TYPE) {
                start.add(HEADER).copy_from(given.add(HEADER), size_of::<T>() - HEADER);
            }
            for &(structure, count, _, offset) in GATHERED.iter().filter(|row| row.2 == T::STRUCTURE_TYPE) {
                let members = self.members(structure, count).unwrap_or_default();
                start.add(offset).cast::<vk::Bool32>().copy_from(members.as_ptr(), members.len());
            }
        }
        all
    }
}
