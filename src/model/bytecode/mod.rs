//! Reads a `.vmfb`'s program, and verifies all of its code. It needs no device.

mod arithmetic;
pub mod convention;
mod decode;
pub mod instruction;
pub mod operands;

use super::limits;
use crate::base::{Context, Result};
use crate::program::generated::vmfb as schema;
use crate::program::vmfb;
use convention::Convention;
use instruction::{Function, Type};
use operands::{Operands, check_index};
use std::ops::RangeInclusive;

/// Opcodes were only ever added, so one decoder reads them all.
const VERSIONS: RangeInclusive<u32> = 15..=17;
/// The bit of an import's or a dependency's flags.
const OPTIONAL: u32 = 2;

/// A verified program. It does not refer to the file that it was read from.
pub struct Module {
    pub dependencies: Vec<Dependency>,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
    pub functions: Vec<Function>,
    pub global_bytes: usize,
    pub global_references: usize,
}

pub struct Dependency {
    pub name: String,
    pub least_version: u32,
    pub is_optional: bool,
}

pub struct Import {
    /// With its module's, as in `hal.fence.await`.
    pub name: String,
    pub convention: Convention,
    pub is_optional: bool,
}

pub struct Export {
    pub name: String,
    pub function: usize,
    pub convention: Convention,
    /// The attribute `iree.abi.declaration`: the function's source types, as text.
    pub declaration: Option<String>,
    /// Its last two arguments are a fence to wait for and one to signal.
    pub takes_fences: bool,
}

