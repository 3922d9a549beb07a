//! Passes over one kernel in naga's IR, for what naga's writers leave undefined or get wrong.
//!
//! Each takes a valid module with one entry point and no overrides, and must run on the large stack.

pub mod barriers;
pub mod checks;
pub mod hlsl;
pub mod matrices;
pub mod metal;
mod parts;
mod ranges;
pub mod shifts;
pub mod zeroing;

use crate::base::Result;
use crate::program::wgsl;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{Function, Module, Type, UniqueArena};

/// For a module that a pass has changed.
pub fn revalidate(ir: &Module) -> Result<ModuleInfo> {
    wgsl::validate(ir).map_err(|cause| error!(Internal, "a pass broke the kernel: {}", wgsl::explain(cause.as_inner())))
}

/// Has `change` edit each function, with what validation found out about it beforehand. The entry point is last.
fn each_function(
    ir: &mut Module,
    mut change: impl FnMut(&mut Function, &FunctionInfo, &mut UniqueArena<Type>),
) -> Result<()> {
    let info = revalidate(ir)?;
    ir.functions.iter_mut().for_each(|(handle, function)| change(function, &info[handle], &mut ir.types));
    change(&mut ir.entry_points[0].function, info.get_entry_point(0), &mut ir.types);
    Ok(())
}

fn has_expression(ir: &Module, is_wanted: impl Fn(&naga::Expression) -> bool) -> bool {
    wgsl::walk::functions(ir).any(|function| function.expressions.iter().any(|(_, expression)| is_wanted(expression)))
}
