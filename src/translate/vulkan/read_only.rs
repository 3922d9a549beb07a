//! A way round a fault in NVIDIA's compiler, seen in driver 580.
//!
//! Where a kernel's other buffers are `NonWritable`, it can lift the load of `c[i] += a[k] * b[k]`
//! out of the loop, so that only the last term is added. The decoration is only a hint.

use crate::program::EntryPoint;
use crate::program::spirv::words::{HEADER_WORDS, instructions, opcode};
use rspirv::spirv::{Decoration, Op, StorageClass};

/// Whether a kernel has a loop, and may read a buffer that it writes.
pub fn is_at_risk(words: &[u32], entry: &EntryPoint) -> bool {
    let updates_in_place =
        entry.bindings.iter().any(|it| it.reads && it.writes) || entry.features.contains("bufferDeviceAddress");
    updates_in_place && instructions(words).any(|it| opcode(it) == Some(Op::LoopMerge))
}

/// Removes `NonWritable` from a kernel's buffers.
pub fn drop_hints(words: &mut Vec<u32>) {
    // On an image it also decides which features are needed.
    let is_image =
        |it: &&[u32]| opcode(it) == Some(Op::Variable) && it.get(3) == Some(&(StorageClass::UniformConstant as u32));
    let images: naga::FastHashSet<u32> = instructions(words).filter(is_image).map(|it| it[2]).collect();
    let is_hint = |instruction: &[u32]| match (opcode(instruction), instruction) {
        (Some(Op::Decorate), [_, id, what]) | (Some(Op::MemberDecorate), [_, id, _, what]) => {
            *what == Decoration::NonWritable as u32 && !images.contains(id)
        }
        _ => false,
    };
    *words =
        words[..HEADER_WORDS].iter().chain(instructions(words).filter(|it| !is_hint(it)).flatten()).copied().collect();
}
