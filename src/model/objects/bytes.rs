//! Byte buffers in host memory, which IREE calls `vm.buffer`.

use super::heap::{Charge, Heap};
use crate::base::Result;
use crate::base::views::check_range;
use parking_lot::Mutex;
use std::borrow::Cow;
use std::sync::Arc;

/// The contents of a module's constant segments: the file's own bytes while it is being loaded, and
/// afterwards copies of those that are still needed.
pub type Segments<'a> = [Cow<'a, [u8]>];

#[derive(Clone)]
pub enum Bytes {
    /// A segment's index. It is counted so that the loader can tell which the program has kept.
    Constant(Arc<usize>),
    Mutable(Arc<MutableBytes>),
}

pub struct MutableBytes {
    contents: Mutex<Vec<u8>>,
    _charge: Charge,
}

impl Bytes {
    pub fn zeros(heap: &Heap, length: usize) -> Result<Self> {
        let _charge = heap.charge(length)?;
        Ok(Self::Mutable(Arc::new(MutableBytes { contents: vec![0; length].into(), _charge })))
    }

    pub fn copy_of(heap: &Heap, contents: &[u8]) -> Result<Self> {
        let copy = Self::zeros(heap, contents.len())?;
        copy.write(0, contents.len(), |target| target.copy_from_slice(contents)).map(|()| copy)
    }

    pub fn len(&self, segments: &Segments) -> usize {
        match self {
            Self::Constant(index) => segments[**index].len(),
            Self::Mutable(bytes) => bytes.contents.lock().len(),
        }
    }

    /// A range, which is copied if the buffer can change.
    pub fn read<'a>(&self, segments: &'a Segments, offset: usize, length: usize) -> Result<Cow<'a, [u8]>> {
        check_range("the byte buffer", offset, length, self.len(segments))?;
        Ok(match self {
            Self::Constant(index) => segments[**index][offset..][..length].into(),
            Self::Mutable(bytes) => bytes.contents.lock()[offset..][..length].to_vec().into(),
        })
    }

    pub fn read_all<'a>(&self, segments: &'a Segments) -> Result<Cow<'a, [u8]>> {
        self.read(segments, 0, self.len(segments))
    }

    pub fn write(&self, offset: usize, length: usize, change: impl FnOnce(&mut [u8])) -> Result<()> {
        let Self::Mutable(bytes) = self else { fail!(PermissionDenied, "the program writes to one of its constants") };
        let mut contents = bytes.contents.lock();
        check_range("the byte buffer", offset, length, contents.len())?;
        change(&mut contents[offset..][..length]);
        Ok(())
    }

    pub fn address(&self) -> usize {
        match self {
            Self::Constant(index) => Arc::as_ptr(index).addr(),
            Self::Mutable(bytes) => Arc::as_ptr(bytes).addr(),
        }
    }
}

/// A range of a byte buffer, as the source of a queue's reads.
pub struct File {
    pub bytes: Bytes,
    pub offset: usize,
    pub length: usize,
}
