//! Timings and traces.

use super::Commands;
use crate::base::{Result, trace};
pub use crate::driver::timing::DispatchTime;
use std::path::Path;

impl Commands {
    /// As [`run`](Self::run), giving each dispatch's time on the device. Those that other threads
    /// run on the device meanwhile are included.
    pub fn run_timed(self) -> Result<Vec<DispatchTime>> {
        let queue = self.device.opened().queue().clone();
        queue.begin_timing()?;
        let (ran, times) = (self.run(), queue.end_timing());
        ran.and(times)
    }
}

/// Starts a trace of all loading and execution in this process.
pub fn begin_trace() -> Result<()> {
    trace::begin()
}

/// Ends the trace, and writes it as JSON that Perfetto opens.
pub fn end_trace(path: &Path) -> Result<()> {
    trace::end(path)
}
