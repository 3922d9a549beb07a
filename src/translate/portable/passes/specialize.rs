//! Specialisation constants, and operations on them, become plain constants.

use crate::base::Result;
use crate::program::SpecValues;
use crate::program::spirv::folding;
use crate::translate::portable::editor::{Editor, Fields, ids, literal, substitute};
use naga::FastHashMap;
use rspirv::dr::Instruction;
use rspirv::spirv::{Decoration, Op, Word};

pub fn run(m: &mut Editor, given: &SpecValues) -> Result<()> {
    let mut values = FastHashMap::default();
    for mut global in m.take_globals() {
        let has_chosen_length = global.op() == Op::TypeArray && values.contains_key(&global.word(1));
        substitute(&mut global, &values);
        let (op, ty) = (global.op(), global.ty());
        let value = match op {
            Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                let default = global.operands.first().map_or((op == Op::SpecConstantTrue).into(), literal);
                let chosen = m.decoration(global.id(), None, Decoration::SpecId).and_then(|id| given.get(&id));
                m.constant(m.shape(ty), chosen.copied().unwrap_or(default))
            }
            Op::SpecConstantComposite => m.intern(Op::ConstantComposite, Some(ty), global.operands.clone()),
            Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT if m.part_count(ty) < 0xFFF0 => {
                m.copied_parts += u64::from(m.part_count(ty));
                m.intern(Op::ConstantComposite, Some(ty), vec![global.operands[0].clone(); m.part_count(ty) as usize])
            }
            Op::Undef => m.null(ty),
            Op::Constant | Op::ConstantTrue | Op::ConstantFalse | Op::ConstantNull | Op::ConstantComposite => 0,
            _ if op == Op::Variable || ty == 0 => 0,
            _ => fold(m, &global)
                .ok_or_else(|| error!(Unimplemented, "the constant operation Op{op:?} cannot be translated"))?,
        };
        if has_chosen_length && m.number(global.word(1)).is_some_and(|length| length == 0 || length > i32::MAX as u64) {
            fail!(
                InvalidArgument,
                "an array's length comes to {} with these specialisation constants; set them, as \
                `--set NAME=VALUE` does",
                m.number(global.word(1)).unwrap_or(0)
            );
        }
        super::allowed::check_parts("operations on constants would copy", m.copied_parts)?;
        match value {
            0 => m.declare(global),
            _ => drop(values.insert(global.id(), value)),
        }
    }
    m.code.iter_mut().for_each(|instruction| substitute(instruction, &values));
    Ok(())
}

/// A composite constant's parts, or a scalar itself.
fn parts(m: &mut Editor, constant: Word) -> Option<Vec<Word>> {
    let ty = m.type_of(constant);
    m.copied_parts += u64::from(m.part_count(ty));
    match (m.op_of(constant), m.part_count(ty)) {
        (Op::ConstantComposite, _) => Some(m.global(constant)?.words_from(0)),
        (_, 0) => Some(vec![constant]),
        (Op::ConstantNull, count @ ..0xFFF0) => Some((0..count).map(|at| m.null(m.part_type(ty, at))).collect()),
        _ => None,
    }
}

fn fold(m: &mut Editor, operation: &Instruction) -> Option<Word> {
    let (op, shape, operands) = (operation.op(), m.shape(operation.ty()), operation.words_from(0));
    let lanes: Vec<Word> = match (op, &operands[..]) {
        (Op::CompositeExtract, [composite, path @ ..]) => {
            return path.iter().try_fold(*composite, |whole, &at| parts(m, whole)?.get(at as usize).copied());
        }
        (Op::CompositeInsert, [part, composite, path @ ..]) => return insert(m, *part, *composite, path),
        (Op::Select, &[condition, yes, no]) if m.shape_of(condition).lanes == 1 => {
            return Some(if m.number(condition)? != 0 { yes } else { no });
        }
        (Op::Select, &[conditions, yes, no]) => {
            let choices = parts(m, conditions)?.into_iter().zip(parts(m, yes)?.into_iter().zip(parts(m, no)?));
            choices.map(|(condition, (yes, no))| if m.number(condition) == Some(0) { no } else { yes }).collect()
        }
        (Op::VectorShuffle, [first, second, picks @ ..]) => {
            let both = [parts(m, *first)?, parts(m, *second)?].concat();
            picks.iter().map(|&pick| both.get(pick as usize).or(both.first()).copied()).collect::<Option<_>>()?
        }
        (_, &[left] | &[left, _]) => {
            let pairs = parts(m, left)?.into_iter().zip(parts(m, *operands.last()?)?);
            let lane = |(a, b)| {
                // What SPIR-V leaves undefined is 0: the kernel may well never use it.
                let bits = folding::fold(op, m.number(a)?, m.number(b)?, m.shape_of(a).bits)?.defined().unwrap_or(0);
                Some(m.constant(shape.lanes(1), bits))
            };
            pairs.map(lane).collect::<Option<_>>()?
        }
        _ => return None,
    };
    Some(if let [scalar] = lanes[..] {
        scalar
    } else {
        m.intern(Op::ConstantComposite, operation.result_type, ids(&lanes))
    })
}

fn insert(m: &mut Editor, part: Word, whole: Word, path: &[u32]) -> Option<Word> {
    let Some((&at, rest)) = path.split_first() else { return Some(part) };
    let mut parts = parts(m, whole)?;
    parts[at as usize] = insert(m, part, *parts.get(at as usize)?, rest)?;
    Some(m.intern(Op::ConstantComposite, Some(m.type_of(whole)), ids(&parts)))
}
