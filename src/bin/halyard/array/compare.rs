//! Comparing a result with what was expected.

use super::{Array, Number};
use halyard::Result;
use std::fmt;

/// An element passes when its error is at most `absolute + relative * |expected|`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerance {
    relative: f64,
    absolute: f64,
}

impl Tolerance {
    pub fn new(relative: f64, absolute: f64) -> Result<Self> {
        for (name, value) in [("rtol", relative), ("atol", absolute)] {
            ensure!(value.is_finite() && value >= 0.0, InvalidArgument, "{name} is {value}; it must be 0 or more");
        }
        Ok(Self { relative, absolute })
    }

    fn admits(self, got: Number, expected: Number) -> bool {
        let within = |error: f64, expected: f64| error <= self.absolute + self.relative * expected.abs();
        // Integers are subtracted first, since a double cannot tell large neighbours apart.
        if let (Number::Integer(got), Number::Integer(expected)) = (got, expected) {
            return within(got.abs_diff(expected) as f64, expected as f64);
        }
        let (got, expected) = (got.as_double(), expected.as_double());
        if got.is_finite() && expected.is_finite() {
            within((got - expected).abs(), expected)
        } else {
            got == expected || (got.is_nan() && expected.is_nan())
        }
    }
}

impl Number {
    pub(super) fn as_double(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Single(value) => value.into(),
            Self::Double(value) => value,
        }
    }
}

/// How two arrays of one type and shape differ.
pub struct Comparison {
    elements: usize,
    mismatches: usize,
    /// The index, what came, and what was expected.
    first: Vec<(Vec<usize>, Number, Number)>,
}

impl Comparison {
    pub fn new(got: &Array, expected: &Array, tolerance: Tolerance) -> Self {
        const SHOWN: usize = 10;
        let pairs = got.numbers().zip(expected.numbers()).enumerate();
        let elements = pairs.len();
        let mut wrong = pairs.filter(|&(_, (got, expected))| !tolerance.admits(got, expected));
        let first: Vec<_> = wrong
            .by_ref()
            .take(SHOWN)
            .map(|(at, (got, want))| (expected.index(at / expected.element.parts()), got, want))
            .collect();
        Self { elements, mismatches: first.len() + wrong.count(), first }
    }

    pub fn matches(&self) -> bool {
        self.mismatches == 0
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.matches() {
            return write!(f, "all {} elements match", self.elements);
        }
        write!(f, "{} of {} elements differ", self.mismatches, self.elements)?;
        self.first
            .iter()
            .try_for_each(|(index, got, expected)| write!(f, "\n  {index:?}: got {got}, expected {expected}"))
    }
}
