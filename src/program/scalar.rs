//! The types of single numbers.

/// A scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    /// How its bits are read.
    pub kind: ScalarKind,
    /// Its size. A boolean has 4, as Vulkan specialises it.
    pub bytes: u8,
}

/// How a scalar's bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarKind {
    /// True or false.
    Bool,
    /// Two's complement.
    Signed,
    /// Unsigned.
    Unsigned,
    /// IEEE 754.
    Float,
}
