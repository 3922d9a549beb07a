//! Helper threads, for work that must not run on a host's stack, whose size we do not know, or that can use several cores.
//!
//! A caller borrows helpers for the length of one call, so there are as many as are needed at once. One that has had
//! nothing to do for a while ends.

use super::guard::catch;
use super::process::Process;
use super::{Result, stack, threads};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const IDLE_LIFE: Duration = Duration::from_secs(5);

type Task<'a> = &'a (dyn Fn() + Sync);

enum State {
    Idle,
    Busy(Task<'static>),
    Ended,
}

struct Helper {
    state: Mutex<State>,
    changed: Condvar,
    process: Process,
}

/// Only callers lock this, so a helper cannot be holding it when the host forks.
static IDLE: Mutex<Vec<Arc<Helper>>> = Mutex::new(Vec::new());

thread_local!(static IS_HELPER: Cell<bool> = const { Cell::new(false) });

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Helper {
    fn serve(&self) {
        IS_HELPER.set(true);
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

    /// Gives it a task, unless its thread is gone.
    fn try_start(&self, task: Task<'static>) -> bool {
        let idle = self.process.is_current().then(|| lock(&self.state)).filter(|state| matches!(**state, State::Idle));
        idle.map(|mut state| *state = State::Busy(task)).inspect(|()| self.changed.notify_one()).is_some()
    }
}

/// A helper that is running a task. Dropping it waits for the task to end.
struct Loan(Arc<Helper>);

impl Loan {
    /// # Safety
    /// The task does not panic, and the result is dropped before the task's lifetime ends.
    unsafe fn start(task: Task) -> Result<Self> {
        // SAFETY: the caller's contract.
        let task = unsafe { std::mem::transmute::<Task, Task<'static>>(task) };
        if let Some(helper) = std::iter::from_fn(|| lock(&IDLE).pop()).find(|helper| helper.try_start(task)) {
            return Ok(Self(helper));
        }
        let helper =
            Arc::new(Helper { state: State::Busy(task).into(), changed: Condvar::new(), process: Process::current() });
        let served = helper.clone();
        threads::spawn("halyard-work", stack::THREAD_BYTES, move || served.serve())?;
        Ok(Self(helper))
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        drop(self.0.changed.wait_while(lock(&self.0.state), |state| matches!(state, State::Busy(_))));
        lock(&IDLE).push(self.0.clone());
    }
}

/// Has each of `count` helpers call `work` once, on a large stack, and gives what they returned.
fn on_helpers<T: Send>(count: usize, work: &(dyn Fn() -> Result<T> + Sync)) -> Result<Vec<T>> {
    let results = Mutex::new(Vec::new());
    let task = || {
        let result = stack::run(|| catch(work));
        lock(&results).push(result);
    };
    // SAFETY: the task catches panics, and the loans end with this statement.
    drop((0..count).map(|_| unsafe { Loan::start(&task) }).collect::<Result<Vec<_>>>()?);
    std::mem::take(&mut *lock(&results)).into_iter().collect()
}

/// Runs `work` on a stack that the stated nesting limits cannot exhaust.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if IS_HELPER.get() {
        return work();
    }
    let work = Mutex::new(Some(work));
    let result = on_helpers(1, &|| lock(&work).take().map(|work| work()).transpose())?.pop().flatten();
    result.ok_or_else(|| error!(Internal, "a helper thread did not do its work"))
}

/// `work(0)` to `work(count - 1)`, on large stacks and up to one thread a core. The error, if any,
/// is that of the lowest index that failed.
pub fn map_in_parallel<T: Send>(count: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    let threads = count.min(threads::cores());
    if threads <= 1 {
        return on_large_stack(|| (0..count).map(&work).collect());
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
    let mut results: Vec<_> = on_helpers(threads, &drain)?.into_iter().flatten().collect();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
