//! Checks a dispatch against its kernel and the device, and puts each argument where the kernel
//! looks for it.

use super::{Recorder, Resource, check_resource};
use crate::backend::{Descriptor, Grid, MemoryClass, Pipeline, Properties, Region, Usage};
use crate::base::{Context, Result};
use crate::program::{Binding, BindingKind, Constants, Slot};
use smallvec::SmallVec;
use std::sync::Arc;

impl Recorder {
    /// Constants that the kernel declares past the end of `constants` are zero.
    pub fn dispatch<'a>(
        &mut self,
        pipeline: &Arc<Pipeline>,
        bound: impl Fn(Slot) -> Option<&'a Resource>,
        constants: &[u8],
        grid: Grid,
    ) -> Result<()> {
        ensure!(pipeline.device == self.gpu.handle, InvalidArgument, "the executable belongs to another device");
        self.try_dispatch(pipeline, bound, constants, grid)
            .context(|| format!("dispatching `{}`", pipeline.entry().name))
    }

    fn try_dispatch<'a>(
        &mut self,
        pipeline: &Arc<Pipeline>,
        bound: impl Fn(Slot) -> Option<&'a Resource>,
        constants: &[u8],
        grid: Grid,
    ) -> Result<()> {
        if let Grid::Indirect(counts) = &grid {
            counts.block().check_usage(Usage::Indirect)?;
            ensure!(
                !pipeline.needs_direct_counts,
                Unavailable,
                "the kernel needs its workgroup counts, which Wine's DX12 does not give to an indirect dispatch; use Vulkan"
            );
        }
        if let Grid::Counts(counts) = grid {
            let limits = self.gpu.properties().max_workgroup_count;
            if counts.contains(&0) {
                return Ok(());
            }
            ensure!(
                (0..3).all(|axis| counts[axis] <= limits[axis]),
                OutOfRange,
                "{counts:?} workgroups are over the device's limit of {limits:?}"
            );
        }
        let find = |slot| bound(slot).ok_or_else(|| error!(FailedPrecondition, "nothing is bound at {slot}"));
        // A refusal leaves bindings in the list that no command refers to, which does no harm.
        let first = self.list.commands.bindings.len();
        for binding in &pipeline.bindings {
            if pipeline.constants == Constants::Uniform(binding.slot) {
                let size = binding.min_size as usize;
                let staged = self.stage(&constants[..constants.len().min(size)], size)?;
                self.list.commands.bindings.push_buffer(&staged, size);
            } else {
                self.push_binding(binding, find(binding.slot)?).context(|| format!("at {}", binding.slot))?;
            }
        }

        let mut prefix = [0; 32];
        if let Some(count) = pipeline.entry().address_table {
            let mut addresses = SmallVec::<[u64; 8]>::new();
            for binding in 0..count {
                let Resource::Buffer(bound) = find(Slot { set: 0, binding })? else {
                    fail!(InvalidArgument, "binding {binding} takes a buffer")
                };
                addresses.push(self.address_of(&bound.region)?);
            }
            let table = self.stage(bytemuck::cast_slice(&addresses), addresses.len() * 8)?;
            prefix[..8].copy_from_slice(&self.address_of(&table)?.to_le_bytes());
        }
        let pushed: [&[u8]; 2] = match pipeline.constants {
            Constants::Push => [&[], constants],
            Constants::PushAfter(offset) => [&prefix[..offset as usize], constants],
            Constants::Uniform(_) => [&[], &[]],
        };

        self.list.commands.writes_for_host |= pipeline.follows_addresses;
        let moved = self.move_misaligned(&pipeline.bindings, first)?;
        self.push_dispatch(pipeline.clone(), first, &pushed, grid);
        if !moved.is_empty() {
            self.barrier();
            moved.iter().filter(|moved| moved.written).try_for_each(|moved| self.copy(&moved.scratch, &moved.home))?;
            self.barrier();
        }
        Ok(())
    }

    fn push_binding(&mut self, binding: &Binding, resource: &Resource) -> Result<()> {
        check_resource(&self.gpu, binding, resource)?;
        let descriptor = match resource {
            Resource::Buffer(bound) => return self.push_buffer(binding, &bound.region),
            Resource::Image(image) => Descriptor::Image(image.clone()),
            Resource::Combined(image, sampler) => Descriptor::Combined(image.clone(), sampler.clone()),
            Resource::Sampler(sampler) => Descriptor::Sampler(sampler.clone()),
            Resource::Texels(texels) => {
                if binding.writes {
                    self.note_write(&texels.region);
                }
                Descriptor::Texels(texels.clone())
            }
        };
        self.list.commands.bindings.push(descriptor);
        Ok(())
    }

    fn push_buffer(&mut self, binding: &Binding, region: &Region) -> Result<()> {
        // Kernels reach 8- and 16-bit data through whole words, and allocations are padded for it.
        // One that asks for the length must be told the true one.
        let mut length = if binding.measures { region.length } else { region.length.next_multiple_of(4) };
        let &Properties { max_storage_size: limit, max_uniform_size, binds_whole_words, kind, .. } =
            self.gpu.properties();
        ensure!(
            !(binds_whole_words && binding.measures) || (length > 0 && length.is_multiple_of(4)),
            Unavailable,
            "the kernel asks for the length of these {length} bytes, and the {} back end binds only whole words, \
             at least one",
            kind.name()
        );
        if length == 0 {
            // No API binds nothing, and a byte is too little for most elements.
            return self.stage(&[], 4).map(|zeros| self.list.commands.bindings.push_buffer(&zeros, 1));
        }
        if binding.kind == BindingKind::UniformBuffer {
            region.block().check_usage(Usage::Uniform)?;
            length = length.min(max_uniform_size);
        }
        ensure!(length <= limit, OutOfRange, "a binding of {length} bytes is over the device's limit of {limit}");
        if binding.writes {
            self.note_write(region);
        }
        self.list.commands.bindings.push_buffer(region, length);
        Ok(())
    }

    /// IREE lets a binding start at any word, and devices do not. Such a range is copied to scratch
    /// memory for the dispatch.
    fn move_misaligned(&mut self, bindings: &[Binding], first: usize) -> Result<Vec<Moved>> {
        let mut moved = Vec::new();
        for (index, binding) in bindings.iter().enumerate() {
            let properties = self.gpu.properties();
            let alignment = if binding.kind == BindingKind::UniformBuffer {
                properties.uniform_alignment
            } else {
                properties.storage_alignment
            };
            let home = match &self.list.commands.bindings[first + index] {
                Descriptor::Buffer(region) if region.offset & (alignment - 1) != 0 => region.clone(),
                _ => continue,
            };
            let scratch = self.scratch(MemoryClass::Device, home.length)?;
            let mut written = false;
            for (other, at) in bindings.iter().zip(first..) {
                let Descriptor::Buffer(region) = &self.list.commands.bindings[at] else { continue };
                if region.overlaps(&home) && (region.offset, region.length) == (home.offset, home.length) {
                    written |= other.writes;
                    self.list.commands.bindings.replace(at, &scratch);
                } else if region.overlaps(&home) && (other.writes || binding.writes) {
                    fail!(
                        InvalidArgument,
                        "{} is not aligned to {alignment} bytes, and cannot be moved because it overlaps {}",
                        binding.slot,
                        other.slot
                    );
                }
            }
            moved.push(Moved { home, scratch, written });
        }
        if !moved.is_empty() {
            self.barrier();
            moved.iter().try_for_each(|moved| self.copy(&moved.home, &moved.scratch))?;
            self.barrier();
        }
        Ok(moved)
    }
}

/// A binding that is copied to scratch memory for one dispatch.
struct Moved {
    home: Region,
    scratch: Region,
    written: bool,
}
