//! Parameters: named bytes, such as weights, that are kept outside a model.

mod entry;
mod formats;
mod irpa;
pub mod spans;

use crate::base::mapped::MappedFile;
use crate::base::views::check_range;
use crate::base::{Context, Result, helpers, text};
use entry::Entry;
use parking_lot::RwLock;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// Parameters are read in pieces of this size, and each piece's pages are let go before the next is read.
pub const PIECE: usize = 16 << 20;

/// The weights that models load by scope and key. Clones share them.
#[derive(Clone, Default)]
pub struct Parameters(Arc<RwLock<BTreeMap<String, Scope>>>);

type Scope = BTreeMap<String, Parameter>;

#[derive(Clone)]
pub(crate) enum Parameter {
    Mapped(Arc<MappedFile>, Range<usize>),
    Repeated { pattern: Arc<[u8]>, length: usize },
    Owned(Arc<Vec<u8>>),
}

impl Parameters {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds those of an .irpa, .safetensors or GGUF file to a scope, which may be empty. A key that the scope
    /// has already is refused. The file is mapped, and must not change while anything holds these parameters.
    pub fn add_file(&self, scope: &str, path: &Path) -> Result<()> {
        let file = Arc::new(MappedFile::open(path)?);
        let parameter = |entry| match entry {
            Entry::Stored(range) => Parameter::Mapped(file.clone(), range),
            Entry::Repeated { pattern, length } => Parameter::Repeated { pattern: pattern.into(), length },
        };
        helpers::on_large_stack(|| formats::read(&file))
            .and_then(|entries| self.add_all(scope, entries.into_iter().map(|(key, entry)| (key, parameter(entry)))))
            .context(|| format!("in {}", path.display()))
    }

    /// Adds a copy of some bytes as one parameter.
    pub fn add(&self, scope: &str, key: &str, bytes: &[u8]) -> Result<()> {
        self.add_all(scope, [(key.into(), Parameter::Owned(bytes.to_vec().into()))])
    }

    /// Adds all of them, or none.
    fn add_all(&self, scope: &str, parameters: impl IntoIterator<Item = (String, Parameter)>) -> Result<()> {
        let (mut scopes, mut added) = (self.0.write(), Scope::new());
        for (key, parameter) in parameters {
            let is_taken = added.contains_key(&key) || scopes.get(scope).is_some_and(|held| held.contains_key(&key));
            ensure!(!is_taken, AlreadyExists, "scope `{scope}` is given the parameter `{key:.200}` twice");
            added.insert(key, parameter);
        }
        scopes.entry(scope.into()).or_default().extend(added);
        Ok(())
    }

    /// How many bytes a parameter has.
    pub fn byte_length(&self, scope: &str, key: &str) -> Result<usize> {
        self.find(scope, key).map(|parameter| parameter.len())
    }

    /// Copies a parameter's first bytes, with any changes that models have made to it.
    pub fn read(&self, scope: &str, key: &str, bytes: &mut [u8]) -> Result<()> {
        self.find(scope, key)?.read_into(bytes).context(|| name(scope, key))
    }

    pub(crate) fn find(&self, scope: &str, key: &str) -> Result<Parameter> {
        let scopes = self.0.read();
        let Some(held) = scopes.get(scope) else {
            let given = text::list(scopes.keys());
            fail!(NotFound, "{} is needed, and that scope has no file; the scopes given are {given}", name(scope, key))
        };
        let missing =
            || error!(NotFound, "{} is missing; that scope has {}", name(scope, key), text::list(held.keys()));
        held.get(key).cloned().ok_or_else(missing)
    }

    /// Changes a range of a parameter in memory. Its file is never written.
    pub(crate) fn write(&self, scope: &str, key: &str, offset: usize, bytes: &[u8]) -> Result<()> {
        let length = self.byte_length(scope, key)?;
        check_range(&name(scope, key), offset, bytes.len(), length)?;
        let mut scopes = self.0.write();
        let Some(parameter) = scopes.get_mut(scope).and_then(|held| held.get_mut(key)) else { return Ok(()) };
        if !matches!(parameter, Parameter::Owned(_)) {
            let mut contents = Vec::new();
            contents
                .try_reserve_exact(length)
                .map_err(|_| error!(ResourceExhausted, "no memory for {length} bytes"))?;
            contents.resize(length, 0);
            parameter.read_into(&mut contents)?;
            *parameter = Parameter::Owned(contents.into());
        }
        if let Parameter::Owned(contents) = parameter {
            Arc::make_mut(contents)[offset..][..bytes.len()].copy_from_slice(bytes);
        }
        Ok(())
    }
}

/// What messages call a parameter.
pub fn name(scope: &str, key: &str) -> String {
    format!("the parameter `{key}` of scope `{scope}`")
}

impl Parameter {
    pub fn len(&self) -> usize {
        match self {
            Self::Mapped(_, range) => range.len(),
            Self::Repeated { length, .. } => *length,
            Self::Owned(bytes) => bytes.len(),
        }
    }

    fn read_into(&self, bytes: &mut [u8]) -> Result<()> {
        self.for_each_piece(0, bytes.len(), |start, piece| {
            bytes[start..][..piece.len()].copy_from_slice(piece);
            Ok(())
        })
    }

    /// Gives `visit` each piece of a range, with its distance from the range's start.
    pub fn for_each_piece(
        &self,
        offset: usize,
        length: usize,
        mut visit: impl FnMut(usize, &[u8]) -> Result<()>,
    ) -> Result<()> {
        check_range("the parameter", offset, length, self.len())?;
        for start in (0..length).step_by(PIECE) {
            let (first, size) = (offset + start, PIECE.min(length - start));
            match self {
                Self::Mapped(file, range) => {
                    let piece = &file[range.start + first..][..size];
                    visit(start, piece)?;
                    file.evict(piece);
                }
                Self::Repeated { pattern, .. } => {
                    visit(start, &pattern.repeat(size / pattern.len() + 2)[first % pattern.len()..][..size])?
                }
                Self::Owned(bytes) => visit(start, &bytes[first..][..size])?,
            }
        }
        Ok(())
    }
}
