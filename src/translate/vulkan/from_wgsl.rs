//! WGSL goes through naga's IR, with its overrides applied and its bindings renumbered.

use super::writer::{self, Settings, Zeroing};
use super::{VulkanCode, VulkanTarget};
use crate::base::Result;
use crate::program::{Constants, EntryPoint, SpecValues, wgsl};
use crate::translate::push_constants;
use std::collections::HashMap;

pub fn translate(
    module: wgsl::Code,
    entry: &EntryPoint,
    values: &SpecValues,
    target: &VulkanTarget,
) -> Result<VulkanCode> {
    let (mut ir, _) = wgsl::isolate(module, entry, values)?;
    let mut code = VulkanCode {
        words: Vec::new(),
        symbol: entry.symbol.clone(),
        bindings: Vec::new(),
        constants: entry.constants,
        push_constant_size: entry.push_constant_size,
    };
    let mut numbers = HashMap::new();
    for binding in &entry.bindings {
        let size = binding.min_size.next_multiple_of(4);
        if entry.constants == Constants::Uniform(binding.slot)
            && !target.keep_uniform_constants
            && size <= target.max_push_constant_size.into()
            && let Some(converted) = push_constants::convert(&ir, binding.slot)
        {
            ir = converted;
            (code.constants, code.push_constant_size) = (Constants::Push, size as u32);
            code.bindings.push(None);
            continue;
        }
        let number = numbers.len() as u32;
        numbers.insert((binding.slot.set, binding.slot.binding), number);
        code.bindings.push(Some(number));
    }
    for place in ir.global_variables.iter_mut().flat_map(|(_, variable)| &mut variable.binding) {
        // One that is only mentioned, as in `_ = &buffer`, needs no descriptor, and goes past those that exist.
        let binding = numbers.get(&(place.group, place.binding)).copied().unwrap_or(numbers.len() as u32);
        *place = naga::ResourceBinding { group: 0, binding };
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
