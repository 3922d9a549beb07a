//! The timing functions.
