//! All that a graphics API has to provide.
//!
//! A back end neither opens nor closes its device through this trait, so the device may be the host's. Nor need any
//! memory stay mapped: [`Backend::write`] and [`Backend::read`] can stand in for a mapping.

use super::commands::Commands;
use super::handles;
use super::memory::{Block, BlockRequest, Region};
use super::properties::{MAX_QUEUES, Properties};
use super::resources::{Abilities, ImageShape};
use crate::base::Result;
use crate::program::{Constants, ImageFormat, Program, SamplerState, SpecValues};
use std::any::Any;
use std::ops::Range;
use std::time::Duration;

/// Called once its submission has finished, it gives each dispatch's start and end.
pub type Timer = Box<dyn FnOnce() -> Result<Vec<Range<Duration>>> + Send>;

/// Any thread may call any method, except that a queue takes submissions from one thread at a time. A submission may
/// be cut into pieces, each with its own serial. Serials count from 1 on each queue, and finish in order.
pub trait Backend: Any + Send + Sync {
    fn properties(&self) -> &Properties;

    /// Memory with one buffer over it.
    fn create_block(&self, request: BlockRequest) -> Result<Block>;

    /// A block over the host's memory.
    ///
    /// # Safety
    /// `memory` and `size` are multiples of [`Properties::import_alignment`], and the memory outlives the block.
    unsafe fn import_block(&self, memory: *mut u8, size: usize) -> Result<Block>;

    /// Sets a region that is mapped, or is not of the class [`Device`](super::MemoryClass::Device).
    ///
    /// # Safety
    /// Nothing else is using the region, on the device or the host.
    unsafe fn write(&self, target: &Region, bytes: &[u8]) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { target.write_mapped(bytes) }
    }

    /// Reads such a region.
    ///
    /// # Safety
    /// Nothing is writing the region, and a submission that wrote it had [`Commands::writes_for_host`].
    unsafe fn read(&self, source: &Region, bytes: &mut [u8]) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { source.read_mapped(bytes) }
    }

    /// Its contents are undefined until a [`Command::ClearImage`](super::Command::ClearImage).
    fn create_image(&self, shape: &ImageShape) -> Result<(handles::Image, Abilities)>;

    fn create_sampler(&self, state: SamplerState) -> Result<handles::Sampler>;

    fn create_texels(&self, region: &Region, format: ImageFormat) -> Result<(handles::Texels, Abilities)>;

    fn compile(&self, request: &CompileRequest) -> Result<Compiled>;

    /// A form of the commands that any queue can run many times, or None where the API has none. It starts with a
    /// barrier, and keeps nothing alive that the commands refer to.
    fn encode(&self, _commands: &Commands) -> Result<Option<handles::Encoded>> {
        Ok(None)
    }

    /// Starts a submission. Even on failure a part of it may be running.
    ///
    /// # Safety
    /// All that it refers to is this device's, and lasts until the queue's latest serial, on return, has finished.
    unsafe fn submit(&self, submission: &Submission) -> Result<()>;

    /// As `submit`, with a timestamp before and after each dispatch. There is one batch, with at least one dispatch.
    ///
    /// # Safety
    /// As for `submit`.
    unsafe fn submit_timed(&self, submission: &Submission) -> Result<Timer>;

    /// The queue's latest serial.
    fn submitted(&self, queue: usize) -> u64;

    /// The queue's latest serial that has finished. An error means that the device is lost.
    fn completed(&self, queue: usize) -> Result<u64>;

    /// Blocks until `serial` has finished, the device is lost or the time is up.
    fn wait(&self, queue: usize, serial: u64, timeout: Duration);

    /// Frees what is kept only for reuse.
    fn trim(&self);
}

pub struct Submission<'a> {
    pub queue: usize,
    /// For each other queue, a serial that has been submitted and must finish first, or 0.
    pub waits: [u64; MAX_QUEUES],
    pub batches: &'a [Batch<'a>],
}

pub struct Batch<'a> {
    pub commands: &'a Commands,
    /// What [`Backend::encode`] gave, to run in place of the commands.
    pub encoded: Option<&'a handles::Encoded>,
    /// Whether it must wait for all that came before it on the queue.
    pub needs_barrier: bool,
}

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
    pub handle: handles::Pipeline,
    /// Where the constants go now. A uniform buffer that became push constants is no longer bound.
    pub constants: Constants,
    pub push_constant_size: u32,
    /// It would not see its workgroup counts in an indirect dispatch.
    pub needs_direct_counts: bool,
}
