//! SPIR-V keeps its code. Only bindings are renumbered, and other kernels left out.

use super::VulkanCode;
use super::numbering::{Numbering, Slots};
use crate::base::Result;
use crate::program::spirv::{SpirvView, words};
use crate::program::{EntryPoint, Slot};
use rspirv::spirv::{Decoration, Op};

pub fn translate(code: SpirvView, entry: &EntryPoint, numbering: Numbering) -> Result<VulkanCode> {
    let mut module = code.words[..words::HEADER_WORDS].to_vec();
    let count = entry.bindings.len() as u32;
    let slots = Slots::new(numbering, &entry.bindings);
    let place = |variable| slots.place(code.slot(variable).unwrap_or(Slot { set: u32::MAX, binding: u32::MAX }));
    let mut append = |instruction: &[u32]| match (words::opcode(instruction), instruction) {
        (Some(Op::Decorate), &[first, variable, decoration, _]) if decoration == Decoration::DescriptorSet as u32 => {
            module.extend([first, variable, decoration, place(variable).set]);
        }
        (Some(Op::Decorate), &[first, variable, decoration, _]) if decoration == Decoration::Binding as u32 => {
            module.extend([first, variable, decoration, place(variable).binding]);
        }
        _ => module.extend(instruction),
    };
    if code.outline.entry_point_count == 1 {
        words::instructions(code.words).for_each(append);
    } else {
        // A driver parses all that it is given, once for each pipeline.
        own_positions(code, &entry.symbol)?.into_iter().for_each(|position| append(code.at(position).words));
    }
    Ok(VulkanCode {
        words: module,
        symbol: entry.symbol.clone(),
        bindings: (0..count).map(Some).collect(),
        constants: entry.constants,
        push_constant_size: entry.push_constant_size,
    })
}

fn own_positions(code: SpirvView, symbol: &str) -> Result<Vec<usize>> {
    let declaration = code.kernel(symbol)?.position;
    let mut positions = code.closure(code.at(declaration).ids.iter().copied().chain(code.outline.workgroup_size));
    positions.extend(code.outline.preamble.iter().chain([&declaration]));
    positions.sort_unstable();
    Ok(positions)
}
