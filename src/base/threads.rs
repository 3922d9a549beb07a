//! Our own threads, chiefly for work that must not run on a host's stack, whose size we do not know.

use super::Result;
use super::guard::catch;
use parking_lot::Mutex;
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

/// Parsers and compilers recurse. Only the pages they touch are ever backed by memory.
const STACK_BYTES: usize = 256 << 20;

thread_local!(static ON_LARGE_STACK: Cell<bool> = const { Cell::new(false) });

pub fn cores() -> usize {
    static CORES: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from))
}

fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl FnOnce() -> Result<T> + Send + 'scope,
) -> Result<thread::ScopedJoinHandle<'scope, Result<T>>> {
    let builder = thread::Builder::new().name("halyard-work".into()).stack_size(STACK_BYTES);
    let spawned = builder.spawn_scoped(scope, || {
        ON_LARGE_STACK.set(true);
        catch(work)
    });
    spawned.map_err(cannot_start)
}

pub fn cannot_start(cause: std::io::Error) -> super::Error {
    error!(ResourceExhausted, "cannot start a thread: {cause}")
}

fn join<T>(thread: thread::ScopedJoinHandle<Result<T>>) -> Result<T> {
    thread.join().unwrap_or_else(|_| fail!(Internal, "a worker thread ended early"))
}

/// For a thread that is ending and cannot be joined yet. If it unloaded a driver while `exit` ran that
/// driver's destructors, the host would crash.
pub fn join_at_exit(ending: thread::JoinHandle<()>) {
    /// It may be held up for good by a kernel that never ends, or by the thread that exits.
    const PATIENCE: Duration = Duration::from_secs(5);
    static ENDING: Mutex<Vec<thread::JoinHandle<()>>> = Mutex::new(Vec::new());
    extern "C" fn join_all() {
        let (all, deadline) = (std::mem::take(&mut *ENDING.lock()), Instant::now() + PATIENCE);
        for ending in all {
            while !ending.is_finished() && Instant::now() < deadline {
                thread::sleep(Duration::from_millis(1));
            }
            if ending.is_finished() {
                ending.join().ok();
            }
        }
    }
    let mut all = ENDING.lock();
    all.retain(|earlier| !earlier.is_finished());
    all.push(ending);
    // Windows has ended every other thread by then. The latest handler runs first, so each time is needed
    // to come before the destructors of a driver that was loaded since.
    if cfg!(unix) {
        // SAFETY: the handler does not unwind, and the library is never unloaded.
        unsafe { libc::atexit(join_all) };
    }
}

/// Runs `work` on a stack that the stated nesting limits cannot exhaust.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if ON_LARGE_STACK.get() { work() } else { thread::scope(|scope| join(spawn(scope, work)?)) }
}

/// `work(0)` to `work(count - 1)`, on large stacks and up to one thread a core. The error, if any,
/// is that of the lowest index that failed.
pub fn map_in_parallel<T: Send>(count: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    let threads = count.min(cores());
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
    let mut results = thread::scope(|scope| {
        let workers = (0..threads).map(|_| spawn(scope, drain)).collect::<Result<Vec<_>>>()?;
        workers.into_iter().map(join).collect::<Result<Vec<_>>>()
    })?
    .into_iter()
    .flatten()
    .collect::<Vec<_>>();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
