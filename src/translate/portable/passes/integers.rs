//! Integer operations that naga gets wrong whatever their types, and counts that must be 32-bit.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Step};
use rspirv::dr::Operand;
use rspirv::spirv::{GlslStd450Op as Glsl, Op, Word};

pub fn run(m: &mut Editor) -> Result<()> {
    m.rewrite(|m, instruction| {
        let (a, b, shape) = (instruction.word(0), instruction.word(1), m.shape(instruction.ty()));
        let counts = match instruction.op() {
            Op::SNegate => {
                let zero = m.constant(shape, 0);
                return Ok(Step::Value(m.binary(Op::ISub, zero, a)));
            }
            Op::SMod => return Ok(Step::Value(modulo(m, a, b))),
            Op::BitCount => {
                let count = m.emit_as(instruction, m.shape_of(a));
                return Ok(Step::Value(m.convert(Op::UConvert, count, shape)));
            }
            Op::ExtInst if instruction.glsl() == Some(Glsl::Ldexp) => {
                instruction.operands[3] = Operand::IdRef(m.convert(Op::SConvert, instruction.word(3), shape.words()));
                0..0
            }
            Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic | Op::VectorExtractDynamic => 1..2,
            Op::BitFieldSExtract | Op::BitFieldUExtract => 1..3,
            Op::VectorInsertDynamic => 2..3,
            Op::BitFieldInsert => 2..4,
            _ => 0..0,
        };
        for index in counts {
            instruction.operands[index] = Operand::IdRef(m.in_words(instruction.word(index)));
        }
        Ok(Step::Keep)
    })
}

/// The remainder with the divisor's sign, for which naga goes through floats.
fn modulo(m: &mut Editor, a: Word, b: Word) -> Word {
    let rest = m.binary(Op::SRem, a, b);
    let signs = m.binary(Op::BitwiseXor, rest, b);
    let (differs, is_left) = (m.compare_with(Op::SLessThan, signs, 0), m.compare_with(Op::INotEqual, rest, 0));
    let (is_wrong, moved) = (m.binary(Op::LogicalAnd, differs, is_left), m.binary(Op::IAdd, rest, b));
    m.select(is_wrong, moved, rest)
}
