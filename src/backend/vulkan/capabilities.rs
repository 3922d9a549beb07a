//! What a physical device offers for compute. On Halyard's own device all of it is turned on.

use super::extensions::{self, Enabled, Extension};
use super::host::Stated;
use super::physical::PhysicalDevice;
use crate::BackendKind;
use crate::backend::{MAX_QUEUES, Properties, Workaround};
use crate::base::Result;
use ash::vk::MemoryPropertyFlags as Flags;
use ash::{ext, khr, vk};
use std::collections::BTreeSet;
use std::ffi::{CStr, c_char};

pub const COHERENT: Flags = Flags::from_raw(Flags::HOST_VISIBLE.as_raw() | Flags::HOST_COHERENT.as_raw());
pub const CACHED: Flags = Flags::from_raw(COHERENT.as_raw() | Flags::HOST_CACHED.as_raw());
/// Cached, and perhaps not coherent.
pub const READBACK: Flags = Flags::from_raw(Flags::HOST_VISIBLE.as_raw() | Flags::HOST_CACHED.as_raw());
pub const UNIFIED: Flags = Flags::from_raw(CACHED.as_raw() | Flags::DEVICE_LOCAL.as_raw());

#[derive(Default)]
pub struct Capabilities {
    pub family: u32,
    pub family_properties: vk::QueueFamilyProperties,
    pub extensions: Vec<&'static CStr>,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    is_1_3: bool,
    general: vk::PhysicalDeviceProperties,
    pub limits_1_1: vk::PhysicalDeviceVulkan11Properties<'static>,
    limits_1_2: vk::PhysicalDeviceVulkan12Properties<'static>,
    subgroup_limits: vk::PhysicalDeviceSubgroupSizeControlProperties<'static>,
    buffer_limits: vk::PhysicalDeviceMaintenance4Properties<'static>,
    push_limits: vk::PhysicalDevicePushDescriptorPropertiesKHR<'static>,
    import_limits: vk::PhysicalDeviceExternalMemoryHostPropertiesEXT<'static>,
    core: vk::PhysicalDeviceFeatures,
    core_1_1: vk::PhysicalDeviceVulkan11Features<'static>,
    core_1_2: vk::PhysicalDeviceVulkan12Features<'static>,
    optional: Vec<Enabled>,
}

impl Capabilities {
    pub fn query(offered: &PhysicalDevice, prefers_compute_family: bool) -> Result<Box<Self>> {
        let ((instance, physical), version) = (offered.handles(), offered.version);
        let (major, minor) = (vk::api_version_major(version), vk::api_version_minor(version));
        ensure!(
            version >= vk::API_VERSION_1_2,
            Unavailable,
            "the device has Vulkan {major}.{minor}, and the vulkan back end needs 1.2; use the portable one"
        );
        let mut this = Box::new(Self { is_1_3: version >= vk::API_VERSION_1_3, ..Self::default() });
        let is_offered = |it: &&Extension| offered.has_extension(it.name) || (it.is_in_1_3 && this.is_1_3);
        this.optional = extensions::ALL.iter().filter(is_offered).map(Enabled::new).collect();
        this.extensions =
            this.optional.iter().map(|it| it.extension.name).filter(|it| offered.has_extension(it)).collect();

        // SAFETY: the physical device is this instance's, and each chained structure is one it knows.
        unsafe {
            let families = &offered.families;
            let family =
                choose_family(families, prefers_compute_family || offered.workarounds.has(Workaround::ComputeQueues));
            let family = family.ok_or_else(|| error!(Unavailable, "the device has no compute queue"))?;
            (this.family, this.family_properties) = (family as u32, families[family]);
            this.memory = instance.get_physical_device_memory_properties(physical);

            let has = |name| this.optional.iter().any(|it| it.extension.name == name);
            let [sizes, buffers, pushes, imports] = [
                ext::subgroup_size_control::NAME,
                khr::maintenance4::NAME,
                khr::push_descriptor::NAME,
                ext::external_memory_host::NAME,
            ]
            .map(has);
            let mut properties = vk::PhysicalDeviceProperties2::default()
                .push_next(&mut this.limits_1_1)
                .push_next(&mut this.limits_1_2);
            let optional: [(bool, &mut dyn vk::ExtendsPhysicalDeviceProperties2); 4] = [
                (sizes, &mut this.subgroup_limits),
                (buffers, &mut this.buffer_limits),
                (pushes, &mut this.push_limits),
                (imports, &mut this.import_limits),
            ];
            for (_, limits) in optional.into_iter().filter(|it| it.0) {
                properties = properties.push_next(limits);
            }
            instance.get_physical_device_properties2(physical, &mut properties);
            this.general = properties.properties;

            let mut features = this.feature_chain();
            instance.get_physical_device_features2(physical, &mut features);
            this.core = features.features;
        }
        this.leave_off_harmful_features();
        Ok(this)
    }

