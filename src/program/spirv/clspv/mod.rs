//! clspv's reflection: the instructions of `NonSemantic.ClspvReflection`.
//!
//! `parse` takes them out of the module, `meaning` says what each asks for, and `kernel` checks that
//! against the code of one kernel while it describes it.

mod kernel;
mod meaning;
mod parse;
mod values;

pub use kernel::KernelCode;

use super::outline::Code;
use crate::base::{Error, Result};
use crate::program::limits::Budget;
use crate::program::{ArgumentKind, PrintFormat, Slot, Supply};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// All that a module's reflection says.
#[derive(Default)]
pub struct Reflection {
    /// By name.
    kernels: HashMap<String, Kernel>,
    /// What any kernel may need.
    shared: Vec<Item<Supply>>,
    print_formats: Arc<BTreeMap<u32, PrintFormat>>,
}

struct Kernel {
    origin: Origin,
    function: u32,
    /// Early revisions do not give it.
    argument_count: Option<u32>,
    may_print: bool,
    required_size: Option<(Origin, [u32; 3])>,
    parameters: Vec<Item<Parameter>>,
    supplied: Vec<Item<Supply>>,
}

/// Something that an instruction asks for, and where it goes.
struct Item<T> {
    origin: Origin,
    what: T,
    target: Target,
}

struct Parameter {
    ordinal: u32,
    name: String,
    type_name: String,
    kind: ArgumentKind,
}

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Binding(Slot, Descriptor),
    Push { offset: u32, size: u32 },
    Block { slot: Slot, descriptor: Descriptor, offset: u32, size: u32 },
    Specialization { id: u32, unit: u32 },
}

#[derive(Clone, Copy, PartialEq)]
enum Descriptor {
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
struct Origin {
    name: &'static str,
    /// Counted from the start of the file.
    word: usize,
}

impl Origin {
    fn fault(self, what: impl std::fmt::Display) -> Error {
        error!(InvalidArgument, "clspv's reflection is wrong in {self}: {what}")
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} at word {}", self.name, self.word)
    }
}

/// Reads a module's reflection, if it has any, and removes it.
pub fn extract(words: &mut Vec<u32>, budget: &Budget) -> Result<Option<Reflection>> {
    let Some(found) = parse::Found::new(words) else { return Ok(None) };
    let reflection = meaning::interpret(&found.lines(budget)?, budget)?;
    let stripped = found.stripped();
    drop(found);
    *words = stripped;
    Ok(Some(reflection))
}

impl Reflection {
    /// Checks that every kernel that is described is in the code.
    pub fn check_kernels(&self, code: Code) -> Result<()> {
        let is_there = |name: &str, kernel: &Kernel| code.kernel(name).is_ok_and(|own| own.function == kernel.function);
        let missing = self.kernels.iter().filter(|(name, kernel)| !is_there(name, kernel));
        match missing.min_by_key(|(_, kernel)| kernel.origin.word) {
            Some((name, Kernel { origin, function, .. })) => {
                Err(origin.fault(format_args!("%{function} is not a compute entry point named `{name}`")))
            }
            None => Ok(()),
        }
    }
}
