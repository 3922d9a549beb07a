//! New nodes. Each takes its span from one that it is made of, so that messages still point at the user's text.

use super::*;

/// Moves an expression out of the tree, to be put into its replacement.
pub fn take(expression: &mut ExpressionNode) -> ExpressionNode {
    std::mem::replace(expression, literal(LiteralExpression::Bool(false), expression.span()))
}

pub fn literal(value: LiteralExpression, span: Span) -> ExpressionNode {
    Spanned::new(Expression::Literal(value), span)
}

pub fn integer(value: usize, span: Span) -> ExpressionNode {
    literal(LiteralExpression::AbstractInt(value as i64), span)
}

pub fn name(ident: &Ident, span: Span) -> ExpressionNode {
    Spanned::new(Expression::TypeOrIdentifier(ident.clone().into()), span)
}

/// One of WGSL's own types or functions, such as `u32` or `vec3<f32>`.
pub fn predeclared(name: &str, component: Option<&str>) -> TypeExpression {
    let argument = |it: &str| vec![TemplateArg { expression: self::name(&Ident::new(it.into()), Span::default()) }];
    TypeExpression { ident: Ident::new(name.into()), template_args: component.map(argument) }
}

pub fn call(ty: TypeExpression, arguments: Vec<ExpressionNode>, span: Span) -> ExpressionNode {
    Spanned::new(Expression::FunctionCall(FunctionCall { ty, arguments }), span)
}

/// Puts an expression into a call, such as a conversion.
pub fn wrap(expression: &mut ExpressionNode, ty: TypeExpression) {
    let span = expression.span();
    *expression = call(ty, vec![take(expression)], span);
}

pub fn member(base: ExpressionNode, name: &str) -> ExpressionNode {
    let span = base.span();
    Spanned::new(NamedComponentExpression { base, component: Ident::new(name.into()) }.into(), span)
}

pub fn index(base: ExpressionNode, index: ExpressionNode) -> ExpressionNode {
    let span = base.span();
    Spanned::new(IndexingExpression { base, index }.into(), span)
}

pub fn unary(operator: UnaryOperator, operand: ExpressionNode) -> ExpressionNode {
    let span = operand.span();
    Spanned::new(UnaryExpression { operator, operand }.into(), span)
}

pub fn binary(left: ExpressionNode, operator: BinaryOperator, right: ExpressionNode) -> ExpressionNode {
    let span = left.span().extend(right.span());
    Spanned::new(BinaryExpression { operator, left, right }.into(), span)
}

pub fn parenthesized(expression: ExpressionNode) -> ExpressionNode {
    let span = expression.span();
    Spanned::new(ParenthesizedExpression { expression }.into(), span)
}

pub fn declaration(kind: DeclarationKind, ident: &Ident, value: ExpressionNode) -> StatementNode {
    let span = value.span();
    let declared = Declaration { attributes: vec![], kind, ident: ident.clone(), ty: None, initializer: Some(value) };
    Spanned::new(Statement::Declaration(declared), span)
}

pub fn assignment(lhs: ExpressionNode, operator: AssignmentOperator, rhs: ExpressionNode) -> StatementNode {
    let span = lhs.span();
    Spanned::new(Statement::Assignment(AssignmentStatement { operator, lhs, rhs }), span)
}

/// Gives an attribute such as `@align` this number, in place of any that it had.
pub fn set_attribute(attributes: &mut Attributes, name: &str, value: usize, span: Span) {
    remove_attribute(attributes, name);
    let attribute = CustomAttribute { name: name.into(), arguments: Some(vec![integer(value, span)]) };
    attributes.push(Spanned::new(Attribute::Custom(attribute), span));
}
