//! What a parameter file says of one parameter.

use std::ops::Range;

pub enum Entry {
    /// These bytes of the file.
    Stored(Range<usize>),
    /// A pattern whose size divides the length.
    Repeated { pattern: Vec<u8>, length: usize },
}
