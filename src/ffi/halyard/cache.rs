//! The cache functions.
