//! The image functions.
