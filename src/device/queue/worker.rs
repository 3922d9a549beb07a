//! A queue's own thread. It retires work that nobody is waiting for, runs file transfers, and polls
//! other drivers' semaphores.
//!
//! Waking a thread costs a submission several microseconds, so while the queue is in use the worker
//! looks for work by itself. After a quiet spell it parks, and an idle device uses no CPU.
//!
//! It never sleeps on a `parking_lot` condition. That would list it in a table that a forked child inherits, without the
//! thread.

use super::Queue;
use super::job::Job;
use super::semaphore::{Notices, Progress, Promiser};
use super::state::State;
use super::waiting::POLL;
use crate::base::guard::catch;
use crate::base::{Error, Result, threads};
use parking_lot::MutexGuard;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// The host's release callbacks run on it.
const STACK_BYTES: usize = 2 << 20;
const POLLS_BEFORE_PARKING: u32 = 25;
/// How long a queue that is closing waits for the host's own device work, which may never come.
const PATIENCE: Duration = Duration::from_secs(10);

/// Dropping it closes the queue: running work is finished, and work that still waits is failed.
pub struct Worker {
    pub queue: Arc<Queue>,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    pub fn start(queue: Arc<Queue>) -> Result<Self> {
        let served = queue.clone();
        let thread = threads::spawn("halyard-queue", STACK_BYTES, move || {
            while let Err(error) = catch(|| serve(&served)) {
                log!(Error, "{error}");
            }
        })?;
        queue.worker.get_or_init(|| thread.thread().clone());
        Ok(Self { queue, thread: Some(thread) })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.queue.state.lock().is_closed = true;
        self.queue.wake_worker();
        let Some(worker) = self.thread.take() else { return };
        // A release callback may drop the device from inside retirement, which the worker needs, or on the worker.
        if Job::is_finishing_on_this_thread() || worker.thread().id() == thread::current().id() {
            threads::join_at_exit(worker);
        } else {
            worker.join().ok();
        }
    }
}

fn serve(queue: &Queue) -> Result<()> {
    let mut state = queue.state.lock();
    let (mut quiet_polls, mut closed_at) = (0, None);
    loop {
        if state.is_closed && closed_at.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
            let gated = state.running.gated();
            MutexGuard::unlocked(&mut state, || {
                let unmet = gated.into_iter().filter(|point| matches!(point.progress(), Progress::Unknown));
                unmet.for_each(|point| point.own().into_iter().for_each(|own| own.fail(released())));
            });
        }
        let has_progressed = poll_foreign_semaphores(&mut state);
        if let Some(start) = state.starts.pop_front() {
            MutexGuard::unlocked(&mut state, || {
                Notices::after(|notices| queue.flush(start, notices));
                queue.retire();
            });
        } else if let Some(job) = state.host_jobs.pop_front() {
            MutexGuard::unlocked(&mut state, || Notices::after(|notices| job.finish(Ok(()), notices)));
        } else if let Some(oldest) = state.running.oldest() {
            // A second thread asleep in the driver more than doubles a short wait's latency.
            if queue.helpers.load(Ordering::Relaxed) > 0 || state.retirer.is_some() {
                MutexGuard::unlocked(&mut state, || thread::park_timeout(POLL));
                continue;
            }
            MutexGuard::unlocked(&mut state, || {
                queue.gpu.scheduler.wait(oldest, POLL, false);
                queue.retire();
            });
        } else if state.is_closed && state.retirer.is_none() {
            // Under the same lock, or a wait that is met meanwhile would leave a host job with nobody to do it.
            queue.fail_parked(state, &released());
            return Ok(());
        } else if !has_progressed {
            quiet_polls = if std::mem::take(&mut state.was_used) { 0 } else { quiet_polls + 1 };
            state.worker_is_parked = quiet_polls > POLLS_BEFORE_PARKING && state.mirrors.is_empty() && !state.is_closed;
            if state.worker_is_parked {
                MutexGuard::unlocked(&mut state, thread::park);
            } else {
                MutexGuard::unlocked(&mut state, || thread::park_timeout(POLL));
            }
        }
    }
}

fn released() -> Error {
    error!(Cancelled, "the device was released while this work waited for a semaphore")
}

/// Asks each once, however many jobs wait for it, and says whether that ended any wait.
fn poll_foreign_semaphores(state: &mut MutexGuard<State>) -> bool {
    if state.mirrors.is_empty() {
        return false;
    }
    let unused: Vec<_> = state.mirrors.extract_if(.., |_, mirror| !mirror.own.has_listeners()).collect();
    let mirrors: Vec<_> = state.mirrors.values().cloned().collect();
    MutexGuard::unlocked(state, || {
        drop(unused);
        Notices::after(|notices| {
            mirrors.into_iter().for_each(|mirror| mirror.own.settle(mirror.foreign.query(), notices));
            notices.has_any()
        })
    })
}
