//! Subgroup operations that naga lacks, or has for fewer types.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Kind, Shape, Step};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{GroupOperation, Op};

pub fn run(m: &mut Editor) -> Result<()> {
    use Op::*;
    m.rewrite(|m, instruction| {
        let (op, scope, value) = (instruction.op(), Operand::IdScope(instruction.word(0)), instruction.word(1));
        Ok(match op {
            GroupNonUniformElect => {
                let one = m.word(1);
                let operands = vec![scope, GroupOperation::ExclusiveScan.into(), Operand::IdRef(one)];
                let before = m.emit(GroupNonUniformIAdd, m.type_of(one), operands);
                Step::Value(m.compare_with(IEqual, before, 0))
            }
            GroupNonUniformAllEqual => {
                let shape = m.shape_of(value);
                let own = if shape.kind == Kind::Bool { m.count(value, shape.words()) } else { value };
                let first =
                    m.emit(GroupNonUniformBroadcastFirst, m.type_of(own), vec![scope.clone(), Operand::IdRef(own)]);
                let same = m.compare(if shape.kind == Kind::Float { FOrdEqual } else { IEqual }, own, first);
                let same = if shape.lanes > 1 { m.op(All, Shape::BOOL, &[same]) } else { same };
                Step::Value(m.emit(GroupNonUniformAll, instruction.ty(), vec![scope, Operand::IdRef(same)]))
            }
            GroupNonUniformBroadcast
            | GroupNonUniformBroadcastFirst
            | GroupNonUniformShuffle
            | GroupNonUniformShuffleXor
            | GroupNonUniformShuffleUp
            | GroupNonUniformShuffleDown => gather(m, instruction),
            _ => Step::Keep,
        })
    })
}

fn gather(m: &mut Editor, instruction: &mut Instruction) -> Step {
    if instruction.operands.len() > 2 {
        let lane = m.in_words(instruction.word(2));
        instruction.operands[2] = Operand::IdRef(lane);
        // Since SPIR-V 1.5 the lane need not be a constant, as it must in naga.
        if instruction.op() == Op::GroupNonUniformBroadcast && !m.is_constant(lane) {
            instruction.class = Instruction::new(Op::GroupNonUniformShuffle, None, None, Vec::new()).class;
        }
    }
    let shape = m.shape(instruction.ty());
    if shape.kind != Kind::Bool {
        return Step::Keep;
    }
    instruction.operands[1] = Operand::IdRef(m.count(instruction.word(1), shape.words()));
    let gathered = m.emit_as(instruction, shape.words());
    Step::Value(m.compare_with(Op::INotEqual, gathered, 0))
}
