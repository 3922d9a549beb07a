//! Kernels called by name: arguments are checked, packed and recorded as the program says.
