//! naga gives every array and structure offsets and strides, which Vulkan forbids in workgroup memory.

use crate::program::spirv::words::{self, HEADER_WORDS};
use naga::FastHashSet;
use rspirv::spirv::{Decoration, Op, StorageClass};

/// Removes the layout of each type that is in no buffer. A type that is in both kinds of memory
/// keeps it, as it does under wgpu.
pub fn keep_only_in_buffers(module: &[u32]) -> Vec<u32> {
    use Decoration::{ArrayStride, ColMajor, MatrixStride, Offset};
    use StorageClass::{PushConstant, StorageBuffer, Uniform};

    let instructions: Vec<_> = words::instructions(module).collect();
    let mut in_buffers = FastHashSet::<u32>::default();
    // Backwards, every type comes before its parts.
    for &instruction in instructions.iter().rev() {
        match (words::opcode(instruction), instruction) {
            (Some(Op::TypePointer), &[_, _, class, target])
                if matches!(StorageClass::from_u32(class), Some(StorageBuffer | Uniform | PushConstant)) =>
            {
                in_buffers.insert(target);
            }
            (Some(Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray), [_, id, parts @ ..])
                if in_buffers.contains(id) =>
            {
                in_buffers.extend(parts);
            }
            _ => {}
        }
    }
    let is_kept = |instruction: &&[u32]| match (words::opcode(instruction), *instruction) {
        (Some(Op::Decorate), &[_, id, decoration, ..]) | (Some(Op::MemberDecorate), &[_, id, _, decoration, ..]) => {
            in_buffers.contains(&id)
                || !matches!(Decoration::from_u32(decoration), Some(ArrayStride | Offset | MatrixStride | ColMajor))
        }
        _ => true,
    };
    module[..HEADER_WORDS].iter().chain(instructions.into_iter().filter(is_kept).flatten()).copied().collect()
}
