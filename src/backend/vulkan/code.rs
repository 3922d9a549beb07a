//! A kernel's SPIR-V for this device, from the cache where that is quicker.

use super::device::SharedDevice;
use crate::backend::{CompileRequest, Workaround};
use crate::base::{Result, dump, trace};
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
        Module::Spirv(_) => {
            translate().and_then(|mut code| avoid_driver_faults(shared, &mut code.words).map(|()| code))
        }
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
        dump::write_variant(folder, &entry.name, "spv", bytemuck::cast_slice(&code.words))?;
    }
    Ok(code)
}

/// Only SPIR-V can meet these: WGSL has no 8-bit integers, and no structure that begins with padding.
fn avoid_driver_faults(shared: &SharedDevice, words: &mut Vec<u32>) -> Result<()> {
    let workarounds = &shared.properties.workarounds;
    if workarounds.has(Workaround::WideBitScans) {
        translate::bit_scans::widen(words)?;
    }
    ensure!(
        !(workarounds.has(Workaround::NoPaddedLengths) && translate::lengths::measures_padded_array(words)?),
        Unavailable,
        "{} cannot run the kernel, as its driver gives a wrong OpArrayLength where the element's first member is not at \
         offset 0; move that member there, or use the portable back end",
        shared.properties.name
    );
    Ok(())
}
