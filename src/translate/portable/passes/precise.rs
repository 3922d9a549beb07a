//! `NoContraction` forbids fusing an operation with others, and reordering it among them. No other language has it.
//!
//! So the bits of each such operation's operands and result are combined with a mask that is always zero, which no
//! compiler can know. It is an `or`, because two exclusive ones would cancel.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Kind, Shape, Step};
use naga::FastHashSet;
use rspirv::dr::Operand;
use rspirv::spirv::{BuiltIn, Decoration, Op, Word};

/// Without these two, an `FPFastMathMode` is as strict as `NoContraction`.
const CONTRACT_AND_REASSOCIATE: u32 = 0x3_0000;

pub fn run(m: &mut Editor) -> Result<()> {
    let mut hidden = FastHashSet::default();
    m.rewrite(|m, instruction| {
        use Op::*;
        let is_arithmetic = matches!(
            instruction.op(),
            FAdd | FSub
                | FMul
                | FDiv
                | FRem
                | FMod
                | Dot
                | VectorTimesScalar
                | MatrixTimesScalar
                | VectorTimesMatrix
                | MatrixTimesVector
                | MatrixTimesMatrix
                | OuterProduct
        );
        let is_strict = |mode: u32| mode & CONTRACT_AND_REASSOCIATE != CONTRACT_AND_REASSOCIATE;
        let mode = m.decoration(instruction.id(), None, Decoration::FPFastMathMode).filter(|_| m.has_float_controls);
        let is_marked = m.decoration(instruction.id(), None, Decoration::NoContraction).is_some();
        if !is_arithmetic || !(is_marked || mode.map_or(m.has_float_controls, is_strict)) {
            return Ok(Step::Keep);
        }
        let mask = zero(m);
        let operands = instruction.words_from(0).into_iter().map(|operand| {
            Operand::IdRef(if hidden.contains(&operand) || m.is_constant(operand) {
                operand
            } else {
                hide(m, operand, mask)
            })
        });
        let operands = operands.collect();
        let result = m.emit(instruction.op(), instruction.ty(), operands);
        hidden.insert(instruction.id());
        Ok(Step::Value(hide(m, result, mask)))
    })
}

fn zero(m: &mut Editor) -> Word {
    let [id, count] = [BuiltIn::WorkgroupId, BuiltIn::NumWorkgroups].map(|which| {
        let axes = m.built_in(which, 3);
        m.extract(axes, 0)
    });
    let is_outside = m.compare(Op::UGreaterThanEqual, id, count);
    m.count(is_outside, Shape::WORD)
}

fn hide(m: &mut Editor, value: Word, mask: Word) -> Word {
    let (ty, shape) = (m.type_of(value), m.shape_of(value));
    if shape.kind != Kind::Float || (shape.bits == 64 && shape.lanes > 1) {
        let parts: Vec<_> = (0..m.part_count(ty)).map(|index| m.extract(value, index)).collect();
        let parts: Vec<_> = parts.into_iter().map(|part| hide(m, part, mask)).collect();
        return m.construct(ty, &parts);
    }
    // A device that has 64-bit floats may lack 64-bit integers.
    let integers = if shape.bits == 64 { Shape::WORD.lanes(2) } else { shape.kind(Kind::Unsigned) };
    let mask = m.convert(Op::UConvert, mask, integers.lanes(1));
    let (bits, mask) = (m.convert(Op::Bitcast, value, integers), m.splat(mask, integers.lanes));
    let masked = m.binary(Op::BitwiseOr, bits, mask);
    m.convert(Op::Bitcast, masked, shape)
}
