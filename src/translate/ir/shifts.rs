//! WGSL takes a shift's count modulo the number's width. naga passes it on as it is, and SPIR-V and C++ leave that
//! undefined.

use super::{each_function, has_expression};
use crate::base::Result;
use crate::program::wgsl::edit;
use naga::{BinaryOperator, Expression, Module, TypeInner};

fn is_shift(expression: &Expression) -> bool {
    matches!(expression, Expression::Binary { op: BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight, .. })
}

pub fn mask_counts(ir: &mut Module) -> Result<()> {
    if !has_expression(ir, is_shift) {
        return Ok(());
    }
    each_function(ir, |function, info, types| {
        edit::rebuild(function, |old, mut expression, code| {
            let (is_shift, ty) = (is_shift(&expression), info[old].ty.inner_with(types));
            if let Expression::Binary { right, .. } = &mut expression
                && is_shift
                && !matches!(code.expressions[*right], Expression::Literal(_))
            {
                let mut mask = code.number(u32::from(ty.scalar_width().unwrap_or(4)) * 8 - 1);
                if let TypeInner::Vector { size, .. } = *ty {
                    mask = code.add(Expression::Splat { size, value: mask });
                }
                *right = code.binary(*right, BinaryOperator::And, mask);
            }
            code.add(expression)
        });
    })
}
