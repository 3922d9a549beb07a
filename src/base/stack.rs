//! A stack that the stated limits of nesting cannot exhaust. Parsers and drivers' compilers recurse.

use super::Result;

/// Only the pages that are touched are ever backed by memory.
const BYTES: usize = 256 << 20;

/// The stack that a thread needs of its own to call [`run`].
pub const THREAD_BYTES: usize = if cfg!(unix) { 256 << 10 } else { BYTES };

/// Runs `work` on a stack that lasts only as long as it does. A thread's own stack would not do, since `mlockall` backs
/// all of that with memory.
#[cfg(unix)]
pub fn run<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    corosensei::on_stack(unix::Stack::new()?, work)
}

/// Windows backs a thread's own stack only as it grows.
#[cfg(not(unix))]
pub fn run<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    work()
}

#[cfg(unix)]
mod unix {
    use super::{BYTES, Result};
    use corosensei::stack::StackPointer;
    use std::ffi::c_void;

    /// Never accessible, so that an overflow faults. It is a multiple of every page size.
    const GUARD_BYTES: usize = 64 << 10;

    pub struct Stack(*mut c_void);

    impl Stack {
        pub fn new() -> Result<Self> {
            let failure = || error!(ResourceExhausted, "cannot map a stack: {}", std::io::Error::last_os_error());
            // SAFETY: the mapping is new, and only it is changed.
            unsafe {
                let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
                let start = libc::mmap(std::ptr::null_mut(), BYTES, libc::PROT_NONE, flags, -1, 0);
                let stack = (start != libc::MAP_FAILED).then(|| Self(start)).ok_or_else(failure)?;
                // Under `mlockall`, pages are faulted in when they become accessible, so they are unlocked first.
                libc::munlock(start, BYTES);
                let access = libc::PROT_READ | libc::PROT_WRITE;
                let is_usable = libc::mprotect(start.byte_add(GUARD_BYTES), BYTES - GUARD_BYTES, access) == 0;
                if is_usable { Ok(stack) } else { Err(failure()) }
            }
        }
    }

    impl Drop for Stack {
        fn drop(&mut self) {
            // SAFETY: the work has returned, so nothing is on it.
            unsafe { libc::munmap(self.0, BYTES) };
        }
    }

    // SAFETY: the range is mapped and aligned, and begins with a guard.
    unsafe impl corosensei::stack::Stack for Stack {
        fn base(&self) -> StackPointer {
            self.limit().saturating_add(BYTES)
        }

        fn limit(&self) -> StackPointer {
            StackPointer::new(self.0.expose_provenance()).expect("a mapping is not at zero")
        }
    }
}