impl Module {
    /// Also gives the file's constant segments.
    pub fn read(bytes: &[u8]) -> Result<(Self, Vec<&[u8]>)> {
        let (root, segments) = vmfb::open(bytes)?;
        let (major, minor) = (root.bytecode_version() >> 16, root.bytecode_version() & 0xFFFF);
        ensure!(
            VERSIONS.contains(&major),
            Unimplemented,
            "the bytecode has version {major}.{minor}; those supported are {} to {}, from IREE's compilers of \
             July 2024 to 3.14",
            VERSIONS.start(),
            VERSIONS.end()
        );
        let (global_bytes, global_references) = root.state().map_or((0, 0), |it| (it.bytes(), it.references()));
        let (global_bytes, global_references) = (global_bytes as usize, global_references as usize);
        limits::check("the size of the globals in bytes", global_bytes, limits::GLOBAL_BYTES)?;
        let (descriptors, signatures) = (root.functions().unwrap_or_default(), root.signatures().unwrap_or_default());
        for (table, count) in [
            ("functions", descriptors.len()),
            ("imports", root.imports().unwrap_or_default().len()),
            ("exports", root.exports().unwrap_or_default().len()),
            ("types", root.types().unwrap_or_default().len()),
            ("constants", segments.len()),
            ("globals", global_references),
        ] {
            limits::check(&format!("the number of {table}"), count, limits::TABLE_ENTRIES)?;
        }
        ensure!(!descriptors.is_empty(), InvalidArgument, "the module has no functions; the file may be damaged");
        let (function_count, signature_count) = (descriptors.len(), signatures.len());
        ensure!(
            function_count == signature_count,
            InvalidArgument,
            "the module has {function_count} functions and {signature_count} signatures"
        );

        let conventions = signatures.iter().map(|signature| convention(Some(signature))).collect::<Result<Vec<_>>>()?;
        let imports = root.imports().into_iter().flatten().map(import).collect::<Result<Vec<_>>>()?;
        let types: Vec<_> =
            root.types().into_iter().flatten().map(|it| r#type(it.name().unwrap_or_default())).collect();
        let tables = decode::Tables {
            types: &types,
            imports: &imports.iter().map(|import| &import.convention).collect::<Vec<_>>(),
            functions: &conventions.iter().collect::<Vec<_>>(),
            segment_count: segments.len(),
            global_bytes,
            global_references,
        };
        let functions = functions(root, &tables, major)?;
        let dependency = |it: schema::Dependency| Dependency {
            name: it.name().unwrap_or_default().into(),
            least_version: it.least_version(),
            is_optional: it.flags() & OPTIONAL != 0,
        };
        let dependencies = root.dependencies().into_iter().flatten().map(dependency).collect();
        let exports = exports(root, bytes.len())?;
        Ok((Self { dependencies, imports, exports, functions, global_bytes, global_references }, segments))
    }

    pub fn export(&self, name: &str) -> Option<&Export> {
        self.exports.iter().find(|export| export.name == name)
    }
}

fn convention(signature: Option<schema::Signature>) -> Result<Convention> {
    Convention::parse(signature.and_then(|signature| signature.convention()).unwrap_or_default())
}

fn import(import: schema::Import) -> Result<Import> {
    let name = import.name().unwrap_or_default();
    let convention = convention(import.signature()).context(|| format!("in the import `{name}`"))?;
    Ok(Import { name: name.into(), convention, is_optional: import.flags() & OPTIONAL != 0 })
}

fn exports(root: schema::Module, file_size: usize) -> Result<Vec<Export>> {
    let signatures = root.signatures().unwrap_or_default();
    let mut described = 0;
    let export = |export: schema::Export| {
        let (name, function) = (export.name().unwrap_or_default(), export.function() as usize);
        check_index("function", function, signatures.len()).context(|| format!("for the export `{name}`"))?;
        let signature = signatures.get(function);
        let attributes = signature.attributes().unwrap_or_default();
        let attribute = |key| attributes.iter().find(|it| it.key() == Some(key)).and_then(|it| it.value());
        let (convention, declaration) = (convention(Some(signature))?, attribute("iree.abi.declaration"));
        // Exports can share a function, so what is kept of them could be the square of the file.
        described += attributes.len() + convention.text.len() + declaration.map_or(0, str::len);
        limits::check("the size of the exports' signatures in bytes", described, 8 * file_size)?;
        let takes_fences = attribute("iree.abi.model") == Some("coarse-fences") || name.ends_with("$async");
        Ok(Export { name: name.into(), function, convention, declaration: declaration.map(Into::into), takes_fences })
    };
    root.exports().into_iter().flatten().map(export).collect()
}

fn functions(root: schema::Module, tables: &decode::Tables, version: u32) -> Result<Vec<Function>> {
    let (code, descriptors) = (root.code().unwrap_or_default().bytes(), root.functions().unwrap_or_default());
    let total = descriptors.iter().map(|it| it.code_length() as usize).sum();
    limits::check("the size of the bytecode in bytes", total, limits::CODE_BYTES)?;
    ensure!(
        total <= code.len(),
        InvalidArgument,
        "the functions claim {total} bytes of code; there are {}",
        code.len()
    );
    let function = |(descriptor, convention): (&schema::Function, &&Convention)| {
        let (offset, length) = (descriptor.code_offset() as usize, descriptor.code_length() as usize);
        let code = code.get(offset..offset + length);
        let read = Operands {
            code: code.ok_or_else(|| error!(InvalidArgument, "its {length} bytes at {offset} are outside the code"))?,
            offset: 0,
            word_count: descriptor.word_count().into(),
            reference_count: descriptor.reference_count().into(),
            trusts_last_use: version > 15,
        };
        decode::function(read, convention, tables)
    };
    let numbered = descriptors.iter().zip(tables.functions).enumerate();
    numbered.map(|(index, parts)| function(parts).context(|| format!("in function {index} of the bytecode"))).collect()
}

fn r#type(name: &str) -> Type {
    match name.trim_start_matches('!') {
        "i8" => Type::Integer(8),
        "i16" => Type::Integer(16),
        "i32" => Type::Integer(32),
        "i64" => Type::Integer(64),
        "f32" => Type::F32,
        "f64" => Type::F64,
        "vm.opaque" | "?" => Type::Any,
        // A list's element type is given again where the list is made.
        name if name.starts_with("vm.list") => Type::Object("vm.list".into()),
        name => Type::Object(name.into()),
    }
}
