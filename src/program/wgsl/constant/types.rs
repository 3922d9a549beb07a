//! The types that constants and buffers can have.

use std::ops::RangeInclusive;
use std::rc::Rc;

/// A scalar type. The 16- and 64-bit integers and `f64` are naga's extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    AbstractInt,
    AbstractFloat,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

const NAMES: [(Kind, &str); 10] = [
    (Kind::Bool, "bool"),
    (Kind::I16, "i16"),
    (Kind::U16, "u16"),
    (Kind::I32, "i32"),
    (Kind::U32, "u32"),
    (Kind::I64, "i64"),
    (Kind::U64, "u64"),
    (Kind::F16, "f16"),
    (Kind::F32, "f32"),
    (Kind::F64, "f64"),
];

impl Kind {
    pub fn from_name(name: &str) -> Option<Self> {
        NAMES.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    /// An abstract type has none.
    pub fn name(self) -> Option<&'static str> {
        NAMES.iter().find(|row| row.0 == self).map(|row| row.1)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::AbstractFloat | Self::F16 | Self::F32 | Self::F64)
    }

    pub fn is_integer(self) -> bool {
        self != Self::Bool && !self.is_float()
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::U16 | Self::U32 | Self::U64)
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::I16 | Self::U16 | Self::F16 => 16,
            Self::Bool | Self::I32 | Self::U32 | Self::F32 => 32,
            _ => 64,
        }
    }

    /// An integer type's values.
    pub fn range(self) -> RangeInclusive<i128> {
        let count = 1i128 << self.bits();
        if self.is_unsigned() { 0..=count - 1 } else { -count / 2..=count / 2 - 1 }
    }

    /// The value that has the same low bits.
    pub fn wrap(self, value: i128) -> i128 {
        let least = *self.range().start();
        value.wrapping_sub(least).rem_euclid(1 << self.bits()) + least
    }

    /// The nearest value of a float type, or an infinity.
    pub fn round(self, value: f64) -> f64 {
        match self {
            Self::F16 => half::f16::from_f64(value).into(),
            Self::F32 => (value as f32).into(),
            _ => value,
        }
    }

    /// What an abstract type becomes when nothing else decides.
    pub fn concrete(self) -> Self {
        match self {
            Self::AbstractInt => Self::I32,
            Self::AbstractFloat => Self::F32,
            other => other,
        }
    }

    /// Whether that happens without being asked for.
    pub fn converts_to(self, other: Self) -> bool {
        self == other
            || (self == Self::AbstractInt && other != Self::Bool)
            || (self == Self::AbstractFloat && other.is_float())
    }

    /// The type that both convert to.
    pub fn common(self, other: Self) -> Option<Self> {
        [other, self].into_iter().find(|&target| self.converts_to(target) && other.converts_to(target))
    }
}

/// A vector is one column, and a scalar is one row of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub columns: usize,
    pub rows: usize,
}

impl Shape {
    pub const SCALAR: Self = Self::vector(1);

    pub const fn vector(rows: usize) -> Self {
        Self { columns: 1, rows }
    }

    pub fn count(self) -> usize {
        self.columns * self.rows
    }

    pub fn is_matrix(self) -> bool {
        self.columns > 1
    }

    pub fn is_vector(self) -> bool {
        self.columns == 1 && self.rows > 1
    }

    /// What a name such as `vec3`, `vec3f` or `mat2x4h` says.
    pub fn from_name(name: &str) -> Option<(Self, Option<Kind>)> {
        let size = |digit: u8| (b'2'..=b'4').contains(&digit).then(|| usize::from(digit - b'0'));
        let (shape, suffix) = match name.as_bytes() {
            [b'v', b'e', b'c', rows, suffix @ ..] => (Self::vector(size(*rows)?), suffix),
            [b'm', b'a', b't', columns, b'x', rows, suffix @ ..] => {
                (Self { columns: size(*columns)?, rows: size(*rows)? }, suffix)
            }
            _ => return None,
        };
        let kind = match suffix {
            b"" => None,
            b"f" => Some(Kind::F32),
            b"h" => Some(Kind::F16),
            b"i" if shape.is_vector() => Some(Kind::I32),
            b"u" if shape.is_vector() => Some(Kind::U32),
            _ => return None,
        };
        Some((shape, kind))
    }

    pub fn name(self) -> String {
        if self.is_matrix() { format!("mat{}x{}", self.columns, self.rows) } else { format!("vec{}", self.rows) }
    }
}

#[derive(Clone)]
pub enum Type {
    Numbers(Kind, Shape),
    /// With its length, if that is a constant.
    Array(Rc<Type>, Option<usize>),
    Struct(Rc<StructType>),
}

pub struct StructType {
    pub members: Vec<(String, Type)>,
    /// With its members' `@align` attributes taken into account.
    pub alignment: usize,
    pub has_attributes: bool,
}

impl Type {
    /// Whether `@align` has a say in its alignment.
    pub fn has_layout_attributes(&self) -> bool {
        match self {
            Self::Numbers(..) => false,
            Self::Array(element, _) => element.has_layout_attributes(),
            Self::Struct(declared) => declared.has_attributes,
        }
    }

    pub fn alignment(&self) -> usize {
        match self {
            Self::Numbers(kind, shape) => shape.rows.next_power_of_two() * kind.bits() as usize / 8,
            Self::Array(element, _) => element.alignment(),
            Self::Struct(declared) => declared.alignment,
        }
    }
}

impl StructType {
    pub fn member(&self, name: &str) -> Option<(usize, &Type)> {
        self.members.iter().enumerate().find(|(_, member)| member.0 == name).map(|(index, member)| (index, &member.1))
    }
}
