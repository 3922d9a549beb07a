//! The code, and what a host needs to compile and call it.

use super::{BindingKind, Stage};
use serde::{Deserialize, Serialize};

/// One entry point in MSL.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Translation {
    /// For `newLibraryWithSource:`.
    pub source: String,
    /// For `newFunctionWithName:`.
    pub entry_point: String,
    /// Its stage.
    pub stage: Stage,
    /// Threads in a threadgroup; zeros unless it is a kernel.
    pub workgroup_size: [u32; 3],
    /// Bytes for `setThreadgroupMemoryLength:`, by index.
    pub threadgroup_allocations: Vec<u32>,
    /// What the code takes, and at which indices.
    pub resources: Vec<Resource>,
    /// Whether it takes [`Role::Lengths`].
    pub needs_lengths: bool,
    /// Whether to compile with `preserveInvariance`.
    pub has_invariant: bool,
    /// The math mode to compile with.
    pub math_mode: MathMode,
    /// The oldest language version to compile with, major and minor.
    pub language_version: (u8, u8),
}

impl Translation {
    /// As `MTLLanguageVersion` has it.
    pub(crate) fn language_version_number(&self) -> u32 {
        u32::from(self.language_version.0) << 16 | u32::from(self.language_version.1)
    }
}

/// An argument of the entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resource {
    /// What to bind.
    pub role: Role,
    /// Its buffer index, if it has one.
    pub buffer: Option<u8>,
    /// Its first texture index, if it has one.
    pub texture: Option<u8>,
    /// Its sampler index, if it has one.
    pub sampler: Option<u8>,
}

/// What a [`Resource`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// The layout's binding of this kind, group and number.
    Binding(BindingKind, u32, u32),
    /// The vertex buffer of this slot.
    VertexBuffer(u32),
    /// The immediate data, or push constants.
    Immediates,
    /// For each buffer index, the length in bytes of what is bound there, as a 32-bit integer.
    Lengths,
}

/// `MTLMathMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MathMode {
    /// IEEE 754, with NaNs and infinities.
    Safe = 0,
    /// Fast math, which WGSL's rules allow.
    Fast = 2,
}
