//! Taking jobs through their states.

use super::job::{Job, Order, Work};
use super::semaphore::{
    AnySemaphore, ForeignSemaphore, Listener, Notices, Progress, Promise, Promiser, Semaphore, Timepoint, Timepoints,
};
use super::state::{Mirror, Parked, Start, State};
use super::timing::Timing;
use super::waiting;
use crate::backend::Timeline;
use crate::base::guard::catch;
use crate::base::time::{self, Time};
use crate::base::{Error, Result, trace};
use crate::device::scheduler::{Frontier, Lists};
use crate::device::{CommandList, Gpu};
use parking_lot::{Mutex, MutexGuard};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::thread::Thread;
use std::time::Duration;

/// A caller that has this many jobs running waits for the oldest, so that memory levels off.
const MAX_RUNNING: usize = 256;
/// It goes on after this long, since a kernel may be waiting for something that the caller has yet to do.
const LONGEST_THROTTLE: Duration = Duration::from_secs(1);
/// A host thread starts or retires this many jobs in one call, and leaves the rest to the worker. Other threads could
/// otherwise keep it busy for ever.
const FAIR_SHARE: usize = 256;

pub struct Queue {
    pub(super) state: Mutex<State>,
    pub(super) worker: OnceLock<Thread>,
    /// How many host threads are waiting on the device, and so will retire its work.
    pub(super) helpers: AtomicUsize,
    pub timing: Timing,
    pub gpu: Arc<Gpu>,
    this: Weak<Self>,
}

/// Listens to the semaphores that a parked job waits for.
struct Waiter {
    queue: Weak<Queue>,
    number: u64,
    is_on_host: bool,
}

impl Listener for Waiter {
    fn accepts(&self, promise: &Promise) -> bool {
        !self.is_on_host && !promise.is_doomed && std::ptr::addr_eq(promise.queue.as_ptr(), self.queue.as_ptr())
    }

    fn notify(&self, progress: Progress, notices: &mut Notices) {
        self.queue.upgrade().inspect(|queue| queue.end_wait(self.number, progress, notices));
    }
}

/// A number that no other running thread has.
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

impl Queue {
    pub(super) fn wake_worker(&self) {
        self.worker.get().inspect(|worker| worker.unpark());
    }

