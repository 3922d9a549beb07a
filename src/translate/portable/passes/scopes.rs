//! A value that is used outside its own block goes through a variable.
//!
//! naga's scopes are narrower than SPIR-V's dominance. It bridges the gap itself only for some
//! operands, and its Metal writer evaluates again, too late, what a loop hands to its continue construct.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Step};
use naga::{FastHashMap, FastHashSet};
use rspirv::dr::Operand;
use rspirv::spirv::Op;

pub fn run(m: &mut Editor) -> Result<()> {
    let (mut homes, mut travelling) = (FastHashMap::default(), FastHashSet::default());
    // What a function's first block defines is in scope everywhere.
    let (mut block, mut blocks_so_far) = (0, 0);
    for instruction in &m.code {
        let operands = instruction.operands.iter().filter_map(Operand::id_ref_any);
        travelling.extend(operands.filter(|id| homes.get(id).is_some_and(|&home| home != block)));
        match instruction.op() {
            Op::Function => blocks_so_far = 0,
            Op::Label => (block, blocks_so_far) = (instruction.id(), blocks_so_far + 1),
            _ if blocks_so_far > 1 && (m.shape(instruction.ty()).lanes > 0 || m.part_count(instruction.ty()) > 0) => {
                homes.insert(instruction.id(), block);
            }
            _ => {}
        }
    }
    let (mut variables, mut here) = (FastHashMap::default(), FastHashMap::default());
    m.rewrite(|m, instruction| {
        if instruction.op() == Op::Label {
            here = FastHashMap::default();
        }
        for id in instruction.operands.iter_mut().filter_map(Operand::id_ref_any_mut) {
            if let Some(&variable) = variables.get(id) {
                *id = *here.entry(*id).or_insert_with(|| m.load(variable));
            }
        }
        let id = instruction.id();
        if !travelling.contains(&id) {
            return Ok(Step::Keep);
        }
        let variable = m.local(instruction.ty());
        m.code.push(instruction.clone());
        m.store(variable, id);
        variables.insert(id, variable);
        here.insert(id, id);
        Ok(Step::Drop)
    })
}
