//! Recorded work, in the few forms that every back end can run. It owns all that it refers to.

use super::backend::Native;
use super::bindings::Bindings;
use super::image::{Image, Sampler, Texels};
use super::memory::Region;
use super::pipeline::Pipeline;
use crate::base::{Ref, Result};
use crate::hal::Buffer;
use parking_lot::Mutex;
use std::mem::take;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

#[derive(Default)]
pub struct CommandList {
    pub commands: Vec<Command>,
    /// What the dispatches bind and push, kept apart so that a dispatch allocates nothing.
    pub bindings: Bindings,
    pub constants: Vec<u8>,
    /// Memory that kernels reach by address.
    pub addressed: Vec<Region>,
    /// Whether it may write memory that the host has mapped.
    pub writes_mapped_memory: bool,
    pub reusable: bool,
    /// Run on the host each time the list has finished, before its semaphores are signalled.
    pub afterwards: Vec<Box<dyn Fn() -> Result<()> + Send + Sync>>,
    /// The back end's form of a reusable list.
    pub lowered: OnceLock<Native>,
    /// A region keeps its memory, but a host's allocator would hand a released buffer out again.
    pub buffers: Vec<Ref<Buffer>>,
}

/// A list's arrays are kept for the next one, so that recording neither allocates nor faults pages in.
type Arrays = (Vec<Command>, Bindings, Vec<u8>);
static SPARE: Mutex<Vec<Arrays>> = Mutex::new(Vec::new());
const MAX_SPARE: usize = 8;
const MAX_SPARE_COMMANDS: usize = 1 << 14;

impl CommandList {
    pub fn new(reusable: bool) -> Self {
        let mut list = Self::default();
        list.reusable = reusable;
        // A reusable list may live for ever, and would keep a large array from the others.
        if let Some(arrays) = SPARE.lock().pop_if(|_| !reusable) {
            (list.commands, list.bindings, list.constants) = arrays;
        }
        list
    }

    pub fn dispatch_count(&self) -> usize {
        self.commands.iter().filter(|command| matches!(command, Command::Dispatch(_))).count()
    }
}

impl Drop for CommandList {
    fn drop(&mut self) {
        // The back end's form goes before the objects that it refers to.
        self.lowered.take();
        self.commands.clear();
        self.bindings.clear();
        self.constants.clear();
        let mut spare = SPARE.lock();
        if spare.len() < MAX_SPARE && (1..=MAX_SPARE_COMMANDS).contains(&self.commands.capacity()) {
            spare.push((take(&mut self.commands), take(&mut self.bindings), take(&mut self.constants)));
        }
    }
}

pub enum Command {
    /// What follows waits for what came before. The back end works out which accesses are involved.
    Barrier,
    /// The region is aligned to 4 bytes.
    Fill(Region, u32),
    Copy {
        source: Region,
        target: Region,
    },
    Dispatch(Dispatch),
    /// Readies a new image, and zeroes it.
    ClearImage(Arc<Image>),
    /// The region holds every texel, tightly packed.
    CopyToImage(Region, Arc<Image>),
    CopyFromImage(Arc<Image>, Region),
}

/// What a dispatch has at one binding.
#[derive(Clone)]
pub enum Descriptor {
    Buffer(Region),
    Image(Arc<Image>),
    Sampler(Arc<Sampler>),
    Combined(Arc<Image>, Arc<Sampler>),
    Texels(Arc<Texels>),
}

pub struct Dispatch {
    pub pipeline: Arc<Pipeline>,
    /// In the order of the pipeline's bindings.
    pub bindings: Range<usize>,
    pub constants: Range<usize>,
    pub grid: Grid,
}

#[derive(Clone)]
pub enum Grid {
    Counts([u32; 3]),
    /// Three 32-bit counts, read when the dispatch runs.
    Indirect(Region),
}
