//! As much of expressions' types as two passes need: whether a value is a structure, and a vector's size.
//!
//! The kinds of scalar are not worked out. A mistake here makes code that naga refuses, not code that means
//! something else.

use super::scope::Scope;
use super::{Names, frexp, swizzles};
use crate::program::wgsl::constant::{Kind, Shape, Type};
use crate::program::wgsl::syntax::*;
use std::collections::HashMap;

pub struct Typer<'a> {
    pub names: &'a mut Names,
    scope: Scope,
    /// Of each value, or of what a variable holds, a pointer points to or a function returns.
    types: HashMap<Ident, Type>,
}

pub fn run(unit: &mut TranslationUnit, scope: Scope, names: &mut Names) {
    let order = names.in_order();
    let mut typer = Typer { names, scope, types: HashMap::new() };
    order.into_iter().for_each(|index| typer.global(&mut unit.global_declarations[index]));
}

impl Visitor for Typer<'_> {
    fn global(&mut self, declaration: &mut GlobalDeclarationNode) {
        if let GlobalDeclaration::Function(function) = declaration.node() {
            let parameters = function.parameters.iter().map(|parameter| (&parameter.ident, &parameter.ty));
            for (name, ty) in parameters.chain(function.return_type.iter().map(|ty| (&function.ident, ty))) {
                self.types.extend(self.scope.resolve(ty, self.names).map(|ty| (name.clone(), ty)));
            }
        }
        walk_global(self, declaration);
    }

    fn declaration(&mut self, declaration: &mut Declaration) {
        walk_declaration(self, declaration);
        let ty = match (&declaration.ty, &declaration.initializer) {
            (Some(ty), _) => self.scope.resolve(ty, self.names),
            (None, value) => value.as_ref().and_then(|value| self.type_of(value)),
        };
        self.types.extend(ty.map(|ty| (declaration.ident.clone(), ty)));
    }

    fn statement(&mut self, statement: &mut StatementNode) {
        walk_statement(self, statement);
        swizzles::expand(statement, self);
    }

    fn expression(&mut self, expression: &mut ExpressionNode) {
        walk_expression(self, expression);
        frexp::convert_exponent(expression, self);
    }
}

fn numbers(shape: Shape) -> Option<Type> {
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

    fn result_of(&self, FunctionCall { ty, arguments }: &FunctionCall) -> Option<Type> {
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
