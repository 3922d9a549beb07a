//! Working out the subgroup size that a kernel assumes, since compilers seldom record it.

use super::Subgroups;

/// The widths that devices have.
const WIDTHS: std::ops::RangeInclusive<u32> = 4..=128;

/// What some code shows of its assumptions.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Evidence {
    /// It has subgroup operations.
    pub used: bool,
    /// It asks for the size, so any lane may be guarded.
    pub adapts: bool,
    /// One more than the highest lane that it names with a constant.
    pub lanes: u32,
    /// An operation's result depends on where the subgroup starts and ends.
    pub spans_subgroup: bool,
    /// The powers of two that it divides its local index by, or'ed together.
    pub divisors: u32,
    /// Those of them whose remainder it compares with zero, to pick one lane of each subgroup.
    pub elections: u32,
}

impl Evidence {
    pub fn name_lane(&mut self, lane: u64) {
        // No device has such a lane, so the code cannot be relying on it.
        if lane < u64::from(*WIDTHS.end()) {
            self.lanes = self.lanes.max(lane as u32 + 1);
        }
    }

    pub fn as_width(divisor: u64) -> u32 {
        u32::try_from(divisor).ok().filter(|width| width.is_power_of_two() && WIDTHS.contains(width)).unwrap_or(0)
    }

    pub fn merge(&mut self, other: &Self) {
        self.used |= other.used;
        self.adapts |= other.adapts;
        self.lanes = self.lanes.max(other.lanes);
        self.spans_subgroup |= other.spans_subgroup;
        self.divisors |= other.divisors;
        self.elections |= other.elections;
    }

    /// For code that may have been written for any size: only the lanes that it names must exist.
    pub fn conclude(&self) -> Subgroups {
        match self {
            Self { used: false, .. } => Subgroups::Unused,
            Self { adapts: true, .. } => Subgroups::AtLeast(1),
            Self { lanes, .. } => Subgroups::AtLeast(lanes.next_power_of_two()),
        }
    }

    /// For code from MLIR, which always compiles for one size. It lays subgroups along x, and where
    /// a row has several it finds its own by dividing the local index by that size.
    pub fn conclude_for_fixed_size(&self, [x, y, z]: [u32; 3]) -> Subgroups {
        let Subgroups::AtLeast(least) = self.conclude() else { return Subgroups::Unused };
        if self.adapts || !self.spans_subgroup {
            return Subgroups::AtLeast(least);
        }
        let widest = |widths: u32| (0..32).rev().map(|bit| widths & (1 << bit)).find(|&w| w >= least && w < x);
        match widest(self.elections).or(widest(self.divisors)) {
            Some(width) => Subgroups::Exactly(width),
            None if Self::as_width(x.into()) < least => Subgroups::AtLeast(least),
            // A wider subgroup would take in the next row, if there is one.
            None if y > 1 || z > 1 => Subgroups::Exactly(x),
            None => Subgroups::AtLeast(x),
        }
    }
}
