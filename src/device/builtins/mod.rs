//! Fills and copies as kernels. A GPU runs these several times faster than its transfer commands,
//! at any alignment, and with cheaper barriers beside other dispatches.

#[cfg(target_vendor = "apple")]
pub mod metal;
pub(super) mod pieces;
