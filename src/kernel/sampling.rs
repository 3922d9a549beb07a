//! Whether the device can sample each image with the samplers that are used on it.

use super::Kernel;
use super::small_map::SmallMap;
use crate::base::Result;
use crate::device::record::Resource;
use crate::program::{Place, SamplerState, Slot, Supply};
use std::collections::BTreeMap;

/// What a launch binds.
pub type Resources = SmallMap<Slot, Resource, 4>;

/// Checks each pair of a sampler and an image that it samples. A kernel that is told a sampler's mask normalises its coordinates for 3D
/// images by itself, and is given a sampler to match.
pub fn settle(kernel: &Kernel, resources: &mut Resources) -> Result<()> {
    if kernel.sampled_pairs.is_empty() {
        return Ok(());
    }
    let entry = kernel.entry();
    let has_mask = |slot| {
        let position = entry.arguments.iter().position(|argument| argument.place == Place::Binding(slot));
        entry.supplied.iter().any(|supplied| Some(&supplied.value) == position.map(Supply::SamplerMask).as_ref())
    };
    let mut normalized = BTreeMap::new();
    for &(sampler_slot, image_slot) in &kernel.sampled_pairs {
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
        resources.insert(slot, Resource::Sampler(kernel.gpu.create_sampler(state)?));
    }
    Ok(())
}
