//! What is computed from a ballot or from the invocation's own lane. naga has none of it.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Shape, Step};
use rspirv::spirv::{BuiltIn, Decoration, GlslStd450Op as Glsl, GroupOperation, Op, Word};

const MASK: Shape = Shape { lanes: 4, ..Shape::WORD };

pub fn run(m: &mut Editor) -> Result<()> {
    m.rewrite(|m, instruction| {
        let [first, second, third] = [0, 1, 2].map(|index| instruction.word(index));
        let result = match instruction.op() {
            // A built-in mask is computed into a variable wherever it is read.
            Op::Load | Op::AccessChain | Op::InBoundsAccessChain => {
                let built_in = m.decoration(first, None, Decoration::BuiltIn).and_then(BuiltIn::from_u32);
                if let Some(mask) = built_in.and_then(|which| built_in_mask(m, which)) {
                    let copy = m.local(m.type_of(mask));
                    m.store(copy, mask);
                    instruction.operands[0] = rspirv::dr::Operand::IdRef(copy);
                }
                return Ok(Step::Keep);
            }
            Op::GroupNonUniformInverseBallot => {
                let lane = m.built_in(BuiltIn::SubgroupLocalInvocationId, 1);
                has_lane(m, second, lane)
            }
            Op::GroupNonUniformBallotBitExtract => {
                let lane = m.in_words(third);
                has_lane(m, second, lane)
            }
            Op::GroupNonUniformBallotBitCount => {
                let counted = match GroupOperation::from_u32(second) {
                    Some(GroupOperation::InclusiveScan) => below_own(m, 1),
                    Some(GroupOperation::ExclusiveScan) => below_own(m, 0),
                    _ => all_lanes(m),
                };
                let bits = m.binary(Op::BitwiseAnd, third, counted);
                let counts = m.op(Op::BitCount, MASK, &[bits]);
                let counts = m.split(counts);
                counts[1..].iter().fold(counts[0], |sum, &count| m.binary(Op::IAdd, sum, count))
            }
            op @ (Op::GroupNonUniformBallotFindLSB | Op::GroupNonUniformBallotFindMSB) => {
                find(m, second, op == Op::GroupNonUniformBallotFindLSB)
            }
            _ => return Ok(Step::Keep),
        };
        let shape = m.shape(instruction.ty());
        Ok(Step::Value(m.convert(Op::UConvert, result, shape)))
    })
}

pub fn has_lane(m: &mut Editor, ballot: Word, lane: Word) -> Word {
    let (index, bit) = (m.with(Op::ShiftRightLogical, lane, 5), m.with(Op::BitwiseAnd, lane, 31));
    let index = m.with(Op::BitwiseAnd, index, 3);
    let word = m.op(Op::VectorExtractDynamic, Shape::WORD, &[ballot, index]);
    let lowered = m.binary(Op::ShiftRightLogical, word, bit);
    let flag = m.with(Op::BitwiseAnd, lowered, 1);
    m.compare_with(Op::INotEqual, flag, 0)
}

/// The bits of the first `count` lanes.
fn below(m: &mut Editor, count: Word) -> Word {
    let words = [0, 32, 64, 96].map(|start| {
        let (start_word, all) = (m.word(start), m.word(u32::MAX));
        let reach = m.math(Glsl::UMax, Shape::WORD, &[count, start_word]);
        let inside = m.binary(Op::ISub, reach, start_word);
        let (is_full, shift) = (m.compare_with(Op::UGreaterThanEqual, inside, 32), m.with(Op::BitwiseAnd, inside, 31));
        let above = m.binary(Op::ShiftLeftLogical, all, shift);
        let part = m.binary(Op::BitwiseXor, above, all);
        m.select(is_full, all, part)
    });
    m.join(&words)
}

/// The bits of the lanes before the invocation's own, and of `extra` more.
fn below_own(m: &mut Editor, extra: u64) -> Word {
    let lane = m.built_in(BuiltIn::SubgroupLocalInvocationId, 1);
    let count = m.with(Op::IAdd, lane, extra);
    below(m, count)
}

fn all_lanes(m: &mut Editor) -> Word {
    let size = m.built_in(BuiltIn::SubgroupSize, 1);
    below(m, size)
}

fn built_in_mask(m: &mut Editor, which: BuiltIn) -> Option<Word> {
    let (with, without) = match which {
        BuiltIn::SubgroupLtMask => return Some(below_own(m, 0)),
        BuiltIn::SubgroupLeMask => return Some(below_own(m, 1)),
        BuiltIn::SubgroupEqMask => (below_own(m, 1), below_own(m, 0)),
        BuiltIn::SubgroupGeMask => (all_lanes(m), below_own(m, 0)),
        BuiltIn::SubgroupGtMask => (all_lanes(m), below_own(m, 1)),
        _ => return None,
    };
    Some(m.binary(Op::BitwiseXor, with, without))
}

fn find(m: &mut Editor, ballot: Word, is_lowest: bool) -> Word {
    let lanes = all_lanes(m);
    let bits = m.binary(Op::BitwiseAnd, ballot, lanes);
    let mut words: Vec<_> = m.split(bits).into_iter().zip([0, 32, 64, 96]).collect();
    if is_lowest {
        words.reverse();
    }
    let none = m.word(u32::MAX);
    words.into_iter().fold(none, |others, (word, start)| {
        let found = m.math(if is_lowest { Glsl::FindILsb } else { Glsl::FindUMsb }, Shape::WORD, &[word]);
        let (lane, has_any) = (m.with(Op::IAdd, found, start), m.compare_with(Op::INotEqual, word, 0));
        m.select(has_any, lane, others)
    })
}
