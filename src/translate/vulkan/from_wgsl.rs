//! WGSL goes through naga's SPIR-V back end.

use super::{VulkanCode, VulkanTarget, layouts};
use crate::base::Result;
use crate::program::{Constants, EntryPoint, SpecValues, WgslModule, wgsl};
use crate::translate::push_constants;
use naga::back::spv::{self, Capability, ZeroInitializeWorkgroupMemoryMode as Zeroing};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};

/// Those that an entry point's features account for. Given the choice naga would also use 8-bit
/// integers and dot products, for built-ins that every device must run.
const CAPABILITIES: &[Capability] = &[
    Capability::Shader,
    Capability::Sampled1D,
    Capability::Image1D,
    Capability::ImageQuery,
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

pub fn translate(
    module: &WgslModule,
    entry: &EntryPoint,
    values: &SpecValues,
    target: &VulkanTarget,
) -> Result<VulkanCode> {
    let (mut ir, mut info) = wgsl::isolate(module, entry, values)?;
    let mut code = VulkanCode {
        words: Vec::new(),
        symbol: entry.symbol.clone(),
        bindings: Vec::new(),
        constants: entry.constants,
        push_constant_size: entry.push_constant_size,
    };
    let mut options = options(target);
    for binding in &entry.bindings {
        let size = binding.min_size.next_multiple_of(4);
        if entry.constants == Constants::Uniform(binding.slot)
            && !target.keep_uniform_constants
            && size <= target.max_push_constant_size.into()
            && let Some(converted) = push_constants::convert(&ir, binding.slot)
        {
            (ir, info) = converted;
            (code.constants, code.push_constant_size) = (Constants::Push, size as u32);
            code.bindings.push(None);
            continue;
        }
        let number = options.binding_map.len() as u32;
        options.binding_map.insert(
            naga::ResourceBinding { group: binding.slot.set, binding: binding.slot.binding },
            spv::BindingInfo { descriptor_set: 0, binding: number, ..Default::default() },
        );
        code.bindings.push(Some(number));
    }
    wgsl::order_memory_at_subgroup_barriers(&mut ir);
    let kernel = spv::PipelineOptions { shader_stage: naga::ShaderStage::Compute, entry_point: entry.symbol.clone() };
    let words = spv::write_vec(&ir, &info, &options, Some(&kernel)).map_err(|cause| {
        error!(Unimplemented, "`{}` cannot be translated to SPIR-V: {}", entry.name, wgsl::explain(&cause))
    })?;
    code.words = layouts::keep_only_in_buffers(&words);
    Ok(code)
}

fn options(target: &VulkanTarget) -> spv::Options<'static> {
    let policy = if target.checked { BoundsCheckPolicy::Restrict } else { BoundsCheckPolicy::Unchecked };
    spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::empty(),
        fake_missing_bindings: false,
        capabilities: Some(CAPABILITIES.iter().copied().collect()),
        bounds_check_policies: BoundsCheckPolicies {
            index: policy,
            buffer: policy,
            image_load: policy,
            binding_array: policy,
        },
        zero_initialize_workgroup_memory: if target.zero_initializes_workgroups {
            Zeroing::Native
        } else {
            Zeroing::Polyfill
        },
        force_loop_bounding: target.checked,
        use_storage_input_output_16: false,
        emit_int_div_checks: true,
        ..spv::Options::default()
    }
}
