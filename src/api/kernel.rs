//! Kernels that are called by their arguments, and the images and samplers that they take.

use super::{Buffer, Commands, Device};
use crate::backend::{self, ImageShape};
use crate::base::Result;
use crate::device::Gpu;
use crate::device::record::Resource;
use crate::hal::WHOLE_BUFFER;
pub use crate::kernel::Launch;
use crate::kernel::{self, ArgumentValue, Snapshot};
use crate::program::{EntryPoint, ImageFormat, Program, SamplerState, Scalar};
use smallvec::SmallVec;
use std::sync::Arc;

/// One entry point on one device, with the arguments that have been set.
pub struct Kernel {
    pub(crate) inner: kernel::Kernel,
    pub(crate) device: Device,
}

/// An image on a device. Clones share it.
#[derive(Clone)]
pub struct Image {
    pub(crate) inner: Arc<backend::Image>,
    pub(crate) device: Device,
}

/// A way to sample images.
#[derive(Clone)]
pub struct Sampler(Arc<backend::Sampler>);

/// What an argument can be set to.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    /// A whole buffer.
    Buffer(&'a Buffer),
    /// A scalar or a vector, whose type is checked.
    Typed(Scalar, &'a [u8]),
    /// Any value, of which only the size is checked.
    Bytes(&'a [u8]),
    /// This many bytes of workgroup memory.
    Local(usize),
    /// An image.
    Image(&'a Image),
    /// A sampler.
    Sampler(&'a Sampler),
    /// An image and its sampler, for a binding that holds both.
    Combined(&'a Image, &'a Sampler),
    /// A whole buffer, as texels.
    Texels(&'a Buffer, ImageFormat),
}

impl Value<'_> {
    fn on(self, gpu: &Gpu) -> Result<ArgumentValue> {
        Ok(match self {
            Self::Buffer(buffer) => ArgumentValue::buffer(gpu, &buffer.buffer, 0, WHOLE_BUFFER)?,
            Self::Typed(scalar, bytes) => ArgumentValue::Bytes(Some(scalar), SmallVec::from_slice(bytes)),
            Self::Bytes(bytes) => ArgumentValue::Bytes(None, SmallVec::from_slice(bytes)),
            Self::Local(bytes) => ArgumentValue::Local(bytes),
            Self::Image(image) => ArgumentValue::Opaque(Resource::Image(image.inner.clone())),
            Self::Sampler(sampler) => ArgumentValue::Opaque(Resource::Sampler(sampler.0.clone())),
            Self::Combined(image, sampler) => {
                ArgumentValue::Opaque(Resource::Combined(image.inner.clone(), sampler.0.clone()))
            }
            Self::Texels(buffer, format) => ArgumentValue::texels(gpu, &buffer.buffer, 0, WHOLE_BUFFER, format)?,
        })
    }
}

impl Kernel {
    /// The entry point with this ordinal. It is compiled when it is first launched.
    pub fn new(device: &Device, program: Arc<Program>, entry: usize) -> Result<Self> {
        program.entry_point(entry)?;
        Self::of_unchanged(device, program.rechecked(entry..entry + 1, &device.inner().gpu().options)?, entry)
    }

    /// For a program that no Rust caller has held.
    pub(crate) fn of_unchanged(device: &Device, program: Arc<Program>, entry: usize) -> Result<Self> {
        Ok(Self { inner: kernel::Kernel::new(device.inner().queue(), program, entry)?, device: device.clone() })
    }

    /// Its description.
    pub fn entry_point(&self) -> &EntryPoint {
        self.inner.entry()
    }

    /// The position of the argument with this name. A position in decimal stands for itself.
    pub fn position(&self, name: &str) -> Result<usize> {
        self.inner.position(name)
    }

    /// Sets an argument for later launches. A uniform block takes a buffer, or its bytes.
    pub fn set(&mut self, position: usize, value: Value) -> Result<()> {
        self.inner.set(position, |gpu| value.on(gpu))
    }

    /// As [`set`](Self::set), by an argument's name or a member's, such as `settings.lights[2].colour`. A matrix or an
    /// array takes its numbers with no padding, in the order that the source indexes them.
    pub fn set_named(&mut self, name: &str, value: Value) -> Result<()> {
        self.inner.set_named(name, |gpu| value.on(gpu))
    }

    /// Sets a specialisation constant or an override, by its name or its id in decimal.
    pub fn specialize(&mut self, name_or_id: &str, scalar: Scalar, bytes: &[u8]) -> Result<()> {
        self.inner.specialize(name_or_id, scalar, bytes)
    }

    /// Has later launches give `print` the text of each `printf`, rather than the standard output. It
    /// may be called on any thread, and must not wait for the device.
    pub fn on_print(&mut self, print: impl Fn(&str) + Send + Sync + 'static) {
        self.inner.on_print(Some(Arc::new(print)));
    }

    /// Launches it, and returns when it is done.
    pub fn run(&self, launch: Launch) -> Result<()> {
        let mut commands = self.device.commands()?;
        commands.launch(self, launch)?;
        commands.run()
    }
}

impl Commands {
    /// Records a kernel with the arguments that it has now.
    pub fn launch(&mut self, kernel: &Kernel, launch: Launch) -> Result<()> {
        Snapshot::take(&kernel.inner, launch)?.record(&mut self.recorder)
    }

    /// As [`launch`](Self::launch), with as many workgroups as the first three 32-bit words of `counts` say when it runs.
    pub fn launch_indirect(&mut self, kernel: &Kernel, counts: &Buffer) -> Result<()> {
        Snapshot::take_indirect(&kernel.inner, counts.on(kernel.inner.gpu())?.hold())?.record(&mut self.recorder)
    }
}

impl Device {
    /// What may go wrong, with no error, when this device runs the entry point with this ordinal. The log has it too.
    pub fn warnings(&self, program: &Program, entry: usize) -> Result<Vec<String>> {
        Ok(self.inner().gpu().loop_warning(program, program.entry_point(entry)?).into_iter().collect())
    }

    /// An image of zeros. If it is `arrayed`, the last of `size` counts its layers.
    pub fn image(&self, format: ImageFormat, size: &[u32], arrayed: bool) -> Result<Image> {
        let inner = self.inner().queue().create_image(ImageShape::new(format, size, arrayed)?)?;
        Ok(Image { inner, device: self.clone() })
    }

    /// A sampler.
    pub fn sampler(&self, state: SamplerState) -> Result<Sampler> {
        self.inner().gpu().create_sampler(state).map(Sampler)
    }
}

impl Image {
    /// Bytes in all its texels, tightly packed.
    pub fn byte_size(&self) -> usize {
        self.inner.shape.byte_size()
    }

    /// Uploads every texel, and returns when they are there.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.device.inner().queue().write_image(&self.inner, bytes)
    }

    /// Downloads every texel.
    pub fn read(&self, bytes: &mut [u8]) -> Result<()> {
        self.device.inner().queue().read_image(&self.inner, bytes)
    }
}
