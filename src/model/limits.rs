//! The most that a model may ask for. Past one of these, the result is `RESOURCE_EXHAUSTED`.

use crate::base::Result;

/// Bytes of bytecode in all of a module's functions.
pub const CODE_BYTES: usize = 64 << 20;
/// Entries in each of a module's tables: functions, imports, exports, types, constants and globals.
pub const TABLE_ENTRIES: usize = 1 << 20;
/// Bytes in a module's scalar globals.
pub const GLOBAL_BYTES: usize = 16 << 20;
/// Calls that are under way at once.
pub const CALL_DEPTH: usize = 10_000;
/// Registers in all of those calls together.
pub const STACK_REGISTERS: usize = 1 << 22;
/// Bytes of host memory in a model's lists, byte buffers and recorded commands together.
pub const HEAP_BYTES: usize = 256 << 20;
/// Lists inside one another.
pub const LIST_DEPTH: usize = 64;
/// Unsignalled fences that are joined into one.
pub const JOINED_FENCES: usize = 1 << 12;
/// Steps in a module's initialiser, which has no deadline. An instruction is one step, and an import 16.
pub const INITIALIZER_STEPS: usize = 1 << 26;
/// Parameters in one file.
pub const PARAMETERS: usize = 1 << 20;
/// Bytes in a parameter's name.
pub const KEY_BYTES: usize = 1 << 10;

pub fn check(what: &str, value: usize, limit: usize) -> Result<()> {
    ensure!(value <= limit, ResourceExhausted, "{what} is {value}; the limit is {limit}");
    Ok(())
}
