//! Between literals and constants' values.

use crate::program::wgsl::constant::{Evaluated, Kind, Number, Numbers, Shape};
use crate::program::wgsl::syntax::LiteralExpression as Literal;
use crate::program::wgsl::syntax::*;

pub fn read(literal: Literal) -> Evaluated<Numbers> {
    let (kind, number) = match literal {
        Literal::Bool(value) => (Kind::Bool, value.into()),
        Literal::AbstractInt(value) => (Kind::AbstractInt, Number::Integer(value.into())),
        Literal::I32(value) => (Kind::I32, Number::Integer(value.into())),
        Literal::U32(value) => (Kind::U32, Number::Integer(value.into())),
        Literal::I64(value) => (Kind::I64, Number::Integer(value.into())),
        Literal::U64(value) => (Kind::U64, Number::Integer(value.into())),
        Literal::AbstractFloat(value) => (Kind::AbstractFloat, Number::Real(value)),
        Literal::F16(value) => (Kind::F16, Number::Real(value.into())),
        Literal::F32(value) => (Kind::F32, Number::Real(value.into())),
        Literal::F64(value) => (Kind::F64, Number::Real(value)),
    };
    Numbers::scalar(kind, number)
}

/// The plainest expression that has this value and type: a literal, or a constructor with one for each component.
pub fn write(numbers: &Numbers, span: Span) -> ExpressionNode {
    let mut components = numbers.components.iter().map(|&number| scalar(numbers.kind, number, span));
    match components.next() {
        Some(only) if numbers.shape == Shape::SCALAR => only,
        first => {
            let ty = build::predeclared(&numbers.shape.name(), numbers.kind.name());
            build::call(ty, first.into_iter().chain(components).collect(), span)
        }
    }
}

fn scalar(kind: Kind, number: Number, span: Span) -> ExpressionNode {
    let (magnitude, real) = (number.integer().unsigned_abs(), number.real().abs());
    let is_least = !kind.is_unsigned() && number.integer() == *kind.range().start();
    let literal = match kind {
        Kind::Bool => Literal::Bool(magnitude != 0),
        Kind::AbstractFloat => Literal::AbstractFloat(real),
        Kind::F16 => Literal::F16(real as f32),
        Kind::F32 => Literal::F32(real as f32),
        Kind::F64 => Literal::F64(real),
        // No literal is as large as the least integer is small.
        Kind::AbstractInt if is_least => {
            let next = scalar(kind, Number::Integer(number.integer() + 1), span);
            return build::parenthesized(build::binary(next, BinaryOperator::Subtraction, build::integer(1, span)));
        }
        Kind::AbstractInt => Literal::AbstractInt(magnitude as i64),
        Kind::I32 if !is_least => Literal::I32(magnitude as i32),
        Kind::I64 if !is_least => Literal::I64(magnitude as i64),
        Kind::U32 => Literal::U32(magnitude as u32),
        Kind::U64 => Literal::U64(magnitude as u64),
        _ => {
            let ty = build::predeclared(kind.name().unwrap_or_default(), None);
            return build::call(ty, vec![scalar(Kind::AbstractInt, number, span)], span);
        }
    };
    let literal = build::literal(literal, span);
    if number.real().is_sign_negative() { build::unary(UnaryOperator::Negation, literal) } else { literal }
}
