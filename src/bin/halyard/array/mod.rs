//! Arrays of numbers, as kernels take them: little-endian, with the last axis varying fastest.

mod compare;
mod model;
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

/// Those that a kernel's scalars can have too.
const SCALARS: [(&str, char, usize); 12] = [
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

/// NumPy has no bfloat16 or 8-bit floats, and ml_dtypes saves them as opaque bytes.
const ONLY_IN_ARRAYS: [(&str, char, usize); 4] =
    [("bf16", 'V', 2), ("opaque8", 'V', 1), ("c64", 'c', 8), ("c128", 'c', 16)];

/// The exact value of an element, or of one part of a complex one.
#[derive(Clone, Copy, Debug)]
pub enum Number {
    Integer(i128),
    Single(f32),
    Double(f64),
}

impl Element {
    fn all() -> impl Iterator<Item = Self> + Clone {
        SCALARS.into_iter().chain(ONLY_IN_ARRAYS).map(|(name, kind, size)| Self { name, kind, size })
    }

    /// `asked` is how the user spelled it.
    fn find(among: impl Iterator<Item = Self> + Clone, asked: &str, matches: impl Fn(&Self) -> bool) -> Result<Self> {
        among.clone().find(matches).ok_or_else(|| {
            let known = among.map(|element| element.name).collect::<Vec<_>>().join(", ");
            error!(Unimplemented, "the element type {asked} is not supported; there are {known}")
        })
    }

    /// A scalar's type.
    pub fn from_name(name: &str) -> Result<Self> {
        Self::find(Self::all().take(SCALARS.len()), &format!("`{name}`"), |element| element.name == name)
    }

    /// A scalar's type, or one that only arrays have.
    pub fn from_array_name(name: &str) -> Result<Self> {
        Self::find(Self::all(), &format!("`{name}`"), |element| element.name == name)
    }

    /// How many numbers an element has.
    fn parts(self) -> usize {
        if self.kind == 'c' { 2 } else { 1 }
    }

    fn bytes_in(self, shape: &[usize]) -> Result<usize> {
        let bytes = shape.iter().try_fold(self.size, |bytes, &length| bytes.checked_mul(length));
        bytes.ok_or_else(|| error!(ResourceExhausted, "an array of shape {shape:?} is too large"))
    }

    fn decode(self, bytes: &[u8]) -> Number {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let unused = 64 - 8 * bytes.len();
        match (self.kind, bytes.len()) {
            ('V', 2) => Number::Single(half::bf16::from_bits(bits as u16).to_f32()),
            ('f', 2) => Number::Single(half::f16::from_bits(bits as u16).to_f32()),
            ('f' | 'c', 4) => Number::Single(f32::from_bits(bits as u32)),
            ('f' | 'c', _) => Number::Double(f64::from_bits(bits)),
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

    /// From a type and a shape, as in `f32:4x8`.
    pub fn zeros_described(description: &str) -> Result<Self> {
        let malformed = || error!(InvalidArgument, "`zeros:{description}` is not of the form zeros:f32:4x8");
        let (element, shape) = description.split_once(':').ok_or_else(malformed)?;
        let shape = shape.split('x').map(|length| length.parse().map_err(|_| malformed())).collect::<Result<_>>()?;
        Self::zeros(Element::from_array_name(element)?, shape)
    }

    /// As in `f32[4, 8]`.
    pub fn type_name(&self) -> String {
        format!("{}{:?}", self.element.name, self.shape)
    }

    pub fn zeros_like(other: &Self) -> Result<Self> {
        Self::zeros(other.element, other.shape.clone())
    }

    pub fn numbers(&self) -> impl ExactSizeIterator<Item = Number> {
        self.bytes.chunks_exact(self.element.size / self.element.parts()).map(|bytes| self.element.decode(bytes))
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
        f.write_str(&self.type_name())?;
        self.numbers().take(SHOWN).try_for_each(|number| write!(f, " {number}"))?;
        f.write_str(if self.numbers().len() > SHOWN { " ..." } else { "" })
    }
}
