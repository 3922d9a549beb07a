//! Finds kernels that meet a fault in NVIDIA's driver 580: `OpArrayLength` measures from the first element's first member, so
//! it is one too small if the elements begin with padding. GLSL and WGSL cannot declare such an element.

use crate::base::Result;
use crate::program::spirv::words;
use crate::program::spirv::{Outline, SpirvView};
use naga::FastHashSet;
use rspirv::spirv::{Decoration, Op};

/// Whether the module asks for the length of such an array.
pub fn measures_padded_array(module: &[u32]) -> Result<bool> {
    if !words::instructions(module).any(|it| words::opcode(it) == Some(Op::ArrayLength)) {
        return Ok(false);
    }
    let code = SpirvView { words: module, outline: &Outline::new(module)? };
    let queries = code.function_positions().map(|position| code.at(position)).filter(|it| it.op == Op::ArrayLength);
    let mut arrays = queries.filter_map(|query| {
        let block = code.held_type(query.word(3))?;
        block.ids.get(query.word(4) as usize).copied()
    });
    let mut seen = FastHashSet::default();
    Ok(arrays.any(|array| begins_with_padding(code, array, &mut seen)))
}

/// Follows first members and elements down to a number. Types in `seen` are known to have no padding there.
fn begins_with_padding(code: SpirvView, mut ty: u32, seen: &mut FastHashSet<u32>) -> bool {
    while let Some(declared) = code.definition(ty).filter(|_| seen.insert(ty)) {
        let (Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray, &[first, ..]) = (declared.op, declared.ids) else {
            break;
        };
        if code.member_decoration(ty, 0, Decoration::Offset).is_some_and(|offset| offset != 0) {
            return true;
        }
        ty = first;
    }
    false
}
