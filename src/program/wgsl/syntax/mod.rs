//! WGSL as a syntax tree, from the `wgsl-parse` crate: reading it, walking it, and writing it out again.

pub mod build;
mod precedence;
mod print;
mod tokens;
mod visit;

pub use print::{Printed, print};
pub use visit::*;
pub use wgsl_parse::syntax::*;

use std::ops::Range;
use wgsl_parse::parser::TranslationUnitParser;

/// A module's tree. Every attribute in it is [`Attribute::Custom`], and is named with its `@`.
pub struct Tree {
    pub unit: TranslationUnit,
    /// Where the code needs parentheses that it lacks, as in `a << 2 | b`, if it does. naga takes that as C would.
    pub unparenthesized: Option<usize>,
}

pub fn parse(source: &str) -> Result<Tree, wgsl_parse::Error> {
    parse_ranges(source, std::slice::from_ref(&(0..source.len())))
}

/// Reads the declarations in these ranges of `source`. Spans are offsets in all of it.
pub fn parse_ranges(source: &str, ranges: &[Range<usize>]) -> Result<Tree, wgsl_parse::Error> {
    let mut tokens = Vec::new();
    for range in ranges {
        tokens::read(source, range.clone(), &mut tokens)?;
    }
    let mut tokens = tokens::find_templates(tokens);
    let error = match parse_tokens(tokens.clone()) {
        Ok(unit) => return Ok(Tree { unit, unparenthesized: None }),
        Err(error) => error,
    };
    let operators = precedence::flatten(&mut tokens);
    let mut unit = parse_tokens(tokens).map_err(|_| error.clone())?;
    precedence::restore(&mut unit, operators);
    Ok(Tree { unit, unparenthesized: Some(error.span.start) })
}

/// Declarations that a pass has written. Messages about them point at `span`.
pub fn parse_snippet(text: &str, span: Span) -> Result<Vec<GlobalDeclarationNode>, wgsl_parse::Error> {
    let mut tokens = Vec::new();
    tokens::read(text, 0..text.len(), &mut tokens)?;
    let placed = tokens::find_templates(tokens).into_iter().map(|(_, token, _)| (span.start, token, span.start));
    Ok(parse_tokens(placed.collect())?.global_declarations)
}

fn parse_tokens(tokens: Vec<tokens::Placed>) -> Result<TranslationUnit, wgsl_parse::Error> {
    Ok(TranslationUnitParser::new().parse(tokens.into_iter().map(Ok))?)
}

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
