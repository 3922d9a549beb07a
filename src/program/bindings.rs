//! Rules for bindings that hold in every language.

use super::{Binding, Slot};
use crate::base::{Error, Result};

impl Binding {
    /// One binding for each slot, in order. Compilers declare a buffer once for each type they see it as.
    pub(super) fn merge_aliases(mut declared: Vec<Self>) -> Result<Vec<Self>> {
        declared.sort_by_key(|binding| binding.slot);
        let mut merged = Vec::<Self>::new();
        for binding in declared {
            let Some(first) = merged.last_mut().filter(|first| first.slot == binding.slot) else {
                merged.push(binding);
                continue;
            };
            let (slot, kinds) = (first.slot, (first.kind, binding.kind));
            ensure!(kinds.0 == kinds.1, InvalidArgument, "{slot} is used as both {:?} and {:?}", kinds.0, kinds.1);
            first.reads |= binding.reads;
            first.writes |= binding.writes;
            first.measures |= binding.measures;
            first.min_size = first.min_size.max(binding.min_size);
        }
        Ok(merged)
    }

    pub(super) fn unsupported(name: &str, slot: Slot, what: &str) -> Error {
        let name = if name.is_empty() { "the resource".into() } else { format!("`{name}`") };
        error!(Unimplemented, "{name} at {slot} is {what}, which cannot be bound")
    }
}
