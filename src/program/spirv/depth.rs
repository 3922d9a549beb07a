//! Limits on what SPIRV-Tools is asked to validate. Its time grows with the cube of the nesting of
//! control flow, and with the square of a function's blocks and of a chain of calls.

use super::words;
use crate::base::Result;
use crate::program::limits;
use naga::{FastHashMap, FastHashSet};
use rspirv::spirv::Op;

pub fn check(module: &[u32]) -> Result<()> {
    check_control_flow(module)?;
    limits::check("the nesting of SPIR-V calls", call_depth(module), limits::SPIRV_CALLS)
}

/// A block follows those that dominate it, so a merge block is named by its header before any branch to it.
fn check_control_flow(module: &[u32]) -> Result<()> {
    // The 64-bit integer types and their values, on which a switch has literals of two words.
    let mut wide = FastHashSet::default();
    let (mut depths, mut depth, mut blocks) = (FastHashMap::<u32, usize>::default(), 0, 0);
    for instruction in words::instructions(module) {
        let (mut targets, mut step): (&[u32], _) = (&[], 1);
        match (words::opcode(instruction), instruction) {
            (Some(Op::Label), [_, id]) => (depth, blocks) = (depths.get(id).copied().unwrap_or(0), blocks + 1),
            (Some(Op::FunctionEnd), _) => blocks = 0,
            (Some(op @ (Op::SelectionMerge | Op::LoopMerge)), [_, merge, rest @ ..]) => {
                depths.insert(*merge, depth);
                // A loop costs as much as two selections.
                (depth, targets) =
                    if op == Op::LoopMerge { (depth + 2, &rest[..rest.len().min(1)]) } else { (depth + 1, &[][..]) };
            }
            (Some(Op::Branch), [_, target @ ..]) => targets = target,
            (Some(Op::BranchConditional), [_, _, _, _, ..]) => targets = &instruction[2..4],
            (Some(Op::Switch), [_, selector, cases @ ..]) => {
                (targets, step) = (cases, 2 + usize::from(wide.contains(selector)));
            }
            (Some(Op::TypeInt), &[_, id, 64, _]) => drop(wide.insert(id)),
            (_, &[_, ty, id, ..]) if wide.contains(&ty) => drop(wide.insert(id)),
            _ => {}
        }
        for &target in targets.iter().step_by(step) {
            depths.entry(target).or_insert(depth);
        }
        limits::check(
            "the nesting of SPIR-V control flow, with each loop counted twice,",
            depth,
            limits::SPIRV_NESTING,
        )?;
        limits::check("the number of blocks in one SPIR-V function", blocks, limits::SPIRV_BLOCKS)?;
    }
    Ok(())
}

/// The functions in the longest chain of calls, with all that recursion reaches.
fn call_depth(module: &[u32]) -> usize {
    #[derive(Default)]
    struct Function {
        callees: Vec<u32>,
        callers: usize,
    }
    let (mut functions, mut current) = (FastHashMap::<u32, Function>::default(), 0);
    for instruction in words::instructions(module) {
        match (words::opcode(instruction), instruction) {
            (Some(Op::Function), &[_, _, id, ..]) => current = id,
            (Some(Op::FunctionCall), &[_, _, _, callee, ..]) => {
                functions.entry(current).or_default().callees.push(callee);
                functions.entry(callee).or_default().callers += 1;
            }
            _ => {}
        }
    }
    let mut level: Vec<u32> = functions.iter().filter(|(_, it)| it.callers == 0).map(|(&id, _)| id).collect();
    let mut depth = 0;
    while !level.is_empty() {
        level = level.iter().filter_map(|id| functions.remove(id)).flat_map(|it| it.callees).collect();
        level.retain(|id| {
            functions.get_mut(id).is_some_and(|callee| {
                callee.callers -= 1;
                callee.callers == 0
            })
        });
        depth += 1;
    }
    depth + functions.len()
}
