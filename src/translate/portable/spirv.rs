//! A kernel as a SPIR-V module of its own.

use crate::Options;
use crate::base::Result;
use crate::program::spirv::words::{self, HEADER_WORDS};
use crate::program::{Program, SpecValues};
use crate::translate::vulkan::{Numbering, numbered_code};
use crate::translate::{NamedValues, VulkanTarget};
use naga::FastHashMap;
use rspirv::spirv::{Decoration, Op};

/// The code that the Vulkan back end would run, with the kernel's own sets and bindings.
///
/// SPIR-V keeps its instructions and specialisation constants. WGSL's overrides take their defaults.
pub fn to_spirv(program: &Program, entry: usize, options: &Options) -> Result<Vec<u32>> {
    to_spirv_with(program, entry, &NamedValues::default(), options)
}

/// As [`to_spirv`], with values for overrides. In SPIR-V they become the specialisation constants' defaults.
pub fn to_spirv_with(program: &Program, entry: usize, values: &NamedValues, options: &Options) -> Result<Vec<u32>> {
    let values = values.for_only(program.entry_point(entry)?)?;
    let target = VulkanTarget {
        max_push_constant_size: 0,
        checked: options.checked,
        keep_uniform_constants: true,
        zero_initializes_workgroups: false,
        distrusts_read_only: false,
    };
    let mut words = numbered_code(program, entry, &values, &target, Numbering::Original)?.words;
    set_defaults(&mut words, &values);
    Ok(words)
}

fn set_defaults(module: &mut Vec<u32>, values: &SpecValues) {
    let ids = words::instructions(module).filter_map(|line| decoration(line, Decoration::SpecId));
    let given: FastHashMap<u32, u64> = ids.filter_map(|(constant, id)| Some((constant, *values.get(&id)?))).collect();
    let (mut changed, mut signed_widths) = (module[..HEADER_WORDS].to_vec(), FastHashMap::default());
    for line in words::instructions(module) {
        match (words::opcode(line), line, line.get(2).and_then(|id| given.get(id))) {
            (Some(Op::SpecConstantTrue | Op::SpecConstantFalse), _, Some(&bits)) => {
                let op = if bits == 0 { Op::SpecConstantFalse } else { Op::SpecConstantTrue };
                changed.extend(words::instruction(op, &line[1..]));
            }
            (Some(Op::SpecConstant), &[first, ty, id, ..], Some(&bits)) => {
                // A narrow signed number fills its word with its sign.
                let spare = 64 - signed_widths.get(&ty).unwrap_or(&64);
                let bits = (bits << spare).cast_signed() >> spare;
                changed.extend(&[first, ty, id, bits as u32, (bits >> 32) as u32][..line.len()]);
            }
            (op, ..) => {
                if let (Some(Op::TypeInt), &[_, id, width, 1]) = (op, line) {
                    signed_widths.insert(id, width);
                }
                changed.extend(line);
            }
        }
    }
    *module = changed;
}

/// The target and the value, if the instruction is this decoration.
fn decoration(instruction: &[u32], wanted: Decoration) -> Option<(u32, u32)> {
    match (words::opcode(instruction), instruction) {
        (Some(Op::Decorate), &[_, target, kind, value]) if kind == wanted as u32 => Some((target, value)),
        _ => None,
    }
}
