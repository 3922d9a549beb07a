//! naga asks for SPIR-V's extension of cooperative matrices only if the module declares a matrix type, which a kernel
//! that just loads one does not.

use super::{each_function, has_expression};
use crate::base::Result;
use crate::program::wgsl::edit;
use naga::{Expression, Module};

fn is_load(expression: &Expression) -> bool {
    matches!(expression, Expression::CooperativeLoad { .. })
}

pub fn declare_types(ir: &mut Module) -> Result<()> {
    if !has_expression(ir, is_load) {
        return Ok(());
    }
    each_function(ir, |function, info, types| {
        for (load, _) in function.expressions.iter().filter(|(_, expression)| is_load(expression)) {
            let matrix = info[load].ty.inner_with(types).clone();
            edit::insert_type(types, matrix);
        }
    })
}
