//! A way round a fault in NVIDIA's compiler, seen in driver 580: `FindILsb` of an 8-bit integer is 24 too large.

use crate::base::Result;
use crate::program::spirv::patch::Patch;
use crate::program::spirv::words::{self, instruction};
use crate::program::spirv::{Outline, SpirvView};
use rspirv::spirv::{GlslStd450Op as Glsl, Op};

const FIND_LOWEST_BIT: u32 = Glsl::FindILsb as u32;

/// Has each such scan done in 32 bits.
pub fn widen(module: &mut Vec<u32>) -> Result<()> {
    let has = |op, at: usize, wanted| {
        words::instructions(module).any(|it| words::opcode(it) == Some(op) && it.get(at) == Some(&wanted))
    };
    if !has(Op::TypeInt, 2, 8) || !has(Op::ExtInst, 4, FIND_LOWEST_BIT) {
        return Ok(());
    }
    let code = SpirvView { words: module, outline: &Outline::new(module)? };
    let mut patch = Patch::new(code);
    for position in code.function_positions() {
        if let Some(widened) = widened(&mut patch, position) {
            patch.replaced.insert(position, widened);
        }
    }
    *module = patch.finish();
    Ok(())
}

/// What replaces the instruction at `position`, if that is a scan of bytes.
fn widened(patch: &mut Patch, position: usize) -> Option<Vec<u32>> {
    let (code, scan) = (patch.code, patch.code.at(position));
    let (Op::ExtInst, &[_, ty, result, set, FIND_LOWEST_BIT, value]) = (scan.op, scan.words) else { return None };
    let (scalar, lanes) = code.elements(code.definition(ty)?)?;
    if scalar.bytes != 1 || words::string(code.definition(set)?.words_from(2)) != "GLSL.std.450" {
        return None;
    }
    let word = patch.ty(Op::TypeInt, &[32, 0]);
    let wide = if lanes == 1 { word } else { patch.ty(Op::TypeVector, &[word, lanes]) };
    let mut body = Vec::new();
    let value = patch.value(&mut body, Op::UConvert, wide, &[value]);
    let found = patch.value(&mut body, Op::ExtInst, wide, &[set, FIND_LOWEST_BIT, value]);
    body.extend(instruction(Op::SConvert, &[ty, result, found]));
    Some(body)
}
