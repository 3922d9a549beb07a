//! From a device's timestamps to times.

use std::ops::Range;
use std::time::Duration;

/// `ticks` has each dispatch's start and end, and `period` is the nanoseconds in a tick.
pub fn intervals(ticks: &[u64], period: f32) -> Vec<Range<Duration>> {
    // In integers, since a double cannot hold a clock that counts from 1970 to the nanosecond.
    let scale = (f64::from(period) * 65536.0) as u128;
    let time = |ticks: u64| Duration::from_nanos((u128::from(ticks) * scale / 65536) as u64);
    ticks.chunks_exact(2).map(|pair| time(pair[0])..time(pair[1])).collect()
}
