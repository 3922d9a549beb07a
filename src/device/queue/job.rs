//! One operation of a queue.

use super::semaphore::{Notices, Timepoint, Timepoints};
use crate::base::guard::catch;
use crate::base::{AnyRef, Result};
use crate::device::scheduler::{Frontier, Lists, Ticket};
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

pub enum Work {
    /// Each runs after the one before.
    Lists(Lists),
    /// Nothing but holding a buffer until its turn.
    Hold(#[allow(dead_code, reason = "it is only dropped")] AnyRef),
    /// Done by the queue's own thread, once its waits are truly reached.
    Host(Box<dyn FnOnce() -> Result<()> + Send>),
}

/// Jobs of one order are retired in the order that they started. Those of different orders are independent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Order(u64);

impl Order {
    /// That of the HAL's queue calls.
    pub const QUEUE: Self = Self(0);

    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

pub struct Job {
    pub work: Work,
    pub waits: Timepoints,
    pub signals: Timepoints,
    pub order: Order,
    /// Its own flight, once it is running, if the device has anything to do for it.
    pub ticket: Option<Ticket>,
    /// What must finish before it is retired: that flight, its order's earlier jobs, and what was promised to it.
    pub frontier: Frontier,
    /// Its place among the queue's running jobs.
    pub started: u64,
}

thread_local!(static IS_FINISHING: Cell<bool> = const { Cell::new(false) });

impl Job {
    pub fn new(order: Order, waits: Timepoints, signals: Timepoints, work: Work) -> Self {
        Self { work, waits, signals, order, ticket: None, frontier: Frontier::default(), started: 0 }
    }

    pub fn is_on_host(&self) -> bool {
        matches!(self.work, Work::Host(_))
    }

    /// If so, this may be one of the host's callbacks.
    pub fn is_finishing_on_this_thread() -> bool {
        IS_FINISHING.get()
    }

    /// Does the host's part of the work unless the job has failed, and then signals or fails its semaphores. The work is
    /// dropped first, so that a caller who has seen the signal finds its objects released.
    pub fn finish(self, outcome: Result<()>, notices: &mut Notices) {
        let Self { work, waits, signals, .. } = self;
        let was_finishing = IS_FINISHING.replace(true);
        // It may have started on a promise that was then broken.
        let outcome = outcome.and_then(|()| waits.iter().find_map(Timepoint::missed).map_or(Ok(()), Err));
        let outcome = catch(move || {
            let _waits = waits;
            outcome.and_then(|()| match work {
                Work::Lists(lists) => lists.iter().try_for_each(|list| list.run_afterwards()),
                Work::Hold(_) => Ok(()),
                Work::Host(work) => work(),
            })
        });
        signals.into_iter().for_each(|point| point.conclude(&outcome, notices));
        IS_FINISHING.set(was_finishing);
    }
}
