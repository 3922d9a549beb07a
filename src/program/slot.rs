//! Where a resource is bound.

use serde::{Deserialize, Serialize};

/// A place in a descriptor set, or in WGSL's words a bind group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Slot {
    /// The set or group.
    pub set: u32,
    /// The binding within it.
    pub binding: u32,
}

impl Slot {
    /// WebGPU had no push constants, so IREE's compiler and its WebGPU driver put them in a uniform buffer here.
    pub(crate) const CONSTANTS: Self = Self { set: 3, binding: 0 };
}

impl std::fmt::Display for Slot {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "set {}, binding {}", self.set, self.binding)
    }
}
