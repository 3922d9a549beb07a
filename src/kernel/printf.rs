//! Turns print records into text, by OpenCL's rules. A record is a format's id, then its arguments.

use super::values::bits;
use crate::base::c_locale::{self, Number};
use crate::program::PrintFormat;
use std::collections::BTreeMap;

pub type Formats = BTreeMap<u32, PrintFormat>;

/// The greatest width and precision.
const MAX_WIDTH: usize = 1024;

/// Gives `emit` each record's text, and then a note if some could not be read.
pub fn decode(mut words: &[u32], overflowed: bool, formats: &Formats, emit: &dyn Fn(&str)) {
    while let Some((id, rest)) = words.split_first() {
        let Some(format) = formats.get(id) else { break };
        let length = format.argument_sizes.iter().map(|size| size.div_ceil(4) as usize).sum();
        let Some((arguments, rest)) = rest.split_at_checked(length) else { break };
        emit(&render(format, bytemuck::cast_slice(arguments), formats));
        words = rest;
    }
    if overflowed {
        emit("[halyard: the print buffer was full, and later output was lost]\n");
    } else if !words.is_empty() {
        emit("[halyard: the print buffer was damaged, and later output was lost]\n");
    }
}

/// What is not a conversion, or has no argument that suits it, is printed as it stands.
fn render(format: &PrintFormat, mut bytes: &[u8], formats: &Formats) -> String {
    let mut arguments = format.argument_sizes.iter().map(|&size| {
        let (argument, rest) = bytes.split_at((size as usize).next_multiple_of(4));
        bytes = rest;
        &argument[..size as usize]
    });
    let (mut text, mut rest) = (String::new(), format.text.as_str());
    while let Some((before, after)) = rest.split_once('%') {
        text += before;
        let converted = match after.strip_prefix('%') {
            Some(tail) => Some(("%".into(), tail)),
            None => Conversion::parse(after)
                .and_then(|(conversion, tail)| Some((conversion.apply(arguments.next()?, formats)?, tail))),
        };
        let (piece, tail) = converted.unwrap_or_else(|| ("%".into(), after));
        text += &piece;
        rest = tail;
    }
    text + rest
}

struct Conversion<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    lanes: usize,
    /// Bytes in an element, if the format says.
    length: Option<usize>,
    letter: char,
}

fn number(text: &str) -> Option<(usize, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let value = if digits.is_empty() { 0 } else { digits.parse().ok()? };
    (value <= MAX_WIDTH).then_some((value, rest))
}

impl<'a> Conversion<'a> {
    /// `text` follows a `%`.
    fn parse(text: &'a str) -> Option<(Self, &'a str)> {
        let (flags, rest) = text.split_at(text.bytes().take_while(|byte| b"-+ #0".contains(byte)).count());
        let (width, rest) = number(rest)?;
        let (precision, rest) = match rest.strip_prefix('.') {
            Some(rest) => number(rest).map(|(precision, rest)| (Some(precision), rest))?,
            None => (None, rest),
        };
        let (lanes, rest) = match rest.strip_prefix('v') {
            Some(rest) => number(rest).filter(|(lanes, _)| [2, 3, 4, 8, 16].contains(lanes))?,
            None => (1, rest),
        };
        let (length, rest) = [("hh", 1), ("hl", 4), ("h", 2), ("ll", 8), ("l", 8)]
            .into_iter()
            .find_map(|(name, bytes)| Some((Some(bytes), rest.strip_prefix(name)?)))
            .unwrap_or((None, rest));
        let letter = rest.chars().next().filter(|&letter| "diouxXfFeEgGaAcsp".contains(letter))?;
        Some((Self { flags, width, precision, lanes, length, letter }, &rest[1..]))
    }

    fn apply(&self, argument: &[u8], formats: &Formats) -> Option<String> {
        let stored = if self.lanes == 3 && argument.len().is_power_of_two() { 4 } else { self.lanes };
        let size = Some(argument.len() / stored).filter(|size| [1, 2, 4, 8].contains(size))?;
        let elements = argument.chunks(size).take(self.lanes).map(|element| self.element(element, formats));
        Some(elements.collect::<Option<Vec<_>>>()?.join(","))
    }

