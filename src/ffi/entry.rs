//! The guards of the exported functions. The first call also takes over what Rust's runtime would otherwise print.
//!
//! That is done only here, so a Rust host that keeps to the Rust API keeps its own panic hook and logger.

use crate::base::{Counted, RawStatus, Ref, Result, guard};
use std::sync::Once;

/// The default panic hook prints, and the library prints nothing unless asked. Other panics still reach the hook
/// that there was.
pub fn prepare_process() {
    static ONCE: Once = Once::new();
    if ONCE.is_completed() || std::thread::panicking() {
        return;
    }
    ONCE.call_once(|| {
        let previous = std::panic::take_hook();
        std::panic::set_hook(Box::new(
            move |info| if guard::is_guarded() { log!(Error, "{info}") } else { previous(info) },
        ));
        crate::base::log::forward_logs();
    });
}

pub fn guard(body: impl FnOnce() -> Result<()>) -> RawStatus {
    prepare_process();
    guard::guard(body)
}

pub fn guard_new<T: Counted>(out: *mut *mut T, body: impl FnOnce() -> Result<Ref<T>>) -> RawStatus {
    prepare_process();
    guard::guard_new(out, body)
}

pub fn guard_or<T>(fallback: T, body: impl FnOnce() -> Result<T>) -> T {
    prepare_process();
    guard::guard_or(fallback, body)
}

pub fn quietly<T: Default>(body: impl FnOnce() -> Result<T>) -> T {
    guard_or(T::default(), body)
}
