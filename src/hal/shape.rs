//! Dense shapes: their sizes, offsets and text.

use super::elements::{self, ElementType};
use super::enums::ENCODING_TYPE_DENSE_ROW_MAJOR;
use crate::base::{DeviceSize, Result, numbers, text};

#[doc(alias = "iree_hal_dim_t")]
pub type Dim = DeviceSize;
#[doc(alias = "iree_hal_encoding_type_t")]
pub type Encoding = u32;

pub const MAX_RANK: usize = 128;

#[derive(Clone, Copy)]
pub struct Shape<'a> {
    pub dims: &'a [Dim],
    pub element_type: ElementType,
    pub encoding: Encoding,
}

/// `unit` times every dimension.
pub fn product(dims: &[Dim], unit: usize) -> Result<usize> {
    let total =
        if dims.contains(&0) { Some(0) } else { dims.iter().try_fold(unit, |total, &dim| total.checked_mul(dim)) };
    total.ok_or_else(|| error!(OutOfRange, "shape {} has more than the limit of {} bytes", format(dims), usize::MAX))
}

impl Shape<'_> {
    fn element_size(self) -> Result<usize> {
        let bits = elements::bits(self.element_type);
        ensure!(bits > 0 && bits.is_multiple_of(8), InvalidArgument, "elements of {bits} bits are not whole bytes");
        Ok(bits / 8)
    }

    pub fn byte_size(self) -> Result<usize> {
        ensure!(
            self.encoding == ENCODING_TYPE_DENSE_ROW_MAJOR,
            Unimplemented,
            "encoding {} is not dense row-major",
            self.encoding
        );
        product(self.dims, self.element_size()?)
    }

    pub fn offset(self, indices: &[Dim]) -> Result<usize> {
        ensure!(
            self.encoding == ENCODING_TYPE_DENSE_ROW_MAJOR,
            InvalidArgument,
            "encoding {} is not dense row-major",
            self.encoding
        );
        self.byte_size()?;
        ensure!(
            indices.len() == self.dims.len(),
            InvalidArgument,
            "{} indices were given for rank {}",
            indices.len(),
            self.dims.len()
        );
        let mut offset = 0;
        for (axis, (&index, &dim)) in indices.iter().zip(self.dims).enumerate() {
            ensure!(index < dim, OutOfRange, "index {index} on axis {axis} is not below {dim}");
            offset = offset * dim + index;
        }
        Ok(offset * self.element_size()?)
    }

    /// The byte offset and length of a slice that is contiguous.
    pub fn range(self, starts: &[Dim], lengths: &[Dim]) -> Result<(usize, usize)> {
        ensure!(
            starts.len() == lengths.len(),
            InvalidArgument,
            "{} indices came with {} lengths",
            starts.len(),
            lengths.len()
        );
        let first = self.offset(starts)?;
        let length = product(lengths, self.element_size()?)?;
        if length > 0 {
            let ends: Vec<_> =
                starts.iter().zip(lengths).map(|(start, length)| start.saturating_add(length - 1)).collect();
            let spanned = self.offset(&ends)? - first + self.element_size()?;
            ensure!(
                spanned == length,
                Unimplemented,
                "a slice of {} in {} is not contiguous",
                format(lengths),
                format(self.dims)
            );
        }
        Ok((first, length))
    }
}

pub fn format(dims: &[Dim]) -> String {
    dims.iter().map(Dim::to_string).collect::<Vec<_>>().join("x")
}

/// As in `4x8xf32`.
pub fn format_with_type(dims: &[Dim], element_type: ElementType) -> String {
    format!("{}{}{}", format(dims), if dims.is_empty() { "" } else { "x" }, elements::format_type(element_type))
}

pub fn parse(shape: &[u8]) -> Result<Vec<Dim>> {
    let dim = |dim| numbers::integer(dim).and_then(|dim| i64::try_from(dim).ok()?.try_into().ok());
    let dims = if shape.is_empty() { Some(Vec::new()) } else { shape.split(|&byte| byte == b'x').map(dim).collect() };
    dims.ok_or_else(|| error!(InvalidArgument, "\"{}\" is not a shape such as 4x8", String::from_utf8_lossy(shape)))
}

/// Splits `4x8xf32=1 2 ...`, which may be in quotes, into the text of its shape, type and elements.
pub fn split_tensor(value: &[u8]) -> Result<[&[u8]; 3]> {
    let value = text::trim(value);
    let value = value.strip_prefix(b"\"").unwrap_or(value);
    let value = value.strip_suffix(b"\"").unwrap_or(value);
    ensure!(!value.is_empty(), InvalidArgument, "the text is empty; a tensor is written like 2x2xf32=1 2 3 4");
    let (head, data) = text::split(value, b'=');
    Ok(match head.iter().rposition(|&byte| byte == b'x') {
        Some(last) => [&head[..last], &head[last + 1..], data],
        None => [&[], head, data],
    })
}
