//! Small questions about nodes.

use wgsl_parse::syntax::*;

/// The arguments of the attribute with this name, such as `@align`.
pub fn attribute<'a>(attributes: &'a Attributes, name: &str) -> Option<&'a [ExpressionNode]> {
    attributes.iter().find_map(|attribute| match attribute.node() {
        Attribute::Custom(it) if it.name == name => Some(it.arguments.as_deref().unwrap_or_default()),
        _ => None,
    })
}

pub fn remove_attribute(attributes: &mut Attributes, name: &str) {
    attributes.retain(|attribute| !matches!(attribute.node(), Attribute::Custom(it) if it.name == name));
}

/// The name that a declaration introduces.
pub fn declared_name(declaration: &GlobalDeclaration) -> Option<&Ident> {
    match declaration {
        GlobalDeclaration::Declaration(Declaration { ident, .. })
        | GlobalDeclaration::TypeAlias(TypeAlias { ident, .. })
        | GlobalDeclaration::Struct(Struct { ident, .. })
        | GlobalDeclaration::Function(Function { ident, .. }) => Some(ident),
        GlobalDeclaration::Void | GlobalDeclaration::ConstAssert(_) => None,
    }
}

/// The type or name, if that is all that the expression is.
pub fn as_reference(expression: &Expression) -> Option<&TypeExpression> {
    if let Expression::TypeOrIdentifier(reference) = expression { Some(reference) } else { None }
}

/// The name, if that is all that the expression is.
pub fn as_name(expression: &Expression) -> Option<&Ident> {
    match expression {
        Expression::TypeOrIdentifier(TypeExpression { ident, template_args: None }) => Some(ident),
        Expression::Parenthesized(inner) => as_name(&inner.expression),
        _ => None,
    }
}

/// The components that a name such as `zx` or `rgb` picks from a vector.
pub fn swizzle(name: &str) -> Option<Vec<usize>> {
    let picked = ["xyzw", "rgba"].into_iter().find_map(|letters| name.chars().map(|it| letters.find(it)).collect());
    picked.filter(|picked: &Vec<usize>| picked.len() <= 4)
}
