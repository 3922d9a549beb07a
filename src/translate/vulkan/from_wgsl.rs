//! WGSL goes through naga's IR, with its overrides applied and its bindings renumbered.

use super::numbering::{Numbering, Slots};
use super::writer::{self, Settings, Zeroing};
use super::{VulkanCode, VulkanTarget};
use crate::base::Result;
use crate::program::{Constants, EntryPoint, Slot, SpecValues, wgsl};
use crate::translate::push_constants;

pub fn translate(
    module: wgsl::WgslView,
    entry: &EntryPoint,
    values: &SpecValues,
    target: &VulkanTarget,
    numbering: Numbering,
) -> Result<VulkanCode> {
    let (mut ir, _) = wgsl::isolate(module, entry, values)?;
    let mut code = VulkanCode {
        words: Vec::new(),
        symbol: entry.symbol.clone(),
        bindings: Vec::new(),
        constants: entry.constants,
        push_constant_size: entry.push_constant_size,
    };
    let mut bound: Vec<_> = entry.bindings.iter().collect();
    if let Some(index) = bound.iter().position(|binding| entry.constants == Constants::Uniform(binding.slot))
        && !target.keep_uniform_constants
        && let Some(converted) = push_constants::convert(&ir, bound[index], target.max_push_constant_size)
    {
        let size = bound.remove(index).min_size.next_multiple_of(4) as u32;
        (ir, code.constants, code.push_constant_size) = (converted, Constants::Push, size);
    }
    let slots = Slots::new(numbering, bound);
    code.bindings = entry.bindings.iter().map(|binding| slots.index(binding.slot)).collect();
    for place in ir.global_variables.iter_mut().flat_map(|(_, variable)| &mut variable.binding) {
        let Slot { set, binding } = slots.place(Slot { set: place.group, binding: place.binding });
        *place = naga::ResourceBinding { group: set, binding };
    }
    let zeroing = if target.zero_initializes_workgroups { Zeroing::Driver } else { Zeroing::Kernel };
    code.words = writer::write(
        ir,
        &Settings {
            checked: target.checked,
            zeroing,
            wraps_shifts: true,
            is_aliased: false,
            unknown_formats: Vec::new(),
        },
    )?;
    Ok(code)
}
