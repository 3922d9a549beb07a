//! Walks a tree in the order of its text. A pass overrides the nodes that it cares about, and calls `walk_*` to go on.

use super::*;

/// Their arguments are fixed words, and not expressions.
const WORDY_ATTRIBUTES: [&str; 4] = ["@builtin", "@interpolate", "@diagnostic", "@early_depth_test"];

pub trait Visitor: Sized {
    fn unit(&mut self, unit: &mut TranslationUnit) {
        unit.global_declarations.iter_mut().for_each(|declaration| self.global(declaration));
    }

    fn global(&mut self, declaration: &mut GlobalDeclarationNode) {
        walk_global(self, declaration);
    }

    /// A `var`, `let`, `const` or `override`, at any level.
    fn declaration(&mut self, declaration: &mut Declaration) {
        walk_declaration(self, declaration);
    }

    fn statement(&mut self, statement: &mut StatementNode) {
        walk_statement(self, statement);
    }

    fn expression(&mut self, expression: &mut ExpressionNode) {
        walk_expression(self, expression);
    }

    /// A use of a name: of a type, a value or a function.
    fn reference(&mut self, reference: &mut TypeExpression) {
        walk_reference(self, reference);
    }

    /// The point from which a parameter or a local declaration can be used.
    fn declare_local(&mut self, _name: &mut Ident) {}

    fn enter_scope(&mut self) {}

    fn leave_scope(&mut self) {}
}

pub fn walk_attributes(visitor: &mut impl Visitor, attributes: &mut Attributes) {
    for attribute in attributes {
        if let Attribute::Custom(CustomAttribute { name, arguments: Some(arguments) }) = attribute.node_mut()
            && !WORDY_ATTRIBUTES.contains(&name.as_str())
        {
            arguments.iter_mut().for_each(|argument| visitor.expression(argument));
        }
    }
}

pub fn walk_global(visitor: &mut impl Visitor, declaration: &mut GlobalDeclarationNode) {
    match declaration.node_mut() {
        GlobalDeclaration::Void => {}
        GlobalDeclaration::Declaration(declaration) => visitor.declaration(declaration),
        GlobalDeclaration::TypeAlias(alias) => visitor.reference(&mut alias.ty),
        GlobalDeclaration::ConstAssert(assertion) => visitor.expression(&mut assertion.expression),
        GlobalDeclaration::Struct(declared) => {
            for member in &mut declared.members {
                walk_attributes(visitor, &mut member.attributes);
                visitor.reference(&mut member.ty);
            }
        }
        GlobalDeclaration::Function(function) => {
            walk_attributes(visitor, &mut function.attributes);
            for parameter in &mut function.parameters {
                walk_attributes(visitor, &mut parameter.attributes);
                visitor.reference(&mut parameter.ty);
            }
            walk_attributes(visitor, &mut function.return_attributes);
            function.return_type.iter_mut().for_each(|ty| visitor.reference(ty));
            visitor.enter_scope();
            function.parameters.iter_mut().for_each(|parameter| visitor.declare_local(&mut parameter.ident));
            walk_statements(visitor, &mut function.body);
            visitor.leave_scope();
        }
    }
}

pub fn walk_declaration(visitor: &mut impl Visitor, declaration: &mut Declaration) {
    walk_attributes(visitor, &mut declaration.attributes);
    declaration.ty.iter_mut().for_each(|ty| visitor.reference(ty));
    declaration.initializer.iter_mut().for_each(|value| visitor.expression(value));
}

fn walk_statements(visitor: &mut impl Visitor, block: &mut CompoundStatement) {
    block.statements.iter_mut().for_each(|statement| visitor.statement(statement));
}

fn walk_block(visitor: &mut impl Visitor, block: &mut CompoundStatement) {
    visitor.enter_scope();
    walk_statements(visitor, block);
    visitor.leave_scope();
}

pub fn walk_statement(visitor: &mut impl Visitor, statement: &mut StatementNode) {
    match statement.node_mut() {
        Statement::Void | Statement::Break(_) | Statement::Continue(_) | Statement::Discard(_) => {}
        Statement::Compound(block) => walk_block(visitor, block),
        Statement::Assignment(it) => [&mut it.lhs, &mut it.rhs].into_iter().for_each(|it| visitor.expression(it)),
        Statement::Increment(IncrementStatement { expression })
        | Statement::Decrement(DecrementStatement { expression })
        | Statement::ConstAssert(ConstAssert { expression }) => visitor.expression(expression),
        Statement::Return(it) => it.expression.iter_mut().for_each(|value| visitor.expression(value)),
        Statement::FunctionCall(it) => walk_call(visitor, &mut it.call),
        Statement::Declaration(declaration) => {
            visitor.declaration(declaration);
            visitor.declare_local(&mut declaration.ident);
        }
        Statement::If(it) => {
            visitor.expression(&mut it.if_clause.expression);
            walk_block(visitor, &mut it.if_clause.body);
            for clause in &mut it.else_if_clauses {
                visitor.expression(&mut clause.expression);
                walk_block(visitor, &mut clause.body);
            }
            it.else_clause.iter_mut().for_each(|clause| walk_block(visitor, &mut clause.body));
        }
        Statement::Switch(it) => {
            visitor.expression(&mut it.expression);
            for clause in &mut it.clauses {
                for selector in &mut clause.case_selectors {
                    if let CaseSelector::Expression(value) = selector {
                        visitor.expression(value);
                    }
                }
                walk_block(visitor, &mut clause.body);
            }
        }
        Statement::While(it) => {
            visitor.expression(&mut it.condition);
            walk_block(visitor, &mut it.body);
        }
        Statement::For(it) => {
            visitor.enter_scope();
            it.initializer.iter_mut().for_each(|statement| visitor.statement(statement));
            it.condition.iter_mut().for_each(|condition| visitor.expression(condition));
            it.update.iter_mut().for_each(|statement| visitor.statement(statement));
            walk_block(visitor, &mut it.body);
            visitor.leave_scope();
        }
        Statement::Loop(it) => {
            visitor.enter_scope();
            walk_statements(visitor, &mut it.body);
            if let Some(continuing) = &mut it.continuing {
                visitor.enter_scope();
                walk_statements(visitor, &mut continuing.body);
                continuing.break_if.iter_mut().for_each(|it| visitor.expression(&mut it.expression));
                visitor.leave_scope();
            }
            visitor.leave_scope();
        }
    }
}

fn walk_call(visitor: &mut impl Visitor, call: &mut FunctionCall) {
    visitor.reference(&mut call.ty);
    call.arguments.iter_mut().for_each(|argument| visitor.expression(argument));
}

pub fn walk_expression(visitor: &mut impl Visitor, expression: &mut ExpressionNode) {
    match expression.node_mut() {
        Expression::Literal(_) => {}
        Expression::Parenthesized(it) => visitor.expression(&mut it.expression),
        Expression::NamedComponent(it) => visitor.expression(&mut it.base),
        Expression::Unary(it) => visitor.expression(&mut it.operand),
        Expression::Indexing(IndexingExpression { base: first, index: second })
        | Expression::Binary(BinaryExpression { left: first, right: second, .. }) => {
            visitor.expression(first);
            visitor.expression(second);
        }
        Expression::FunctionCall(call) => walk_call(visitor, call),
        Expression::TypeOrIdentifier(reference) => visitor.reference(reference),
    }
}

pub fn walk_reference(visitor: &mut impl Visitor, reference: &mut TypeExpression) {
    reference.template_args.iter_mut().flatten().for_each(|argument| visitor.expression(&mut argument.expression));
}
