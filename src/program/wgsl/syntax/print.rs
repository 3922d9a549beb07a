//! Writes a tree as text, and remembers where in the user's text each part came from.

use super::*;
use crate::program::wgsl::scan::tokens;
use std::fmt::{Display, Write};

/// Deeper blocks are not indented further, so that the text stays in proportion to the tree.
const MAX_INDENT: usize = 16;

#[derive(Default)]
pub struct Printed {
    pub text: String,
    /// The offsets at which nodes start, here and in the source.
    marks: Vec<(usize, usize)>,
    depth: usize,
}

pub fn print(unit: &TranslationUnit) -> Printed {
    let mut printed = Printed::default();
    for directive in &unit.global_directives {
        printed.write(format_args!("{directive}\n"));
    }
    for declaration in &unit.global_declarations {
        printed.global(declaration);
    }
    printed
}

impl Printed {
    /// Where in `source` the text at `offset` came from.
    pub fn origin(&self, offset: usize, source: &str) -> usize {
        let earlier = &self.marks[..self.marks.partition_point(|mark| mark.0 <= offset)];
        let (here, there) = earlier.last().copied().unwrap_or_default();
        // Names have no span of their own. Where a node is unchanged, its tokens can be counted off.
        let pairs = tokens(&self.text[here..]).zip(tokens(&source[there..]));
        let mut pairs = pairs.take_while(|((at, _), _)| here + at <= offset).peekable();
        let mut origin = pairs.peek().map_or(0, |(_, (at, _))| *at);
        for ((_, written), (at, original)) in pairs {
            origin = at;
            if written != original {
                break;
            }
        }
        there + origin
    }

    fn write(&mut self, part: impl Display) {
        write!(self.text, "{part}").ok();
    }

    fn mark(&mut self, span: Span) {
        if span != Span::default() {
            self.marks.push((self.text.len(), span.start));
        }
    }

