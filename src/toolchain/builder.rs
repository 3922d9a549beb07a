//! Builds a module of named SPIR-V kernels.
