//! Finds kernels whose invocations all do the same work, so that one in each workgroup is enough.
//!
//! IREE gives some convolutions 64 invocations and no way to tell them apart. All of them then add to the same
//! elements, and the sums are right only while they happen to keep in step.

use super::from_spirv;
use crate::base::Result;
use crate::program::spirv::words::{self, HEADER_WORDS, instructions, opcode};
use crate::program::{Module, Program};
use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op};

/// With these, only a built-in or an atomic can make invocations differ, or show how many there are.
const PLAIN_CAPABILITIES: [Capability; 10] = [
    Capability::Shader,
    Capability::Matrix,
    Capability::Int8,
    Capability::Int16,
    Capability::Int64,
    Capability::Float16,
    Capability::Float64,
    Capability::StorageBuffer8BitAccess,
    Capability::StorageBuffer16BitAccess,
    Capability::PhysicalStorageBufferAddresses,
];

pub fn has_identical_invocations(program: &Program, entry: usize) -> Result<bool> {
    let entry = program.entry_point(entry)?;
    let Module::Spirv(_) = program.modules[entry.module] else { return Ok(false) };
    Ok(instructions(&from_spirv::translate(program.spirv(entry.module)?, entry, super::Numbering::Flat)?.words)
        .all(is_same_for_all))
}

fn is_same_for_all(instruction: &[u32]) -> bool {
    match (opcode(instruction), instruction) {
        (Some(Op::Capability), &[_, capability]) => PLAIN_CAPABILITIES.iter().any(|&it| it as u32 == capability),
        (Some(Op::ExtInstImport), [_, _, name @ ..]) => words::string(name) == "GLSL.std.450",
        (Some(Op::Decorate), &[_, _, what, which]) | (Some(Op::MemberDecorate), &[_, _, _, what, which])
            if what == Decoration::BuiltIn as u32 =>
        {
            matches!(BuiltIn::from_u32(which), Some(BuiltIn::WorkgroupId | BuiltIn::NumWorkgroups))
        }
        (op, _) => op.is_some_and(|op| !(Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(op as u32))),
    }
}

/// Sets the workgroup size of a module that has one kernel.
pub fn use_one_invocation(words: &mut [u32]) {
    let (mut at, mut size) = (HEADER_WORDS, None);
    for instruction in instructions(words) {
        if opcode(instruction) == Some(Op::ExecutionMode)
            && instruction[2..].starts_with(&[ExecutionMode::LocalSize as u32])
        {
            size = Some(at + 3..at + instruction.len());
        }
        at += instruction.len();
    }
    size.into_iter().for_each(|size| words[size].fill(1));
}
