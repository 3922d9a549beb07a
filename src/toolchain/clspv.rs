//! Compiles OpenCL C by running clspv.
