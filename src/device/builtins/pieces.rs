//! A fill or a copy of any size and alignment, as dispatches of the kernels in `kernels.wgsl`.

use std::ops::Range;

pub const SOURCE: &str = include_str!("kernels.wgsl");
pub const CELL: usize = 16;
/// The kernels' workgroup size, unless the override with id 0 gives a smaller one.
pub const INVOCATIONS: u32 = 256;
/// Keeps positions within 32 bits, and the workgroup count within every device's limit.
const MAX_WORKGROUPS: usize = 255 << 8;

/// Where the bytes come from.
#[derive(Clone, Copy)]
pub enum Origin {
    /// A pattern, as it lies in each aligned word.
    Word(u32),
    /// The source buffer, from this byte.
    Offset(usize),
}

/// One dispatch. The first two kernels take each range twice, as cells and as words.
pub struct Piece {
    pub target: Range<usize>,
    pub source: Option<Range<usize>>,
    pub job: [u32; 3],
    pub workgroups: u32,
}

/// The least that can be bound to reach a range.
pub fn binding(offset: usize, length: usize, alignment: usize) -> Range<usize> {
    offset / alignment * alignment..(offset + length).next_multiple_of(4)
}

/// Bindings start on multiples of `alignment`, which is at least a cell.
pub fn split(
    from: Origin,
    target: usize,
    length: usize,
    alignment: usize,
    max_binding: usize,
    invocations: u32,
) -> impl Iterator<Item = Piece> {
    let workgroup_bytes = invocations as usize * CELL;
    let step = MAX_WORKGROUPS.min(max_binding / 2 / workgroup_bytes) * workgroup_bytes;
    let mut done = 0;
    std::iter::from_fn(move || {
        // Pieces meet on a binding boundary, so that no two share a word.
        let start = (target + done) % alignment;
        let size = Some((step - start).min(length - done)).filter(|&size| size > 0)?;
        let (source, operand) = match from {
            Origin::Word(word) => (None, word),
            Origin::Offset(source) => {
                let distance = ((source + done) % alignment).wrapping_sub(start);
                (Some(binding(source + done, size, alignment)), distance as u32)
            }
        };
        let target = binding(target + done, size, alignment);
        done += size;
        let end = start + size;
        Some(Piece {
            target,
            source,
            job: [start as u32, end as u32, operand],
            workgroups: end.div_ceil(workgroup_bytes) as u32,
        })
    })
}
