//! Telling a forked child from its parent. A child has the parent's memory but none of its threads, so a device that it
//! inherits would wait for ever.

use std::sync::atomic::{AtomicU32, Ordering};

/// Why a child may not use what its parent made.
pub const INHERITED: &str =
    "the device was opened before this process was forked, and only the parent can use it; open another here";

/// How many forks lie between this process and the one that loaded the library.
static FORKS: AtomicU32 = AtomicU32::new(0);

/// The process that made something.
#[derive(Clone, Copy, PartialEq)]
pub struct Process(u32);

impl Process {
    pub fn current() -> Self {
        #[cfg(unix)]
        {
            static WATCHING: std::sync::Once = std::sync::Once::new();
            extern "C" fn count_fork() {
                FORKS.fetch_add(1, Ordering::Relaxed);
            }
            // SAFETY: the handler only changes an atomic, and the library is never unloaded.
            WATCHING.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(count_fork)) });
        }
        Self(FORKS.load(Ordering::Relaxed))
    }

    pub fn is_current(self) -> bool {
        self.0 == FORKS.load(Ordering::Relaxed)
    }
}
