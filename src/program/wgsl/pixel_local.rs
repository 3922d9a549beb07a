//! Chromium's pixel local storage, which neither the parser nor naga knows. To a shader's own code such a variable is a
//! private one, so it is declared as that, and translation to MSL loads and stores it.

use super::syntax::tokens::{self, Placed};
use std::ops::Range;
use wgsl_parse::lexer::Token;

const EXTENSION: &str = "chromium_experimental_pixel_local";
const SPACE: &str = "pixel_local";

/// The source without the extension, in which everything else keeps its place, and the names of the variables. None if it
/// does not enable the extension.
pub fn as_private(source: &str) -> Option<(String, Vec<String>)> {
    let mut all = Vec::new();
    source.contains(EXTENSION).then(|| tokens::read(source, 0..source.len(), &mut all).ok())??;
    let is = |token: &Token, word: &str| matches!(token, Token::Ident(name) if name == word);
    let (mut plain, mut names, mut is_enabled) = (source.to_owned(), Vec::new(), false);
    let mut replace =
        |range: Range<usize>, word: &str| plain.replace_range(range.clone(), &format!("{word:0$}", range.len()));
    for index in 0..all.len() {
        let blanked: &[Placed] = match &all[index..] {
            [(_, Token::KwVar, _), _, (start, space, end), _, (_, Token::Ident(name), _), ..] if is(space, SPACE) => {
                replace(*start..*end, "private");
                names.push(name.clone());
                continue;
            }
            rest @ [(_, Token::KwEnable, _), (_, name, _), (_, Token::SymSemicolon, _), ..] if is(name, EXTENSION) => {
                &rest[..3]
            }
            rest @ [(_, Token::KwEnable, _), (_, name, _), _, (_, Token::SymSemicolon, _), ..]
                if is(name, EXTENSION) =>
            {
                &rest[..4]
            }
            rest @ [(_, Token::KwEnable, _), (_, name, _), ..] if is(name, EXTENSION) => &rest[1..rest.len().min(3)],
            rest @ [(_, Token::SymComma, _), (_, name, _), ..]
                if is(name, EXTENSION) && is_in_directive(&all[..index]) =>
            {
                &rest[..2]
            }
            _ => continue,
        };
        blanked.iter().for_each(|&(start, _, end)| replace(start..end, ""));
        is_enabled = true;
    }
    is_enabled.then_some((plain, names))
}

/// Whether the statement that `before` ends in is an `enable`.
fn is_in_directive(before: &[Placed]) -> bool {
    let mut list = before.iter().rev().map(|(_, token, _)| token);
    list.find(|token| !matches!(token, Token::Ident(_) | Token::SymComma)) == Some(&Token::KwEnable)
}
