//! `--repeat`.

use super::call::ReadyCall;
use super::launch::Ready;
use crate::{progress, report};
use halyard::{Code, DispatchTime, Result};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// Timestamps slow a model's call, so its kernels are timed in up to this many calls of their own.
const PROFILED_CALLS: u32 = 10;
const KERNELS_SHOWN: usize = 10;

pub fn repeat_launch(ready: &Ready, count: u32) -> Result<()> {
    let (mut wall, mut gpu) = (Vec::new(), Vec::new());
    for _ in 0..count {
        // A kernel that works in place must do the same work each time.
        ready.upload()?;
        let start = Instant::now();
        let dispatches = ready.record()?.run_timed()?;
        wall.push(start.elapsed());
        gpu.push(total(&dispatches));
        ready.take_printed();
    }
    summarize(count, [("wall", wall), ("GPU", gpu)])
}

pub fn repeat_call(ready: &mut ReadyCall, count: u32) -> Result<()> {
    let timed_call = |_| {
        let (inputs, start) = (ready.upload()?, Instant::now());
        ready.call(&inputs).map(|_| start.elapsed())
    };
    let wall = progress::during("timing", || (0..count).map(timed_call).collect::<Result<_>>())?;
    let profiled_call = |_| {
        let inputs = ready.upload()?;
        ready.device.clone().time(|| ready.call(&inputs).map(drop))
    };
    match (0..count.min(PROFILED_CALLS)).map(profiled_call).collect::<Result<Vec<_>>>() {
        Ok(calls) => {
            summarize(count, [("wall", wall), ("GPU", calls.iter().map(|call| total(call)).collect())])?;
            list_kernels(&calls)
        }
        Err(error) if error.code() == Code::Unavailable => {
            report::warn(&error.message());
            summarize(count, [("wall", wall)])
        }
        Err(error) => Err(error),
    }
}

fn total(dispatches: &[DispatchTime]) -> Duration {
    dispatches.iter().map(|dispatch| dispatch.duration).sum()
}

fn milliseconds(time: Duration) -> String {
    format!("{:.4} ms", time.as_secs_f64() * 1e3)
}

fn summarize<const N: usize>(count: u32, rows: [(&str, Vec<Duration>); N]) -> Result<()> {
    let row = |(name, mut times): (&str, Vec<Duration>)| {
        times.sort();
        let [least, median, most] = [0, times.len() / 2, times.len() - 1].map(|at| milliseconds(times[at]));
        [name.into(), least, median, most]
    };
    report::table("", [&format!("{count} runs"), "least", "median", "most"], rows.into_iter().map(row))
}

/// The kernels that took longest, with their dispatches and time in an average call.
fn list_kernels(calls: &[Vec<DispatchTime>]) -> Result<()> {
    let mut by_name = BTreeMap::<&str, (Duration, usize)>::new();
    for DispatchTime { name, duration, .. } in calls.iter().flatten() {
        let (time, dispatches) = by_name.entry(name).or_default();
        (*time, *dispatches) = (*time + *duration, *dispatches + 1);
    }
    let mut kernels: Vec<_> = by_name.into_iter().map(|(name, (time, count))| (time, count, name.to_owned())).collect();
    kernels.sort_by(|a, b| b.cmp(a));
    let all: Duration = kernels.iter().map(|kernel| kernel.0).sum();
    if kernels.len() > KERNELS_SHOWN {
        let rest = kernels.split_off(KERNELS_SHOWN);
        kernels.push((
            rest.iter().map(|it| it.0).sum(),
            rest.iter().map(|it| it.1).sum(),
            format!("{} others", rest.len()),
        ));
    }
    let row = |(time, count, name): (Duration, usize, String)| {
        let share = 100.0 * time.as_secs_f64() / all.as_secs_f64().max(f64::MIN_POSITIVE);
        [milliseconds(time / calls.len() as u32), format!("{share:.1}%"), count.div_ceil(calls.len()).to_string(), name]
    };
    say!("");
    report::table("", ["per call", "share", "dispatches", "kernel"], kernels.into_iter().map(row))
}
