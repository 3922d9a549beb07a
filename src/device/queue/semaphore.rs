//! The device's semaphores. They live on the host, so they are cheap to make, can be waited for
//! before anything will signal them, and can fail. One gets a timeline on the device only when the host asks to share it.

use super::shared::Shared;
use crate::backend::Timeline;
use crate::base::{Error, Result};
use crate::device::scheduler::Frontier;
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};
use std::time::Duration;

pub struct Semaphore(Mutex<State>);

#[derive(Default)]
struct State {
    value: u64,
    failure: Option<Error>,
    /// Signals that running work will give, in rising order.
    promises: VecDeque<(u64, Promise)>,
    listeners: BTreeMap<Subscription, Arc<dyn Listener>>,
    arrivals: u64,
    /// The highest value that a job is to signal which the device did not get at once.
    intended: u64,
    /// The highest value that the device has been told to wait for.
    awaited: u64,
    shared: Option<Box<Shared>>,
}

/// The value that a listener wants, and then its place among the listeners.
pub type Subscription = (u64, u64);

/// A queue, as semaphores know it.
pub trait Promiser: Send + Sync {
    /// Finishes the jobs that the device is done with.
    fn retire(&self);

    /// Waits on the device for at most about `limit`, and then retires.
    fn help(&self, frontier: Frontier, limit: Duration, may_spin: bool) -> Result<()>;
}

/// A value will be reached once these flights have finished, and this queue has retired them.
#[derive(Clone)]
pub struct Promise {
    pub queue: Weak<dyn Promiser>,
    pub frontier: Frontier,
    /// The submission failed, so the semaphore will fail instead. That is no reason for other work to start.
    pub is_doomed: bool,
}

/// How far a semaphore is from a value.
#[derive(Clone)]
pub enum Progress {
    Reached,
    Failed(Error),
    Promised(Promise),
    Unknown,
}

/// It is notified once.
pub trait Listener: Send + Sync {
    /// Whether this promise is enough, so that it need not hear of the signal.
    fn accepts(&self, promise: &Promise) -> bool;

    fn notify(&self, progress: Progress, notices: &mut Notices);
}

/// Listeners that are due to be notified.
#[derive(Default)]
pub struct Notices {
    due: VecDeque<(Arc<dyn Listener>, Progress)>,
    /// How many have been so far.
    pub delivered: usize,
}

impl Notices {
    /// Runs `change`, and then notifies all whom it concerns, and all whom that concerns in turn.
    pub fn after<T>(change: impl FnOnce(&mut Self) -> T) -> T {
        let mut notices = Self::default();
        let outcome = change(&mut notices);
        while let Some((listener, progress)) = notices.due.pop_front() {
            notices.delivered += 1;
            listener.notify(progress, &mut notices);
        }
        outcome
    }

    pub fn has_any(&self) -> bool {
        !self.due.is_empty()
    }

    fn add(&mut self, listeners: impl Iterator<Item = (Subscription, Arc<dyn Listener>)>, progress: Progress) {
        self.due.extend(listeners.map(|(_, listener)| (listener, progress.clone())));
    }
}

/// Another driver's semaphore, or the host's own. It can only be polled.
pub trait ForeignSemaphore: Send + Sync {
    /// The same for all that stand for one semaphore.
    fn identity(&self) -> usize;
    fn query(&self) -> Result<u64>;
    fn signal(&self, value: u64) -> Result<()>;
    fn fail(&self, cause: Error) -> Result<()>;
}

#[derive(Clone)]
pub enum AnySemaphore {
    Own(Arc<Semaphore>),
    Foreign(Arc<dyn ForeignSemaphore>),
}

/// A value on a semaphore.
#[derive(Clone)]
pub struct Timepoint {
    pub semaphore: AnySemaphore,
    pub value: u64,
}

pub type Timepoints = SmallVec<[Timepoint; 2]>;

impl Timepoint {
    pub fn new(semaphore: &Arc<Semaphore>, value: u64) -> Self {
        Self { semaphore: AnySemaphore::Own(semaphore.clone()), value }
    }

    pub fn own(&self) -> Option<&Arc<Semaphore>> {
        match &self.semaphore {
            AnySemaphore::Own(semaphore) => Some(semaphore),
            AnySemaphore::Foreign(_) => None,
        }
    }

