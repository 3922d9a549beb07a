//! Helper threads, for work that must not run on a host's stack, whose size we do not know, or that can use several cores.
//!
//! A caller borrows helpers for the length of one call, so there are as many as are needed at once. One that has had
//! nothing to do for a while ends.
//!
//! A thread that has called a driver must end before that driver is unloaded, or its end may run a destructor that is
//! no longer there. The libEGL that NVIDIA's driver loads leaves one on the thread that made the instance. So each
//! device has its own [`Helpers`], and the pool that the process shares is only for work that calls no driver.

use super::guard::catch;
use super::process::Process;
use super::{Result, stack, threads};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

const IDLE_LIFE: Duration = Duration::from_secs(5);

static SHARED: Helpers = Helpers::new();

thread_local! {
    /// The helpers that this thread is one of, if any. It is only compared.
    static MEMBER_OF: Cell<*const Helpers> = const { Cell::new(std::ptr::null()) };
}

/// As [`Helpers::run`], for work that calls no driver.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    SHARED.run(work)
}

/// As [`Helpers::map`], for work that calls no driver.
pub fn map_in_parallel<T: Send>(count: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    SHARED.map(count, work)
}

/// As [`Helpers::run`], on a thread that has ended when this returns.
pub fn on_new_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    Helpers::new().run(work)
}

/// A pool of helper threads. Dropping it waits for them to end.
pub struct Helpers {
    /// Only callers lock this, so a helper cannot be holding it when the host forks.
    idle: Mutex<Vec<Helper>>,
}

impl Helpers {
    pub const fn new() -> Self {
        Self { idle: Mutex::new(Vec::new()) }
    }

    /// Runs `work` on a stack that the stated nesting limits cannot exhaust.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let current = MEMBER_OF.get();
        if std::ptr::eq(current, self) || (std::ptr::eq(self, &SHARED) && !current.is_null()) {
            return work();
        }
        let work = Mutex::new(Some(work));
        let result = self.on_each(1, &|| lock(&work).take().map(|work| work()).transpose())?.pop().flatten();
        result.ok_or_else(|| error!(Internal, "a helper thread did not do its work"))
    }

    /// `work(0)` to `work(count - 1)`, on large stacks and up to one thread a core. The error, if any,
    /// is that of the lowest index that failed.
    pub fn map<T: Send>(&self, count: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
        let threads = count.min(threads::cores());
        if threads <= 1 {
            return self.run(|| (0..count).map(&work).collect());
        }
        let (next, failed) = (AtomicUsize::new(0), AtomicBool::new(false));
        let drain = || {
            let mut done = Vec::new();
            while !failed.load(Ordering::Relaxed) {
                let index = next.fetch_add(1, Ordering::Relaxed);
                if index >= count {
                    break;
                }
                let result = work(index);
                failed.fetch_or(result.is_err(), Ordering::Relaxed);
                done.push((index, result));
            }
            Ok(done)
        };
        let mut results: Vec<_> = self.on_each(threads, &drain)?.into_iter().flatten().collect();
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Has each of `count` helpers call `work` once, on a large stack, and gives what they returned.
    fn on_each<T: Send>(&self, count: usize, work: &(dyn Fn() -> Result<T> + Sync)) -> Result<Vec<T>> {
        let results = Mutex::new(Vec::new());
        let task = || {
            MEMBER_OF.set(self);
            let result = stack::run(|| catch(work));
            lock(&results).push(result);
        };
        // SAFETY: the task catches panics, and the loans end with this statement.
        drop((0..count).map(|_| unsafe { self.lend(&task) }).collect::<Result<Vec<_>>>()?);
        std::mem::take(&mut *lock(&results)).into_iter().collect()
    }

    /// # Safety
    /// The task does not panic, and the result is dropped before the task's lifetime ends.
    unsafe fn lend(&self, task: Task) -> Result<Loan<'_>> {
        // SAFETY: the caller's contract.
        let task = unsafe { std::mem::transmute::<Task, Task<'static>>(task) };
        let reused = std::iter::from_fn(|| lock(&self.idle).pop()).find(|helper| helper.try_start(task));
        Ok(Loan { helper: Some(reused.map_or_else(|| Helper::start(task), Ok)?), from: self })
    }
}

/// A helper that is running a task. Dropping it waits for the task to end.
struct Loan<'a> {
    helper: Option<Helper>,
    from: &'a Helpers,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let Some(helper) = self.helper.take() else { return };
        let Mailbox { state, changed } = &*helper.mailbox;
        drop(changed.wait_while(lock(state), |state| matches!(state, State::Busy(_))));
        lock(&self.from.idle).push(helper);
    }
}

type Task<'a> = &'a (dyn Fn() + Sync);

enum State {
    Idle,
    Busy(Task<'static>),
    Ended,
}

/// What a helper's thread shares with its callers.
struct Mailbox {
    state: Mutex<State>,
    changed: Condvar,
}

impl Mailbox {
    fn serve(&self) {
        let mut state = lock(&self.state);
        loop {
            let waited = self.changed.wait_timeout_while(state, IDLE_LIFE, |state| matches!(state, State::Idle));
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
            let State::Busy(task) = *state else { break };
            drop(state);
            task();
            state = lock(&self.state);
            *state = State::Idle;
            self.changed.notify_one();
        }
        *state = State::Ended;
    }
}

/// Dropping it, which is done only while it has no task, ends its thread.
struct Helper {
    mailbox: Arc<Mailbox>,
    thread: Option<JoinHandle<()>>,
    process: Process,
}

impl Helper {
    fn start(task: Task<'static>) -> Result<Self> {
        let mailbox = Arc::new(Mailbox { state: State::Busy(task).into(), changed: Condvar::new() });
        let (served, process) = (mailbox.clone(), Process::current());
        let thread = threads::spawn("halyard-work", stack::THREAD_BYTES, move || served.serve())?;
        Ok(Self { mailbox, thread: Some(thread), process })
    }

    /// Gives it a task, unless its thread is gone.
    fn try_start(&self, task: Task<'static>) -> bool {
        let Mailbox { state, changed } = &*self.mailbox;
        let idle = self.process.is_current().then(|| lock(state)).filter(|state| matches!(**state, State::Idle));
        idle.map(|mut state| *state = State::Busy(task)).inspect(|()| changed.notify_one()).is_some()
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        let thread = self.thread.take();
        if !self.process.is_current() {
            // A forked child has the handle, but not the thread.
            return std::mem::forget(thread);
        }
        *lock(&self.mailbox.state) = State::Ended;
        self.mailbox.changed.notify_one();
        thread.map(JoinHandle::join);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
