//! A content-addressed cache of what is slow to compute.
//!
//! A key is a hash of every input and of this library's version, so an entry of another version is
//! never found. An entry carries a checksum that covers its key. Whatever goes wrong in a store,
//! the result is a miss, which only costs time.

mod folder;

pub use crate::base::store::Store;
pub use folder::{Folder, Usage};

use crate::Options;
use crate::base::Result;
use std::sync::atomic::{AtomicU64, Ordering};

/// Raised when an entry's meaning changes without a new library version.
const FORMAT: &str = "1";
const CHECKSUM: usize = blake3::OUT_LEN;
/// Larger results are not worth keeping, and no store is asked to read more.
pub const MAX_ENTRY: usize = 256 << 20;

/// What an entry holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// That a SPIR-V module is valid.
    Verdict,
    /// Code in another language, or a compiled model.
    Translation,
    /// What clspv made of some source.
    Clspv,
    /// A driver's compiled pipeline.
    Pipeline,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Verdict, Self::Translation, Self::Clspv, Self::Pipeline];

    /// How its entries' names begin.
    pub fn name(self) -> &'static str {
        ["verdict", "translation", "clspv", "pipeline"][self as usize]
    }
}

/// What this process has asked of the cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Entries found whole.
    pub hits: u64,
    /// Entries missing, damaged or unreadable.
    pub misses: u64,
    /// Entries written.
    pub stores: u64,
}

static COUNTS: [[AtomicU64; 3]; 4] = [const { [const { AtomicU64::new(0) }; 3] }; 4];

/// The counts for one kind of entry.
pub fn counts(kind: Kind) -> Counts {
    let [hits, misses, stores] = COUNTS[kind as usize].each_ref().map(|count| count.load(Ordering::Relaxed));
    Counts { hits, misses, stores }
}

/// One key's place in the cache.
pub(crate) struct Entry<'a> {
    options: &'a Options,
    kind: Kind,
    key: blake3::Hash,
}

impl<'a> Entry<'a> {
    /// None if nothing is cached. `inputs` is everything that the result depends on.
    pub fn new(options: &'a Options, kind: Kind, inputs: &[&[u8]]) -> Option<Self> {
        if options.cache_store.is_none() && options.cache_dir.is_none() {
            return None;
        }
        let mut hasher = blake3::Hasher::new();
        let version = [env!("CARGO_PKG_VERSION"), env!("HALYARD_SOURCE_HASH"), FORMAT, kind.name()].map(str::as_bytes);
        for input in version.iter().chain(inputs) {
            hasher.update(&(input.len() as u64).to_le_bytes()).update(input);
        }
        Some(Self { options, kind, key: hasher.finalize() })
    }

    fn with_store<T>(&self, action: impl FnOnce(&dyn Store, &str) -> Result<T>) -> Option<T> {
        let name = format!("{}-{}", self.kind.name(), self.key.to_hex());
        let result = match &self.options.cache_store {
            Some(store) => action(&**store, &name),
            None => action(&Folder::from_options(self.options)?, &name),
        };
        result.inspect_err(|error| log!(Warning, "cache entry {name}: {error}")).ok()
    }

    fn checksum(&self, value: &[u8]) -> blake3::Hash {
        blake3::keyed_hash(self.key.as_bytes(), value)
    }

    pub fn load(&self) -> Option<Vec<u8>> {
        let value = self.with_store(|store, name| store.load(name)).flatten().and_then(|mut bytes| {
            let checksum = bytes.split_off(bytes.len().checked_sub(CHECKSUM)?);
            (self.checksum(&bytes) == checksum[..]).then_some(bytes)
        });
        COUNTS[self.kind as usize][usize::from(value.is_none())].fetch_add(1, Ordering::Relaxed);
        value
    }

    pub fn store(&self, value: &[u8]) {
        let write =
            |store: &dyn Store, name: &str| store.store(name, &[value, self.checksum(value).as_bytes()].concat());
        if value.len() + CHECKSUM <= MAX_ENTRY && self.with_store(write).is_some() {
            COUNTS[self.kind as usize][2].fetch_add(1, Ordering::Relaxed);
        }
    }
}

/// The cached result for these inputs, or else `compute`'s, which is then cached. Errors never are.
pub(crate) fn remember<T: serde::Serialize + serde::de::DeserializeOwned>(
    options: &Options,
    kind: Kind,
    inputs: &[&[u8]],
    compute: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let Some(entry) = Entry::new(options, kind, inputs) else { return compute() };
    if let Some(value) = entry.load().and_then(|bytes| postcard::from_bytes(&bytes).ok()) {
        return Ok(value);
    }
    let value = compute()?;
    if let Ok(bytes) = postcard::to_stdvec(&value) {
        entry.store(&bytes);
    }
    Ok(value)
}
