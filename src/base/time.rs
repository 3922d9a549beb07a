//! IREE's clock: nanoseconds of wall time since 1970.

use super::enums::{TIMEOUT_ABSOLUTE, TIMEOUT_RELATIVE};
use std::time::{Duration, SystemTime};

#[doc(alias = "iree_time_t")]
pub type Time = i64;
#[doc(alias = "iree_duration_t")]
pub type Nanoseconds = i64;
#[doc(alias = "iree_timeout_type_t")]
pub type TimeoutType = u32;

pub const PAST: Time = Time::MIN;
pub const FUTURE: Time = Time::MAX;

/// A deadline, or a duration from the start of the call.
#[doc(alias = "iree_timeout_t")]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Timeout {
    r#type: TimeoutType,
    nanos: Time,
}

impl Timeout {
    pub const INFINITE: Self = Self::at(FUTURE);

    pub const fn at(deadline: Time) -> Self {
        Self { r#type: TIMEOUT_ABSOLUTE, nanos: deadline }
    }

    pub fn deadline(self) -> Time {
        if self.r#type == TIMEOUT_RELATIVE { deadline_after(self.nanos) } else { self.nanos }
    }

    /// The same timeout, which no longer restarts when it is passed on.
    pub fn fixed(self) -> Self {
        Self::at(self.deadline())
    }
}

pub fn now() -> Time {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_nanos() as Time)
}

pub fn deadline_after(duration: Nanoseconds) -> Time {
    match duration {
        0 => PAST,
        FUTURE => FUTURE,
        _ => now().saturating_add(duration),
    }
}

pub fn nanoseconds_until(deadline: Time) -> Nanoseconds {
    match deadline {
        PAST => 0,
        FUTURE => FUTURE,
        _ => deadline.saturating_sub(now()).max(0),
    }
}

/// The time left, or none once the deadline has passed.
pub fn remaining(deadline: Time) -> Option<Duration> {
    Some(nanoseconds_until(deadline) as u64).filter(|&left| left > 0).map(Duration::from_nanos)
}

/// Sleeps until the deadline. Refuses to sleep for ever.
pub fn sleep_until(deadline: Time) -> bool {
    while let Some(left) = remaining(deadline).filter(|_| deadline != FUTURE) {
        std::thread::sleep(left);
    }
    deadline != FUTURE
}
