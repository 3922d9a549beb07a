//! All that a graphics API has to provide.

use super::command_list::CommandList;
use super::image::{Abilities, ImageShape};
use super::memory::Region;
use crate::base::Result;
use crate::program::{Constants, ImageFormat, Program, SamplerState, SpecValues};
use std::any::Any;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::Duration;

/// A back end's own object. Dropping it frees it, which happens only once no submission uses it.
pub type Native = Box<dyn Any + Send + Sync>;

pub fn native<T: 'static>(object: &Native) -> &T {
    object.downcast_ref().expect("objects are checked against their device when they are recorded")
}

/// Called once its submission has finished, it gives each dispatch's start and end.
pub type Timer = Box<dyn FnOnce() -> Result<Vec<std::ops::Range<Duration>>> + Send>;

pub trait Backend: Send + Sync {
    fn properties(&self) -> &Properties;

    /// Memory with one buffer over it. All but [`MemoryClass::Device`] is mapped and coherent.
    fn create_block(&self, size: usize, class: MemoryClass) -> Result<Block>;

    /// A block over the host's memory, which is aligned to [`Properties::import_alignment`].
    fn import_block(&self, memory: *mut u8, size: usize) -> Result<Block>;

    /// Its contents are undefined until a [`Command::ClearImage`](super::command_list::Command::ClearImage).
    fn create_image(&self, shape: &ImageShape) -> Result<(Native, Abilities)>;

    fn create_sampler(&self, state: SamplerState) -> Result<Native>;

    fn create_texels(&self, region: &Region, format: ImageFormat) -> Result<(Native, Abilities)>;

    fn compile(&self, request: &CompileRequest) -> Result<Compiled>;

    /// Starts a list after all that was submitted before it. Even on failure a part may be running.
    fn submit(&self, list: &CommandList) -> Result<()>;

    fn has_timestamps(&self) -> bool {
        false
    }

    /// As `submit`, with a timestamp before and after each dispatch, of which there is at least one.
    fn submit_timed(&self, _list: &CommandList) -> Result<Timer> {
        fail!(Unavailable, "{} has no timestamps", self.properties().name)
    }

    /// The serial of the latest submission.
    fn submitted(&self) -> u64;

    /// The serial of the latest finished submission. An error means that the device is lost.
    fn completed(&self) -> Result<u64>;

    /// Blocks until `serial` has finished, the device is lost or the time is up.
    fn wait(&self, serial: u64, timeout: Duration);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryClass {
    /// The fastest for the device.
    Device,
    /// Fast for the host to read and write.
    Host,
    /// Written once by the host and read by the device: constants, address tables, small updates.
    Inline,
}

pub struct Block {
    pub native: Native,
    pub class: MemoryClass,
    /// Null if the host cannot reach it.
    pub mapped: *mut u8,
    /// Zero without `bufferDeviceAddress`.
    pub address: u64,
}

// SAFETY: the pointer is to a mapping that lasts as long as the block, from any thread.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

pub struct CompileRequest<'a> {
    pub program: &'a Program,
    pub entry: usize,
    pub values: &'a SpecValues,
    /// The subgroup size to insist on, where the device offers a choice.
    pub subgroup_size: Option<u32>,
    /// A workgroup's invocations would all do the same work, and race. Its size is to be 1.
    pub needs_one_invocation: bool,
}

pub struct Compiled {
    pub native: Native,
    /// Where the constants go now. A uniform buffer that became push constants is no longer bound.
    pub constants: Constants,
    pub push_constant_size: u32,
}

#[derive(Clone, Debug)]
pub struct Properties {
    pub name: String,
    pub backend: &'static str,
    pub portable: bool,
    /// It is a CPU, where spinning takes time from the work.
    pub software: bool,
    /// Device memory is mapped, and fast for the host to read.
    pub unified_memory: bool,
    /// The names that [`EntryPoint::features`](crate::program::EntryPoint::features) uses.
    pub features: BTreeSet<String>,
    pub subgroup_size: u32,
    /// The sizes that a pipeline can ask for.
    pub subgroup_sizes: RangeInclusive<u32>,
    pub max_workgroup_count: [u32; 3],
    pub max_workgroup_size: [u32; 3],
    pub max_invocations: u32,
    pub max_workgroup_memory: u64,
    pub max_push_constant_size: u32,
    pub max_storage_bindings: usize,
    pub max_uniform_bindings: usize,
    /// Of images, samplers and texel buffers together.
    pub max_image_bindings: usize,
    /// The longest side of an image with 1, 2 and 3 dimensions.
    pub max_image_size: [u32; 3],
    pub max_image_layers: u32,
    pub max_allocation_size: usize,
    pub max_storage_size: usize,
    pub max_uniform_size: usize,
    pub storage_alignment: usize,
    pub uniform_alignment: usize,
    /// What the offsets and length of a [`Command::Copy`](super::command_list::Command::Copy) must be multiples of.
    pub copy_alignment: usize,
    /// Whether there is a [`Command::Fill`](super::command_list::Command::Fill).
    pub has_fill: bool,
    /// None if host memory cannot be imported.
    pub import_alignment: Option<usize>,
}
