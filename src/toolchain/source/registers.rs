//! HLSL's registers `t0`, `u0` and `b0` are three places, and its compilers make binding 0 of them all.

use crate::base::Result;
use crate::program::spirv::patch::{Patch, free_bindings};
use crate::program::spirv::{Outline, SpirvView, words};
use rspirv::spirv::{Decoration, Op};
use std::collections::BTreeSet;

/// Gives a free binding to each resource whose own is taken. A source that gives all its bindings with `vk::binding` means
/// what it says.
pub fn separate(spirv: &[u8], source: &[u8]) -> Result<Vec<u8>> {
    let text = String::from_utf8_lossy(source);
    if text.contains("vk::binding") && !text.contains("register") {
        return Ok(spirv.into());
    }
    let module = words::from_bytes(spirv)?;
    let code = SpirvView { words: &module, outline: &Outline::new(&module)? };
    let (mut patch, mut free, mut taken) = (Patch::new(code), free_bindings(code), BTreeSet::new());
    for position in 0..code.outline.globals_end {
        let note = code.at(position);
        let is_binding = note.op == Op::Decorate && note.word(2) == Decoration::Binding as u32;
        if let Some(slot) = code.slot(note.word(1)).filter(|&slot| is_binding && !taken.insert(slot)) {
            let next = free.entry(slot.set).or_default();
            patch.replaced.insert(position, [&note.words[..3], &[*next]].concat());
            *next = next.saturating_add(1);
        }
    }
    Ok(bytemuck::cast_slice(&patch.finish()).into())
}
