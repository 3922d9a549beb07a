//! A pass over WGSL's tokens before naga sees them.
//!
//! naga bounds the nesting of brackets, but recurses without a bound on chains of operators, of
//! `else if` and of declarations. Those are measured here.

use super::messages::place;
use crate::base::{Context, Result};
use crate::program::limits;

/// Words and single other characters, with their offsets, without comments and white space.
pub fn tokens(source: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_word = |character: char| character == '_' || character.is_alphanumeric();
    let mut rest = source;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start();
            if rest.starts_with("//") {
                let ends_line = |c| matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
                rest = &rest[rest.find(ends_line)?..];
            } else if rest.starts_with("/*") {
                rest = after_block_comment(rest)?;
            } else {
                let first = rest.chars().next()?;
                let length =
                    if is_word(first) { rest.find(|c| !is_word(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
                let (offset, token) = (source.len() - rest.len(), &rest[..length]);
                rest = &rest[length..];
                return Some((offset, token));
            }
        }
    })
}

/// Block comments nest.
pub fn after_block_comment(text: &str) -> Option<&str> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        match text.as_bytes().get(at..at + 2)? {
            b"/*" => (at, depth) = (at + 2, depth + 1),
            b"*/" => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    Some(&text[at..])
}

/// An upper bound on the depth of the tree inside one pair of brackets.
#[derive(Default)]
struct Level {
    /// In the current statement or list item.
    operators: usize,
    /// The `else`s among those.
    branches: usize,
    /// The deepest brackets in that item.
    inner: usize,
    /// The deepest of the items before it.
    earlier: usize,
}

impl Level {
    fn depth(&self) -> usize {
        self.earlier.max(self.operators + self.inner)
    }

    /// A branch is inside the `else`s before it, but not inside their conditions.
    fn next_branch(&mut self) {
        let branches = self.branches + 1;
        *self = Self { operators: branches, branches, inner: 0, earlier: self.depth() };
    }

    fn end_item(&mut self) {
        *self = Self { earlier: self.depth(), ..Self::default() };
    }
}

pub fn check(source: &str) -> Result<()> {
    let (mut level, mut outer) = (Level::default(), Vec::new());
    let (mut declarations, mut previous) = (0, "");
    // A comma between a template's arguments, as in `a + array<f32, 2>()[0]`, ends no expression.
    let mut templates = 0usize;
    let (mut in_function, mut function_tokens, mut other_tokens) = (false, 0, 0);
    for (offset, token) in tokens(source) {
        if outer.is_empty() && (token == "fn" || previous == "}") {
            (in_function, function_tokens) = (token == "fn", 0);
        }
        if in_function {
            function_tokens += 1;
        } else {
            other_tokens += 1;
        }
        if previous == "}" && token != "else" {
            level.end_item();
        }
        if token == ";" {
            templates = 0;
        }
        match token {
            "(" | "[" | "{" => {
                level.operators += usize::from(token == "[");
                outer.push(std::mem::take(&mut level));
            }
            ")" | "]" | "}" => {
                let depth = level.depth() + 1;
                level = outer.pop().unwrap_or_default();
                level.inner = level.inner.max(depth);
            }
            "," if templates > 0 => {}
            ";" | "," => level.end_item(),
            "<" if matches!(previous, "array" | "ptr") || templates > 0 => templates += 1,
            ">" if templates > 0 => templates -= 1,
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "!" | "~" | "<" | ">" | "." => level.operators += 1,
            "else" => level.next_branch(),
            "=" if previous == "=" => level.operators += 1,
            "fn" | "var" | "const" | "override" | "struct" | "alias" if outer.is_empty() => declarations += 1,
            _ => {}
        }
        previous = token;
        limits::check("the nesting of brackets", outer.len() + templates, limits::WGSL_NESTING)
            .and(limits::check("the chain of operators or `else` branches", level.depth(), limits::WGSL_CHAIN))
            .and(limits::check("the number of declarations", declarations, limits::WGSL_DECLARATIONS))
            .and(limits::check("the number of tokens in one function", function_tokens, limits::WGSL_TOKENS))
            .and(limits::check("the number of tokens outside functions", other_tokens, limits::WGSL_TOKENS))
            .context(|| format!("in the WGSL at {}", place(source, offset)))?;
    }
    Ok(())
}

/// Whether the code has this phrase, however it is spaced, and outside comments.
pub fn has_tokens(source: &str, phrase: &str) -> bool {
    let [code, phrase] = [source, phrase].map(|text| tokens(text).map(|(_, token)| token).collect::<Vec<_>>());
    code.windows(phrase.len()).any(|window| window == phrase)
}
