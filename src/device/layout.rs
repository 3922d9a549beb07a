//! Checks a caller's description of a kernel's arguments against the code. What the back end is told comes from the
//! code itself.

use crate::base::Result;
use crate::program::{BindingKind, Constants, EntryPoint, Slot};

pub const MAX_SETS: usize = 32;
/// A buffer reference has eight bits for its binding.
pub const MAX_BINDINGS: u32 = 256;
pub const MAX_CONSTANTS: usize = 64;

/// What a layout says of one binding.
#[derive(Clone, Copy)]
pub struct LayoutEntry {
    pub is_uniform: bool,
    pub is_read_only: bool,
}

/// What a kernel needs the caller to bind.
pub struct Need {
    pub slot: Slot,
    pub is_uniform: bool,
    /// None for a buffer that is reached by its address.
    pub writes: Option<bool>,
}

pub fn needs(entry: &EntryPoint) -> impl Iterator<Item = Need> {
    let bound = entry.bindings.iter().filter(|binding| entry.constants != Constants::Uniform(binding.slot));
    let bound = bound.map(|it| Need {
        slot: it.slot,
        is_uniform: it.kind == BindingKind::UniformBuffer,
        writes: Some(it.writes),
    });
    let addressed = |binding| Need { slot: Slot { set: 0, binding }, is_uniform: false, writes: None };
    bound.chain((0..entry.address_table.unwrap_or(0)).map(addressed))
}

pub fn check_fits(entry: &EntryPoint, constant_count: usize, find: impl Fn(Slot) -> Option<LayoutEntry>) -> Result<()> {
    let misfit =
        |reason: String| Err(error!(InvalidArgument, "entry point `{}` does not fit its layout: {reason}", entry.name));
    let name = |is_uniform| if is_uniform { "uniform" } else { "storage" };
    for Need { slot, is_uniform, writes } in needs(entry) {
        let Some(given) = find(slot) else { return misfit(format!("it uses {slot}, which the layout lacks")) };
        if given.is_uniform != is_uniform {
            let (needed, given) = (name(is_uniform), name(given.is_uniform));
            return misfit(format!("it has a {needed} buffer at {slot}, and the layout a {given} one"));
        }
        if writes == Some(true) && given.is_read_only {
            return misfit(format!("it writes {slot}, which the layout has as read-only"));
        }
    }
    // A uniform buffer holds its constants in rows of four.
    let row = if matches!(entry.constants, Constants::Uniform(_)) { 16 } else { 4 };
    let needed = constant_bytes(entry);
    if needed > (constant_count * 4).next_multiple_of(row) {
        return misfit(format!("it has {} constants, and the layout {constant_count}", needed.div_ceil(4)));
    }
    Ok(())
}

/// IREE's API can bind nothing else.
pub fn check_buffers_only(entry: &EntryPoint) -> Result<()> {
    match entry
        .bindings
        .iter()
        .find(|binding| !matches!(binding.kind, BindingKind::StorageBuffer | BindingKind::UniformBuffer))
    {
        Some(binding) => fail!(
            Unimplemented,
            "entry point `{}` takes {} at {}, which only the halyard_kernel functions can bind",
            entry.name,
            kind_name(binding.kind),
            binding.slot
        ),
        None => Ok(()),
    }
}

/// How many bytes of the HAL's constants a kernel declares.
pub fn constant_bytes(entry: &EntryPoint) -> usize {
    match entry.constants {
        Constants::Push => entry.push_constant_size as usize,
        Constants::PushAfter(offset) => entry.push_constant_size.saturating_sub(offset) as usize,
        Constants::Uniform(slot) => {
            entry.bindings.iter().find(|binding| binding.slot == slot).map_or(0, |binding| binding.min_size as usize)
        }
    }
}

pub fn kind_name(kind: BindingKind) -> &'static str {
    match kind {
        BindingKind::StorageBuffer => "a storage buffer",
        BindingKind::UniformBuffer => "a uniform buffer",
        BindingKind::SampledImage(_) => "a sampled image",
        BindingKind::CombinedImage(_) => "an image with a sampler",
        BindingKind::StorageImage(_) => "a storage image",
        BindingKind::Sampler => "a sampler",
        BindingKind::UniformTexels(_) | BindingKind::StorageTexels(_) => "a texel buffer",
    }
}