    fn new_line(&mut self) {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("    ", self.depth.min(MAX_INDENT)));
    }

    fn list<T>(&mut self, [open, close]: [&str; 2], items: &[T], mut each: impl FnMut(&mut Self, &T)) {
        self.write(open);
        for (index, item) in items.iter().enumerate() {
            self.write(if index > 0 { ", " } else { "" });
            each(self, item);
        }
        self.write(close);
    }

    fn braces(&mut self, contents: impl FnOnce(&mut Self)) {
        self.write("{");
        self.depth += 1;
        contents(self);
        self.depth -= 1;
        self.new_line();
        self.write("}");
    }

    /// `@diagnostic` is left out. naga refuses it on statements, and gives none of the diagnostics that it controls.
    fn attributes(&mut self, attributes: &Attributes) {
        for attribute in attributes {
            if let Attribute::Custom(CustomAttribute { name, arguments }) = attribute.node()
                && name != "@diagnostic"
            {
                self.mark(attribute.span());
                self.write(name);
                arguments.iter().for_each(|arguments| self.list(["(", ")"], arguments, Self::expression));
                self.write(" ");
            }
        }
    }

    fn typed_name(&mut self, attributes: &Attributes, name: &Ident, ty: &TypeExpression) {
        self.attributes(attributes);
        self.write(format_args!("{name}: "));
        self.reference(ty);
    }

    fn global(&mut self, declaration: &GlobalDeclarationNode) {
        self.mark(declaration.span());
        match declaration.node() {
            GlobalDeclaration::Void => return,
            GlobalDeclaration::Declaration(it) => self.declaration(it),
            GlobalDeclaration::ConstAssert(it) => self.prefixed("const_assert ", &it.expression),
            GlobalDeclaration::TypeAlias(it) => {
                self.write(format_args!("alias {} = ", it.ident));
                self.reference(&it.ty);
            }
            GlobalDeclaration::Struct(it) => {
                self.write(format_args!("struct {} ", it.ident));
                self.braces(|this| {
                    for member in &it.members {
                        this.new_line();
                        this.mark(member.span());
                        this.typed_name(&member.attributes, &member.ident, &member.ty);
                        this.write(",");
                    }
                });
            }
            GlobalDeclaration::Function(it) => {
                self.new_line();
                self.mark(declaration.span());
                self.attributes(&it.attributes);
                self.write(if it.attributes.is_empty() { "" } else { "\n" });
                self.write(format_args!("fn {}", it.ident));
                self.list(["(", ") "], &it.parameters, |this, it| this.typed_name(&it.attributes, &it.ident, &it.ty));
                if let Some(ty) = &it.return_type {
                    self.write("-> ");
                    self.attributes(&it.return_attributes);
                    self.reference(ty);
                    self.write(" ");
                }
                self.block(&it.body);
            }
        }
        self.write(if self.text.ends_with('}') { "\n" } else { ";\n" });
    }

    fn declaration(&mut self, Declaration { attributes, kind, ident, ty, initializer }: &Declaration) {
        self.attributes(attributes);
        self.write(format_args!("{kind} {ident}"));
        if let Some(ty) = ty {
            self.write(": ");
            self.reference(ty);
        }
        initializer.iter().for_each(|value| self.prefixed(" = ", value));
    }

    fn statements(&mut self, statements: &[StatementNode]) {
        for statement in statements.iter().filter(|statement| !statement.is_void()) {
            self.new_line();
            self.statement(statement);
            self.write(if self.text.ends_with('}') { "" } else { ";" });
        }
    }

    fn block(&mut self, block: &CompoundStatement) {
        self.attributes(&block.attributes);
        self.braces(|this| this.statements(&block.statements));
    }

    fn clause(&mut self, keyword: &str, condition: &ExpressionNode, body: &CompoundStatement) {
        self.prefixed(keyword, condition);
        self.write(" ");
        self.block(body);
    }

    /// Without its semicolon.
    fn statement(&mut self, statement: &StatementNode) {
        self.mark(statement.span());
        match statement.node() {
            Statement::Void => {}
            Statement::Break(_) => self.write("break"),
            Statement::Continue(_) => self.write("continue"),
            Statement::Discard(_) => self.write("discard"),
            Statement::Compound(block) => self.block(block),
            Statement::Declaration(it) => self.declaration(it),
            Statement::ConstAssert(it) => self.prefixed("const_assert ", &it.expression),
            Statement::FunctionCall(it) => self.call(&it.call),
            Statement::Return(it) => {
                self.write("return");
                it.expression.iter().for_each(|value| self.prefixed(" ", value));
            }
            Statement::Assignment(it) => {
                self.expression(&it.lhs);
                self.prefixed(format_args!(" {} ", it.operator), &it.rhs);
            }
            Statement::Increment(IncrementStatement { expression })
            | Statement::Decrement(DecrementStatement { expression }) => {
                self.expression(expression);
                self.write(if statement.is_increment() { "++" } else { "--" });
            }
            Statement::If(it) => {
                self.attributes(&it.attributes);
                self.clause("if ", &it.if_clause.expression, &it.if_clause.body);
                it.else_if_clauses.iter().for_each(|it| self.clause(" else if ", &it.expression, &it.body));
                if let Some(clause) = &it.else_clause {
                    self.write(" else ");
                    self.block(&clause.body);
                }
            }
            Statement::While(it) => {
                self.attributes(&it.attributes);
                self.clause("while ", &it.condition, &it.body);
            }
            Statement::Switch(it) => self.switch(it),
            Statement::Loop(it) => self.plain_loop(it),
            Statement::For(it) => {
                self.attributes(&it.attributes);
                self.write("for (");
                it.initializer.iter().for_each(|statement| self.statement(statement));
                self.write("; ");
                it.condition.iter().for_each(|condition| self.expression(condition));
                self.write("; ");
                it.update.iter().for_each(|statement| self.statement(statement));
                self.write(") ");
                self.block(&it.body);
            }
        }
    }

    fn switch(&mut self, switch: &SwitchStatement) {
        self.attributes(&switch.attributes);
        self.prefixed("switch ", &switch.expression);
        self.write(" ");
        self.attributes(&switch.body_attributes);
        self.braces(|this| {
            for clause in &switch.clauses {
                this.new_line();
                this.list(["case ", ": "], &clause.case_selectors, |this, selector| match selector {
                    CaseSelector::Default => this.write("default"),
                    CaseSelector::Expression(value) => this.expression(value),
                });
                this.block(&clause.body);
            }
        });
    }

    fn plain_loop(&mut self, LoopStatement { attributes, body, continuing }: &LoopStatement) {
        self.attributes(attributes);
        self.write("loop ");
        self.attributes(&body.attributes);
        self.braces(|this| {
            this.statements(&body.statements);
            let Some(continuing) = continuing else { return };
            this.new_line();
            this.write("continuing ");
            this.braces(|this| {
                this.statements(&continuing.body.statements);
                if let Some(exit) = &continuing.break_if {
                    this.new_line();
                    this.prefixed("break if ", &exit.expression);
                    this.write(";");
                }
            });
        });
    }

    fn prefixed(&mut self, prefix: impl Display, expression: &ExpressionNode) {
        self.write(prefix);
        self.expression(expression);
    }

    fn reference(&mut self, TypeExpression { ident, template_args }: &TypeExpression) {
        self.write(ident);
        if let Some(arguments) = template_args {
            self.list(["<", ">"], arguments, |this, argument| this.expression(&argument.expression));
        }
    }

    fn call(&mut self, call: &FunctionCall) {
        self.reference(&call.ty);
        self.list(["(", ")"], &call.arguments, Self::expression);
    }

    fn expression(&mut self, expression: &ExpressionNode) {
        self.mark(expression.span());
        match expression.node() {
            Expression::Literal(value) => self.literal(*value),
            Expression::TypeOrIdentifier(it) => self.reference(it),
            Expression::FunctionCall(it) => self.call(it),
            Expression::Parenthesized(it) => {
                self.prefixed("(", &it.expression);
                self.write(")");
            }
            Expression::NamedComponent(it) => {
                self.expression(&it.base);
                self.write(format_args!(".{}", it.component));
            }
            Expression::Indexing(it) => {
                self.expression(&it.base);
                self.prefixed("[", &it.index);
                self.write("]");
            }
            Expression::Unary(it) => {
                self.write(it.operator);
                self.prefixed(if it.operand.is_unary() { " " } else { "" }, &it.operand);
            }
            Expression::Binary(it) => {
                self.expression(&it.left);
                self.prefixed(format_args!(" {} ", it.operator), &it.right);
            }
        }
    }

    fn literal(&mut self, literal: LiteralExpression) {
        match literal {
            LiteralExpression::Bool(value) => self.write(value),
            LiteralExpression::AbstractInt(value) => self.write(value),
            LiteralExpression::I32(value) => self.write(format_args!("{value}i")),
            LiteralExpression::U32(value) => self.write(format_args!("{value}u")),
            LiteralExpression::I64(value) => self.write(format_args!("{value}li")),
            LiteralExpression::U64(value) => self.write(format_args!("{value}lu")),
            LiteralExpression::AbstractFloat(value) => self.write(format_args!("{value:?}")),
            // The largest float's shortest decimal form is larger than it, which WGSL does not allow.
            LiteralExpression::F32(f32::MAX) => self.write("0x1.fffffep+127f"),
            LiteralExpression::F32(value) => self.write(format_args!("{value:?}f")),
            LiteralExpression::F16(value) => self.write(format_args!("{value:?}h")),
            LiteralExpression::F64(value) => self.write(format_args!("{value:?}lf")),
        }
    }
}
