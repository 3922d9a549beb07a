//! A bound on what constants come to when they are written out.
//!
//! naga copies a constant wherever it is used, so thirty arrays that each hold the last one twice
//! would fill any memory while they are parsed. Only the tokens can be measured before that.

use super::scan::tokens;
use crate::base::Result;
use crate::program::limits;
use std::collections::{HashMap, HashSet};

/// Upper bounds on the values in a constant, and in any one of its elements.
#[derive(Clone, Copy, Default)]
struct Size {
    whole: usize,
    element: usize,
}

impl Size {
    fn max(self, other: Self) -> Self {
        Self { whole: self.whole.max(other.whole), element: self.element.max(other.element) }
    }
}

#[derive(Default)]
struct Sizes<'a> {
    /// The names that may construct an array or a structure.
    constructors: HashSet<&'a str>,
    /// The values of the module's constants that have not been measured. They come in any order.
    pending: HashMap<&'a str, &'a [&'a str]>,
    globals: HashMap<&'a str, Size>,
    locals: HashMap<&'a str, Size>,
}

impl<'a> Sizes<'a> {
    fn of_name(&mut self, name: &'a str) -> Size {
        if let Some(value) = self.pending.remove(name) {
            let size = self.of_value(value);
            self.globals.insert(name, size);
        }
        [&self.globals, &self.locals]
            .into_iter()
            .filter_map(|sizes| sizes.get(name).copied())
            .fold(Size::default(), Size::max)
    }

    fn of_value(&mut self, value: &'a [&'a str]) -> Size {
        let (mut largest, mut sum, mut constructors) = (Size::default(), 1usize, 0);
        for (at, &token) in value.iter().enumerate() {
            let mut size = self.of_name(token);
            if matches!(value.get(at + 1), Some(&"[" | &".")) {
                size.whole = size.element;
            }
            largest = largest.max(size);
            sum = sum.saturating_add(size.whole).saturating_add((token == ",").into());
            constructors += usize::from(self.constructors.contains(token));
        }
        match constructors {
            0 => largest,
            1 => Size { whole: sum, element: largest.whole.max(1) },
            _ => Size { whole: sum, element: sum },
        }
    }
}

/// The name and the value, if the tokens start with a constant's declaration.
fn declaration<'a>(tokens: &'a [&'a str]) -> Option<(&'a str, &'a [&'a str])> {
    let ["const", name, rest @ ..] = tokens else { return None };
    let statement = rest.split(|&token| matches!(token, ";" | "const")).next()?;
    Some((name, statement.splitn(2, |&token| token == "=").nth(1)?))
}

/// `source` is within the limits of [`scan::check`](super::scan::check).
pub fn check(source: &str) -> Result<()> {
    if !source.contains("const") {
        return Ok(());
    }
    let tokens: Vec<_> = tokens(source).map(|(_, token)| token).collect();
    let with_depths = || {
        tokens.iter().enumerate().scan(0usize, |depth, (at, &token)| {
            *depth = (*depth + usize::from(token == "{")).saturating_sub((token == "}").into());
            Some((token, &tokens[at..], *depth))
        })
    };
    let mut sizes = Sizes { constructors: ["array"].into(), ..Sizes::default() };
    for (token, rest, _) in with_depths().filter(|&(.., depth)| depth == 0) {
        sizes.constructors.extend(rest.get(1).filter(|_| matches!(token, "struct" | "alias")));
        sizes.pending.extend(declaration(rest));
    }
    let mut total = 0usize;
    for (token, rest, depth) in with_depths() {
        if depth == 0 && !sizes.locals.is_empty() {
            sizes.locals = HashMap::new();
        } else if let Some((name, value)) = declaration(rest).filter(|_| depth > 0) {
            let size = sizes.of_value(value).max(sizes.of_name(name));
            sizes.locals.insert(name, size);
        }
        total = total.saturating_add(sizes.of_name(token).whole);
    }
    limits::check("the number of values in constants, counted at each use,", total, limits::CONSTANT_PARTS)
}
