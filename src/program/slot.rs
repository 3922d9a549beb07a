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

impl std::fmt::Display for Slot {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "set {}, binding {}", self.set, self.binding)
    }
}
