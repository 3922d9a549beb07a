//! The builder functions.
