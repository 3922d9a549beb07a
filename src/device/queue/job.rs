//! One operation of a queue.

use super::semaphore::{Notices, Timepoint, Timepoints};
use crate::backend::Gate;
use crate::base::guard::catch;
use crate::base::{AnyRef, Result};
use crate::device::CommandList;
use crate::device::scheduler::{Frontier, Lists, Ticket};
use std::cell::Cell;
use std::sync::Arc;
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
    /// Those of them that the device waits for by itself.
    pub gated: Vec<Timepoint>,
    pub signals: Timepoints,
    /// The lists that wait and signal on the device, once it is running.
    gates: Vec<Arc<CommandList>>,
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
        let (gated, gates) = Default::default();
        Self { work, waits, gated, signals, gates, order, ticket: None, frontier: Frontier::default(), started: 0 }
    }

    /// Puts its lists between the gates that it needs on this device.
    pub fn add_gates(&mut self, lists: &mut Lists, device: usize) {
        let waits: Vec<_> =
            self.gated.iter().filter_map(|point| Some((point.own()?.timeline()?, point.value))).collect();
        let send = |point: &Timepoint| Some((point.own()?.send(point.value, device)?, point.value));
        let signals: Vec<_> = self.signals.iter().filter_map(send).collect();
        if !waits.is_empty() {
            lists.insert(0, CommandList::of_gate(Gate { waits, ..Gate::default() }));
            self.gates.push(lists[0].clone());
        }
        if !signals.is_empty() {
            lists.push(CommandList::of_gate(Gate { signals, ..Gate::default() }));
            self.gates.extend(lists.last().cloned());
        }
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
        let Self { work, waits, gated, signals, gates, .. } = self;
        let was_finishing = IS_FINISHING.replace(true);
        // It may have started on a promise that was then broken.
        let outcome = outcome.and_then(|()| waits.iter().find_map(Timepoint::missed).map_or(Ok(()), Err));
        let outcome = catch(move || {
            let _held = (waits, gated, gates);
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
