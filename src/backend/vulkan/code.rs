//! A kernel's SPIR-V for this device, from the cache where that is quicker.

use super::device::SharedDevice;
use crate::backend::{CompileRequest, Workaround};
use crate::base::{Context, Result, trace};
use crate::cache::{self, Kind};
use crate::program::Module;
use crate::translate::{self, VulkanCode, VulkanTarget};

pub fn for_device(shared: &SharedDevice, request: &CompileRequest) -> Result<VulkanCode> {
    let (entry, options) = (&request.program.entry_points[request.entry], &shared.options);
    let target = VulkanTarget {
        max_push_constant_size: shared.properties.max_push_constant_size,
        checked: options.checked,
        keep_uniform_constants: options.force.uniform_constants,
        zero_initializes_workgroups: shared.properties.features.contains("shaderZeroInitializeWorkgroupMemory"),
        distrusts_read_only: shared.properties.workarounds.has(Workaround::NoReadOnlyHints)
            || options.force.no_read_only_hints,
    };
    let translate = || {
        let _span = trace::span(|| format!("translate {}", entry.name));
        translate::vulkan_code(request.program, request.entry, request.values, &target)
    };
    let mut code = match &request.program.modules[entry.module] {
        Module::Spirv(_) => translate(),
        Module::Wgsl(module) => {
            let settings = format!("vulkan {target:?} {:?} {:?}", request.values, entry.constants);
            cache::remember(
                options,
                Kind::Translation,
                &[module.source.as_bytes(), entry.symbol.as_bytes(), settings.as_bytes()],
                translate,
            )
        }
    }?;
    if request.needs_one_invocation {
        translate::redundant::use_one_invocation(&mut code.words);
    }
    if let Some(folder) = &options.dump_dir {
        // Only letters and digits of the user's name reach the file's, and the hash keeps it apart.
        let bytes = bytemuck::cast_slice(&code.words);
        let name: String =
            entry.name.chars().take(100).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        let path = folder.join(format!("{name}.{}.spv", &blake3::hash(bytes).to_hex()[..8]));
        std::fs::create_dir_all(folder)
            .and_then(|()| std::fs::write(&path, bytes))
            .context(|| format!("writing {}", path.display()))?;
    }
    Ok(code)
}
