//! Constants that WGSL would reject go through a variable.
//!
//! It has no infinity or NaN. It also works out an expression of constants while compiling, and fails
//! on an overflow or a division by zero that in SPIR-V is harmless, or is never reached.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Kind, Shape, Step};
use naga::FastHashSet;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Op, Word};

pub fn run(m: &mut Editor) -> Result<()> {
    let (mut special, mut initializers) = (FastHashSet::default(), Vec::new());
    for at in 0..m.globals.len() {
        let global = &m.globals[at];
        let has_special = global.operands.iter().filter_map(Operand::id_ref_any).any(|id| special.contains(&id));
        if global.op() == Op::Variable && has_special {
            initializers.push((global.id(), global.word(1)));
            m.globals[at].operands.truncate(1);
        } else if has_special || special_value(m, global.id()).is_some() {
            special.insert(global.id());
        }
    }
    let mut in_entry = false;
    m.rewrite(|m, instruction| {
        match instruction.op() {
            Op::Function => in_entry = instruction.id() == m.entry,
            Op::Label if std::mem::take(&mut in_entry) => {
                m.label(instruction.id());
                initializers.iter().for_each(|&(variable, value)| initialize(m, variable, value, &special));
                return Ok(Step::Drop);
            }
            Op::Variable if special.contains(&instruction.word(1)) => {
                m.declare_local(instruction.id(), m.pointee(instruction.id()));
                initialize(m, instruction.id(), instruction.word(1), &special);
                return Ok(Step::Drop);
            }
            _ => {}
        }
        for id in instruction.operands.iter_mut().filter_map(Operand::id_ref_any_mut) {
            *id = build(m, *id, &special);
        }
        if let Some(index) = operand_to_hide(m, instruction) {
            instruction.operands[index] = Operand::IdRef(m.opaque(instruction.word(index)));
        }
        Ok(Step::Keep)
    })
}

/// An infinity or a NaN, as the bits of a float with at least 32.
fn special_value(m: &Editor, id: Word) -> Option<u64> {
    let (shape, bits) = (m.shape_of(id), m.number(id)?);
    let (is_finite, wide) = match (shape.kind, shape.bits) {
        (Kind::Float, 16) => {
            let single = half::f16::from_bits(bits as u16).to_f32();
            (single.is_finite(), single.to_bits().into())
        }
        (Kind::Float, 32) => (f32::from_bits(bits as u32).is_finite(), bits),
        (Kind::Float, _) => (f64::from_bits(bits).is_finite(), bits),
        _ => return None,
    };
    (!is_finite).then_some(wide)
}

fn initialize(m: &mut Editor, variable: Word, value: Word, special: &FastHashSet<Word>) {
    let value = build(m, value, special);
    m.store(variable, value);
}

fn build(m: &mut Editor, id: Word, special: &FastHashSet<Word>) -> Word {
    if !special.contains(&id) || m.check_size().is_err() {
        return id;
    }
    let Some(bits) = special_value(m, id) else {
        let parts = m.global(id).map(|composite| composite.words_from(0)).unwrap_or_default();
        let parts: Vec<_> = parts.into_iter().map(|part| build(m, part, special)).collect();
        return m.construct(m.type_of(id), &parts);
    };
    let shape = m.shape_of(id);
    let halves = [bits, bits >> 32].map(|half| m.constant(Shape::WORD, half));
    let words = m.join(&halves[..shape.bits.div_ceil(32) as usize]);
    let words = m.opaque(words);
    let wide = m.convert(Op::Bitcast, words, shape.bits(shape.bits.max(32)));
    m.convert(Op::FConvert, wide, shape)
}

fn operand_to_hide(m: &Editor, instruction: &Instruction) -> Option<usize> {
    use Op::*;
    let right = instruction.word(1);
    let lanes = || match m.global(right) {
        Some(vector) if vector.op() == ConstantComposite => vector.words_from(0),
        _ => vec![right],
    };
    let any_lane = |test: &dyn Fn(u64) -> bool| lanes().into_iter().any(|lane| test(m.number(lane).unwrap_or(0)));
    match instruction.op() {
        UDiv | SDiv | UMod | SRem if m.is_constant(right) && any_lane(&|divisor| divisor == 0) => Some(1),
        ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic
            if m.is_constant(right) && any_lane(&|count| count >= m.shape(instruction.ty()).bits.into()) =>
        {
            Some(1)
        }
        Variable | FunctionCall => None,
        _ => {
            let operands = instruction.operands.iter().enumerate();
            let mut values = operands.filter(|(_, it)| matches!(it, Operand::IdRef(id) if m.type_of(*id) != 0));
            let first = values.clone().next().filter(|_| instruction.ty() != 0)?.0;
            values.all(|(index, _)| m.is_constant(instruction.word(index))).then_some(first)
        }
    }
}
