//! WGSL's constant expressions: their types and values, and what each operator and built-in function makes of them.
//!
//! naga evaluates only some of them, and gets the components of some vectors wrong. `wgsl-types` 0.4 lacks fifteen of
//! the built-in functions.

mod bits;
pub mod construct;
mod functions;
pub mod operators;
mod types;
mod value;

pub use functions::call;
pub use types::*;
pub use value::*;

/// Why an expression has no value.
pub enum Failure {
    /// Its types do not fit, or it is not constant. naga will say which, or run it.
    Unknown,
    /// The standard makes it an error.
    Invalid(String),
}

pub type Evaluated<T = Value> = Result<T, Failure>;

fn require(holds: bool) -> Evaluated<()> {
    if holds { Ok(()) } else { Err(Failure::Unknown) }
}

fn invalid<T>(reason: impl Into<String>) -> Evaluated<T> {
    Err(Failure::Invalid(reason.into()))
}
