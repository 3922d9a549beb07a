//! A uniform block or a value that is given member by member.

use super::values::{ArgumentValue, check_typed};
use crate::base::{Result, text};
use crate::device::memory::HeldSlice;
use crate::program::layout::Shape;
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

    /// A value that is refused changes nothing.
    pub fn set(&mut self, member: Target, value: &ArgumentValue, entry: &EntryPoint) -> Result<()> {
        let Target { offset, layout, .. } = member;
        let is_address = matches!(layout.shape, Shape::Address);
        let elements =
            if is_address { Some((Scalar { kind: ScalarKind::Unsigned, bytes: 8 }, 1)) } else { layout.elements() };
        match (value, elements) {
            (ArgumentValue::Buffer(buffer), _) if holds_address(elements, entry) => {
                self.write(offset, &[0; 8]);
                self.addressed.push((offset, buffer.clone()));
            }
            (ArgumentValue::Bytes(Some(scalar), bytes), Some((wanted, count))) => {
                // A vector of three may come with the padding that makes it four.
                let is_padded = matches!(layout.shape, Shape::Numbers { count: 3, .. })
                    && bytes.len() == 4 * usize::from(wanted.bytes);
                check_typed((*scalar, bytes), (wanted, count + u32::from(is_padded)), true)?;
                let mut rest = &bytes[..];
                layout.each_number(offset, &mut |offset, size| {
                    self.write(offset, rest.split_off(..size).unwrap_or_default());
                });
            }
            (ArgumentValue::Bytes(None, bytes), _) => self.write(offset, without_padding(bytes, layout.size)?),
            (_, None) => {
                let names = text::list(member.leaves("").iter().map(|name| name.trim_start_matches('.')));
                fail!(
                    InvalidArgument,
                    "it takes bytes, or a value for each of {names}, and was given {}",
                    value.describe()
                )
            }
            _ if is_address => fail!(InvalidArgument, "it takes a buffer, and was given {}", value.describe()),
            _ => fail!(InvalidArgument, "it takes {}, and was given {}", layout.type_name, value.describe()),
        }
        Ok(())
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
pub fn without_padding(bytes: &[u8], size: usize) -> Result<&[u8]> {
    let padded = size.next_multiple_of(16);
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
