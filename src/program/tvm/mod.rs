//! TVM's saved modules, of kind `vulkan` and `webgpu`.
//!
//! `library` finds the blob in what `export_library` writes, `blob` and `meta` list its kernels, and
//! `arguments` says where their parameters go.

mod arguments;
mod blob;
mod dtype;
mod function;
mod library;
mod meta;
mod write;

pub(super) use blob::{FILE_MAGIC, is_blob};
use function::Function;
pub(super) use library::{in_archive, in_object};
pub use write::{Kernel, write_module};

use super::contents::Contents;
use super::{Format, Program};
use crate::Options;
use crate::base::{Context, Result, text};
use dtype::DataType;

/// Loads a bare blob.
pub(super) fn load(bytes: &[u8], options: &Options) -> Result<Program> {
    assemble(&blob::read(bytes)?, options)
}

/// Loads a `.vulkan` file, given the text of its `.tvm_meta.json`.
pub(super) fn load_with_meta(bytes: &[u8], meta: &[u8], options: &Options) -> Result<Program> {
    assemble(&blob::read_file(bytes, meta::read(meta).context(|| "in the .tvm_meta.json".to_string())?)?, options)
}

fn assemble(functions: &[Function], options: &Options) -> Result<Program> {
    let pieces = functions.iter().map(|function| function.code).collect();
    let mut program = Contents { format: Format::Tvm, pieces, exports: None }.load(None, options)?;
    let found = std::mem::take(&mut program.entry_points);
    for (function, own) in functions.iter().zip(found.chunk_by(|first, second| first.module == second.module)) {
        let name = &function.name;
        // TVM once gave every kernel for WebGPU the entry point `main`.
        let entry = [name, "main"].iter().find_map(|&symbol| own.iter().find(|entry| entry.symbol == symbol));
        let mut entry = entry.cloned().ok_or_else(|| {
            let symbols = text::list(own.iter().map(|entry| &entry.symbol));
            error!(
                InvalidArgument,
                "the code of kernel `{name}` has no entry point `{name}` or `main`; it has {symbols}"
            )
        })?;
        entry.name.clone_from(name);
        arguments::describe(&program, function, &mut entry).context(|| format!("in kernel `{name}`"))?;
        program.entry_points.push(entry);
    }
    Ok(program)
}
