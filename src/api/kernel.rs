//! Kernels called by name, and the images and samplers that they take.
