//! A queue that never makes its caller wait for a semaphore.
//!
//! An operation is held until each of its waits is reached, or promised by work already running on
//! this queue, which runs in order. Whichever thread meets its last wait starts it. Starting and
//! retiring are each done by one thread at a time, in a loop, so chains of any length use no stack.

use super::Gpu;
use super::command_list::CommandList;
use super::timeline::{Listener, Point, Progress};
use super::timing::{DispatchTime, Timed};
use crate::base::guard::catch;
use crate::base::{Error, Ref, Result};
use crate::hal::Buffer;
use parking_lot::{Condvar, Mutex, MutexGuard};
use smallvec::SmallVec;
use std::cell::Cell;
use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// Waking from a sleep in the driver takes 50 to 120 us, too much to add to work shorter than this.
const SPIN: Duration = Duration::from_millis(1);
/// After this much of a spin, other threads are offered the core.
const SELFISH_SPIN: Duration = Duration::from_micros(50);
/// A caller that is this far ahead of the device is slowed a little, so that memory levels off.
const MAX_RUNNING: usize = 256;
const THROTTLE: Duration = Duration::from_millis(2);

pub type Points = SmallVec<[Point; 2]>;

pub enum Work {
    Lists(SmallVec<[Arc<CommandList>; 1]>),
    /// Nothing but holding a buffer until its turn.
    Hold(#[allow(dead_code, reason = "it is only dropped")] Ref<Buffer>),
    /// Done by the queue's own thread, once its waits are truly reached.
    Host(Box<dyn FnOnce() -> Result<()> + Send>),
}

pub(super) struct Job {
    pub work: Work,
    pub waits: Points,
    pub signals: Points,
    pub outcome: Result<()>,
    timed: Vec<Timed>,
}

/// A job that is waiting for semaphores.
pub struct Operation {
    queue: Weak<Queue>,
    on_host: bool,
    unresolved: AtomicUsize,
}

pub struct Queue {
    pub gpu: Arc<Gpu>,
    pub(super) state: Mutex<State>,
    pub(super) wake_worker: Condvar,
    /// How many host threads are waiting on the device, and so will retire its work.
    pub(super) helpers: AtomicUsize,
    /// While dispatches are being timed, those that have finished.
    pub(super) times: Mutex<Option<Vec<DispatchTime>>>,
}

#[derive(Default)]
pub(super) struct State {
    /// By their operation's address.
    waiting: HashMap<usize, (Arc<Operation>, Job)>,
    ready: VecDeque<Job>,
    /// With the serial that finishes each.
    pub running: VecDeque<(u64, Job)>,
    pub host_jobs: VecDeque<Job>,
    /// Other drivers' semaphores can only be polled.
    pub foreign_waits: Vec<(Point, Arc<Operation>)>,
    pub starting: bool,
    pub retiring: bool,
    /// Set when the worker has stopped looking for work by itself.
    pub worker_is_parked: bool,
    /// Set by each start, so that the worker can tell a busy queue from an idle one.
    pub was_used: bool,
    pub closed: bool,
}

impl Operation {
    pub fn may_follow(&self, queue: &Queue) -> bool {
        !self.on_host && std::ptr::eq(self.queue.as_ptr(), queue)
    }

    /// One wait has ended. The first failure releases the job at once.
    pub fn resolve(self: Arc<Self>, outcome: Result<()>) {
        if outcome.is_ok() && self.unresolved.fetch_sub(1, Ordering::AcqRel) > 1 {
            return;
        }
        let Some(queue) = self.queue.upgrade() else { return };
        let mut state = queue.state.lock();
        if let Some((_, job)) = state.waiting.remove(&Arc::as_ptr(&self).addr()) {
            queue.start(state, [Job { outcome, ..job }]);
        }
    }
}

impl State {
    pub fn is_waiting(&self, operation: &Arc<Operation>) -> bool {
        self.waiting.contains_key(&Arc::as_ptr(operation).addr())
    }
}

thread_local!(static FINISHING: Cell<bool> = const { Cell::new(false) });

impl Job {
    pub fn is_finishing_on_this_thread() -> bool {
        FINISHING.get()
    }

