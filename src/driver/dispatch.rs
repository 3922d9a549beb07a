//! Checks a dispatch against its kernel and the device, and puts each argument where the kernel
//! looks for it.

use super::backend::MemoryClass;
use super::command_list::{Command, Descriptor, Dispatch, Grid};
use super::image::{Image, Sampler, Texels, check_format};
use super::memory::Region;
use super::pipeline::Pipeline;
use super::{Gpu, Properties, Recorder};
use crate::base::{Context, Result};
use crate::hal::Buffer;
use crate::hal::buffer::{MemoryAccess, check_access};
use crate::hal::enums::*;
use crate::program::{Binding, BindingKind, Constants, Slot};
use smallvec::SmallVec;
use std::sync::Arc;

/// What can be given for a binding.
#[derive(Clone)]
pub enum Resource {
    Buffer(Bound),
    Image(Arc<Image>),
    Sampler(Arc<Sampler>),
    Combined(Arc<Image>, Arc<Sampler>),
    Texels(Arc<Texels>),
}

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

    /// Memory of the library's own.
    pub fn own(region: Region) -> Self {
        Self { region, access: MEMORY_ACCESS_ALL }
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
        let first = self.list.bindings.len();
        for binding in &pipeline.bindings {
            if pipeline.constants == Constants::Uniform(binding.slot) {
                let size = binding.min_size as usize;
                let staged = self.stage(&constants[..constants.len().min(size)], size)?;
                self.list.bindings.push_buffer(&staged, size);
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
                addresses.push(self.address_of(&bound.region));
            }
            let table = self.stage(bytemuck::cast_slice(&addresses), addresses.len() * 8)?;
            prefix[..8].copy_from_slice(&self.address_of(&table).to_le_bytes());
        }
        let pushed: [&[u8]; 2] = match pipeline.constants {
            Constants::Push => [&[], constants],
            Constants::PushAfter(offset) => [&prefix[..offset as usize], constants],
            Constants::Uniform(_) => [&[], &[]],
        };

        let moved = self.move_misaligned(&pipeline.bindings, first)?;
        self.push_dispatch(pipeline.clone(), first, &pushed, grid);
        if !moved.is_empty() {
            self.barrier();
            moved.iter().filter(|moved| moved.written).try_for_each(|moved| self.copy(&moved.scratch, &moved.home))?;
            self.barrier();
        }
        Ok(())
    }

    /// The address by which a kernel may read and write `region`, which the list then keeps.
    pub fn address_of(&mut self, region: &Region) -> u64 {
        self.note_write(region);
        self.list.addressed.push(region.clone());
        region.address()
    }

    /// Has `work` run on the host each time the list finishes. It must not wait for the device.
    pub fn afterwards(&mut self, work: impl Fn() -> Result<()> + Send + Sync + 'static) {
        self.list.afterwards.push(Box::new(work));
    }

    /// Whether the list may be submitted more than once.
    pub fn is_reusable(&self) -> bool {
        self.list.reusable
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
                    self.note_write(&texels.bound.region);
                }
                Descriptor::Texels(texels.clone())
            }
        };
        self.list.bindings.push(descriptor);
        Ok(())
    }

    fn push_buffer(&mut self, binding: &Binding, region: &Region) -> Result<()> {
        // Kernels reach 8- and 16-bit data through whole words, and allocations are padded for it.
        // One that asks for the length must be told the true one.
        let mut length = if binding.measures { region.length } else { region.length.next_multiple_of(4) };
        let &Properties { max_storage_size: limit, max_uniform_size, portable, .. } = self.gpu.properties();
        ensure!(
            !(portable && binding.measures) || (length > 0 && length.is_multiple_of(4)),
            Unavailable,
            "the kernel asks for the length of these {length} bytes, and the portable back end binds only whole words, \
             at least one"
        );
        if length == 0 {
            // No API binds nothing, and a byte is too little for most elements.
            return self.stage(&[], 4).map(|zeros| self.list.bindings.push_buffer(&zeros, 1));
        }
        if binding.kind == BindingKind::UniformBuffer {
            length = length.min(max_uniform_size);
        }
        ensure!(length <= limit, OutOfRange, "a binding of {length} bytes is over the device's limit of {limit}");
        if binding.writes {
            self.note_write(region);
        }
        self.list.bindings.push_buffer(region, length);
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
            let home = match &self.list.bindings[first + index] {
                Descriptor::Buffer(region) if region.offset & (alignment - 1) != 0 => region.clone(),
                _ => continue,
            };
            let scratch = self.gpu.allocate(MemoryClass::Device, home.length)?;
            let mut written = false;
            for (other, at) in bindings.iter().zip(first..) {
                let Descriptor::Buffer(region) = &self.list.bindings[at] else { continue };
                if region.overlaps(&home) && (region.offset, region.length) == (home.offset, home.length) {
                    written |= other.writes;
                    self.list.bindings.replace(at, &scratch);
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

    /// The pipeline's bindings are in the list already, from `first`.
    pub(super) fn push_dispatch(&mut self, pipeline: Arc<Pipeline>, first: usize, pushed: &[&[u8]], grid: Grid) {
        let list = &mut self.list;
        let first_constant = list.constants.len();
        let end = first_constant + pipeline.push_constant_size as usize;
        for bytes in pushed {
            list.constants.extend_from_slice(&bytes[..bytes.len().min(end - list.constants.len())]);
        }
        list.constants.resize(end, 0);
        let (bindings, constants) = (first..first + pipeline.bindings.len(), first_constant..end);
        list.commands.push(Command::Dispatch(Dispatch { pipeline, bindings, constants, grid }));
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

/// Whether `resource` will do for `binding`.
pub fn check_resource(gpu: &Gpu, binding: &Binding, resource: &Resource) -> Result<()> {
    let stores = matches!(binding.kind, BindingKind::StorageImage(_) | BindingKind::StorageTexels(_));
    let check_device = |owner| {
        ensure!(owner == gpu.handle, InvalidArgument, "the image or sampler belongs to another device");
        Ok(())
    };
    let check_writes = |bound: &Bound| match binding.writes {
        true => check_access(bound.access, MEMORY_ACCESS_WRITE),
        false => Ok(()),
    };
    match (binding.kind, resource) {
        (BindingKind::StorageBuffer | BindingKind::UniformBuffer, Resource::Buffer(bound)) => {
            check_writes(bound).and_then(|()| check_range(binding, &bound.region))
        }
        (BindingKind::SampledImage(wanted) | BindingKind::StorageImage(wanted), Resource::Image(image)) => {
            check_device(image.device).and(image.check_fits(wanted, stores))
        }
        (BindingKind::CombinedImage(wanted), Resource::Combined(image, sampler)) => {
            check_device(image.device).and(check_device(sampler.device)).and(image.check_fits(wanted, false))
        }
        (BindingKind::Sampler, Resource::Sampler(sampler)) => check_device(sampler.device),
        (BindingKind::UniformTexels(wanted) | BindingKind::StorageTexels(wanted), Resource::Texels(texels)) => {
            check_format(texels.format, texels.abilities, wanted, stores).and(check_writes(&texels.bound))
        }
        (kind, _) => fail!(InvalidArgument, "the kernel takes {}", kind_name(kind)),
    }
}

fn check_range(binding: &Binding, region: &Region) -> Result<()> {
    ensure!(
        region.offset.is_multiple_of(4),
        InvalidArgument,
        "the binding starts {} bytes past a multiple of 4, and is not aligned",
        region.offset % 4
    );
    ensure!(
        region.length.next_multiple_of(4) as u64 >= binding.min_size,
        OutOfRange,
        "the binding has {} bytes, and the kernel's type needs {}",
        region.length,
        binding.min_size
    );
    Ok(())
}

struct Moved {
    home: Region,
    scratch: Region,
    written: bool,
}
