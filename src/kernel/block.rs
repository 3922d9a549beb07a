//! A uniform block or a value that is given member by member.

use crate::base::Result;
use crate::device::memory::HeldSlice;
use crate::program::members::Target;
use crate::program::{EntryPoint, Scalar, ScalarKind};
use std::ops::ControlFlow;

/// Far more than any device binds as a uniform buffer or pushes.
pub const MAX_BLOCK: usize = 16 << 20;

#[derive(Clone)]
pub struct Block {
    pub bytes: Vec<u8>,
    /// The buffers whose addresses go into the bytes, by offset.
    pub addressed: Vec<(usize, HeldSlice)>,
    /// For each byte, whether it is part of a number that has no value yet.
    is_unset: Vec<bool>,
    unset_count: usize,
}

impl Block {
    /// With no member set.
    pub fn new(whole: Target) -> Result<Self> {
        let size = whole.offset.saturating_add(whole.layout.size);
        ensure!(size <= MAX_BLOCK, OutOfRange, "the block has {size} bytes; the limit is {MAX_BLOCK}");
        let mut is_unset = vec![false; size];
        whole.layout.each_number(whole.offset, &mut |offset, size| is_unset[offset..offset + size].fill(true));
        let unset_count = is_unset.iter().filter(|&&is_unset| is_unset).count();
        Ok(Self { bytes: vec![0; size], addressed: Vec::new(), is_unset, unset_count })
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) {
        let range = offset..offset + bytes.len();
        self.addressed.retain(|(at, _)| at + 8 <= range.start || *at >= range.end);
        if self.unset_count > 0 {
            self.unset_count -=
                self.is_unset[range.clone()].iter_mut().map(|it| usize::from(std::mem::take(it))).sum::<usize>();
        }
        self.bytes[range].copy_from_slice(bytes);
    }

    pub fn is_complete(&self) -> bool {
        self.unset_count == 0
    }

    /// The members that lack a value, or part of one. `name` is the block's.
    pub fn unset(&self, whole: Target, name: &str) -> Vec<String> {
        let mut names = Vec::new();
        let _ = whole.layout.each_leaf(name, whole.offset, &mut |name, offset, layout| {
            names.extend(self.is_unset[offset..offset + layout.size].contains(&true).then(|| name.to_owned()));
            ControlFlow::Continue(())
        });
        names
    }
}

/// The first `size` bytes. A C structure may have more, since it is padded to its alignment.
pub fn without_padding(bytes: &[u8], size: usize, padded: usize) -> Result<&[u8]> {
    let wanted = || if padded == size { size.to_string() } else { format!("{size} to {padded}") };
    ensure!(
        (size..=padded).contains(&bytes.len()),
        InvalidArgument,
        "it takes {} bytes, and {} were given",
        wanted(),
        bytes.len()
    );
    Ok(&bytes[..size])
}

/// Whether numbers of this type can be a buffer's address: 64 bits of integers, in a kernel that follows addresses.
pub fn holds_address(elements: Option<(Scalar, u32)>, entry: &EntryPoint) -> bool {
    let is_wide =
        |(scalar, count): (Scalar, u32)| scalar.kind != ScalarKind::Float && u32::from(scalar.bytes) * count == 8;
    elements.is_some_and(is_wide) && entry.features.contains("bufferDeviceAddress")
}
