//! Instructions from extensions that say in other words what SPIR-V's own can.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Shape, Step, ids};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, GlslStd450Op as Glsl, Op, Scope, Word};

pub fn run(m: &mut Editor) -> Result<()> {
    m.rewrite(|m, instruction| {
        let [first, second, third] = [0, 1, 2].map(|index| instruction.word(index));
        let in_subgroup = |m: &mut Editor, op, operands: &[Word]| {
            let scope = Operand::IdScope(m.word(Scope::Subgroup as u32));
            m.emit(op, instruction.ty(), [vec![scope], ids(operands)].concat())
        };
        Ok(Step::Value(match instruction.op() {
            Op::AssumeTrueKHR => return Ok(Step::Drop),
            Op::ExpectKHR => first,
            Op::CompositeConstructReplicateEXT if m.part_count(instruction.ty()) < 0xFFF0 => {
                m.construct(instruction.ty(), &vec![first; m.part_count(instruction.ty()) as usize])
            }
            Op::SubgroupAllKHR => in_subgroup(m, Op::GroupNonUniformAll, &[first]),
            Op::SubgroupAnyKHR => in_subgroup(m, Op::GroupNonUniformAny, &[first]),
            Op::SubgroupAllEqualKHR => in_subgroup(m, Op::GroupNonUniformAllEqual, &[first]),
            Op::SubgroupBallotKHR => in_subgroup(m, Op::GroupNonUniformBallot, &[first]),
            Op::SubgroupFirstInvocationKHR => in_subgroup(m, Op::GroupNonUniformBroadcastFirst, &[first]),
            Op::SubgroupReadInvocationKHR => in_subgroup(m, Op::GroupNonUniformShuffle, &[first, second]),
            // In a kernel a quad is four lanes in a row.
            Op::GroupNonUniformQuadSwap => {
                let mask = m.word(m.number(third).unwrap_or(0) as u32 + 1);
                in_subgroup(m, Op::GroupNonUniformShuffleXor, &[second, mask])
            }
            Op::GroupNonUniformQuadBroadcast => {
                let (size, index) = (m.word(4), m.in_words(third));
                let lane = lane_in_cluster(m, size, |_, _| index);
                in_subgroup(m, Op::GroupNonUniformShuffle, &[second, lane])
            }
            Op::GroupNonUniformRotateKHR => {
                let size = if instruction.operands.len() > 3 {
                    m.in_words(instruction.word(3))
                } else {
                    m.built_in(BuiltIn::SubgroupSize, 1)
                };
                let distance = m.in_words(third);
                let lane = lane_in_cluster(m, size, |m, own| m.binary(Op::IAdd, own, distance));
                in_subgroup(m, Op::GroupNonUniformShuffle, &[second, lane])
            }
            Op::ExtInst if Some(first) == m.trinary_set => of_three(m, instruction),
            _ => return Ok(Step::Keep),
        }))
    })
}

/// The lane in the invocation's own cluster that has the low bits of what `choose` makes of its own.
fn lane_in_cluster(m: &mut Editor, size: Word, choose: impl FnOnce(&mut Editor, Word) -> Word) -> Word {
    let (own, low) = (m.built_in(BuiltIn::SubgroupLocalInvocationId, 1), m.with(Op::ISub, size, 1));
    let (chosen, high) = (choose(m, own), m.op(Op::Not, Shape::WORD, &[low]));
    let (within, start) = (m.binary(Op::BitwiseAnd, chosen, low), m.binary(Op::BitwiseAnd, own, high));
    m.binary(Op::BitwiseOr, start, within)
}

/// AMD's minimum, maximum and median, each for floats, then unsigned and signed integers.
fn of_three(m: &mut Editor, instruction: &Instruction) -> Word {
    let (number, shape) = (instruction.word(1).saturating_sub(1) as usize, m.shape(instruction.ty()));
    let (min, max) = [(Glsl::FMin, Glsl::FMax), (Glsl::UMin, Glsl::UMax), (Glsl::SMin, Glsl::SMax)][number % 3];
    let [a, b, c] = [2, 3, 4].map(|index| instruction.word(index));
    let (least, most) = (m.math(min, shape, &[a, b]), m.math(max, shape, &[a, b]));
    match number / 3 {
        0 => m.math(min, shape, &[least, c]),
        1 => m.math(max, shape, &[most, c]),
        _ => {
            let upper = m.math(min, shape, &[most, c]);
            m.math(max, shape, &[least, upper])
        }
    }
}
