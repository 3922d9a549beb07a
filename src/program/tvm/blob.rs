//! The bytes that TVM serialises modules to. They have no version, so the layout is the one that
//! accounts for every byte.

use super::{DataType, Function};
use crate::base::{Result, text};
use crate::program::contents::Piece;
use crate::program::limits;
use std::collections::{HashMap, HashSet};

/// How a `.vulkan` file starts.
pub const FILE_MAGIC: [u8; 4] = 0x0270_0027_u32.to_le_bytes();

/// Each kernel's name and parameters.
pub type Infos = Vec<(String, Vec<DataType>)>;

#[derive(Clone, Copy)]
struct Dialect {
    /// Function info ends with a tag for each parameter, from TVM 0.21.
    extra_tags: bool,
    /// A shader is wrapped as bytes, from TVM 0.24.
    wrapped: bool,
}

/// Newest first.
const LAYOUTS: [Dialect; 3] = [
    Dialect { extra_tags: true, wrapped: true },
    Dialect { extra_tags: true, wrapped: false },
    Dialect { extra_tags: false, wrapped: false },
];

/// There is no magic number, but a blob starts with two small numbers and soon names a module's kind.
pub fn is_blob(bytes: &[u8]) -> bool {
    let starts_well = matches!(bytes, [_, _, _, _, 0, 0, 0, 0, _, _, 0, 0, 0, 0, 0, 0, ..]);
    let names = |kind: &str| {
        let spelled = [&(kind.len() as u64).to_le_bytes(), kind.as_bytes()].concat();
        bytes.windows(spelled.len()).take(1024).any(|window| window == spelled)
    };
    starts_well
        && (bytes[..8] == (bytes.len() as u64 - 8).to_le_bytes() || ["_lib", "vulkan", "webgpu"].into_iter().any(names))
}

#[derive(Clone)]
struct Cursor<'a> {
    rest: &'a [u8],
    /// Of `rest`, in the blob.
    offset: usize,
}

impl<'a> Cursor<'a> {
    fn take(&mut self, count: u64, size: u64, what: &str) -> Result<Self> {
        let (offset, left, wanted) = (self.offset, self.rest.len(), u128::from(count) * u128::from(size));
        let taken = usize::try_from(wanted).ok().and_then(|wanted| self.rest.split_off(..wanted)).ok_or_else(|| {
            error!(
                InvalidArgument,
                "the TVM module is cut short or damaged: {what} at byte {offset} needs {wanted} bytes, and {left} are left"
            )
        })?;
        self.offset += taken.len();
        Ok(Self { rest: taken, offset })
    }

    fn number(&mut self, what: &str) -> Result<u64> {
        Ok(u64::from_le(bytemuck::pod_read_unaligned(self.take(1, 8, what)?.rest)))
    }

    /// A count, then that many items of `size` bytes.
    fn vector(&mut self, size: u64, what: &str) -> Result<Self> {
        let count = self.number(what)?;
        self.take(count, size, what)
    }

