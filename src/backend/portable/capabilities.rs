//! What wgpu offers for compute on an adapter, under Vulkan's names.

use crate::BackendKind;
use crate::backend::Properties;
use crate::base::Result;
use naga::valid::Capabilities;
use wgpu_hal::DynExposedAdapter;
use wgpu_types::{Backend, DeviceType, Features};

/// Each is turned on where the adapter has it.
pub const WANTED: Features = {
    let mut wanted = Features::IMMEDIATES
        .union(Features::MAPPABLE_PRIMARY_BUFFERS)
        .union(Features::TIMESTAMP_QUERY)
        .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
        .union(Features::FLOAT32_FILTERABLE)
        .union(Features::ADDRESS_MODE_CLAMP_TO_ZERO);
    let mut row = 0;
    while row < SHADER_FEATURES.len() {
        wanted = wanted.union(SHADER_FEATURES[row].0);
        row += 1;
    }
    wanted
};

/// A feature, what it lets naga's code do, and the names that it stands for.
const SHADER_FEATURES: [(Features, Capabilities, &str); 13] = [
    (Features::SHADER_F16, Capabilities::SHADER_FLOAT16, "shaderFloat16"),
    (Features::SHADER_F64, Capabilities::FLOAT64, "shaderFloat64"),
    (Features::SHADER_I16, Capabilities::SHADER_INT16, ""),
    (Features::SHADER_INT64, Capabilities::SHADER_INT64, "shaderInt64"),
    (Features::SHADER_INT64_ATOMIC_MIN_MAX, Capabilities::SHADER_INT64_ATOMIC_MIN_MAX, ""),
    (
        Features::SHADER_INT64_ATOMIC_ALL_OPS,
        Capabilities::SHADER_INT64_ATOMIC_ALL_OPS,
        "shaderBufferInt64Atomics shaderSharedInt64Atomics",
    ),
    (
        Features::SHADER_FLOAT32_ATOMIC,
        Capabilities::SHADER_FLOAT32_ATOMIC,
        "shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd",
    ),
    (
        Features::SUBGROUP,
        Capabilities::SUBGROUP,
        "subgroupBasic subgroupVote subgroupArithmetic subgroupBallot subgroupShuffle subgroupShuffleRelative \
         subgroupQuad subgroupClustered shaderSubgroupExtendedTypes GroupNonUniformRotateKHR SPV_KHR_subgroup_rotate \
         shaderSubgroupRotateClustered SubgroupBallotKHR SPV_KHR_shader_ballot SubgroupVoteKHR SPV_KHR_subgroup_vote",
    ),
    (Features::SUBGROUP_BARRIER, Capabilities::SUBGROUP_BARRIER, ""),
    (Features::TEXTURE_ATOMIC, Capabilities::TEXTURE_ATOMIC, ""),
    (Features::TEXTURE_FORMAT_16BIT_NORM, Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS, ""),
    (Features::MEMORY_DECORATION_COHERENT, Capabilities::MEMORY_DECORATION_COHERENT, ""),
    (Features::MEMORY_DECORATION_VOLATILE, Capabilities::MEMORY_DECORATION_VOLATILE, ""),
];

/// What translation turns into code that any device runs.
const TRANSLATED: &str = "shaderInt8 storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8 \
    shaderInt16 storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 \
    shaderIntegerDotProduct scalarBlockLayout uniformBufferStandardLayout maintenance4 \
    spirv1.4 spirv1.5 spirv1.6 SPV_KHR_non_semantic_info shaderZeroInitializeWorkgroupMemory \
    ExpectAssumeKHR SPV_KHR_expect_assume ReplicatedCompositesEXT SPV_EXT_replicated_composites \
    SPV_KHR_maximal_reconvergence SPV_KHR_subgroup_uniform_control_flow SPV_AMD_shader_trinary_minmax";

/// What naga's code may do on a device with these features.
pub fn of_naga(features: Features) -> Capabilities {
    let offered = SHADER_FEATURES.iter().filter(|row| features.contains(row.0));
    offered.fold(Capabilities::IMMEDIATES, |all, row| all | row.1)
}

