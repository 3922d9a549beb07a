//! Timings and traces.

use super::{Commands, Device};
use crate::base::{Result, trace};
pub use crate::device::queue::DispatchTime;
use std::path::Path;

impl Device {
    /// Runs `work`, and gives the time on the device of each dispatch that ended meanwhile, on any thread.
    pub fn time(&self, work: impl FnOnce() -> Result<()>) -> Result<Vec<DispatchTime>> {
        let queue = self.inner().queue();
        queue.timing.begin()?;
        let (ran, times) = (work(), queue.timing.end());
        ran.and(times)
    }
}

impl Commands {
    /// As [`run`](Self::run), giving each dispatch's time on the device. Those that other threads
    /// run on the device meanwhile are included.
    pub fn run_timed(self) -> Result<Vec<DispatchTime>> {
        self.device.clone().time(|| self.run())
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
