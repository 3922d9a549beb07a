//! On Ctrl-C, the command waits up to a second for the programs that it started to end. A compiler and its folder are
//! then gone when the prompt returns, and no zombie is left in a container whose first process reaps none.

use libc::{SIG_DFL, SIG_IGN, SIGINT, WNOHANG, c_int, sighandler_t};
use std::ptr::null_mut;

pub fn outlive_children() {
    // SAFETY: the handler makes only calls that a handler may.
    unsafe {
        if libc::signal(SIGINT, reap_and_end as extern "C" fn(c_int) as sighandler_t) == SIG_IGN {
            libc::signal(SIGINT, SIG_IGN);
        }
    }
}

extern "C" fn reap_and_end(signal: c_int) {
    // SAFETY: each of these is async-signal-safe, and takes a null pointer.
    unsafe {
        for _ in 0..100 {
            if libc::waitpid(-1, null_mut(), WNOHANG) < 0 {
                break;
            }
            libc::poll(null_mut(), 0, 10);
        }
        libc::signal(signal, SIG_DFL);
        libc::raise(signal);
    }
}
