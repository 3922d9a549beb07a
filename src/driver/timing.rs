//! How long each dispatch took on the device.

use super::backend::Timer;
use super::command_list::{Command, CommandList};
use super::{Backend, Queue};
use crate::base::{Result, trace};
use std::sync::Arc;
use std::time::{Duration, Instant};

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

/// A list that was submitted with timestamps.
pub(super) struct Timed {
    list: Arc<CommandList>,
    timer: Timer,
    submitted: Instant,
}

impl Queue {
    /// Times the dispatches that start from now on.
    pub fn begin_timing(&self) -> Result<()> {
        ensure!(self.gpu.backend.has_timestamps(), Unavailable, "{} has no timestamps", self.gpu.properties().name);
        let mut times = self.times.lock();
        ensure!(times.is_none(), FailedPrecondition, "the device is already being timed");
        *times = Some(Vec::new());
        Ok(())
    }

    /// The dispatches that have finished since timing began.
    pub fn end_timing(&self) -> Result<Vec<DispatchTime>> {
        let times =
            self.times.lock().take().ok_or_else(|| error!(FailedPrecondition, "the device is not being timed"))?;
        ensure!(
            times.len() <= MAX_TIMES,
            ResourceExhausted,
            "more than the limit of {MAX_TIMES} dispatches were timed"
        );
        Ok(times)
    }

    pub(super) fn submit_list(&self, list: &Arc<CommandList>, timed: &mut Vec<Timed>) -> Result<()> {
        let _span = trace::span(|| format!("submit {} commands", list.commands.len()));
        let backend: &dyn Backend = &*self.gpu.backend;
        let wanted = || self.times.lock().is_some() || (trace::is_active() && backend.has_timestamps());
        if !wanted() || list.dispatch_count() == 0 {
            return backend.submit(list);
        }
        let submitted = Instant::now();
        timed.push(Timed { list: list.clone(), timer: backend.submit_timed(list)?, submitted });
        Ok(())
    }

    /// The trace puts a list's first dispatch at its submission, since the two clocks are unrelated.
    pub(super) fn collect_times(&self, Timed { list, timer, submitted }: Timed) -> Result<()> {
        let names = list.commands.iter().filter_map(|command| match command {
            Command::Dispatch(dispatch) => Some(dispatch.pipeline.entry().name.clone()),
            _ => None,
        });
        let time = |(name, span): (String, std::ops::Range<Duration>)| DispatchTime {
            name,
            start: span.start,
            duration: span.end.saturating_sub(span.start),
        };
        let found: Vec<_> = names.zip(timer()?).map(time).collect();
        for time in &found {
            trace::record_gpu(&time.name, submitted + time.start.saturating_sub(found[0].start), time.duration);
        }
        if let Some(times) = self.times.lock().as_mut().filter(|times| times.len() <= MAX_TIMES) {
            times.extend(found);
        }
        Ok(())
    }
}
