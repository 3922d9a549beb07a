//! The device's semaphores. They live on the host, so they are cheap to make, can be waited for
//! before anything will signal them, and can fail.

use super::queue::{Operation, Queue};
use super::waiting::{self, Waker};
use crate::base::guard::{guard, quietly};
use crate::base::{Counted, Error, HostAllocator, Object, RawStatus, Ref, Result, Timeout};
use crate::hal::Semaphore;
use crate::hal::semaphore::{FAILURE_VALUE, SemaphoreVtable, failure};
use parking_lot::Mutex;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

pub struct Timeline(Mutex<State>);

#[derive(Default)]
struct State {
    value: u64,
    failure: Option<Error>,
    /// Signals that running work will give, in rising order.
    promises: VecDeque<Promise>,
    /// By the value wanted, and then by arrival.
    listeners: BTreeMap<Ticket, Listener>,
    arrivals: u64,
}

pub type Ticket = (u64, u64);

struct Promise {
    value: u64,
    queue: Weak<Queue>,
    serial: u64,
}

pub enum Listener {
    Thread(Arc<Waker>),
    Operation(Arc<Operation>),
}

/// How far a semaphore is from a value.
pub enum Progress {
    Reached,
    Failed(Error),
    /// It will be reached when this submission finishes.
    Promised(Arc<Queue>, u64),
    Unknown,
}

/// A value on a semaphore, which may be another driver's.
#[derive(Clone)]
pub struct Point {
    pub semaphore: Ref<Semaphore>,
    pub value: u64,
}

impl Point {
    pub fn new((semaphore, value): (&Semaphore, u64)) -> Self {
        Self { semaphore: semaphore.retain(), value }
    }

    pub fn timeline(&self) -> Option<&Timeline> {
        Timeline::of(&self.semaphore)
    }

    pub fn progress(&self) -> Progress {
        match self.timeline() {
            Some(timeline) => timeline.0.lock().progress(self.value),
            None => match self.semaphore.query() {
                Ok(value) if value >= self.value => Progress::Reached,
                Ok(_) => Progress::Unknown,
                Err(cause) => Progress::Failed(cause),
            },
        }
    }

    /// The failure of a semaphore that never got this far.
    pub fn missed(&self) -> Option<Error> {
        let state = self.timeline()?.0.lock();
        state.failure.clone().filter(|_| state.value < self.value)
    }

    /// Ends work that was to signal this point. A value already passed is no error here.
    pub fn conclude(&self, outcome: &Result<()>) {
        let concluded = match (outcome, self.timeline()) {
            (Err(cause), _) => self.semaphore.fail(cause.clone()),
            (Ok(()), Some(timeline)) => timeline.signal(self.value).or(Ok(())),
            (Ok(()), None) => self.semaphore.signal(self.value),
        };
        if let Err(error) = concluded {
            log!(Warning, "a semaphore refused its signal: {error}");
        }
    }
}

impl State {
    fn progress(&self, value: u64) -> Progress {
        let promised = || {
            let promise = self.promises.get(self.promises.partition_point(|promise| promise.value < value))?;
            Some(Progress::Promised(promise.queue.upgrade()?, promise.serial))
        };
        match &self.failure {
            Some(cause) => Progress::Failed(cause.clone()),
            None if self.value >= value => Progress::Reached,
            None => promised().unwrap_or(Progress::Unknown),
        }
    }
}

impl Listener {
    fn notify(self, outcome: Result<()>) {
        match self {
            Self::Thread(waker) => waker.wake(),
            Self::Operation(operation) => operation.resolve(outcome),
        }
    }

    /// A thread wakes to wait on the device instead. An operation may run behind the promising one.
    fn accepts_promise_of(&self, queue: &Queue) -> bool {
        match self {
            Self::Thread(_) => true,
            Self::Operation(operation) => operation.may_follow(queue),
        }
    }
}

impl Timeline {
    pub fn create(value: u64, allocator: HostAllocator) -> Result<Ref<Semaphore>> {
        Semaphore::create(&VTABLE, allocator, Self(State { value, ..State::default() }.into()))
    }

