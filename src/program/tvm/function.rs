//! One kernel, as a TVM module describes it.

use super::dtype::DataType;
use crate::program::contents::Piece;

/// One kernel as it is saved.
pub(super) struct Function<'a> {
    pub(super) name: String,
    pub(super) parameters: Vec<DataType>,
    pub(super) code: Piece<'a>,
    /// For SPIR-V, whether its scalars are in a uniform buffer rather than push constants.
    pub(super) scalars_in_uniform: bool,
}
