//! Lowers a dispatch: the state of all that it binds, a bind group, and its constants.

use super::encoder::{BufferOffset, Encoder};
use super::memory::buffer;
use super::objects::{Pipeline, READS, Texture};
use super::owned::Owned;
use crate::backend::Region;
use crate::backend::{Commands, Descriptor, Dispatch, Grid};
use crate::base::Result;
use smallvec::SmallVec;
use std::sync::Arc;
use wgpu_hal as hal;
use wgpu_types::{BindingType, BufferBindingType, BufferSize, BufferUses, TextureUses};

const WRITABLE: BufferBindingType = BufferBindingType::Storage { read_only: false };
const COUNTS_SIZE: usize = 12;

/// What a bind group holds, sorted as wgpu-hal takes it.
#[derive(Default)]
struct Resources<'a> {
    buffers: SmallVec<[(BufferOffset, BufferSize, BufferUses); 8]>,
    textures: SmallVec<[(&'a Texture, TextureUses); 2]>,
    samplers: SmallVec<[&'a dyn hal::DynSampler; 2]>,
    entries: SmallVec<[hal::BindGroupEntry; 8]>,
}

impl Encoder {
    pub fn dispatch(&mut self, list: &Commands, dispatch: &Dispatch) -> Result<()> {
        let pipeline = dispatch.pipeline.handle.portable();
        let descriptors = &list.bindings[dispatch.bindings.clone()];
        for (binding, descriptor) in dispatch.pipeline.bindings.iter().zip(descriptors) {
            if let (Descriptor::Buffer(region), true) = (descriptor, binding.writes) {
                self.note_write(region);
            }
        }
        let resources = self.gather(pipeline, descriptors)?;
        let (counts, indirect) = match &dispatch.grid {
            Grid::Counts(counts) => (*counts, None),
            Grid::Indirect(counts) => ([0; 3], Some(self.stage_counts(counts)?)),
        };
        let group = (!resources.entries.is_empty()).then(|| self.create_group(pipeline, &resources)).transpose()?;
        let buffers = resources.buffers.iter().map(|(place, _, uses)| (&*place.buffer, *uses));
        self.use_buffers(buffers.chain(indirect.iter().map(|place| (&*place.buffer, READS))));
        resources.textures.iter().for_each(|&(texture, uses)| self.use_texture(texture, uses));
        let constants = list.constants[dispatch.constants.clone()].as_chunks().0;
        let constants: SmallVec<[_; 32]> = constants.iter().map(|&word| u32::from_ne_bytes(word)).collect();

        self.enter_pass();
        // SAFETY: the recorder has checked the counts, and the group and constants have the pipeline's layout.
        unsafe {
            self.raw.set_compute_pipeline(&*pipeline.raw);
            if let Some(group) = group {
                self.raw.set_bind_group(&*pipeline.layout, 0, &*group, &[]);
                self.groups.push((group, pipeline.clone()));
            }
            if !constants.is_empty() {
                self.raw.set_immediates(&*pipeline.layout, 0, &constants);
            }
            match indirect {
                None => self.raw.dispatch_workgroups(counts),
                Some(place) => self.raw.dispatch_workgroups_indirect(&*place.buffer.raw, place.offset as u64),
            }
        }
        if self.timestamps.is_some() {
            self.leave_pass();
        }
        Ok(())
    }

    /// The counts twice over: DX12 gives the first three to the kernel and launches the next three.
    /// The copy also takes them out of a buffer that the kernel may write.
    fn stage_counts(&mut self, counts: &Region) -> Result<BufferOffset> {
        let scratch = self.scratch(2 * COUNTS_SIZE)?;
        self.copy_spans(&BufferOffset::of(counts), &scratch, [(0, 0, COUNTS_SIZE), (0, COUNTS_SIZE, COUNTS_SIZE)]);
        Ok(scratch)
    }

    /// A buffer cannot be read-only and writable at once, so a read-only range that shares one is copied out.
    fn place_read_only(
        &mut self,
        region: &Region,
        pipeline: &Pipeline,
        descriptors: &[Descriptor],
    ) -> Result<BufferOffset> {
        let is_shared = pipeline.entries.iter().any(|&(ty, index)| match (ty, &descriptors[index]) {
            (BindingType::Buffer { ty: WRITABLE, .. }, Descriptor::Buffer(other)) => {
                Arc::ptr_eq(buffer(other), buffer(region))
            }
            _ => false,
        });
        if !is_shared {
            return Ok(BufferOffset::of(region));
        }
        let scratch = self.scratch(region.length)?;
        self.copy_spans(&BufferOffset::of(region), &scratch, [(0, 0, region.length.next_multiple_of(4))]);
        Ok(scratch)
    }

    fn gather<'a>(&mut self, pipeline: &Pipeline, descriptors: &'a [Descriptor]) -> Result<Resources<'a>> {
        let mut all = Resources::default();
        for (&(ty, index), binding) in pipeline.entries.iter().zip(0..) {
            let count = match (ty, &descriptors[index]) {
                (BindingType::Buffer { ty, .. }, Descriptor::Buffer(region)) => {
                    let size = BufferSize::new(region.length.next_multiple_of(4) as u64);
                    let size = size.ok_or_else(|| error!(Internal, "an empty range is bound"))?;
                    all.buffers.push(match ty {
                        WRITABLE => (BufferOffset::of(region), size, BufferUses::STORAGE_READ_WRITE),
                        _ => (self.place_read_only(region, pipeline, descriptors)?, size, READS),
                    });
                    all.buffers.len()
                }
                (BindingType::Sampler(_), Descriptor::Sampler(sampler)) => {
                    all.samplers.push(&**sampler.handle.portable());
                    all.samplers.len()
                }
                (_, Descriptor::Image(image)) => {
                    let is_sampled = matches!(ty, BindingType::Texture { .. });
                    let uses = if is_sampled { TextureUses::RESOURCE } else { TextureUses::STORAGE_READ_WRITE };
                    let texture = image.handle.portable();
                    ensure!(
                        all.textures
                            .iter()
                            .all(|&(other, other_uses)| other_uses == uses || !std::ptr::eq(other, texture)),
                        Unavailable,
                        "the portable back end cannot bind one image as both sampled and storage in a dispatch"
                    );
                    all.textures.push((texture, uses));
                    all.textures.len()
                }
                _ => fail!(Internal, "a descriptor does not fit its binding"),
            };
            all.entries.push(hal::BindGroupEntry { binding, resource_index: count as u32 - 1, count: 1 });
        }
        Ok(all)
    }

    fn create_group(&self, pipeline: &Pipeline, resources: &Resources) -> Result<Owned<dyn hal::DynBindGroup>> {
        let buffers: SmallVec<[_; 8]> = (resources.buffers.iter())
            .map(|(place, size, _)| hal::BufferBinding::new_unchecked(&*place.buffer.raw, place.offset as u64, *size))
            .collect();
        let textures: SmallVec<[_; 2]> = (resources.textures.iter())
            .map(|&(texture, usage)| hal::TextureBinding { view: &*texture.view, usage })
            .collect();
        let descriptor = hal::BindGroupDescriptor {
            label: None,
            layout: &*pipeline.group_layout,
            buffers: &buffers,
            samplers: &resources.samplers,
            textures: &textures,
            entries: &resources.entries,
            acceleration_structures: &[],
            external_textures: &[],
        };
        // SAFETY: the recorder has checked each range and alignment, and the entries follow the layout.
        Ok(self.shared.own(unsafe { self.shared.device.create_bind_group(&descriptor) }?))
    }
}
