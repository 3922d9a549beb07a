//! Runs the passes that need types, in one walk of the tree.

use super::scope::Scope;
use super::typing::Typer;
use super::{Names, frexp, swizzles};
use crate::program::wgsl::syntax::*;
use std::collections::HashMap;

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
