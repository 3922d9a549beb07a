//! Barriers, as WGSL and Metal have them: one that orders memory also waits for the whole workgroup.

use super::allowed::refuse;
use crate::base::Result;
use crate::translate::portable::editor::{Editor, Fields, Step};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{MemorySemantics, Op, Scope};

const KINDS: MemorySemantics = MemorySemantics::UNIFORM_MEMORY.union(MemorySemantics::IMAGE_MEMORY);

const METAL_FENCE: &str = "metal::atomic_thread_fence(metal::mem_flags::mem_device | metal::mem_flags::mem_threadgroup | \
    metal::mem_flags::mem_texture, metal::memory_order_seq_cst, metal::thread_scope_device);";

pub fn run(m: &mut Editor) -> Result<()> {
    // GLSL writes `memoryBarrier(); barrier();`. Anywhere else a fence may be in divergent code.
    let mut fence = None;
    m.rewrite(|m, instruction| {
        let number = |index| m.number(instruction.word(index)).unwrap_or(0) as u32;
        let (op, is_in_subgroup) = (instruction.op(), number(0) == Scope::Subgroup as u32);
        match op {
            // naga takes this for `subgroupBarrier()`, which orders every kind of memory.
            Op::MemoryBarrier | Op::ControlBarrier if is_in_subgroup => {
                let (scope, kind) = (instruction.word(0), m.word(MemorySemantics::SUBGROUP_MEMORY.bits()));
                let operands = vec![Operand::IdScope(scope), Operand::IdScope(scope), Operand::IdMemorySemantics(kind)];
                *instruction = Instruction::new(Op::ControlBarrier, None, None, operands);
                Ok(Step::Keep)
            }
            Op::MemoryBarrier => {
                let kinds = number(1) & KINDS.bits();
                let is_whole = |it: &&Instruction| {
                    it.op() == Op::ControlBarrier && m.number(it.word(0)) == Some(Scope::Workgroup as u64)
                };
                match m.code.last().filter(is_whole).map(|last| last.word(2)) {
                    Some(earlier) => {
                        let both = m.word(m.number(earlier).unwrap_or(0) as u32 | kinds);
                        m.code.last_mut().into_iter().for_each(|it| it.operands[2] = Operand::IdMemorySemantics(both));
                    }
                    None => fence = Some(fence.unwrap_or(0) | kinds),
                }
                Ok(Step::Drop)
            }
            Op::ControlBarrier => {
                // With no kind of memory naga writes no barrier, and with a subgroup's it writes a subgroup's.
                let kinds = number(2) & KINDS.bits() | fence.take().unwrap_or(0);
                instruction.operands[2] =
                    Operand::IdMemorySemantics(m.word(kinds | MemorySemantics::WORKGROUP_MEMORY.bits()));
                Ok(Step::Keep)
            }
            _ if fence.take().is_none() => Ok(Step::Keep),
            _ if m.is_for_metal => {
                m.call_foreign(METAL_FENCE, 2, None, &[]);
                Ok(Step::Keep)
            }
            _ => refuse("OpMemoryBarrier without an OpControlBarrier beside it"),
        }
    })
}
