//! Which sampler meets which image, and whether the device can sample one with the other.

use super::Kernel;
use crate::base::Result;
use crate::driver::dispatch::Resource;
use crate::driver::image::Sampler;
use crate::program::{BindingKind, EntryPoint, Module, Place, SamplerState, Slot, Supply};
use rspirv::spirv::{Decoration, Op};
use std::collections::{BTreeMap, BTreeSet, HashMap};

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
        Module::Spirv(words) => uses_in_spirv(words, &entry.symbol),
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
fn uses_in_spirv(words: &[u32], symbol: &str) -> BTreeSet<Use> {
    let mut slots = HashMap::<u32, Slot>::new();
    let (mut uses, mut calls) = (HashMap::<u32, Vec<Use>>::new(), HashMap::<u32, Vec<u32>>::new());
    let (mut function, mut pending, mut rest) = (0, Vec::new(), words.get(5..).unwrap_or_default());
    while let Some((instruction, tail)) =
        rest.first().and_then(|word| rest.split_at_checked((*word as usize >> 16).max(1)))
    {
        rest = tail;
        match (Op::from_u32(instruction[0] & 0xFFFF), &instruction[1..]) {
            (Some(Op::EntryPoint), [_, id, name @ ..]) => {
                let name = bytemuck::cast_slice::<_, u8>(name).split(|&byte| byte == 0).next();
                pending.extend((name == Some(symbol.as_bytes())).then_some(*id));
            }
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

/// Checks each meeting. A kernel that is told a sampler's mask normalises its coordinates for 3D
/// images by itself, and is given a sampler to match.
pub fn settle(kernel: &Kernel, resources: &mut BTreeMap<Slot, Resource>) -> Result<()> {
    let entry = kernel.entry();
    let has_mask = |slot| {
        let position = entry.arguments.iter().position(|argument| argument.place == Place::Binding(slot));
        entry.supplied.iter().any(|supplied| Some(&supplied.value) == position.map(Supply::SamplerMask).as_ref())
    };
    let mut normalized = BTreeMap::new();
    for &(sampler_slot, image_slot) in &kernel.meetings {
        let (sampler, image) = match (resources.get(&sampler_slot), resources.get(&image_slot)) {
            (Some(Resource::Sampler(sampler)), Some(Resource::Image(image))) => (sampler, image),
            (Some(Resource::Combined(image, sampler)), _) => (sampler, image),
            _ => continue,
        };
        let (state, shape) = (sampler.state, image.shape);
        ensure!(
            !state.linear || image.abilities.filter,
            Unavailable,
            "the device cannot filter the format {} linearly, for the image at {image_slot}",
            shape.format
        );
        if state.normalized {
            continue;
        }
        if has_mask(sampler_slot) {
            ensure!(
                shape.dimensions == 3,
                Unimplemented,
                "the unnormalised sampler at {sampler_slot} is used on both 3D and {}D images; give each its own",
                shape.dimensions
            );
            normalized.insert(sampler_slot, SamplerState { normalized: true, ..state });
        } else {
            ensure!(
                shape.dimensions < 3 && !shape.arrayed,
                Unimplemented,
                "an unnormalised sampler cannot be used on a 3D image or one with layers, as at {image_slot}"
            );
        }
    }
    for (slot, state) in normalized {
        resources.insert(slot, Resource::Sampler(Sampler::create(&kernel.gpu, state)?));
    }
    Ok(())
}
