//! A whole tensor as text.

use super::elements::*;
use super::shape::{self, Dim, MAX_RANK};
use crate::base::Result;

/// As in `[1 2][3 4]`, with `...` in place of all but the first `limit` elements.
pub fn format_all(data: &[u8], dims: &[Dim], element_type: ElementType, mut limit: usize) -> Result<String> {
    ensure!(dims.len() <= MAX_RANK, OutOfRange, "rank {} is over the limit of {MAX_RANK}", dims.len());
    let needed = shape::product(dims, size(element_type))?;
    let needed = if dims.len() <= 1 { needed.min(limit.saturating_mul(size(element_type))) } else { needed };
    ensure!(
        needed <= data.len(),
        OutOfRange,
        "shape {} needs {needed} bytes; there are {}",
        shape::format(dims),
        data.len()
    );
    // Empty rows take no data, so nothing else bounds how many there are.
    const MAX_EMPTY_ROWS: usize = 1 << 20;
    if let Some(zero) = dims.iter().position(|&dim| dim == 0) {
        let rows = shape::product(&dims[..zero], 1)?;
        ensure!(rows <= MAX_EMPTY_ROWS, OutOfRange, "{rows} empty rows are over the limit of {MAX_EMPTY_ROWS}");
    }
    let mut text = String::new();
    write_rows(&mut text, data, dims, element_type, &mut limit)?;
    Ok(text)
}

pub(super) fn write_rows(
    text: &mut String,
    data: &[u8],
    dims: &[Dim],
    element_type: ElementType,
    limit: &mut usize,
) -> Result<()> {
    let (&count, inner) = dims.split_first().unwrap_or((&1, &[]));
    let stride = shape::product(inner, size(element_type))?;
    for index in 0..count {
        if !inner.is_empty() {
            text.push('[');
            write_rows(text, &data[index * stride..], inner, element_type, limit)?;
            text.push(']');
        } else if *limit == 0 {
            text.push_str("...");
            break;
        } else {
            *limit -= 1;
            text.push_str(if index > 0 { " " } else { "" });
            text.push_str(&format_one(&data[index * stride..][..stride], element_type));
        }
    }
    Ok(())
}