    fn leave_off_harmful_features(&mut self) {
        let features = &mut self.core_1_2;
        for feature in [
            // These are for debuggers and protected video, and can slow everything else.
            &mut self.core_1_1.protected_memory,
            &mut features.buffer_device_address_capture_replay,
            &mut features.buffer_device_address_multi_device,
        ] {
            *feature = vk::FALSE;
        }
        if self.limits_1_2.robust_buffer_access_update_after_bind == vk::FALSE {
            // Such a device forbids these beside `robustBufferAccess`.
            features.descriptor_binding_uniform_buffer_update_after_bind = vk::FALSE;
            features.descriptor_binding_storage_buffer_update_after_bind = vk::FALSE;
            features.descriptor_binding_uniform_texel_buffer_update_after_bind = vk::FALSE;
            features.descriptor_binding_storage_texel_buffer_update_after_bind = vk::FALSE;
        }
        if features.vulkan_memory_model_device_scope == vk::FALSE {
            // Without that, the memory model would forbid every ordinary kernel's atomics.
            features.vulkan_memory_model = vk::FALSE;
            features.vulkan_memory_model_availability_visibility_chains = vk::FALSE;
        }
    }

    /// Keeps only what the host has turned on.
    pub fn restrict(&mut self, stated: &Stated) {
        let is_1_3 = self.is_1_3;
        self.optional.retain(|it| stated.has_extension(it.extension.name) || (it.extension.is_in_1_3 && is_1_3));
        self.optional.iter_mut().for_each(|it| it.restrict(|structure, count| stated.members(structure, count)));
        (self.core, self.core_1_1, self.core_1_2) = stated.core();
        if !stated.has_extension(khr::push_descriptor::NAME) {
            self.push_limits = Default::default();
        }
        if !stated.has_extension(ext::external_memory_host::NAME) {
            self.import_limits = Default::default();
        }
    }

    pub fn queue_count(&self) -> usize {
        MAX_QUEUES.min(self.family_properties.queue_count as usize)
    }

