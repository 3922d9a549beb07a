//! What clspv's reflection says of a module's kernels.

use crate::base::Error;
use crate::program::{ArgumentKind, PrintFormat, Slot, Supply};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// All that a module's reflection says.
#[derive(Default)]
pub struct Reflection {
    /// By name.
    pub(super) kernels: HashMap<String, KernelRecord>,
    /// What any kernel may need.
    pub(super) shared: Vec<Item<Supply>>,
    pub(super) print_formats: Arc<BTreeMap<u32, PrintFormat>>,
}

pub(super) struct KernelRecord {
    pub(super) origin: Origin,
    pub(super) function: u32,
    /// Early revisions do not give it.
    pub(super) argument_count: Option<u32>,
    pub(super) may_print: bool,
    pub(super) required_size: Option<(Origin, [u32; 3])>,
    pub(super) parameters: Vec<Item<Parameter>>,
    pub(super) supplied: Vec<Item<Supply>>,
}

/// Something that an instruction asks for, and where it goes.
pub(super) struct Item<T> {
    pub(super) origin: Origin,
    pub(super) what: T,
    pub(super) target: Target,
}

pub(super) struct Parameter {
    pub(super) ordinal: u32,
    pub(super) name: String,
    pub(super) type_name: String,
    pub(super) kind: ArgumentKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Binding(Slot, Descriptor),
    Push { offset: u32, size: u32 },
    Block { slot: Slot, descriptor: Descriptor, offset: u32, size: u32 },
    Specialization { id: u32, unit: u32 },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Descriptor {
    Storage,
    Uniform,
    SampledImage,
    StorageImage,
    Sampler,
    StorageTexels,
    UniformTexels,
}

/// Which instruction something came from.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub(super) name: &'static str,
    /// Counted from the start of the file.
    pub(super) word: usize,
}

impl Origin {
    pub(super) fn fault(self, what: impl std::fmt::Display) -> Error {
        error!(InvalidArgument, "clspv's reflection is wrong in {self}: {what}")
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} at word {}", self.name, self.word)
    }
}
