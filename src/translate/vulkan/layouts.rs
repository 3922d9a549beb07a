//! naga gives every array and structure offsets and strides, which Vulkan forbids in workgroup memory.

use crate::program::spirv::words::{self, HEADER_WORDS, instruction};
use naga::{FastHashMap, FastHashSet};
use rspirv::spirv::{Decoration, Op, StorageClass};

const WORKGROUP: u32 = StorageClass::Workgroup as u32;

/// The types that pointers of these classes point to, and all their parts.
fn types_in(module: &[u32], classes: &[StorageClass]) -> FastHashSet<u32> {
    let mut found = FastHashSet::default();
    // Backwards, every type comes before its parts.
    for line in words::instructions(module).collect::<Vec<_>>().into_iter().rev() {
        match (words::opcode(line), line) {
            (Some(Op::TypePointer), &[_, _, class, target]) if classes.iter().any(|&it| it as u32 == class) => {
                found.insert(target);
            }
            (Some(Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray), [_, id, parts @ ..])
                if found.contains(id) =>
            {
                found.extend(parts);
            }
            _ => {}
        }
    }
    found
}

fn in_buffers(module: &[u32]) -> FastHashSet<u32> {
    types_in(module, &[StorageClass::StorageBuffer, StorageClass::Uniform, StorageClass::PushConstant])
}

fn aggregate(line: &[u32]) -> Option<u32> {
    matches!(words::opcode(line), Some(Op::TypeStruct | Op::TypeArray)).then(|| line[1])
}

/// Whether an array or a structure is both in a buffer and in workgroup memory.
pub fn shares_workgroup_types(module: &[u32]) -> bool {
    let (in_buffers, in_workgroup) = (in_buffers(module), types_in(module, &[StorageClass::Workgroup]));
    words::instructions(module).filter_map(aggregate).any(|id| in_buffers.contains(&id) && in_workgroup.contains(&id))
}

/// Gives workgroup memory a twin of each of its types. The module must be of SPIR-V 1.4, for `OpCopyLogical`.
pub fn separate_workgroup_types(module: &[u32]) -> Vec<u32> {
    let (in_workgroup, mut output) = (types_in(module, &[StorageClass::Workgroup]), module[..HEADER_WORDS].to_vec());
    let mut ids = module[3]..;
    let mut fresh = || ids.next().unwrap_or_default();
    // The twin of each type, and of what each pointer type and each pointer points to.
    let mut twins = FastHashMap::<u32, u32>::default();
    for line in words::instructions(module) {
        let (twin, mut line) = (|id: &u32| twins.get(id).copied(), line.to_vec());
        let mut link = None;
        match (words::opcode(&line), &line.clone()[..]) {
            (Some(op @ (Op::TypeStruct | Op::TypeArray)), [_, id, parts @ ..]) if in_workgroup.contains(id) => {
                let new = fresh();
                let parts = parts.iter().map(|part| twin(part).unwrap_or(*part));
                output.extend(instruction(op, &[new].into_iter().chain(parts).collect::<Vec<_>>()));
                link = Some((*id, new));
            }
            (Some(Op::TypePointer), &[_, id, WORKGROUP, target]) => {
                line[3] = twin(&target).unwrap_or(target);
                link = twin(&target).map(|twin| (id, twin));
            }
            (Some(op @ (Op::Variable | Op::AccessChain)), &[_, ty, id, ref rest @ ..]) => {
                link = twin(&ty).map(|twin| (id, twin));
                if let (Op::Variable, Some((_, twin)), [_, _zero]) = (op, link, rest) {
                    line[4] = fresh();
                    output.extend(instruction(Op::ConstantNull, &[twin, line[4]]));
                }
            }
            (Some(Op::Load), &[_, ty, id, pointer, ..]) if twin(&pointer).is_some() => {
                (line[1], line[2]) = (twin(&pointer).unwrap_or(ty), fresh());
                line.extend(instruction(Op::CopyLogical, &[ty, id, line[2]]));
            }
            (Some(Op::Store), &[_, pointer, value, ..]) if twin(&pointer).is_some() => {
                line[2] = fresh();
                output.extend(instruction(Op::CopyLogical, &[twin(&pointer).unwrap_or_default(), line[2], value]));
            }
            _ => {}
        }
        twins.extend(link);
        output.extend(line);
    }
    output[3] = fresh();
    output
}

/// Removes the layout of each type that is in no buffer.
pub fn keep_only_in_buffers(module: &[u32]) -> Vec<u32> {
    use Decoration::{ArrayStride, ColMajor, MatrixStride, Offset};
    let in_buffers = in_buffers(module);
    let is_kept = |line: &&[u32]| match (words::opcode(line), *line) {
        (Some(Op::Decorate), &[_, id, decoration, ..]) | (Some(Op::MemberDecorate), &[_, id, _, decoration, ..]) => {
            in_buffers.contains(&id)
                || !matches!(Decoration::from_u32(decoration), Some(ArrayStride | Offset | MatrixStride | ColMajor))
        }
        _ => true,
    };
    module[..HEADER_WORDS].iter().chain(words::instructions(module).filter(is_kept).flatten()).copied().collect()
}