    pub fn feature_chain(&mut self) -> vk::PhysicalDeviceFeatures2<'_> {
        (self.core_1_1.p_next, self.core_1_2.p_next) = (std::ptr::null_mut(), std::ptr::null_mut());
        let core = vk::PhysicalDeviceFeatures2::default()
            .features(self.core)
            .push_next(&mut self.core_1_1)
            .push_next(&mut self.core_1_2);
        self.optional.iter_mut().filter_map(Enabled::unlinked).fold(core, |chain, features| chain.push_next(features))
    }

    pub fn max_push_descriptors(&self) -> usize {
        self.push_limits.max_push_descriptors as usize
    }

    fn feature_names(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        macro_rules! offered {
            ($($group:ident: $($member:ident)*;)*) => {
                $($(if self.$group.$member == vk::TRUE {
                    names.insert(camel_case(stringify!($member)));
                })*)*
            };
        }
        offered! {
            core: robust_buffer_access shader_float64 shader_int16 shader_int64 shader_image_gather_extended
                shader_storage_image_extended_formats shader_storage_image_read_without_format
                shader_storage_image_write_without_format image_cube_array shader_resource_min_lod;
            core_1_1: storage_buffer16_bit_access uniform_and_storage_buffer16_bit_access storage_push_constant16
                variable_pointers variable_pointers_storage_buffer;
            core_1_2: storage_buffer8_bit_access uniform_and_storage_buffer8_bit_access storage_push_constant8
                shader_buffer_int64_atomics shader_shared_int64_atomics shader_float16 shader_int8 scalar_block_layout
                uniform_buffer_standard_layout shader_subgroup_extended_types buffer_device_address vulkan_memory_model
                vulkan_memory_model_device_scope vulkan_memory_model_availability_visibility_chains
                subgroup_broadcast_dynamic_id runtime_descriptor_array descriptor_indexing;
            limits_1_2: shader_denorm_preserve_float16 shader_denorm_preserve_float32 shader_denorm_preserve_float64
                shader_denorm_flush_to_zero_float16 shader_denorm_flush_to_zero_float32 shader_denorm_flush_to_zero_float64
                shader_signed_zero_inf_nan_preserve_float16 shader_signed_zero_inf_nan_preserve_float32
                shader_signed_zero_inf_nan_preserve_float64 shader_rounding_mode_rte_float16 shader_rounding_mode_rte_float32
                shader_rounding_mode_rte_float64 shader_rounding_mode_rtz_float16 shader_rounding_mode_rtz_float32
                shader_rounding_mode_rtz_float64;
        }
        let operations = ["Basic", "Vote", "Arithmetic", "Ballot", "Shuffle", "ShuffleRelative", "Clustered", "Quad"];
        let supported = self.limits_1_1.subgroup_supported_operations.as_raw();
        names.extend((0..8).filter(|bit| supported >> bit & 1 != 0).map(|bit| format!("subgroup{}", operations[bit])));
        names.extend((4..=if self.is_1_3 { 6 } else { 5 }).map(|minor| format!("spirv1.{minor}")));
        names.extend(self.optional.iter().flat_map(Enabled::names).map(String::from));
        let is_partitioned = supported & vk::SubgroupFeatureFlags::PARTITIONED_NV.as_raw() != 0;
        names.retain(|name| is_partitioned || !name.starts_with("GroupNonUniformPartitioned"));
        names
    }

    pub fn properties(&self, physical: &PhysicalDevice) -> Properties {
        let (limits, subgroups, size) = (&self.general.limits, &self.subgroup_limits, self.limits_1_1.subgroup_size);
        let features = self.feature_names();
        let can_choose = features.contains("subgroupSizeControl")
            && subgroups.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE);
        let largest_heap = self.memory.memory_heaps_as_slice().iter().map(|heap| heap.size).max().unwrap_or(0);
        let sizes = [self.limits_1_1.max_memory_allocation_size, self.buffer_limits.max_buffer_size, largest_heap];
        let max_allocation_size = sizes.into_iter().filter(|&size| size > 0).min().unwrap_or(0) as usize;
        let has_memory =
            |flags| self.memory.memory_types_as_slice().iter().any(|kind| kind.property_flags.contains(flags));
        Properties {
            name: physical.info.name.clone(),
            kind: BackendKind::Vulkan,
            api: "Vulkan",
            is_hosts: false,
            workarounds: physical.workarounds.clone(),
            software: self.general.device_type == vk::PhysicalDeviceType::CPU,
            unified_memory: has_memory(UNIFIED),
            needs_readback_blocks: has_memory(READBACK) && !has_memory(CACHED),
            queue_count: self.queue_count(),
            has_timestamps: self.family_properties.timestamp_valid_bits > 0,
            binds_whole_words: false,
            features,
            subgroup_size: size,
            subgroup_sizes: if can_choose {
                subgroups.min_subgroup_size..=subgroups.max_subgroup_size
            } else {
                size..=size
            },
            max_workgroup_subgroups: if can_choose {
                subgroups.max_compute_workgroup_subgroups.max(1)
            } else {
                u32::MAX
            },
            max_workgroup_count: limits.max_compute_work_group_count,
            max_workgroup_size: limits.max_compute_work_group_size,
            max_invocations: limits.max_compute_work_group_invocations,
            max_workgroup_memory: limits.max_compute_shared_memory_size.into(),
            max_push_constant_size: limits.max_push_constants_size,
            max_storage_bindings: limits.max_per_stage_descriptor_storage_buffers as usize,
            max_uniform_bindings: limits.max_per_stage_descriptor_uniform_buffers as usize,
            max_image_bindings: limits
                .max_per_stage_descriptor_sampled_images
                .min(limits.max_per_stage_descriptor_storage_images)
                .min(limits.max_per_stage_descriptor_samplers) as usize,
            max_image_size: [
                limits.max_image_dimension1_d,
                limits.max_image_dimension2_d,
                limits.max_image_dimension3_d,
            ],
            max_image_layers: limits.max_image_array_layers,
            max_allocation_size: max_allocation_size / 256 * 256,
            max_storage_size: limits.max_storage_buffer_range as usize,
            max_uniform_size: limits.max_uniform_buffer_range as usize,
            storage_alignment: limits.min_storage_buffer_offset_alignment as usize,
            uniform_alignment: limits.min_uniform_buffer_offset_alignment as usize,
            copy_alignment: 1,
            has_fill: true,
            import_alignment: Some(self.import_limits.min_imported_host_pointer_alignment as usize)
                .filter(|&alignment| alignment > 0),
        }
    }
}

