//! The device extensions that compute can use. Each one that a device offers is turned on, with all of its features.
//!
//! The numbers and names are those of Vulkan's registry. Several are newer than `ash`, so none of its structures is used.

use ash::vk;
use std::ffi::{CStr, c_void};

pub struct Extension {
    pub name: &'static CStr,
    pub is_in_1_3: bool,
    /// The SPIR-V extensions and capabilities that it allows by itself.
    allows: &'static str,
    /// The `VkStructureType` of its features.
    structure: i32,
    /// That structure's members, in order, each followed by what it allows.
    members: &'static [&'static str],
}

const fn extension(name: &'static CStr, allows: &'static str) -> Extension {
    Extension { name, is_in_1_3: false, allows, structure: 0, members: &[] }
}

impl Extension {
    const fn in_1_3(self) -> Self {
        Self { is_in_1_3: true, ..self }
    }

    const fn features(self, structure: i32, members: &'static [&'static str]) -> Self {
        assert!(members.len() <= MAX_MEMBERS);
        Self { structure, members, ..self }
    }
}

#[rustfmt::skip]
pub static ALL: &[Extension] = &[
    extension(c"VK_KHR_portability_subset", ""),
    extension(c"VK_KHR_push_descriptor", ""),
    extension(c"VK_EXT_external_memory_host", ""),
    extension(c"VK_KHR_external_memory_fd", "VK_KHR_external_memory_fd"),
    extension(c"VK_KHR_external_semaphore_fd", "VK_KHR_external_semaphore_fd"),
    extension(c"VK_EXT_subgroup_size_control", "").in_1_3().features(1_000_225_002, &[
        "subgroupSizeControl", "computeFullSubgroups",
    ]),
    extension(c"VK_KHR_maintenance4", "").in_1_3().features(1_000_413_000, &["maintenance4"]),
    extension(c"VK_KHR_shader_integer_dot_product", "").in_1_3().features(1_000_280_000, &["shaderIntegerDotProduct"]),
    extension(c"VK_KHR_shader_non_semantic_info", "SPV_KHR_non_semantic_info").in_1_3(),
    extension(c"VK_KHR_zero_initialize_workgroup_memory", "").in_1_3().features(1_000_325_000, &[
        "shaderZeroInitializeWorkgroupMemory",
    ]),
    extension(c"VK_KHR_compute_shader_derivatives", "SPV_KHR_compute_shader_derivatives").features(1_000_201_000, &[
        "computeDerivativeGroupQuads ComputeDerivativeGroupQuadsKHR",
        "computeDerivativeGroupLinear ComputeDerivativeGroupLinearKHR",
    ]),
    extension(c"VK_KHR_cooperative_matrix", "").features(1_000_506_000, &[
        "cooperativeMatrix", "cooperativeMatrixRobustBufferAccess",
    ]),
    extension(c"VK_KHR_shader_bfloat16", "SPV_KHR_bfloat16").features(1_000_141_000, &[
        "shaderBFloat16Type BFloat16TypeKHR", "shaderBFloat16DotProduct BFloat16DotProductKHR",
        "shaderBFloat16CooperativeMatrix BFloat16CooperativeMatrixKHR",
    ]),
    extension(c"VK_KHR_shader_clock", "SPV_KHR_shader_clock ShaderClockKHR").features(1_000_181_000, &[
        "shaderSubgroupClock", "shaderDeviceClock",
    ]),
    extension(c"VK_KHR_shader_expect_assume", "SPV_KHR_expect_assume").features(1_000_544_000, &[
        "shaderExpectAssume ExpectAssumeKHR",
    ]),
    extension(c"VK_KHR_shader_float_controls2", "SPV_KHR_float_controls2").features(1_000_528_000, &[
        "shaderFloatControls2 FloatControls2",
    ]),
    extension(c"VK_KHR_shader_fma", "SPV_KHR_fma").features(1_000_579_000, &[
        "shaderFmaFloat16", "shaderFmaFloat32 FMAKHR", "shaderFmaFloat64",
    ]),
    extension(c"VK_KHR_shader_maximal_reconvergence", "").features(1_000_434_000, &[
        "shaderMaximalReconvergence SPV_KHR_maximal_reconvergence",
    ]),
    extension(c"VK_KHR_shader_quad_control", "SPV_KHR_quad_control").features(1_000_235_000, &[
        "shaderQuadControl QuadControlKHR",
    ]),
    extension(c"VK_KHR_shader_relaxed_extended_instruction", "").features(1_000_558_000, &[
        "shaderRelaxedExtendedInstruction SPV_KHR_relaxed_extended_instruction",
    ]),
    extension(c"VK_KHR_shader_subgroup_rotate", "SPV_KHR_subgroup_rotate").features(1_000_416_000, &[
        "shaderSubgroupRotate GroupNonUniformRotateKHR", "shaderSubgroupRotateClustered",
    ]),
    extension(c"VK_KHR_shader_subgroup_uniform_control_flow", "").features(1_000_323_000, &[
        "shaderSubgroupUniformControlFlow SPV_KHR_subgroup_uniform_control_flow",
    ]),
    extension(c"VK_KHR_shader_untyped_pointers", "SPV_KHR_untyped_pointers").features(1_000_387_000, &[
        "shaderUntypedPointers UntypedPointersKHR",
    ]),
    extension(c"VK_KHR_workgroup_memory_explicit_layout", "").features(1_000_336_000, &[
        "workgroupMemoryExplicitLayout", "workgroupMemoryExplicitLayoutScalarBlockLayout",
        "workgroupMemoryExplicitLayout8BitAccess", "workgroupMemoryExplicitLayout16BitAccess",
    ]),
    extension(c"VK_EXT_shader_64bit_indexing", "SPV_EXT_shader_64bit_indexing").features(1_000_627_000, &[
        "shader64BitIndexing Shader64BitIndexingEXT",
    ]),
    extension(c"VK_EXT_shader_atomic_float", "").features(1_000_260_000, &[
        "shaderBufferFloat32Atomics", "shaderBufferFloat32AtomicAdd", "shaderBufferFloat64Atomics",
        "shaderBufferFloat64AtomicAdd", "shaderSharedFloat32Atomics", "shaderSharedFloat32AtomicAdd",
        "shaderSharedFloat64Atomics", "shaderSharedFloat64AtomicAdd", "shaderImageFloat32Atomics",
        "shaderImageFloat32AtomicAdd", "sparseImageFloat32Atomics", "sparseImageFloat32AtomicAdd",
    ]),
    extension(c"VK_EXT_shader_atomic_float2", "").features(1_000_273_000, &[
        "shaderBufferFloat16Atomics", "shaderBufferFloat16AtomicAdd", "shaderBufferFloat16AtomicMinMax",
        "shaderBufferFloat32AtomicMinMax", "shaderBufferFloat64AtomicMinMax", "shaderSharedFloat16Atomics",
        "shaderSharedFloat16AtomicAdd", "shaderSharedFloat16AtomicMinMax", "shaderSharedFloat32AtomicMinMax",
        "shaderSharedFloat64AtomicMinMax", "shaderImageFloat32AtomicMinMax", "sparseImageFloat32AtomicMinMax",
    ]),
    extension(c"VK_EXT_shader_float8", "SPV_EXT_float8").features(1_000_567_000, &[
        "shaderFloat8 Float8EXT", "shaderFloat8CooperativeMatrix Float8CooperativeMatrixEXT",
    ]),
    extension(c"VK_EXT_shader_image_atomic_int64", "SPV_EXT_shader_image_int64").features(1_000_234_000, &[
        "shaderImageInt64Atomics Int64ImageEXT", "sparseImageInt64Atomics",
    ]),
    extension(c"VK_EXT_shader_long_vector", "SPV_EXT_long_vector").features(1_000_635_000, &[
        "longVector LongVectorEXT",
    ]),
    extension(c"VK_EXT_shader_replicated_composites", "SPV_EXT_replicated_composites").features(1_000_564_000, &[
        "shaderReplicatedComposites ReplicatedCompositesEXT",
    ]),
    extension(c"VK_EXT_shader_subgroup_ballot", "SPV_KHR_shader_ballot SubgroupBallotKHR"),
    extension(c"VK_EXT_shader_subgroup_partitioned", "SPV_EXT_shader_subgroup_partitioned SPV_NV_shader_subgroup_partitioned").features(1_000_662_000, &[
        "shaderSubgroupPartitioned GroupNonUniformPartitionedEXT",
    ]),
    extension(c"VK_EXT_shader_subgroup_vote", "SPV_KHR_subgroup_vote SubgroupVoteKHR"),
    extension(c"VK_AMD_gcn_shader", "SPV_AMD_gcn_shader"),
    extension(c"VK_AMD_gpu_shader_half_float", "SPV_AMD_gpu_shader_half_float"),
    extension(c"VK_AMD_gpu_shader_int16", "SPV_AMD_gpu_shader_int16"),
    extension(c"VK_AMD_shader_ballot", "SPV_AMD_shader_ballot Groups"),
    extension(c"VK_AMD_shader_image_load_store_lod", "SPV_AMD_shader_image_load_store_lod ImageReadWriteLodAMD"),
    extension(c"VK_AMD_shader_trinary_minmax", "SPV_AMD_shader_trinary_minmax"),
    extension(c"VK_ARM_shader_core_builtins", "SPV_ARM_core_builtins").features(1_000_497_000, &[
        "shaderCoreBuiltins CoreBuiltinsARM",
    ]),
    extension(c"VK_INTEL_shader_integer_functions2", "SPV_INTEL_shader_integer_functions2").features(1_000_209_000, &[
        "shaderIntegerFunctions2 IntegerFunctions2INTEL",
    ]),
    extension(c"VK_NV_cooperative_matrix", "SPV_NV_cooperative_matrix").features(1_000_249_000, &[
        "CooperativeMatrixNV", "cooperativeMatrixRobustBufferAccess",
    ]),
    extension(c"VK_NV_cooperative_matrix2", "SPV_NV_cooperative_matrix2 SPV_NV_tensor_addressing").features(1_000_593_000, &[
        "cooperativeMatrixWorkgroupScope", "cooperativeMatrixFlexibleDimensions",
        "cooperativeMatrixReductions CooperativeMatrixReductionsNV",
        "cooperativeMatrixConversions CooperativeMatrixConversionsNV",
        "cooperativeMatrixPerElementOperations CooperativeMatrixPerElementOperationsNV",
        "cooperativeMatrixTensorAddressing TensorAddressingNV CooperativeMatrixTensorAddressingNV",
        "cooperativeMatrixBlockLoads CooperativeMatrixBlockLoadsNV",
    ]),
    extension(c"VK_NV_cooperative_matrix_decode_vector", "").features(1_000_689_000, &[
        "cooperativeMatrixDecodeVector SPV_NV_cooperative_matrix_decode_vector",
    ]),
    extension(c"VK_NV_cooperative_vector", "SPV_NV_cooperative_vector").features(1_000_491_000, &[
        "cooperativeVector CooperativeVectorNV", "cooperativeVectorTraining CooperativeVectorTrainingNV",
    ]),
    extension(c"VK_NV_raw_access_chains", "SPV_NV_raw_access_chains").features(1_000_555_000, &[
        "shaderRawAccessChains RawAccessChainsNV",
    ]),
    extension(c"VK_NV_shader_atomic_float16_vector", "SPV_NV_shader_atomic_fp16_vector").features(1_000_563_000, &[
        "shaderFloat16VectorAtomics AtomicFloat16VectorNV",
    ]),
    extension(c"VK_NV_shader_sm_builtins", "SPV_NV_shader_sm_builtins").features(1_000_154_000, &[
        "shaderSMBuiltins ShaderSMBuiltinsNV",
    ]),
    extension(c"VK_NV_shader_subgroup_partitioned", "SPV_NV_shader_subgroup_partitioned GroupNonUniformPartitionedEXT"),
    extension(c"VK_QCOM_cooperative_matrix_conversion", "SPV_QCOM_cooperative_matrix_conversion").features(1_000_172_000, &[
        "cooperativeMatrixConversion CooperativeMatrixConversionQCOM",
    ]),
    extension(c"VK_VALVE_shader_mixed_float_dot_product", "").features(1_000_673_000, &[
        "shaderMixedFloatDotProductFloat16AccFloat32 SPV_VALVE_mixed_float_dot_product",
        "shaderMixedFloatDotProductFloat16AccFloat16", "shaderMixedFloatDotProductBFloat16Acc",
        "shaderMixedFloatDotProductFloat8AccFloat32",
    ]),
];

