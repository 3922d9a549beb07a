//! naga refuses `a / vec2(x, 0)` and `a << vec2(x, 32)`, as if the right side were a constant because a part of it is.
//! A swizzle that changes nothing hides the parts.

use crate::program::wgsl::{edit, operands, walk};
use naga::{Arena, BinaryOperator as Op, Expression, SwizzleComponent, TypeInner};

fn is_constant(expression: &Expression, all: &Arena<Expression>) -> bool {
    match expression {
        Expression::Compose { .. } | Expression::Splat { .. } => {
            operands::read(expression).into_iter().all(|part| is_constant(&all[part], all))
        }
        _ => matches!(expression, Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_)),
    }
}

/// The type of the right side, if that must be hidden.
fn partly_constant(expression: &Expression, all: &Arena<Expression>) -> Option<naga::Handle<naga::Type>> {
    let Expression::Binary { op: Op::Divide | Op::Modulo | Op::ShiftLeft | Op::ShiftRight, right, .. } = *expression
    else {
        return None;
    };
    let Expression::Compose { ty, .. } = all[right] else { return None };
    (!is_constant(&all[right], all)).then_some(ty)
}

pub fn run(ir: &mut naga::Module) {
    let types = std::mem::take(&mut ir.types);
    for function in walk::functions_mut(ir) {
        if function.expressions.iter().all(|(_, it)| partly_constant(it, &function.expressions).is_none()) {
            continue;
        }
        edit::rebuild(function, |_, mut expression, code| {
            if let Some(&TypeInner::Vector { size, .. }) =
                partly_constant(&expression, code.expressions).map(|it| &types[it].inner)
                && let Expression::Binary { right, .. } = &mut expression
            {
                *right = code.add(Expression::Swizzle { size, vector: *right, pattern: SwizzleComponent::XYZW });
            }
            code.add(expression)
        });
    }
    ir.types = types;
}
