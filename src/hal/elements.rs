//! Element types, and elements as text.

use super::enums::*;
use crate::base::c_locale::{Conversion, Number};
use crate::base::{Context, Result, numbers, text};
use half::{bf16, f16};

#[doc(alias = "iree_hal_element_type_t")]
pub type ElementType = u32;
#[doc(alias = "iree_hal_numerical_type_t")]
pub type NumericalType = u8;

const PREFIXES: [(&str, NumericalType); 8] = [
    ("i", NUMERICAL_TYPE_INTEGER),
    ("si", NUMERICAL_TYPE_INTEGER_SIGNED),
    ("ui", NUMERICAL_TYPE_INTEGER_UNSIGNED),
    ("f", NUMERICAL_TYPE_FLOAT_IEEE),
    ("bf", NUMERICAL_TYPE_FLOAT_BRAIN),
    ("cf", NUMERICAL_TYPE_FLOAT_COMPLEX),
    ("*", NUMERICAL_TYPE_UNKNOWN),
    ("x", NUMERICAL_TYPE_UNKNOWN),
];

pub fn bits(element_type: ElementType) -> usize {
    (element_type & 0xFF) as usize
}

pub fn size(element_type: ElementType) -> usize {
    bits(element_type).div_ceil(8)
}

fn kind(element_type: ElementType) -> NumericalType {
    (element_type >> 24) as NumericalType
}

pub fn format_type(element_type: ElementType) -> String {
    if kind(element_type) == NUMERICAL_TYPE_BOOLEAN {
        return "i1".into();
    }
    let prefix = PREFIXES.iter().find(|prefix| prefix.1 == kind(element_type)).map_or("*", |prefix| prefix.0);
    format!("{prefix}{}", bits(element_type))
}

pub fn parse_type(name: &[u8]) -> Result<ElementType> {
    let parsed = PREFIXES.iter().find_map(|(prefix, kind)| {
        let bits = u8::try_from(numbers::integer(name.strip_prefix(prefix.as_bytes())?)?).ok()?;
        Some(if name == b"i1" { ELEMENT_TYPE_BOOL_8 } else { u32::from(*kind) << 24 | u32::from(bits) })
    });
    parsed.ok_or_else(|| {
        error!(
            InvalidArgument,
            "\"{}\" is not an element type such as i32, ui8, f16 or bf16",
            String::from_utf8_lossy(name)
        )
    })
}

/// Types with no decimal form are written as their bytes in hex.
enum Notation {
    Integer { signed: bool },
    Real,
    Hex,
}

fn notation(element_type: ElementType) -> Notation {
    match (kind(element_type), element_type & 0xFF_FFFF) {
        (NUMERICAL_TYPE_INTEGER | NUMERICAL_TYPE_INTEGER_SIGNED, 8 | 16 | 32 | 64) => {
            Notation::Integer { signed: true }
        }
        (NUMERICAL_TYPE_INTEGER_UNSIGNED, 8 | 16 | 32 | 64) => Notation::Integer { signed: false },
        (NUMERICAL_TYPE_FLOAT_IEEE, 16 | 32 | 64) | (NUMERICAL_TYPE_FLOAT_BRAIN, 16) => Notation::Real,
        _ => Notation::Hex,
    }
}

/// `target` has the element's size.
pub fn parse_one(token: &[u8], element_type: ElementType, target: &mut [u8]) -> Result<()> {
    let width = bits(element_type) as u32;
    let word = match notation(element_type) {
        Notation::Hex if hex::decode_to_slice(token, target).is_ok() => return Ok(()),
        Notation::Hex => None,
        Notation::Integer { signed } => {
            // A signless 32- or 64-bit integer is often written as its unsigned bit pattern.
            let signless = kind(element_type) == NUMERICAL_TYPE_INTEGER && width >= 32;
            let range =
                if signed { -(1 << (width - 1))..1 << (width - u32::from(!signless)) } else { 0..1i128 << width };
            numbers::integer(token).filter(|value| range.contains(value)).map(|value| value as u64)
        }
        Notation::Real => parse_real(token, element_type),
    };
    let word = word.ok_or_else(|| {
        error!(
            InvalidArgument,
            "\"{}\" is not a value of type {}",
            String::from_utf8_lossy(token),
            format_type(element_type)
        )
    })?;
    target.copy_from_slice(&word.to_le_bytes()[..target.len()]);
    Ok(())
}

/// A number too large for its type is refused rather than taken for infinity.
fn parse_real(token: &[u8], element_type: ElementType) -> Option<u64> {
    let (value, _) = numbers::leading_real(token).filter(|&(_, used)| used == token.len())?;
    let word = match element_type {
        ELEMENT_TYPE_BFLOAT_16 => bf16::from_f64(value).to_bits().into(),
        ELEMENT_TYPE_FLOAT_16 => f16::from_f64(value).to_bits().into(),
        ELEMENT_TYPE_FLOAT_32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    Some(word).filter(|&word| !real(word, element_type).is_infinite() || !token.iter().any(u8::is_ascii_digit))
}

/// The value of a float's bits.
pub fn real(word: u64, element_type: ElementType) -> f64 {
    match element_type {
        ELEMENT_TYPE_BFLOAT_16 => bf16::from_bits(word as u16).to_f64(),
        ELEMENT_TYPE_FLOAT_16 => f16::from_bits(word as u16).to_f64(),
        ELEMENT_TYPE_FLOAT_32 => f32::from_bits(word as u32).into(),
        _ => f64::from_bits(word),
    }
}

/// `bytes` has the element's size.
pub fn format_one(bytes: &[u8], element_type: ElementType) -> String {
    let word = bytes.iter().rev().fold(0u64, |word, &byte| word << 8 | u64::from(byte));
    match notation(element_type) {
        Notation::Hex => hex::encode_upper(bytes),
        Notation::Integer { signed: false } => word.to_string(),
        Notation::Integer { signed: true } => {
            let spare = 64 - bits(element_type);
            ((word << spare) as i64 >> spare).to_string()
        }
        Notation::Real => {
            let conversion = Conversion { letter: 'G', ..Default::default() };
            conversion.format(Number::Real(real(word, element_type))).unwrap_or_default()
        }
    }
}

/// No text gives zeros, and a single element is repeated.
pub fn parse_all(data: &[u8], element_type: ElementType, target: &mut [u8]) -> Result<()> {
    if data.is_empty() {
        target.fill(0);
        return Ok(());
    }
    let size = size(element_type);
    ensure!(size > 0, InvalidArgument, "elements of 0 bits cannot be parsed");
    let tokens =
        || data.split(|&byte| text::is_space(byte) || b",[]".contains(&byte)).filter(|token| !token.is_empty());
    let (count, capacity) = (tokens().count(), target.len() / size);
    ensure!(
        count == capacity || (count == 1 && capacity > 1),
        OutOfRange,
        "{count} elements were given for a buffer of {capacity}"
    );
    for (index, (token, element)) in tokens().zip(target.chunks_exact_mut(size)).enumerate() {
        parse_one(token, element_type, element).context(|| format!("element {index}"))?;
    }
    (count..capacity).for_each(|index| target.copy_within(..size, index * size));
    Ok(())
}