const MAX_MEMBERS: usize = 16;

/// Any structure of features: Vulkan's header, and then booleans.
#[repr(C)]
pub struct Features {
    structure: vk::StructureType,
    next: *mut c_void,
    members: [vk::Bool32; MAX_MEMBERS],
}

// SAFETY: it starts as every such structure does, and has room for all the members of the one that it names.
unsafe impl vk::ExtendsPhysicalDeviceFeatures2 for Features {}

/// An extension that the device has.
pub struct Enabled {
    pub extension: &'static Extension,
    features: Features,
}

impl Enabled {
    pub fn new(extension: &'static Extension) -> Self {
        let structure = vk::StructureType::from_raw(extension.structure);
        Self {
            extension,
            features: Features { structure, next: std::ptr::null_mut(), members: [vk::FALSE; MAX_MEMBERS] },
        }
    }

    /// Its features, if it has any, ready to join a new chain.
    pub fn unlinked(&mut self) -> Option<&mut Features> {
        self.features.next = std::ptr::null_mut();
        (!self.extension.members.is_empty()).then_some(&mut self.features)
    }

    /// Sets its features to those that `stated` gives for their structure, and to none if it gives none.
    pub fn restrict<'a>(&mut self, stated: impl FnOnce(vk::StructureType, usize) -> Option<&'a [vk::Bool32]>) {
        let stated = stated(self.features.structure, self.extension.members.len()).unwrap_or_default();
        self.features.members = std::array::from_fn(|index| stated.get(index).copied().unwrap_or(vk::FALSE));
    }

    /// What kernels may need of it, once the features have been queried.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        let offered = self.extension.members.iter().zip(self.features.members).filter(|it| it.1 == vk::TRUE);
        offered.map(|it| *it.0).chain([self.extension.allows]).flat_map(str::split_whitespace)
    }
}
