//! 8-bit and 16-bit integers are held in 32 bits, with zeros above.
//!
//! A signed operation extends its operands first, and whatever may set a higher bit is masked after.

use super::signs::signed_operands;
use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Step};
use rspirv::dr::Operand;
use rspirv::spirv::Op;

pub fn run(m: &mut Editor) -> Result<()> {
    use Op::*;
    m.rewrite(|m, instruction| {
        let signed = signed_operands(instruction);
        for index in signed.clone().unwrap_or(0..0) {
            let (value, shape) = (instruction.word(index), m.shape_of(instruction.word(index)));
            if shape.is_narrow() {
                let sign = m.constant(shape.words(), 1 << (shape.bits - 1));
                let flipped = m.op(BitwiseXor, shape.words(), &[value, sign]);
                instruction.operands[index] = Operand::IdRef(m.binary(ISub, flipped, sign));
            }
        }
        let shape = m.shape(instruction.ty());
        let may_overflow = signed.is_some()
            || matches!(instruction.op(), IAdd | ISub | IMul | Not | ShiftLeftLogical | UConvert | ConvertFToU)
            || matches!(instruction.op(), ExtInst | GroupNonUniformIAdd | GroupNonUniformIMul);
        if !shape.is_narrow() || !may_overflow {
            return Ok(Step::Keep);
        }
        let wide = m.emit_as(instruction, shape.words());
        Ok(Step::Value(m.with(BitwiseAnd, wide, shape.mask())))
    })?;
    for at in 0..m.globals.len() {
        let global = &m.globals[at];
        if global.op() == Constant && m.shape(global.ty()).is_narrow() {
            m.globals[at].operands = vec![Operand::LiteralBit32(m.number(global.id()).unwrap_or(0) as u32)];
        }
    }
    for ty in m.globals.iter_mut().filter(|global| global.op() == TypeInt && global.word(0) < 32) {
        ty.operands[0] = Operand::LiteralBit32(32);
    }
    Ok(())
}
