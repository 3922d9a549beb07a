//! A device, its buffers, and commands that are run to completion.

use crate::Options;
use crate::backend::Grid;
use crate::backend::adapters;
use crate::base::{Counted, HostAllocator, Ref, Result, Timeout, helpers};
use crate::device::memory::Slice;
use crate::device::record::Resource;
use crate::device::{Gpu, Recorder};
use crate::driver::device::HalDevice;
use crate::driver::executable::HalExecutable;
use crate::driver::{buffer, transfer};
use crate::hal::enums::{BUFFER_USAGE_DISPATCH, BUFFER_USAGE_TRANSFER, MEMORY_TYPE_DEVICE_LOCAL};
use crate::hal::{self, BufferParams, WHOLE_BUFFER};
use crate::program::{Program, Slot};
use crate::toolchain::iree;
use std::sync::Arc;

/// An open device. Clones share it.
///
/// Kernels are trusted, as native code is. Unless [`Options::checked`] is set and the kernel is WGSL, one that indexes
/// out of bounds can change the device's other buffers, and on a software device the host's own memory.
#[derive(Clone)]
pub struct Device(pub(super) Ref<hal::Device>);

/// Memory on a device. Clones share it.
#[derive(Clone)]
pub struct Buffer {
    pub(crate) buffer: Ref<hal::Buffer>,
    pub(super) device: Device,
}

/// A program, compiled for a device.
#[derive(Clone)]
pub struct Executable(Ref<hal::executable::Executable>);

/// Commands being recorded.
pub struct Commands {
    pub(super) recorder: Recorder,
    pub(super) device: Device,
}

fn for_kernels() -> BufferParams {
    BufferParams::new(MEMORY_TYPE_DEVICE_LOCAL, BUFFER_USAGE_TRANSFER | BUFFER_USAGE_DISPATCH)
}

impl Device {
    /// Opens the device that the options name, or else the most capable.
    pub fn open(options: &Options) -> Result<Self> {
        HalDevice::create(Gpu::open(options.clone())?, crate::driver::factory::NAME.as_bytes(), HostAllocator::SYSTEM)
            .map(Self)
    }

    /// The place in [`devices`](crate::devices) of the one that `open` would choose.
    pub fn default_index(options: &Options) -> Result<usize> {
        helpers::on_new_thread(|| adapters::choose(&adapters::enumerate()?, options))
    }

    /// Refuses another driver's device.
    pub(crate) fn of(device: &hal::Device) -> Result<Self> {
        HalDevice::of(device).map(|_| Self(device.retain()))
    }

    pub(crate) fn inner(&self) -> &HalDevice {
        HalDevice::of(&self.0).expect("`open` makes Halyard's own device")
    }

    /// Its back end, limits and features, one to a line.
    pub fn describe(&self) -> String {
        self.inner().gpu().describe()
    }

    /// What [`iree::compile`] must know to compile a model for it.
    pub fn compiler_target(&self) -> iree::Target {
        iree::Target { max_binding_size: self.inner().gpu().properties().max_storage_size }
    }

    /// A buffer with unspecified contents.
    pub fn buffer(&self, bytes: usize) -> Result<Buffer> {
        Ok(Buffer { buffer: self.0.allocator()?.allocate(for_kernels(), bytes)?, device: self.clone() })
    }

    /// As [`buffer`](Self::buffer), with a name that debuggers show. It has its memory to itself, which is slower to get.
    pub fn named_buffer(&self, name: &str, bytes: usize) -> Result<Buffer> {
        Ok(Buffer { buffer: self.inner().named_buffer(for_kernels(), bytes, name)?, device: self.clone() })
    }

    /// Compiles every entry point.
    pub fn executable(&self, program: Arc<Program>) -> Result<Executable> {
        let all = 0..program.entry_points.len();
        let program = program.rechecked(all, &self.inner().gpu().options)?;
        HalExecutable::compile(self.inner().gpu(), program, &[], &[], HostAllocator::SYSTEM).map(Executable)
    }

    /// Starts recording.
    pub fn commands(&self) -> Result<Commands> {
        Ok(Commands { recorder: Recorder::new(self.inner().gpu().clone(), false), device: self.clone() })
    }
}

impl Buffer {
    /// Its size in bytes.
    pub fn len(&self) -> usize {
        self.buffer.byte_length
    }

    /// Whether it has no bytes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A buffer over `length` of this one's bytes, which they share. A kernel's argument starts at a multiple of 4.
    pub fn slice(&self, offset: usize, length: usize) -> Result<Self> {
        Ok(Self { buffer: self.buffer.subspan(offset, length)?, device: self.device.clone() })
    }

    /// All of it, if it is one of `gpu`'s.
    pub(super) fn on(&self, gpu: &Gpu) -> Result<Slice<'_>> {
        buffer::slice(gpu, &self.buffer, 0, WHOLE_BUFFER)
    }

    /// Uploads bytes after the submitted work that uses them, and returns when they are there.
    pub fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        transfer::upload(&self.device.0, bytes, &self.buffer, offset, Timeout::INFINITE)
    }

    /// Sets every byte to zero, and returns when that is done.
    pub fn clear(&self) -> Result<()> {
        let mut commands = self.device.commands()?;
        let target = commands.recorder.bind(self.on(&commands.recorder.gpu)?).writable()?;
        commands.recorder.fill(&target, &[0])?;
        self.device.inner().queue().run_alone(commands.recorder.finish())
    }

    /// Downloads bytes, after the submitted work that writes them.
    pub fn read(&self, offset: usize, bytes: &mut [u8]) -> Result<()> {
        transfer::download(&self.device.0, &self.buffer, offset, bytes, Timeout::INFINITE)
    }
}

impl Commands {
    /// Runs an entry point over a grid of workgroups.
    pub fn dispatch(
        &mut self,
        executable: &Executable,
        entry: usize,
        bindings: &[(Slot, &Buffer)],
        constants: &[u32],
        groups: [u32; 3],
    ) -> Result<()> {
        let pipeline = HalExecutable::of(&executable.0)?.pipeline(entry as i64)?;
        let bound = bindings
            .iter()
            .map(|(slot, buffer)| Ok((*slot, Resource::Buffer(self.recorder.bind(buffer.on(&self.recorder.gpu)?)))))
            .collect::<Result<Vec<_>>>()?;
        let find = |slot| bound.iter().find(|(given, _)| *given == slot).map(|(_, bound)| bound);
        self.recorder.dispatch(pipeline, find, bytemuck::cast_slice(constants), Grid::Counts(groups))
    }

    /// Makes later commands wait for earlier ones.
    pub fn barrier(&mut self) {
        self.recorder.barrier();
    }

    /// Runs the commands, and returns when they are done.
    pub fn run(self) -> Result<()> {
        self.device.inner().queue().run(self.recorder.finish())
    }
}
