//! FXC can give the first component for `uint3(a, b, c)[i]`, whatever `i` is, and naga writes that for
//! `num_workgroups[i]`. So a component whose index is computed is chosen by comparisons.

use super::{each_function, has_expression};
use crate::base::Result;
use crate::program::wgsl::edit;
use naga::{BinaryOperator, Expression, Module, Scalar, TypeInner};

pub fn choose_by_comparing(ir: &mut Module) -> Result<()> {
    if !has_expression(ir, |expression| matches!(expression, Expression::Access { .. })) {
        return Ok(());
    }
    each_function(ir, |function, info, types| {
        let vector_size = |(_, expression): (_, &Expression)| match *expression {
            Expression::Access { base, .. } => match *info[base].ty.inner_with(types) {
                TypeInner::Vector { size, .. } => Some(size as u32),
                _ => None,
            },
            _ => None,
        };
        let sizes: Vec<_> = function.expressions.iter().map(vector_size).collect();
        edit::rebuild(function, |old, expression, code| {
            let (&Expression::Access { base, index }, Some(size)) = (&expression, sizes[old.index()]) else {
                return code.add(expression);
            };
            let index = code.add(Expression::As { expr: index, target: Scalar::U32 });
            (1..size).fold(code.part(base, 0), |reject, component| {
                let condition = code.with_number(index, BinaryOperator::Equal, component);
                let accept = code.part(base, component);
                code.add(Expression::Select { condition, accept, reject })
            })
        });
    })
}
