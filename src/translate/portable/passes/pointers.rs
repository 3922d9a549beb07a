//! Every use of a pointer gets one access chain of its own, from a variable, just before it.
//!
//! naga cannot carry a pointer from one block to another. Copies and `OpUndef` go as well.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Step, ids};
use naga::FastHashMap;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, Word};

pub fn run(m: &mut Editor) -> Result<()> {
    m.rewrite(|m, instruction| {
        Ok(match instruction.op() {
            // Types that differ only in layout end up the same.
            Op::CopyObject | Op::CopyLogical => Step::Value(instruction.word(0)),
            Op::Undef => Step::Value(m.null(instruction.ty())),
            Op::CopyMemory => {
                let access = instruction.operands[2..].iter().filter(|it| matches!(it, Operand::MemoryAccess(_)));
                let access: Vec<_> = access.cloned().collect();
                let with_access = |operands: &[Word]| [ids(operands), access.clone()].concat();
                let value = m.emit(Op::Load, m.pointee(instruction.word(1)), with_access(&[instruction.word(1)]));
                *instruction = Instruction::new(Op::Store, None, None, with_access(&[instruction.word(0), value]));
                Step::Keep
            }
            _ => Step::Keep,
        })
    })?;
    let mut chains = FastHashMap::<Word, Vec<Word>>::default();
    m.rewrite(|m, instruction| {
        if matches!(instruction.op(), Op::AccessChain | Op::InBoundsAccessChain) {
            let base = instruction.word(0);
            let mut chain = chains.get(&base).cloned().unwrap_or(vec![base]);
            chain.extend(instruction.words_from(1).into_iter().map(|index| m.in_words(index)));
            chains.insert(instruction.id(), chain);
            return Ok(Step::Drop);
        }
        for id in instruction.operands.iter_mut().filter_map(Operand::id_ref_any_mut) {
            if let Some(chain) = chains.get(id) {
                *id = m.emit(Op::AccessChain, m.type_of(*id), ids(chain));
            }
        }
        Ok(Step::Keep)
    })
}
