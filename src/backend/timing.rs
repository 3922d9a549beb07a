//! From a device's timestamps to times.

use std::ops::Range;
use std::time::Duration;

/// `ticks` has each dispatch's start and end, on a clock of `bits` bits with `period` nanoseconds in a tick.
pub fn intervals(ticks: &[u64], period: f32, bits: u32) -> Vec<Range<Duration>> {
    let (first, unused) = (ticks.first().copied().unwrap_or(0), 64 - bits.clamp(1, 64));
    // The clock may have wrapped since the first.
    let unwrap = |tick: u64| first.saturating_add_signed((tick.wrapping_sub(first) << unused).cast_signed() >> unused);
    // In integers, since a double cannot hold a clock that counts from 1970 to the nanosecond.
    let scale = (f64::from(period) * 65536.0) as u128;
    let time = |tick: u64| Duration::from_nanos((u128::from(unwrap(tick)) * scale / 65536) as u64);
    ticks.chunks_exact(2).map(|pair| time(pair[0])..time(pair[1])).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_dispatch_across_a_wrap_of_the_clock_keeps_its_length() {
        let spans = super::intervals(&[(1 << 36) - 10, 30, 40, 45], 2.0, 36);
        assert_eq!(spans.iter().map(|span| (span.end - span.start).as_nanos()).collect::<Vec<_>>(), [80, 10]);
        assert_eq!((spans[1].start - spans[0].end).as_nanos(), 20);
    }
}
