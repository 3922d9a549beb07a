//! Checks one entry point against the device, and compiles it.

use super::Gpu;
use crate::BackendKind;
use crate::backend::{CompileRequest, Pipeline, Properties, Workaround};
use crate::base::{Context, Result, text, trace};
use crate::program::{Binding, BindingKind, Constants, EntryPoint, Program, SpecValues, Subgroups};
use crate::translate::redundant;
use std::sync::Arc;

impl Gpu {
    /// Says so if the kernel may have a loop that the driver cuts short.
    pub fn loop_warning(&self, program: &Program, entry: &EntryPoint) -> Option<String> {
        let (limit, device) = (self.properties().workarounds.loop_limit()?, &self.properties().name);
        let bound = Some(program.largest_loop_bound(entry)).filter(|&bound| bound > limit.into())?;
        Some(format!(
            "`{}` has a loop that counts to {bound}, and {device} ends any loop after {limit} turns, with no error; \
             use a newer Mesa or another device",
            entry.name
        ))
    }

    pub fn compile(&self, program: &Arc<Program>, entry: usize, values: &SpecValues) -> Result<Arc<Pipeline>> {
        let entry_point = &program.entry_points[entry];
        let _span = trace::span(|| format!("compile {}", entry_point.name));
        if let Some(warning) = self.loop_warning(program, entry_point) {
            log!(Warning, "{warning}");
        }
        let compile = || {
            let properties = self.properties();
            check_features(entry_point, properties)?;
            let (size, memory) = program.specialized_shape(entry, values)?;
            check_limits(entry_point, (size, memory), properties)?;
            let subgroup_size = subgroup_size(entry_point.subgroups, size.iter().product(), properties)?;
            let needs_one_invocation = redundant::has_identical_invocations(program, entry)?;
            self.backend.compile(&CompileRequest { program, entry, values, subgroup_size, needs_one_invocation })
        };
        let compiled = self.helpers.run(compile).context(|| format!("in entry point `{}`", entry_point.name))?;
        let is_gone = |binding: &Binding| {
            entry_point.constants == Constants::Uniform(binding.slot) && compiled.constants != entry_point.constants
        };
        Ok(Arc::new(Pipeline {
            device: self.handle,
            bindings: entry_point.bindings.iter().filter(|binding| !is_gone(binding)).cloned().collect(),
            constants: compiled.constants,
            push_constant_size: compiled.push_constant_size.next_multiple_of(4),
            needs_direct_counts: compiled.needs_direct_counts,
            handle: compiled.handle,
            follows_addresses: entry_point.features.contains("bufferDeviceAddress"),
            program: program.clone(),
            ordinal: entry,
        }))
    }
}

fn check_features(entry: &EntryPoint, properties: &Properties) -> Result<()> {
    let missing: Vec<_> = entry.features.difference(&properties.features).collect();
    let reason = match properties.kind {
        _ if missing.is_empty() => return Ok(()),
        BackendKind::Vulkan if properties.is_hosts => ", or its host has not told halyard_vulkan_wrap_device of".into(),
        BackendKind::Vulkan => String::new(),
        _ if properties.workarounds.has(Workaround::Fxc) => " on DX12 with FXC; dxcompiler.dll may add it".into(),
        other => format!(" on the {} back end", other.name()),
    };
    fail!(Unavailable, "the kernel needs {}, which {} lacks{reason}", text::list(missing), properties.name)
}

fn check_limits(entry: &EntryPoint, (size, memory): ([u32; 3], u64), properties: &Properties) -> Result<()> {
    let limits = properties.max_workgroup_size;
    ensure!(!size.contains(&0), InvalidArgument, "the workgroup size {size:?} has a zero");
    ensure!(
        (0..3).all(|axis| size[axis] <= limits[axis]),
        OutOfRange,
        "the workgroup size {size:?} is over the device's limit of {limits:?}"
    );
    let count = |kind| entry.bindings.iter().filter(|binding| binding.kind == kind).count() as u64;
    let uniforms = entry.bindings.iter().filter(|binding| binding.kind == BindingKind::UniformBuffer);
    for (what, value, limit) in [
        (
            "invocations in a workgroup",
            size.iter().map(|&extent| u64::from(extent)).product(),
            properties.max_invocations.into(),
        ),
        ("bytes of workgroup memory", memory, properties.max_workgroup_memory),
        ("bytes of push constants", entry.push_constant_size.into(), properties.max_push_constant_size.into()),
        ("storage buffers", count(BindingKind::StorageBuffer), properties.max_storage_bindings as u64),
        ("uniform buffers", count(BindingKind::UniformBuffer), properties.max_uniform_bindings as u64),
        (
            "images and samplers",
            entry.bindings.len() as u64 - count(BindingKind::StorageBuffer) - count(BindingKind::UniformBuffer),
            properties.max_image_bindings as u64,
        ),
        (
            "bytes in a uniform buffer",
            uniforms.map(|binding| binding.min_size).max().unwrap_or(0),
            properties.max_uniform_size as u64,
        ),
    ] {
        ensure!(value <= limit, OutOfRange, "the kernel has {value} {what}; the device's limit is {limit}");
    }
    Ok(())
}

/// The size to insist on. A device that offers a choice may pick any when none is given.
fn subgroup_size(needs: Subgroups, invocations: u32, properties: &Properties) -> Result<Option<u32>> {
    let (least, most) = (*properties.subgroup_sizes.start(), *properties.subgroup_sizes.end());
    let least_that_fits = invocations.div_ceil(properties.max_workgroup_subgroups).next_power_of_two();
    let (size, wording) = match needs {
        Subgroups::Exactly(size) => (size, "of"),
        Subgroups::AtLeast(size) if size > least => {
            (size.next_power_of_two().max(least_that_fits.min(most)), "of at least")
        }
        Subgroups::AtLeast(_) | Subgroups::Unused => return Ok(None),
    };
    let offered = if least == most { least.to_string() } else { format!("{least} to {most}") };
    ensure!(
        size.is_power_of_two() && (least..=most).contains(&size),
        Unavailable,
        "the kernel needs a subgroup size {wording} {size}, and {} has {offered}; if the kernel is right with \
         another, state that with the option `subgroup_size`",
        properties.name
    );
    ensure!(
        least == most || size >= least_that_fits,
        OutOfRange,
        "the kernel has {} subgroups of {size} in a workgroup; the device's limit is {}",
        invocations.div_ceil(size),
        properties.max_workgroup_subgroups
    );
    Ok((least != most).then_some(size))
}
