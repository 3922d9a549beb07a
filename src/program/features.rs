//! What code needs of a device, by name.
//!
//! A name is one of:
//! - a member of one of Vulkan's feature or property structures, such as `shaderFloat16`;
//! - `subgroup` and a class of operations: `Basic`, `Vote`, `Arithmetic`, `Ballot`, `Shuffle`,
//!   `ShuffleRelative`, `Clustered` or `Quad`;
//! - `spirv1.4`, `spirv1.5` or `spirv1.6`;
//! - any other SPIR-V capability or extension, by its own name;
//! - a kind of image that Halyard's devices do not make, such as `cube images (for translation only)`.
//!
//! What Vulkan 1.1 guarantees has no name.

use super::{Scalar, ScalarKind};
use rspirv::spirv::{Capability, ExecutionMode};

pub(super) fn of_version(minor: u8) -> Option<String> {
    (minor > 3).then(|| format!("spirv1.{minor}"))
}

pub(super) fn of_capability(capability: Capability) -> Option<String> {
    use Capability::*;
    let name = match capability {
        Matrix
        | Shader
        | InputAttachment
        | Sampled1D
        | Image1D
        | SampledBuffer
        | ImageBuffer
        | ImageQuery
        | DerivativeControl
        | StorageImageExtendedFormats
        | DeviceGroup => return None,
        // These depend on a width, which the execution mode gives.
        DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve | RoundingModeRTE | RoundingModeRTZ => {
            return None;
        }
        Float16 => "shaderFloat16",
        Float64 => "shaderFloat64",
        Int8 => "shaderInt8",
        Int16 => "shaderInt16",
        Int64 => "shaderInt64",
        StorageBuffer8BitAccess => "storageBuffer8BitAccess",
        UniformAndStorageBuffer8BitAccess => "uniformAndStorageBuffer8BitAccess",
        StoragePushConstant8 => "storagePushConstant8",
        StorageBuffer16BitAccess => "storageBuffer16BitAccess",
        UniformAndStorageBuffer16BitAccess => "uniformAndStorageBuffer16BitAccess",
        StoragePushConstant16 => "storagePushConstant16",
        StorageInputOutput16 => "storageInputOutput16",
        VariablePointers => "variablePointers",
        VariablePointersStorageBuffer => "variablePointersStorageBuffer",
        PhysicalStorageBufferAddresses => "bufferDeviceAddress",
        VulkanMemoryModel => "vulkanMemoryModel",
        VulkanMemoryModelDeviceScope => "vulkanMemoryModelDeviceScope",
        CooperativeMatrixKHR => "cooperativeMatrix",
        DotProduct | DotProductInputAll | DotProductInput4x8Bit | DotProductInput4x8BitPacked => {
            "shaderIntegerDotProduct"
        }
        Int64Atomics => "shaderBufferInt64Atomics",
        AtomicFloat16AddEXT => "shaderBufferFloat16AtomicAdd",
        AtomicFloat32AddEXT => "shaderBufferFloat32AtomicAdd",
        AtomicFloat64AddEXT => "shaderBufferFloat64AtomicAdd",
        AtomicFloat16MinMaxEXT => "shaderBufferFloat16AtomicMinMax",
        AtomicFloat32MinMaxEXT => "shaderBufferFloat32AtomicMinMax",
        AtomicFloat64MinMaxEXT => "shaderBufferFloat64AtomicMinMax",
        StorageImageReadWithoutFormat => "shaderStorageImageReadWithoutFormat",
        StorageImageWriteWithoutFormat => "shaderStorageImageWriteWithoutFormat",
        WorkgroupMemoryExplicitLayoutKHR => "workgroupMemoryExplicitLayout",
        WorkgroupMemoryExplicitLayout8BitAccessKHR => "workgroupMemoryExplicitLayout8BitAccess",
        WorkgroupMemoryExplicitLayout16BitAccessKHR => "workgroupMemoryExplicitLayout16BitAccess",
        ImageGatherExtended => "shaderImageGatherExtended",
        MinLod => "shaderResourceMinLod",
        ImageCubeArray | SampledCubeArray => "imageCubeArray",
        RuntimeDescriptorArray => "runtimeDescriptorArray",
        ShaderNonUniform => "descriptorIndexing",
        GroupNonUniform => "subgroupBasic",
        GroupNonUniformVote => "subgroupVote",
        GroupNonUniformArithmetic => "subgroupArithmetic",
        GroupNonUniformBallot => "subgroupBallot",
        GroupNonUniformShuffle => "subgroupShuffle",
        GroupNonUniformShuffleRelative => "subgroupShuffleRelative",
        GroupNonUniformClustered => "subgroupClustered",
        GroupNonUniformQuad => "subgroupQuad",
        other => return Some(format!("{other:?}")),
    };
    Some(name.into())
}

pub(super) fn of_unusual_image(kind: String) -> String {
    format!("{kind} (for translation only)")
}

/// Extensions that Vulkan has absorbed, that only annotate, or whose capabilities say what is needed.
const PLAIN_EXTENSIONS: &[&str] = &[
    "SPV_EXT_descriptor_indexing",
    "SPV_EXT_physical_storage_buffer",
    "SPV_EXT_shader_atomic_float16_add",
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_GOOGLE_decorate_string",
    "SPV_GOOGLE_hlsl_functionality1",
    "SPV_GOOGLE_user_type",
    "SPV_KHR_16bit_storage",
    "SPV_KHR_8bit_storage",
    "SPV_KHR_cooperative_matrix",
    "SPV_KHR_device_group",
    "SPV_KHR_float_controls",
    "SPV_KHR_integer_dot_product",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_physical_storage_buffer",
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_variable_pointers",
    "SPV_KHR_vulkan_memory_model",
    "SPV_KHR_workgroup_memory_explicit_layout",
];

pub(super) fn of_extension(name: String) -> Option<String> {
    (!PLAIN_EXTENSIONS.contains(&name.as_str())).then_some(name)
}

pub(super) fn of_execution_mode(mode: ExecutionMode, operand: u32) -> Option<String> {
    use ExecutionMode::*;
    match mode {
        LocalSizeId => Some("maintenance4".into()),
        DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve | RoundingModeRTE | RoundingModeRTZ => {
            Some(format!("shader{mode:?}Float{operand}"))
        }
        _ => None,
    }
}

/// `operation` ends the name for floats: `Atomics`, `AtomicAdd` or `AtomicMinMax`.
pub(super) fn of_atomic(scalar: Scalar, in_workgroup: bool, operation: &str) -> Option<String> {
    let place = if in_workgroup { "Shared" } else { "Buffer" };
    match (scalar.kind, u32::from(scalar.bytes) * 8) {
        (ScalarKind::Float, bits) => Some(format!("shader{place}Float{bits}{operation}")),
        (_, 64) => Some(format!("shader{place}Int64Atomics")),
        _ => None,
    }
}

pub(super) fn of_subgroup_operand(scalar: Scalar) -> Option<String> {
    let plain = scalar.bytes == 4 || (scalar.kind == ScalarKind::Float && scalar.bytes == 8);
    (!plain).then(|| "shaderSubgroupExtendedTypes".into())
}

/// The capabilities that naga declares for a WGSL scalar, wherever it is used.
pub(super) fn capabilities_of_scalar(scalar: Scalar) -> &'static [Capability] {
    use Capability::*;
    match (scalar.kind, scalar.bytes) {
        (ScalarKind::Float, 2) => &[Float16, StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess],
        (ScalarKind::Float, 8) => &[Float64],
        (_, 2) => &[Int16, StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess],
        (_, 8) => &[Int64],
        _ => &[],
    }
}
