//! Mending what real compilers are known to get wrong.

use super::words::{self, HEADER_WORDS};
use naga::FastHashSet;
use rspirv::binary::Assemble;
use rspirv::dr;
use rspirv::spirv::{Capability, Decoration, MemoryModel, Op, SourceLanguage, StorageClass};
use std::borrow::Cow;

/// IREE 3.14 writes two things that SPIR-V allows only from 1.4 into modules of earlier versions,
/// and IREE of 2024 repeats `Block` on a struct that two buffers share, as decoration groups can repeat anything.
/// Slang declares that it reads and writes images without a format whether it does or not.
pub fn repair(module: Vec<u32>) -> Vec<u32> {
    let is_early = words::version(&module) < (1, 4);
    let (mut hints_declared, mut unlistable) = (false, FastHashSet::default());
    for instruction in words::instructions(&module).filter(|_| is_early) {
        match (words::opcode(instruction), instruction) {
            (Some(Op::Extension), [_, name @ ..]) => {
                hints_declared |= words::string(name) == "SPV_KHR_no_integer_wrap_decoration";
            }
            (Some(Op::Variable), &[_, _, id, class, ..])
                if !matches!(StorageClass::from_u32(class), Some(StorageClass::Input | StorageClass::Output)) =>
            {
                unlistable.insert(id);
            }
            _ => {}
        }
    }

    let uses = |ops: &[Op]| words::instructions(&module).filter_map(words::opcode).any(|op| ops.contains(&op));
    let is_needless = |capability| match Capability::from_u32(capability) {
        Some(Capability::StorageImageReadWithoutFormat) => !uses(&[Op::ImageRead, Op::ImageSparseRead]),
        Some(Capability::StorageImageWriteWithoutFormat) => !uses(&[Op::ImageWrite]),
        _ => false,
    };
    let mut seen = FastHashSet::default();
    let mut repaired = module[..HEADER_WORDS].to_vec();
    for instruction in words::instructions(&module) {
        match (words::opcode(instruction), instruction) {
            // These are only hints, so they go instead of gaining the extension that they lack.
            (Some(Op::Decorate), &[_, _, decoration]) if is_early && is_wrap_hint(decoration) && !hints_declared => {}
            (Some(Op::Decorate | Op::MemberDecorate | Op::Capability), _) if !seen.insert(instruction) => {}
            (Some(Op::Capability), &[_, capability]) if is_needless(capability) => {}
            // Validation layers from before 2024 reject a module that says it is from Slang.
            (Some(Op::Source), &[first, language, ref rest @ ..]) if language == SourceLanguage::Slang as u32 => {
                repaired.extend([first, SourceLanguage::Unknown as u32].iter().chain(rest))
            }
            (Some(Op::EntryPoint), _) => repaired.extend(without_variables(instruction, &unlistable)),
            _ => repaired.extend(instruction),
        }
    }
    if repaired.len() != module.len() {
        log!(Info, "removed declarations that this SPIR-V is not allowed, or does not need");
    }
    repaired
}

fn is_wrap_hint(decoration: u32) -> bool {
    matches!(Decoration::from_u32(decoration), Some(Decoration::NoSignedWrap | Decoration::NoUnsignedWrap))
}

fn without_variables(entry_point: &[u32], unlistable: &FastHashSet<u32>) -> Vec<u32> {
    // The interface follows the name, whose last word ends with a NUL.
    let name_end = (3..entry_point.len()).find(|&at| entry_point[at] >> 24 == 0).map_or(entry_point.len(), |at| at + 1);
    let (head, interface) = entry_point.split_at(name_end);
    let mut kept: Vec<u32> =
        head.iter().chain(interface.iter().filter(|id| !unlistable.contains(*id))).copied().collect();
    kept[0] = (kept.len() as u32) << 16 | Op::EntryPoint as u32;
    kept
}

/// The module as it is validated.
///
/// IREE uses cooperative matrices without the Vulkan memory model that they require, and drivers
/// accept that. Changing the model would change what its barriers order, so only this copy has it.
pub fn for_validation(module: &[u32]) -> Cow<'_, [u32]> {
    let declaration = |capability: Capability| [2 << 16 | Op::Capability as u32, capability as u32];
    let declares = |capability| words::instructions(module).any(|instruction| instruction == declaration(capability));
    if !declares(Capability::CooperativeMatrixKHR) || declares(Capability::VulkanMemoryModel) {
        return module.into();
    }
    let mut copy = module[..HEADER_WORDS].to_vec();
    copy.extend([Capability::VulkanMemoryModel, Capability::VulkanMemoryModelDeviceScope].map(declaration).concat());
    let mut extension =
        Some(dr::Instruction::new(Op::Extension, None, None, vec!["SPV_KHR_vulkan_memory_model".into()]));
    for instruction in words::instructions(module) {
        let op = words::opcode(instruction);
        if let Some(extension) = extension.take_if(|_| op != Some(Op::Capability)) {
            extension.assemble_into(&mut copy);
        }
        match (op, instruction) {
            (Some(Op::MemoryModel), &[first, addressing, _]) => {
                copy.extend([first, addressing, MemoryModel::Vulkan as u32])
            }
            _ => copy.extend(instruction),
        }
    }
    copy.into()
}
