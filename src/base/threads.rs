//! Starting and ending our own threads, in a process that is the host's.

use super::Result;
use parking_lot::Mutex;
use std::thread;
use std::time::{Duration, Instant};

pub fn cores() -> usize {
    static CORES: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from))
}

/// Starts a thread that takes none of the process's signals. Nor do the threads that a driver starts from it.
pub fn spawn(name: &str, stack_bytes: usize, body: impl FnOnce() + Send + 'static) -> Result<thread::JoinHandle<()>> {
    let builder = thread::Builder::new().name(name.into()).stack_size(stack_bytes);
    without_signals(|| builder.spawn(body)).map_err(|cause| error!(ResourceExhausted, "cannot start a thread: {cause}"))
}

/// A thread inherits the mask of the one that starts it. Faults stay unblocked, so that the host's crash handler sees them.
#[cfg(unix)]
fn without_signals<T>(start: impl FnOnce() -> T) -> T {
    use libc::{SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    // SAFETY: the sets are plain data, and this thread's mask is put back.
    unsafe {
        let (mut blocked, mut previous) = (std::mem::zeroed(), std::mem::zeroed());
        libc::sigfillset(&raw mut blocked);
        for fault in [SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP] {
            libc::sigdelset(&raw mut blocked, fault);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &raw const blocked, &raw mut previous);
        let started = start();
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const previous, std::ptr::null_mut());
        started
    }
}

#[cfg(not(unix))]
fn without_signals<T>(start: impl FnOnce() -> T) -> T {
    start()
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
