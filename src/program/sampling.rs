//! Which sampler meets which image in a kernel's code.

use super::spirv::words;
use super::{BindingKind, EntryPoint, Module, Slot};
use rspirv::spirv::{Decoration, Op};
use std::collections::{BTreeSet, HashMap};

/// A sampler's slot, and that of an image that it may be used on.
pub type Meeting = (Slot, Slot);

/// As a [`Meeting`], where None is any.
type Use = (Option<Slot>, Option<Slot>);

pub fn meetings(module: &Module, entry: &EntryPoint) -> Vec<Meeting> {
    let slots = |wanted: fn(BindingKind) -> bool| {
        entry.bindings.iter().filter(move |binding| wanted(binding.kind)).map(|binding| binding.slot)
    };
    let mut found: Vec<_> = slots(|kind| matches!(kind, BindingKind::CombinedImage(_))).map(|one| (one, one)).collect();
    let mut samplers = slots(|kind| kind == BindingKind::Sampler).peekable();
    if samplers.peek().is_none() {
        return found;
    }
    let uses = match module {
        Module::Spirv(code) => uses_in_spirv(code, &entry.symbol),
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
    found
}

/// Follows loads of variables. What comes through a function's parameter could be any.
fn uses_in_spirv(code: &[u32], symbol: &str) -> BTreeSet<Use> {
    let mut slots = HashMap::<u32, Slot>::new();
    let (mut uses, mut calls) = (HashMap::<u32, Vec<Use>>::new(), HashMap::<u32, Vec<u32>>::new());
    let (mut function, mut pending) = (0, Vec::new());
    for instruction in words::instructions(code) {
        match (words::opcode(instruction), &instruction[1..]) {
            (Some(Op::EntryPoint), [_, id, name @ ..]) if words::string(name) == symbol => pending.push(*id),
            (Some(Op::Decorate), &[id, decoration, value]) => match Decoration::from_u32(decoration) {
                Some(Decoration::DescriptorSet) => slots.entry(id).or_default().set = value,
                Some(Decoration::Binding) => slots.entry(id).or_default().binding = value,
                _ => {}
            },
            (Some(Op::Function), &[_, id, ..]) => function = id,
            (Some(Op::FunctionCall), &[_, _, callee, ..]) => calls.entry(function).or_default().push(callee),
            (Some(Op::Load | Op::CopyObject), &[_, id, source, ..]) => {
                let slot = slots.get(&source).copied();
                slots.extend(slot.map(|slot| (id, slot)));
            }
            (Some(Op::SampledImage), &[_, _, image, sampler]) => {
                uses.entry(function).or_default().push((slots.get(&sampler).copied(), slots.get(&image).copied()))
            }
            _ => {}
        }
    }
    let mut reached = BTreeSet::new();
    while let Some(function) = pending.pop() {
        reached.extend(uses.remove(&function).into_iter().flatten());
        pending.extend(calls.remove(&function).into_iter().flatten());
    }
    reached
}
