//! A host thread's wait for semaphores.
//!
//! If running work will end the wait, the thread waits on the device itself and retires that work,
//! which saves waking a second thread. Otherwise it sleeps until a semaphore changes.

use super::semaphore::{Listener, Notices, Progress, Promise, Timepoint};
use crate::base::time::{self, Time};
use crate::base::{Result, trace};
use parking_lot::{Condvar, Mutex};
use std::sync::Arc;
use std::time::Duration;

/// How long a thread that waits on the device, or on another driver's semaphore, may take to notice
/// what the host has done meanwhile.
pub const POLL: Duration = Duration::from_millis(2);
/// Wall time can be set, so no sleep trusts it for longer than this.
const LONGEST_SLEEP: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Sleeper {
    is_woken: Mutex<bool>,
    changed: Condvar,
}

impl Listener for Sleeper {
    /// The thread wakes to wait on the device instead.
    fn accepts(&self, _: &Promise) -> bool {
        true
    }

    fn notify(&self, _: Progress, _: &mut Notices) {
        *self.is_woken.lock() = true;
        self.changed.notify_one();
    }
}

/// Waits for all the timepoints or, with `any`, for one of them.
pub fn wait(points: &[Timepoint], any: bool, deadline: Time) -> Result<()> {
    let _span = trace::span(|| "wait".into());
    let (mut is_first_try, mut has_expired) = (true, false);
    loop {
        let (mut missing, mut soonest) = (0, None::<Promise>);
        for point in points {
            match point.progress() {
                Progress::Reached => continue,
                Progress::Failed(cause) => fail!(Aborted, "a semaphore failed: {cause}"),
                Progress::Promised(promise)
                    if soonest.as_ref().is_none_or(|it| it.frontier.covers(promise.frontier)) =>
                {
                    soonest = Some(promise)
                }
                _ => {}
            }
            missing += 1;
        }
        if missing == 0 || (any && missing < points.len()) {
            return Ok(());
        }
        ensure!(
            !has_expired,
            DeadlineExceeded,
            "the time ran out with {missing} of {} semaphores short of their values",
            points.len()
        );
        let left = time::remaining(deadline);
        has_expired = left.is_none();
        match (soonest.and_then(|promise| Some((promise.queue.upgrade()?, promise.frontier))), left) {
            (Some((queue, frontier)), _) => {
                queue.help(frontier, left.unwrap_or_default().min(POLL), std::mem::take(&mut is_first_try))?
            }
            (None, Some(left)) => sleep(points, any, left),
            (None, None) => {}
        }
    }
}

fn sleep(points: &[Timepoint], any: bool, limit: Duration) {
    let sleeper = Arc::new(Sleeper::default());
    let mut limit = limit.min(LONGEST_SLEEP);
    let mut subscriptions = Vec::new();
    for point in points.iter().filter(|point| any || !matches!(point.progress(), Progress::Reached)) {
        if let Some(own) = point.own() {
            subscriptions.push((own, Notices::after(|it| own.listen(point.value, sleeper.clone(), it))));
        }
        if point.own().is_none_or(|own| own.timeline().is_some()) {
            limit = limit.min(POLL / 4);
        }
    }
    if !subscriptions.is_empty() || limit <= POLL {
        sleeper.changed.wait_while_for(&mut sleeper.is_woken.lock(), |is_woken| !*is_woken, limit);
    }
    for (semaphore, subscription) in subscriptions {
        subscription.inspect(|&subscription| semaphore.forget(subscription));
    }
}
