//! Checks a dispatch against its kernel and the device, and puts each argument where the kernel
//! looks for it.

use super::backend::MemoryClass;
use super::command_list::{Command, Dispatch, Grid};
use super::memory::Region;
use super::pipeline::Pipeline;
use super::{Gpu, Recorder};
use crate::base::{Context, Result};
use crate::hal::Buffer;
use crate::hal::buffer::{MemoryAccess, check_access};
use crate::hal::enums::*;
use crate::program::{Binding, BindingKind, Constants, Slot};
use smallvec::SmallVec;
use std::sync::Arc;

type Regions = SmallVec<[Region; 8]>;

/// A buffer's range, with what may be done to it.
#[derive(Clone)]
pub struct Bound {
    pub region: Region,
    pub access: MemoryAccess,
}

impl Bound {
    pub fn new(gpu: &Gpu, buffer: &Buffer, offset: usize, length: usize) -> Result<Self> {
        Ok(Self { region: super::buffer::region(gpu, buffer, offset, length)?, access: buffer.allowed_access })
    }

    pub fn writable(self) -> Result<Region> {
        check_access(self.access, MEMORY_ACCESS_WRITE).map(|()| self.region)
    }
}

impl Recorder {
    /// A range of a buffer, which the list then keeps.
    pub fn bind(&mut self, buffer: &Buffer, offset: usize, length: usize) -> Result<Bound> {
        let bound = Bound::new(&self.gpu, buffer, offset, length)?;
        self.keep(buffer);
        Ok(bound)
    }

    /// Constants that the kernel declares past the end of `constants` are zero.
    pub fn dispatch<'a>(
        &mut self,
        pipeline: &Arc<Pipeline>,
        bound: impl Fn(Slot) -> Option<&'a Bound>,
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
        bound: impl Fn(Slot) -> Option<&'a Bound>,
        constants: &[u8],
        grid: Grid,
    ) -> Result<()> {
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
        let mut regions = Regions::new();
        for binding in &pipeline.bindings {
            regions.push(if pipeline.constants == Constants::Uniform(binding.slot) {
                let size = binding.min_size as usize;
                self.stage(&constants[..constants.len().min(size)], size)?
            } else {
                self.fit(binding, find(binding.slot)?).context(|| format!("at {}", binding.slot))?
            });
        }

        let mut prefix = [0; 32];
        if let Some(count) = pipeline.entry().address_table {
            let mut addresses = SmallVec::<[u64; 8]>::new();
            for binding in 0..count {
                let region = &find(Slot { set: 0, binding })?.region;
                self.note_write(region);
                self.list.addressed.push(region.clone());
                addresses.push(region.block().address + region.offset as u64);
            }
            let table = self.stage(bytemuck::cast_slice(&addresses), addresses.len() * 8)?;
            prefix[..8].copy_from_slice(&(table.block().address + table.offset as u64).to_le_bytes());
            self.list.addressed.push(table);
        }
        let pushed: [&[u8]; 2] = match pipeline.constants {
            Constants::Push => [&[], constants],
            Constants::PushAfter(offset) => [&prefix[..offset as usize], constants],
            Constants::Uniform(_) => [&[], &[]],
        };

        let moved = self.move_misaligned(&pipeline.bindings, &mut regions)?;
        self.push_dispatch(pipeline.clone(), regions, &pushed, grid);
        if !moved.is_empty() {
            self.barrier();
            moved.iter().filter(|moved| moved.written).try_for_each(|moved| self.copy(&moved.scratch, &moved.home))?;
            self.barrier();
        }
        Ok(())
    }

    /// The range to bind for `bound`, if it will do.
    fn fit(&mut self, binding: &Binding, Bound { region, access }: &Bound) -> Result<Region> {
        if binding.writes {
            check_access(*access, MEMORY_ACCESS_WRITE)?;
        }
        ensure!(
            region.offset.is_multiple_of(4),
            InvalidArgument,
            "the binding starts {} bytes past a multiple of 4, and is not aligned",
            region.offset % 4
        );
        // Kernels reach 8- and 16-bit data through whole words, and allocations are padded for it.
        let length = region.length.next_multiple_of(4);
        ensure!(
            length as u64 >= binding.min_size,
            OutOfRange,
            "the binding has {} bytes, and the kernel's type needs {}",
            region.length,
            binding.min_size
        );
        let properties = self.gpu.properties();
        match binding.kind {
            // No API binds nothing.
            _ if length == 0 => self.stage(&[], 1),
            BindingKind::UniformBuffer => Ok(region.part(0, length.min(properties.max_uniform_size))),
            BindingKind::StorageBuffer => {
                let limit = properties.max_storage_size;
                ensure!(
                    length <= limit,
                    OutOfRange,
                    "a binding of {length} bytes is over the device's limit of {limit}"
                );
                Ok(region.part(0, length))
            }
        }
    }

    /// IREE lets a binding start at any word, and devices do not. Such a range is copied to scratch
    /// memory for the dispatch.
    fn move_misaligned(&mut self, bindings: &[Binding], regions: &mut Regions) -> Result<Vec<Moved>> {
        let mut moved = Vec::new();
        for (index, binding) in bindings.iter().enumerate() {
            let properties = self.gpu.properties();
            let alignment = if binding.kind == BindingKind::UniformBuffer {
                properties.uniform_alignment
            } else {
                properties.storage_alignment
            };
            if regions[index].offset & (alignment - 1) == 0 {
                continue;
            }
            let home = regions[index].clone();
            let scratch = self.gpu.allocate(MemoryClass::Device, home.length)?;
            let mut written = false;
            for (other, region) in bindings.iter().zip(regions.iter_mut()).filter(|(_, region)| region.overlaps(&home))
            {
                if (region.offset, region.length) == (home.offset, home.length) {
                    written |= other.writes;
                    *region = scratch.clone();
                } else if other.writes || binding.writes {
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

    pub(super) fn push_dispatch(
        &mut self,
        pipeline: Arc<Pipeline>,
        regions: impl IntoIterator<Item = Region>,
        pushed: &[&[u8]],
        grid: Grid,
    ) {
        let (first_binding, first_constant) = (self.list.bindings.len(), self.list.constants.len());
        for (binding, region) in pipeline.bindings.iter().zip(regions) {
            if binding.writes {
                self.note_write(&region);
            }
            self.list.bindings.push(region);
        }
        let list = &mut self.list;
        let end = first_constant + pipeline.push_constant_size as usize;
        for bytes in pushed {
            list.constants.extend_from_slice(&bytes[..bytes.len().min(end - list.constants.len())]);
        }
        list.constants.resize(end, 0);
        let (bindings, constants) = (first_binding..list.bindings.len(), first_constant..end);
        list.commands.push(Command::Dispatch(Dispatch { pipeline, bindings, constants, grid }));
    }
}

struct Moved {
    home: Region,
    scratch: Region,
    written: bool,
}