    pub fn new(gpu: Arc<Gpu>) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            state: Mutex::default(),
            worker: OnceLock::new(),
            helpers: AtomicUsize::new(0),
            timing: Timing::new(gpu.properties()),
            gpu,
            this: this.clone(),
        })
    }

    pub fn submit(&self, order: Order, waits: Timepoints, signals: Timepoints, work: Work) {
        let mut job = Job::new(order, waits, signals, work);
        let waiter = Waiter { queue: self.this.clone(), number: 0, is_on_host: job.is_on_host() };
        let mut unmet = Timepoints::new();
        for point in &job.waits {
            match point.progress() {
                Progress::Reached => {}
                Progress::Promised(promise) if waiter.accepts(&promise) => job.frontier.include(promise.frontier),
                Progress::Unknown
                    if !waiter.is_on_host && point.own().is_some_and(|own| own.gate(point.value, self.gpu.handle)) =>
                {
                    job.gated.push(point.clone())
                }
                _ => unmet.push(point.clone()),
            }
        }
        if !unmet.is_empty() || waiter.is_on_host {
            job.signals
                .iter()
                .filter_map(|point| Some((point.own()?, point.value)))
                .for_each(|(own, value)| own.intend(value));
        }
        Notices::after(|notices| {
            let mut state = self.state.lock();
            if !unmet.is_empty() {
                return self.park(state, job, waiter, &unmet, notices);
            }
            if let Some((MAX_RUNNING.., oldest)) = state.running.backlog(order)
                && !self.gpu.scheduler.is_gated()
            {
                // In a callback this fails at once, and the job goes ahead.
                MutexGuard::unlocked(&mut state, || self.help(oldest, LONGEST_THROTTLE, false).ok());
            }
            self.start(state, job, notices);
        });
    }

    /// Runs a list, and blocks until it and the jobs that the HAL's calls have started are done.
    pub fn run(&self, list: Arc<CommandList>) -> Result<()> {
        let state = self.state.lock();
        check_not_retiring(&state)?;
        let is_idle = state.retirer.is_none() && state.running.backlog(Order::QUEUE).is_none();
        drop(state);
        if is_idle { self.run_alone(list) } else { finish(&self.begin(Order::QUEUE, list), time::FUTURE) }
    }

    /// Runs a list, and blocks until it is done. It waits only for the work that it conflicts with.
    pub fn run_alone(&self, list: Arc<CommandList>) -> Result<()> {
        if list.has_work() {
            let _span = trace::span(|| "wait".into());
            self.timing.collect(self.gpu.scheduler.call(&list, self.timing.is_wanted())?)?;
        }
        list.run_afterwards()
    }

    /// Starts a list, for [`finish`] to wait for.
    pub(in crate::device) fn begin(&self, order: Order, list: Arc<CommandList>) -> Timepoint {
        let done = Timepoint::new(&Semaphore::new(0), 1);
        self.submit(order, Timepoints::new(), [done.clone()].into_iter().collect(), Work::Lists([list].into()));
        done
    }

    fn park(&self, mut state: MutexGuard<State>, job: Job, waiter: Waiter, unmet: &[Timepoint], notices: &mut Notices) {
        state.parked_count += 1;
        let (number, mut parked) =
            (state.parked_count, Parked { job, unmet: unmet.len(), subscriptions: Default::default() });
        let waiter = Arc::new(Waiter { number, ..waiter });
        for point in unmet {
            let semaphore = match &point.semaphore {
                AnySemaphore::Own(own) => {
                    self.watch_if_shared(&mut state, own);
                    own.clone()
                }
                AnySemaphore::Foreign(foreign) => {
                    self.wake_worker();
                    let new = || Mirror { foreign: foreign.clone(), own: Semaphore::new(0) };
                    state.mirrors.entry(foreign.identity()).or_insert_with(new).own.clone()
                }
            };
            // A foreign semaphore that has failed is unmet even at 0, which its mirror starts at.
            let subscription = semaphore.listen(point.value.max(1), waiter.clone(), notices);
            parked.subscriptions.extend(subscription.map(|subscription| (semaphore, subscription)));
        }
        state.parked.insert(number, parked);
    }

    /// Has the host's own device work see a semaphore, and gives what it sees.
    pub fn share(&self, semaphore: &Arc<Semaphore>) -> Result<Arc<Timeline>> {
        let timeline = semaphore.share(|value| self.gpu.vulkan()?.create_timeline(value))?;
        self.watch_if_shared(&mut self.state.lock(), semaphore);
        Ok(timeline)
    }

    fn watch_if_shared(&self, state: &mut State, own: &Arc<Semaphore>) {
        if own.timeline().is_some() {
            state.mirrors.insert(own.identity(), Mirror { foreign: own.clone(), own: own.clone() });
            self.wake_worker();
        }
    }

    /// One of a parked job's waits has been heard of. The first failure ends the job at once.
    fn end_wait(&self, number: u64, progress: Progress, notices: &mut Notices) {
        let mut state = self.state.lock();
        let Some(parked) = state.parked.get_mut(&number) else { return };
        parked.unmet -= 1;
        if let Progress::Promised(promise) = &progress {
            parked.job.frontier.include(promise.frontier);
        }
        if parked.unmet > 0 && !matches!(progress, Progress::Failed(_)) {
            return;
        }
        let Some(job) = state.parked.remove(&number).map(Parked::into_job) else { return };
        match progress {
            Progress::Failed(cause) => {
                drop(state);
                job.finish(Err(cause), notices);
            }
            _ => self.start(state, job, notices),
        }
    }

    fn start(&self, mut state: MutexGuard<State>, mut job: Job, notices: &mut Notices) {
        let mut lists: Lists = match &job.work {
            Work::Lists(lists) => lists.iter().filter(|list| list.has_work()).cloned().collect(),
            Work::Hold(_) => Lists::new(),
            Work::Host(_) => {
                state.host_jobs.push_back(job);
                self.wake_worker();
                return;
            }
        };
        job.add_gates(&mut lists, self.gpu.handle);
        job.frontier.include(state.running.latest(job.order));
        if !lists.is_empty() {
            let ticket = self.gpu.scheduler.admit(lists, job.frontier, self.timing.is_wanted());
            job.ticket = Some(ticket);
            job.frontier.include(ticket);
        }
        let start = Start { ticket: job.ticket, signals: job.signals.clone(), frontier: job.frontier };
        state.running.push(job);
        state.was_used = true;
        if notices.delivered > FAIR_SHARE {
            state.starts.push_back(start);
            self.wake_worker();
            return;
        }
        if std::mem::take(&mut state.worker_is_parked) {
            self.wake_worker();
        }
        drop(state);
        self.flush(start, notices);
    }

    /// Gives a running job to the device, and promises its signals.
    pub(super) fn flush(&self, Start { ticket, frontier, signals }: Start, notices: &mut Notices) {
        let is_submitted = ticket.is_none_or(|ticket| self.gpu.scheduler.flush(ticket));
        for point in signals {
            let promise = || Promise { queue: self.this.clone(), frontier, is_doomed: !is_submitted };
            point.own().inspect(|semaphore| semaphore.promise(point.value, promise(), notices));
        }
        if ticket.is_none() || !is_submitted {
            self.retire();
        }
    }

    fn retire_job(&self, job: Job, lost: Option<&Error>) {
        let scheduler = &self.gpu.scheduler;
        let timed = job.ticket.map_or(Ok(Vec::new()), |ticket| {
            if lost.is_some() {
                // Only a flight that has been flushed has let go of its lists.
                scheduler.flush(ticket);
            }
            scheduler.take_outcome(ticket)
        });
        let outcome = lost.cloned().map_or(timed, Err).and_then(|timed| catch(|| self.timing.collect(timed)));
        Notices::after(|notices| job.finish(outcome, notices));
    }

    /// Fails every job that has not started.
    pub(super) fn fail_parked(&self, mut state: MutexGuard<State>, cause: &Error) {
        let (parked, _mirrors) = (std::mem::take(&mut state.parked), std::mem::take(&mut state.mirrors));
        drop(state);
        Notices::after(|notices| parked.into_values().for_each(|it| it.into_job().finish(Err(cause.clone()), notices)));
    }

    /// Frees what is kept only for reuse.
    pub fn trim(&self) {
        self.retire();
        self.state.lock().starts.shrink_to_fit();
        self.gpu.trim();
    }
}

