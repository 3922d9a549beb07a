//! Barriers, as WGSL and Metal have them: one that orders memory also waits for the whole workgroup.

use super::allowed::refuse;
use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Step};
use rspirv::dr::Operand;
use rspirv::spirv::{MemorySemantics, Op, Scope};

const KINDS: MemorySemantics = MemorySemantics::UNIFORM_MEMORY.union(MemorySemantics::IMAGE_MEMORY);

pub fn run(m: &mut Editor) -> Result<()> {
    // GLSL writes `memoryBarrier(); barrier();`. Anywhere else a fence may be in divergent code.
    let mut fence = None;
    m.rewrite(|m, instruction| {
        let number = |index| m.number(instruction.word(index)).unwrap_or(0) as u32;
        match instruction.op() {
            Op::MemoryBarrier => {
                let kinds = number(1) & KINDS.bits();
                match m.code.last().filter(|last| last.op() == Op::ControlBarrier).map(|last| last.word(2)) {
                    Some(earlier) => {
                        let both = m.word(m.number(earlier).unwrap_or(0) as u32 | kinds);
                        m.code
                            .last_mut()
                            .into_iter()
                            .for_each(|last| last.operands[2] = Operand::IdMemorySemantics(both));
                    }
                    None => fence = Some(fence.unwrap_or(0) | kinds),
                }
                Ok(Step::Drop)
            }
            Op::ControlBarrier if number(0) == Scope::Workgroup as u32 => {
                // With no kind of memory naga writes no barrier, and with a subgroup's it writes a subgroup's.
                let kinds = number(2) & KINDS.bits() | fence.take().unwrap_or(0);
                instruction.operands[2] =
                    Operand::IdMemorySemantics(m.word(kinds | MemorySemantics::WORKGROUP_MEMORY.bits()));
                Ok(Step::Keep)
            }
            Op::ControlBarrier => refuse("OpControlBarrier for a subgroup"),
            _ if fence.is_some() => refuse("OpMemoryBarrier without an OpControlBarrier beside it"),
            _ => Ok(Step::Keep),
        }
    })
}
