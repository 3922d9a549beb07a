//! Entries as files in one folder, which several processes may share.
//!
//! An entry is written under a temporary name and renamed, so a reader sees all of it or none.
//! Only files with the cache's own names are ever removed.

use super::{Kind, MAX_ENTRY, Store};
use crate::Options;
use crate::base::{Context, Result};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const DEFAULT_LIMIT: u64 = 1 << 30;
const TEMPORARY: &str = "halyard-partial-";
/// A temporary file this old was left by a writer that died.
const ABANDONED: Duration = Duration::from_secs(600);

/// A cache folder.
#[derive(Debug)]
pub struct Folder<'a> {
    /// Where it is. It is made when the first entry is stored.
    pub path: &'a Path,
    /// The most bytes that it keeps. The entries used longest ago go first.
    pub limit: u64,
}

/// How much of one kind a folder holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// How many entries.
    pub entries: u64,
    /// Their total size.
    pub bytes: u64,
}

struct Found {
    path: PathBuf,
    /// None for a temporary file.
    kind: Option<Kind>,
    bytes: u64,
    used: SystemTime,
}

/// How many more bytes this process may write to each folder before it looks at the total again.
/// Listing the folder at every write would take time in proportion to its size.
static ALLOWANCE: Mutex<BTreeMap<PathBuf, u64>> = Mutex::new(BTreeMap::new());

impl<'a> Folder<'a> {
    /// The folder that the options name, if any.
    pub fn from_options(options: &'a Options) -> Option<Self> {
        Some(Self { path: options.cache_dir.as_deref()?, limit: options.cache_size.unwrap_or(DEFAULT_LIMIT) })
    }

    fn list(&self) -> Result<Vec<Found>> {
        let files = match fs::read_dir(self.path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            files => files.context(|| format!("reading {}", self.path.display()))?,
        };
        let describe = |file: fs::DirEntry| {
            let (name, metadata) =
                (file.file_name().into_string().ok()?, file.metadata().ok().filter(fs::Metadata::is_file)?);
            let (prefix, _) =
                name.split_once('-').filter(|(_, key)| blake3::Hash::from_hex(key).is_ok()).unwrap_or_default();
            let kind = Kind::ALL.into_iter().find(|kind| kind.name() == prefix);
            (kind.is_some() || name.starts_with(TEMPORARY)).then_some(Found {
                path: file.path(),
                kind,
                bytes: metadata.len(),
                used: metadata.modified().ok()?,
            })
        };
        Ok(files.flatten().filter_map(describe).collect())
    }

    /// What it holds of each kind, in the order of [`Kind::ALL`].
    pub fn usage(&self) -> Result<[Usage; 4]> {
        let mut usage = [Usage::default(); 4];
        for (kind, bytes) in self.list()?.into_iter().filter_map(|found| Some((found.kind?, found.bytes))) {
            usage[kind as usize].entries += 1;
            usage[kind as usize].bytes += bytes;
        }
        Ok(usage)
    }

    /// Removes every entry, and nothing else.
    pub fn clear(&self) -> Result<()> {
        self.list()?.iter().try_for_each(|found| remove(&found.path))
    }

    /// Removes entries until `size` more bytes fit with room to spare, and gives that room.
    fn make_room(&self, size: u64) -> Result<u64> {
        let (mut found, spare) = (self.list()?, self.limit / 16);
        found.sort_by_key(|found| std::cmp::Reverse(found.used));
        let mut kept = size + spare;
        for found in found {
            kept += found.kind.map_or(0, |_| found.bytes);
            let stale = if found.kind.is_some() {
                kept > self.limit
            } else {
                found.used.elapsed().is_ok_and(|age| age > ABANDONED)
            };
            if stale {
                remove(&found.path)?;
            }
        }
        Ok(spare.min(self.limit - size))
    }
}

/// Another process may have got there first.
fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.context(|| format!("removing {}", path.display())),
    }
}

impl Store for Folder<'_> {
    fn load(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.path.join(name);
        // Opening anything else, such as a pipe, could block.
        let Some(metadata) = path.metadata().ok().filter(fs::Metadata::is_file) else { return Ok(None) };
        let (mut file, mut bytes) = (File::open(path)?, vec![0; metadata.len().min(MAX_ENTRY as u64) as usize]);
        file.read_exact(&mut bytes)?;
        // The time orders eviction. A read-only cache evicts nothing.
        file.set_modified(SystemTime::now()).ok();
        Ok(Some(bytes))
    }

    fn store(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let size = bytes.len() as u64;
        ensure!(size <= self.limit, ResourceExhausted, "{size} bytes are over the cache's limit of {}", self.limit);
        fs::create_dir_all(self.path)?;
        let mut allowances = ALLOWANCE.lock();
        let left = allowances.get(self.path).and_then(|allowance| allowance.checked_sub(size));
        allowances.insert(self.path.into(), left.map_or_else(|| self.make_room(size), Ok)?);
        drop(allowances);
        // A plain new file, whose mode follows the umask, so that other users can read a cache that root filled.
        let mut file = tempfile::Builder::new().prefix(TEMPORARY).make_in(self.path, |path| File::create_new(path))?;
        file.write_all(bytes)?;
        file.persist(self.path.join(name)).map_err(std::io::Error::from)?;
        Ok(())
    }
}
