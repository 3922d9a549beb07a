//! A fixed sample mask. Metal's pipelines have none, so the fragment function outputs it.

use super::outputs::{self, NOWHERE, Output};
use naga::{BinaryOperator, Binding, BuiltIn, Expression, Function, Literal, Module, Scalar, Type, TypeInner};

const MASK: Option<Binding> = Some(Binding::BuiltIn(BuiltIn::SampleMask));

/// Adds the mask to the outputs, or combines it with the one among them.
pub fn apply(ir: &mut Module, mask: u32) {
    let declare = |entry: &mut Function| entry.expressions.append(Expression::Literal(Literal::U32(mask)), NOWHERE);
    outputs::wrap(ir, declare, |mask, outputs, expressions, types| {
        if let Some(own) = outputs.iter_mut().find(|output| output.binding == MASK) {
            let both = Expression::Binary { op: BinaryOperator::And, left: own.value, right: mask };
            own.value = expressions.append(both, NOWHERE);
        } else {
            let ty = types.insert(Type { name: None, inner: TypeInner::Scalar(Scalar::U32) }, NOWHERE);
            outputs.push(Output { ty, binding: MASK, value: mask });
        }
    });
}