/// How to create a device with all that Halyard can use.
pub struct Advice {
    /// It points into the other fields.
    pub info: vk::DeviceCreateInfo<'static>,
    pub capabilities: Box<Capabilities>,
    _parts: Box<(vk::PhysicalDeviceFeatures2<'static>, vk::DeviceQueueCreateInfo<'static>)>,
    _names: Vec<*const c_char>,
}

impl Advice {
    pub fn new(physical: &PhysicalDevice, prefers_compute_family: bool) -> Result<Self> {
        static PRIORITIES: [f32; MAX_QUEUES] = [1.0; _];
        let mut capabilities = Capabilities::query(physical, prefers_compute_family)?;
        let names: Vec<_> = capabilities.extensions.iter().map(|name| name.as_ptr()).collect();
        let queues = vk::DeviceQueueCreateInfo::default()
            .queue_family_index(capabilities.family)
            .queue_priorities(&PRIORITIES[..capabilities.queue_count()]);
        let vk::PhysicalDeviceFeatures2 { p_next, features, .. } = capabilities.feature_chain();
        let parts = Box::new((vk::PhysicalDeviceFeatures2 { p_next, features, ..Default::default() }, queues));
        let info = vk::DeviceCreateInfo {
            p_next: (&raw const parts.0).cast(),
            queue_create_info_count: 1,
            p_queue_create_infos: &parts.1,
            enabled_extension_count: names.len() as u32,
            pp_enabled_extension_names: names.as_ptr(),
            ..Default::default()
        };
        Ok(Self { info, capabilities, _parts: parts, _names: names })
    }
}

/// The first family that computes, unless one that cannot draw is better, as it is where only it has a second queue.
fn choose_family(families: &[vk::QueueFamilyProperties], is_always_better: bool) -> Option<usize> {
    let can = |index: usize, flags| families[index].queue_flags.contains(flags);
    let mut computing = (0..families.len()).filter(|&index| can(index, vk::QueueFlags::COMPUTE));
    let first = computing.next()?;
    let is_better =
        |index: usize| is_always_better || (families[first].queue_count == 1 && families[index].queue_count > 1);
    Some(computing.find(|&index| !can(index, vk::QueueFlags::GRAPHICS) && is_better(index)).unwrap_or(first))
}

/// Vulkan's spelling of a member that ash has in snake case.
fn camel_case(snake: &str) -> String {
    let capitalize =
        |word: &str| if word.starts_with("rt") { word.to_uppercase() } else { word[..1].to_uppercase() + &word[1..] };
    snake.split('_').enumerate().map(|(index, word)| if index == 0 { word.into() } else { capitalize(word) }).collect()
}
