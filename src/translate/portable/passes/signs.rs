//! SPIR-V takes an operation's sign from its opcode, and naga from its operands' types.
//!
//! So every integer type is first made unsigned, which is right for all operations but those listed
//! here. Late on, each of these gets signed operands and a signed result through bit casts.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Kind, Step};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{GlslStd450Op as Glsl, Op};
use std::ops::Range;

/// The operands that a signed operation reads as signed. Its result is signed too, if an integer.
pub fn signed_operands(instruction: &Instruction) -> Option<Range<usize>> {
    use Op::*;
    Some(match (instruction.op(), instruction.glsl()) {
        (ConvertFToS, _) => 0..0,
        (SConvert | ConvertSToF | ShiftRightArithmetic | BitFieldSExtract, _) => 0..1,
        (SDiv | SRem | SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual, _) => 0..2,
        (GroupNonUniformSMin | GroupNonUniformSMax, _) | (_, Some(Glsl::SAbs | Glsl::SSign | Glsl::FindSMsb)) => 2..3,
        (_, Some(Glsl::SMin | Glsl::SMax)) => 2..4,
        (_, Some(Glsl::SClamp)) => 2..5,
        (_, Some(Glsl::Ldexp)) => 3..4,
        _ => return None,
    })
}

pub fn erase(m: &mut Editor) {
    let mut was_signed = naga::FastHashSet::default();
    for mut global in m.take_globals() {
        match global.op() {
            Op::TypeInt if global.word(1) == 1 => {
                global.operands[1] = Operand::LiteralBit32(0);
                was_signed.insert(global.id());
            }
            // What is bound to an image has to match its type.
            Op::TypeImage if was_signed.contains(&global.word(0)) => {
                global.operands[0] = Operand::IdRef(m.ty(m.shape(global.word(0)).kind(Kind::Signed)));
            }
            _ => {}
        }
        m.declare(global);
    }
}

pub fn restore(m: &mut Editor) -> Result<()> {
    m.rewrite(|m, instruction| {
        let Some(operands) = signed_operands(instruction) else { return Ok(Step::Keep) };
        for index in operands {
            let value = instruction.word(index);
            instruction.operands[index] =
                Operand::IdRef(m.convert(Op::Bitcast, value, m.shape_of(value).kind(Kind::Signed)));
        }
        let shape = m.shape(instruction.ty());
        if shape.kind != Kind::Unsigned {
            return Ok(Step::Keep);
        }
        let result = m.emit_as(instruction, shape.kind(Kind::Signed));
        Ok(Step::Value(m.convert(Op::Bitcast, result, shape)))
    })
}
