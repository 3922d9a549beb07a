//! A kernel as a SPIR-V module of its own.

use crate::Options;
use crate::base::Result;
use crate::program::spirv::words::{self, HEADER_WORDS};
use crate::program::{Program, Slot, SpecValues};
use crate::translate::{VulkanTarget, vulkan_code};
use naga::FastHashMap;
use rspirv::spirv::{Decoration, Op};

/// The code that the Vulkan back end would run, with the kernel's own sets and bindings.
///
/// SPIR-V keeps its instructions and specialisation constants. WGSL's overrides take their defaults.
pub fn to_spirv(program: &Program, entry: usize, options: &Options) -> Result<Vec<u32>> {
    let target = VulkanTarget {
        max_push_constant_size: 0,
        checked: options.checked,
        keep_uniform_constants: true,
        zero_initializes_workgroups: false,
        distrusts_read_only: false,
    };
    let code = vulkan_code(program, entry, &SpecValues::new(), &target)?;
    let bindings = &program.entry_point(entry)?.bindings;
    let slots: FastHashMap<u32, Slot> =
        code.bindings.iter().zip(bindings).filter_map(|(number, binding)| Some(((*number)?, binding.slot))).collect();
    // A variable that the kernel never uses goes where it cannot be mistaken for one that it does.
    let in_first_set = bindings.iter().filter(|binding| binding.slot.set == 0);
    let spare = Slot { set: 0, binding: in_first_set.map(|it| it.slot.binding.saturating_add(1)).max().unwrap_or(0) };

    let numbers: FastHashMap<u32, u32> =
        words::instructions(&code.words).filter_map(|line| decoration(line, Decoration::Binding)).collect();
    let slot = |variable| numbers.get(&variable).and_then(|number| slots.get(number)).unwrap_or(&spare);
    let mut module = code.words[..HEADER_WORDS].to_vec();
    for line in words::instructions(&code.words) {
        let set = decoration(line, Decoration::DescriptorSet).map(|(variable, _)| slot(variable).set);
        match set.or(decoration(line, Decoration::Binding).map(|(variable, _)| slot(variable).binding)) {
            Some(value) => module.extend([line[0], line[1], line[2], value]),
            None => module.extend(line),
        }
    }
    Ok(module)
}

/// The target and the value, if the instruction is this decoration.
fn decoration(instruction: &[u32], wanted: Decoration) -> Option<(u32, u32)> {
    match (words::opcode(instruction), instruction) {
        (Some(Op::Decorate), &[_, target, kind, value]) if kind == wanted as u32 => Some((target, value)),
        _ => None,
    }
}
