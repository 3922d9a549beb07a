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
mod remarks;
mod returns;
mod scope;
mod subgroups;
mod swizzles;
mod typed;
mod typing;

pub use names::Names;
pub use remarks::{Mistake, Remarks};

use super::syntax::TranslationUnit;
use crate::base::Result;

/// With `is_specialized`, the module has been checked before, and its overrides have become constants.
pub fn on_tree(unit: &mut TranslationUnit, is_specialized: bool, remarks: &mut Remarks) -> Result<Names> {
    let mut names = names::resolve(unit);
    directives::run(unit, &names, remarks);
    aliases::expand(unit, &names)?;
    subgroups::run(unit, &names);
    let scope = constants::fold(unit, &mut names, is_specialized, remarks);
    typed::run(unit, scope, &mut names);
    linear_indices::run(unit, &mut names)?;
    Ok(names)
}

pub fn on_ir(ir: &mut naga::Module, names: &Names) -> Result<std::result::Result<(), Mistake>> {
    names.restore(ir);
    returns::run(ir);
    divisors::run(ir);
    frexp::widen_exponents(ir);
    pointers::specialize(ir)
}
