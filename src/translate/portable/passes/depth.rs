//! naga writes a value that is used once inside its user, and compilers limit how deep that may go.

use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Kind, Step};
use naga::FastHashMap;
use rspirv::dr::Operand;
use rspirv::spirv::Op;

/// An instruction may take several pairs of brackets, and Tint allows 128.
const MAX_DEPTH: u32 = 16;

pub fn run(m: &mut Editor) -> Result<()> {
    let mut depths = FastHashMap::default();
    m.rewrite(|m, instruction| {
        if instruction.ty() == 0 || instruction.op() == Op::Load {
            return Ok(Step::Keep);
        }
        let operands = instruction.operands.iter().filter_map(Operand::id_ref_any);
        let depth = 1 + operands.filter_map(|id| depths.get(&id)).max().unwrap_or(&0);
        let is_value = m.shape(instruction.ty()).kind != Kind::Other || m.part_count(instruction.ty()) > 0;
        if depth < MAX_DEPTH || !is_value {
            depths.insert(instruction.id(), depth);
            return Ok(Step::Keep);
        }
        let value = m.emit(instruction.op(), instruction.ty(), instruction.operands.clone());
        Ok(Step::Value(m.opaque(value)))
    })
}
