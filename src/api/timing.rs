//! Timings and traces.
