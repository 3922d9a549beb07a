//! Operations on byte strings that IREE's string views offer and the standard library does not.

use super::Result;
use std::ffi::CString;

/// Trims what C's `isspace` matches.
pub fn trim(text: &[u8]) -> &[u8] {
    let start = text.iter().position(|&byte| !is_space(byte)).unwrap_or(text.len());
    let end = text.iter().rposition(|&byte| !is_space(byte)).map_or(start, |last| last + 1);
    &text[start..end]
}

pub fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x0B
}

/// The parts before and after the first `separator`; without one, the second is empty.
pub fn split(text: &[u8], separator: u8) -> (&[u8], &[u8]) {
    match text.iter().position(|&byte| byte == separator) {
        Some(at) => (&text[..at], &text[at + 1..]),
        None => (text, &[]),
    }
}

/// Matches `*` (any run) and `?` (any one byte), going back only to the latest `*`.
pub fn matches(text: &[u8], pattern: &[u8]) -> bool {
    let (mut at, mut next) = (0, 0);
    let mut star = None;
    while at < text.len() {
        match (pattern.get(next), star) {
            (Some(b'*'), _) => {
                next += 1;
                star = Some((next, at));
            }
            (Some(&wanted), _) if wanted == b'?' || wanted == text[at] => (at, next) = (at + 1, next + 1),
            (_, Some((after, from))) => {
                (at, next) = (from + 1, after);
                star = Some((after, at));
            }
            (_, None) => return false,
        }
    }
    pattern[next..].iter().all(|&byte| byte == b'*')
}

/// Copies as much of `text` as fits before a NUL, and says whether that was all of it.
pub fn copy_terminated(text: &[u8], buffer: &mut [u8]) -> bool {
    let Some(room) = buffer.len().checked_sub(1) else { return false };
    let length = text.len().min(room);
    buffer[..length].copy_from_slice(&text[..length]);
    buffer[length] = 0;
    length == text.len()
}

/// Fills `bytes` from pairs of hex digits, with one optional space or dash between pairs.
pub fn parse_hex(text: &[u8], bytes: &mut [u8]) -> bool {
    let mut rest = trim(text);
    for (index, byte) in bytes.iter_mut().enumerate() {
        if let ([b' ' | b'-', tail @ ..], 1..) = (rest, index) {
            rest = tail;
        }
        match rest.split_at_checked(2) {
            Some((pair, tail)) if hex::decode_to_slice(pair, std::slice::from_mut(byte)).is_ok() => rest = tail,
            _ => return false,
        }
    }
    rest.is_empty()
}

/// Names for a message: at most a screenful, each in backquotes.
pub fn list<T: std::fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 32;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 if shown.is_empty() => "none".into(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A name for a debugger: valid UTF-8, from at most 256 bytes and none after a NUL.
pub fn label(name: &[u8]) -> CString {
    let name = split(&name[..name.len().min(256)], 0).0;
    CString::new(String::from_utf8_lossy(name).as_bytes()).unwrap_or_default()
}

/// A file's bytes as text, without the byte-order mark that some editors add.
pub fn from_file(bytes: &[u8]) -> Result<&str> {
    let text = str::from_utf8(bytes).map_err(|cause| error!(InvalidArgument, "the text is not UTF-8: {cause}"))?;
    Ok(text.trim_start_matches('\u{FEFF}'))
}
