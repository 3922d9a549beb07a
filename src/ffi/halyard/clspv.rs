//! The clspv functions.