    /// Drops the work first, so that a caller who has seen the signal finds its objects released.
    pub fn finish(self) {
        let Self { work, waits, signals, outcome, .. } = self;
        let nested = FINISHING.replace(true);
        // It may have started on a promise that was then broken.
        let outcome = outcome.and_then(|()| waits.iter().find_map(Point::missed).map_or(Ok(()), Err));
        let outcome = catch(|| {
            let (work, _waits) = (work, waits);
            let lists = if let Work::Lists(lists) = &work { &lists[..] } else { &[] };
            outcome.and_then(|()| lists.iter().flat_map(|list| &list.afterwards).try_for_each(|work| work()))
        });
        signals.into_iter().for_each(|point| point.conclude(&outcome));
        FINISHING.set(nested);
    }
}

impl Queue {
    pub fn new(gpu: Arc<Gpu>) -> Arc<Self> {
        Arc::new(Self {
            gpu,
            state: Mutex::default(),
            wake_worker: Condvar::new(),
            helpers: 0.into(),
            times: Mutex::default(),
        })
    }

    pub fn submit(self: &Arc<Self>, waits: Points, signals: Points, work: Work) {
        let on_host = matches!(work, Work::Host(_));
        let is_met = |point: &&Point| match point.progress() {
            Progress::Reached => true,
            Progress::Promised(queue, _) => !on_host && Arc::ptr_eq(&queue, self),
            _ => false,
        };
        let unmet: Points = waits.iter().filter(|point| !is_met(point)).cloned().collect();
        let job = Job { work, waits, signals, outcome: Ok(()), timed: Vec::new() };
        let mut state = self.state.lock();
        if let Some(&(oldest, _)) = state.running.front().filter(|_| state.running.len() >= MAX_RUNNING) {
            MutexGuard::unlocked(&mut state, || self.wait_and_retire(oldest, THROTTLE, false));
        }
        if unmet.is_empty() {
            return self.start(state, [job]);
        }
        let operation = Arc::new(Operation { queue: Arc::downgrade(self), on_host, unresolved: unmet.len().into() });
        state.waiting.insert(Arc::as_ptr(&operation).addr(), (operation.clone(), job));
        drop(state);
        for point in unmet {
            match point.timeline() {
                Some(timeline) => drop(timeline.listen(point.value, Listener::Operation(operation.clone()))),
                None => {
                    self.state.lock().foreign_waits.push((point, operation.clone()));
                    self.wake_worker.notify_one();
                }
            }
        }
    }

    /// Runs a list and blocks until it is done.
    pub fn run(self: &Arc<Self>, list: Arc<CommandList>) -> Result<()> {
        let done =
            Point { semaphore: super::timeline::Timeline::create(0, crate::base::HostAllocator::SYSTEM)?, value: 1 };
        self.submit(Points::new(), [done.clone()].into_iter().collect(), Work::Lists([list].into()));
        super::waiting::wait(std::slice::from_ref(&done), false, crate::base::Timeout::INFINITE)
            .map_err(|error| done.missed().unwrap_or(error))
    }

    fn start(self: &Arc<Self>, mut state: MutexGuard<State>, jobs: impl IntoIterator<Item = Job>) {
        state.ready.extend(jobs);
        if std::mem::replace(&mut state.starting, true) {
            return;
        }
        let mut check_retirement = false;
        while let Some(job) = state.ready.pop_front() {
            match &job.work {
                _ if job.outcome.is_err() => MutexGuard::unlocked(&mut state, || job.finish()),
                Work::Host(_) => {
                    state.host_jobs.push_back(job);
                    self.wake_worker.notify_one();
                }
                _ => check_retirement |= !self.launch(&mut state, job),
            }
        }
        state.starting = false;
        drop(state);
        if check_retirement {
            self.retire();
        }
    }

