//! Programs written against each release's Rust API. A release's file never changes, so whatever stops
//! one from compiling is a break. ctests/released/ does the same for C.
#![allow(deprecated, reason = "a release's items may be deprecated since")]

#[path = "6c7d0f0.rs"]
mod release_6c7d0f0;
