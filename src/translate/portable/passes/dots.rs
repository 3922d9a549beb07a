//! Integer dot products, as multiplications and additions.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Kind, Shape, Step};
use rspirv::spirv::{Op, Word};

pub fn run(m: &mut Editor) -> Result<()> {
    m.rewrite(|m, instruction| {
        let (op, shape) = (instruction.op(), m.shape(instruction.ty()));
        let widenings = match op {
            Op::SDot | Op::SDotAccSat => [Op::SConvert, Op::SConvert],
            Op::UDot | Op::UDotAccSat => [Op::UConvert, Op::UConvert],
            Op::SUDot | Op::SUDotAccSat => [Op::SConvert, Op::UConvert],
            _ => return Ok(Step::Keep),
        };
        // The validator does not check these operations' types.
        let is_integer = |shape: Shape| matches!(shape.kind, Kind::Unsigned | Kind::Signed);
        let factors = m.shape_of(instruction.word(0));
        let saturates = matches!(op, Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat);
        ensure!(
            is_integer(shape)
                && shape.lanes == 1
                && is_integer(factors)
                && (factors.lanes > 1 || factors.bits == 32)
                && m.shape_of(instruction.word(1)) == factors
                && (!saturates || m.shape_of(instruction.word(2)) == shape),
            InvalidArgument,
            "Op{op:?} needs two integer vectors of one type, and an integer scalar as its result and accumulator"
        );
        let [a, b] = [0, 1].map(|index| {
            let mut vector = instruction.word(index);
            if m.shape_of(vector).lanes == 1 {
                vector = m.convert(Op::Bitcast, vector, Shape::WORD.bits(8).lanes(4));
            }
            m.convert(widenings[index], vector, shape.lanes(m.shape_of(vector).lanes))
        });
        let products = m.binary(Op::IMul, a, b);
        let products = m.split(products);
        let sum = products[1..].iter().fold(products[0], |sum, &product| m.binary(Op::IAdd, sum, product));
        // Only the last addition saturates; SPIR-V leaves any earlier overflow undefined.
        Ok(Step::Value(match op {
            Op::UDotAccSat => add_unsigned(m, sum, instruction.word(2), shape),
            Op::SDotAccSat | Op::SUDotAccSat => add_signed(m, sum, instruction.word(2), shape),
            _ => sum,
        }))
    })
}

fn add_unsigned(m: &mut Editor, a: Word, b: Word, shape: Shape) -> Word {
    let sum = m.binary(Op::IAdd, a, b);
    let (wrapped, limit) = (m.compare(Op::ULessThan, sum, a), m.constant(shape, u64::MAX));
    m.select(wrapped, limit, sum)
}

fn add_signed(m: &mut Editor, a: Word, b: Word, shape: Shape) -> Word {
    let (sum, largest) = (m.binary(Op::IAdd, a, b), shape.mask() / 2);
    let [from_a, from_b] = [a, b].map(|term| m.binary(Op::BitwiseXor, sum, term));
    let from_both = m.binary(Op::BitwiseAnd, from_a, from_b);
    let wrapped = m.compare_with(Op::UGreaterThan, from_both, largest);
    let is_negative = m.with(Op::ShiftRightLogical, a, u64::from(shape.bits) - 1);
    let limit = m.with(Op::IAdd, is_negative, largest);
    m.select(wrapped, limit, sum)
}
