//! How long each dispatch took on the device.

use crate::backend::{Dispatch, Properties};
use crate::base::{Result, trace};
use crate::device::scheduler::Timed;
use parking_lot::Mutex;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// Timing that nobody ends must not take all memory.
const MAX_TIMES: usize = 1 << 20;

/// One dispatch, by the device's clock.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DispatchTime {
    /// Its entry point's name. The built-in kernels are `fill` and `copy`.
    pub name: String,
    /// When it began, from an arbitrary origin.
    pub start: Duration,
    /// How long it ran.
    pub duration: Duration,
}

pub struct Timing {
    /// While dispatches are being timed, those that have finished.
    times: Mutex<Option<Vec<DispatchTime>>>,
    is_on: AtomicBool,
    has_timestamps: bool,
    device_name: String,
}

impl Timing {
    pub fn new(properties: &Properties) -> Self {
        let (has_timestamps, device_name) = (properties.has_timestamps, properties.name.clone());
        Self { times: Mutex::default(), is_on: AtomicBool::new(false), has_timestamps, device_name }
    }

    /// Times the dispatches that start from now on.
    pub fn begin(&self) -> Result<()> {
        ensure!(self.has_timestamps, Unavailable, "{} has no timestamps", self.device_name);
        let mut times = self.times.lock();
        ensure!(times.is_none(), FailedPrecondition, "the device is already being timed");
        *times = Some(Vec::new());
        self.is_on.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// The dispatches that have finished since timing began.
    pub fn end(&self) -> Result<Vec<DispatchTime>> {
        let mut times = self.times.lock();
        self.is_on.store(false, Ordering::Relaxed);
        let times = times.take().ok_or_else(|| error!(FailedPrecondition, "the device is not being timed"))?;
        ensure!(
            times.len() <= MAX_TIMES,
            ResourceExhausted,
            "more than the limit of {MAX_TIMES} dispatches were timed"
        );
        Ok(times)
    }

    /// Whether work that starts now should have timestamps, for this or for a trace.
    pub fn is_wanted(&self) -> bool {
        self.is_on.load(Ordering::Relaxed) || (self.has_timestamps && trace::is_active())
    }

    /// The trace puts a list's first dispatch at its submission, since the two clocks are unrelated.
    pub fn collect(&self, finished: Vec<Timed>) -> Result<()> {
        let time = |(dispatch, span): (&Dispatch, Range<Duration>)| DispatchTime {
            name: dispatch.pipeline.entry().name.clone(),
            start: span.start,
            duration: span.end.saturating_sub(span.start),
        };
        for Timed { list, timer, submitted } in finished {
            let found: Vec<_> = list.commands.dispatches().zip(timer()?).map(time).collect();
            for time in &found {
                trace::record_gpu(&time.name, submitted + time.start.saturating_sub(found[0].start), time.duration);
            }
            if let Some(times) = self.times.lock().as_mut().filter(|times| times.len() <= MAX_TIMES) {
                times.extend(found);
            }
        }
        Ok(())
    }
}
