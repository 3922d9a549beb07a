//! A queue's own thread. It retires work that nobody is waiting for, runs file transfers, and polls
//! other drivers' semaphores.
//!
//! Waking a thread costs a submission several microseconds, so while the queue is in use the worker
//! looks for work by itself. After a quiet spell it parks, and an idle device uses no CPU.

use super::queue::{Job, Queue, State, Work};
use super::timeline::Progress;
use super::waiting::POLL;
use crate::base::guard::catch;
use crate::base::{Result, threads};
use parking_lot::MutexGuard;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::{self, JoinHandle};

const POLLS_BEFORE_PARKING: u32 = 25;

/// Dropping it closes the queue: running work is finished, and work that still waits is failed.
pub struct Worker {
    pub queue: Arc<Queue>,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    pub fn start(queue: Arc<Queue>) -> Result<Self> {
        let served = queue.clone();
        let thread = thread::Builder::new().name("halyard-queue".into()).spawn(move || {
            while let Err(error) = catch(|| serve(&served)) {
                log!(Error, "{error}");
            }
        });
        Ok(Self { queue, thread: Some(thread.map_err(threads::cannot_start)?) })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.queue.state.lock().closed = true;
        self.queue.wake_worker.notify_one();
        let Some(worker) = self.thread.take() else { return };
        // A release callback may drop the device from inside retirement, which the worker needs, or on the worker.
        if Job::is_finishing_on_this_thread() || worker.thread().id() == thread::current().id() {
            threads::join_at_exit(worker);
        } else {
            worker.join().ok();
        }
    }
}

fn serve(queue: &Arc<Queue>) -> Result<()> {
    let mut state = queue.state.lock();
    let mut quiet_polls = 0;
    loop {
        poll_foreign_waits(&mut state);
        if let Some(mut job) = state.host_jobs.pop_front() {
            MutexGuard::unlocked(&mut state, || {
                if let Work::Host(work) = std::mem::replace(&mut job.work, Work::Lists(Default::default())) {
                    job.outcome = catch(work);
                }
                job.finish();
            });
        } else if !state.running.is_empty() && queue.helpers.load(Ordering::Relaxed) > 0 {
            // A second thread asleep in the driver more than doubles a short wait's latency.
            queue.wake_worker.wait_for(&mut state, POLL);
        } else if let Some(&(serial, _)) = state.running.front() {
            MutexGuard::unlocked(&mut state, || queue.wait_and_retire(serial, POLL, false));
        } else if state.closed && !state.starting && !state.retiring {
            // Under the same lock, or a wait that is met meanwhile would leave a host job with nobody to do it.
            let _foreign_waits = std::mem::take(&mut state.foreign_waits);
            let cause = error!(Cancelled, "the device was released while this work waited for a semaphore");
            queue.fail_waiting(state, &cause);
            return Ok(());
        } else {
            quiet_polls = if std::mem::take(&mut state.was_used) { 0 } else { quiet_polls + 1 };
            state.worker_is_parked =
                quiet_polls > POLLS_BEFORE_PARKING && state.foreign_waits.is_empty() && !state.closed;
            if state.worker_is_parked {
                queue.wake_worker.wait(&mut state);
            } else {
                queue.wake_worker.wait_for(&mut state, POLL);
            }
        }
    }
}

fn poll_foreign_waits(state: &mut MutexGuard<State>) {
    if state.foreign_waits.is_empty() {
        return;
    }
    let (mut waits, abandoned): (Vec<_>, Vec<_>) =
        std::mem::take(&mut state.foreign_waits).into_iter().partition(|(_, operation)| state.is_waiting(operation));
    MutexGuard::unlocked(state, || {
        drop(abandoned);
        waits.retain(|(point, operation)| {
            match point.progress() {
                Progress::Reached => operation.clone().resolve(Ok(())),
                Progress::Failed(cause) => operation.clone().resolve(Err(cause)),
                _ => return true,
            }
            false
        });
    });
    state.foreign_waits.append(&mut waits);
}
