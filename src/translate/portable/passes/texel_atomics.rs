//! Atomics on an image's texels, for MSL alone: naga's give no result, and WGSL has none.

use super::allowed::refuse;
use super::{atomics, images};
use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Kind, Shape, Step};
use naga::FastHashMap;
use rspirv::spirv::Op;

pub fn run(m: &mut Editor) -> Result<()> {
    let mut texels = FastHashMap::default();
    m.rewrite(|m, instruction| {
        let op = instruction.op();
        if op == Op::ImageTexelPointer {
            texels.insert(instruction.id(), (instruction.word(0), instruction.word(1)));
            return Ok(Step::Drop);
        }
        let Some(&(variable, position)) = texels.get(&instruction.word(0)).filter(|_| atomics::is_atomic(op)) else {
            return Ok(Step::Keep);
        };
        let (image, (name, operands)) = (m.load(variable), atomics::in_metal(m, instruction)?);
        let kind = m.shape(m.operand_of(m.type_of(image), 0)).kind;
        if kind == Kind::Float {
            return refuse("an atomic on an image of floats");
        }
        let mut lanes = m.split(position);
        let layer = if images::is_arrayed(m, m.type_of(image)) { lanes.pop() } else { None };
        let place = if layer.is_some() { "$1, $2" } else { "$1" };
        let arguments: Vec<_> =
            [image, m.join(&lanes)].into_iter().chain(layer).chain(operands.iter().copied()).collect();
        let (held, last) = (if kind == Kind::Signed { "int" } else { "uint" }, arguments.len() - 1);
        let (texel, value) = (format!("metal::{held}4"), format!("${}", last + 1 - operands.len()));
        let exchange = |new: &str| format!("$0.atomic_compare_exchange_weak({place}, &old, {texel}({new}))");
        let body = match op {
            Op::AtomicLoad => format!("return $0.atomic_load({place}).x;"),
            Op::AtomicStore => format!("$0.atomic_store({place}, {texel}({value}));"),
            Op::AtomicCompareExchange => {
                atomics::until_exchanged(&texel, &format!("${last}"), &exchange(&value), "old.x")
            }
            // Metal compares as the image's type does.
            Op::AtomicSMin | Op::AtomicSMax | Op::AtomicUMin | Op::AtomicUMax
                if (kind == Kind::Signed) != matches!(op, Op::AtomicSMin | Op::AtomicSMax) =>
            {
                let other = if kind == Kind::Signed { "uint" } else { "int" };
                let new = format!("metal::{}({other}(old.x), {other}({value}))", name.trim_start_matches("fetch_"));
                format!(
                    "{texel} old = $0.atomic_load({place});\n    while (!{}) {{}}\n    return old.x;",
                    exchange(&new)
                )
            }
            _ => format!("return $0.atomic_{name}({place}, {texel}({value})).x;"),
        };
        let result = m.call_foreign(&body, 1, (op != Op::AtomicStore).then_some(Shape::WORD), &arguments);
        Ok(if op == Op::AtomicStore { Step::Drop } else { Step::Value(result) })
    })
}