/// What the device can do with storage images that have no format. wgpu has no feature for it, and Vulkan 1.3 needs none
/// to be turned on.
fn without_format(exposed: &DynExposedAdapter) -> impl Iterator<Item = &'static str> {
    let vulkan = exposed.adapter.as_any().downcast_ref::<wgpu_hal::vulkan::Adapter>().filter(|adapter| {
        let version = adapter.physical_device_capabilities().properties().api_version;
        version.min(adapter.shared_instance().instance_api_version()) >= ash::vk::API_VERSION_1_3
    });
    let offered = vulkan.map(|adapter| {
        // SAFETY: the physical device is this instance's.
        let it = unsafe {
            adapter.shared_instance().raw_instance().get_physical_device_features(adapter.raw_physical_device())
        };
        [it.shader_storage_image_read_without_format != 0, it.shader_storage_image_write_without_format != 0]
    });
    let offered = offered.unwrap_or([exposed.info.backend == Backend::Metal; 2]);
    let names = ["shaderStorageImageReadWithoutFormat", "shaderStorageImageWriteWithoutFormat"];
    names.into_iter().zip(offered).filter_map(|(name, is_offered)| is_offered.then_some(name))
}

pub fn properties(exposed: &DynExposedAdapter) -> Result<Properties> {
    let (info, limits) = (&exposed.info, &exposed.capabilities.limits);
    ensure!(exposed.features.contains(Features::IMMEDIATES), Unavailable, "{} has no push constants", info.name);
    let offered = SHADER_FEATURES.iter().filter(|row| exposed.features.contains(row.0)).map(|row| row.2);
    let size = |bytes: u64| usize::try_from(bytes).unwrap_or(usize::MAX);
    let software = info.device_type == DeviceType::Cpu;
    Ok(Properties {
        name: info.name.clone(),
        kind: BackendKind::Portable,
        api: match info.backend {
            Backend::Metal => "Metal",
            Backend::Dx12 => "DX12",
            _ => "Vulkan",
        },
        is_hosts: false,
        software,
        // Other integrated GPUs read memory that the host caches more slowly than their own.
        unified_memory: software || (info.backend, info.device_type) == (Backend::Metal, DeviceType::IntegratedGpu),
        queue_count: 1,
        has_timestamps: exposed.features.contains(Features::TIMESTAMP_QUERY),
        binds_whole_words: true,
        features: offered
            .chain([TRANSLATED])
            .chain(without_format(exposed))
            .flat_map(str::split_whitespace)
            .map(Into::into)
            .collect(),
        // wgpu gives only the range, and the driver chooses for each pipeline.
        subgroup_size: info.subgroup_min_size.max(32).min(info.subgroup_max_size),
        subgroup_sizes: info.subgroup_min_size..=info.subgroup_max_size,
        max_workgroup_count: [limits.max_compute_workgroups_per_dimension; 3],
        max_workgroup_size: [
            limits.max_compute_workgroup_size_x,
            limits.max_compute_workgroup_size_y,
            limits.max_compute_workgroup_size_z,
        ],
        max_invocations: limits.max_compute_invocations_per_workgroup,
        max_workgroup_memory: limits.max_compute_workgroup_storage_size.into(),
        max_push_constant_size: limits.max_immediate_size,
        max_storage_bindings: limits.max_storage_buffers_per_shader_stage as usize,
        max_uniform_bindings: limits.max_uniform_buffers_per_shader_stage as usize,
        max_image_bindings: limits
            .max_sampled_textures_per_shader_stage
            .min(limits.max_storage_textures_per_shader_stage)
            .min(limits.max_samplers_per_shader_stage) as usize,
        max_image_size: [
            limits.max_texture_dimension_1d,
            limits.max_texture_dimension_2d,
            limits.max_texture_dimension_3d,
        ],
        max_image_layers: limits.max_texture_array_layers,
        max_allocation_size: size(limits.max_buffer_size) / 256 * 256,
        max_storage_size: size(limits.max_storage_buffer_binding_size),
        max_uniform_size: size(limits.max_uniform_buffer_binding_size),
        storage_alignment: limits.min_storage_buffer_offset_alignment as usize,
        uniform_alignment: limits.min_uniform_buffer_offset_alignment as usize,
        // Metal's rule.
        copy_alignment: 4,
        // wgpu fills only with zeros.
        has_fill: false,
        import_alignment: None,
    })
}