    pub fn of(semaphore: &Semaphore) -> Option<&Self> {
        // SAFETY: the vtable is this type's.
        unsafe { semaphore.body(&VTABLE) }
    }

    /// Notifies the listener, once: at once if it need not wait.
    pub fn listen(&self, value: u64, listener: Listener) -> Option<Ticket> {
        let mut state = self.0.lock();
        let outcome = match state.progress(value) {
            Progress::Reached => Ok(()),
            Progress::Failed(cause) => Err(cause),
            Progress::Promised(queue, _) if listener.accepts_promise_of(&queue) => Ok(()),
            _ => {
                state.arrivals += 1;
                let ticket = (value, state.arrivals);
                state.listeners.insert(ticket, listener);
                return Some(ticket);
            }
        };
        drop(state);
        listener.notify(outcome);
        None
    }

    pub fn forget(&self, ticket: Ticket) {
        self.0.lock().listeners.remove(&ticket);
    }

    pub fn promise(&self, value: u64, queue: &Arc<Queue>, serial: u64) {
        let mut state = self.0.lock();
        let earlier = state.promises.back().map_or(state.value, |promise| promise.value);
        if value <= earlier || state.failure.is_some() {
            return;
        }
        state.promises.push_back(Promise { value, queue: Arc::downgrade(queue), serial });
        let newly_promised = (earlier + 1, 0)..=(value, u64::MAX);
        let released: Vec<_> =
            state.listeners.extract_if(newly_promised, |_, listener| listener.accepts_promise_of(queue)).collect();
        drop(state);
        released.into_iter().for_each(|(_, listener)| listener.notify(Ok(())));
    }

    fn signal(&self, value: u64) -> Result<()> {
        let mut state = self.0.lock();
        if let Some(cause) = &state.failure {
            fail!(FailedPrecondition, "the semaphore has failed: {cause}");
        }
        ensure!(
            value > state.value,
            OutOfRange,
            "a semaphore only rises: it is at {}, and was signalled to {value}",
            state.value
        );
        state.value = value;
        let kept = state.promises.partition_point(|promise| promise.value <= value);
        state.promises.drain(..kept);
        let released: Vec<_> = state.listeners.extract_if(..=(value, u64::MAX), |_, _| true).collect();
        drop(state);
        released.into_iter().for_each(|(_, listener)| listener.notify(Ok(())));
        Ok(())
    }

    /// The first failure stays.
    fn fail(&self, cause: Error) {
        let mut state = self.0.lock();
        state.failure.get_or_insert_with(|| cause.clone());
        state.promises.clear();
        let released = std::mem::take(&mut state.listeners);
        drop(state);
        released.into_values().for_each(|listener| listener.notify(Err(cause.clone())));
    }
}

static VTABLE: SemaphoreVtable = SemaphoreVtable {
    destroy: Some(Object::<Semaphore, Timeline>::destroy),
    query: Some(query),
    signal: Some(signal),
    fail: Some(fail),
    wait: Some(wait),
};

unsafe extern "C" fn query(semaphore: *mut Semaphore, out_value: *mut u64) -> RawStatus {
    guard(|| {
        let (timeline, value) = (&this!(semaphore, Timeline).body, out!(out_value));
        let queue = timeline.0.lock().promises.front().and_then(|promise| promise.queue.upgrade());
        queue.inspect(|queue| queue.retire());
        let state = timeline.0.lock();
        value.put(if state.failure.is_some() { FAILURE_VALUE } else { state.value });
        state.failure.clone().map_or(Ok(()), Err)
    })
}

unsafe extern "C" fn signal(semaphore: *mut Semaphore, value: u64) -> RawStatus {
    guard(|| this!(semaphore, Timeline).body.signal(value))
}

unsafe extern "C" fn fail(semaphore: *mut Semaphore, status: RawStatus) {
    quietly(|| {
        let cause = failure(take!(status));
        this!(semaphore, Timeline).body.fail(cause);
        Ok(())
    })
}

unsafe extern "C" fn wait(semaphore: *mut Semaphore, value: u64, timeout: Timeout) -> RawStatus {
    guard(|| waiting::wait(&[Point::new((arg!(semaphore), value))], false, timeout))
}
