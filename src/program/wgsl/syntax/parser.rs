//! Text to a tree.

use super::{precedence, tokens};
use std::ops::Range;
use wgsl_parse::parser::TranslationUnitParser;
use wgsl_parse::syntax::*;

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
