//! A lock that is held for well under a microsecond. Waking a thread that sleeps on it would take a hundred times as long,
//! so threads spin first.

use parking_lot::lock_api::{self, RawMutex};

const SPINS: u32 = 2000;

pub type Mutex<T> = lock_api::Mutex<SpinFirst, T>;
pub type MutexGuard<'a, T> = lock_api::MutexGuard<'a, SpinFirst, T>;

pub struct SpinFirst(parking_lot::RawMutex);

// SAFETY: the inner lock does all the excluding.
unsafe impl RawMutex for SpinFirst {
    const INIT: Self = Self(RawMutex::INIT);
    type GuardMarker = lock_api::GuardNoSend;

    fn lock(&self) {
        for _ in 0..SPINS {
            if !self.0.is_locked() && self.0.try_lock() {
                return;
            }
            std::hint::spin_loop();
        }
        self.0.lock();
    }

    fn try_lock(&self) -> bool {
        self.0.try_lock()
    }

    unsafe fn unlock(&self) {
        // SAFETY: the caller holds it.
        unsafe { self.0.unlock() }
    }
}
