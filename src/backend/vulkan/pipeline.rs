//! Compute pipelines. Every binding is in one descriptor set, so that all can be pushed.

use super::device::SharedDevice;
use super::objects::Pipeline;
use crate::backend::{CompileRequest, Compiled, handles};
use crate::base::Result;
use crate::cache::{Entry, Kind};
use crate::program::{BindingKind, Module};
use ash::vk;
use std::ffi::CString;
use std::sync::Arc;

pub fn compile(shared: &Arc<SharedDevice>, request: &CompileRequest) -> Result<Compiled> {
    let entry = &request.program.entry_points[request.entry];
    let name = &entry.name;
    let code = super::code::for_device(shared, request)?;
    let descriptor_type = |kind| match kind {
        BindingKind::StorageBuffer => vk::DescriptorType::STORAGE_BUFFER,
        BindingKind::UniformBuffer => vk::DescriptorType::UNIFORM_BUFFER,
        BindingKind::SampledImage(_) => vk::DescriptorType::SAMPLED_IMAGE,
        BindingKind::CombinedImage(_) => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        BindingKind::StorageImage(_) => vk::DescriptorType::STORAGE_IMAGE,
        BindingKind::Sampler => vk::DescriptorType::SAMPLER,
        BindingKind::UniformTexels(_) => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
        BindingKind::StorageTexels(_) => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
    };
    let descriptors = code
        .bindings
        .iter()
        .zip(&entry.bindings)
        .filter_map(|(number, binding)| Some(((*number)?, descriptor_type(binding.kind))));
    let mut pipeline =
        Pipeline::with_layout(shared, descriptors.collect(), code.push_constant_size.next_multiple_of(4))?;

    // WGSL's overrides are already in its translation.
    let is_spirv = matches!(request.program.modules[entry.module], Module::Spirv(_));
    let (mut constants, mut data) = (Vec::new(), Vec::new());
    for constant in entry.specializations.iter().filter(|_| is_spirv) {
        if let Some(value) = request.values.get(&constant.id) {
            constants.push(vk::SpecializationMapEntry {
                constant_id: constant.id,
                offset: data.len() as u32,
                size: constant.scalar.bytes.into(),
            });
            data.extend(value.to_le_bytes());
        }
    }
    let specialization = vk::SpecializationInfo::default().map_entries(&constants).data(&data);
    let symbol = CString::new(code.symbol.as_str())
        .map_err(|_| error!(InvalidArgument, "the entry point's name holds a NUL"))?;
    let mut stage = vk::PipelineShaderStageCreateInfo::default()
        .stage(vk::ShaderStageFlags::COMPUTE)
        .name(&symbol)
        .specialization_info(&specialization);
    if entry.features.contains("cooperativeMatrix") {
        stage.flags = super::matrices::check(shared, request, &code)?;
    }
    let mut subgroups = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
    if let Some(size) = request.subgroup_size {
        subgroups.required_subgroup_size = size;
        stage = stage.push_next(&mut subgroups);
    }

    let vk::PhysicalDeviceProperties { vendor_id, device_id, driver_version, pipeline_cache_uuid, .. } =
        shared.physical.properties;
    let settings = format!(
        "{vendor_id} {device_id} {driver_version} {pipeline_cache_uuid:?} {:?} {:?} {:?} {}",
        request.values, request.subgroup_size, pipeline.descriptors, pipeline.pushes_descriptors
    );
    let entry = Entry::new(
        &shared.options,
        Kind::Pipeline,
        &[bytemuck::cast_slice(&code.words), symbol.as_bytes(), settings.as_bytes()],
    );
    let stored = entry.as_ref().and_then(Entry::load);

    let device = &shared.device;
    // SAFETY: the code has been validated, needs only features that the device has, and fits the
    // layout, which was made from it. Cached bytes are checksummed, and are this driver's own.
    pipeline.raw = unsafe {
        let module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code.words), None)?;
        let info = vk::ComputePipelineCreateInfo::default().stage(stage.module(module)).layout(pipeline.layout);
        // A cache of its own for each pipeline keeps entries small, and threads apart.
        let initial = vk::PipelineCacheCreateInfo::default().initial_data(stored.as_deref().unwrap_or_default());
        let cache = entry.as_ref().and_then(|_| device.create_pipeline_cache(&initial, None).ok());
        let created = device.create_compute_pipelines(cache.unwrap_or_default(), &[info], None);
        if let (Some(entry), Some(cache)) = (&entry, cache) {
            if created.is_ok() && stored.is_none() {
                device.get_pipeline_cache_data(cache).inspect(|bytes| entry.store(bytes)).ok();
            }
            device.destroy_pipeline_cache(cache, None);
        }
        device.destroy_shader_module(module, None);
        created.map_err(|(_, result)| result)?[0]
    };
    super::debug::name(shared, pipeline.raw, name);
    Ok(Compiled {
        handle: handles::Pipeline::Vulkan(pipeline),
        constants: code.constants,
        push_constant_size: code.push_constant_size,
        needs_direct_counts: false,
    })
}

impl Pipeline {
    fn with_layout(
        shared: &Arc<SharedDevice>,
        descriptors: Vec<(u32, vk::DescriptorType)>,
        push_constant_size: u32,
    ) -> Result<Self> {
        let stages = vk::ShaderStageFlags::COMPUTE;
        let binding = |&(number, kind)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(stages)
        };
        let bindings: Vec<_> = descriptors.iter().map(binding).collect();
        let pushes_descriptors = (1..=shared.max_push_descriptors).contains(&descriptors.len());
        let flags = if pushes_descriptors {
            vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR
        } else {
            Default::default()
        };
        let range = [vk::PushConstantRange { stage_flags: stages, offset: 0, size: push_constant_size }];
        // SAFETY: the counts and sizes have been checked against the device's limits.
        unsafe {
            let set_layout = shared.device.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().flags(flags).bindings(&bindings),
                None,
            )?;
            let mut this = Self::empty(shared);
            (this.set_layout, this.descriptors, this.pushes_descriptors) =
                (set_layout, descriptors, pushes_descriptors);
            let sets = [set_layout];
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&sets)
                .push_constant_ranges(&range[..usize::from(push_constant_size > 0)]);
            this.layout = shared.device.create_pipeline_layout(&info, None)?;
            Ok(this)
        }
    }
}
