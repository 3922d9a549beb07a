//! As much of expressions' types as two passes need: whether a value is a structure, and a vector's size.
//!
//! The kinds of scalar are not worked out. A mistake here makes code that naga refuses, not code that means
//! something else.

use super::Names;
use super::scope::Scope;
use crate::program::wgsl::constant::{Kind, Shape, Type};
use crate::program::wgsl::syntax::*;
use std::collections::HashMap;

pub struct Typer<'a> {
    pub names: &'a mut Names,
    pub scope: Scope,
    /// Of each value, or of what a variable holds, a pointer points to or a function returns.
    pub types: HashMap<Ident, Type>,
}

pub fn numbers(shape: Shape) -> Option<Type> {
    Some(Type::Numbers(Kind::F32, shape))
}

impl Typer<'_> {
    pub fn shape_of(&self, expression: &Expression) -> Option<Shape> {
        if let Type::Numbers(_, shape) = self.type_of(expression)? { Some(shape) } else { None }
    }

    pub fn type_of(&self, expression: &Expression) -> Option<Type> {
        match expression {
            Expression::Literal(_) => numbers(Shape::SCALAR),
            Expression::TypeOrIdentifier(reference) => self.types.get(&reference.ident).cloned(),
            Expression::Parenthesized(it) => self.type_of(&it.expression),
            Expression::Unary(it) => self.type_of(&it.operand),
            Expression::NamedComponent(it) => match (self.type_of(&it.base), swizzle(&it.component.name())) {
                (Some(Type::Struct(declared)), _) => declared.member(&it.component.name()).map(|it| it.1.clone()),
                (_, Some(picked)) => numbers(Shape::vector(picked.len())),
                // A part of what `modf` or `frexp` gives.
                (whole, None) => whole,
            },
            Expression::Indexing(it) => match self.type_of(&it.base)? {
                Type::Array(element, _) => Some((*element).clone()),
                Type::Numbers(_, shape) if shape.is_matrix() => numbers(Shape::vector(shape.rows)),
                _ => numbers(Shape::SCALAR),
            },
            Expression::Binary(it) => numbers(match (self.shape_of(&it.left)?, self.shape_of(&it.right)?) {
                (Shape::SCALAR, shape) | (shape, Shape::SCALAR) => shape,
                (left, right) if left.is_vector() && right.is_matrix() => Shape::vector(right.columns),
                (left, right) => Shape { columns: right.columns, rows: left.rows },
            }),
            Expression::FunctionCall(call) => self.scope.resolve(&call.ty, self.names).or_else(|| self.result_of(call)),
        }
    }

    pub fn result_of(&self, FunctionCall { ty, arguments }: &FunctionCall) -> Option<Type> {
        let Some(name) = self.names.predeclared(ty) else { return self.types.get(&ty.ident).cloned() };
        let first = || self.type_of(arguments.first()?);
        match name.as_str() {
            "array" => Some(Type::Array(first()?.into(), None)),
            "bitcast" => self.scope.resolve(as_reference(&ty.template_args.as_ref()?.first()?.expression)?, self.names),
            "transpose" => {
                self.shape_of(arguments.first()?).and_then(|it| numbers(Shape { columns: it.rows, rows: it.columns }))
            }
            "dot" | "length" | "distance" | "determinant" | "all" | "any" | "arrayLength" => numbers(Shape::SCALAR),
            _ if name.starts_with("pack") => numbers(Shape::SCALAR),
            _ if name.starts_with("unpack2") => numbers(Shape::vector(2)),
            _ if name.starts_with("unpack4") => numbers(Shape::vector(4)),
            _ => Shape::from_name(&name).map_or_else(first, |(shape, _)| numbers(shape)),
        }
    }
}
