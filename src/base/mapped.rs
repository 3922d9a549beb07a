//! Files that are mapped rather than read, so that large ones take no memory of their own.

use super::Result;
use super::errno::file_failure;
use std::path::Path;

pub struct MappedFile(memmap2::Mmap);

impl MappedFile {
    /// The file must not change or shrink while it is mapped. The manual says so wherever a path leads here.
    pub fn open(path: &Path) -> Result<Self> {
        let failure = |cause| file_failure("read", path, cause);
        // Opening a pipe would wait for its writer.
        let is_file = path.metadata().map_err(failure)?.is_file();
        ensure!(is_file, InvalidArgument, "cannot map {}: it is not a regular file", path.display());
        let file = std::fs::File::open(path).map_err(failure)?;
        // SAFETY: the mapping is read-only, and the caller keeps the file as it is.
        unsafe { memmap2::Mmap::map(&file) }.map(Self).map_err(failure)
    }

    /// Gives back the pages that hold `part`, if it lies in this file. They are read again if they are needed.
    pub fn evict(&self, part: &[u8]) {
        let offset = part.as_ptr().addr().wrapping_sub(self.as_ptr().addr());
        if offset < self.len() && part.len() <= self.len() - offset {
            #[cfg(unix)]
            // SAFETY: the mapping is shared and read-only, so dropping its pages changes none of its bytes.
            unsafe { self.0.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, offset, part.len()) }.ok();
        }
    }
}

impl std::ops::Deref for MappedFile {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
