//! Readers that `scripts/generate-readers` writes from `schemas/`.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, unused, missing_docs, clippy::all, clippy::undocumented_unsafe_blocks)]
#![allow(unknown_lints, mismatched_lifetime_syntaxes)]

#[rustfmt::skip]
mod spve_generated;
#[rustfmt::skip]
mod vke1_generated;
#[rustfmt::skip]
mod vmfb_generated;
#[rustfmt::skip]
mod wgs1_generated;
#[rustfmt::skip]
mod wgsl_generated;

pub use spve_generated::spve;
pub use vke1_generated::vke_1 as vke1;
pub use vmfb_generated::vmfb;
pub use wgs1_generated::wgs_1 as wgs1;
pub use wgsl_generated::wgsl;
