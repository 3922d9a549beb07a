//! Where a translation puts each of a kernel's bindings.

use crate::program::{Binding, Slot};

#[derive(Clone, Copy)]
pub enum Numbering {
    /// All in set 0, counting from 0 without gaps, so that Vulkan can push them.
    Flat,
    /// Where the kernel has them.
    Original,
}

/// The new slots of one kernel's variables.
pub struct Slots {
    numbering: Numbering,
    /// In order.
    bound: Vec<Slot>,
    /// For a variable that the kernel never uses. It needs no descriptor, and must not be mistaken for one that does.
    spare: Slot,
}

impl Slots {
    pub fn new<'a>(numbering: Numbering, bound: impl IntoIterator<Item = &'a Binding>) -> Self {
        let bound: Vec<_> = bound.into_iter().map(|binding| binding.slot).collect();
        let binding = match numbering {
            Numbering::Flat => bound.len() as u32,
            Numbering::Original => {
                bound.iter().rfind(|slot| slot.set == 0).map_or(0, |last| last.binding.saturating_add(1))
            }
        };
        Self { numbering, bound, spare: Slot { set: 0, binding } }
    }

    /// The position of `slot` among those that are bound.
    pub fn index(&self, slot: Slot) -> Option<u32> {
        self.bound.binary_search(&slot).ok().map(|index| index as u32)
    }

    pub fn place(&self, slot: Slot) -> Slot {
        match (self.index(slot), self.numbering) {
            (None, _) => self.spare,
            (Some(binding), Numbering::Flat) => Slot { set: 0, binding },
            (Some(_), Numbering::Original) => slot,
        }
    }
}
