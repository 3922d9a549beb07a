//! Arrays of numbers, as kernels take them: little-endian, with the last axis varying fastest.

mod compare;
mod npy;
mod parse;
#[cfg(test)]
mod tests;

pub use compare::{Comparison, Tolerance};
pub use parse::{scalar_name, scalar_text};

use halyard::Result;
use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub element: Element,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

/// The type of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Element {
    name: &'static str,
    /// NumPy's letter for it.
    kind: char,
    size: usize,
}

const ELEMENTS: [(&str, char, usize); 12] = [
    ("bool", 'b', 1),
    ("i8", 'i', 1),
    ("i16", 'i', 2),
    ("i32", 'i', 4),
    ("i64", 'i', 8),
    ("u8", 'u', 1),
    ("u16", 'u', 2),
    ("u32", 'u', 4),
    ("u64", 'u', 8),
    ("f16", 'f', 2),
    ("f32", 'f', 4),
    ("f64", 'f', 8),
];

/// An element's exact value.
#[derive(Clone, Copy, Debug)]
enum Number {
    Integer(i128),
    Single(f32),
    Double(f64),
}

impl Element {
    /// `asked` is how the user spelled it.
    fn find(asked: &str, matches: impl Fn(&Self) -> bool) -> Result<Self> {
        ELEMENTS.into_iter().map(|(name, kind, size)| Self { name, kind, size }).find(matches).ok_or_else(|| {
            let known = ELEMENTS.map(|(name, ..)| name).join(", ");
            error!(Unimplemented, "the element type {asked} is not supported; there are {known}")
        })
    }

    pub fn from_name(name: &str) -> Result<Self> {
        Self::find(&format!("`{name}`"), |element| element.name == name)
    }

    fn bytes_in(self, shape: &[usize]) -> Result<usize> {
        let bytes = shape.iter().try_fold(self.size, |bytes, &length| bytes.checked_mul(length));
        bytes.ok_or_else(|| error!(ResourceExhausted, "an array of shape {shape:?} is too large"))
    }

    fn decode(self, bytes: &[u8]) -> Number {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let unused = 64 - 8 * self.size;
        match (self.kind, self.size) {
            ('f', 2) => Number::Single(half::f16::from_bits(bits as u16).to_f32()),
            ('f', 4) => Number::Single(f32::from_bits(bits as u32)),
            ('f', _) => Number::Double(f64::from_bits(bits)),
            ('i', _) => Number::Integer(((bits << unused) as i64 >> unused).into()),
            _ => Number::Integer(bits.into()),
        }
    }
}

impl Array {
    pub fn zeros(element: Element, shape: Vec<usize>) -> Result<Self> {
        let (size, mut bytes) = (element.bytes_in(&shape)?, Vec::new());
        bytes.try_reserve_exact(size).map_err(|_| error!(ResourceExhausted, "there is no memory for {size} bytes"))?;
        bytes.resize(size, 0);
        Ok(Self { element, shape, bytes })
    }

    pub fn zeros_like(other: &Self) -> Result<Self> {
        Self::zeros(other.element, other.shape.clone())
    }

    fn numbers(&self) -> impl ExactSizeIterator<Item = Number> {
        self.bytes.chunks_exact(self.element.size).map(|bytes| self.element.decode(bytes))
    }

    /// The index along each axis of the element at this position.
    fn index(&self, mut position: usize) -> Vec<usize> {
        let mut index = self.shape.clone();
        for axis in index.iter_mut().rev() {
            (*axis, position) = (position % *axis, position / *axis);
        }
        index
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Single(value) => write!(f, "{value:?}"),
            Self::Double(value) => write!(f, "{value:?}"),
        }
    }
}

/// The type, the shape and the first elements.
impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 16;
        write!(f, "{}{:?}", self.element.name, self.shape)?;
        self.numbers().take(SHOWN).try_for_each(|number| write!(f, " {number}"))?;
        f.write_str(if self.numbers().len() > SHOWN { " ..." } else { "" })
    }
}
