//! What wgpu offers for compute on a device, under Vulkan's names.

use crate::BackendKind;
use crate::backend::{Properties, Workaround, Workarounds};
use naga::valid::Capabilities;
use wgpu_types::{AdapterInfo, Backend, DeviceType, Features, Limits};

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

/// The properties of a device that has these features, and of which nothing more is known.
pub fn properties(kind: BackendKind, info: &AdapterInfo, features: Features, limits: &Limits) -> Properties {
    let offered = SHADER_FEATURES.iter().filter(|row| features.contains(row.0)).map(|row| row.2);
    let size = |bytes: u64| usize::try_from(bytes).unwrap_or(usize::MAX);
    let workarounds = Workarounds::of(info, None);
    let constant_expansion = if workarounds.has(Workaround::FewerPushConstants) { 4 } else { 1 };
    Properties {
        name: info.name.clone(),
        kind,
        api: match info.backend {
            Backend::Metal => "Metal",
            Backend::Dx12 => "DX12",
            _ => "Vulkan",
        },
        is_hosts: false,
        needs_readback_blocks: false,
        software: info.device_type == DeviceType::Cpu,
        unified_memory: false,
        queue_count: 1,
        has_timestamps: features.contains(Features::TIMESTAMP_QUERY),
        binds_whole_words: true,
        features: offered.chain([TRANSLATED]).flat_map(str::split_whitespace).map(Into::into).collect(),
        // wgpu gives only the range, and the driver chooses for each pipeline.
        subgroup_size: info.subgroup_min_size.max(32).min(info.subgroup_max_size),
        subgroup_sizes: info.subgroup_min_size..=info.subgroup_max_size,
        max_workgroup_subgroups: u32::MAX,
        max_workgroup_count: [limits.max_compute_workgroups_per_dimension; 3],
        max_workgroup_size: [
            limits.max_compute_workgroup_size_x,
            limits.max_compute_workgroup_size_y,
            limits.max_compute_workgroup_size_z,
        ],
        max_invocations: limits.max_compute_invocations_per_workgroup,
        max_workgroup_memory: limits.max_compute_workgroup_storage_size.into(),
        max_push_constant_size: limits.max_immediate_size / constant_expansion,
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
        workarounds,
    }
}