impl Promiser for Queue {
    fn retire(&self) {
        let mut state = self.state.lock();
        if state.retirer.is_some() || state.running.oldest().is_none() {
            return;
        }
        state.retirer = Some(this_thread());
        let mut polled = Ok(Frontier::default());
        for retired in 0.. {
            let mut next =
                |polled: &Result<Frontier>| state.running.pop_finished(*polled.as_ref().unwrap_or(&Frontier::END));
            if retired == FAIR_SHARE {
                self.wake_worker();
                break;
            }
            let Some(job) = next(&polled).or_else(|| {
                polled = self.gpu.scheduler.poll();
                next(&polled)
            }) else {
                break;
            };
            MutexGuard::unlocked(&mut state, || self.retire_job(job, polled.as_ref().err()));
            if state.running.oldest().is_none() {
                break;
            }
        }
        state.retirer = None;
        if let Err(lost) = polled {
            self.fail_parked(state, &lost);
        }
    }

    /// The worker stands back meanwhile.
    fn help(&self, frontier: Frontier, limit: Duration, may_spin: bool) -> Result<()> {
        if Job::is_finishing_on_this_thread() && !limit.is_zero() {
            check_not_retiring(&self.state.lock())?;
        }
        self.helpers.fetch_add(1, Ordering::Relaxed);
        let has_finished = self.gpu.scheduler.wait(frontier, limit, may_spin);
        self.retire();
        self.helpers.fetch_sub(1, Ordering::Relaxed);
        // Another thread may be the one retiring it, and need this core to finish.
        if has_finished && self.state.lock().retirer.is_some() {
            std::thread::yield_now();
        }
        Ok(())
    }
}

/// A thread that is retiring jobs would wait for itself.
fn check_not_retiring(state: &State) -> Result<()> {
    ensure!(
        state.retirer != Some(this_thread()),
        FailedPrecondition,
        "a release or print callback cannot wait for the device that called it; have another thread do that"
    );
    Ok(())
}

/// Waits for a timepoint. A failure gives its own cause, where a wait would only say that it was aborted.
pub fn finish(done: &Timepoint, deadline: Time) -> Result<()> {
    waiting::wait(std::slice::from_ref(done), false, deadline).map_err(|error| done.missed().unwrap_or(error))
}
