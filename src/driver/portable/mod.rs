//! The portable back end.
