//! SPIRV-Tools makes up a name for every id. It tries each suffix in turn to tell equal names apart,
//! and copies a type's name into those of its constants, so its time can be the square of the input.

use super::words::{self, HEADER_WORDS};
use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op};
use std::collections::HashMap;

const REPEATS: usize = 256;
const NAME_BYTES: usize = 256;

/// The ids whose names would be long, or the same as many before them.
pub fn costly(module: &[u32]) -> Vec<u32> {
    let (mut ids, mut counts) = (Vec::new(), HashMap::<Vec<u8>, usize>::new());
    for instruction in words::instructions(module) {
        let key = |parts: &[&[u32]]| bytemuck::cast_slice(&parts.concat()).to_vec();
        let (id, name) = match (words::opcode(instruction), instruction) {
            (Some(Op::Name), [_, id, text @ ..]) => {
                let plain = |byte: u8| if byte.is_ascii_alphanumeric() { byte } else { b'_' };
                (id, text.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).map(plain).collect())
            }
            (Some(Op::Decorate), [_, id, kind, which]) if *kind == Decoration::BuiltIn as u32 => {
                (id, key(&[&[*which]]))
            }
            (Some(Op::Constant | Op::ConstantTrue | Op::ConstantFalse), [first, ty, id, value @ ..]) => {
                (id, key(&[&[*first, *ty], value]))
            }
            (Some(op), [first, id, rest @ ..])
                if op.is_type() && !matches!(op, Op::TypeStruct | Op::TypeForwardPointer) =>
            {
                (id, key(&[&[*first], rest]))
            }
            _ => continue,
        };
        let (is_long, count) = (name.len() > NAME_BYTES, counts.entry(name).or_default());
        *count += 1;
        ids.extend((is_long || *count > REPEATS).then_some(id));
    }
    ids
}

/// The module with a short name for each costly id. An id's first name is the one that counts.
pub fn shortened(module: &[u32]) -> Vec<u32> {
    use Op::*;
    let precedes_names = |instruction: &&[u32]| {
        matches!(
            words::opcode(instruction),
            Some(Capability | Extension | ExtInstImport | MemoryModel | EntryPoint | ExecutionMode | ExecutionModeId)
                | Some(String | Source | SourceContinued | SourceExtension)
        )
    };
    let start = HEADER_WORDS + words::instructions(module).take_while(precedes_names).map(<[u32]>::len).sum::<usize>();
    let mut copy = module[..start].to_vec();
    for id in costly(module) {
        Instruction::new(Name, None, None, vec![Operand::IdRef(id), format!("id{id}").into()]).assemble_into(&mut copy);
    }
    copy.extend(&module[start..]);
    copy
}