    fn text(&mut self, what: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(self.vector(1, what)?.rest).into_owned())
    }

    fn map<T>(&mut self, what: &str, value: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<(String, T)>> {
        let mut pairs = Vec::new();
        for _ in 0..self.number(what)? {
            pairs.push((self.text("a kernel's name")?, value(self)?));
            limits::check("the number of kernels", pairs.len(), limits::ENTRY_POINTS)?;
        }
        Ok(pairs)
    }

    fn finish(self) -> Result<()> {
        let (offset, left) = (self.offset, self.rest.len());
        ensure!(left == 0, InvalidArgument, "the TVM module has {left} bytes left over at byte {offset}");
        Ok(())
    }

    fn parameters(&mut self, layout: Dialect) -> Result<Vec<DataType>> {
        self.vector(1, "a function's name")?;
        let types = self.vector(4, "a list of parameter types")?.rest.as_chunks().0.iter();
        for _ in 0..self.number("a list of launch tags")? {
            self.vector(1, "a launch tag")?;
        }
        if layout.extra_tags {
            self.vector(4, "a list of parameter tags")?;
        }
        Ok(types
            .map(|&[code, bits, low, high]| DataType { code, bits, lanes: u16::from_le_bytes([low, high]) })
            .collect())
    }

    /// The code, and whether its scalars are in a uniform buffer.
    fn shader(&mut self) -> Result<(Piece<'a>, bool)> {
        let flags = self.take(1, 4, "a shader's flags")?.rest;
        Ok((Piece::Spirv(self.vector(4, "a shader's code")?.rest), flags[0] & 1 != 0))
    }

    fn payload(&mut self, kind: &str, layout: Dialect) -> Result<Vec<Function<'a>>> {
        if kind == "vulkan" {
            self.vector(1, "the module's format")?;
        }
        let infos = self.map("the list of functions", |cursor| cursor.parameters(layout))?;
        let shaders = self.map("the list of shaders", |cursor| match kind {
            "webgpu" => Ok((Piece::Wgsl(cursor.vector(1, "a shader's text")?.rest), true)),
            _ if layout.wrapped => cursor.whole("a shader", Cursor::shader),
            _ => cursor.shader(),
        })?;
        join(infos, shaders)
    }

    /// Reads all of something that is preceded by its length.
    fn whole<T>(&mut self, what: &str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut inner = self.vector(1, what)?;
        let value = read(&mut inner)?;
        inner.finish().map(|()| value)
    }

    fn modules(&mut self, layout: Dialect) -> Result<Vec<Function<'a>>> {
        // Today's blob starts with the import tree, whose first row is at 0. Up to TVM 0.21 a kind's
        // length is there, the tree is an entry, and payloads have no length.
        let is_framed = self.rest.get(8..16) == Some(&[0; 8]);
        let count = if is_framed { self.import_tree()? } else { self.number("the number of modules")? };
        let (mut functions, mut others) = (Vec::new(), Vec::new());
        for _ in 0..count {
            let kind = self.text("a module's kind")?;
            match kind.as_str() {
                "_lib" => {}
                "_import_tree" if !is_framed => drop(self.import_tree()?),
                "vulkan" | "webgpu" if is_framed => {
                    functions.extend(self.whole("a module", |it| it.payload(&kind, layout))?)
                }
                "vulkan" | "webgpu" => functions.extend(self.payload(&kind, layout)?),
                _ if is_framed => others.push(self.vector(1, "a module").map(|_| kind)?),
                _ => fail!(
                    Unimplemented,
                    "the TVM module holds one of kind `{kind}`, which in the layout of TVM 0.21 and earlier cannot be \
                     skipped; build only for the target vulkan or webgpu"
                ),
            }
        }
        ensure!(
            !functions.is_empty(),
            Unimplemented,
            "the TVM module has no kernel of kind `vulkan` or `webgpu` (other kinds: {}); build for one of those targets",
            text::list(others)
        );
        Ok(functions)
    }

    /// Gives the number of modules.
    fn import_tree(&mut self) -> Result<u64> {
        let rows = self.vector(8, "the import tree")?.rest.len() / 8;
        self.vector(8, "the import tree")?;
        Ok(rows.saturating_sub(1) as u64)
    }
}

fn join<'a>(infos: Infos, shaders: Vec<(String, (Piece<'a>, bool))>) -> Result<Vec<Function<'a>>> {
    let mut shaders: HashMap<_, _> = shaders.into_iter().collect();
    let function = |(name, parameters): (String, _)| {
        let Some((code, scalars_in_uniform)) = shaders.remove(&name) else {
            fail!(InvalidArgument, "the TVM module describes a kernel `{name}`, but has no code for it");
        };
        Ok(Function { name, parameters, code, scalars_in_uniform })
    };
    let functions = infos.into_iter().map(function).collect::<Result<_>>()?;
    if let Some(name) = shaders.keys().min() {
        fail!(InvalidArgument, "the TVM module has code for a kernel `{name}`, but does not describe it");
    }
    Ok(functions)
}

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Function<'_>>> {
    let attempt = |layout| {
        let mut cursor = Cursor { rest: bytes, offset: 0 };
        let functions = cursor.whole("the module", |cursor| cursor.modules(layout))?;
        cursor.finish().map(|()| functions)
    };
    let [newest, older @ ..] = LAYOUTS;
    let functions = attempt(newest).or_else(|error| older.into_iter().find_map(|it| attempt(it).ok()).ok_or(error))?;
    let mut names = HashSet::new();
    if let Some(Function { name, .. }) = functions.iter().find(|function| !names.insert(&function.name)) {
        fail!(InvalidArgument, "the TVM module has two kernels named `{name}`");
    }
    Ok(functions)
}

/// A `.vulkan` file, which has only the code.
pub(super) fn read_file(bytes: &[u8], infos: Infos) -> Result<Vec<Function<'_>>> {
    let mut cursor = Cursor { rest: bytes, offset: 0 };
    cursor.take(1, 4, "the magic number")?;
    let shaders = cursor.map("the list of shaders", Cursor::shader)?;
    cursor.finish()?;
    ensure!(!shaders.is_empty(), InvalidArgument, "the TVM module has no kernel");
    join(infos, shaders)
}
