//! Decoration groups, which SPIR-V has deprecated and nothing after this reads.

use super::words::{self, HEADER_WORDS};
use crate::base::Result;
use crate::program::limits::Budget;
use naga::FastHashMap;
use rspirv::spirv::Op;

/// The module with each group's decorations on each of the group's targets.
pub fn flatten(module: Vec<u32>, budget: &Budget) -> Result<Vec<u32>> {
    let declared = words::instructions(&module).filter(|it| words::opcode(it) == Some(Op::DecorationGroup));
    let mut groups: FastHashMap<u32, Vec<&[u32]>> = declared.filter_map(|it| Some((*it.get(1)?, Vec::new()))).collect();
    if groups.is_empty() {
        drop(groups);
        return Ok(module);
    }
    let mut flat = module[..HEADER_WORDS].to_vec();
    for instruction in words::instructions(&module) {
        let (Some(op), [_, first, rest @ ..]) = (words::opcode(instruction), instruction) else {
            flat.extend(instruction);
            continue;
        };
        match (op, groups.get_mut(first)) {
            (Op::Decorate | Op::DecorateId | Op::DecorateString, Some(group)) => group.push(instruction),
            (Op::DecorationGroup | Op::Name, Some(_)) => {}
            (Op::GroupDecorate | Op::GroupMemberDecorate, Some(group)) => {
                for target in rest.chunks(if op == Op::GroupDecorate { 1 } else { 2 }) {
                    for decoration in group.iter() {
                        budget.spend(decoration.len())?;
                        apply(&mut flat, decoration, target)?;
                    }
                }
            }
            _ => flat.extend(instruction),
        }
    }
    Ok(flat)
}

/// `target` is an id, or a structure's id and a member's index.
fn apply(module: &mut Vec<u32>, decoration: &[u32], target: &[u32]) -> Result<()> {
    let op = match (words::opcode(decoration), target) {
        (_, [_]) => decoration[0] & 0xFFFF,
        (Some(Op::DecorateString), _) => Op::MemberDecorateString as u32,
        _ => Op::MemberDecorate as u32,
    };
    let length = decoration.len() - 1 + target.len();
    ensure!(length <= 0xFFFF, InvalidArgument, "a group's decoration would have {length} words; the limit is 65535");
    module.extend([(length as u32) << 16 | op].iter().chain(target).chain(&decoration[2..]));
    Ok(())
}
