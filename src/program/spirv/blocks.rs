//! The variables through which a kernel reaches its buffers and push constants.

use super::outline::{Instruction, SpirvView};
use crate::program::Slot;
use rspirv::spirv::StorageClass;
use std::collections::BTreeMap;

/// The types of what a kernel is given.
pub struct Blocks<'a> {
    pub bound: BTreeMap<Slot, Instruction<'a>>,
    pub pushed: Option<Instruction<'a>>,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(code: SpirvView<'a>, variables: impl Iterator<Item = u32>) -> Self {
        let mut blocks = Self { bound: BTreeMap::new(), pushed: None };
        for (variable, ty) in variables.filter_map(|id| Some((code.definition(id)?, code.held_type(id)?))) {
            if let Some(slot) = code.slot(variable.result) {
                blocks.bound.entry(slot).or_insert(ty);
            } else if variable.word(3) == StorageClass::PushConstant as u32 {
                blocks.pushed = Some(ty);
            }
        }
        blocks
    }
}