    pub fn progress(&self) -> Progress {
        match &self.semaphore {
            AnySemaphore::Own(semaphore) => semaphore.0.lock().progress(self.value),
            AnySemaphore::Foreign(semaphore) => match semaphore.query() {
                Ok(value) if value >= self.value => Progress::Reached,
                Ok(_) => Progress::Unknown,
                Err(cause) => Progress::Failed(cause),
            },
        }
    }

    /// The failure of a semaphore that never got this far.
    pub fn missed(&self) -> Option<Error> {
        let state = self.own()?.0.lock();
        state.failure.clone().filter(|_| state.value < self.value)
    }

    /// Ends work that was to signal this timepoint. A value already passed is no error here.
    pub(super) fn conclude(&self, outcome: &Result<()>, notices: &mut Notices) {
        let concluded = match (&self.semaphore, outcome) {
            (AnySemaphore::Own(semaphore), _) => {
                let mut state = semaphore.0.lock();
                if let Some(shared) = &mut state.shared {
                    shared.forget(self.value);
                    state.intended = state.intended.max(if outcome.is_err() { self.value } else { 0 });
                }
                return state.settle(outcome.clone().map(|()| self.value), notices);
            }
            (AnySemaphore::Foreign(semaphore), Ok(())) => semaphore.signal(self.value),
            (AnySemaphore::Foreign(semaphore), Err(cause)) => semaphore.fail(cause.clone()),
        };
        if let Err(error) = concluded {
            log!(Warning, "a semaphore refused its signal: {error}");
        }
    }
}

impl State {
    /// Its value, with what the host's own work has signalled. Our own signals count only once they are retired.
    fn reached(&self) -> Result<u64> {
        match (&self.failure, &self.shared) {
            (Some(cause), _) => Err(cause.clone()),
            (None, None) => Ok(self.value),
            (None, Some(shared)) => {
                let before_ours = self.promises.front().map_or(u64::MAX, |(promised, _)| promised - 1);
                Ok(shared.timeline.value()?.min(before_ours).max(self.value))
            }
        }
    }

    /// A timeline cannot fail, so after a failure it rises past all that anything may be waiting for.
    fn keep_timeline_up(&self) {
        let value = if self.failure.is_some() { self.value.max(self.awaited).max(self.intended) } else { self.value };
        self.shared.as_ref().inspect(|shared| shared.keep_up(value));
    }

    fn settle(&mut self, outcome: Result<u64>, notices: &mut Notices) {
        match outcome {
            _ if self.failure.is_some() => {}
            Ok(value) if value > self.value => self.raise(value, notices),
            Ok(_) => {}
            Err(cause) => {
                self.value = self.reached().unwrap_or(self.value);
                (self.failure, self.promises) = (Some(cause.clone()), VecDeque::new());
                notices.add(std::mem::take(&mut self.listeners).into_iter(), Progress::Failed(cause));
            }
        }
        self.keep_timeline_up();
    }

    fn progress(&self, value: u64) -> Progress {
        let promised = || self.promises.get(self.promises.partition_point(|&(promised, _)| promised < value));
        match self.reached() {
            Err(cause) => Progress::Failed(cause),
            Ok(reached) if reached >= value => Progress::Reached,
            Ok(_) => promised().map_or(Progress::Unknown, |(_, promise)| Progress::Promised(promise.clone())),
        }
    }

    fn raise(&mut self, value: u64, notices: &mut Notices) {
        self.value = value;
        let kept = self.promises.partition_point(|&(promised, _)| promised <= value);
        self.promises.drain(..kept);
        if self.promises.is_empty() {
            self.promises.shrink_to(64);
        }
        notices.add(self.listeners.extract_if(..=(value, u64::MAX), |_, _| true), Progress::Reached);
    }
}

impl Semaphore {
    pub fn new(value: u64) -> Arc<Self> {
        Arc::new(Self(State { value, ..State::default() }.into()))
    }

    /// Its value, once the work that has finished has been retired.
    pub fn query(&self) -> Result<u64> {
        let queue = self.0.lock().promises.front().and_then(|(_, promise)| promise.queue.upgrade());
        queue.inspect(|queue| queue.retire());
        self.0.lock().reached()
    }

    /// The host's signal.
    pub fn signal(&self, value: u64) -> Result<()> {
        Notices::after(|notices| {
            let mut state = self.0.lock();
            if let Some(cause) = &state.failure {
                fail!(FailedPrecondition, "the semaphore has failed: {cause}");
            }
            let now = state.reached()?;
            ensure!(value > now, OutOfRange, "a semaphore only rises: it is at {now}, and was signalled to {value}");
            state.settle(Ok(value), notices);
            Ok(())
        })
    }

