//! The metal functions.
