//! The kernel functions.
