//! The reflection functions.
