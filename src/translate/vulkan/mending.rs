//! Single instructions that naga's SPIR-V has wrong, or lacks.

use crate::program::spirv::words::{self, HEADER_WORDS, instruction};
use naga::{FastHashMap, FastHashSet};
use rspirv::spirv::{Capability, Decoration, Op, StorageClass};

/// With `is_aliased`, every storage buffer is marked as one that may overlap the others.
pub fn run(module: &[u32], is_aliased: bool) -> Vec<u32> {
    // Images without levels of detail, and the values of those types.
    let (mut flat_types, mut flat_images) = (FastHashSet::default(), FastHashSet::default());
    let (mut classes, mut narrow_types, mut pushes_16_bits) = (FastHashMap::default(), FastHashSet::default(), false);
    for line in words::instructions(module) {
        match (words::opcode(line), line) {
            (Some(Op::TypeImage), &[_, id, _, _, _, _, _, 2, _]) => drop(flat_types.insert(id)),
            (Some(Op::Load | Op::FunctionParameter), &[_, ty, id, ..]) if flat_types.contains(&ty) => drop(flat_images.insert(id)),
            (Some(Op::Variable), &[_, _, id, class, ..]) => drop(classes.insert(id, class)),
            (Some(Op::TypeInt | Op::TypeFloat), &[_, id, 16, ..]) => drop(narrow_types.insert(id)),
            (Some(Op::TypeVector | Op::TypeMatrix | Op::TypeArray), &[_, id, part, _]) if narrow_types.contains(&part) => {
                narrow_types.insert(id);
            }
            (Some(Op::TypeStruct), &[_, id, ref members @ ..]) if members.iter().any(|it| narrow_types.contains(it)) => {
                narrow_types.insert(id);
            }
            (Some(Op::TypePointer), &[_, _, class, target]) if class == StorageClass::PushConstant as u32 => {
                pushes_16_bits |= narrow_types.contains(&target);
            }
            _ => {}
        }
    }
    let mut mended = module[..HEADER_WORDS].to_vec();
    if pushes_16_bits {
        mended.extend(instruction(Op::Capability, &[Capability::StoragePushConstant16 as u32]));
    }
    for line in words::instructions(module) {
        match (words::opcode(line), line) {
            // naga asks for a storage image's layers at a level of detail.
            (Some(Op::ImageQuerySizeLod), &[_, ty, id, image, _]) if flat_images.contains(&image) => {
                mended.extend(instruction(Op::ImageQuerySize, &[ty, id, image]));
                continue;
            }
            (Some(Op::Decorate), &[_, id, what, _])
                if is_aliased && what == Decoration::Binding as u32 && classes.get(&id) == Some(&(StorageClass::StorageBuffer as u32)) =>
            {
                mended.extend(instruction(Op::Decorate, &[id, Decoration::Aliased as u32]));
            }
            _ => {}
        }
        mended.extend(line);
    }
    mended
}
