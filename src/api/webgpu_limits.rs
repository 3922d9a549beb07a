//! Whether kernels and models fit the limits that every WebGPU device has.

use super::ModelInfo;
use crate::base::Result;
use crate::program::{BindingKind, Program, Slot, SpecValues};
use crate::translate::portable::lower;
use wgpu_types::Limits;

const DEFAULTS: Limits = Limits::defaults();

/// One of WebGPU's default limits that is exceeded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excess {
    /// Its name in the standard, such as `maxComputeWorkgroupStorageSize`.
    pub limit: &'static str,
    /// What the kernel or model needs.
    pub needed: u64,
    /// What every device offers.
    pub default: u64,
}

fn excesses<const N: usize>(rows: [(&'static str, u64, u64); N]) -> Vec<Excess> {
    rows.into_iter()
        .filter(|row| row.1 > row.2)
        .map(|(limit, needed, default)| Excess { limit, needed, default })
        .collect()
}

impl Program {
    /// The limits that an entry point exceeds as WGSL, with its specialisation constants at their defaults.
    pub fn webgpu_excesses(&self, entry: usize) -> Result<Vec<Excess>> {
        let (kernel, values) = (self.entry_point(entry)?, SpecValues::new());
        let (size, declared_memory) =
            self.specialized_shape(entry, &values).unwrap_or((kernel.workgroup_size, kernel.workgroup_memory));
        let [x, y, z] = size.map(u64::from);
        // WebGPU pads each variable, and translation widens narrow integers.
        let memory = lower(self, entry, &values, false).map_or(declared_memory, |(translated, _)| {
            let module = &translated.module;
            let used = translated.info.get_entry_point(0);
            let tiles = module
                .global_variables
                .iter()
                .filter(|it| it.1.space == naga::AddressSpace::WorkGroup && !used[it.0].is_empty());
            tiles.map(|(_, it)| u64::from(module.types[it.ty].inner.size(module.to_ctx())).next_multiple_of(16)).sum()
        });
        let of_kind =
            |is_wanted: fn(BindingKind) -> bool| kernel.bindings.iter().filter(move |binding| is_wanted(binding.kind));
        let count = |is_wanted| of_kind(is_wanted).count() as u64;
        let largest = |is_wanted| of_kind(is_wanted).map(|binding| binding.min_size).max().unwrap_or(0);
        let (is_storage, is_uniform) =
            (|kind| kind == BindingKind::StorageBuffer, |kind| kind == BindingKind::UniformBuffer);
        let constants = (kernel.push_constant_size > 0).then_some(Slot::CONSTANTS);
        let slots = || kernel.bindings.iter().map(|binding| binding.slot).chain(constants);
        let past = |numbers: &mut dyn Iterator<Item = u32>| numbers.max().map_or(0, |last| u64::from(last) + 1);
        #[rustfmt::skip]
        let rows = [
            ("maxComputeWorkgroupSizeX", x, DEFAULTS.max_compute_workgroup_size_x.into()),
            ("maxComputeWorkgroupSizeY", y, DEFAULTS.max_compute_workgroup_size_y.into()),
            ("maxComputeWorkgroupSizeZ", z, DEFAULTS.max_compute_workgroup_size_z.into()),
            ("maxComputeInvocationsPerWorkgroup", (x * y).saturating_mul(z), DEFAULTS.max_compute_invocations_per_workgroup.into()),
            ("maxComputeWorkgroupStorageSize", memory, DEFAULTS.max_compute_workgroup_storage_size.into()),
            ("maxBindGroups", past(&mut slots().map(|slot| slot.set)), DEFAULTS.max_bind_groups.into()),
            ("maxBindingsPerBindGroup", past(&mut slots().map(|slot| slot.binding)), DEFAULTS.max_bindings_per_bind_group.into()),
            ("maxStorageBuffersPerShaderStage", count(is_storage), DEFAULTS.max_storage_buffers_per_shader_stage.into()),
            ("maxUniformBuffersPerShaderStage", count(is_uniform) + u64::from(constants.is_some()), DEFAULTS.max_uniform_buffers_per_shader_stage.into()),
            ("maxSampledTexturesPerShaderStage", count(|it| matches!(it, BindingKind::SampledImage(_))), DEFAULTS.max_sampled_textures_per_shader_stage.into()),
            ("maxStorageTexturesPerShaderStage", count(|it| matches!(it, BindingKind::StorageImage(_))), DEFAULTS.max_storage_textures_per_shader_stage.into()),
            ("maxSamplersPerShaderStage", count(|it| it == BindingKind::Sampler), DEFAULTS.max_samplers_per_shader_stage.into()),
            ("maxStorageBufferBindingSize", largest(is_storage), DEFAULTS.max_storage_buffer_binding_size),
            ("maxUniformBufferBindingSize", largest(is_uniform), DEFAULTS.max_uniform_buffer_binding_size),
        ];
        Ok(excesses(rows))
    }
}

impl ModelInfo {
    /// The limits that the model's own sizes and counts exceed, where those are constants. Its kernels have theirs.
    pub fn webgpu_excesses(&self) -> Vec<Excess> {
        let parameters = self.parameters.iter().filter_map(|parameter| parameter.byte_length);
        let buffer_size = self.demands.buffer_size.max(parameters.max().unwrap_or(0) as u64);
        excesses([
            ("maxBufferSize", buffer_size, DEFAULTS.max_buffer_size),
            ("maxStorageBufferBindingSize", self.demands.binding_size, DEFAULTS.max_storage_buffer_binding_size),
            (
                "maxComputeWorkgroupsPerDimension",
                self.demands.workgroups,
                DEFAULTS.max_compute_workgroups_per_dimension.into(),
            ),
        ])
    }
}
