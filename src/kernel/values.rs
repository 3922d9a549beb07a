//! What callers give for arguments, checked against what the kernel takes.

use super::block::{Block, holds_address};
use crate::backend::Texels;
use crate::base::{AnyObject, AnyRef, Result};
use crate::device::Gpu;
use crate::device::memory::HeldSlice;
use crate::device::record::{Resource, check_resource};
use crate::driver::buffer::slice;
use crate::hal::Buffer;
use crate::program::{Argument, ArgumentKind, EntryPoint, ImageFormat, Place, Scalar, ScalarKind};
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Clone)]
pub enum ArgumentValue {
    Buffer(HeldSlice),
    /// With the type of its elements, if the caller named one.
    Bytes(Option<Scalar>, SmallVec<[u8; 16]>),
    Block(Box<Block>),
    Local(usize),
    /// An image, a sampler or both, which are bound as they are.
    Opaque(Resource),
    /// The buffer is last, so that imported memory is let go before its owner is told.
    Texels(Arc<Texels>, AnyRef),
}

impl ArgumentValue {
    pub fn buffer(gpu: &Gpu, buffer: &Buffer, offset: usize, length: usize) -> Result<Self> {
        Ok(Self::Buffer(slice(gpu, buffer, offset, length)?.hold()))
    }

    pub fn texels(gpu: &Gpu, buffer: &Buffer, offset: usize, length: usize, format: ImageFormat) -> Result<Self> {
        let texels = gpu.create_texels(slice(gpu, buffer, offset, length)?.bound(), format)?;
        Ok(Self::Texels(texels, AnyObject::new(buffer).retain()))
    }

    /// The caller's buffers that it refers to.
    pub(super) fn owners(&self) -> impl Iterator<Item = &AnyRef> {
        let (own, addressed) = match self {
            Self::Buffer(held) => (held.owner.as_ref(), &[][..]),
            Self::Texels(_, owner) => (Some(owner), &[][..]),
            Self::Block(block) => (None, &block.addressed[..]),
            _ => (None, &[][..]),
        };
        own.into_iter().chain(addressed.iter().filter_map(|(_, held)| held.owner.as_ref()))
    }

    pub(super) fn resource(&self) -> Option<Resource> {
        Some(match self {
            Self::Buffer(range) => Resource::Buffer(range.bound.clone()),
            Self::Opaque(resource) => resource.clone(),
            Self::Texels(texels, _) => Resource::Texels(texels.clone()),
            Self::Bytes(..) | Self::Block(_) | Self::Local(_) => return None,
        })
    }

    pub(super) fn format(&self) -> Option<ImageFormat> {
        match self {
            Self::Opaque(Resource::Image(image) | Resource::Combined(image, _)) => Some(image.shape.format),
            Self::Texels(texels, _) => Some(texels.format),
            _ => None,
        }
    }

    /// The value as it is kept, if the argument can take it.
    pub(super) fn fit(mut self, argument: &Argument, entry: &EntryPoint, gpu: &Gpu) -> Result<Self> {
        match (argument.kind, &mut self) {
            (ArgumentKind::Value { size, elements }, Self::Bytes(scalar, bytes)) => {
                match (*scalar, elements) {
                    (Some(scalar), Some((wanted, count))) => {
                        // A vector of three may come with the padding that makes it four.
                        let count = if count == 3 && bytes.len() == 4 * usize::from(wanted.bytes) { 4 } else { count };
                        check_typed((scalar, bytes), (wanted, count), !argument.type_name.is_empty())?;
                    }
                    (None, Some((wanted, 3))) if bytes.len() == 4 * usize::from(wanted.bytes) => {}
                    _ => ensure!(
                        bytes.len() == size as usize,
                        InvalidArgument,
                        "it takes {size} bytes, and {} were given",
                        bytes.len()
                    ),
                }
                bytes.resize(size as usize, 0);
            }
            (ArgumentKind::Local, Self::Local(bytes)) => {
                let limit = gpu.properties().max_workgroup_memory;
                ensure!(*bytes > 0, InvalidArgument, "workgroup memory cannot have 0 bytes");
                ensure!(
                    *bytes as u64 <= limit,
                    OutOfRange,
                    "{bytes} bytes of workgroup memory are over the device's limit of {limit}"
                );
            }
            (ArgumentKind::Value { elements, .. }, Self::Buffer(_)) if holds_address(elements, entry) => {}
            (ArgumentKind::Buffer, Self::Buffer(_))
            | (ArgumentKind::Image, Self::Opaque(Resource::Image(_) | Resource::Combined(..)))
            | (ArgumentKind::Sampler, Self::Opaque(Resource::Sampler(_)))
            | (ArgumentKind::Texels, Self::Texels(..))
            | (ArgumentKind::Unknown, _) => {}
            _ => fail!(InvalidArgument, "it takes {}, and was given {}", describe(argument.kind), self.describe()),
        }
        let binding = entry.bindings.iter().find(|binding| argument.place == Place::Binding(binding.slot));
        if let (Some(binding), Some(resource)) = (binding, self.resource()) {
            check_resource(gpu, binding, &resource)?;
        }
        Ok(self)
    }

