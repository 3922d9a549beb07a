//! The bytes that work reads and writes, which is all that decides whether it must be ordered with other work.

use crate::backend::{Command, Commands, Descriptor, Grid, Image, Region};
use crate::program::BindingKind;
use smallvec::SmallVec;
use std::ops::Range;

/// The host may import the same pages at two addresses, or wrap one buffer twice. So each use of imported memory also
/// uses this location.
const IMPORTS: Range<u64> = 0..1;

/// A use of some [locations](Region::location).
#[derive(Clone, Debug)]
pub struct Access {
    pub range: Range<u64>,
    pub is_write: bool,
}

impl Access {
    pub const EVERYTHING: Self = Self { range: 0..u64::MAX, is_write: true };

    pub fn to(region: &Region, is_write: bool) -> Self {
        let start = region.location();
        Self { range: start..start + region.length as u64, is_write }
    }

    pub fn conflicts_with(&self, other: &Self) -> bool {
        (self.is_write || other.is_write)
            && self.range.start.max(other.range.start) < self.range.end.min(other.range.end)
    }
}

/// Appends the accesses of one of `list`'s commands.
pub fn collect_accesses(list: &Commands, command: &Command, all: &mut Vec<Access>) {
    let use_region = |all: &mut Vec<Access>, region: &Region, is_write| {
        all.push(Access::to(region, is_write));
        if region.block().is_imported {
            all.push(Access { range: IMPORTS, is_write });
        }
    };
    let to_image = |image: &Image, is_write| Access { range: image.location..image.location + 1, is_write };
    match command {
        Command::Barrier | Command::Groups(_) => {}
        Command::Fill(target, _) => use_region(all, target, true),
        Command::Copy { source, target } => {
            use_region(all, source, false);
            use_region(all, target, true);
        }
        Command::ClearImage(image) => all.push(to_image(image, true)),
        // Even a copy from an image changes its layout.
        Command::CopyToImage(texels, image) | Command::CopyFromImage(image, texels) => {
            all.push(to_image(image, true));
            use_region(all, texels, matches!(command, Command::CopyFromImage(..)));
        }
        Command::Dispatch(dispatch) if dispatch.pipeline.follows_addresses => all.push(Access::EVERYTHING),
        Command::Dispatch(dispatch) => {
            for (binding, bound) in dispatch.pipeline.bindings.iter().zip(&list.bindings[dispatch.bindings.clone()]) {
                match bound {
                    Descriptor::Buffer(region) => use_region(all, region, binding.writes),
                    Descriptor::Texels(texels) => use_region(all, &texels.region, binding.writes),
                    Descriptor::Image(image) | Descriptor::Combined(image, _) => {
                        all.push(to_image(image, matches!(binding.kind, BindingKind::StorageImage(_))))
                    }
                    Descriptor::Sampler(_) => {}
                }
            }
            if let Grid::Indirect(counts) = &dispatch.grid {
                use_region(all, &counts.part(0, size_of::<[u32; 3]>()), false);
            }
        }
    }
}

/// Ranges in rising order, with gaps between them.
#[derive(Default)]
struct Ranges(SmallVec<[Range<u64>; 4]>);

impl Ranges {
    fn merged(ranges: impl Iterator<Item = Range<u64>>) -> Self {
        let join = |next: &mut Range<u64>, kept: &mut Range<u64>| {
            let touches = next.start <= kept.end && kept.start <= next.end;
            if touches {
                *kept = kept.start.min(next.start)..kept.end.max(next.end);
            }
            touches
        };
        let mut all = SmallVec::<[Range<u64>; 4]>::new();
        for mut range in ranges.filter(|range| !range.is_empty()) {
            // Most ranges repeat or continue a recent one, which leaves little to sort.
            if !all.iter_mut().rev().take(4).any(|kept| join(&mut range, kept)) {
                all.push(range);
            }
        }
        all.sort_unstable_by_key(|range| range.start);
        all.dedup_by(join);
        Self(all)
    }

    fn meets(&self, range: &Range<u64>) -> bool {
        let first = self.0.partition_point(|own| own.end <= range.start);
        self.0.get(first).is_some_and(|own| own.start < range.end && !range.is_empty())
    }

    fn meets_any(&self, other: &Self) -> bool {
        let (few, many) = if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        few.0.iter().any(|range| many.meets(range))
    }
}

/// All that some work reads and writes.
#[derive(Default)]
pub struct Footprint {
    reads: Ranges,
    writes: Ranges,
}

impl Footprint {
    pub fn of(accesses: &[Access]) -> Self {
        let those = |is_write| accesses.iter().filter(move |it| it.is_write == is_write).map(|it| it.range.clone());
        Self { reads: Ranges::merged(those(false)), writes: Ranges::merged(those(true)) }
    }

    pub fn union<'a>(all: impl Iterator<Item = &'a Self> + Clone) -> Self {
        Self {
            reads: Ranges::merged(all.clone().flat_map(|one| one.reads.0.iter().cloned())),
            writes: Ranges::merged(all.flat_map(|one| one.writes.0.iter().cloned())),
        }
    }

    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.writes.meets_any(&other.writes)
            || self.writes.meets_any(&other.reads)
            || self.reads.meets_any(&other.writes)
    }

    pub fn conflicts_with_access(&self, access: &Access) -> bool {
        self.writes.meets(&access.range) || (access.is_write && self.reads.meets(&access.range))
    }
}
