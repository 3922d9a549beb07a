//! The tokens that the parser reads.
//!
//! `wgsl-parse` 0.4 has a token stream of its own, which is not used. It misreads hexadecimal floats, takes time that
//! doubles with each nested `<`, and refuses the built-in values and attributes that it has not heard of.

use logos::Logos;
use std::ops::Range;
use wgsl_parse::error::ErrorKind;
use wgsl_parse::lexer::Token;
use wgsl_parse::syntax::Span;

/// A token, between the offsets of its start and its end.
pub type Placed = (usize, Token, usize);

pub fn read(source: &str, range: Range<usize>, tokens: &mut Vec<Placed>) -> Result<(), wgsl_parse::Error> {
    let mut lexer = Token::lexer(&source[range.clone()]);
    while let Some(token) = lexer.next() {
        let text = lexer.slice();
        let is_attribute = matches!(tokens.last(), Some((_, Token::SymAttr, _)));
        let token = match token {
            _ if text.starts_with("/*") && crate::program::wgsl::scan::after_block_comment(text).is_none() => None,
            Ok(token) if token.is_trivia() => continue,
            Ok(_) if is_attribute => Some(Token::Ident(format!("@{text}"))),
            Ok(Token::ReservedWord(word)) => Some(Token::Ident(word)),
            _ if is_hex_float(text) => hex_float(text),
            // naga's `debugPrintf` takes a string, which passes through as a name would.
            Err(_) if text == "\"" => lexer.remainder().find('"').map(|length| {
                lexer.bump(length + 1);
                Token::Ident(lexer.slice().into())
            }),
            token => token.ok(),
        };
        let (start, end) = (range.start + lexer.span().start, range.start + lexer.span().end);
        let invalid = wgsl_parse::Error { error: ErrorKind::InvalidToken, span: Span { start, end } };
        let token = token.filter(is_finite).ok_or(invalid)?;
        // Only at the end of a statement is `--` a decrement. In `a--b` it is two operators.
        if !matches!(token, Token::SymSemicolon | Token::SymParenRight)
            && let Some((at, ..)) = tokens.pop_if(|last| last.1 == Token::SymMinusMinus)
        {
            tokens.extend([at, at + 1].map(|at| (at, Token::SymMinus, at + 1)));
        }
        tokens.push((start, token, end));
    }
    Ok(())
}

fn is_finite(token: &Token) -> bool {
    match *token {
        Token::AbstractFloat(value) | Token::F64(value) => value.is_finite(),
        Token::F32(value) | Token::F16(value) => value.is_finite(),
        _ => true,
    }
}

fn is_hex_float(text: &str) -> bool {
    (text.starts_with("0x") || text.starts_with("0X")) && text.contains(['.', 'p', 'P'])
}

fn hex_float(text: &str) -> Option<Token> {
    let (digits, rest) = text[2..].split_once(['p', 'P']).unwrap_or((&text[2..], "0"));
    let (exponent, suffix) = rest.split_at(rest.find(char::is_alphabetic).unwrap_or(rest.len()));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let (mut mantissa, mut exponent) = (0u64, i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64);
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // The lowest bit stands for all that do not fit, so that the value rounds as it should.
            (mantissa, exponent) = (mantissa | u64::from(digit != 0), exponent + 4);
        }
    }
    let value = libm::ldexp(mantissa as f64, exponent.clamp(-4096, 4096) as i32);
    Some(match suffix {
        "f" => Token::F32(value as f32),
        "h" => Token::F16(value as f32),
        "lf" => Token::F64(value),
        _ => Token::AbstractFloat(value),
    })
}

/// Tells the `<` and `>` around a template's arguments from comparisons, by the standard's "template list discovery".
pub fn find_templates(tokens: Vec<Placed>) -> Vec<Placed> {
    use Token::*;
    let mut found: Vec<Placed> = Vec::with_capacity(tokens.len());
    // Each `<` that may yet start a list: its index, and the depth of brackets there.
    let (mut open, mut depth) = (Vec::<(usize, usize)>::new(), 0usize);
    for (mut start, token, end) in tokens {
        let mut rest = Some(token);
        while let Some(token @ (SymGreaterThan | SymGreaterThanEqual | SymShiftRight | SymShiftRightAssign)) = &rest
            && let Some((index, _)) = open.pop_if(|candidate| candidate.1 == depth)
        {
            rest = match token {
                SymGreaterThanEqual => Some(SymEqual),
                SymShiftRight => Some(SymGreaterThan),
                SymShiftRightAssign => Some(SymGreaterThanEqual),
                _ => None,
            };
            found[index].1 = TemplateArgsStart;
            found.push((start, TemplateArgsEnd, start + 1));
            start += 1;
        }
        let Some(token) = rest else { continue };
        match token {
            SymLessThan if matches!(found.last(), Some((_, Ident(_) | KwVar, _))) => open.push((found.len(), depth)),
            SymParenLeft | SymBracketLeft => depth += 1,
            SymParenRight | SymBracketRight | SymAndAnd | SymOrOr => {
                while open.pop_if(|candidate| candidate.1 >= depth).is_some() {}
                depth = depth.saturating_sub(matches!(token, SymParenRight | SymBracketRight).into());
            }
            SymSemicolon | SymBraceLeft | SymColon | SymEqual => (open, depth) = (Vec::new(), 0),
            _ => {}
        }
        found.push((start, token, end));
    }
    found
}
