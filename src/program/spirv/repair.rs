//! Mending what real compilers are known to get wrong.

use super::words::{self, HEADER_WORDS};
use rspirv::spirv::{Decoration, Op};

/// IREE 3.14 promises that integers do not wrap, in versions that need an extension for it, without
/// declaring one. Vulkan does not list that extension, so the promises, which are only hints, go.
pub fn repair(module: Vec<u32>) -> Vec<u32> {
    let instructions = words::instructions(&module);
    let is_declaration = |instruction: &[u32]| {
        words::opcode(instruction) == Some(Op::Extension)
            && words::string(&instruction[1..]) == "SPV_KHR_no_integer_wrap_decoration"
    };
    if words::version(&module) >= (1, 4)
        || !instructions.clone().any(is_hint)
        || instructions.clone().any(is_declaration)
    {
        drop(instructions);
        return module;
    }
    log!(Info, "dropping NoSignedWrap and NoUnsignedWrap, which the SPIR-V uses without their extension");
    let kept = instructions.filter(|instruction| !is_hint(instruction));
    module[..HEADER_WORDS].iter().chain(kept.flatten()).copied().collect()
}

fn is_hint(instruction: &[u32]) -> bool {
    let decoration = instruction.get(2).copied().and_then(Decoration::from_u32);
    words::opcode(instruction) == Some(Op::Decorate)
        && matches!(decoration, Some(Decoration::NoSignedWrap | Decoration::NoUnsignedWrap))
}
