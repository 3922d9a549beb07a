//! `--repeat`.

use super::launch::Ready;
use crate::report;
use halyard::Result;
use std::time::{Duration, Instant};

pub fn repeat(ready: &Ready, count: u32) -> Result<()> {
    let (mut wall, mut gpu) = (Vec::new(), Vec::new());
    for _ in 0..count {
        // A kernel that works in place must do the same work each time.
        ready.upload()?;
        let start = Instant::now();
        let dispatches = ready.record()?.run_timed()?;
        wall.push(start.elapsed());
        gpu.push(dispatches.iter().map(|dispatch| dispatch.duration).sum());
        ready.take_printed();
    }
    let row = |(name, mut times): (&str, Vec<Duration>)| {
        times.sort();
        let milliseconds = |at: usize| format!("{:.4} ms", times[at].as_secs_f64() * 1e3);
        [name.into(), milliseconds(0), milliseconds(times.len() / 2), milliseconds(times.len() - 1)]
    };
    let headings = [&format!("{count} runs"), "least", "median", "most"];
    report::table("", headings, [("wall", wall), ("GPU", gpu)].into_iter().map(row))
}
