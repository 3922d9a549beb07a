//! Numbers in text, read as C reads them: `0x` is hex, a leading `0` is octal.

use super::{Result, c_locale, text};

/// An integer at the start of `text`, and what follows it. A `base` of 0 goes by the prefix.
pub fn leading_integer(text: &[u8], base: u32) -> Option<(i128, &[u8])> {
    let text = text::trim(text);
    let (negative, text) = match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    };
    let (base, text) = match (base, text) {
        (0 | 16, [b'0', b'x' | b'X', digit, ..]) if digit.is_ascii_hexdigit() => (16, &text[2..]),
        (0, [b'0', ..]) => (8, text),
        (0, _) => (10, text),
        (2..=36, _) => (base, text),
        _ => return None,
    };
    let (digits, rest) = text.split_at(text.iter().take_while(|&&byte| char::from(byte).is_digit(base)).count());
    let magnitude = i128::from(u64::from_str_radix(str::from_utf8(digits).ok()?, base).ok()?);
    Some((if negative { -magnitude } else { magnitude }, rest))
}

/// Whether `value` is a `bits`-wide integer when read as signed or as unsigned.
pub fn fits_either_sign(value: i128, bits: u32) -> bool {
    (-(1 << (bits - 1))..1 << bits).contains(&value)
}

/// An integer that is the whole of `text`.
pub fn integer(text: &[u8]) -> Option<i128> {
    leading_integer(text, 0).filter(|(_, rest)| rest.is_empty()).map(|(value, _)| value)
}

/// A real number at the start of `text`, and the count of bytes that it took.
pub fn leading_real(text: &[u8]) -> Option<(f64, usize)> {
    let text = std::ffi::CString::new(text::split(text, 0).0).ok()?;
    Some(c_locale::read_real(&text)).filter(|&(_, used)| used > 0)
}

/// A byte count such as `4096`, `16kb` or `2GiB`.
pub fn byte_size(text: &[u8]) -> Result<usize> {
    const UNITS: [(&str, i128); 8] = [
        ("", 1),
        ("b", 1),
        ("kb", 1_000),
        ("mb", 1_000_000),
        ("gb", 1_000_000_000),
        ("kib", 1 << 10),
        ("mib", 1 << 20),
        ("gib", 1 << 30),
    ];
    let shown = String::from_utf8_lossy(text);
    let size = leading_integer(text, 0).filter(|(count, _)| *count >= 0).and_then(|(count, unit)| {
        let unit = UNITS.iter().find(|(name, _)| name.as_bytes().eq_ignore_ascii_case(text::trim(unit)))?;
        Some(count * unit.1)
    });
    let size = size.ok_or_else(|| error!(InvalidArgument, "\"{shown}\" is not a size such as 4096, 16kb or 2gib"))?;
    usize::try_from(size).map_err(|_| error!(OutOfRange, "\"{shown}\" is over the limit of {} bytes", usize::MAX))
}