    /// Says whether the device was given something to do.
    fn launch(self: &Arc<Self>, state: &mut MutexGuard<State>, mut job: Job) -> bool {
        let lists = if let Work::Lists(lists) = &job.work { &lists[..] } else { &[] };
        let mut lists = lists.iter().filter(|list| !list.commands.is_empty()).peekable();
        let has_work = lists.peek().is_some();
        let mut serial = state.running.back().map_or(0, |(serial, _)| *serial);
        if has_work {
            let submit = || lists.try_for_each(|list| self.submit_list(list, &mut job.timed));
            job.outcome = MutexGuard::unlocked(state, || catch(submit));
            serial = self.gpu.backend.submitted();
        }
        let launched = job.outcome.is_ok();
        let promises = if launched { job.signals.clone() } else { Points::new() };
        state.running.push_back((serial, job));
        state.was_used = true;
        if std::mem::take(&mut state.worker_is_parked) {
            self.wake_worker.notify_one();
        }
        MutexGuard::unlocked(state, || {
            for point in promises {
                point.timeline().inspect(|timeline| timeline.promise(point.value, self, serial));
            }
        });
        has_work && launched
    }

    /// Finishes the jobs that the device is done with.
    pub fn retire(self: &Arc<Self>) {
        let mut state = self.state.lock();
        if std::mem::replace(&mut state.retiring, true) {
            return;
        }
        let mut completed = Ok(0);
        while let Some(&(serial, _)) = state.running.front() {
            let is_unfinished = |completed: &Result<u64>| completed.as_ref().is_ok_and(|&completed| completed < serial);
            if is_unfinished(&completed) {
                completed = self.gpu.backend.completed();
            }
            let Some((_, mut job)) = state.running.pop_front_if(|_| !is_unfinished(&completed)) else { break };
            if let Err(lost) = &completed {
                job.outcome = Err(lost.clone());
            }
            MutexGuard::unlocked(&mut state, || {
                let mut timed = std::mem::take(&mut job.timed).into_iter();
                job.outcome =
                    job.outcome.and_then(|()| catch(|| timed.try_for_each(|timed| self.collect_times(timed))));
                drop(timed);
                job.finish();
            });
        }
        state.retiring = false;
        if let Err(lost) = completed {
            self.fail_waiting(state, &lost);
        }
    }

    /// A host thread's wait on the device, during which the worker stands back.
    pub fn help(self: &Arc<Self>, serial: u64, limit: Duration, may_spin: bool) {
        self.helpers.fetch_add(1, Ordering::Relaxed);
        self.wait_and_retire(serial, limit, may_spin);
        self.helpers.fetch_sub(1, Ordering::Relaxed);
    }

    /// Waits on the device for at most `limit`.
    pub(super) fn wait_and_retire(self: &Arc<Self>, serial: u64, limit: Duration, may_spin: bool) {
        let backend = &self.gpu.backend;
        let is_done = || backend.completed().map_or(true, |completed| completed >= serial);
        if is_done() {
            self.retire();
            // Another thread may be the one retiring it, and need this core to finish.
            return if self.state.lock().retiring {
                std::thread::yield_now()
            };
        }
        let spin = if may_spin && !backend.properties().software { SPIN.min(limit) } else { Duration::ZERO };
        let start = Instant::now();
        while start.elapsed() < spin {
            if is_done() {
                return self.retire();
            }
            if start.elapsed() < SELFISH_SPIN { std::hint::spin_loop() } else { std::thread::yield_now() }
        }
        backend.wait(serial, limit - spin);
        self.retire();
    }

    /// Fails every job that has not started.
    pub(super) fn fail_waiting(self: &Arc<Self>, mut state: MutexGuard<State>, cause: &Error) {
        let waiting = std::mem::take(&mut state.waiting);
        self.start(state, waiting.into_values().map(|(_, job)| Job { outcome: Err(cause.clone()), ..job }));
    }
}
