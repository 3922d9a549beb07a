//! Buffers that a kernel says may overlap. WGSL, MSL and HLSL all forbid that, and their compilers rely on it.

use crate::base::Result;
use crate::program::spirv::words;
use crate::program::{Module, Program, Slot};
use rspirv::spirv::{Decoration, Op};
use std::collections::{BTreeMap, BTreeSet};

/// Two of the kernel's buffers that are declared `Aliased`, of which it writes the first.
pub fn find(program: &Program, entry: usize) -> Result<Option<[Slot; 2]>> {
    let kernel = program.entry_point(entry)?;
    let Module::Spirv(_) = program.modules[kernel.module] else { return Ok(None) };
    let code = program.spirv(kernel.module)?;
    let mut variables = BTreeMap::<Slot, BTreeSet<u32>>::new();
    for line in code.closure([code.kernel(&kernel.symbol)?.function]).into_iter().map(|at| code.at(at).words) {
        if let (Some(Op::Decorate), &[_, id, what]) = (words::opcode(line), line)
            && what == Decoration::Aliased as u32
            && let Some(slot) = code.slot(id)
        {
            variables.entry(slot).or_default().insert(id);
        }
    }
    // Variables that share one binding are marked so too. They become one buffer, and need nothing more.
    let aliased = || kernel.bindings.iter().filter(|it| variables.get(&it.slot).is_some_and(|ids| ids.len() == 1));
    let written = aliased().find(|binding| binding.writes).map(|binding| binding.slot);
    Ok(written.and_then(|first| Some([first, aliased().find(|other| other.slot != first)?.slot])))
}

pub fn refuse(program: &Program, entry: usize, language: &str) -> Result<()> {
    let Some([first, second]) = find(program, entry)? else { return Ok(()) };
    fail!(
        Unimplemented,
        "the buffers at {first} and at {second} are `Aliased`, and in {language} buffers cannot overlap"
    )
}
