//! SPIR-V from a kernel in naga's IR, for either back end. It is validated before anything gets it.

pub use super::settings::{Settings, Zeroing};
use super::{layouts, mending};
use crate::base::Result;
use crate::program::{spirv, wgsl};
use crate::translate::ir;
use naga::back::spv::{self, Capability, ZeroInitializeWorkgroupMemoryMode};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::{ImageClass, TypeInner};

/// Those that an entry point's features account for. Given the choice naga would also use 8-bit
/// integers and dot products, for built-ins that every device must run.
const CAPABILITIES: &[Capability] = &[
    Capability::Shader,
    Capability::Sampled1D,
    Capability::Image1D,
    Capability::ImageQuery,
    Capability::SampledCubeArray,
    Capability::StorageImageWriteWithoutFormat,
    Capability::StorageImageExtendedFormats,
    Capability::Float16,
    Capability::Float64,
    Capability::Int16,
    Capability::Int64,
    Capability::Int64Atomics,
    Capability::AtomicFloat32AddEXT,
    Capability::StorageBuffer16BitAccess,
    Capability::UniformAndStorageBuffer16BitAccess,
    Capability::CooperativeMatrixKHR,
    Capability::VulkanMemoryModel,
    Capability::GroupNonUniform,
    Capability::GroupNonUniformVote,
    Capability::GroupNonUniformArithmetic,
    Capability::GroupNonUniformBallot,
    Capability::GroupNonUniformShuffle,
    Capability::GroupNonUniformShuffleRelative,
    Capability::GroupNonUniformQuad,
];

/// Each variable keeps its group and binding. Must run on the large stack.
pub fn write(mut module: naga::Module, settings: &Settings) -> Result<Vec<u32>> {
    let is_external = |ty: &naga::Type| matches!(ty.inner, TypeInner::Image { class: ImageClass::External, .. });
    ensure!(!module.types.iter().any(|(_, ty)| is_external(ty)), Unimplemented, "SPIR-V has no `texture_external`");
    ir::barriers::order_all_memory(&mut module);
    if settings.checked {
        ir::checks::run(&mut module)?;
    }
    if settings.wraps_shifts {
        ir::shifts::mask_counts(&mut module)?;
    }
    if settings.zeroing == Zeroing::Kernel {
        ir::zeroing::run(&mut module);
    }
    ir::matrices::declare_types(&mut module)?;
    let (info, name) = (ir::revalidate(&module)?, &module.entry_points[0].name);
    let kernel = spv::PipelineOptions { shader_stage: naga::ShaderStage::Compute, entry_point: name.clone() };
    let write = |minor| {
        spv::write_vec(&module, &info, &options(settings, minor), Some(&kernel)).map_err(|cause| {
            error!(Unimplemented, "`{name}` cannot be translated to SPIR-V: {}", wgsl::explain(&cause))
        })
    };
    let mut words = write(3)?;
    if layouts::shares_workgroup_types(&words) {
        words = layouts::separate_workgroup_types(&write(4)?);
    }
    let words = mending::run(&layouts::keep_only_in_buffers(&words), settings);
    spirv::validate_generated(&words).map(|()| words)
}

fn options(settings: &Settings, minor_version: u8) -> spv::Options<'static> {
    let policy = if settings.checked { BoundsCheckPolicy::Restrict } else { BoundsCheckPolicy::Unchecked };
    let index = BoundsCheckPolicy::Unchecked;
    spv::Options {
        lang_version: (1, minor_version),
        flags: spv::WriterFlags::empty(),
        fake_missing_bindings: true,
        capabilities: Some(CAPABILITIES.iter().copied().collect()),
        bounds_check_policies: BoundsCheckPolicies { index, buffer: policy, image_load: policy, binding_array: policy },
        zero_initialize_workgroup_memory: match settings.zeroing {
            Zeroing::Driver => ZeroInitializeWorkgroupMemoryMode::Native,
            Zeroing::Nobody | Zeroing::Kernel => ZeroInitializeWorkgroupMemoryMode::None,
        },
        force_loop_bounding: false,
        use_storage_input_output_16: false,
        emit_int_div_checks: true,
        ..spv::Options::default()
    }
}
