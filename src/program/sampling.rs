//! Which sampler meets which image in a kernel's code.

use super::spirv::SpirvView;
use super::{BindingKind, EntryPoint, Module, Program, Slot};
use crate::base::Result;
use rspirv::spirv::Op;
use std::collections::{BTreeSet, HashMap};

/// A sampler's slot, and that of an image that it may be used on.
pub type SampledPair = (Slot, Slot);

/// As a [`SampledPair`], where None is any.
type Use = (Option<Slot>, Option<Slot>);

pub fn sampled_pairs(program: &Program, entry: &EntryPoint) -> Result<Vec<SampledPair>> {
    let slots = |wanted: fn(BindingKind) -> bool| {
        entry.bindings.iter().filter(move |binding| wanted(binding.kind)).map(|binding| binding.slot)
    };
    let mut found: Vec<_> = slots(|kind| matches!(kind, BindingKind::CombinedImage(_))).map(|one| (one, one)).collect();
    let mut samplers = slots(|kind| kind == BindingKind::Sampler).peekable();
    if samplers.peek().is_none() {
        return Ok(found);
    }
    let uses = match &program.modules[entry.module] {
        Module::Spirv(_) => uses_in_spirv(program.spirv(entry.module)?, &entry.symbol)?,
        Module::Wgsl(module) => {
            let slot = |variable| {
                let variable: &naga::GlobalVariable = &module.ir.global_variables[variable];
                variable.binding.map(|place| Slot { set: place.group, binding: place.binding })
            };
            let index = module.ir.entry_points.iter().position(|known| known.name == entry.symbol);
            let keys = index.into_iter().flat_map(|index| &module.info.get_entry_point(index).sampling_set);
            keys.map(|key| (slot(key.sampler), slot(key.image))).collect()
        }
    };
    for sampler in samplers {
        let meets = |&image: &Slot| {
            [Some(sampler), None].iter().any(|&one| uses.contains(&(one, Some(image))) || uses.contains(&(one, None)))
        };
        let images = slots(|kind| matches!(kind, BindingKind::SampledImage(_)));
        found.extend(images.filter(meets).map(|image| (sampler, image)));
    }
    Ok(found)
}

/// Follows loads of variables. What comes through a function's parameter could be any.
fn uses_in_spirv(code: SpirvView, symbol: &str) -> Result<BTreeSet<Use>> {
    let (mut loaded, mut uses) = (HashMap::<u32, Slot>::new(), BTreeSet::new());
    for instruction in code.closure([code.kernel(symbol)?.function]).into_iter().map(|position| code.at(position)) {
        let slot = |index| Some(instruction.word(index)).and_then(|id| code.slot(id).or(loaded.get(&id).copied()));
        match instruction.op {
            Op::Load | Op::CopyObject => loaded.extend(slot(3).map(|slot| (instruction.result, slot))),
            Op::SampledImage => drop(uses.insert((slot(4), slot(3)))),
            _ => {}
        }
    }
    Ok(uses)
}
