//! Every exported function: a guard, checks of its pointers, and one call into the layers below.
//!
//! All share one safety contract. A pointer that is not null is valid for its type and count, and
//! the ownership and thread rules in the function's documentation are kept. Where a function states
//! none, those at the top of its file apply; `scripts/update-headers` copies them into the headers.
#![allow(clippy::missing_safety_doc, clippy::too_many_arguments)]

mod base;
mod entry;
mod hal;
mod halyard;
mod prelude;
mod sharing;
mod vulkan;
