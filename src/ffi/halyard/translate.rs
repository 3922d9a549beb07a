//! The translate functions.
