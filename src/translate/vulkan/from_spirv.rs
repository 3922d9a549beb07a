//! SPIR-V keeps its code. Only bindings are renumbered, and other kernels left out.

use super::VulkanCode;
use crate::base::Result;
use crate::program::EntryPoint;
use crate::program::spirv::{Code, words};
use rspirv::spirv::{Decoration, Op};

pub fn translate(code: Code, entry: &EntryPoint) -> Result<VulkanCode> {
    let mut module = code.words[..words::HEADER_WORDS].to_vec();
    let count = entry.bindings.len() as u32;
    let mut append = |instruction: &[u32]| match (words::opcode(instruction), instruction) {
        (Some(Op::Decorate), &[first, variable, decoration, _]) if decoration == Decoration::DescriptorSet as u32 => {
            module.extend([first, variable, decoration, 0]);
        }
        (Some(Op::Decorate), &[first, variable, decoration, _]) if decoration == Decoration::Binding as u32 => {
            let index =
                code.slot(variable).and_then(|slot| entry.bindings.binary_search_by_key(&slot, |it| it.slot).ok());
            // What the kernel never uses needs no descriptor, and goes past those that exist.
            module.extend([first, variable, decoration, index.map_or(count, |index| index as u32)]);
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

fn own_positions(code: Code, symbol: &str) -> Result<Vec<usize>> {
    let declaration = code.kernel(symbol)?.position;
    let mut positions = code.closure(code.at(declaration).ids.iter().copied().chain(code.outline.workgroup_size));
    positions.extend(code.outline.preamble.iter().chain([&declaration]));
    positions.sort_unstable();
    Ok(positions)
}
