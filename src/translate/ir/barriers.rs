//! naga has `subgroupBarrier()` order no kind of memory, which Vulkan forbids.

use crate::program::wgsl::walk;
use naga::{Barrier, Module, Statement};

pub fn has_subgroup_barrier(ir: &Module) -> bool {
    let is_one = |it: &Statement| matches!(it, Statement::ControlBarrier(kinds) if kinds.contains(Barrier::SUB_GROUP));
    walk::functions(ir).any(|function| walk::statements(function).any(is_one))
}

/// Gives it GLSL's meaning. Only for SPIR-V: naga's other writers would make it a barrier for the whole workgroup.
pub fn order_all_memory(ir: &mut Module) {
    for function in walk::functions_mut(ir) {
        walk::visit_mut(&mut function.body, &mut |statement| match statement {
            Statement::ControlBarrier(kinds) if kinds.contains(Barrier::SUB_GROUP) => *kinds = Barrier::all(),
            _ => {}
        });
    }
}
