//! Shader modules for wgpu-core. Every index is clamped, every loop is bounded and workgroup memory starts as zeros,
//! whatever the kernel's format and the options.

use crate::backend::webgpu::provider::{Description, Shader};
use crate::base::Result;
use crate::translate::ir;
use crate::translate::writer::{self, Settings, Zeroing};
use std::borrow::Cow;

pub const ENTRY_POINT: &str = "kernel";

pub fn create(device: &wgpu::Device, description: &Description, shader: Shader) -> Result<wgpu::ShaderModule> {
    let Shader { mut module, label, was_wgsl, is_aliased } = shader;
    module.entry_points[0].name = ENTRY_POINT.into();
    // wgpu would give the driver naga's SPIR-V unmended and unchecked, so that is used only where there is no other way.
    if description.features.contains(wgpu::Features::PASSTHROUGH_SHADERS) {
        number_densely(&mut module);
        let [x, y, z] = module.entry_points[0].workgroup_size;
        let settings = Settings {
            checked: true,
            zeroing: Zeroing::Kernel,
            wraps_shifts: was_wgsl,
            is_aliased,
            unknown_formats: Vec::new(),
        };
        let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
            label: Some(&label),
            entry_points: vec![wgpu::PassthroughShaderEntryPoint {
                name: ENTRY_POINT.into(),
                workgroup_size: (x, y, z),
            }]
            .into(),
            spirv: Some(writer::write(module, &settings)?.into()),
            ..Default::default()
        };
        // SAFETY: the code has been validated, has its own checks, and is what the layouts were made from.
        return Ok(unsafe { device.create_shader_module_passthrough(descriptor) });
    }
    ensure!(!is_aliased, Unimplemented, "the kernel's buffers are `Aliased`, which wgpu cannot tell this device");
    match description.api {
        Some(wgpu::Backend::Metal) => ir::metal::prepare(&mut module)?,
        Some(wgpu::Backend::Dx12) => ir::hlsl::prepare(&mut module)?,
        Some(wgpu::Backend::Vulkan) => ir::barriers::order_all_memory(&mut module),
        _ => {}
    }
    if was_wgsl {
        ir::shifts::mask_counts(&mut module)?;
    }
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
    Ok(device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(&label), source }))
}

/// As wgpu-hal numbers each group's bindings on Vulkan.
fn number_densely(module: &mut naga::Module) {
    let mut places: Vec<_> =
        module.global_variables.iter_mut().filter_map(|(_, variable)| variable.binding.as_mut()).collect();
    places.sort();
    for group in places.chunk_by_mut(|one, next| one.group == next.group) {
        group.iter_mut().zip(0..).for_each(|(place, binding)| place.binding = binding);
    }
}
