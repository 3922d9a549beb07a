//! A range of a buffer, with what may be done to it.

use crate::backend::Region;
use crate::base::ranges::range_within;
use crate::base::{AnyObject, AnyRef, Result};

/// A range that is borrowed from its buffer.
#[derive(Clone, Copy)]
pub struct Slice<'a> {
    /// The allocation, or any region of it that has this range.
    pub whole: &'a Region,
    /// From the start of `whole`.
    pub offset: usize,
    pub length: usize,
    pub is_writable: bool,
    /// The caller's buffer. A region keeps its memory, but a host's allocator would hand a released buffer out again.
    pub owner: Option<AnyObject<'a>>,
}

/// A range that keeps its memory. Whoever binds it also keeps its buffer.
#[derive(Clone)]
pub struct Bound {
    pub region: Region,
    pub is_writable: bool,
}

/// A range that keeps its memory and its buffer.
#[derive(Clone)]
pub struct HeldSlice {
    pub bound: Bound,
    /// Last, so that imported memory is let go before its owner is told.
    pub owner: Option<AnyRef>,
}

pub fn check_writable(is_writable: bool) -> Result<()> {
    ensure!(is_writable, PermissionDenied, "the buffer's access is read-only, and this needs WRITE");
    Ok(())
}

impl<'a> Slice<'a> {
    /// Memory of the library's own.
    pub fn own(region: &'a Region) -> Self {
        Self { whole: region, offset: 0, length: region.length, is_writable: true, owner: None }
    }

    /// The largest `length` means all that follows.
    pub fn part(self, offset: usize, length: usize) -> Result<Self> {
        let (offset, length) = range_within(self.offset, self.length, offset, length)?;
        Ok(Self { offset, length, ..self })
    }

    pub fn region(self) -> Region {
        self.whole.part(self.offset, self.length)
    }

    pub fn bound(self) -> Bound {
        Bound { region: self.region(), is_writable: self.is_writable }
    }

    pub fn hold(self) -> HeldSlice {
        HeldSlice { bound: self.bound(), owner: self.owner.map(AnyObject::retain) }
    }
}

impl Bound {
    /// Memory of the library's own.
    pub fn own(region: Region) -> Self {
        Self { region, is_writable: true }
    }

    pub fn writable(self) -> Result<Region> {
        check_writable(self.is_writable).map(|()| self.region)
    }
}

impl HeldSlice {
    pub fn slice(&self) -> Slice<'_> {
        let (is_writable, owner) = (self.bound.is_writable, self.owner.as_ref().map(AnyRef::object));
        Slice { is_writable, owner, ..Slice::own(&self.bound.region) }
    }
}
