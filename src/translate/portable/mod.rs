//! Kernels in naga's form, and as WGSL.
