//! The functions that load and call whole models.

mod call;
mod description;
mod object;
mod parameters;
mod tensor;
