//! Where the numbers of a block are, whichever language declared it.

use super::{Scalar, Slot};
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

/// A type, as it lies in memory.
#[derive(Debug)]
pub(crate) struct Layout {
    pub type_name: String,
    pub shape: Shape,
    /// The offset after its last number.
    pub size: usize,
    /// The same with the padding that may follow it.
    pub padded_size: usize,
}

#[derive(Debug)]
pub(crate) enum Shape {
    /// A scalar or a vector. Only a vector of a row-major matrix has gaps.
    Numbers {
        scalar: Scalar,
        count: usize,
        stride: usize,
    },
    /// A buffer's 64-bit address.
    Address,
    /// An array, or a matrix as its vectors. A runtime-sized one has a count of 0.
    Array {
        element: Arc<Layout>,
        count: usize,
        stride: usize,
    },
    Struct(Vec<Part>),
}

/// A member of a structure, or a whole block.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub name: String,
    pub offset: usize,
    pub layout: Arc<Layout>,
}

/// The blocks that one kernel uses.
#[derive(Default)]
pub(crate) struct Layouts {
    pub bound: BTreeMap<Slot, Part>,
    pub pushed: Option<Part>,
}

impl Layout {
    pub fn new(type_name: String, shape: Shape) -> Arc<Self> {
        Self::with_size(type_name, shape, 0)
    }

    /// For a language in which a type can ask for more room than its numbers need.
    pub fn with_size(type_name: String, shape: Shape, declared_size: usize) -> Arc<Self> {
        let span = |count: usize, stride: usize, last: usize| {
            count.checked_sub(1).map_or(0, |others| others.saturating_mul(stride).saturating_add(last))
        };
        let size = match &shape {
            Shape::Numbers { scalar, count, stride } => span(*count, *stride, scalar.bytes.into()),
            Shape::Address => 8,
            Shape::Array { element, count, stride } => span(*count, *stride, element.size),
            Shape::Struct(parts) => parts.iter().map(|it| it.offset.saturating_add(it.layout.size)).max().unwrap_or(0),
        };
        let padded_size = match shape {
            Shape::Numbers { count: 3, stride, .. } => size.max(4 * stride),
            Shape::Numbers { .. } | Shape::Address => size,
            Shape::Array { .. } | Shape::Struct(_) => size.checked_next_multiple_of(16).unwrap_or(size),
        };
        Arc::new(Self { type_name, shape, size, padded_size: padded_size.max(declared_size) })
    }

    /// The type and count of its numbers, if it is a scalar, a vector, a matrix or an array of those.
    pub fn elements(&self) -> Option<(Scalar, u32)> {
        match &self.shape {
            Shape::Numbers { scalar, count, .. } => Some((*scalar, *count as u32)),
            Shape::Array { element, count, .. } => {
                element.elements().and_then(|(scalar, each)| Some((scalar, each.checked_mul(*count as u32)?)))
            }
            Shape::Address | Shape::Struct(_) => None,
        }
    }

    /// The type that all its numbers have, if they have one.
    pub fn only_scalar(&self) -> Option<Scalar> {
        match &self.shape {
            Shape::Numbers { scalar, .. } => Some(*scalar),
            Shape::Address => None,
            Shape::Array { element, .. } => element.only_scalar(),
            Shape::Struct(parts) => {
                let mut scalars = parts.iter().map(|part| part.layout.only_scalar());
                scalars.next()?.filter(|&first| scalars.all(|other| other == Some(first)))
            }
        }
    }

    /// Gives `visit` the offset and size of each number and address, in the order that the source indexes them.
    pub fn each_number(&self, start: usize, visit: &mut impl FnMut(usize, usize)) {
        match &self.shape {
            Shape::Numbers { scalar, count, stride } => {
                (0..*count).for_each(|index| visit(start + index * stride, scalar.bytes.into()))
            }
            Shape::Address => visit(start, 8),
            Shape::Array { element, count, stride } => {
                (0..*count).for_each(|index| element.each_number(start + index * stride, visit))
            }
            Shape::Struct(parts) => parts.iter().for_each(|part| part.layout.each_number(start + part.offset, visit)),
        }
    }

    /// Gives `visit` the name and offset of each largest piece that takes one value: an address, or numbers of one type.
    pub fn each_leaf(
        &self,
        name: &str,
        start: usize,
        visit: &mut impl FnMut(&str, usize, &Self) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        match &self.shape {
            Shape::Struct(parts) => parts.iter().try_for_each(|part| {
                part.layout.each_leaf(&format!("{name}.{}", part.name), start + part.offset, visit)
            }),
            Shape::Array { element, count, stride } if element.elements().is_none() && element.size > 0 => (0..*count)
                .try_for_each(|index| element.each_leaf(&format!("{name}[{index}]"), start + index * stride, visit)),
            _ => visit(name, start, self),
        }
    }
}
