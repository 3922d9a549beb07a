//! The largest inputs that are accepted. Past one of these, loading is `RESOURCE_EXHAUSTED`.

use super::EntryPoint;
use crate::base::Result;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Bytes in an executable, and in all of its modules together.
pub const BYTES: usize = 256 << 20;
/// Bytes in a `.vmfb`, most of which may be a model's weights.
pub const VMFB_BYTES: usize = u32::MAX as usize;
/// Arguments of one kernel.
pub const ARGUMENTS: usize = 1 << 16;
/// Modules in an executable.
pub const MODULES: usize = 1 << 16;
/// Entry points in an executable.
pub const ENTRY_POINTS: usize = 1 << 16;
/// Buffers in one kernel's address table.
pub const ADDRESSES: usize = 1 << 12;
/// A SPIR-V module's id bound, as the specification's universal limits have it.
pub const SPIRV_IDS: usize = (1 << 22) - 1;
/// Selections and loops that are open at once in SPIR-V that is validated. A loop counts twice.
pub const SPIRV_NESTING: usize = 256;
/// Blocks in one function of SPIR-V that is validated.
pub const SPIRV_BLOCKS: usize = 1 << 15;
/// Functions in one chain of calls in SPIR-V that is validated.
pub const SPIRV_CALLS: usize = 256;
/// Bytes in one WGSL module.
pub const WGSL_BYTES: usize = 16 << 20;
/// Brackets of any kind that are open at once in WGSL.
pub const WGSL_NESTING: usize = 256;
/// Operators on one path through a WGSL expression, with the `else` branches around it.
pub const WGSL_CHAIN: usize = 8192;
/// Declarations at the top level of a WGSL module.
pub const WGSL_DECLARATIONS: usize = 1 << 15;
/// Tokens in one WGSL function, and outside all functions together. naga takes time that grows
/// with their square.
pub const WGSL_TOKENS: usize = 1 << 18;
/// Expressions and statements in WGSL's functions, counted once for each kind of place that a pointer parameter is given.
pub const WGSL_COPIES: usize = 1 << 22;
/// Members in a type, with those of each member counted wherever it appears. Validators visit them all.
pub const TYPE_PARTS: usize = 1 << 16;
/// Values in one SPIR-V constant, and in WGSL's constants over all their uses, with those of each
/// element counted wherever it appears. Compilers write them all out.
pub const CONSTANT_PARTS: usize = 1 << 22;
/// Bytes in one WGSL uniform variable.
pub const WGSL_UNIFORM_BYTES: usize = 4 << 20;
/// Levels of structures, arrays and pointers in a type.
pub const TYPE_DEPTH: usize = 255;
/// Functions, variables and constants, counted once for each entry point that reaches them.
pub const REFLECTED_ITEMS: usize = 1 << 24;

pub(super) fn check(what: &str, value: usize, limit: usize) -> Result<()> {
    ensure!(value <= limit, ResourceExhausted, "{what} is {value}; the limit is {limit}");
    Ok(())
}

/// Entry points can share code, so what is reported of them could be the square of the input.
#[derive(Default)]
pub(super) struct Budget(AtomicUsize);

impl Budget {
    pub fn spend(&self, items: usize) -> Result<()> {
        let spent = self.0.fetch_add(items, Ordering::Relaxed) + items;
        check("the count of functions, variables and constants over all entry points", spent, REFLECTED_ITEMS)
    }

    pub fn spend_on(&self, entry: &EntryPoint) -> Result<()> {
        let bindings = entry.bindings.iter().map(|binding| &binding.name);
        let constants = entry.specializations.iter().map(|constant| &constant.name);
        let arguments = entry.arguments.iter().flat_map(|argument| [&argument.name, &argument.type_name]);
        self.spend(
            bindings.chain(constants).chain(arguments).chain(&entry.features).map(|name| 1 + name.len() / 32).sum(),
        )
    }
}
/// Elements in an array of buffers, images or samplers.
pub const DESCRIPTOR_ARRAY: usize = 1024;
