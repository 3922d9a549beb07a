//! The rules for ranges of buffers, which both the HAL and the device apply.

use super::Result;
use super::views::check_range;

/// A range of the `size` bytes at `base`, as an offset and a length. The largest `length` means all that follows.
pub fn range_within(base: usize, size: usize, offset: usize, length: usize) -> Result<(usize, usize)> {
    let length = if length == usize::MAX { size.saturating_sub(offset) } else { length };
    check_range("the buffer", offset, length, size)?;
    Ok((base.saturating_add(offset), length))
}

pub fn check_pattern(pattern_length: usize, offset: usize, length: usize) -> Result<()> {
    ensure!(
        matches!(pattern_length, 1 | 2 | 4),
        InvalidArgument,
        "a fill pattern has 1, 2 or 4 bytes, not {pattern_length}"
    );
    ensure!(
        (offset | length).is_multiple_of(pattern_length),
        InvalidArgument,
        "a fill's offset ({offset}) and length ({length}) must be multiples of its pattern's {pattern_length} bytes"
    );
    Ok(())
}

pub fn check_counts(offset: usize, length: usize) -> Result<()> {
    ensure!(
        offset.is_multiple_of(4),
        InvalidArgument,
        "workgroup counts at offset {offset} are not aligned to 4 bytes"
    );
    ensure!(length >= 12, OutOfRange, "workgroup counts take 12 bytes; the range has {length}");
    Ok(())
}
