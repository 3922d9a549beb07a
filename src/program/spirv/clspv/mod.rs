//! clspv's reflection: the instructions of `NonSemantic.ClspvReflection`.
//!
//! `parse` takes them out of the module, `meaning` says what each asks for, and `kernel` checks that
//! against the code of one kernel while it describes it.

mod kernel;
mod meaning;
mod parse;
mod reflection;
mod values;

pub use kernel::KernelCode;
pub use reflection::Reflection;
use reflection::{Descriptor, Item, KernelRecord, Origin, Parameter, Target};

use super::outline::SpirvView;
use crate::base::Result;
use crate::program::limits::Budget;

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
    pub fn check_kernels(&self, code: SpirvView) -> Result<()> {
        let is_there =
            |name: &str, kernel: &KernelRecord| code.kernel(name).is_ok_and(|own| own.function == kernel.function);
        let missing = self.kernels.iter().filter(|(name, kernel)| !is_there(name, kernel));
        match missing.min_by_key(|(_, kernel)| kernel.origin.word) {
            Some((name, KernelRecord { origin, function, .. })) => {
                Err(origin.fault(format_args!("%{function} is not a compute entry point named `{name}`")))
            }
            None => Ok(()),
        }
    }
}
