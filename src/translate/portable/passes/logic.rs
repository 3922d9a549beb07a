//! WGSL has `&&` and `||` only for scalars, and `select` only for scalars and vectors.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Step};
use rspirv::spirv::{Op, Word};

pub fn run(m: &mut Editor) -> Result<()> {
    m.rewrite(|m, instruction| {
        let [a, b, c] = [0, 1, 2].map(|index| instruction.word(index));
        Ok(match (instruction.op(), m.shape(instruction.ty()).lanes) {
            (Op::LogicalAnd, 2..) => Step::Value(m.select(a, b, a)),
            (Op::LogicalOr, 2..) => Step::Value(m.select(a, a, b)),
            (Op::Select, 0) => Step::Value(select_parts(m, a, b, c)?),
            _ => Step::Keep,
        })
    })
}

fn select_parts(m: &mut Editor, condition: Word, yes: Word, no: Word) -> Result<Word> {
    let ty = m.type_of(yes);
    if m.shape(ty).lanes > 0 {
        return Ok(m.select(condition, yes, no));
    }
    let count = m.part_count(ty);
    if !(1..0xFFF0).contains(&count) {
        return super::allowed::refuse(&format!("OpSelect of a value with {count} parts"));
    }
    let part = |at| {
        m.check_size()?;
        let (yes, no) = (m.extract(yes, at), m.extract(no, at));
        select_parts(m, condition, yes, no)
    };
    let parts = (0..count).map(part).collect::<Result<Vec<_>>>()?;
    Ok(m.construct(ty, &parts))
}
