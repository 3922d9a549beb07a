//! Everything that stands between standard WGSL and naga 31's reading of it.
//!
//! Each pass names the fault that it works around. `program/tests/naga_faults.rs` shows each fault in naga alone, and
//! fails once a pass is no longer needed. The passes in [`on_tree`] change the syntax tree, which naga then reads as
//! text. Those in [`on_ir`] change what naga made of it, before it is validated.

mod aliases;
mod constants;
mod directives;
mod divisors;
mod frexp;
mod linear_indices;
mod literals;
mod names;
mod pointers;
mod returns;
mod scope;
mod subgroups;
mod swizzles;
mod typing;

pub use names::Names;

use super::syntax::TranslationUnit;
use crate::base::Result;

/// A message about the user's text, with the offset there that it is about.
pub type Remark = (usize, String);

/// What the passes have to say.
#[derive(Default)]
pub struct Remarks {
    /// What the standard rejects, and Halyard runs.
    pub warnings: Vec<Remark>,
    /// The first thing that is refused.
    pub error: Option<Remark>,
}

/// With `is_specialized`, the module has been checked before, and its overrides have become constants.
pub fn on_tree(unit: &mut TranslationUnit, is_specialized: bool, remarks: &mut Remarks) -> Result<Names> {
    let mut names = names::resolve(unit);
    directives::run(unit, &names, remarks);
    aliases::expand(unit, &names)?;
    subgroups::run(unit, &names);
    let scope = constants::fold(unit, &mut names, is_specialized, remarks);
    typing::run(unit, scope, &mut names);
    linear_indices::run(unit, &mut names)?;
    Ok(names)
}

/// A mistake that a pass found in the IR, which naga's validator could no longer see.
pub type Mistake = (naga::Span, &'static str);

pub fn on_ir(ir: &mut naga::Module, names: &Names) -> Result<std::result::Result<(), Mistake>> {
    names.restore(ir);
    returns::run(ir);
    divisors::run(ir);
    frexp::widen_exponents(ir);
    pointers::specialize(ir)
}