    fn element(&self, bytes: &[u8], formats: &Formats) -> Option<String> {
        let value = bits(bytes);
        // Small integers are stored widened.
        let unused = 64 - 8 * self.length.unwrap_or(8).min(bytes.len());
        match (self.letter, bytes.len()) {
            ('s', _) => {
                let text = formats.get(&u32::try_from(value).ok()?)?.text.chars();
                Some(self.pad(&text.take(self.precision.unwrap_or(usize::MAX)).collect::<String>()))
            }
            ('c', _) => Some(self.pad(&char::from(value as u8).to_string())),
            ('p', _) => Some(self.pad(&format!("{value:#x}"))),
            ('d' | 'i', _) => self.by_libc(Number::Integer((value << unused) as i64 >> unused)),
            ('o' | 'u' | 'x' | 'X', _) => self.by_libc(Number::Integer((value << unused >> unused) as i64)),
            (_, 2) => self.by_libc(Number::Real(half::f16::from_bits(value as u16).into())),
            (_, 4) => self.by_libc(Number::Real(f32::from_bits(value as u32).into())),
            (_, 8) => self.by_libc(Number::Real(f64::from_bits(value))),
            _ => None,
        }
    }

    fn pad(&self, text: &str) -> String {
        let width = self.width;
        if self.flags.contains('-') { format!("{text:<width$}") } else { format!("{text:>width$}") }
    }

    fn by_libc(&self, number: Number) -> Option<String> {
        let Self { width, precision, letter, .. } = *self;
        c_locale::Conversion { flags: self.flags, width, precision, letter }.format(number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::RefCell;

    /// `text` is format 0, and format 1 is a string.
    fn printed(text: &str, sizes: &[u32], words: &[u32], overflowed: bool) -> String {
        let format = |text: &str, sizes: &[u32]| PrintFormat { text: text.into(), argument_sizes: sizes.into() };
        let (formats, all) = ([(0, format(text, sizes)), (1, format("word", &[]))].into(), RefCell::new(String::new()));
        decode(words, overflowed, &formats, &|text| all.borrow_mut().push_str(text));
        all.into_inner()
    }

    #[test]
    fn scalars_follow_their_flags_widths_and_lengths() {
        let words = [0, -7i32 as u32, 0x1FF, 0x1FF, 0, 1 << 31, 1.5f32.to_bits(), 0, 0x4004_0000, 65, 1];
        assert_eq!(
            printed("%04d %#x %hhd %ld %.2f %g|%3c|%-4.2s|100%%", &[4, 4, 4, 8, 4, 8, 4, 4], &words, false),
            "-007 0x1ff -1 -9223372036854775808 1.50 2.5|  A|wo  |100%"
        );
    }

    #[test]
    fn vectors_print_each_lane_and_not_their_padding() {
        let words = [0, 0xFF03_0201, 1, 2, 3, 99, 0x4000_3C00];
        assert_eq!(printed("%v4hhu %2v3hld %.1v2hf", &[4, 16, 4], &words, false), "1,2,3,255  1, 2, 3 1.0,2.0");
    }

    #[test]
    fn what_is_not_a_conversion_is_printed_as_it_stands() {
        assert_eq!(printed("%n %99999d %v5d %s %d é%", &[4], &[0, 77], false), "%n %99999d %v5d %s %d é%");
    }

    #[test]
    fn damage_and_overflow_keep_the_records_before_them() {
        assert!(printed("%d;", &[4], &[0, 5, 9, 0, 6], false).starts_with("5;[halyard: the print buffer was damaged"));
        assert!(printed("%d;", &[4], &[0, 5, 0], true).starts_with("5;[halyard: the print buffer was full"));
        assert!(printed("%d;", &[u32::MAX], &[0, 5], false).starts_with("[halyard: the print buffer was damaged"));
    }
}