    pub fn fail(&self, cause: Error) {
        Notices::after(|notices| self.settle(Err(cause), notices));
    }

    /// Raises it if it is lower, or fails it. The first failure stays.
    pub(super) fn settle(&self, outcome: Result<u64>, notices: &mut Notices) {
        self.0.lock().settle(outcome, notices);
    }

    /// One that is the host's timeline.
    pub fn wrap(timeline: Timeline) -> Arc<Self> {
        Arc::new(Self(State { shared: Some(Shared::new(timeline, 0).into()), ..State::default() }.into()))
    }

    /// Its timeline, which `create` makes at a value if it has none.
    pub(super) fn share(&self, create: impl FnOnce(u64) -> Result<Timeline>) -> Result<Arc<Timeline>> {
        let mut state = self.0.lock();
        let shared = match state.shared.take() {
            Some(shared) => shared,
            None => Shared::new(create(state.reached()?)?, state.promises.back().map_or(0, |last| last.0)).into(),
        };
        Ok(state.shared.insert(shared).timeline.clone())
    }

    pub(super) fn timeline(&self) -> Option<Arc<Timeline>> {
        self.0.lock().shared.as_ref().map(|shared| shared.timeline.clone())
    }

    /// A job that is to signal `value` has not gone to the device.
    pub(super) fn intend(&self, value: u64) {
        let mut state = self.0.lock();
        state.intended = state.intended.max(value);
    }

    /// Says whether `device` is to wait for `value` by itself. It must not for the signal of a job that it has not got,
    /// which might end up behind the wait on the same queue.
    pub(super) fn gate(&self, value: u64, device: usize) -> bool {
        let mut state = self.0.lock();
        let is_shared = state.shared.as_ref().is_some_and(|shared| shared.timeline.device == device);
        let is_gated = is_shared && state.failure.is_none() && state.intended < value;
        state.awaited = state.awaited.max(if is_gated { value } else { 0 });
        is_gated
    }

    /// The timeline on which `device` is to signal `value`, if it can.
    pub(super) fn send(&self, value: u64, device: usize) -> Option<Arc<Timeline>> {
        let mut state = self.0.lock();
        let is_sound = state.failure.is_none();
        let shared = state.shared.as_mut().filter(|shared| is_sound && shared.timeline.device == device)?;
        shared.send(value).then(|| shared.timeline.clone())
    }

    pub(super) fn promise(&self, value: u64, promise: Promise, notices: &mut Notices) {
        let mut state = self.0.lock();
        let earlier = state.promises.back().map_or(state.value, |&(promised, _)| promised);
        if value > earlier && state.failure.is_none() {
            let newly_promised = (earlier + 1, 0)..=(value, u64::MAX);
            let satisfied = state.listeners.extract_if(newly_promised, |_, listener| listener.accepts(&promise));
            notices.add(satisfied, Progress::Promised(promise.clone()));
            state.promises.push_back((value, promise));
        }
    }

    /// None if the listener need not wait, and is due at once.
    pub(super) fn listen(
        &self,
        value: u64,
        listener: Arc<dyn Listener>,
        notices: &mut Notices,
    ) -> Option<Subscription> {
        let mut state = self.0.lock();
        match state.progress(value) {
            Progress::Unknown => {}
            Progress::Promised(promise) if !listener.accepts(&promise) => {}
            progress => {
                notices.due.push_back((listener, progress));
                return None;
            }
        }
        state.arrivals += 1;
        let subscription = (value, state.arrivals);
        state.listeners.insert(subscription, listener);
        Some(subscription)
    }

    pub(super) fn forget(&self, subscription: Subscription) {
        self.0.lock().listeners.remove(&subscription);
    }

    pub(in crate::device) fn has_listeners(&self) -> bool {
        !self.0.lock().listeners.is_empty()
    }
}

impl ForeignSemaphore for Semaphore {
    fn identity(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    fn query(&self) -> Result<u64> {
        self.query()
    }

    fn signal(&self, value: u64) -> Result<()> {
        self.signal(value)
    }

    fn fail(&self, cause: Error) -> Result<()> {
        self.fail(cause);
        Ok(())
    }
}
