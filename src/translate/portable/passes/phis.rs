//! Each phi becomes a variable, so that later passes may split and move blocks.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Step, ids};
use naga::FastHashMap;
use rspirv::dr::Instruction;
use rspirv::spirv::{Op, Word};

pub fn run(m: &mut Editor) -> Result<()> {
    let phis: Vec<_> = m.code.iter().filter(|it| it.op() == Op::Phi).map(|phi| (phi.id(), phi.words_from(0))).collect();
    let mut variables = FastHashMap::default();
    let mut stores = FastHashMap::<Word, Vec<(Word, Word)>>::default();
    for (phi, sources) in phis {
        let variable = m.fresh();
        variables.insert(phi, variable);
        for &[value, block] in sources.as_chunks().0 {
            stores.entry(block).or_default().push((variable, value));
        }
    }
    let mut block = 0;
    m.rewrite(|m, instruction| {
        match instruction.op() {
            Op::Label => block = instruction.id(),
            // A block's phis are all read before it stores to any, so two of them may swap.
            Op::Phi => {
                let variable = variables[&instruction.id()];
                m.declare_local(variable, instruction.ty());
                *instruction =
                    Instruction::new(Op::Load, instruction.result_type, instruction.result_id, ids(&[variable]));
            }
            // A store for the edge that is not taken does no harm: every way into a block stores anew.
            Op::LoopMerge | Op::SelectionMerge | Op::Branch | Op::BranchConditional | Op::Switch => {
                stores.remove(&block).into_iter().flatten().for_each(|(variable, value)| m.store(variable, value));
            }
            _ => {}
        }
        Ok(Step::Keep)
    })
}
