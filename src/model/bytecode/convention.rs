//! Calling conventions: text such as `0rICiD_r` that gives a function's argument and result types.

use crate::base::Result;

/// The type of one argument or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    I32,
    I64,
    F32,
    F64,
    Reference,
}

/// One declared argument.
#[derive(Clone, Debug)]
pub enum Argument {
    One(Kind),
    /// Any number of this tuple.
    Variadic(Vec<Kind>),
}

#[derive(Clone, Debug)]
pub struct Convention {
    /// Without the leading `0`, and with `v` for an empty side.
    pub text: String,
    pub arguments: Vec<Argument>,
    pub results: Vec<Kind>,
}

impl Convention {
    pub fn parse(text: &str) -> Result<Self> {
        let malformed = || error!(InvalidArgument, "`{text:.80}` is not a calling convention");
        let body = if text.is_empty() { "" } else { text.strip_prefix('0').ok_or_else(malformed)? };
        let (before, after) = body.split_once('_').unwrap_or((body, ""));
        let kinds = |letters: &str| -> Result<Vec<Kind>> {
            letters.chars().filter(|&letter| letter != 'v').map(|letter| kind(letter).ok_or_else(malformed)).collect()
        };
        let mut arguments = Vec::new();
        let mut rest = before;
        while let Some((plain, after_opening)) = rest.split_once('C') {
            let (tuple, after_closing) = after_opening.split_once('D').ok_or_else(malformed)?;
            let tuple = Some(kinds(tuple)?).filter(|tuple| !tuple.is_empty()).ok_or_else(malformed)?;
            arguments.extend(kinds(plain)?.into_iter().map(Argument::One));
            arguments.push(Argument::Variadic(tuple));
            rest = after_closing;
        }
        arguments.extend(kinds(rest)?.into_iter().map(Argument::One));
        let text = [before, after].map(|side| if side.is_empty() { "v" } else { side }).join("_");
        Ok(Self { text, arguments, results: kinds(after)? })
    }

    /// The arguments of a function that is not variadic.
    pub fn fixed_arguments(&self) -> Result<Vec<Kind>> {
        let fixed = |argument: &Argument| match argument {
            Argument::One(kind) => Ok(*kind),
            Argument::Variadic(_) => {
                fail!(InvalidArgument, "`{:.80}` is variadic, which needs an import and a variadic call", self.text)
            }
        };
        self.arguments.iter().map(fixed).collect()
    }
}

fn kind(letter: char) -> Option<Kind> {
    Some(match letter {
        'i' => Kind::I32,
        'I' => Kind::I64,
        'f' => Kind::F32,
        'F' => Kind::F64,
        'r' => Kind::Reference,
        _ => return None,
    })
}
