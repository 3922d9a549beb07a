//! A host thread's wait for semaphores.
//!
//! If running work will end the wait, the thread waits on the device itself and retires that work,
//! which saves waking a second thread. Otherwise it sleeps until a semaphore changes.

use super::timeline::{Listener, Point, Progress};
use crate::base::{Result, Timeout, time};
use parking_lot::{Condvar, Mutex};
use std::sync::Arc;
use std::time::Duration;

/// How long a thread that waits on the device, or on another driver's semaphore, may take to notice
/// what the host has done meanwhile.
pub const POLL: Duration = Duration::from_millis(2);
/// Wall time can be set, so no sleep trusts it for longer than this.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Waker {
    woken: Mutex<bool>,
    changed: Condvar,
}

impl Waker {
    pub fn wake(&self) {
        *self.woken.lock() = true;
        self.changed.notify_one();
    }
}

/// Waits for all the points or, with `any`, for one of them.
pub fn wait(points: &[Point], any: bool, timeout: Timeout) -> Result<()> {
    let _span = crate::base::trace::span(|| "wait".into());
    let deadline = timeout.deadline();
    let (mut first_try, mut expired) = (true, false);
    loop {
        let (mut missing, mut running) = (0, None);
        for point in points {
            match point.progress() {
                Progress::Reached => continue,
                Progress::Failed(cause) => fail!(Aborted, "a semaphore failed: {cause}"),
                Progress::Promised(queue, serial)
                    if running.as_ref().is_none_or(|(_, earliest)| serial < *earliest) =>
                {
                    running = Some((queue, serial))
                }
                _ => {}
            }
            missing += 1;
        }
        if missing == 0 || (any && missing < points.len()) {
            return Ok(());
        }
        ensure!(
            !expired,
            DeadlineExceeded,
            "the time ran out with {missing} of {} semaphores short of their values",
            points.len()
        );
        let left = time::remaining(deadline);
        expired = left.is_none();
        match (running, left) {
            (Some((queue, serial)), _) => {
                queue.help(serial, left.unwrap_or_default().min(POLL), std::mem::take(&mut first_try))
            }
            (None, Some(left)) => sleep(points, any, left),
            (None, None) => {}
        }
    }
}

fn sleep(points: &[Point], any: bool, limit: Duration) {
    let waker = Arc::new(Waker::default());
    let mut limit = limit.min(LONGEST_SLEEP);
    let mut tickets = Vec::new();
    for point in points.iter().filter(|point| any || !matches!(point.progress(), Progress::Reached)) {
        match point.timeline() {
            Some(timeline) => tickets.push((timeline, timeline.listen(point.value, Listener::Thread(waker.clone())))),
            None => limit = limit.min(POLL / 4),
        }
    }
    if !tickets.is_empty() || limit <= POLL {
        waker.changed.wait_while_for(&mut waker.woken.lock(), |woken| !*woken, limit);
    }
    for (timeline, ticket) in tickets {
        ticket.inspect(|&ticket| timeline.forget(ticket));
    }
}