    pub(super) fn describe(&self) -> String {
        match self {
            Self::Buffer(_) => describe(ArgumentKind::Buffer),
            Self::Bytes(Some(scalar), bytes) => type_name(*scalar, bytes.len() / usize::from(scalar.bytes.max(1))),
            Self::Bytes(None, bytes) => format!("{} bytes", bytes.len()),
            Self::Block(_) => "a block".into(),
            Self::Local(_) => describe(ArgumentKind::Local),
            Self::Opaque(Resource::Sampler(_)) => describe(ArgumentKind::Sampler),
            Self::Opaque(_) => describe(ArgumentKind::Image),
            Self::Texels(..) => describe(ArgumentKind::Texels),
        }
    }
}

fn describe(kind: ArgumentKind) -> String {
    match kind {
        ArgumentKind::Value { elements: Some((scalar, count)), .. } => return type_name(scalar, count as usize),
        ArgumentKind::Value { size, .. } => return format!("a value of {size} bytes"),
        ArgumentKind::Buffer => "a buffer",
        ArgumentKind::Local => "a size of workgroup memory",
        ArgumentKind::Image => "an image",
        ArgumentKind::Sampler => "a sampler",
        ArgumentKind::Texels => "a texel buffer",
        ArgumentKind::Unknown => "anything",
    }
    .into()
}

fn type_name(scalar: Scalar, count: usize) -> String {
    let bits = u32::from(scalar.bytes) * 8;
    let element = match scalar.kind {
        ScalarKind::Bool => "bool".into(),
        ScalarKind::Signed => format!("i{bits}"),
        ScalarKind::Unsigned => format!("u{bits}"),
        ScalarKind::Float => format!("f{bits}"),
    };
    if count == 1 { element } else { format!("{count} x {element}") }
}

/// An integer of the other sign will do if its value fits. Where the sign that the source declared
/// is not known, any will.
pub fn check_typed((given, bytes): (Scalar, &[u8]), (wanted, count): (Scalar, u32), sign_is_known: bool) -> Result<()> {
    let (size, is_real) = (usize::from(given.bytes.max(1)), |scalar: Scalar| scalar.kind == ScalarKind::Float);
    let names = || (type_name(wanted, count as usize), type_name(given, bytes.len() / size));
    if given.bytes != wanted.bytes || is_real(given) != is_real(wanted) || bytes.len() != size * count as usize {
        let (wanted, given) = names();
        fail!(InvalidArgument, "it takes {wanted}, and was given {given}");
    }
    let has_top_bit = bytes.chunks(size).any(|element| element[size - 1] >= 0x80);
    if sign_is_known && given.kind != wanted.kind && wanted.kind != ScalarKind::Bool && has_top_bit {
        let (wanted, given) = names();
        fail!(OutOfRange, "it takes {wanted}, which cannot hold the {given} that was given");
    }
    Ok(())
}

/// The first eight bytes at most, as a little-endian number.
pub fn bits(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

pub fn specialization_bits(scalar: Scalar, bytes: &[u8]) -> u64 {
    if scalar.kind == ScalarKind::Bool { (bits(bytes) != 0).into() } else { bits(bytes) }
}
