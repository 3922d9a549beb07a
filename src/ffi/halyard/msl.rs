//! The msl functions.
